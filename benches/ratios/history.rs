//! `memssa history` on a long log, against `memssa print`.

use std::fs::File;
use std::path::Path;
use std::process::{Command, Stdio};

use crate::{RUNS, command_time, median, megabytes, milliseconds, peak_of_run, run, size};

/// Its module is small, so that most of the log is the work of passes.
const SOURCE: &str = "tests/fixtures/workload.c";
const QUESTIONS: [[&str; 2]; 2] = [["--at", "workload.c:25"], ["--function", "interpret"]];

pub(crate) fn measure() {
    let log = Path::new(env!("CARGO_TARGET_TMPDIR")).join("workload.log");
    let options = ["-print-before-all", "-print-after-all", "-print-module-scope"];
    let mut clang = Command::new("clang-22");
    clang.args(["-O2", "-g", "-w", "-S", "-emit-llvm", "-o", "-", SOURCE]);
    clang.args(options.iter().flat_map(|option| ["-mllvm", option]));
    assert!(
        clang.stdout(Stdio::null()).stderr(File::create(&log).unwrap()).status().unwrap().success()
    );

    println!(
        "\n| On a log of {} | `memssa print` | `memssa history` | Times as fast | Peak memory |",
        megabytes(size(&log))
    );
    println!("|---|--:|--:|--:|--:|");
    for question in QUESTIONS {
        let mut command = Command::new(env!("CARGO_BIN_EXE_memssa"));
        command.arg("history").arg(&log).args(question);
        let times = (0..RUNS).map(|_| (command_time(&["print"], &log), run(&mut command)));
        let [print, history] = <[_; 2]>::from(times.unzip()).map(median);
        println!(
            "| `{}` | {} | {} | {:.1} | {:.1} × log |",
            question.join(" "),
            milliseconds(print),
            milliseconds(history),
            print.div_duration_f64(history),
            peak_of_run(&mut command) as f64 / size(&log) as f64,
        );
    }
}
