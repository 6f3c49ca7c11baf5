//! The programs and working folders of the moment, none of which may outlive an interrupt.

use std::collections::BTreeMap;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::process::{self, ChildStderr, ChildStdout, Command, ExitStatus};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, Once, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use process_wrap::std::{ChildWrapper, CommandWrap};
use signal_hook::consts::TERM_SIGNALS;
use tempfile::TempDir;

/// How often we look whether a program has ended, or a signal has come.
pub(crate) const POLL: Duration = Duration::from_millis(5);
/// How long programs may take to remove their own temporary files.
const GRACE: Duration = Duration::from_millis(500);

#[cfg(unix)]
const HANGUP: Option<i32> = Some(signal_hook::consts::SIGHUP);
#[cfg(windows)]
const HANGUP: Option<i32> = None;

struct Running {
    children: BTreeMap<u32, Box<dyn ChildWrapper>>,
    folders: BTreeMap<PathBuf, TempDir>,
}

fn running() -> MutexGuard<'static, Running> {
    static RUNNING: Mutex<Running> =
        Mutex::new(Running { children: BTreeMap::new(), folders: BTreeMap::new() });
    RUNNING.lock().unwrap_or_else(PoisonError::into_inner)
}

/// From now on, Ctrl+C and its like end all compilers and remove all working folders, and only then
/// end this process. Compilers do not share its terminal, so they would go on otherwise.
pub fn clean_up_on_signals() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        let caught = Arc::new(AtomicUsize::new(0));
        // `nohup` ignores the signal, and takes standard error off the terminal.
        let hangup = HANGUP.filter(|_| io::stderr().is_terminal());
        for signal in TERM_SIGNALS.iter().copied().chain(hangup) {
            signal_hook::flag::register_usize(signal, caught.clone(), signal as usize)
                .expect("these signals can be caught");
        }
        thread::spawn(move || {
            while caught.load(Ordering::Relaxed) == 0 {
                thread::sleep(POLL);
            }
            // The lock is never given back, so no other thread starts anything or reports a failure.
            let mut running = running();
            running.end();
            _ = signal_hook::low_level::emulate_default_handler(
                caught.load(Ordering::Relaxed) as i32
            );
            process::exit(2);
        });
    });
}

impl Running {
    /// A child may have ended by itself just now, so errors mean nothing.
    fn end(&mut self) {
        #[cfg(unix)]
        for child in self.children.values() {
            _ = child.signal(signal_hook::consts::SIGTERM);
        }
        let start = Instant::now();
        for child in self.children.values_mut() {
            while cfg!(unix) && matches!(child.try_wait(), Ok(None)) && start.elapsed() < GRACE {
                thread::sleep(POLL);
            }
            _ = child.kill();
        }
        self.folders.clear();
    }
}

/// A program, together with all that it starts.
pub(crate) struct Child(u32);

impl Child {
    /// `command` must pipe both its outputs.
    pub(crate) fn spawn(command: Command) -> io::Result<(Child, ChildStdout, ChildStderr)> {
        let mut command = CommandWrap::from(command);
        // In a mere group, a program that asked the terminal for a password would be stopped for good.
        #[cfg(unix)]
        command.wrap(process_wrap::std::ProcessSession);
        #[cfg(windows)]
        command.wrap(process_wrap::std::JobObject);
        let mut running = running();
        let mut child = command.spawn()?;
        let pipes = child.stdout().take().zip(child.stderr().take());
        let (stdout, stderr) = pipes.expect("both outputs are piped");
        let id = child.id();
        running.children.insert(id, child);
        Ok((Child(id), stdout, stderr))
    }

    pub(crate) fn wait(self) -> io::Result<ExitStatus> {
        self.wait_at_most(None).map(|it| it.expect("there is no limit"))
    }

    /// `None` if it had to be killed.
    pub(crate) fn wait_at_most(self, limit: Option<Duration>) -> io::Result<Option<ExitStatus>> {
        let start = Instant::now();
        loop {
            let mut running = running();
            let child = running.children.get_mut(&self.0).expect("only this removes a child");
            if let Some(ending) = child.try_wait().transpose() {
                running.children.remove(&self.0);
                return ending.map(Some);
            }
            if limit.is_some_and(|it| start.elapsed() > it) {
                // It may have ended by itself just now.
                _ = child.kill();
                running.children.remove(&self.0);
                return Ok(None);
            }
            drop(running);
            thread::sleep(POLL);
        }
    }
}

/// A folder outside the user's tree, which goes when this is dropped.
pub(crate) struct Scratch(PathBuf);

impl Scratch {
    pub(crate) fn new() -> io::Result<Scratch> {
        let mut running = running();
        let folder = tempfile::Builder::new().prefix("memssa-").tempdir()?;
        let path = dunce::canonicalize(folder.path())?;
        running.folders.insert(path.clone(), folder);
        Ok(Scratch(path))
    }

    pub(crate) fn path(&self) -> &Path {
        &self.0
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        let mut running = running();
        running.folders.remove(&self.0);
    }
}
