//! The rule for `make` in which a compiler lists the files that it has read.

use std::fs;
use std::path::{Path, PathBuf};

/// The files of the first rule, spelled as the compiler did. Relative ones start at `directory`.
pub(crate) fn read(path: &Path, directory: &Path) -> Vec<PathBuf> {
    let bytes = fs::read(path).unwrap_or_default();
    prerequisites(&String::from_utf8_lossy(&bytes)).iter().map(|it| directory.join(it)).collect()
}

fn prerequisites(rules: &str) -> Vec<String> {
    let rules = rules.replace("\r\n", "\n").replace("\\\n", " ");
    let rule = rules.lines().next().and_then(|rule| rule.split_once(": "));
    // No name holds a zero byte, so that stands for the spaces within one.
    let names = rule.unwrap_or_default().1.replace(r"\ ", "\0");
    let unescape = |name: &str| name.replace('\0', " ").replace(r"\#", "#").replace("$$", "$");
    names.split(' ').filter(|name| !name.is_empty()).map(unescape).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn names_are_unescaped() {
        let rules = "C:\\o: my\\ a.c \\\r\n  C:\\inc\\$$b.h \\#c.h\n\nother: d.h\n";
        assert_eq!(super::prerequisites(rules), ["my a.c", r"C:\inc\$b.h", "#c.h"]);
    }
}
