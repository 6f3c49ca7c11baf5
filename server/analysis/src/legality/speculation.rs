//! Whether an instruction may run before its loop: it is sure to run once the loop is entered, or
//! it is harmless to run for nothing.

use std::collections::VecDeque;

use ir_grammar::{BlockId, Function, Kind, ValueId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::refusal::Hazard;
use super::{safety, shape};
use crate::cfg::{Flow, LoopId, PrecedingEvents};
use crate::semantics::{self, Lifetime, may_not_continue};

/// The instructions among which another access to the same bytes is looked for.
const MOST_INSTRUCTIONS: usize = 1000;
/// The blocks among which a guard is looked for.
const MOST_BLOCKS: usize = 64;

pub(crate) struct Speculation<'a> {
    function: &'a Function,
    flow: &'a Flow,
    frees: Option<PrecedingEvents>,
    prefixes: FxHashMap<LoopId, Prefix>,
    guards: FxHashMap<(BlockId, LoopId), Option<ValueId>>,
}

/// What is sure to run once a loop is entered.
#[derive(Default)]
struct Prefix {
    instructions: FxHashSet<ValueId>,
    accesses: Vec<ValueId>,
    /// Past this instruction nothing is.
    end: Option<ValueId>,
}

impl<'a> Speculation<'a> {
    pub(crate) fn new(function: &'a Function, flow: &'a Flow) -> Self {
        let (frees, prefixes, guards) = Default::default();
        Self { function, flow, frees, prefixes, guards }
    }

    pub(crate) fn is_sure_to_run(&mut self, instruction: ValueId, id: LoopId) -> bool {
        self.prefix(id).instructions.contains(&instruction)
    }

    /// The nearest branch or call by which an iteration may not get to the instruction.
    pub(crate) fn guard(&mut self, instruction: ValueId, id: LoopId) -> Option<ValueId> {
        if self.is_sure_to_run(instruction, id) {
            return None;
        }
        let Self { function, flow, .. } = *self;
        let block = function[instruction].block?;
        let known = self.guards.entry((block, id));
        let above = *known.or_insert_with(|| guard_above(function, flow, block, id));
        above.or(self.prefix(id).end).or(Some(instruction))
    }

    /// What could go wrong if the instruction ran before the loop, and then did not run in it.
    /// A store is judged as a load of its bytes.
    pub(crate) fn hazard(&mut self, instruction: ValueId, id: LoopId) -> Option<Hazard> {
        let entries = shape::loop_entries(self.flow, self.flow.loops().header(id));
        let own = match self.function[instruction].kind {
            Kind::Store(_) => safety::read_hazard(self.function, instruction),
            _ => safety::hazard(self.function, instruction),
        };
        let hazard = own.or_else(|| {
            entries.iter().find_map(|&it| self.free_before(instruction, it)).map(Hazard::Freed)
        })?;
        if hazard.is_about_address() && self.is_accessed_anyway(instruction, hazard, id) {
            return None;
        }
        Some(hazard)
    }

    /// What may have freed the dereferenceable memory of a load by the end of `block`.
    pub(crate) fn free_before(&mut self, load: ValueId, block: BlockId) -> Option<ValueId> {
        let Self { function, flow, .. } = *self;
        let (base, _) = semantics::base_and_offset(function, function.pointer_operand(load)?);
        if semantics::dereferenceable(function, base).lifetime == Lifetime::Function {
            return None;
        }
        let frees = self.frees.get_or_insert_with(|| {
            PrecedingEvents::new(
                function,
                flow,
                |it| semantics::may_free_argument(function, it),
                |_| true,
            )
        });
        frees.at_end(block)
    }

    /// Whether the bytes of a load are sure to be accessed in the loop, or were accessed on every way
    /// to it and cannot have been freed since.
    fn is_accessed_anyway(&mut self, load: ValueId, hazard: Hazard, id: LoopId) -> bool {
        let Self { function, flow, .. } = *self;
        let entries = shape::loop_entries(flow, flow.loops().header(id));
        let is_proof = |access| {
            proves_readable(function, access, load)
                || matches!(hazard, Hazard::Freed(_)) && proves_allocated(function, access, load)
        };
        if self.prefix(id).accesses.iter().take(MOST_INSTRUCTIONS).any(|&it| is_proof(it)) {
            return true;
        }
        // A way that computes the address anew also leads back to the entry, and fails there. So no
        // access of an earlier iteration is mistaken for one to the same address.
        let mut seen = FxHashSet::from_iter(entries.iter().copied());
        let (mut pending, mut steps) = (entries, 0..MOST_INSTRUCTIONS);
        'ways: while let Some(block) = pending.pop() {
            for &earlier in function.blocks[block].instructions.iter().rev() {
                if steps.next().is_none() || semantics::may_free(function, earlier) {
                    return false;
                }
                if is_proof(earlier) {
                    continue 'ways;
                }
            }
            if block == function.entry() {
                return false;
            }
            pending.extend(flow.cfg().predecessors(block).iter().filter(|&&it| seen.insert(it)));
        }
        true
    }

    fn prefix(&mut self, id: LoopId) -> &Prefix {
        let Self { function, flow, .. } = *self;
        self.prefixes.entry(id).or_insert_with(|| {
            let (mut prefix, loops) = (Prefix::default(), flow.loops());
            let blocks =
                shape::lookahead(function, flow, loops.header(id), |it| loops.contains(id, it));
            for (block, is_certain) in blocks {
                for &instruction in &function.blocks[block].instructions {
                    prefix.end = Some(instruction);
                    if is_certain {
                        prefix.instructions.insert(instruction);
                        prefix
                            .accesses
                            .extend(function.pointer_operand(instruction).and(prefix.end));
                    }
                    if may_not_continue(function, instruction) {
                        return prefix;
                    }
                }
            }
            prefix
        })
    }
}

/// Whether both lie in the dereferenceable bytes of one pointer. An object is freed as a whole.
fn proves_allocated(function: &Function, access: ValueId, load: ValueId) -> bool {
    let [Some((base, bytes, _)), Some((own, ..))] =
        [access, load].map(|it| safety::extent(function, it))
    else {
        return false;
    };
    base == own
        && !bytes.is_empty()
        && bytes.end <= semantics::dereferenceable(function, base).bytes
        && !semantics::is_volatile(function, access)
}

/// Whether `load` cannot trap where `access` does not. A volatile access may trap by design.
fn proves_readable(function: &Function, access: ValueId, load: ValueId) -> bool {
    let (Kind::Load(theirs) | Kind::Store(theirs), Kind::Load(ours) | Kind::Store(ours)) =
        (&function[access].kind, &function[load].kind)
    else {
        return false;
    };
    let size = |it| {
        let value = if safety::is_store(function, it) { function.operands(it)[0] } else { it };
        function.layout.store_size(&function[value].ty)?.fixed()
    };
    let pointers = function.pointer_operand(load).zip(function.pointer_operand(access));
    pointers.is_some_and(|(ours, theirs)| is_same_address(function, ours, theirs))
        && !semantics::is_volatile(function, access)
        && theirs.align >= ours.align
        && size(load).is_some_and(|bytes| Some(bytes) <= size(access))
}

/// Whether two pointers are computed alike, and `ours` is poison only if `theirs` is.
fn is_same_address(function: &Function, mut ours: ValueId, mut theirs: ValueId) -> bool {
    const MOST_STEPS: usize = 8;
    for _ in 0..MOST_STEPS {
        if ours == theirs
            || !semantics::adds_same_offset(function, ours, theirs)
            || !function[theirs].flags.contains(function[ours].flags)
        {
            break;
        }
        (ours, theirs) = (function.operands(ours)[0], function.operands(theirs)[0]);
    }
    ours == theirs
}

/// Looks at every block that an iteration may run before `block`, the nearest first.
fn guard_above(function: &Function, flow: &Flow, block: BlockId, id: LoopId) -> Option<ValueId> {
    let header = flow.loops().header(id);
    let (mut before, mut seen) = (Vec::new(), FxHashSet::from_iter([block]));
    let mut pending = VecDeque::from([block]);
    while let Some(next) = pending.pop_front().filter(|_| before.len() < MOST_BLOCKS) {
        let earlier = flow.cfg().predecessors(next).iter().filter(|_| next != header);
        for &from in earlier.filter(|&&it| flow.loops().contains(id, it) && seen.insert(it)) {
            before.push(from);
            pending.push_back(from);
        }
    }
    let is_cut_short = before.len() >= MOST_BLOCKS;
    before.iter().find_map(|&from| {
        let instructions = &function.blocks[from].instructions;
        let successors = function.successors(from);
        let leaves = successors.iter().any(|it| *it == header || !seen.contains(it));
        let branch = instructions.last().filter(|_| leaves || is_cut_short && successors.len() > 1);
        branch.or_else(|| instructions.iter().rfind(|&&it| may_not_continue(function, it))).copied()
    })
}
