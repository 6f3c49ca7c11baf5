//! `RUN` lines that transform a function before they print it. Only `opt` knows their output.

use ir_grammar::{Identifier, Name};
use memssa_document::{Document, escape};

use super::output::{Output, Role, Wanted};
use super::spelling;

/// Runs `opt` on the test with a pipeline and options, and gives what FileCheck would read.
pub type RunOpt<'a> = &'a dyn Fn(&str, &[&str]) -> Result<String, String>;

/// What a `RUN` line gives to `opt`.
pub(super) struct Pipeline {
    pub(super) passes: String,
    pub(super) options: Vec<String>,
}

impl Pipeline {
    /// `flags` are without their dashes. A test is no reason to load a library or to write a file.
    pub(super) fn of(flags: &[(&str, &str)]) -> Option<Pipeline> {
        let writes_file =
            |word: &str| ["dot-", "view-", "time-trace"].iter().any(|it| word.contains(it));
        let (mut passes, mut options, mut shows_module) = (None, Vec::new(), false);
        for &(name, value) in flags {
            let is_plain = matches!(value, "true" | "false") || value.parse::<i64>().is_ok();
            match (name, value) {
                _ if writes_file(name) || writes_file(value) || name.contains("load") => {
                    return None;
                }
                ("passes" | "p", _) => passes = Some(value),
                ("<" | "%s" | "<%s" | "2>&1", _) | ("o", "-") => {}
                ("S", _) => shows_module = true,
                ("o", "/dev/null") => options.push("-disable-output".to_owned()),
                (_, "") if name.chars().all(|it| it.is_alphanumeric() || it == '-') => {
                    options.push(format!("-{name}"));
                }
                ("aa-pipeline" | "mtriple" | "mcpu" | "mattr", _) => {
                    options.push(format!("-{name}={value}"))
                }
                _ if is_plain && !name.contains("file") && !name.contains("output") => {
                    options.push(format!("-{name}={value}"));
                }
                _ => return None,
            }
        }
        if !shows_module {
            options.push("-disable-output".to_owned());
        }
        let has = |word| flags.iter().any(|it| it.0 == word);
        let passes = passes.filter(|it| {
            it.contains("print<memoryssa") && has("2>&1") && (has("%s") || has("<%s"))
        })?;
        Some(Pipeline { passes: passes.to_owned(), options })
    }
}

impl Output {
    /// The lines need not be the file's, so a function's checks stand together above it.
    pub(super) fn of_opt(printed: &str, document: &Document) -> Output {
        let mut output = Output::default();
        let part = document.definitions_in(0..document.len()).next().map(|it| it.part());
        let (mut function, mut source_end, mut is_echo) = (None, 0, false);
        for line in printed.lines() {
            let title =
                line.strip_prefix("MemorySSA ").and_then(|it| it.split_once("for function: "));
            if let Some((_, symbol)) = title {
                let name = Identifier::Text(symbol.into());
                let definition =
                    part.as_ref().and_then(|it| it.lookup(&Name::Global(name.clone())));
                source_end = definition.map_or(document.len(), |it| it.code_range().end);
                let offset = definition
                    .map_or(source_end, |it| document.line_at(it.code_range().start).start);
                function = Some((name, offset));
            }
            let annotation =
                line.strip_prefix("; ").filter(|it| it.contains("Memory") && it.contains('('));
            let is_phi = annotation
                .is_some_and(|it| it.split('(').next().is_some_and(|it| it.ends_with("Phi")));
            let wanted = function.as_ref().and_then(|(name, offset)| {
                let (role, pattern) = match annotation {
                    Some(annotation) => (Role::Annotation { is_phi }, escape(annotation)),
                    None if is_echo => (Role::Echo, escape(line.split(", !").next()?.trim())),
                    None if line.starts_with("define ") => (Role::Label, spelling::label(name)),
                    None => return None,
                };
                Some(Wanted { role, pattern, offset: *offset })
            });
            output.push(line, source_end, wanted);
            is_echo = annotation.is_some() && !is_phi;
            function = function.filter(|_| line != "}");
        }
        output
    }
}
