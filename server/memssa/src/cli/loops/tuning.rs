//! The part of `memssa loops` that is about a run: its profile, and the patch.

use std::path::{Path, PathBuf};

use memssa_explain::{Report, RunProfile};
use memssa_toolchain::{clean_up_on_signals, quoted};
use memssa_tune::{Bench, Commands, read_profile, tune};

use super::progress::Progress;
use crate::cli::{Failure, Status, output};

const LOSS: &str = "the patch would replace it";

#[derive(clap::Args)]
#[command(next_help_heading = "With a run of the program")]
pub(super) struct RunArguments {
    /// Rank the loops by callgrind's or cachegrind's output, a perf.data, or a .profdata
    #[arg(long, value_name = "FILE", conflicts_with = "build")]
    profile: Option<PathBuf>,
    /// Build a copy of the folder with this shell command, and measure the remedies in it
    #[arg(long, value_name = "CMD", requires = "run")]
    build: Option<String>,
    /// The shell command to profile and to compare. It may be repeated
    #[arg(long, value_name = "CMD", requires = "build")]
    run: Vec<String>,
    /// Judge each run by the status of this shell command, and not by its output
    #[arg(long, value_name = "CMD", requires = "build")]
    check: Option<String>,
    /// Write the edits that were worth making to this file, for `patch -p1`
    #[arg(long, value_name = "OUT", requires = "build")]
    patch: Option<PathBuf>,
}

#[derive(Default)]
pub(super) struct Run {
    pub(super) profile: Option<RunProfile>,
    /// A profile that the compiler reads.
    counts: Option<PathBuf>,
    pub(super) bench: Option<Bench>,
    /// That of the bench, as the user named it.
    folder: Option<PathBuf>,
}

impl Run {
    pub(super) fn start(arguments: &RunArguments, paths: &[PathBuf]) -> Result<Run, Failure> {
        if let Some(file) = &arguments.profile {
            clean_up_on_signals();
            let profile = read_profile(file)?;
            let file = std::path::absolute(file)?;
            let counts = matches!(profile, RunProfile::Counted).then_some(file);
            return Ok(Run { profile: Some(profile), counts, ..Run::default() });
        }
        let Some(build) = arguments.build.clone() else { return Ok(Run::default()) };
        let [folder] = paths else { return Err(needs_folder()) };
        if !folder.is_dir() {
            return Err(needs_folder());
        }
        clean_up_on_signals();
        let commands =
            Commands { build, runs: arguments.run.clone(), check: arguments.check.clone() };
        let progress = Progress::new(true);
        let started = Bench::start(folder, commands, &|step| progress.step(step));
        progress.clear();
        let (bench, profile) = started?;
        Ok(Run {
            profile: Some(profile),
            counts: None,
            bench: Some(bench),
            folder: Some(folder.clone()),
        })
    }

    /// What a compiler needs for the profile.
    pub(super) fn flags(&self, is_rust: bool) -> Vec<String> {
        let flag = if is_rust { "-Cprofile-use" } else { "-fprofile-use" };
        self.counts.iter().map(|it| format!("{flag}={}", it.display())).collect()
    }

    /// Refuses a profile by which all the loops of these files would seem cold.
    pub(super) fn require_lines(&self, files: &[String]) -> Result<(), Failure> {
        let Some(RunProfile::Lines(costs)) = &self.profile else { return Ok(()) };
        if files.is_empty() || files.iter().any(|it| costs.has_lines_of(Path::new(it))) {
            return Ok(());
        }
        let message = "memssa: error: the profile has no line of these sources. Either none of them \
            ran, or the program has no line tables: build it with `-g`, or with `-gdwarf-4` for a \
            valgrind before 3.20, and do not strip it";
        Err(Failure::Message(Status::ErrorsInInput, message.to_owned()))
    }

    /// Tries the report's remedies in the program, if there is one to build.
    pub(super) fn finish(
        self,
        arguments: &RunArguments,
        report: &mut Report,
    ) -> Result<(), Failure> {
        let Some(mut bench) = self.bench else { return Ok(()) };
        if let Some(file) = &arguments.patch {
            output::protect(&report.dependencies, file, LOSS)?;
        }
        let progress = Progress::new(true);
        let show = |done, step: &str| progress.step(&format!("[{}] {step}", done + 1));
        let tuning = tune(&mut bench, report, &show);
        progress.clear();
        let mut tuning = tuning?;
        if let Some(file) = &arguments.patch {
            output::write(file, &tuning.diff)?;
        }
        if tuning.measured.is_some() {
            tuning.conclusion += &match &arguments.patch {
                Some(file) => {
                    let folder = self.folder.filter(|it| it != Path::new("."));
                    let folder = folder
                        .map_or(String::new(), |it| format!(" -d {}", quoted(it.as_os_str())));
                    format!("\nApply it with `patch -p1{folder} < {}`.", quoted(file.as_os_str()))
                }
                None => "\n`--patch OUT` writes it to a file.".to_owned(),
            };
        }
        (report.conclusion, report.measured) = (Some(tuning.conclusion), tuning.measured);
        Ok(())
    }
}

fn needs_folder() -> Failure {
    let message = "memssa: error: --build needs exactly one folder, in a copy of which it runs";
    Failure::Message(Status::WrongCall, message.to_owned())
}
