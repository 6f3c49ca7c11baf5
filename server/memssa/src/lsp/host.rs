//! The disk, the thread pool and the clock, for the server.

use std::io::{self, Write};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use memssa_lsp::{Host, Task, Url};

use crate::source;

pub(super) struct NativeHost {
    pub(super) start: Instant,
}

impl Host for NativeHost {
    fn run(&self, job: Box<dyn FnOnce() + Send>) -> Task<io::Result<()>> {
        Box::pin(async { tokio::task::spawn_blocking(job).await.map_err(io::Error::other) })
    }

    fn now(&self) -> Duration {
        self.start.elapsed()
    }

    fn sleep(&self, duration: Duration) -> Task<()> {
        Box::pin(tokio::time::sleep(duration))
    }

    fn read(&self, uri: &Url, llvm_dis: Option<PathBuf>) -> io::Result<String> {
        // `to_file_path` ignores the scheme, and would take an old revision for the file on disk.
        let path = uri.to_file_path().ok().filter(|_| uri.scheme() == "file");
        let path = path.ok_or_else(|| io::Error::other(format!("{uri} is not a local file.")))?;
        source::read(&path, llvm_dis)
            .map_err(|error| io::Error::other(format!("{}: {error}", path.display())))
    }

    /// The file outlives the server, as the browser's tab does.
    fn save_page(&self, html: &str) -> io::Result<Url> {
        let mut file = tempfile::Builder::new().prefix("memssa-").suffix(".html").tempfile()?;
        file.write_all(html.as_bytes())?;
        let (_, path) = file.keep()?;
        Url::from_file_path(&path).map_err(|()| io::Error::other("the temporary folder has no URL"))
    }

    fn locate_source(&self, uri: &Url, directory: &str, file: &str) -> Option<Url> {
        // A relative path starts where the compiler ran, which is most often where the IR lies.
        let folder = uri.to_file_path().ok().and_then(|it| Some(it.parent()?.to_owned()));
        let path = folder.unwrap_or_default().join(directory).join(file);
        // `Url::parse` resolves each `..`, which `from_file_path` keeps.
        Url::parse(Url::from_file_path(path).ok()?.as_str()).ok()
    }
}
