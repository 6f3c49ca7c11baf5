//! Speed and memory of the release binary, as ratios against `opt-22` in the same run.
//!
//!     cargo bench --bench ratios -- FILE.ll... [--source FILE.c[:LINE]]... [--only TABLE]
//!
//! It prints the tables of `docs/performance.md`, which has the method. Memory is read from Linux's
//! `/proc`.

#[expect(dead_code, reason = "the protocol tests use the rest")]
#[path = "../../tests/protocol/client.rs"]
mod client;
mod dumps;
mod editor;
mod graph;
mod growth;
mod history;
mod scaling;
mod sources;
mod web;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use clap::{Parser, ValueEnum};

const RUNS: usize = 9;

#[derive(Parser)]
struct Arguments {
    /// Files of LLVM IR. A relative path starts at the repository's root
    files: Vec<PathBuf>,
    /// For the table on sources: a C file for `loops`, or with `:LINE` for `history`. It may be repeated
    #[arg(long, value_name = "FILE[:LINE]")]
    source: Vec<String>,
    /// Print one table instead of all
    #[arg(long, value_enum)]
    only: Option<Table>,
    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Table {
    /// `memssa print` on each file
    Print,
    /// `memssa loops` on each file, against LICM's remarks
    Loops,
    /// `memssa diff` on each file's dump, against `memssa print`
    Diff,
    /// `memssa optimize` on each file, against the same four passes of `opt-22`
    Optimize,
    /// `memssa history` on a long log, against `memssa print`
    History,
    /// `memssa history` and `memssa loops` from source, against one compilation
    Source,
    /// An editing session on the largest file
    Editor,
    /// The graph of each file's function with the most blocks
    Graph,
    /// The editor on generated functions, and on others ten times their size
    Scaling,
    /// Each command on generated inputs, and on others ten times their size
    Growth,
    /// `print` as WebAssembly, against the binary on one thread
    Web,
}

fn main() {
    let Arguments { mut files, source, only, .. } = Arguments::parse();
    // Cargo runs a benchmark in its package's folder.
    std::env::set_current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../..")).unwrap();
    files.sort_by_cached_key(|file| size(file));
    let is_wanted = |table| only.is_none_or(|only| only == table);

    let processor = proc_field("cpuinfo", "model name").unwrap_or(std::env::consts::ARCH.into());
    println!("Measured on {} cores of {processor}.", std::thread::available_parallelism().unwrap());
    if is_wanted(Table::Print) && !files.is_empty() {
        compare(&files, &["print"], "Baseline", baseline_time);
    }
    if is_wanted(Table::Loops) && !files.is_empty() {
        compare(&files, &["loops"], "LICM's remarks", remarks_time);
    }
    if is_wanted(Table::Optimize) && !files.is_empty() {
        let command = ["optimize", "--passes", "licm,forward,memcpy,dse"];
        compare(&files, &command, "LLVM's passes", passes_time);
    }
    if is_wanted(Table::Diff) && !files.is_empty() {
        dumps::measure(&files);
    }
    if is_wanted(Table::History) {
        history::measure();
    }
    if is_wanted(Table::Source) {
        sources::measure(source);
    }
    if let Some(largest) = files.last().filter(|_| is_wanted(Table::Editor)) {
        editor::measure(largest);
    }
    if is_wanted(Table::Graph) && !files.is_empty() {
        graph::measure(&files);
    }
    if is_wanted(Table::Scaling) {
        scaling::measure();
    }
    if is_wanted(Table::Growth) {
        growth::measure();
    }
    if is_wanted(Table::Web) && !files.is_empty() {
        web::measure(&files);
    }
}

/// A table of one command of ours against the `rival`, which `rival_time` runs.
fn compare(files: &[PathBuf], command: &[&str], rival: &str, rival_time: fn(&Path) -> Duration) {
    println!("\n| File | Size | {rival} | `memssa {}` | Times as fast |", command[0]);
    println!("|---|--:|--:|--:|--:|");
    for file in files {
        // In turns, so that a change in the machine's load meets both.
        let times = (0..RUNS).map(|_| (rival_time(file), command_time(command, file)));
        let [theirs, ours] = <[_; 2]>::from(times.unzip()).map(median);
        println!(
            "| `{}` | {} | {} | {} | {:.1} |",
            file.file_name().unwrap().display(),
            megabytes(size(file)),
            milliseconds(theirs),
            milliseconds(ours),
            theirs.div_duration_f64(ours),
        );
    }
}

fn size(file: &Path) -> u64 {
    fs::metadata(file).unwrap_or_else(|error| panic!("{}: {error}", file.display())).len()
}

fn megabytes(bytes: u64) -> String {
    format!("{:.*} MB", usize::from(bytes < 10_000_000), bytes as f64 / 1e6)
}

fn milliseconds(time: Duration) -> String {
    format!("{:.*} ms", usize::from(time.as_millis() < 10), time.as_secs_f64() * 1e3)
}

fn baseline_time(file: &Path) -> Duration {
    let flags = ["-disable-verify", "-disable-output", "-passes=require<memoryssa>"];
    run(Command::new("opt-22").args(flags).arg(file))
}

fn remarks_time(file: &Path) -> Duration {
    let flags = ["-disable-output", "-passes=loop-mssa(licm)", "-pass-remarks-missed=licm"];
    run(Command::new("opt-22").args(flags).arg(file))
}

/// It prints the module, as `memssa optimize` does.
fn passes_time(file: &Path) -> Duration {
    let passes = "-passes=function(loop-mssa(licm),early-cse<memssa>,memcpyopt,dse)";
    run(Command::new("opt-22").args(["-S", "-disable-verify", passes]).arg(file))
}

fn command_time(command: &[&str], file: &Path) -> Duration {
    run(Command::new(env!("CARGO_BIN_EXE_memssa")).args(command).arg(file))
}

fn run(command: &mut Command) -> Duration {
    timed(|| {
        let status = command.stdout(Stdio::null()).stderr(Stdio::null()).status();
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

fn median(times: Vec<Duration>) -> Duration {
    percentile(times, 50)
}

/// The most that the server has had resident, in bytes.
fn peak_memory(client: &client::Client) -> u64 {
    peak_of(client.child.id()).unwrap()
}

/// The last reading before the process ends.
fn peak_of_run(command: &mut Command) -> u64 {
    let (mut child, mut peak) = (command.spawn().unwrap(), 0);
    while child.try_wait().unwrap().is_none() {
        peak = peak_of(child.id()).unwrap_or(peak);
        std::thread::sleep(Duration::from_millis(1));
    }
    peak
}

/// `None` once the process has ended.
fn peak_of(process: u32) -> Option<u64> {
    let peak = proc_field(&format!("{process}/status"), "VmHWM")?;
    Some(peak.trim_end_matches(" kB").parse::<u64>().unwrap() << 10)
}

fn proc_field(file: &str, field: &str) -> Option<String> {
    let text = fs::read_to_string(Path::new("/proc").join(file)).ok()?;
    let line = text.lines().find(|line| line.starts_with(field))?;
    Some(line.split_once(':')?.1.trim().to_owned())
}
