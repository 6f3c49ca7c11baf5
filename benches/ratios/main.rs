//! Speed and memory of the release binary, as ratios against `opt-22` in the same run.
//!
//!     cargo bench --bench ratios -- FILE.ll... [--scaling] [--print-only]
//!
//! `docs/performance.md` has the method. Memory is read from Linux's `/proc`.

#[expect(dead_code, reason = "the protocol tests use the rest")]
#[path = "../../tests/protocol/client.rs"]
mod client;
mod editor;
mod scaling;

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use clap::Parser;

const RUNS: usize = 5;

#[derive(Parser)]
struct Arguments {
    /// Files of LLVM IR, by absolute path
    files: Vec<PathBuf>,
    /// Also compare generated inputs with others ten times their size
    #[arg(long)]
    scaling: bool,
    /// Leave out the language server
    #[arg(long)]
    print_only: bool,
    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() {
    let arguments = Arguments::parse();
    for file in &arguments.files {
        let text =
            std::fs::read_to_string(file).unwrap_or_else(|it| panic!("{}: {it}", file.display()));
        let mut opt = Command::new("opt-22");
        opt.args(["-disable-verify", "-disable-output", "-passes=require<memoryssa>"]).arg(file);
        // In turns, so that a change in the machine's load meets both.
        let (baseline, print) = (0..RUNS).map(|_| (run(&mut opt), print_time(file))).unzip();
        let baseline = percentile(baseline, 50);

        let name = file.file_name().unwrap().display();
        println!(
            "\n| `{name}`, {:.1} MB | Figure | Ratio |\n|---|--:|--:|",
            text.len() as f64 / 1e6
        );
        row("baseline", baseline, baseline);
        row("`memssa print`", percentile(print, 50), baseline);
        if !arguments.print_only {
            editor::measure(&text, baseline);
        }
    }
    if arguments.scaling {
        scaling::measure();
    }
}

fn row(measure: &str, time: Duration, baseline: Duration) {
    let ratio = baseline.div_duration_f64(time);
    let digits = usize::from(ratio < 100.0);
    println!("| {measure} | {:.1} ms | 1/{ratio:.digits$} |", time.as_secs_f64() * 1e3);
}

fn print_time(file: &Path) -> Duration {
    run(Command::new(env!("CARGO_BIN_EXE_memssa")).arg("print").arg(file))
}

fn run(command: &mut Command) -> Duration {
    timed(|| {
        let status = command.stdout(Stdio::null()).status();
        assert!(status.as_ref().is_ok_and(|it| it.success()), "{command:?}: {status:?}");
    })
}

fn timed(work: impl FnOnce()) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}

fn percentile(mut times: Vec<Duration>, percent: usize) -> Duration {
    times.sort();
    times[(times.len() - 1) * percent / 100]
}

/// The most that the server has had resident, in bytes.
fn peak_memory(client: &client::Client) -> f64 {
    let status = std::fs::read_to_string(format!("/proc/{}/status", client.child.id())).unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
    line.trim_end_matches("kB").trim().parse::<f64>().unwrap() * 1024.0
}
