//! The commands that compile, against one compilation.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::{command_time, median, milliseconds, run};

/// Each takes seconds.
const RUNS: usize = 3;
const START: &str =
    "struct buf { unsigned char *data; long len; int bias; };\nvoid f(struct buf *b) {\n";

/// `places` follow two generated ones.
pub(crate) fn measure(places: Vec<String>) {
    let row = |it| format!("  for (long i = 0; i < b->len; i++) b->data[i] += b->bias + {it};\n");
    let unrolled = "#pragma unroll\n  for (long i = 0; i < 1000; i++) b->data[i] += b->bias;\n";
    let bodies = [
        ("100-loops.c", (0..100).map(row).collect(), 3),
        ("unrolled-1000-times.c", unrolled.to_owned(), 4),
    ];
    let generated = bodies.map(|(name, body, line)| {
        let file = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
        fs::write(&file, format!("{START}{body}}}\n")).unwrap();
        format!("{}:{line}", file.display())
    });
    println!("\n| From source | One compilation | `memssa` | Compilations |\n|---|--:|--:|--:|");
    for place in generated.into_iter().chain(places) {
        let (file, command) =
            place.rsplit_once(':').map_or((&*place, "loops"), |it| (it.0, "history"));
        let mut clang = Command::new("clang-22");
        clang.args(["-O2", "-g", "-S", "-emit-llvm", "-o", "-", file]);
        let place = Path::new(&place);
        let times = (0..RUNS).map(|_| (run(&mut clang), command_time(&[command], place)));
        let [theirs, ours] = <[_; 2]>::from(times.unzip()).map(median);
        println!(
            "| `{command} {}` | {} | {} | {:.1} |",
            place.file_name().unwrap().display(),
            milliseconds(theirs),
            milliseconds(ours),
            ours.div_duration_f64(theirs),
        );
    }
}
