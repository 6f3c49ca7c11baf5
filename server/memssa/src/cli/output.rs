//! Where a command's result goes. Every file that the command line makes is written here.

use std::fs::{self, File, OpenOptions};
use std::io::{self, ErrorKind, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;
use memssa_toolchain::is_source;
use same_file::Handle;

use super::{Failure, Status, terminal};

/// As many as Linux follows.
const MOST_LINKS: usize = 40;

/// How the names end of the sources that we do not compile, and of a build's descriptions.
const OTHER_SOURCES: &str = ".S .s .inc .def .f .f90 .F90 .zig .swift .jl .go .d .py .y .l .toml \
    .cmake Cargo.lock CMakeLists.txt meson.build Makefile compile_commands.json";

/// The file that `-o` names, unless it means standard output.
pub(super) fn file(option: &Option<PathBuf>) -> Option<&Path> {
    option.as_deref().filter(|&path| path != "-")
}

/// Refuses an `output` that is one of the `inputs` by any of its names, since `loss` would come of
/// writing it. It also refuses any source file, which a glob after the flag may have put there.
pub(super) fn protect(
    inputs: &[impl AsRef<Path>],
    output: &Path,
    loss: &str,
) -> Result<(), Failure> {
    let what = if inputs.iter().any(|input| is_same_file(input.as_ref(), output)) {
        "the input"
    } else if output.is_file()
        && dunce::canonicalize(output).is_ok_and(|it| is_precious(&it) || is_precious(output))
    {
        "a source file"
    } else {
        return Ok(());
    };
    Err(failure(output, &format!("this is {what}, and {loss}. Name another file")))
}

/// Only plain files are opened, since a pipe would wait.
pub(super) fn is_same_file(input: &Path, output: &Path) -> bool {
    if !output.is_file() || input != "-" && !input.is_file() {
        return false;
    }
    let read = if input == "-" { Handle::stdin() } else { Handle::from_path(input) };
    read.is_ok_and(|read| Handle::from_path(output).is_ok_and(|written| read == written))
}

fn is_precious(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    is_source(path) || OTHER_SOURCES.split(' ').any(|end| name.ends_with(end))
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
        let file = OpenOptions::new().write(true).open(&target)?;
        if has_other_names(&file)? {
            return overwrite(file, contents);
        }
    }
    let mut file = AtomicWriteFile::open(target)?;
    file.write_all(contents)?;
    file.commit()
}

/// Renaming would leave the other names with the old contents. What the file grows by is written
/// first, so that a full disk stops us while it is still whole.
fn overwrite(mut file: File, contents: &[u8]) -> io::Result<()> {
    let old_length = file.seek(SeekFrom::End(0))?;
    let (start, growth) = contents.split_at(contents.len().min(old_length as usize));
    file.write_all(growth).inspect_err(|_| _ = file.set_len(old_length))?;
    file.rewind()?;
    file.write_all(start)?;
    file.set_len(contents.len() as u64)
}

#[cfg(unix)]
fn has_other_names(file: &File) -> io::Result<bool> {
    Ok(std::os::unix::fs::MetadataExt::nlink(&file.metadata()?) > 1)
}

#[cfg(windows)]
fn has_other_names(file: &File) -> io::Result<bool> {
    Ok(winapi_util::file::information(file)?.number_of_links() > 1)
}

/// The plain file at the end of `path`'s links, which need not exist. `None` for a device, a pipe,
/// or a file that a process holds open, as behind `/dev/stdout`: renaming would cut those off.
fn replaceable(path: &Path) -> io::Result<Option<PathBuf>> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..MOST_LINKS {
        let folder = dunce::canonicalize(path.parent().unwrap_or(&path))?;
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
