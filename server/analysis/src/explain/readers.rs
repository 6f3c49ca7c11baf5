//! The reverse question. An access is a reader of a write if it reads, and has it among its writers.

use super::search::Step;
use super::writers::{Finding, Findings};
use super::{Dependence, Explainer, SEARCH_LIMIT};
use crate::alias::Iterations;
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
            if let Some(Finding::Writes(dependence)) = found.sum() {
                readers.push(Dependence { access, ..dependence });
            }
            if !outcome.is_complete {
                return Readers { readers, is_complete: false };
            }
        }
        Readers { readers, is_complete: true }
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
        may_read && !(is_use && self.alias.is_constant_load(reader).is_some())
    }
}
