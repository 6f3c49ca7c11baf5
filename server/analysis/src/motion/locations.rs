//! The questions of `memory`, asked of some bytes instead of a load or a store: a copy has two sets.

use ir_grammar::{Kind, ModRef, ValueId};

use super::context::Context;
use super::{Obstacle, Refusal};
use crate::alias::{Iterations, Location, Query, Rule};
use crate::explain::Screen;
use crate::mssa::AccessId;

/// How many accesses are examined in one search for a writer.
const SEARCH_LIMIT: u32 = 2000;

impl Context<'_> {
    /// The nearest instruction that may write `location` between `ceiling` and `reader`, which
    /// `ceiling` dominates.
    pub(super) fn writer_since(
        &mut self,
        reader: ValueId,
        location: Location,
        ceiling: AccessId,
    ) -> Result<Option<(ValueId, Rule)>, Refusal> {
        self.screened_writer(
            Query { instruction: reader, location: Some(location) },
            ceiling,
            |_| Screen::Examine,
        )
    }

    pub(super) fn screened_writer(
        &mut self,
        query: Query,
        ceiling: AccessId,
        screen: impl Fn(ValueId) -> Screen,
    ) -> Result<Option<(ValueId, Rule)>, Refusal> {
        let reader = query.instruction;
        self.spend(1, reader)?;
        let below = self.explainer.writer_below(query, ceiling, SEARCH_LIMIT, screen);
        self.spend(below.steps as usize, reader)?;
        if below.writer.is_none() && !below.is_complete {
            return Err(Obstacle::Limit.at(reader));
        }
        Ok(below.writer)
    }

    /// Whether the location lies in an alloca, and nothing has written it in that one's lifetime.
    pub(super) fn is_undefined_before(&mut self, instruction: ValueId, location: Location) -> bool {
        let (function, object) =
            (self.function, self.explainer.alias().underlying_object(location.pointer));
        let screen = |def| match function.intrinsic(def) {
            Some("lifetime.start" | "lifetime.end") if function.call_arguments(def) == [object] => {
                Screen::EndPath
            }
            _ => Screen::Examine,
        };
        let query = Query { instruction, location: Some(location) };
        matches!(function[object].kind, Kind::Alloca { .. })
            && self.screened_writer(query, AccessId::LIVE_ON_ENTRY, screen) == Ok(None)
    }

    /// The rule by which `other` may read or write the location, within one iteration.
    pub(super) fn touch(
        &mut self,
        other: ValueId,
        location: Location,
    ) -> Result<Option<Rule>, Refusal> {
        self.spend(1, other)?;
        if self.explainer.copies_argument(other, &location, Iterations::Same) {
            return Ok(Some(Rule::ReadByCall));
        }
        Ok(self
            .ssa
            .access(other)
            .and_then(|_| self.explainer.may_touch_bytes(other, location, ModRef::all())))
    }

    pub(super) fn calls_setjmp(&mut self) -> bool {
        self.explainer.calls_setjmp()
    }
}
