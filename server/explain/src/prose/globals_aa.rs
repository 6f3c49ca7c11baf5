//! How `globals-aa` would change LLVM's answer. Each sentence follows another, so it starts with a space.

use ir_grammar::{Linkage, ValueId};
use memssa_analysis::alias::{Missing, Rule};
use memssa_analysis::globals_aa::Finding;
use memssa_document::markup::{Inline, code, compose, words};

use super::Prose;
use crate::Explanation;
use crate::globals_aa::WithGlobalsAa;

impl Prose<'_, '_> {
    /// `None` unless it is known to change the answer.
    pub(super) fn with_globals_aa(&self, explanation: &Explanation) -> Option<Vec<Inline>> {
        let change = match explanation.llvm.as_ref()?.with_globals_aa? {
            WithGlobalsAa::Unread => return None,
            WithGlobalsAa::NoAccess => words("this call touches no memory"),
            WithGlobalsAa::Clobber { access, finding, is_doubtful } => {
                let reason = match finding {
                    _ if is_doubtful => words(", perhaps through a flaw of that analysis"),
                    Some(finding) => compose(": {}", [self.finding(finding)]),
                    None => Vec::new(),
                };
                compose("the clobber is {}{}", [self.clobber(access), reason])
            }
        };
        Some(compose(" With `globals-aa`, as at `-O2`, {}.", [change]))
    }

    /// For a module that was not read, where a writer hangs on an internal global.
    pub(super) fn globals_aa_unread(&self, explanation: &Explanation) -> Option<Vec<Inline>> {
        let is_internal = |object| {
            self.function.ir().global(object).is_some_and(|it| it.linkage == Linkage::Local)
        };
        let hangs_on_global = |rule| match rule {
            Rule::Reachable(object) => is_internal(object),
            Rule::Unknown(Missing::Identity(first, second)) => {
                is_internal(first) || is_internal(second)
            }
            _ => false,
        };
        let may_differ = explanation.llvm.as_ref()?.with_globals_aa? == WithGlobalsAa::Unread
            && explanation.writers.iter().any(|it| hangs_on_global(it.dependence.rule));
        may_differ.then(|| {
            compose(
                " At `-O2`, `globals-aa` may know more of an internal global: try `--globals-aa`.",
                [],
            )
        })
    }

    fn finding(&self, finding: Finding) -> Vec<Inline> {
        let never_taken = |variable: ValueId| {
            let name = self.function.ir().global(variable).map(|it| format!("@{}", it.name));
            compose("the address of {} is never taken", [code(name.unwrap_or_default())])
        };
        match finding {
            Finding::WritesNothing(call) => compose("{} writes nothing", [self.callee_name(call)]),
            Finding::Unescaped(variable) => never_taken(variable),
            Finding::Untouched { variable, call } => compose(
                "{}, and {} does not write it",
                [never_taken(variable), self.callee_name(call)],
            ),
            Finding::OwnedAllocations => {
                words("two internal variables each hold the only pointer to their allocation")
            }
        }
    }
}
