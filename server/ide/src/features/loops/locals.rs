//! One line for all the values that a loop's remedies copy to locals.

use super::names::some_of;
use super::report::{Advice, Loop};
use crate::base::markup::{Inline, code, compose, words};
use crate::features::explain::Change;

/// A value that a remedy copies to a local before the loop.
#[derive(Clone)]
pub(super) struct Copied {
    value: Vec<Inline>,
    /// The inlined function that has to be given the local.
    reader: Option<String>,
    proviso: Proviso,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Proviso {
    None,
    Readable,
    Unchanged,
}

impl Copied {
    /// `title` stands for a value that has no expression before the loop.
    pub(super) fn of(change: &Change, title: &[Inline]) -> Option<Copied> {
        let (local, proviso) = match change {
            Change::CopyToLocal { value, is_proved: true } => (value, Proviso::None),
            Change::CopyToLocal { value, is_proved: false } => (value, Proviso::Unchanged),
            Change::LoadEarly { value } => (value, Proviso::Readable),
            _ => return None,
        };
        let value = local.expression.as_ref().map_or_else(|| title.to_vec(), code);
        Some(Copied { value, reader: local.reader.clone(), proviso })
    }
}

/// The loop's remedies, the best first. Each line names `most` values at most.
pub(super) fn merged_remedies(each: &Loop, most: usize) -> Vec<Advice> {
    let mut merged = Vec::from_iter(each.remedies.iter().filter(|it| it.copied.is_none()).cloned());
    for proviso in [Proviso::None, Proviso::Readable, Proviso::Unchanged] {
        let alike = each.remedies.iter().filter_map(|it| Some((it, it.copied.as_ref()?)));
        let (advice, copies): (Vec<_>, Vec<_>) = alike.filter(|it| it.1.proviso == proviso).unzip();
        let Some(&first) = advice.first() else { continue };
        let mut removes = Vec::from_iter(advice.iter().flat_map(|it| it.removes.iter().copied()));
        removes.sort_unstable();
        removes.dedup();
        merged.push(Advice { change: change(&copies, most), removes, ..first.clone() });
    }
    each.sort(&mut merged);
    merged
}

fn change(copies: &[&Copied], most: usize) -> Vec<Inline> {
    let is_one = copies.iter().all(|it| it.value == copies[0].value);
    let (locals, them, they) =
        if is_one { ("a local", "it", "it") } else { ("locals", "them", "they") };
    let readers = Vec::from_iter(copies.iter().filter_map(|it| it.reader.as_ref().map(code)));
    let passed = match readers[..] {
        [] => Vec::new(),
        _ => compose(" (passed to {})", [some_of(&readers, most.min(2))]),
    };
    let proviso = match copies[0].proviso {
        Proviso::None => String::new(),
        Proviso::Readable => format!(", if {they} can be read there"),
        Proviso::Unchanged => format!(", if the loop never changes {them}"),
    };
    let values = some_of(copies.iter().map(|it| &it.value), most);
    compose("copy {} to {}{} before the loop{}", [values, words(locals), passed, words(proviso)])
}
