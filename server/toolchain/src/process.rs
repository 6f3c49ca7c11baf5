//! One run of a program.

use std::ffi::{OsStr, OsString};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};
use std::{fmt, mem, thread};

use crate::cleanup::{Child, POLL};
use crate::error::{Error, ErrorKind, Result, printable};

/// How many bytes are kept of what a program says, unless that is the result.
pub(crate) const LONGEST_COMPLAINT: usize = 1 << 20;
/// In bytes: of IR, of a log of passes, and of Cargo's JSON.
pub(crate) const LARGEST_RESULT: usize = 1 << 30;
/// How long we wait for a pipe to close once its program has ended. A server that it started may
/// hold the pipe for good.
pub(crate) const PIPE_GRACE: Duration = Duration::from_secs(2);

/// A command. It displays as a line that a shell would run in the same way.
#[derive(Clone, Debug)]
pub(crate) struct Invocation {
    pub(crate) program: PathBuf,
    pub(crate) arguments: Vec<OsString>,
    pub(crate) environment: Vec<(&'static str, String)>,
    pub(crate) directory: PathBuf,
}

/// What a run is for.
#[derive(Clone, Copy)]
pub(crate) struct RunPurpose<'a> {
    /// The file or folder that messages are about.
    pub(crate) subject: &'a Path,
    /// What to do if the program does not start.
    pub(crate) if_missing: &'static str,
    /// How many bytes to keep of each output.
    pub(crate) stdout_limit: usize,
    pub(crate) stderr_limit: usize,
}

pub(crate) struct Finished {
    pub(crate) status: ExitStatus,
    pub(crate) stdout: String,
    /// Standard error, or how the program ended if it said nothing.
    pub(crate) complaint: String,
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

    pub(crate) fn run(&self, purpose: RunPurpose<'_>) -> Result<Finished> {
        self.run_on(Stdio::null(), purpose)
    }

    /// `TMPDIR` stays the user's, since a server such as sccache's would keep ours after it is gone.
    pub(crate) fn run_on(&self, input: Stdio, purpose: RunPurpose<'_>) -> Result<Finished> {
        let mut command = Command::new(&self.program);
        command.args(&self.arguments).current_dir(&self.directory);
        // clang spells its folder in debug information as this variable does.
        command.env("PWD", &self.directory).envs(self.environment.iter().cloned());
        command.stdin(input).stdout(Stdio::piped()).stderr(Stdio::piped());
        let (child, stdout, stderr) = Child::spawn(command).map_err(|error| {
            let (program, remedy) = (self.program.display(), purpose.if_missing);
            let message = format!("cannot run `{program}`: {error}. {remedy}");
            Error::new(ErrorKind::MissingProgram, purpose.subject, message)
        })?;
        let stdout = Capture::start(stdout, purpose.stdout_limit);
        let stderr = Capture::start(stderr, purpose.stderr_limit);
        let status = child.wait().map_err(Error::io(purpose.subject))?;
        let deadline = Instant::now() + PIPE_GRACE;
        let complaint = Some(stderr.finish(deadline)).filter(|it| !it.trim().is_empty());
        Ok(Finished {
            status,
            stdout: stdout.finish(deadline),
            complaint: complaint.unwrap_or_else(|| status.to_string()),
        })
    }
}

/// The start of what comes through a pipe. The rest is read and dropped, so that no writer blocks.
pub(crate) struct Capture {
    kept: Arc<Mutex<Vec<u8>>>,
    reader: JoinHandle<io::Result<()>>,
}

impl Capture {
    pub(crate) fn start(mut pipe: impl Read + Send + 'static, limit: usize) -> Capture {
        let kept = Arc::new(Mutex::new(Vec::new()));
        let shared = Arc::clone(&kept);
        let reader = thread::spawn(move || {
            let mut chunk = vec![0; 1 << 16];
            while let length @ 1.. = pipe.read(&mut chunk)? {
                let mut kept = shared.lock().expect("nothing panics with the lock");
                let room = limit - kept.len();
                kept.extend_from_slice(&chunk[..length.min(room)]);
            }
            Ok(())
        });
        Capture { kept, reader }
    }

    pub(crate) fn finish(self, deadline: Instant) -> String {
        while !self.reader.is_finished() && Instant::now() < deadline {
            thread::sleep(POLL);
        }
        into_text(mem::take(&mut self.kept.lock().expect("nothing panics with the lock")))
    }
}

pub(crate) fn into_text(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes)
        .unwrap_or_else(|it| String::from_utf8_lossy(it.as_bytes()).into_owned())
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

/// As a shell would take it.
pub fn quoted(word: &OsStr) -> String {
    let word = printable(&word.to_string_lossy()).replace('\n', "\u{fffd}");
    // The library would also quote `-std=c11`, which needs none after the program's name.
    let is_plain = |it: char| it.is_alphanumeric() || "-_=+,./:".contains(it);
    match shlex::try_quote(&word) {
        Ok(quoted) if word.is_empty() || !word.chars().all(is_plain) => quoted.into_owned(),
        Ok(_) | Err(_) => word,
    }
}
