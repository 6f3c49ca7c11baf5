//! One run of a program, which can be cancelled.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use std::{fmt, thread};

use crate::error::{Error, ErrorKind, Result, printable};

/// How often we look whether the program has ended, or is no longer wanted.
const POLL: Duration = Duration::from_millis(5);

/// A command. It displays as a line that a shell would run in the same way.
#[derive(Clone, Debug)]
pub(crate) struct Invocation {
    pub(crate) program: PathBuf,
    pub(crate) arguments: Vec<OsString>,
    pub(crate) environment: Vec<(&'static str, String)>,
    pub(crate) directory: PathBuf,
}

/// What a run is for, and when to give it up.
#[derive(Clone, Copy)]
pub(crate) struct Errand<'a> {
    /// The file or folder that messages are about.
    pub(crate) subject: &'a Path,
    /// What to do if the program does not start.
    pub(crate) if_missing: &'static str,
    pub(crate) cancelled: Option<&'a AtomicBool>,
}

pub(crate) struct Finished {
    pub(crate) is_success: bool,
    pub(crate) stdout: String,
    /// Standard error, or how the program ended if it failed without a word.
    pub(crate) complaint: String,
}

impl Errand<'_> {
    /// Waits a moment, unless the work is cancelled.
    pub(crate) fn pause(self) -> Result<()> {
        self.go_on()?;
        thread::sleep(POLL);
        Ok(())
    }

    fn go_on(self) -> Result<()> {
        if self.cancelled.is_some_and(|flag| flag.load(Ordering::Relaxed)) {
            return Err(Error::new(ErrorKind::Cancelled, self.subject, "cancelled"));
        }
        Ok(())
    }
}

impl Invocation {
    pub(crate) fn new(program: impl Into<PathBuf>, directory: &Path) -> Invocation {
        let (arguments, environment) = Default::default();
        Invocation { program: program.into(), arguments, environment, directory: directory.into() }
    }

    pub(crate) fn with(mut self, arguments: impl IntoIterator<Item: AsRef<OsStr>>) -> Invocation {
        self.arguments.extend(arguments.into_iter().map(|it| it.as_ref().to_owned()));
        self
    }

    pub(crate) fn run(&self, errand: Errand<'_>) -> Result<Finished> {
        errand.go_on()?;
        let io = Error::io(errand.subject);
        let scratch = scratch_folder(errand.subject)?;
        // Files, unlike pipes, never fill up, so nobody has to read them meanwhile.
        let [stdout, stderr] = ["stdout", "stderr"].map(|name| scratch.path().join(name));
        let mut command = Command::new(&self.program);
        command.args(&self.arguments).current_dir(&self.directory);
        command.envs(self.environment.iter().cloned());
        // A program that is killed cannot clear up after itself.
        command.env("TMPDIR", scratch.path());
        command.stdin(Stdio::null());
        command.stdout(File::create(&stdout).map_err(&io)?);
        command.stderr(File::create(&stderr).map_err(&io)?);
        // In a group of its own it can be killed with all its children, but misses a terminal's Ctrl-C.
        #[cfg(unix)]
        if errand.cancelled.is_some() {
            std::os::unix::process::CommandExt::process_group(&mut command, 0);
        }

        let mut child = command.spawn().map_err(|error| {
            let (program, remedy) = (self.program.display(), errand.if_missing);
            let message = format!("cannot run `{program}`: {error}. {remedy}");
            Error::new(ErrorKind::MissingProgram, errand.subject, message)
        })?;
        let status = loop {
            if let Some(status) = child.try_wait().map_err(&io)? {
                break status;
            }
            errand.pause().inspect_err(|_| kill(&mut child))?;
        };
        let read = |path| fs::read(path).map(|it| String::from_utf8_lossy(&it).into_owned());
        let complaint = Some(read(stderr).map_err(&io)?).filter(|it| !it.trim().is_empty());
        Ok(Finished {
            is_success: status.success(),
            stdout: read(stdout).map_err(&io)?,
            complaint: complaint.unwrap_or_else(|| status.to_string()),
        })
    }
}

impl fmt::Display for Invocation {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut words = Vec::new();
        if std::env::current_dir().is_ok_and(|current| current != self.directory) {
            words.push(format!("cd {} &&", quoted(self.directory.as_os_str())));
        }
        let assignments = self.environment.iter();
        words.extend(assignments.map(|(name, value)| format!("{name}={}", quoted(value.as_ref()))));
        words.push(quoted(self.program.as_os_str()));
        words.extend(self.arguments.iter().map(|argument| quoted(argument)));
        out.write_str(&words.join(" "))
    }
}

fn quoted(word: &OsStr) -> String {
    let word = printable(&word.to_string_lossy()).replace('\n', "\u{fffd}");
    // The library would also quote `-std=c11`, which needs none after the program's name.
    let is_plain = |it: char| it.is_alphanumeric() || "-_=+,./:".contains(it);
    match shlex::try_quote(&word) {
        Ok(quoted) if word.is_empty() || !word.chars().all(is_plain) => quoted.into_owned(),
        Ok(_) | Err(_) => word,
    }
}

/// A folder outside the user's tree, which goes when it is dropped.
pub(crate) fn scratch_folder(subject: &Path) -> Result<tempfile::TempDir> {
    tempfile::tempdir().map_err(Error::io(subject))
}

/// Ends the child and what it has started. It may have ended by itself just now, so errors mean nothing.
fn kill(child: &mut Child) {
    #[cfg(unix)]
    {
        use rustix::process::{Pid, Signal, kill_process_group};
        _ = kill_process_group(Pid::from_child(child), Signal::KILL);
    }
    _ = child.kill();
    _ = child.wait();
}
