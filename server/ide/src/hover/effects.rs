//! A function's memory effects, in words.

use ir_grammar::{FunctionAttributes, MemoryEffects, MemoryKind, ModRef};
use memssa_document::Markup;
use memssa_document::markup::Inline;

const KINDS: [(MemoryKind, &str); 5] = [
    (MemoryKind::Argument, "what its pointer arguments point to"),
    (MemoryKind::Inaccessible, "memory that this module cannot reach"),
    (MemoryKind::Errno, "errno"),
    (MemoryKind::Target0, "the target's own state"),
    (MemoryKind::Target1, "the target's own state"),
];

pub(super) fn describe(attributes: &FunctionAttributes, text: &mut Markup) {
    let Some(effects) = attributes.memory else {
        let words = match attributes.groups.first() {
            Some(group) => format!("Its attributes #{group} are missing"),
            None => "No attribute limits its effects".to_owned(),
        };
        return text.paragraph([Inline::Text(words + ", so it may read and write any memory.")]);
    };
    let words = format!(": {}.", in_words(effects));
    text.paragraph([Inline::Code(effects.to_string()), Inline::Text(words)]);
}

fn in_words(effects: MemoryEffects) -> String {
    let rest = effects.on(MemoryKind::Other);
    let mut clauses: Vec<_> = KINDS
        .iter()
        .filter(|(kind, _)| effects.on(*kind) != rest)
        .map(|(kind, memory)| format!("{} {memory}", verb(effects.on(*kind))))
        .collect();
    clauses.dedup();
    clauses.push(match (rest.is_empty(), clauses.is_empty()) {
        (true, true) => "touches no memory".to_owned(),
        (true, false) => "touches nothing else".to_owned(),
        (false, true) => format!("{} any memory", verb(rest)),
        (false, false) => format!("{} any other memory", verb(rest)),
    });
    clauses.join("; ")
}

fn verb(effect: ModRef) -> &'static str {
    match (effect.contains(ModRef::READ), effect.contains(ModRef::WRITE)) {
        (false, false) => "does not touch",
        (true, false) => "only reads",
        (false, true) => "only writes",
        (true, true) => "may read and write",
    }
}
