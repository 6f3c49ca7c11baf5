//! What a test's `RUN` lines give to FileCheck.

use std::ops::Range;

use memssa_analysis::mssa::{CHECK_LIMIT, Mode};

use super::pipeline::Pipeline;

/// They change nothing that is printed before the module itself.
const HARMLESS_FLAGS: [&str; 6] =
    ["S", "disable-output", "disable-verify", "verify-memoryssa", "verify-each", "o"];
/// The flags of `opt` whose value may be the next word.
const WITH_VALUES: [&str; 5] = ["passes", "p", "aa-pipeline", "memssa-check-limit", "o"];
const HARMLESS_PASSES: [&str; 3] = ["verify", "verify<memoryssa>", "require<memoryssa>"];
/// With these, FileCheck matches a pattern as it does without.
const HARMLESS_CHECK_FLAGS: [&str; 5] =
    ["allow-unused-prefixes", "allow-empty", "dump-input", "v", "vv"];
/// In bytes. Definitions that use each other can double a command with each line.
const LONGEST_COMMAND: usize = 4 << 10;

/// A command that ends in FileCheck.
pub(super) struct Run {
    /// Its first line.
    pub(super) range: Range<usize>,
    pub(super) prefixes: Vec<String>,
    /// Whether a label clears the variables.
    pub(super) has_variable_scopes: bool,
    /// Or else why we cannot tell what it prints.
    pub(super) printing: Result<Printing, String>,
    /// What `opt` must be given to print the same, if it prints MemorySSA at all.
    pub(super) pipeline: Option<Pipeline>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Printing {
    pub(super) mode: Mode,
    pub(super) check_limit: u32,
    /// `-aa-pipeline=basic-aa` leaves out the analyses of types and of scopes.
    pub(super) is_basic: bool,
    pub(super) has_globals_aa: bool,
}

impl Run {
    pub(super) fn all(text: &str) -> Vec<Run> {
        let (mut runs, mut definitions) = (Vec::new(), Vec::<(String, String)>::new());
        for (keyword, range, mut command) in lit_lines(text) {
            if keyword == "RUN:" {
                // A definition may use those above it.
                for (name, value) in definitions.iter().rev() {
                    if command.len() <= LONGEST_COMMAND {
                        command = command.replace(name, value);
                    }
                }
                runs.extend(Run::parse(range, &command));
            } else if let Some((name, value)) = command.split_once('=')
                && name.trim().starts_with("%{")
            {
                let definition = (name.trim().to_owned(), value.trim().to_owned());
                match definitions.iter_mut().find(|it| it.0 == definition.0) {
                    Some(old) => *old = definition,
                    None => definitions.push(definition),
                }
            }
        }
        runs
    }

    pub(super) fn has(&self, prefix: &str) -> bool {
        self.prefixes.iter().any(|it| it == prefix)
    }

    /// One for each program of the command that may be FileCheck.
    fn parse(range: Range<usize>, command: &str) -> Vec<Run> {
        let command = command.replace('|', " | ").replace("&&", " && ").replace(';', " ; ");
        // FileCheck may hide within quotes, as it does behind `sh -c`.
        let hides = |it: &String| it.contains("FileCheck") && it.contains(' ');
        let words =
            shlex::split(&command).filter(|it| !it.iter().any(hides)).unwrap_or_else(|| {
                command.split_whitespace().map(|it| it.replace(['"', '\''], "")).collect()
            });
        let may_check = |&at: &usize| {
            words[at].to_lowercase().contains("filecheck")
                || words[at].starts_with('%') && at > 0 && words[at - 1] == "|"
        };
        (0..words.len()).filter(may_check).map(|at| Run::new(range.clone(), &words, at)).collect()
    }

    fn new(range: Range<usize>, words: &[String], checker: usize) -> Run {
        let (program, rest) = (&words[checker], &words[checker + 1..]);
        let length = rest.iter().position(|it| ["|", "&&", ";"].contains(&it.as_str()));
        let (mut prefixes, mut unknown, mut has_variable_scopes) = (Vec::new(), None, false);
        let arguments = &rest[..length.unwrap_or(rest.len())];
        for (name, value) in flags(arguments, &["check-prefix", "check-prefixes"]) {
            match name {
                "check-prefix" | "check-prefixes" => {
                    prefixes.extend(value.split(',').map(String::from))
                }
                "enable-var-scope" => has_variable_scopes = true,
                "%s" => {}
                _ if HARMLESS_CHECK_FLAGS.contains(&name) => {}
                _ => unknown = unknown.or(Some(format!("it gives FileCheck `{name}`"))),
            }
        }
        if prefixes.is_empty() {
            prefixes.push("CHECK".to_owned());
        }
        let checking = match unknown {
            Some(cause) => Err(cause),
            None if !is_program(program, "FileCheck") => Err(format!("it runs `{program}`")),
            None if length.is_some() => Err("it goes on after FileCheck".to_owned()),
            None if !arguments.iter().any(|it| it == "%s") => {
                Err("it does not give FileCheck `%s`".to_owned())
            }
            None if prefixes.iter().any(|it| it.contains('%')) => {
                Err("its prefix is a substitution".to_owned())
            }
            None => Ok(()),
        };
        let given = opt_arguments(&words[..checker]).ok().filter(|_| checking.is_ok());
        let pipeline = given.and_then(|it| Pipeline::of(&flags(it, &WITH_VALUES)));
        let printing = Printing::of(&words[..checker]).and_then(|it| checking.map(|()| it));
        Run { range, prefixes, has_variable_scopes, printing, pipeline }
    }
}

/// Each keyword of lit's, with its first line and its text. A backslash continues that.
fn lit_lines(text: &str) -> Vec<(&'static str, Range<usize>, String)> {
    let (mut found, mut open, mut start) = (Vec::new(), None, 0);
    for line in text.split_inclusive('\n') {
        // The second is also the end of `REDEFINE:`.
        let keywords = ["RUN:", "DEFINE:"].into_iter().filter_map(|it| Some((line.find(it)?, it)));
        if let Some((column, keyword)) = keywords.min() {
            let rest = line[column + keyword.len()..].trim_end();
            let range = start + column..start + line.trim_end().len();
            let (_, _, command) = open.get_or_insert((keyword, range, String::new()));
            *command += rest.strip_suffix('\\').unwrap_or(rest);
            found.extend(open.take_if(|_| !rest.ends_with('\\')));
        }
        start += line.len();
    }
    found
}

impl Printing {
    fn of(command: &[String]) -> Result<Printing, String> {
        let arguments = opt_arguments(command)?;
        let (mut modes, mut check_limit, mut is_basic) = (Vec::new(), CHECK_LIMIT, false);
        let mut requires_globals_aa = false;
        for (name, value) in flags(arguments, &WITH_VALUES) {
            match (name, value) {
                ("passes" | "p", _) => {
                    let rest = value.strip_prefix("require<globals-aa>,");
                    requires_globals_aa |= rest.is_some();
                    let value = rest.unwrap_or(value);
                    let inner = value.strip_prefix("function(").and_then(|it| it.strip_suffix(')'));
                    for pass in inner.unwrap_or(value).split(',') {
                        modes.extend(mode_of(pass)?);
                    }
                }
                ("aa-pipeline", "basic-aa" | "default") => is_basic = value == "basic-aa",
                ("memssa-check-limit", _) if let Ok(limit) = value.parse() => check_limit = limit,
                ("<" | "%s" | "<%s" | "2>&1", _) => {}
                _ if HARMLESS_FLAGS.contains(&name) => {}
                (_, "") => return Err(format!("it gives `opt` `{name}`")),
                _ => return Err(format!("it gives `opt` `{name}={value}`")),
            }
        }
        match modes[..] {
            [_] if !arguments.iter().any(|it| it == "2>&1") => Err("it lacks `2>&1`".to_owned()),
            [_] if !arguments.iter().any(|it| it == "%s" || it == "<%s") => {
                Err("it does not give `opt` `%s`".to_owned())
            }
            [mode] => Ok(Printing {
                mode,
                check_limit,
                is_basic,
                has_globals_aa: requires_globals_aa && !is_basic,
            }),
            _ => Err("it does not run `print<memoryssa>` once".to_owned()),
        }
    }
}

fn opt_arguments(command: &[String]) -> Result<&[String], String> {
    match command {
        [program, arguments @ .., pipe] if is_program(program, "opt") && pipe == "|" => {
            Ok(arguments)
        }
        _ => Err("it does not pipe `opt` into FileCheck".to_owned()),
    }
}

fn mode_of(pass: &str) -> Result<Option<Mode>, String> {
    match pass {
        "print<memoryssa>" => Ok(Some(Mode::Optimized)),
        "print<memoryssa><no-ensure-optimized-uses>" => Ok(Some(Mode::Unoptimized)),
        "print<memoryssa-walker>" => Ok(Some(Mode::Walker)),
        _ if HARMLESS_PASSES.contains(&pass) => Ok(None),
        _ => Err(format!("it runs `{pass}`")),
    }
}

/// Debian's programs have names such as `opt-22`.
fn is_program(word: &str, name: &str) -> bool {
    word.trim_end_matches(|it: char| it.is_ascii_digit()).trim_end_matches('-') == name
}

/// Each word without its dashes, and its value. That of one of `with_values` may be the next word.
fn flags<'w>(words: &'w [String], with_values: &[&str]) -> Vec<(&'w str, &'w str)> {
    let mut words = words.iter().map(String::as_str);
    let mut flags = Vec::new();
    while let Some(word) = words.next() {
        let name = word.trim_start_matches('-');
        flags.push(match name.split_once('=') {
            Some(flag) => flag,
            None if with_values.contains(&name) => (name, words.next().unwrap_or_default()),
            None => (name, ""),
        });
    }
    flags
}
