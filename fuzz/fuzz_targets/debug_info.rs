//! Any debug information gives source lines, names and a report on loops, without a panic, a hang
//! or an overflow.

#![no_main]

use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};
use memssa_document::Document;
use memssa_explain::{InputFile, LoopsOptions, Question, Report, WhyFormat};

const MOST_ACCESSES: usize = 6;
const EXTREMES: [&str; 5] =
    ["0", "-1", "4294967295", "9223372036854775807", "18446744073709551615"];

fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    let document = Document::new(text.to_string());
    let is_access = |line: &str| line.contains(" load ") || line.contains(" store ");
    let accesses = text.lines().enumerate().filter(|(_, line)| is_access(line));
    let mut random = fastrand::Rng::with_seed(bytes.len() as u64);
    for line in random.choose_multiple(accesses.map(|(line, _)| line), MOST_ACCESSES) {
        _ = memssa_explain::why(&document, Question::Line(line), WhyFormat::Text.into())
            .map(|it| it.1);
        _ = memssa_explain::why(&document, Question::Line(line), WhyFormat::Json.into())
            .map(|it| it.1);
        let frame =
            document.line(line).and_then(|range| memssa_source::source_frame(&document, range.end));
        if let Some(frame) = frame {
            memssa_source::accesses_at_source(&document, &frame.file, frame.line, None);
        }
    }
    let origin = InputFile { file: String::new(), command: None };
    let (report, _) =
        Report::of(&document, origin, LoopsOptions { all: true, ..LoopsOptions::default() });
    report.entries(false, &|source| source.file.clone());
    report.to_json();
});

// Most changes of bytes only break a node. Changing a number keeps it legible, and makes the
// cycles, wrong kinds of node and huge offsets that its readers have to survive.
fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    let mut random = fastrand::Rng::with_seed(seed.into());
    let is_digit = |byte: &u8| byte.is_ascii_digit();
    let mut runs = Vec::from_iter(data[..size].chunk_by(|a, b| is_digit(a) == is_digit(b)));
    let numbers = Vec::from_iter((0..runs.len()).filter(|&index| is_digit(&runs[index][0])));
    let chosen = random.choice(&numbers).zip(random.choice(&numbers));
    let Some((&changed, &other)) = chosen.filter(|_| random.u8(..4) > 0) else {
        return fuzzer_mutate(data, size, max_size);
    };
    let extreme = random.choice(EXTREMES).filter(|_| random.u8(..4) == 0);
    runs[changed] = extreme.map_or(runs[other], str::as_bytes);
    let mutated = runs.concat();
    let length = mutated.len().min(max_size);
    data[..length].copy_from_slice(&mutated[..length]);
    length
});
