//! The rules of SSA form that the parser cannot see, since they depend on the CFG.
//!
//! Analyses end on a function that breaks them, but their answers then mean little.

use ir_grammar::{BlockId, CallForm, Function, Kind, ValueId};
use rustc_hash::FxHashMap;

use crate::cfg::Flow;

/// An instruction that breaks a rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Flaw {
    pub instruction: ValueId,
    pub kind: FlawKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FlawKind {
    /// The definition of this operand does not dominate its use.
    NotDominated(ValueId),
    BranchToEntry,
    /// A phi below an instruction that is no phi.
    LatePhi,
    /// A phi has a number of entries for a block that is not the number of edges from it.
    PhiEntries {
        block: BlockId,
        entries: usize,
        edges: usize,
    },
    /// A phi has different values for two edges from this block.
    PhiConflict(BlockId),
}

/// In text order, and at most one of each kind for an instruction.
pub fn flaws(function: &Function, flow: &Flow) -> Vec<Flaw> {
    let mut flaws = Vec::new();
    for (id, block) in function.blocks.iter() {
        let mut takes_phis = true;
        for &instruction in &block.instructions {
            let mut add =
                |kind: Option<_>| flaws.extend(kind.map(|kind| Flaw { instruction, kind }));
            match function[instruction].kind {
                // What we could not read may be anything, a kind of phi too.
                Kind::Unknown | Kind::Dropped => {}
                Kind::Phi => {
                    add((!takes_phis).then_some(FlawKind::LatePhi));
                    add(mismatched_edge(function, instruction, flow.cfg().predecessors(id)));
                    let mut incoming = function.incoming(instruction);
                    let early =
                        incoming.find(|&(value, from)| !crosses(function, flow, value, from, id));
                    add(early.map(|(value, _)| FlawKind::NotDominated(value)));
                }
                _ => {
                    takes_phis = false;
                    let mut operands = function.operands(instruction).iter().copied();
                    let early = operands.find(|&value| {
                        !flow.dominates(function, value, instruction)
                            || may_have_unwound(function, flow, value, id)
                    });
                    add(early.map(FlawKind::NotDominated));
                    let targets = function.targets(instruction);
                    add(targets.contains(&function.entry()).then_some(FlawKind::BranchToEntry));
                }
            }
        }
    }
    flaws
}

fn mismatched_edge(
    function: &Function,
    phi: ValueId,
    predecessors: &[BlockId],
) -> Option<FlawKind> {
    if let ([first, second], [one, other]) = (function.targets(phi), predecessors)
        && first != second
        && [(one, other), (other, one)].contains(&(first, second))
    {
        // Most phis, settled without a table.
        return None;
    }
    let mut counts = FxHashMap::<BlockId, (usize, usize, Option<ValueId>)>::default();
    for (value, block) in function.incoming(phi) {
        let (entries, _, first) = counts.entry(block).or_default();
        *entries += 1;
        // Constants such as `1.0` and `1.00` are one value under two ids.
        let first = *first.get_or_insert(value);
        if first != value && ![first, value].iter().any(|&it| function[it].kind == Kind::Constant) {
            return Some(FlawKind::PhiConflict(block));
        }
    }
    predecessors.iter().for_each(|&block| counts.entry(block).or_default().1 += 1);
    function.targets(phi).iter().chain(predecessors).find_map(|&block| {
        let (entries, edges, _) = counts[&block];
        (entries != edges).then_some(FlawKind::PhiEntries { block, entries, edges })
    })
}

/// Whether `value` is defined on every path that takes the edge.
fn crosses(function: &Function, flow: &Flow, value: ValueId, from: BlockId, to: BlockId) -> bool {
    let Some(home) = function[value].block else { return true };
    let is_normal_edge = home == from && normal_successor(function, value) == Some(to);
    is_normal_edge
        || flow.dominators().dominates(home, from) && !may_have_unwound(function, flow, value, from)
}

fn normal_successor(function: &Function, value: ValueId) -> Option<BlockId> {
    function.call(value).filter(|call| call.form == CallForm::Invoke)?;
    function.targets(value).first().copied()
}

/// Whether `value` is the result of an `invoke`, and `block` is reached without its normal edge.
fn may_have_unwound(function: &Function, flow: &Flow, value: ValueId, block: BlockId) -> bool {
    let Some(normal) = normal_successor(function, value) else { return false };
    let dominators = flow.dominators();
    let is_side_entry = |&from: &BlockId| {
        Some(from) != function[value].block && !dominators.dominates(normal, from)
    };
    dominators.is_reachable(block)
        && (!dominators.dominates(normal, block)
            || flow.cfg().predecessors(normal).iter().any(is_side_entry))
}
