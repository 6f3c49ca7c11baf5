//! What the IR's own names say of the source's.

use ir_grammar::{Function, ValueId};

/// What clang and rustc call values that are no variable and no field.
const MADE_UP: [&str; 12] = [
    "arrayidx",
    "arraydecay",
    "scevgep",
    "gep",
    "tmp",
    "retval",
    "coerce",
    "vfn",
    "vla",
    "cond",
    "call",
    "index",
];

pub(super) fn value_name(ir: &Function, value: ValueId) -> Option<&str> {
    ir.source.values[value].name.as_ref()?.text()
}

/// A value's name, if its author may have written it.
pub(super) fn variable_name(name: &str) -> Option<&str> {
    let is_temporary = name.strip_prefix('_').is_some_and(|it| it.parse::<u32>().is_ok());
    let is_plain = name.chars().all(|it| it.is_alphanumeric() || it == '_') && !name.is_empty();
    (is_plain && !is_temporary && !MADE_UP.contains(&name)).then_some(name)
}

pub(super) fn unnumbered(name: &str) -> Option<&str> {
    Some(name).filter(|it| !it.ends_with(|last: char| last.is_ascii_digit()))
}
