//! What the server needs of the place where it runs.

use std::io;
use std::path::PathBuf;
use std::pin::{Pin, pin};
use std::sync::OnceLock;
use std::time::Duration;

use futures::future::{Either, select};
use tower_lsp::lsp_types::Url;

pub type Task<T> = Pin<Box<dyn Future<Output = T> + Send>>;

/// Threads, a clock and files. The message of an error is shown to the user.
pub trait Host: Sync {
    /// Runs `job` off the protocol's thread, if there is another. A panic is an error.
    fn run(&self, job: Box<dyn FnOnce() + Send>) -> Task<io::Result<()>>;

    /// The time since some fixed moment.
    fn now(&self) -> Duration;

    fn sleep(&self, duration: Duration) -> Task<()>;

    /// The text of a file of IR. Bitcode goes through `llvm_dis`, or else one that is installed.
    fn read(&self, uri: &Url, llvm_dis: Option<PathBuf>) -> io::Result<String>;

    /// Keeps a page where a browser can open it.
    fn save_page(&self, html: &str) -> io::Result<Url>;

    /// The file that the debug information of the module at `uri` names.
    fn locate_source(&self, uri: &Url, directory: &str, file: &str) -> Option<Url>;
}

/// A process has one host, as it has one clock.
pub(crate) static HOST: OnceLock<&dyn Host> = OnceLock::new();

pub(crate) fn host() -> &'static dyn Host {
    *HOST.get().expect("`serve` has set the host")
}

/// `None` if `future` takes longer than `limit`.
pub(crate) async fn timeout<T>(limit: Duration, future: impl Future<Output = T>) -> Option<T> {
    match select(pin!(future), host().sleep(limit)).await {
        Either::Left((output, _)) => Some(output),
        Either::Right(_) => None,
    }
}
