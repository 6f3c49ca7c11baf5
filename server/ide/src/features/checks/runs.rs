//! What a test's `RUN` lines give to FileCheck.

use std::ops::Range;

use memssa_analysis::mssa::{CHECK_LIMIT, Mode};

/// They change nothing that is printed before the module itself.
const HARMLESS_FLAGS: [&str; 6] =
    ["S", "disable-output", "disable-verify", "verify-memoryssa", "verify-each", "o"];
const HARMLESS_PASSES: [&str; 3] = ["verify", "verify<memoryssa>", "require<memoryssa>"];
/// With these, FileCheck matches a pattern as it does without.
const HARMLESS_CHECK_FLAGS: [&str; 6] =
    ["allow-unused-prefixes", "allow-empty", "enable-var-scope", "dump-input", "v", "vv"];

/// A command that ends in FileCheck.
pub(super) struct Run {
    /// Its first line.
    pub(super) range: Range<usize>,
    pub(super) prefixes: Vec<String>,
    /// Or else why we cannot tell what it prints.
    pub(super) printing: Result<Printing, String>,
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
        let (mut runs, mut command, mut first) = (Vec::new(), String::new(), None);
        for (start, marker) in text.match_indices("RUN:") {
            let rest = text[start + marker.len()..].lines().next().unwrap_or_default().trim_end();
            first.get_or_insert(start..start + marker.len() + rest.len());
            command += rest.strip_suffix('\\').unwrap_or(rest);
            if let Some(range) = first.take_if(|_| !rest.ends_with('\\')) {
                runs.extend(Run::parse(range, &std::mem::take(&mut command)));
            }
        }
        runs
    }

    fn parse(range: Range<usize>, command: &str) -> Option<Run> {
        let words = shlex::split(&command.replace('|', " | "))?;
        let checker = words.iter().position(|it| is_program(it, "FileCheck"))?;
        let (mut prefixes, mut unknown) = (Vec::new(), None);
        for (name, value) in flags(&words[checker + 1..], &["check-prefix", "check-prefixes"]) {
            match name {
                "check-prefix" | "check-prefixes" => {
                    prefixes.extend(value.split(',').map(String::from))
                }
                "%s" => {}
                _ if HARMLESS_CHECK_FLAGS.contains(&name) => {}
                _ => unknown = unknown.or(Some(format!("it gives FileCheck `{name}`"))),
            }
        }
        if prefixes.is_empty() {
            prefixes.push("CHECK".to_owned());
        }
        let printing = Printing::of(&words[..checker]).and_then(|it| unknown.map_or(Ok(it), Err));
        Some(Run { range, prefixes, printing })
    }
}

impl Printing {
    fn of(command: &[String]) -> Result<Printing, String> {
        let arguments = match command {
            [program, arguments @ .., pipe] if is_program(program, "opt") && pipe == "|" => {
                arguments
            }
            _ => return Err("it does not pipe `opt` into FileCheck".to_owned()),
        };
        let (mut modes, mut check_limit, mut is_basic) = (Vec::new(), CHECK_LIMIT, false);
        let mut requires_globals_aa = false;
        let with_values = ["passes", "p", "aa-pipeline", "memssa-check-limit", "o"];
        for (name, value) in flags(arguments, &with_values) {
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
