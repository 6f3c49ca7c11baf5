//! A pipeline, cut after each of its passes.
//!
//! `opt` can write the module only at the end of a run, and a dump is best checked against its module.
//! So each pass gets a run of its own, which ends with the printer.

/// The others optimise the Uses again, which hides a stale one.
const PRINTER: &str = "print<memoryssa><no-ensure-optimized-uses>";

#[derive(Debug, PartialEq, Eq)]
pub struct Stage {
    /// Such as "`licm` (pass 3)".
    pub pass: String,
    /// Up to that pass, and then the printer.
    pub pipeline: String,
    pub has_globals_aa: bool,
}

/// `pipeline` is spelled out, as `opt -print-pipeline-passes` gives it.
pub fn stages(pipeline: &str) -> Vec<Stage> {
    let pipeline = pipeline.trim();
    let (mut stages, mut open) = (Vec::new(), Vec::new());
    let (mut start, mut brackets) = (0, 0u32);
    for (end, delimiter) in pipeline.char_indices().chain([(pipeline.len(), ',')]) {
        match delimiter {
            '<' => brackets += 1,
            '>' => brackets = brackets.saturating_sub(1),
            '(' | ')' | ',' if brackets == 0 => {
                let name = pipeline[start..end].split('<').next().unwrap_or_default();
                if delimiter == '(' {
                    open.push(name);
                } else if !matches!(name, "" | "verify" | "require" | "invalidate" | "print") {
                    let before = &pipeline[..end];
                    stages.push(Stage {
                        pass: format!("`{name}` (pass {})", stages.len() + 1),
                        pipeline: before.to_owned() + &ending(&open),
                        has_globals_aa: before.contains("globals-aa"),
                    });
                }
                if delimiter == ')' {
                    open.pop();
                }
                start = end + 1;
            }
            _ => {}
        }
    }
    stages
}

/// Closes the adaptors that are open. The printer goes inside that for functions, whose end may
/// discard the preserved MemorySSA.
fn ending(open: &[&str]) -> String {
    match open.iter().rposition(|&it| it == "function") {
        Some(function) => {
            format!(
                "{},{PRINTER}{}",
                ")".repeat(open.len() - function - 1),
                ")".repeat(function + 1)
            )
        }
        None => format!("{},function({PRINTER})", ")".repeat(open.len())),
    }
}
