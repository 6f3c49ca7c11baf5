//! Standard output and error, for text that may hold a file's control characters.
//!
//! A terminal obeys those, so a file could clear the screen or forge an answer. A pipe gets a result
//! unchanged, since IR must come back as it was, and annotations must equal `opt`'s.

use std::env;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::Path;

use memssa_document::markup::{is_bidirectional_control, printable};

/// While `is_guarded`, it replaces control characters. It must be given whole characters.
pub(super) struct Guard<W> {
    out: W,
    is_guarded: bool,
}

pub(super) fn device<W: IsTerminal>(out: W) -> Guard<W> {
    Guard { is_guarded: out.is_terminal(), out }
}

pub(super) fn results() -> impl Write {
    device(io::stdout().lock())
}

pub(super) fn buffered_results() -> impl Write {
    let Guard { out, is_guarded } = device(io::stdout().lock());
    Guard { out: BufWriter::with_capacity(1 << 16, out), is_guarded }
}

/// A log of these is read in a terminal too, so they are always guarded.
pub(super) fn messages() -> impl Write {
    Guard { out: io::stderr().lock(), is_guarded: true }
}

/// A path from the current folder, if it lies there.
pub(super) fn shown(path: &Path) -> String {
    let current = env::current_dir().unwrap_or_default();
    let short = path.strip_prefix(current).or_else(|_| path.strip_prefix(".")).unwrap_or(path);
    printable(&if short.as_os_str().is_empty() { path } else { short }.to_string_lossy())
}

impl<W: Write> Write for Guard<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if !self.is_guarded {
            return self.out.write(bytes);
        }
        let is_obeyed = |it: char| {
            it.is_control() && !matches!(it, '\n' | '\t') || is_bidirectional_control(it)
        };
        let text = String::from_utf8_lossy(bytes).replace("\r\n", "\n");
        self.out.write_all(text.replace(is_obeyed, "\u{fffd}").as_bytes())?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}
