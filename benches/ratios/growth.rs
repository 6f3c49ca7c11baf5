//! How the cost of each command grows with the number of functions, of loops, or of a loop's accesses.

use std::fs::{self, File};
use std::path::Path;
use std::process::{Command, Stdio};

use crate::{median, milliseconds, peak_of_run, run};

/// The larger inputs take seconds.
const RUNS: usize = 3;

type Shape = fn(usize) -> String;

/// Each with the smaller of its two sizes. All have `%v0` and `%q0` in `@f0`.
const SHAPES: [(&str, usize, Shape); 3] = [
    ("functions in a ring", 100, ring),
    ("loads and stores in one loop", 100, wide),
    ("loops in one function", 100, row),
];
const COMMANDS: [&str; 13] = [
    "print a.ll",
    "print a.ll --walker",
    "check a.ll",
    "why a.ll:@f0:%v0",
    "alias a.ll %p0 %q0 --function f0",
    "loops a.ll",
    "loops a.ll --format json",
    "optimize a.ll",
    "graph a.ll",
    "diff a.ll a.ll",
    "diff dump.ll a.ll",
    "history log.ll --function f0",
    "update-checks test.ll",
];

pub(crate) fn measure() {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("growth");
    let inputs = SHAPES.map(|(name, size, shape)| {
        [size, 10 * size].map(|size| {
            let folder = folder.join(format!("{size} {name}"));
            prepare(&folder, &shape(size));
            folder
        })
    });
    let names = SHAPES.map(|(name, size, _)| format!("{} {name}", 10 * size));
    println!("\n| Command | {} |\n|---|--:|--:|--:|", names.join(" | "));
    for command in COMMANDS {
        let cells = inputs.each_ref().map(|it| growth(command, it.each_ref().map(|it| &**it)));
        println!("| `{command}` | {} |", cells.join(" | "));
    }
    let chains = [10_000, 100_000].map(|size| {
        let folder = folder.join(format!("{size} globals"));
        fs::create_dir_all(&folder).unwrap();
        fs::write(folder.join("a.ll"), chain(size)).unwrap();
        folder
    });
    let cell = growth("print a.ll --globals-aa", chains.each_ref().map(|it| &**it));
    println!("\n`print --globals-aa` on a chain of 100,000 functions, each with a global: {cell}.");
}

/// The module, its dump, a log of passes on it, and a lit test of it.
fn prepare(folder: &Path, module: &str) {
    fs::create_dir_all(folder).unwrap();
    fs::write(folder.join("a.ll"), module).unwrap();
    let line = "; RUN: opt -passes='print<memoryssa>' -disable-output %s 2>&1 | FileCheck %s";
    fs::write(folder.join("test.ll"), format!("{line}\n{module}")).unwrap();
    let log = [
        "-passes=instcombine,gvn,dse",
        "-print-changed",
        "-print-module-scope",
        "-filter-print-funcs=f0",
    ];
    for (file, options) in [("dump.ll", &["-passes=print<memoryssa>"][..]), ("log.ll", &log)] {
        let mut opt = Command::new("opt-22");
        opt.args(["-disable-output", "a.ll"]).args(options).current_dir(folder);
        assert!(opt.stderr(File::create(folder.join(file)).unwrap()).status().unwrap().success());
    }
}

/// The time in the second folder, and its factors of time and memory over the first.
fn growth(line: &str, folders: [&Path; 2]) -> String {
    let [(small_time, small_peak), (time, peak)] = folders.map(|folder| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_memssa"));
        command.args(line.split(' ')).current_dir(folder).stdout(Stdio::null());
        (median((0..RUNS).map(|_| run(&mut command)).collect()), peak_of_run(&mut command))
    });
    let factors = (time.div_duration_f64(small_time), peak as f64 / small_peak as f64);
    format!("{} (×{:.0}, ×{:.0})", milliseconds(time), factors.0, factors.1)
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

fn row(size: usize) -> String {
    let each = |id: usize| {
        let latch = format!("  br i1 %c, label %loop{id}, label %loop{}", id + 1);
        format!("loop{id}:\n{}{latch}\n", copy(id))
    };
    let (header, loops) =
        ("define void @f0(ptr %p, ptr %q, i1 %c)", String::from_iter((0..size).map(each)));
    format!("{header} {{\n  br label %loop0\n{loops}loop{size}:\n  ret void\n}}\n")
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
