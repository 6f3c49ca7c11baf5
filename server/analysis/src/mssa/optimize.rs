//! LLVM's use optimiser.
//!
//! It goes down the dominator tree with a stack of the defs that dominate the current point. Uses
//! that ask the same question share a record of how much of that stack was checked, so that each
//! checks only what was pushed since. Its limit therefore bites at other places than the walker's.

use ir_grammar::{BlockId, ValueId};
use rustc_hash::FxHashMap;

use super::answer::Answers;
use super::walk::Walker;
use super::{Access, AccessId, Clobber};
use crate::alias::{Location, Query};

pub(super) fn optimize_uses(walker: &mut Walker<'_>, answers: &mut Answers) {
    let Walker { function, flow, ssa, .. } = *walker;
    let mut stack = Stack { entries: vec![AccessId::LIVE_ON_ENTRY], pops: 0 };
    let mut records: FxHashMap<Key<'_>, Record> = FxHashMap::default();
    for &block in flow.dominators().preorder() {
        let dominates = |upper| flow.dominators().dominates(upper, block);
        for access in ssa.in_block(block) {
            while !dominates(ssa.block(stack.top())) {
                stack.pop();
            }
            let Access::Use { instruction, .. } = ssa[access] else {
                stack.entries.push(access);
                continue;
            };
            if answers[access].is_some() || walker.is_cancelled() {
                continue;
            }
            let query = Query::of(function, instruction);
            let call =
                || Key::Call(function.callee(instruction), function.call_arguments(instruction));
            let fresh =
                Record { checked: 0, block: function.entry(), pops: stack.pops, last: None };
            let record =
                records.entry(query.location.map_or_else(call, Key::Load)).or_insert(fresh);
            if std::mem::replace(&mut record.pops, stack.pops) != stack.pops
                && !dominates(record.block)
            {
                *record = fresh;
            }
            answers[access] = Some(record.answer(walker, &stack, access, &query));
        }
    }
    for access in ssa.accesses().filter(|&access| ssa[access].is_use()) {
        // What is left cannot be reached.
        answers[access].get_or_insert(Clobber::ENTRY);
    }
}

#[derive(PartialEq, Eq, Hash)]
enum Key<'a> {
    Load(Location),
    /// The callee and the arguments. LLVM leaves out the call site's attributes.
    Call(Option<ValueId>, &'a [ValueId]),
}

struct Stack {
    entries: Vec<AccessId>,
    pops: u32,
}

impl Stack {
    fn top(&self) -> AccessId {
        self.entries[self.entries.len() - 1]
    }

    fn pop(&mut self) {
        self.entries.pop();
        self.pops += 1;
    }
}

#[derive(Clone, Copy)]
struct Record {
    /// The height of the stack at the last Use that got an answer, and that Use's block.
    checked: usize,
    block: BlockId,
    /// [`Stack::pops`] at the last Use.
    pops: u32,
    /// The last Use's answer, unless it gave up.
    last: Option<Clobber>,
}

impl Record {
    fn answer(
        &mut self,
        walker: &mut Walker<'_>,
        stack: &Stack,
        access: AccessId,
        query: &Query,
    ) -> Clobber {
        let (checked, unchecked) = stack.entries.split_at(self.checked + 1);
        if unchecked.len() > walker.check_limit as usize {
            self.last = None;
            return Clobber::out_of_budget(stack.top());
        }
        let found = unchecked.iter().rev().find_map(|&def| match walker.ssa[def] {
            Access::Phi { .. } => Some(walker.clobber(access)),
            _ => walker.test(def, query),
        });
        let answer = found.or(self.last).unwrap_or_else(|| match checked {
            // A Use that gave up made LLVM forget what it had found up to here.
            &[_, .., highest] => Clobber::out_of_budget(highest),
            _ => Clobber::ENTRY,
        });
        self.checked = stack.entries.len() - 1;
        self.block = walker.ssa.block(access);
        self.last = Some(answer);
        answer
    }
}
