//! What LLVM would answer with `globals-aa`, while that is switched off.

use ir_grammar::{Function, GlobalKind, Linkage, ValueId};
use memssa_analysis::alias::Rule;
use memssa_analysis::explain::Standing;
use memssa_analysis::globals_aa::Finding;
use memssa_analysis::mssa::{AccessId, Cause, Clobber, Mode};
use memssa_document::FunctionView;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum WithGlobalsAa {
    /// The module is too large to be read for this answer.
    Unread,
    /// The instruction is a call that is found to touch no memory.
    NoAccess,
    /// LLVM's answer would be `access`, which is named as it is without the analysis.
    Clobber { access: AccessId, finding: Option<Finding>, is_doubtful: bool },
}

impl WithGlobalsAa {
    /// `None` if the answer would be the same.
    pub(super) fn of(
        function: &FunctionView<'_>,
        access: AccessId,
        answer: Clobber,
        standing: Standing,
    ) -> Option<Self> {
        let (document, ssa) = (function.item.document, function.ssa());
        let instruction = ssa[access].instruction()?;
        if document.settings.globals_aa
            || function.has_errors()
            || !may_matter(function.ir(), instruction, answer, standing)
        {
            return None;
        }
        let Some(other) = function.with_globals_aa() else { return Some(Self::Unread) };
        let Some(own) = other.ssa().access(instruction) else { return Some(Self::NoAccess) };
        let mode = if other.ssa()[own].is_use() { Mode::Optimized } else { Mode::Walker };
        let clobber = other.clobbers_unless(&document.cancellation, mode).get(own)?.access;
        // The analysis only takes Defs away, so each that is left has its like here.
        let access = match other.ssa()[clobber].instruction() {
            Some(writer) => ssa.access(writer)?,
            None if clobber == AccessId::LIVE_ON_ENTRY => clobber,
            None => ssa.phi(other.ssa().block(clobber))?,
        };
        if access == answer.access {
            return None;
        }
        let culprit = match answer.cause {
            Cause::Clobbered { def, .. } => ssa[def].instruction(),
            _ => None,
        };
        let finding = culprit.and_then(|it| Finding::of(other.ir(), other.flow(), it, instruction));
        Some(Self::Clobber { access, finding, is_doubtful: other.ir().globals_facts.is_doubtful })
    }
}

/// Spares most answers the reading of the whole module. Where no internal variable is at hand, the
/// analysis can only find that a callee writes nothing, which our summaries then have found too.
fn may_matter(ir: &Function, instruction: ValueId, answer: Clobber, standing: Standing) -> bool {
    let has_internal_variable = ir.globals.values().any(|global| {
        global.linkage == Linkage::Local
            && matches!(&global.kind, GlobalKind::Variable(it) if !it.is_constant)
    });
    ir.callee_prototype(instruction).is_some_and(|callee| callee.has_body)
        || answer.access != AccessId::LIVE_ON_ENTRY
            && (has_internal_variable
                || matches!(standing, Standing::Imprecise { rule: Rule::CalleeBody, .. }))
}
