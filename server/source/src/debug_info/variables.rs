//! Which variables of one frame hold a value, or live at an address, when an instruction runs.
//!
//! A record only says that a variable had a value at some point. It counts here if no other value
//! can have replaced that one on the way to the instruction.

use std::ops::Range;
use std::ptr;

use ir_grammar::{DebugNode, Kind, ValueId};
use memssa_analysis::semantics::Sum;
use memssa_document::{FunctionView, Record, State};
use rustc_hash::FxHashSet;

use super::Nodes;

/// How many blocks the search for a variable's last assignment visits.
const MOST_BLOCKS: usize = 4096;

/// One inlined copy of a function, or the IR function itself.
#[derive(Clone, Copy)]
pub(crate) struct Scope<'a> {
    /// Where the instruction stands in it. `None` if that is not known.
    pub location: Option<&'a DebugNode>,
    pub subprogram: &'a DebugNode,
}

pub(crate) struct Variables<'a> {
    pub function: &'a FunctionView<'a>,
    pub nodes: &'a Nodes<'a>,
    pub scope: Scope<'a>,
    pub at: ValueId,
}

/// Some bytes of a variable, whose value or address is a base plus `constant`.
pub(crate) struct Binding<'a> {
    pub variable: &'a DebugNode,
    pub bytes: Range<u64>,
    pub constant: i64,
    pub is_address: bool,
    /// If the instruction's own line has just stepped the variable, as `*p++` does, the constant
    /// from before.
    pub(crate) before_step: Option<i64>,
    /// Whether the source can name the variable there.
    pub(crate) is_visible: bool,
}

impl<'a> Variables<'a> {
    pub(crate) fn on(&self, base: ValueId) -> Vec<Binding<'a>> {
        let mut seen = FxHashSet::default();
        let records = self.function.records().on(base).filter(|record| {
            let address = if let State::LivesAt(sum) = record.state { Some(sum) } else { None };
            self.is_in_frame(record)
                && seen.insert((record.variable, record.bytes.start, address.map(|it| it.constant)))
        });
        records.filter_map(|record| self.binding(record, base)).collect()
    }

    fn is_in_frame(&self, record: &Record) -> bool {
        let inlined_at = self.scope.location.and_then(|it| it.inlined_at);
        self.nodes.get(Some(record.location)).is_some_and(|it| it.inlined_at == inlined_at)
    }

    fn binding(&self, record: &Record, base: ValueId) -> Option<Binding<'a>> {
        let variable = self.nodes.get(Some(record.variable))?;
        if !ptr::eq(self.nodes.subprogram(variable)?, self.scope.subprogram) {
            return None;
        }
        let (constant, is_address, before_step) = match record.state {
            State::LivesAt(sum) => (sum.constant, true, None),
            _ => {
                let (sum, before_step) = self.current_value(record)?;
                (sum.base == base).then_some((sum.constant, false, before_step))?
            }
        };
        let (bytes, is_visible) = (record.bytes.clone(), self.is_visible(variable));
        Some(Binding { variable, bytes, constant, is_address, before_step, is_visible })
    }

    fn is_visible(&self, variable: &DebugNode) -> bool {
        let Some(location) = self.scope.location else { return variable.fields.argument > 0 };
        let Some(home) = self.nodes.get(variable.scope) else { return false };
        (variable.line <= location.line || variable.fields.argument > 0)
            && self.nodes.scopes(location).any(|scope| ptr::eq(scope, home))
    }

    /// The value that the bytes of `record` have at the instruction, and `Binding::before_step`.
    fn current_value(&self, record: &Record) -> Option<(Sum, Option<i64>)> {
        let overlaps =
            |it: &Record| it.bytes.start < record.bytes.end && record.bytes.start < it.bytes.end;
        let records = self.function.records().of(record.variable);
        let assignments = Vec::from_iter(records.filter(|it| overlaps(it) && self.is_in_frame(it)));
        // What lives in memory can change without a record.
        if !assignments.iter().all(|it| !matches!(it.state, State::LivesAt(_))) {
            return None;
        }
        let value = |index: usize| match assignments[index].state {
            State::Holds { sum, .. } if assignments[index].bytes == record.bytes => Some(sum),
            _ => None,
        };
        let agreed = |indices: &mut dyn Iterator<Item = usize>| {
            let mut known = indices.filter(|&it| !matches!(assignments[it].state, State::Lost));
            let first = known.next()?;
            known.all(|other| value(other) == value(first)).then_some((value(first)?, first))
        };
        // A variable with a single value needs no search, and the optimizer may have moved the
        // instruction above its record.
        if let Some((sum, _)) = agreed(&mut (0..assignments.len())) {
            return Some((sum, None));
        }
        let (sum, last) = agreed(&mut self.reaching(&assignments)?.into_iter())?;
        if self.is_a_step_behind(assignments[last], &assignments) {
            return None;
        }
        let before = (0..last).rev().filter_map(value).find(|&it| it != sum);
        let before = before.filter(|it| it.base == sum.base && self.is_on_line(assignments[last]));
        Some((sum, before.map(|it| it.constant)))
    }

    /// Whether the record names a phi that takes another value than the variable has on that edge.
    /// Loop rotation leaves such records, of the value from before the header's step.
    fn is_a_step_behind(&self, record: &Record, assignments: &[&Record]) -> bool {
        let ir = self.function.ir();
        let State::Holds { written, .. } = record.state else { return false };
        let differs = |(value, block)| {
            let last = assignments.iter().rfind(|it| it.block == block).map(|it| it.state);
            matches!(last, Some(State::Holds { sum, .. }) if sum != Sum::of(ir, value))
        };
        ir[written].kind == Kind::Phi
            && ir[written].block == Some(record.block)
            && ir.incoming(written).any(differs)
    }

    /// The indices of the assignments that are the last on some path to the instruction.
    fn reaching(&self, assignments: &[&Record]) -> Option<Vec<usize>> {
        let (ir, cfg) = (self.function.ir(), self.function.flow().cfg());
        let mut pending = vec![(ir[self.at].block?, ir.source.values[self.at].span.start)];
        let (mut seen, mut found) = (FxHashSet::default(), Vec::new());
        while let Some((block, end)) = pending.pop() {
            let before = assignments.partition_point(|it| (it.block, it.position) < (block, end));
            match before.checked_sub(1).filter(|&last| assignments[last].block == block) {
                Some(last) => found.push(last),
                None => {
                    let fresh = cfg.predecessors(block).iter().filter(|&&it| seen.insert(it));
                    pending.extend(fresh.map(|&it| (it, u32::MAX)));
                }
            }
            if seen.len() > MOST_BLOCKS {
                return None;
            }
        }
        Some(found)
    }

    /// Whether the value that a record assigns is computed on the instruction's line.
    fn is_on_line(&self, record: &Record) -> bool {
        let State::Holds { written, .. } = record.state else { return false };
        let step = self.nodes.location(self.function.ir(), written);
        step.zip(self.scope.location).is_some_and(|(step, here)| {
            (step.line, step.inlined_at) == (here.line, here.inlined_at)
        })
    }
}
