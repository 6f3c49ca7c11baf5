//! What an access depends on in one version.
//!
//! A callee is known by its attributes alone, as the passes know it. With its body in view, the
//! pass that infers those attributes would seem to change nothing.

use ir_grammar::ValueId;
use memssa_analysis::cfg::LoopId;
use memssa_analysis::explain::{Explainer, HoistVerdict, LoopRead};
use memssa_analysis::mssa::AccessId;
use memssa_document::FunctionView;
use memssa_explain::llvm_answer;

#[derive(Default)]
pub(super) struct Dependence {
    /// For a read whose address does not vary in its loop. Only that loop's writers count then.
    pub(super) verdict: Option<(LoopId, HoistVerdict)>,
    pub(super) writers: Vec<ValueId>,
    /// Those of the writers by which its loop really updates it.
    pub(super) updaters: Vec<ValueId>,
    pub(super) is_complete: bool,
    /// LLVM's answer.
    pub(super) clobber: Option<AccessId>,
}

pub(super) fn explainer<'v>(version: &'v FunctionView<'_>) -> Explainer<'v> {
    Explainer::new(version.ir(), version.flow(), version.ssa())
}

impl Dependence {
    pub(super) fn of(
        version: &FunctionView<'_>,
        explainer: &mut Explainer<'_>,
        instruction: ValueId,
    ) -> Dependence {
        let Some(access) = version.ssa().access(instruction) else { return Dependence::default() };
        let in_loop = LoopRead::of(explainer, access).filter(LoopRead::has_invariant_address);
        let (writers, is_complete) = match &in_loop {
            Some(in_loop) => {
                (in_loop.writers(explainer, instruction), in_loop.verdict != HoistVerdict::Unknown)
            }
            None => {
                let found = explainer.writers(access);
                let writers =
                    found.writers.iter().filter_map(|it| version.ssa()[it.access].instruction());
                (writers.collect(), found.is_complete)
            }
        };
        let updated = in_loop.as_ref().filter(|it| it.verdict == HoistVerdict::Updated);
        Dependence {
            updaters: updated.map_or(Vec::new(), |it| it.updaters(explainer, instruction)),
            verdict: in_loop.map(|it| (it.id, it.verdict)),
            writers,
            is_complete,
            ..Dependence::by_llvm(version, instruction)
        }
    }

    pub(super) fn by_llvm(version: &FunctionView<'_>, instruction: ValueId) -> Dependence {
        let answer = version.ssa().access(instruction).and_then(|it| llvm_answer(version, it));
        Dependence { clobber: answer.map(|it| it.access), ..Dependence::default() }
    }

    /// Whether LLVM's answer keeps the read in its loop.
    pub(super) fn is_clobbered_in_loop(&self, version: &FunctionView<'_>) -> Option<bool> {
        let ((id, _), clobber) = self.verdict.zip(self.clobber)?;
        let is_inside = || version.flow().loops().contains(id, version.ssa().block(clobber));
        Some(clobber != AccessId::LIVE_ON_ENTRY && is_inside())
    }
}
