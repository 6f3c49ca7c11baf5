//! The few lines of a source that decide how it must be compiled.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

/// What follows `#name` on the line.
fn directive<'a>(line: &'a str, name: &str) -> Option<&'a str> {
    line.trim_start().strip_prefix('#')?.trim_start().strip_prefix(name)
}

/// The names in the `#include`s above the file's first line of code. A unity file has nothing else.
pub(super) fn leading_includes(file: &Path) -> Vec<String> {
    let Ok(file) = File::open(file) else { return Vec::new() };
    let lines = BufReader::new(file).lines().map_while(Result::ok);
    let lines =
        lines.take_while(|it| it.trim_start().chars().next().is_none_or(|it| "#/".contains(it)));
    let name =
        |line: String| Some(directive(&line, "include")?.split(['"', '<', '>']).nth(1)?.to_owned());
    lines.filter_map(name).collect()
}

/// The text with each `#line` made a pragma that means nothing, or `None` if it has none.
pub(super) fn without_line_directives(text: &[u8]) -> Option<Vec<u8>> {
    let mut changed = Vec::with_capacity(text.len());
    for line in text.split_inclusive(|&byte| byte == b'\n') {
        let words = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).trim_ascii_start();
        match words.strip_prefix(b"#").map(<[u8]>::trim_ascii_start) {
            Some(rest) if rest.starts_with(b"line ") || rest.starts_with(b"line\t") => {
                changed.extend_from_slice(b"#pragma ");
                changed.extend_from_slice(rest);
            }
            Some(_) | None => changed.extend_from_slice(line),
        }
    }
    (changed != text).then_some(changed)
}

/// What a C++ source says of named modules. A partition's name is `module:partition`.
#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct Modules {
    pub(super) provided: Option<String>,
    pub(super) imported: Vec<String>,
}

impl Modules {
    pub(super) fn of(text: &str) -> Modules {
        let (mut modules, mut own) = (Modules::default(), String::new());
        let lines = text.lines().map(str::trim_start);
        let lines = lines
            .filter(|line| ["export ", "module", "import"].iter().any(|it| line.starts_with(it)));
        for statement in lines.flat_map(|line| line.split(';')).map(str::trim) {
            let exported = statement.strip_prefix("export ").map(str::trim_start);
            let Some((keyword, name)) = exported.unwrap_or(statement).split_once(' ') else {
                continue;
            };
            let name = name.replace(' ', "");
            if !name.chars().all(|it| it.is_alphanumeric() || "_.:".contains(it)) {
                continue;
            }
            match keyword {
                "module" if !name.starts_with(':') => {
                    own = name.split(':').next().unwrap_or_default().to_owned();
                    match exported.is_some() || name != own {
                        true => modules.provided = Some(name),
                        false => modules.imported.push(name),
                    }
                }
                "import" if name.starts_with(':') => modules.imported.push(own.clone() + &name),
                "import" => modules.imported.push(name),
                _ => {}
            }
        }
        modules
    }
}
