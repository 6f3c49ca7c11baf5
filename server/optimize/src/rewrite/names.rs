//! What each value and block is called after the moves.
//!
//! LLVM wants numbers to ascend through the text, and allows gaps. So the numbers that survive are
//! dealt out again in the new order: a move renumbers only what it passes, and a removal nothing.

use std::cell::LazyCell;

use ir_grammar::{BlockId, Function, Id, Identifier, Parsed, Target};
use memssa_analysis::motion::Editor;
use rustc_hash::{FxHashMap, FxHashSet};

/// What becomes of numbered values and blocks.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Numbers {
    Ascending,
    /// Without gaps, which old versions of LLVM reject.
    Consecutive,
    /// A value that moves takes a name, and no other changes.
    Kept,
}

pub(super) struct Names<'a> {
    function: &'a Function,
    changed: FxHashMap<Target, Identifier>,
}

impl<'a> Names<'a> {
    pub(super) fn new(
        old: &Parsed<Function>,
        editor: &'a Editor,
        layout: &[BlockId],
        policy: Numbers,
    ) -> Self {
        let function = editor.function();
        let mut names = Self { function, changed: FxHashMap::default() };
        let is_new = |local| match local {
            Target::Value(value) => value.index() >= old.value.values.len(),
            Target::Block(block) => block.index() >= old.value.blocks.len(),
            _ => false,
        };
        let is_placed = |local| matches!(local, Target::Value(value) if editor.was_placed(value));
        let mut taken = LazyCell::new(|| {
            let values = old.value.source.values.values().filter_map(|it| it.name.clone());
            values.chain(old.value.blocks.values().map(|it| it.name.clone())).collect()
        });

        let body = layout.iter().flat_map(|&block| {
            let instructions = function.blocks[block].instructions.iter().copied();
            [Target::Block(block)].into_iter().chain(instructions.map(Target::Value))
        });
        let mut numbered = Vec::new();
        for local in function.arguments.iter().copied().map(Target::Value).chain(body) {
            let stem = match names.get(local) {
                Some(Identifier::Text(stem)) if is_new(local) => stem.to_string(),
                Some(Identifier::Number(number)) if policy == Numbers::Kept && is_placed(local) => {
                    format!("v{number}")
                }
                Some(&Identifier::Number(number)) => {
                    numbered.push((local, number));
                    continue;
                }
                _ => continue,
            };
            names.changed.insert(local, unused(&stem, &mut taken));
        }

        let definitions = old.mentions.iter().filter(|mention| mention.is_definition);
        let written: FxHashSet<_> = definitions.map(|mention| mention.target).collect();
        let mut numbers: Vec<_> = numbered.iter().map(|&(_, number)| number).collect();
        numbers.sort_unstable();
        let mut next = 0;
        for ((local, before), dealt) in numbered.into_iter().zip(numbers) {
            // What has no number in the text gets the next from LLVM, gap or not.
            let is_written = written.contains(&local) || is_placed(local);
            let number = if is_written && policy != Numbers::Consecutive { dealt } else { next };
            next = number.saturating_add(1);
            if number != before {
                names.changed.insert(local, Identifier::Number(number));
            }
        }
        names
    }

    /// `None` for a constant, and for an instruction without a result.
    pub(super) fn get(&self, local: Target) -> Option<&Identifier> {
        self.changed.get(&local).or_else(|| match local {
            Target::Value(value) => self.function.source.values[value].name.as_ref(),
            Target::Block(block) => Some(&self.function.blocks[block].name),
            _ => None,
        })
    }

    pub(super) fn block(&self, block: BlockId) -> &Identifier {
        self.changed.get(&Target::Block(block)).unwrap_or(&self.function.blocks[block].name)
    }

    pub(super) fn is_changed(&self, local: Target) -> bool {
        self.changed.contains_key(&local)
    }
}

fn unused(stem: &str, taken: &mut FxHashSet<Identifier>) -> Identifier {
    let mut name = Identifier::Text(stem.into());
    // Starting high spares a function with many new names a long search for each.
    let mut suffix = taken.len();
    while !taken.insert(name.clone()) {
        name = Identifier::Text(format!("{stem}.{suffix}").into());
        suffix += 1;
    }
    name
}
