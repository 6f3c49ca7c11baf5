//! One thread, JavaScript's clock, and no disk.

use std::io;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use memssa_lsp::{Host, Task, Url};
use tokio::sync::oneshot;

use crate::imports;

pub(crate) static HOST: WebHost = WebHost { alarms: Mutex::new(Vec::new()) };

pub(crate) struct WebHost {
    alarms: Mutex<Vec<Alarm>>,
}

struct Alarm {
    time: Duration,
    /// Dropping it wakes the sleeper.
    sleeper: oneshot::Sender<()>,
}

impl WebHost {
    pub(crate) fn ring_alarms(&self) {
        let now = self.now();
        self.alarms().retain(|alarm| alarm.time > now);
    }

    pub(crate) fn until_next_alarm(&self) -> Option<Duration> {
        let mut alarms = self.alarms();
        alarms.retain(|alarm| !alarm.sleeper.is_closed());
        alarms.iter().map(|alarm| alarm.time.saturating_sub(self.now())).min()
    }

    fn alarms(&self) -> MutexGuard<'_, Vec<Alarm>> {
        self.alarms.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Host for WebHost {
    fn run(&self, job: Box<dyn FnOnce() + Send>) -> Task<io::Result<()>> {
        job();
        Box::pin(async { Ok(()) })
    }

    fn now(&self) -> Duration {
        imports::now()
    }

    fn sleep(&self, duration: Duration) -> Task<()> {
        let (sleeper, rung) = oneshot::channel();
        self.alarms().push(Alarm { time: self.now() + duration, sleeper });
        Box::pin(async { _ = rung.await })
    }

    fn read(&self, _: &Url, _: Option<PathBuf>) -> io::Result<String> {
        Err(no_disk())
    }

    fn save_page(&self, _: &str) -> io::Result<Url> {
        Err(no_disk())
    }

    fn locate_source(&self, _: &Url, _: &str, _: &str) -> Option<Url> {
        None
    }
}

fn no_disk() -> io::Error {
    io::Error::other("This needs the memssa program: the WebAssembly server cannot reach the disk.")
}
