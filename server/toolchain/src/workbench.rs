//! A copy of the user's folder, in which their own commands build it and run it.
//!
//! Only these commands go through a shell. What a run writes is noted and then undone, so that every
//! run starts from the same files.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::hash::{DefaultHasher, Hasher};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant, SystemTime};

use crate::cleanup::{Child, Scratch};
use crate::error::{Error, ErrorKind, Result};
use crate::language::{Language, is_source};
use crate::paths::canonical;
use crate::process::{Capture, LONGEST_COMPLAINT, PIPE_GRACE, into_text};
use crate::rust::{Inventory, ProjectCopy};

const IF_MISSING: &str = "Measuring a run needs valgrind: install it (`apt install valgrind`, or \
    from conda-forge). Without it, `--profile FILE` ranks the loops by a profile of your own";

pub struct Workbench {
    folder: PathBuf,
    inventory: Inventory,
    scratch: Scratch,
    copy: ProjectCopy,
    edits: Vec<(PathBuf, Vec<u8>)>,
}

/// How a command ended.
pub struct Ending {
    /// `None` if it ran out of time.
    pub status: Option<ExitStatus>,
    pub duration: Duration,
    /// Of all its standard output, and of all its standard error.
    pub digests: [u64; 2],
    /// The start of its standard error, or else of its standard output.
    pub said: String,
}

/// The length and date of each file of the copy.
pub struct Snapshot(BTreeMap<PathBuf, (u64, Option<SystemTime>)>);

/// The digest of each file that was written, or `None` for one that was removed.
pub type Written = BTreeMap<PathBuf, Option<u64>>;

impl Workbench {
    /// A large file is copied only if one of `commands` names it.
    pub fn new(folder: &Path, commands: &[&str]) -> Result<Workbench> {
        let (io, spelled, folder) =
            (Error::io(folder), std::path::absolute(folder), canonical(folder)?);
        let words = Vec::from_iter(commands.iter().filter_map(|it| shlex::split(it)).flatten());
        let names = words.iter().flat_map(|it| it.split(['<', '>', '=', ';'])).map(Path::new);
        let is_inside = |name: &&Path| {
            name.starts_with(&folder) || spelled.as_ref().is_ok_and(|it| name.starts_with(it))
        };
        if let Some(name) = names.clone().find(is_inside) {
            let message = format!(
                "the commands run in a copy of this folder, and `{}` leads out of that. Name it by a relative path",
                name.display()
            );
            return Err(Error::new(ErrorKind::WrongCall, &folder, message));
        }
        let files =
            names.filter(|it| it.is_relative()).map(|it| folder.join(it)).filter(|it| it.is_file());
        let inventory =
            Inventory::of(&folder, &Vec::from_iter(files.chain([folder.clone()]))).map_err(&io)?;
        let scratch = Scratch::new().map_err(&io)?;
        let copy =
            ProjectCopy::update(&scratch.path().join("copy"), &inventory, &[]).map_err(&io)?;
        let workbench = Workbench { folder, inventory, scratch, copy, edits: Vec::new() };
        workbench.touch_sources().map_err(&io)?;
        Ok(workbench)
    }

    /// The user's own, by its canonical path.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Gives these files other contents, and all others their own. The paths are canonical.
    pub fn edit(&mut self, edits: Vec<(PathBuf, Vec<u8>)>) -> Result<()> {
        let is_header = |it: &(PathBuf, _)| Language::of(&it.0) == Some(Language::Header);
        let has_header = self.edits.iter().chain(&edits).any(is_header);
        self.edits = edits;
        self.update()?;
        // Many makefiles do not know who includes a header.
        if has_header { self.touch_sources().map_err(Error::io(&self.folder)) } else { Ok(()) }
    }

    fn update(&self) -> Result<()> {
        let edits = Vec::from_iter(self.edits.iter().map(|(path, text)| (path.clone(), &text[..])));
        let copy = ProjectCopy::update(&self.scratch.path().join("copy"), &self.inventory, &edits);
        copy.map(drop).map_err(Error::io(&self.folder))
    }

    /// So that nothing which was built before counts as up to date.
    fn touch_sources(&self) -> io::Result<()> {
        let (files, now) = (self.snapshot().0, SystemTime::now());
        let mut sources = files.keys().filter(|it| is_source(it));
        sources.try_for_each(|it| File::open(it)?.set_modified(now))
    }

    pub fn run(&self, line: &str, limit: Option<Duration>) -> Result<Ending> {
        let mut command = Command::new("sh");
        command.args(["-c", line]);
        self.finish(command, limit, "The commands need a POSIX shell")
    }

    pub fn require_valgrind(&self) -> Result<()> {
        let mut command = Command::new("valgrind");
        command.arg("--version");
        self.finish(command, None, IF_MISSING).map(drop)
    }

    /// Runs a line under cachegrind. Each of its processes gives one profile.
    pub fn profile(&self, line: &str, limit: Option<Duration>) -> Result<(Ending, Vec<String>)> {
        let (io, profiles) = (Error::io(&self.folder), Scratch::new());
        let profiles = profiles.map_err(&io)?;
        let mut command = Command::new("valgrind");
        command.args([
            "-q",
            "--tool=cachegrind",
            "--cache-sim=yes",
            "--trace-children=yes",
            "--vgdb=no",
        ]);
        command.arg(format!("--cachegrind-out-file={}/%p", profiles.path().display()));
        command.args(["sh", "-c", line]);
        let ending = self.finish(command, limit, IF_MISSING)?;
        let files = fs::read_dir(profiles.path()).map_err(&io)?;
        let texts = files.map(|it| fs::read(it?.path()).map(into_text));
        Ok((ending, texts.collect::<io::Result<_>>().map_err(&io)?))
    }

    fn finish(
        &self,
        mut command: Command,
        limit: Option<Duration>,
        if_missing: &str,
    ) -> Result<Ending> {
        let directory = self.copy.image(&self.folder);
        command.current_dir(&directory).env("PWD", &directory);
        // Cargo would build in the user's own folder, and without line tables.
        command
            .env_remove("CARGO_TARGET_DIR")
            .env("CARGO_PROFILE_RELEASE_DEBUG", "line-tables-only");
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let (program, start) = (command.get_program().display().to_string(), Instant::now());
        let (child, stdout, stderr) = Child::spawn(command).map_err(|error| {
            let message = format!("cannot run `{program}`: {error}. {if_missing}");
            Error::new(ErrorKind::MissingProgram, &self.folder, message)
        })?;
        let hashers: [Arc<Mutex<DefaultHasher>>; 2] = Default::default();
        let stdout = Capture::start(Digesting(stdout, hashers[0].clone()), LONGEST_COMPLAINT);
        let stderr = Capture::start(Digesting(stderr, hashers[1].clone()), LONGEST_COMPLAINT);
        let status = child.wait_at_most(limit).map_err(Error::io(&self.folder))?;
        let (duration, deadline) = (start.elapsed(), Instant::now() + PIPE_GRACE);
        let (stdout, stderr) = (stdout.finish(deadline), stderr.finish(deadline));
        let said =
            self.copy.restore_message(if stderr.trim().is_empty() { &stdout } else { &stderr });
        let digests = hashers.map(|it| it.lock().expect("nothing panics with the lock").finish());
        Ok(Ending { status, duration, digests, said })
    }

    /// It follows no link.
    pub fn snapshot(&self) -> Snapshot {
        let (mut files, mut folders) = (BTreeMap::new(), vec![self.scratch.path().join("copy")]);
        while let Some(folder) = folders.pop() {
            for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
                match entry.metadata() {
                    Ok(it) if it.is_dir() => folders.push(entry.path()),
                    Ok(it) if it.is_file() => {
                        _ = files.insert(entry.path(), (it.len(), it.modified().ok()))
                    }
                    Ok(_) | Err(_) => {}
                }
            }
        }
        Snapshot(files)
    }

    /// Takes back what has been written since `before`, and says what that was.
    pub fn undo(&self, before: &Snapshot) -> Result<Written> {
        let (io, now) = (Error::io(&self.folder), self.snapshot());
        let removed = before.0.keys().filter(|it| !now.0.contains_key(*it));
        let mut written = Written::from_iter(removed.map(|it| (it.clone(), None)));
        for (file, _) in now.0.iter().filter(|&(file, stamp)| before.0.get(file) != Some(stamp)) {
            let hasher = Arc::<Mutex<DefaultHasher>>::default();
            let mut contents = Digesting(File::open(file).map_err(&io)?, hasher.clone());
            io::copy(&mut contents, &mut io::sink())
                .and_then(|_| fs::remove_file(file))
                .map_err(&io)?;
            written.insert(
                file.clone(),
                Some(hasher.lock().expect("nothing panics with the lock").finish()),
            );
        }
        if written.keys().any(|it| before.0.contains_key(it)) {
            self.update()?;
        }
        let top = self.copy.image(&self.folder);
        Ok(written
            .into_iter()
            .map(|(file, it)| (file.strip_prefix(&top).unwrap_or(&file).to_owned(), it))
            .collect())
    }
}

struct Digesting<R>(R, Arc<Mutex<DefaultHasher>>);

impl<R: Read> Read for Digesting<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.0.read(buffer)?;
        self.1.lock().expect("nothing panics with the lock").write(&buffer[..length]);
        Ok(length)
    }
}
