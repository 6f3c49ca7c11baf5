//! The search up from a write, for proof that its bytes are there already.
//!
//! Such a write changes nothing, so any number of them can go at once.

use ir_grammar::{Function, FunctionFlags, Kind, Type, ValueId};

use super::write::{Write, is_copy, is_memset};
use crate::alias::{Iterations, Query, Rule};
use crate::explain::Explainer;
use crate::explain::search::{State, Step};
use crate::mssa::AccessId;
use crate::semantics;

/// How many accesses are examined for one write.
const MOST_STEPS: u32 = 500;

/// What a store or a memset leaves in memory.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Contents {
    /// The same in every byte.
    Filled(u8),
    FilledWith(ValueId),
    Value(ValueId),
}

impl Contents {
    fn of(function: &Function, write: ValueId) -> Option<Self> {
        if is_copy(function, write) || semantics::is_volatile(function, write) {
            return None;
        }
        let is_memset = is_memset(function, write);
        let value = function.operands(write)[usize::from(is_memset)];
        Some(match repeated_byte(function, value) {
            Some(byte) => Self::Filled(byte),
            None if is_memset => Self::FilledWith(value),
            None => Self::Value(value),
        })
    }
}

/// An aggregate has none, since its padding is left undefined.
fn repeated_byte(function: &Function, value: ValueId) -> Option<u8> {
    match function[value].ty {
        Type::Pointer(0) if function[value].kind == Kind::Null => Some(0),
        Type::Integer(width) if width.is_multiple_of(8) => {
            let bytes = function.unsigned(value)?.to_le_bytes();
            bytes[..width as usize / 8].iter().all(|&it| it == bytes[0]).then_some(bytes[0])
        }
        _ => None,
    }
}

impl Explainer<'_> {
    /// The writes, allocations or load which show, on every path, that `write` changes nothing.
    pub(super) fn sources_of_contents(&mut self, write: &Write) -> Option<Vec<ValueId>> {
        let Self { function, ssa, .. } = *self;
        let contents = Contents::of(function, write.instruction)?;
        // After a `longjmp`, the memory may hold what no path shows.
        if self.calls_setjmp() {
            return None;
        }
        let load = self.load_of_same_address(write, contents);
        let ceiling = match load {
            Some(load) => ssa[ssa.access(load)?].defining()?,
            None => AccessId::LIVE_ON_ENTRY,
        };
        let query = Query { instruction: write.instruction, location: Some(write.location) };
        let (mut sources, mut is_changed) = (Vec::from_iter(load), false);
        self.steps_left = MOST_STEPS;
        let outcome = self.search_for(query, ceiling, |this, _, upper, state| {
            let step = this.keeps_contents(write, contents, upper, state);
            match step {
                Step::EndPath if !sources.contains(&upper) => sources.push(upper),
                Step::EndSearch => is_changed = true,
                Step::EndPath | Step::Continue => {}
            }
            step
        });
        self.loop_cache.steps += (MOST_STEPS - self.steps_left) as usize;
        let is_proved = outcome.is_complete && (load.is_some() || !outcome.reaches_entry);
        (is_proved && !is_changed && !sources.is_empty()).then_some(sources)
    }

    fn load_of_same_address(&mut self, write: &Write, contents: Contents) -> Option<ValueId> {
        let Self { function, ssa, .. } = *self;
        let Contents::Value(load) = contents else { return None };
        let Kind::Load(_) = function[load].kind else { return None };
        let offset =
            self.offset(function.operands(load)[0], write.location.pointer, Iterations::Same);
        (offset == Some(0) && ssa[ssa.access(load)?].is_use()).then_some(load)
    }

    /// Ends the path if `upper` leaves the contents in all the bytes, and the search if it may leave
    /// others in any.
    fn keeps_contents(
        &mut self,
        write: &Write,
        contents: Contents,
        upper: ValueId,
        state: &State,
    ) -> Step {
        let function = self.function;
        if upper == write.instruction {
            return Step::Continue;
        }
        if state.query.location.is_some_and(|it| self.alias.underlying_object(it.pointer) == upper)
        {
            let is_same = contents == Contents::Filled(0)
                && semantics::call_flags(function, upper).contains(FunctionFlags::ZEROES)
                && !self.alias.may_vary(upper, state.apart.values);
            return if is_same { Step::EndPath } else { Step::EndSearch };
        }
        let verdict = self.clobbers(upper, &state.query, state.apart);
        if !verdict.clobbers && verdict.rule != Rule::EquivalentBody {
            return Step::Continue;
        }
        let (Some(other), Some(location)) = (self.write(upper), state.query.location) else {
            return Step::EndSearch;
        };
        // The scopes span all iterations that were crossed, whether or not the address does.
        let is_same = Contents::of(function, upper) == Some(contents)
            && other.check_removable(function).is_ok()
            && match contents {
                Contents::Filled(_) => true,
                Contents::FilledWith(value) | Contents::Value(value) => {
                    !self.alias.may_vary(value, state.apart.scopes)
                }
            };
        if !is_same || location.offset != 0 {
            return Step::EndSearch;
        }
        // A length that is no constant is not translated along with the address.
        let at = if write.length.is_some() { state.apart.values } else { state.apart.scopes };
        let object = self.alias.underlying_object(location.pointer);
        let shared = self.shared_bytes(&Write { location, object, ..*write }, &other, at);
        let covers = shared.is_some_and(|it| it.start <= 0 && it.end >= write.bytes().end);
        match contents {
            _ if covers => Step::EndPath,
            Contents::Value(_) => Step::EndSearch,
            Contents::Filled(_) | Contents::FilledWith(_) => Step::Continue,
        }
    }
}
