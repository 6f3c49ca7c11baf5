//! The attributes of intrinsics, which LLVM takes from a built-in table and not from the file.
//!
//! `tools/intrinsics.py` writes both data files. `names.txt` is sorted, and has a line for each
//! intrinsic: its name, a line number in `prototypes.ll`, and `*` if it takes a type suffix.

use std::sync::{LazyLock, OnceLock};

use memchr::{memchr, memrchr};

use crate::{GlobalKind, Item, Prototype, parse_item};

const NAMES: &str = include_str!("names.txt");
const PROTOTYPES: &str = include_str!("prototypes.ll");

/// How retired names start, and the intrinsic that LLVM makes of each as it reads.
const RENAMED: [(&str, &str); 13] = [
    ("invariant.group.barrier", "launder.invariant.group"),
    ("aarch64.thread.pointer", "thread.pointer"),
    ("arm.thread.pointer", "thread.pointer"),
    ("nvvm.brev", "bitreverse"),
    ("nvvm.clz.", "ctlz"),
    ("nvvm.popc.", "ctpop"),
    ("nvvm.h2f", "convert.from.fp16"),
    ("nvvm.abs.i", "abs"),
    ("nvvm.abs.ll", "abs"),
    ("nvvm.max.u", "umax"),
    ("nvvm.max.", "smax"),
    ("nvvm.min.u", "umin"),
    ("nvvm.min.", "smin"),
];

pub(super) struct Intrinsic {
    pub(super) name: &'static str,
    line: usize,
    is_overloaded: bool,
}

/// The intrinsic with the longest name that `global` starts with.
pub(super) fn find(global: &str) -> Option<Intrinsic> {
    let full = global.strip_prefix("llvm.")?;
    let full = RENAMED.iter().find(|(old, _)| full.starts_with(old)).map_or(full, |(_, new)| new);
    let prefixes = std::iter::successors(Some(full), |name| Some(name.rsplit_once('.')?.0));
    let found = prefixes.into_iter().find_map(search)?;
    (found.is_overloaded || found.name == full).then_some(found)
}

/// A binary search of the text itself, so that there is no table to build at start-up.
fn search(name: &str) -> Option<Intrinsic> {
    let mut lines = NAMES;
    while !lines.is_empty() {
        let start = memrchr(b'\n', &lines.as_bytes()[..lines.len() / 2]).map_or(0, |end| end + 1);
        let (candidate, after) = split_at_byte(&lines[start..], b' ')?;
        let (rest, after) = split_at_byte(after, b'\n')?;
        lines = match name.cmp(candidate) {
            std::cmp::Ordering::Less => &lines[..start],
            std::cmp::Ordering::Greater => after,
            std::cmp::Ordering::Equal => {
                let rest = rest.trim_end();
                let line = rest.trim_end_matches('*').parse().ok()?;
                return Some(Intrinsic {
                    name: candidate,
                    line,
                    is_overloaded: rest.ends_with('*'),
                });
            }
        };
    }
    None
}

fn split_at_byte(text: &str, separator: u8) -> Option<(&str, &str)> {
    memchr(separator, text.as_bytes()).map(|at| (&text[..at], &text[at + 1..]))
}

impl Intrinsic {
    /// Only the attributes mean anything: every type is a stand-in.
    pub(super) fn prototype(&self) -> &'static Prototype {
        static PARSED: LazyLock<Vec<(&str, OnceLock<Prototype>)>> =
            LazyLock::new(|| PROTOTYPES.lines().map(|line| (line, OnceLock::new())).collect());
        let (declaration, prototype) = &PARSED[self.line - 1];
        prototype.get_or_init(|| match &parse_item(declaration).value {
            Item::Global(global) if let GlobalKind::Function(prototype) = &global.kind => {
                prototype.clone()
            }
            _ => Prototype::default(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_name_is_found_and_every_prototype_parses() {
        for line in NAMES.lines() {
            let name = line.split(' ').next().unwrap();
            assert_eq!(find(&format!("llvm.{name}")).unwrap().name, name);
        }
        for line in PROTOTYPES.lines() {
            assert_eq!(parse_item(line).diagnostics, [], "{line}");
        }
    }

    #[test]
    fn only_an_overloaded_name_takes_a_suffix() {
        assert_eq!(find("llvm.memcpy.inline.p0.p0.i64").unwrap().name, "memcpy.inline");
        assert_eq!(find("llvm.memcpy.p0i8.p0i8.i64").unwrap().name, "memcpy");
        assert!(find("llvm.trap.p0").is_none());
    }
}
