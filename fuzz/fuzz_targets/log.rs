//! Any log gives histories, and any lit test its checks, without a panic, a hang or an overflow.

#![no_main]

use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};
use memssa_document::Document;
use memssa_explain::Question;
use memssa_pipeline::{Direction, Subject, history, nearest_change, update_checks};

const MOST_ACCESSES: usize = 3;

fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    let document = Document::new(text.to_string());
    let mut random = fastrand::Rng::with_seed(bytes.len() as u64);
    let accesses = text.match_indices("load ").chain(text.match_indices("store "));
    for offset in random.choose_multiple(accesses.map(|(offset, _)| offset), MOST_ACCESSES) {
        let line = Question::Line(document.line_number(offset));
        _ = history(&document, Subject::Place(line)).map(|it| it.to_text(true));
        nearest_change(&document, offset, Direction::Next);
        nearest_change(&document, offset, Direction::Previous);
    }
    for name in ["scale", "brighten"] {
        _ = history(&document, Subject::Function(name)).map(|it| it.to_json());
    }
    if update_checks(&document).is_ok() {
        memssa_ide::diagnostics(&document);
    }
});

// A pass removes, copies and moves whole lines, and most changes of bytes only break one.
fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    let mut random = fastrand::Rng::with_seed(seed.into());
    let mut lines = Vec::from_iter(data[..size].split_inclusive(|&byte| byte == b'\n'));
    if lines.is_empty() || random.bool() {
        return fuzzer_mutate(data, size, max_size);
    }
    let from = random.usize(..lines.len());
    let to = (from + random.usize(..24)).saturating_sub(12).min(lines.len() - 1);
    match random.u8(..3) {
        0 => _ = lines.remove(from),
        1 => lines.insert(to, lines[from]),
        _ => lines.swap(from, to),
    }
    let mutated = lines.concat();
    let length = mutated.len().min(max_size);
    data[..length].copy_from_slice(&mutated[..length]);
    length
});
