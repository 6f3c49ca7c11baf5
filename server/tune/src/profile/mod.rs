//! The profile of a run, from the tools that users have.

mod callgrind;

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use memssa_explain::{LineCosts, RunProfile};
use memssa_toolchain::{Error, ErrorKind, perf_report};

pub(crate) use self::callgrind::add_callgrind;

const PERF: &[u8] = b"PERFILE2";
const INDEXED: &[u8] = b"\xfflprofi\x81";
const RAW: &[u8] = b"\x81rforpl\xff";
/// In bytes.
const LARGEST: u64 = 1 << 30;

/// Its kind is told by its first bytes.
pub fn read_profile(file: &Path) -> Result<RunProfile, Error> {
    let refuse =
        |message: String| Error { path: file.to_owned(), kind: ErrorKind::WrongCall, message };
    let unreadable = |error| refuse(format!("cannot read the profile: {error}"));
    let metadata = file.metadata().map_err(unreadable)?;
    if !metadata.is_file() {
        return Err(refuse("a profile must be a plain file".to_owned()));
    }
    let mut start = Vec::new();
    File::open(file).and_then(|it| it.take(8).read_to_end(&mut start)).map_err(unreadable)?;
    let mut costs = LineCosts::default();
    match &start[..] {
        INDEXED => return Ok(RunProfile::Counted),
        RAW => {
            return Err(refuse(
                "this profile is raw. Make a .profdata of it with `llvm-profdata merge`".to_owned(),
            ));
        }
        PERF => add_perf(&perf_report(file)?, &mut costs),
        _ if metadata.len() > LARGEST => {
            return Err(refuse(format!(
                "the profile is larger than the limit of {} GiB",
                LARGEST >> 30
            )));
        }
        _ => {
            let text = fs::read(file).map_err(unreadable)?;
            add_callgrind(&String::from_utf8_lossy(&text), &mut costs).map_err(refuse)?;
        }
    }
    if costs.is_empty() {
        return Err(refuse("the profile has counted nothing. Profile a longer run".to_owned()));
    }
    Ok(RunProfile::Lines(costs))
}

fn add_perf(report: &str, costs: &mut LineCosts) {
    costs.is_sampled = true;
    for row in report.lines() {
        let [cost, symbol, place] = Vec::from_iter(row.split('\t').map(str::trim))[..] else {
            continue;
        };
        let Ok(cost) = cost.parse() else { continue };
        let place =
            place.rsplit_once(':').and_then(|(file, line)| Some((file, line.parse().ok()?)));
        let (file, line) = place.unwrap_or_default();
        costs.add(symbol.trim_start_matches("[.] "), file, line, cost);
    }
}
