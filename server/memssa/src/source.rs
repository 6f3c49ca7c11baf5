//! From a file to the text of its IR.

use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

use memssa_toolchain::{disassemble, is_bitcode};

/// In bytes. Places within an item are 32 bits wide, and a byte that is not UTF-8 becomes three.
const SIZE_LIMIT: u64 = 1 << 30;

/// `-` is standard input. Bitcode goes through `llvm_dis`, or else one that is installed.
///
/// An error of the kind `InvalidData` is the fault of the contents.
pub(crate) fn read(path: &Path, llvm_dis: Option<PathBuf>) -> io::Result<String> {
    Ok(String::from_utf8(read_bytes(path, llvm_dis)?)
        .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned()))
}

/// As [`read`], but refuses bytes that the text would lose.
pub(crate) fn read_exactly(path: &Path) -> io::Result<String> {
    String::from_utf8(read_bytes(path, None)?).map_err(|error| {
        let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        let line = valid.split(|&byte| byte == b'\n').count();
        invalid(format!("line {line} is not UTF-8, so the file could not be written back unharmed"))
    })
}

/// Looks only at a plain file, since what is read from a pipe is gone.
pub(crate) fn is_bitcode_file(path: &Path) -> bool {
    let mut start = [0; 4];
    path.is_file()
        && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && is_bitcode(&start)
}

fn read_bytes(path: &Path, llvm_dis: Option<PathBuf>) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if path == Path::new("-") {
        io::stdin().take(SIZE_LIMIT + 1).read_to_end(&mut bytes)?;
    } else if path.is_dir() {
        return Err(io::Error::other("this is a folder. Name a file of LLVM IR in it"));
    } else {
        let file = File::open(path)?;
        bytes.try_reserve_exact(within_limit(file.metadata()?.len())?)?;
        file.take(SIZE_LIMIT + 1).read_to_end(&mut bytes)?;
    }
    if is_bitcode(&bytes) {
        bytes = disassemble(&bytes, llvm_dis).map_err(invalid)?;
    }
    within_limit(bytes.len() as u64)?;
    Ok(bytes)
}

fn within_limit(size: u64) -> io::Result<usize> {
    if size > SIZE_LIMIT {
        return Err(invalid(format!(
            "the IR is larger than the limit of {} GiB. Cut functions out with `llvm-extract`, \
             or shorten a log with `-filter-print-funcs`",
            SIZE_LIMIT >> 30
        )));
    }
    Ok(size as usize)
}

fn invalid(message: String) -> io::Error {
    io::Error::new(ErrorKind::InvalidData, message)
}
