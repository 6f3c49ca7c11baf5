//! One target of a Cargo package, in its release profile.
//!
//! Each workspace has a folder in the user's cache, so that its dependencies are built once. That
//! holds Cargo's own output, and the [`Mirror`] in which Cargo finds the workspace.

use std::collections::BTreeSet;
use std::fs::{self, File, TryLockError};
use std::hash::BuildHasher;
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};

use super::IF_MISSING;
use super::flags::{self, Flags};
use super::mirror::Mirror;
use crate::error::{Error, Result};
use crate::process::Invocation;
use crate::unit::{Compiled, Job};

const ADVICE: &str = "Make `cargo build --release` pass. Features may follow `--`";

/// What trials have done to a workspace's cache.
#[derive(Default, Deserialize, Serialize)]
struct Edits {
    /// Every file that one has edited.
    files: BTreeSet<PathBuf>,
    /// When they were last put back. `None` while the latest build is a trial's.
    undone: Option<SystemTime>,
}

#[derive(Debug)]
pub(crate) struct CargoTarget {
    pub(super) workspace: PathBuf,
    pub(super) package: PathBuf,
    pub(super) root_file: PathBuf,
    pub(super) crate_name: String,
    pub(super) flags: Flags,
}

impl CargoTarget {
    pub(crate) fn root_file(&self) -> &Path {
        &self.root_file
    }

    pub(crate) fn compile(&self, job: &Job<'_>) -> Result<Compiled> {
        let io = Error::io(job.subject);
        let cache = self.cache().map_err(&io)?;
        let _turn = wait_for_turn(&cache, job)?;
        let mirror = self.mirror(&cache, job).map_err(&io)?;
        // Cargo keeps the files of each set of arguments apart, so this one must not vary.
        let output = cache.join("module.ll");
        _ = fs::remove_file(&output);

        let tried = Flags::sort(job.flags, true, job.subject)?;
        let cargo = self.cargo().with(&tried.cargo);
        let with_rustc_flags = |cargo: Invocation| {
            let cargo = cargo.with(["--"]).with(&self.flags.rustc).with(&tried.rustc);
            flags::for_ir(cargo, &self.crate_name, job)
        };
        let shown = with_rustc_flags(cargo.clone()).with(["--emit=llvm-ir"]);
        let target = cache.join("target");
        let manifest = mirror.image(&self.package).join("Cargo.toml");
        let mut cargo = cargo
            .with([
                "--color=never",
                "--message-format=json-render-diagnostics,json-diagnostic-short",
                "--verbose",
            ])
            .with([Path::new("--manifest-path"), &manifest, Path::new("--target-dir"), &target]);
        // The user's configuration may name a folder of its own for the files in between.
        cargo.environment.push(("CARGO_BUILD_BUILD_DIR", target.to_string_lossy().into_owned()));
        let cargo = with_rustc_flags(cargo).with([format!("--emit=llvm-ir={}", output.display())]);

        let run = cargo.run(job.errand(IF_MISSING))?;
        if !run.is_success {
            let said = mirror.restore_message(&errors(&run.complaint));
            return Err(job.rejection(&shown, &said, ADVICE));
        }
        let mut compiled = job.finish(&shown, &output, &run.complaint)?;
        compiled.ir = mirror.restore_ir(&compiled.ir);
        let messages = run.stdout.lines().flat_map(serde_json::from_str::<serde_json::Value>);
        let built = messages.filter_map(|it| Some(PathBuf::from(it["filenames"][0].as_str()?)));
        let rule = built.last().unwrap_or_default().with_extension("d");
        let files = crate::depfile::read(&rule, &mirror.image(&self.workspace));
        let files = files.iter().filter(|it| !it.starts_with(&target));
        compiled.dependencies =
            files.map(|it| mirror.restore_message(&it.to_string_lossy()).into()).collect();
        if self.is_unoptimised(&run.complaint) {
            let note = "its profile builds it unoptimised, so no load leaves a loop. Set \
                        `opt-level = 3` there, or add `-- -Copt-level=3`";
            compiled.notes.push(note.to_owned());
        }
        Ok(compiled)
    }

    /// With link-time optimisation, a crate's IR is not yet optimised or holds all its dependencies.
    fn cargo(&self) -> Invocation {
        let has_profile = flags::sets(&self.flags.cargo, "--profile");
        Invocation::new("cargo", &self.package)
            .with(["rustc"])
            .with((!has_profile).then_some("--release"))
            .with(&self.flags.cargo)
            .with(["--config=profile.release.lto=false"])
    }

    fn cache(&self) -> io::Result<PathBuf> {
        let caches =
            dirs::cache_dir().ok_or_else(|| io::Error::other("there is no home folder"))?;
        let name = format!("{:016x}", FxBuildHasher.hash_one(&self.workspace));
        let folder = caches.join("memssa").join("cargo").join(name);
        fs::create_dir_all(&folder).map(|()| folder)
    }

    /// Cargo builds again only what is newer than its last build. So the crate's root is a fresh
    /// copy, since we need its IR each time, and a file dates from when a trial's edit was undone.
    fn mirror(&self, cache: &Path, job: &Job<'_>) -> io::Result<Mirror> {
        let record = cache.join("edits.json");
        let mut edits: Edits =
            serde_json::from_slice(&fs::read(&record).unwrap_or_default()).unwrap_or_default();
        let undone = edits.undone.unwrap_or_else(SystemTime::now);
        edits.files.extend(job.files.iter().map(|(path, _)| path.clone()));
        edits.undone = job.files.is_empty().then_some(undone);
        fs::write(&record, serde_json::to_vec(&edits)?)?;

        let own = [self.workspace.join("Cargo.lock"), self.root_file.clone()];
        let copied = own.iter().chain(&edits.files);
        let copies = Vec::from_iter(copied.filter_map(|path| Some((path, fs::read(path).ok()?))));
        let originals = copies.iter().map(|&(path, ref contents)| (path.clone(), &contents[..]));
        let files = Vec::from_iter(originals.chain(job.files.iter().cloned()));
        let mirror = Mirror::new(cache.join("mirror"), &[&self.workspace, &self.package], &files)?;
        for &(path, _) in &copies {
            if !own.contains(path) && job.files.iter().all(|(edited, _)| edited != path) {
                let date = path.metadata()?.modified()?.max(undone);
                File::options().write(true).open(mirror.image(path))?.set_modified(date)?;
            }
        }
        Ok(mirror)
    }

    /// Goes by the command that Cargo says it ran for this crate.
    fn is_unoptimised(&self, log: &str) -> bool {
        let name = format!("--crate-name {} ", self.crate_name);
        let command = log.lines().rfind(|line| line.contains(&name));
        command.is_some_and(|line| !line.contains("opt-level=") && !line.contains(" -O "))
    }
}

/// The lock on a workspace's cache, which holds until it is dropped.
fn wait_for_turn(cache: &Path, job: &Job<'_>) -> Result<File> {
    let io = Error::io(job.subject);
    let lock = File::create(cache.join("lock")).map_err(&io)?;
    loop {
        match lock.try_lock() {
            Ok(()) => return Ok(lock),
            Err(TryLockError::WouldBlock) => job.errand(IF_MISSING).pause()?,
            Err(TryLockError::Error(error)) => return Err(io(error)),
        }
    }
}

/// Cargo's log from its first error on, without the long commands that `--verbose` adds.
fn errors(log: &str) -> String {
    let is_error = |line: &&str| line.starts_with("error") || line.contains(": error");
    let first = log.lines().position(|line| is_error(&line)).unwrap_or(0);
    let lines = log.lines().skip(first).filter(|line| !line.contains(" --crate-name "));
    Vec::from_iter(lines).join("\n").trim_end().trim_end_matches("Caused by:").to_owned()
}
