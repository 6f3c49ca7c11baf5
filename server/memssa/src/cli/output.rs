//! Where a command's result goes. Every file that the command line makes is written here.

use std::fs::{self, OpenOptions};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;

use super::{Failure, Status, terminal};

/// As many as Linux follows.
const MOST_LINKS: usize = 40;

/// The file that `-o` names, unless it means standard output.
pub(super) fn file(option: &Option<PathBuf>) -> Option<&Path> {
    option.as_deref().filter(|&path| path != "-")
}

/// Refuses an `output` that is the `input`, since `loss` would come of writing it.
pub(super) fn protect_input(input: &Path, output: &Path, loss: &str) -> Result<(), Failure> {
    match (input.canonicalize(), output.canonicalize()) {
        (Ok(read), Ok(written)) if read == written && read.is_file() => {
            Err(failure(output, &format!("this is the input, and {loss}. Name another file")))
        }
        _ => Ok(()),
    }
}

/// A file keeps its old contents until all the new are written, and its mode and links for good.
pub(super) fn write(path: &Path, contents: &[u8]) -> Result<(), Failure> {
    replace(path, contents).map_err(|error| failure(path, &error.to_string()))
}

fn failure(path: &Path, cause: &str) -> Failure {
    Failure::Message(Status::WrongCall, format!("{}: error: {cause}", path.display()))
}

fn replace(path: &Path, contents: &[u8]) -> io::Result<()> {
    let Some(target) = replaceable(path)? else {
        // What the shell's `>>` has put there stays.
        return terminal::device(OpenOptions::new().append(true).open(path)?).write_all(contents);
    };
    // Renaming needs only the right to change the folder.
    if let Ok(old) = target.metadata() {
        if old.permissions().readonly() {
            return Err(io::Error::new(ErrorKind::PermissionDenied, "the file is read-only"));
        }
        OpenOptions::new().append(true).open(&target)?;
    }
    let mut file = AtomicWriteFile::open(target)?;
    file.write_all(contents)?;
    file.commit()
}

/// The plain file at the end of `path`'s links, which need not exist. `None` for a device, a pipe,
/// or a file that a process holds open, as behind `/dev/stdout`: renaming would cut those off.
fn replaceable(path: &Path) -> io::Result<Option<PathBuf>> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..MOST_LINKS {
        let folder = path.parent().unwrap_or(&path).canonicalize()?;
        if folder.starts_with("/proc") || folder == Path::new("/dev/fd") {
            return Ok(None);
        }
        match path.symlink_metadata() {
            Ok(found) if found.is_symlink() => path = folder.join(fs::read_link(&path)?),
            Ok(found) => return Ok(found.is_file().then_some(path)),
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Some(path)),
            Err(error) => return Err(error),
        }
    }
    Err(io::Error::other("its links form a circle"))
}
