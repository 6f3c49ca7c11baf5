//! What `perf record` wrote, as text.

use std::path::Path;

use crate::error::Result;
use crate::job::failure;
use crate::paths::canonical;
use crate::process::{Invocation, LARGEST_RESULT, LONGEST_COMPLAINT, RunPurpose};

/// A line for each place: its cost, its symbol and `file:line`, with tabs between them.
pub fn perf_report(file: &Path) -> Result<String> {
    let command = Invocation::new("perf", &canonical(Path::new("."))?)
        .with(["report", "--stdio", "--quiet", "--no-children", "--call-graph=none"])
        .with([
            "--fields=period,sym,srcline",
            "--full-source-path",
            "--field-separator=\t",
            "--input",
        ])
        .with([canonical(file)?]);
    let run = command.run(RunPurpose {
        subject: file,
        if_missing: "Reading perf.data needs perf: install it (`apt install linux-perf`)",
        stdout_limit: LARGEST_RESULT,
        stderr_limit: LONGEST_COMPLAINT,
    })?;
    if !run.status.success() {
        return Err(failure(file, &command, &run, "Record the run again, on this machine"));
    }
    Ok(run.stdout)
}
