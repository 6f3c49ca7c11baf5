//! The user's program as it is, and as it is with some edits: what it does, and what that costs.

use std::path::{Path, PathBuf};
use std::time::Duration;

use memssa_explain::{LineCosts, Measured, RunProfile};
use memssa_toolchain::{Ending, Error, ErrorKind, Workbench, Written};

use crate::profile::add_callgrind;

/// A patched program hangs if it takes this many times as long, and then some.
const PATIENCE: u32 = 10;
const SLACK: Duration = Duration::from_secs(5);
/// Of what a failing command said.
const MOST_LINES: usize = 20;

/// Lines for a shell.
pub struct Commands {
    pub build: String,
    pub runs: Vec<String>,
    /// It follows each run, and its status judges in place of the output.
    pub check: Option<String>,
}

pub struct Bench {
    workbench: Workbench,
    commands: Commands,
    /// For each run, without any edit.
    baselines: Vec<Baseline>,
    /// The instructions and memory accesses of them all.
    counts: [u64; 2],
}

struct Baseline {
    behaviour: Behaviour,
    profiled: Duration,
}

struct Behaviour {
    ending: Ending,
    check: Option<Ending>,
    written: Written,
}

pub(crate) enum Outcome {
    Same(Measured),
    /// How, as in "the output changes".
    Differs(String),
    Unbuilt,
}

impl Bench {
    /// Builds the program in a copy of `folder`, and profiles its runs.
    pub fn start(
        folder: &Path,
        commands: Commands,
        progress: &dyn Fn(&str),
    ) -> Result<(Bench, RunProfile), Error> {
        let lines = commands.runs.iter().chain([&commands.build]).chain(&commands.check);
        let workbench = Workbench::new(folder, &Vec::from_iter(lines.map(String::as_str)))?;
        workbench.require_valgrind()?;
        let mut bench = Bench { workbench, commands, baselines: Vec::new(), counts: [0; 2] };
        let refuse =
            |message| Error { path: folder.to_owned(), kind: ErrorKind::Rejected, message };
        let require = |ending: &Ending, what: &str, advice: &str| {
            let Some(status) = ending.status.filter(|it| !it.success()) else { return Ok(()) };
            let said = Vec::from_iter(ending.said.lines());
            let said = said[said.len().saturating_sub(MOST_LINES)..].join("\n");
            Err(refuse(
                format!("{what} fails before any edit ({status}). {advice}\n{said}")
                    .trim_end()
                    .to_owned(),
            ))
        };
        progress("building");
        let advice =
            "It runs in a copy of the folder without its build folders, so it must configure too";
        require(&bench.workbench.run(&bench.commands.build, None)?, "the build", advice)?;
        let mut costs = LineCosts::default();
        for line in &bench.commands.runs {
            progress(&format!("running `{line}`"));
            let behaviour = bench.observe(line, None)?;
            let advice = "Give a command that succeeds in a copy of the folder, with no input from the terminal";
            require(&behaviour.ending, &format!("`{line}`"), advice)?;
            if let Some(check) = &behaviour.check {
                require(
                    check,
                    "the check",
                    "It follows each run, and must accept the program as it is",
                )?;
            }
            if let Some(difference) = bench.observe(line, None)?.difference(&behaviour) {
                return Err(refuse(format!(
                    "two runs of `{line}` differ before any edit: {difference}. Name a command that \
                     judges a run by its status with `--check CMD`"
                )));
            }
            progress(&format!("profiling `{line}`"));
            let (ending, counts) = bench.count(line, None, &mut costs)?;
            let advice = "Before 3.20 valgrind needs `-gdwarf-4`, and it knows no AVX-512, so build without `-march=native`";
            require(&ending, &format!("under valgrind, `{line}`"), advice)?;
            bench.counts = sum(bench.counts, counts);
            bench.baselines.push(Baseline { behaviour, profiled: ending.duration });
        }
        Ok((bench, RunProfile::Lines(costs)))
    }

    pub(crate) fn folder(&self) -> &Path {
        self.workbench.folder()
    }

    pub(crate) fn has_check(&self) -> bool {
        self.commands.check.is_some()
    }

    /// With other contents in some files.
    pub(crate) fn attempt(&mut self, files: Vec<(PathBuf, Vec<u8>)>) -> Result<Outcome, Error> {
        self.workbench.edit(files)?;
        if !succeeds(&self.workbench.run(&self.commands.build, None)?) {
            return Ok(Outcome::Unbuilt);
        }
        let (limit, mut total) = (|usual| Some(usual * PATIENCE + SLACK), [0; 2]);
        for (line, Baseline { behaviour, profiled }) in
            self.commands.runs.iter().zip(&self.baselines)
        {
            let usual = behaviour.ending.duration
                + behaviour.check.as_ref().map_or(Duration::ZERO, |it| it.duration);
            if let Some(difference) = self.observe(line, limit(usual))?.difference(behaviour) {
                return Ok(Outcome::Differs(difference));
            }
            let (ending, counts) = self.count(line, limit(*profiled), &mut LineCosts::default())?;
            if !succeeds(&ending) {
                return Ok(Outcome::Differs("the run fails under valgrind".to_owned()));
            }
            total = sum(total, counts);
        }
        let [instructions, memory_accesses] = [0, 1].map(|it| [self.counts[it], total[it]]);
        Ok(Outcome::Same(Measured { instructions, memory_accesses }))
    }

    fn observe(&self, line: &str, limit: Option<Duration>) -> Result<Behaviour, Error> {
        let before = self.workbench.snapshot();
        let ending = self.workbench.run(line, limit)?;
        let check = self.commands.check.as_ref().filter(|_| succeeds(&ending));
        let check = check.map(|it| self.workbench.run(it, limit)).transpose()?;
        Ok(Behaviour { ending, check, written: self.workbench.undo(&before)? })
    }

    fn count(
        &self,
        line: &str,
        limit: Option<Duration>,
        costs: &mut LineCosts,
    ) -> Result<(Ending, [u64; 2]), Error> {
        let before = self.workbench.snapshot();
        let (ending, profiles) = self.workbench.profile(line, limit)?;
        self.workbench.undo(&before)?;
        let counts = profiles.iter().filter_map(|it| add_callgrind(it, costs).ok());
        Ok((ending, counts.fold([0; 2], sum)))
    }
}

impl Behaviour {
    fn difference(&self, usual: &Behaviour) -> Option<String> {
        let difference = match (self.ending.status, &self.check) {
            (None, _) => "the run hangs".to_owned(),
            (Some(status), _) if !status.success() => format!("the run fails ({status})"),
            (_, Some(check)) if succeeds(check) => return None,
            (_, Some(_)) => "the check fails".to_owned(),
            _ if self.ending.digests != usual.ending.digests => "the output changes".to_owned(),
            _ => {
                let mut files = self.written.keys().chain(usual.written.keys());
                let file = files.find(|&it| self.written.get(it) != usual.written.get(it))?;
                format!("the file {} changes", file.display())
            }
        };
        Some(difference)
    }
}

fn succeeds(ending: &Ending) -> bool {
    ending.status.is_some_and(|it| it.success())
}

fn sum(first: [u64; 2], second: [u64; 2]) -> [u64; 2] {
    [first[0] + second[0], first[1] + second[1]]
}
