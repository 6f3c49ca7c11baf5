//! The MemorySSA of one module against another's, access by access.
//!
//! A Def that was added, removed or moved changes its neighbours' operands, and can bring phis. That is
//! no news. So each side is linked again with only the Defs that stayed, and operands are compared there.

use ir_grammar::{Arena, BlockId, Span, ValueId};
use memssa_analysis::mssa::{Access, AccessId, MemorySsa};
use memssa_analysis::semantics::AccessKind;
use memssa_document::{Diagnostic, FunctionView, ItemRef, Severity};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::report::{Diff, DiffInput, Entry, FunctionDiff};
use crate::history::{Pair, pairs};

pub fn diff_modules(old: DiffInput<'_>, new: DiffInput<'_>) -> Diff {
    let [olds, news] =
        [old, new].map(|it| Vec::from_iter(it.document.definitions_in(0..it.document.len())));
    let by_name = FxHashMap::from_iter(olds.iter().map(|&it| (it.name(), it)));
    let names = FxHashSet::from_iter(news.iter().map(|it| it.name()));
    let compare = |&definition: &ItemRef<'_>| match by_name.get(&definition.name()) {
        None => unmatched(new, definition, "added"),
        Some(&before) => FunctionDiff::of(new, definition, || {
            let (before, after) = (old.function(before)?, new.function(definition)?);
            Ok(FunctionDiff::with(differences([old, new], [&before, &after])))
        }),
    };
    let mut functions: Vec<_> = news.par_iter().with_max_len(4).map(compare).collect();
    let removed = olds.iter().filter(|it| !names.contains(&it.name()));
    functions.extend(removed.map(|&it| unmatched(old, it, "removed")));
    Diff::of(functions)
}

fn unmatched(input: DiffInput<'_>, definition: ItemRef<'_>, kind: &'static str) -> FunctionDiff {
    FunctionDiff::of(input, definition, || {
        let function = input.function(definition)?;
        let (name, message) = (function.ir().source.name, format!("{kind}: the whole function"));
        Ok(FunctionDiff::with(vec![entry(input, &function, name, kind, message)]))
    })
}

fn entry(
    input: DiffInput<'_>,
    function: &FunctionView<'_>,
    span: Span,
    code: &'static str,
    message: String,
) -> Entry {
    let range = function.locate(span);
    input.entry(Diagnostic { range, severity: Severity::Hint, code, message, cause: None })
}

/// A state of memory, in the names of the old function.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum State {
    Entry,
    Def(ValueId),
    Phi(BlockId),
}

/// One version of the function, with only some of its Defs.
struct Side<'f, 'a> {
    function: &'f FunctionView<'a>,
    /// The other Defs are Uses here, and so show the state at their place.
    reduced: MemorySsa,
    entering: Arena<BlockId, AccessId>,
    /// The names in the old function of what both have.
    instructions: FxHashMap<ValueId, ValueId>,
    blocks: FxHashMap<BlockId, BlockId>,
}

impl<'f, 'a> Side<'f, 'a> {
    /// The old side and the new. The accesses of `kept` are of one kind on both.
    fn both(
        functions: [&'f FunctionView<'a>; 2],
        kept: &[&Pair],
        blocks: &[(BlockId, BlockId)],
    ) -> [Self; 2] {
        let [old, new] = functions;
        let mut sides = [
            Side::new(old, kept.iter().map(|it| (it.old, it.old)).collect()),
            Side::new(new, kept.iter().map(|it| (it.new, it.old)).collect()),
        ];
        for &(old, new) in blocks {
            if sides[0].reduced.phi(old).is_some() && sides[1].reduced.phi(new).is_some() {
                sides[0].blocks.insert(old, old);
                sides[1].blocks.insert(new, old);
            }
        }
        sides
    }

    fn new(function: &'f FunctionView<'a>, instructions: FxHashMap<ValueId, ValueId>) -> Self {
        let (ssa, flow) = (function.ssa(), function.flow());
        let reduced = MemorySsa::with_kinds(function.ir(), flow, |instruction| {
            let is_def =
                !ssa[ssa.access(instruction)?].is_use() && instructions.contains_key(&instruction);
            Some(if is_def { AccessKind::Def } else { AccessKind::Use })
        });
        let entering = reduced.entering(flow);
        Side { function, reduced, entering, instructions, blocks: FxHashMap::default() }
    }

    /// Of an access of the reduced graph. `None` for a phi that only this side has.
    fn state(&self, access: AccessId) -> Option<State> {
        match self.reduced[access] {
            Access::LiveOnEntry => Some(State::Entry),
            Access::Def { instruction, .. } => Some(State::Def(self.instructions[&instruction])),
            Access::Use { defining, .. } => self.state(defining),
            Access::Phi { .. } => {
                self.blocks.get(&self.reduced.block(access)).map(|&it| State::Phi(it))
            }
        }
    }

    fn nearest(&self, instruction: ValueId) -> Option<State> {
        self.state(self.reduced[self.reduced.access(instruction)?].defining()?)
    }

    /// The access in the instruction's annotation.
    fn operand(&self, instruction: ValueId) -> Option<State> {
        let ssa = self.function.ssa();
        let operand = self.function.defining_access(ssa.access(instruction)?)?;
        match ssa[operand] {
            Access::LiveOnEntry => Some(State::Entry),
            Access::Phi { .. } => self.state(self.entering[ssa.block(operand)]),
            _ => self.state(self.reduced.access(ssa[operand].instruction()?)?),
        }
    }

    /// Without their edges, which a pass may split or merge.
    fn inputs(&self, block: BlockId) -> Option<FxHashSet<State>> {
        self.reduced[self.reduced.phi(block)?]
            .incoming()
            .iter()
            .map(|it| self.state(it.1))
            .collect()
    }
}

fn differ<T: PartialEq>(old: Option<T>, new: Option<T>) -> bool {
    old.zip(new).is_some_and(|(old, new)| old != new)
}

fn differences(inputs: [DiffInput<'_>; 2], functions: [&FunctionView<'_>; 2]) -> Vec<Entry> {
    let [old, new] = functions;
    let paired = if old.item.code() == new.item.code() {
        let same = old.ir().instructions().zip(new.ir().instructions());
        same.map(|(old, new)| Pair { old, new, is_displaced: false }).collect()
    } else {
        pairs(old.item, new.item)
    };
    let blocks = pair_blocks(functions, &paired);
    let accesses = |pair: &Pair| old.ssa().access(pair.old).zip(new.ssa().access(pair.new));
    let is_alike = |pair: &&Pair| {
        accesses(pair).is_some_and(|it| old.ssa()[it.0].is_use() == new.ssa()[it.1].is_use())
    };
    let mut kept = Vec::from_iter(paired.iter().filter(is_alike));
    let [before, after] = Side::both(functions, &kept, &blocks);
    let moved = moved(&before, &after, &kept, &blocks);
    kept.retain(|it| !moved.contains(&it.old));
    let [before, after] = Side::both(functions, &kept, &blocks);

    let mut found = Vec::new();
    let mut report = |side: usize, access: AccessId, kind, message| {
        let function = functions[side];
        let entry = entry(inputs[side], function, function.access_span(access), kind, message);
        found.push((side, function.access_span(access), entry));
    };
    let changed = |was: AccessId, is: AccessId| {
        let (name, line) = (inputs[0].name, old.line_of(was));
        format!("changed: {} was {}, at {name}:{line}", describe(new, is), describe(old, was))
    };
    let (mut olds, mut news) = (FxHashSet::default(), FxHashSet::default());
    for pair in &paired {
        let Some((was, is)) = accesses(pair) else { continue };
        olds.insert(was);
        news.insert(is);
        if moved.contains(&pair.old) {
            let (name, line) = (inputs[0].name, old.line_of(was));
            let (own, quote) = (new.spell(is), new.quote(pair.new));
            report(1, is, "changed", format!("moved: {own}, `{quote}`, from {name}:{line}"));
        } else if !before.instructions.contains_key(&pair.old)
            || differ(before.operand(pair.old), after.operand(pair.new))
        {
            report(1, is, "changed", changed(was, is));
        }
    }
    for &(old_block, new_block) in &blocks {
        if let Some((was, is)) = old.ssa().phi(old_block).zip(new.ssa().phi(new_block))
            && differ(before.inputs(old_block), after.inputs(new_block))
        {
            report(1, is, "changed", changed(was, is));
        }
    }
    let sides = [(&before, olds, "removed", "missing-phi"), (&after, news, "added", "extra-phi")];
    for (index, (side, paired, kind, phi_kind)) in sides.into_iter().enumerate() {
        let (function, ssa) = (side.function, side.function.ssa());
        for access in ssa.accesses().filter(|it| !paired.contains(it)) {
            let (block, own) = (ssa.block(access), || function.spell(access));
            if let Some(instruction) = ssa[access].instruction() {
                report(
                    index,
                    access,
                    kind,
                    format!("{kind}: {}, `{}`", own(), function.quote(instruction)),
                );
            } else if side.reduced.phi(block).is_some() && !side.blocks.contains_key(&block) {
                report(index, access, phi_kind, format!("{kind}: {}", own()));
            }
        }
    }
    found.sort_by_key(|it| (it.0, it.1));
    found.into_iter().map(|it| it.2).collect()
}

/// The accesses that are in another block now, or are Defs that have passed another.
fn moved(
    before: &Side<'_, '_>,
    after: &Side<'_, '_>,
    kept: &[&Pair],
    blocks: &[(BlockId, BlockId)],
) -> FxHashSet<ValueId> {
    let (old, new) = (before.function, after.function);
    let heirs = FxHashMap::from_iter(blocks.iter().copied());
    let inherited = FxHashSet::from_iter(blocks.iter().map(|it| it.1));
    let has_moved = |pair: &Pair| {
        // The accesses of a block that was split or merged stay where they are.
        let expected = old.ir()[pair.old].block.and_then(|it| heirs.get(&it).copied());
        let found = new.ir()[pair.new].block.filter(|it| inherited.contains(it));
        let is_def = old.ssa().access(pair.old).is_some_and(|it| !old.ssa()[it].is_use());
        differ(expected, found)
            || is_def
                && pair.is_displaced
                && differ(before.nearest(pair.old), after.nearest(pair.new))
    };
    kept.iter().filter(|it| has_moved(it)).map(|it| it.old).collect()
}

/// An annotation, with the line that its operand names.
fn describe(function: &FunctionView<'_>, access: AccessId) -> String {
    let operand = function.defining_access(access).filter(|&it| it != AccessId::LIVE_ON_ENTRY);
    let line = operand.map(|it| format!(" (from line {})", function.line_of(it)));
    function.spell(access) + &line.unwrap_or_default()
}

/// By name, or else by the first instruction that they share.
fn pair_blocks([old, new]: [&FunctionView<'_>; 2], paired: &[Pair]) -> Vec<(BlockId, BlockId)> {
    let named = new.ir().blocks.iter().filter_map(|(id, it)| Some((it.name.text()?, id)));
    let named = FxHashMap::from_iter(named);
    let by_name =
        old.ir().blocks.iter().filter_map(|(id, it)| Some((id, *named.get(it.name.text()?)?)));
    let in_place = paired.iter().filter(|it| !it.is_displaced).chain(paired);
    let by_instruction =
        in_place.filter_map(|it| old.ir()[it.old].block.zip(new.ir()[it.new].block));
    let (mut olds, mut news) = (FxHashSet::default(), FxHashSet::default());
    let is_free = |&(old, new): &(BlockId, BlockId)| {
        !news.contains(&new) && olds.insert(old) && news.insert(new)
    };
    by_name.chain(by_instruction).filter(is_free).collect()
}
