//! The reverse question. An access is a reader of a write if it reads, has it among its writers,
//! and is met by the search down from the write before that is overwritten.

use ir_grammar::ValueId;

use super::search::Step;
use super::writers::{Finding, Findings};
use super::{Dependence, Explainer, SEARCH_LIMIT};
use crate::alias::{Iterations, Rule};
use crate::mssa::{Access, AccessId};

/// How many searches' worth of steps all the readers of one write may take.
const SEARCHES: u32 = 8;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Readers {
    /// In the order of the text.
    pub readers: Vec<Dependence>,
    /// If not, any later access may be a reader too.
    pub is_complete: bool,
}

impl Explainer<'_> {
    /// Only a Def has any. What is read after the function has returned is not counted.
    pub fn readers(&mut self, write: AccessId) -> Readers {
        let ssa = self.ssa;
        let mut readers = Vec::new();
        if !matches!(ssa[write], Access::Def { .. }) {
            return Readers { readers, is_complete: true };
        }
        self.steps_left = SEARCHES * SEARCH_LIMIT;
        for access in ssa.accesses() {
            if !self.may_read(access, write) {
                continue;
            }
            let (dependence, is_complete) = self.dependence_on(access, write);
            readers.extend(dependence.map(|it| Dependence { access, ..it }));
            if !is_complete {
                return Readers { readers, is_complete };
            }
        }
        Readers { readers, is_complete: true }
    }

    /// What `write` is to an access as its writer, and whether the search came to its end.
    fn dependence_on(&mut self, access: AccessId, write: AccessId) -> (Option<Dependence>, bool) {
        let mut found = Findings::default();
        let outcome =
            self.search(access, AccessId::LIVE_ON_ENTRY, |this, def, instruction, state| {
                if def != write {
                    return if this.hides(instruction, state) {
                        Step::EndPath
                    } else {
                        Step::Continue
                    };
                }
                let (finding, step) = this.examine(def, instruction, state);
                found.add(finding);
                if found.is_final() { Step::EndSearch } else { step }
            });
        match found.sum() {
            Some(Finding::Writes(dependence)) => (Some(dependence), outcome.is_complete),
            Some(Finding::Passed(..)) | None => (None, outcome.is_complete),
        }
    }

    /// Whether a load is apart from a write on every path, once its address is followed through phis.
    pub(super) fn never_sees(&mut self, load: ValueId, writer: ValueId) -> bool {
        const MOST_STEPS: u32 = 200;
        let Self { function, ssa, .. } = *self;
        let (Some(access), Some(write)) = (ssa.access(load), ssa.access(writer)) else {
            return false;
        };
        if !ssa[access].is_use() || function.call(load).is_some() {
            return false;
        }
        let (steps_left, mut may_see) =
            (std::mem::replace(&mut self.steps_left, MOST_STEPS), false);
        let outcome =
            self.search(access, AccessId::LIVE_ON_ENTRY, |this, def, instruction, state| {
                if def != write {
                    return if this.hides(instruction, state) {
                        Step::EndPath
                    } else {
                        Step::Continue
                    };
                }
                let verdict = this.clobbers(instruction, &state.query, state.apart);
                may_see = verdict.clobbers || verdict.rule == Rule::EquivalentBody;
                if may_see { Step::EndSearch } else { Step::Continue }
            });
        self.steps_left = steps_left;
        outcome.is_complete && !may_see
    }

    /// Whether an access would be a reader of `write`, if that is among its writers.
    ///
    /// So the readers of all writes take one search for each access, not one for each pair.
    pub fn may_read(&mut self, access: AccessId, write: AccessId) -> bool {
        let ssa = self.ssa;
        let Some((reader, writer)) = ssa[access].instruction().zip(ssa[write].instruction()) else {
            return false;
        };
        self.alias.forget_questions();
        let is_use = ssa[access].is_use();
        let may_read = is_use && self.alias.is_local_object(writer)
            || self.alias.may_read(reader, writer, Iterations::Across).clobbers;
        may_read
            && !(is_use && self.alias.is_constant_load(reader).is_some())
            && !self.is_hidden_from(writer, reader)
    }
}
