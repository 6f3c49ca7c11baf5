//! How the cost of a whole command grows with the number of functions, or of a loop's accesses.

use std::path::Path;
use std::process::{Command, Stdio};

use crate::{RUNS, median, megabytes, milliseconds, peak_of_run, run};

type Shape = fn(usize) -> String;

/// Each with its command, and the smaller of its two sizes.
const SHAPES: [(&str, &[&str], usize, Shape); 3] = [
    ("functions that call each other in a ring", &["loops"], 100, ring),
    ("loads and stores in one loop", &["loops"], 100, wide),
    ("functions in a chain, each with a global", &["print", "--globals-aa"], 10_000, chain),
];

pub(crate) fn measure() {
    println!("\n| Input | Command | Time | Peak memory |");
    println!("|---|---|--:|--:|");
    let file = Path::new(env!("CARGO_TARGET_TMPDIR")).join("growth.ll");
    for (name, arguments, size, shape) in SHAPES {
        let [(small_time, small_peak), (time, peak)] = [size, 10 * size].map(|size| {
            std::fs::write(&file, shape(size)).unwrap();
            let mut command = Command::new(env!("CARGO_BIN_EXE_memssa"));
            command.args(arguments).arg(&file).stdout(Stdio::null());
            (median((0..RUNS).map(|_| run(&mut command)).collect()), peak_of_run(&mut command))
        });
        println!(
            "| {} {name} | `{}` | {} (×{:.1}) | {} (×{:.1}) |",
            10 * size,
            arguments.join(" "),
            milliseconds(time),
            time.div_duration_f64(small_time),
            megabytes(peak),
            peak as f64 / small_peak as f64,
        );
    }
}

fn with_loop(id: usize, body: &str) -> String {
    let header = format!("define void @f{id}(ptr %p, ptr %q, i1 %c)");
    let latch = "  br i1 %c, label %loop, label %exit";
    format!("{header} {{\n  br label %loop\nloop:\n{body}{latch}\nexit:\n  ret void\n}}\n")
}

fn copy(id: usize) -> String {
    let address =
        |name| format!("  %{name}{id} = getelementptr inbounds i32, ptr %{name}, i64 {id}\n");
    let (from, to) = (address("p"), address("q"));
    format!("{from}{to}  %v{id} = load i32, ptr %p{id}\n  store i32 %v{id}, ptr %q{id}\n")
}

fn ring(size: usize) -> String {
    let call = |id| format!("  call void @f{}(ptr %p, ptr %q, i1 %c)\n", (id + 1) % size);
    (0..size).map(|id| with_loop(id, &(copy(0) + &call(id)))).collect()
}

fn wide(size: usize) -> String {
    with_loop(0, &String::from_iter((0..size).map(copy)))
}

fn chain(size: usize) -> String {
    let link = |id: usize| {
        let global = format!("@g{id} = internal global i32 0");
        let body = format!(
            "  store i32 1, ptr @g{id}\n  call void @f{}()\n  %v = load i32, ptr @g{id}",
            id + 1
        );
        format!("{global}\ndefine void @f{id}() {{\n{body}\n  ret void\n}}\n")
    };
    String::from_iter((0..size).map(link)) + &format!("define void @f{size}() {{\n  ret void\n}}\n")
}
