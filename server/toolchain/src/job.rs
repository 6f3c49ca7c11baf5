//! One compilation, as a compiler's module sees it, and what its ending means.

use std::fs;
use std::path::{Path, PathBuf};

use crate::error::{Error, ErrorKind, Result, printable};
use crate::process::{
    Finished, Invocation, LARGEST_RESULT, LONGEST_COMPLAINT, RunPurpose, into_text,
};

/// How much of a compiler's complaint a message repeats.
const MOST_LINES: usize = 20;
const LONGEST_LINE: usize = 400;

/// How systems say that a file could not be written for lack of room.
const NO_ROOM: [&str; 4] =
    ["no space left on device", "quota exceeded", "file too large", "not enough space on the disk"];

#[derive(Clone, Debug)]
pub struct Compiled {
    pub ir: String,
    /// What else the compiler said, with the remarks of the loop vectorizer or the log of the passes.
    pub remarks: String,
    /// What ran, as a line for a shell, without the arguments that name our working files.
    pub command: String,
    /// Sentences for the user, such as that a database's build is unoptimised.
    pub notes: Vec<String>,
    /// Every file that the compiler read, a library's too. Absolute, but otherwise as it spells them.
    pub dependencies: Vec<PathBuf>,
}

pub(crate) struct Job<'a> {
    pub(crate) subject: &'a Path,
    pub(crate) flags: &'a [String],
    /// As in [`Trial`](crate::Trial), with canonical paths.
    pub(crate) files: Vec<(PathBuf, &'a [u8])>,
    /// LLVM's options that make it tell of its passes.
    pub(crate) log_options: &'a [String],
    pub(crate) scratch: &'a Path,
    pub(crate) notes: &'a [String],
}

impl Job<'_> {
    pub(crate) fn purpose(&self, if_missing: &'static str) -> RunPurpose<'_> {
        let stderr_limit =
            if self.log_options.is_empty() { LONGEST_COMPLAINT } else { LARGEST_RESULT };
        RunPurpose { subject: self.subject, if_missing, stdout_limit: 0, stderr_limit }
    }

    /// The result of a `command` that says it has written `output`.
    pub(crate) fn finish(
        &self,
        command: &Invocation,
        output: &Path,
        run: Finished,
        dependencies: Vec<PathBuf>,
    ) -> Result<Compiled> {
        let refuse = |what: &str| {
            let message = format!("`{}` {what}\nThe command: {command}", program_name(command));
            Err(Error::new(ErrorKind::Rejected, self.subject, message))
        };
        let size = output.metadata().map_or(0, |it| it.len());
        if size.max(run.complaint.len() as u64) >= LARGEST_RESULT as u64 {
            let limit = LARGEST_RESULT >> 30;
            return refuse(&format!("wrote more than the limit of {limit} GiB. Split the source"));
        }
        if size == 0 {
            return refuse(
                "wrote no IR, so nothing was analysed. Leave out any flag that stops it early",
            );
        }
        let ir = into_text(fs::read(output).map_err(Error::io(self.subject))?);
        if !ir.contains("\ntarget triple = ") {
            return refuse(
                "wrote something other than LLVM IR, so nothing was analysed. Check that it is \
                 the compiler that you mean",
            );
        }
        let notes = self.notes.iter().map(|note| printable(note)).collect();
        Ok(Compiled {
            ir,
            remarks: run.complaint,
            command: command.to_string(),
            notes,
            dependencies,
        })
    }

    pub(crate) fn failure(&self, command: &Invocation, run: &Finished, advice: &str) -> Error {
        let mut error = failure(self.subject, command, run, advice);
        error.message.extend(self.notes.iter().map(|note| format!("\nnote: {note}")));
        error
    }
}

/// The error for a `command` that failed: what to do, its own words, and the command itself.
/// `advice` is for a fault of the source.
pub(crate) fn failure(path: &Path, command: &Invocation, run: &Finished, advice: &str) -> Error {
    let (kind, advice) = if run.complaint.lines().any(tells_of_full_disk) {
        (ErrorKind::Io, "It has no room for its files. Free some disk space")
    } else if run.status.code().is_none() {
        (ErrorKind::Io, "A signal ended it: it crashed, or met a limit on memory or files")
    } else {
        (ErrorKind::Rejected, advice)
    };
    let lines = run.complaint.trim_end().lines().take(MOST_LINES + 1);
    let mut lines = Vec::from_iter(lines.map(|it| &it[..it.floor_char_boundary(LONGEST_LINE)]));
    if let Some(rest) = lines.get_mut(MOST_LINES) {
        *rest = "...";
    }
    let (name, said) = (program_name(command), lines.join("\n"));
    let message = format!("`{name}` failed. {advice}\n{said}\nThe command: {command}");
    Error::new(kind, path, printable(&message))
}

fn program_name(command: &Invocation) -> String {
    command.program.file_name().unwrap_or_default().display().to_string()
}

/// A line that quotes the source, or has a place in it, does not count.
fn tells_of_full_disk(line: &str) -> bool {
    let has_place = line.split(':').skip(1).any(|part| part.parse::<u32>().is_ok());
    let line = line.to_lowercase();
    NO_ROOM.iter().any(|words| line.contains(words)) && !has_place && !line.contains(" | ")
}
