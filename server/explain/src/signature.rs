//! What must stay the same while a module is reduced.

use memssa_analysis::explain::Standing;
use memssa_analysis::mssa::AccessId;
use memssa_document::FunctionView;

use crate::{Depth, Explanation};

/// LLVM's answer and its standing in words that hold no number or name, such as
/// `load, clobbered by MemoryPhi: gave-up (nested-phis)`. `None` for a phi, or if there are errors.
pub fn answer_signature(function: &FunctionView<'_>, access: AccessId) -> Option<String> {
    let (ir, ssa) = (function.ir(), function.ssa());
    if function.has_errors() || !function.flow().dominators().is_reachable(ssa.block(access)) {
        return None;
    }
    let explanation = Explanation::of(function, &mut function.explainer(), access, Depth::Writers)?;
    let answer = explanation.llvm?;
    let opcode = |instruction| function.text(ir.source.values[instruction].opcode);
    let clobber = match ssa[answer.clobber.access].instruction() {
        _ if answer.clobber.access == AccessId::LIVE_ON_ENTRY => "liveOnEntry",
        Some(instruction) => opcode(instruction),
        None => "MemoryPhi",
    };
    let cause = match answer.standing {
        Standing::GaveUp { limit, .. } => format!(" ({})", limit.name()),
        Standing::Unsound { flaw, .. } => format!(" ({})", flaw.name()),
        Standing::Imprecise { rule, .. } => format!(" ({})", rule.name()),
        Standing::Agrees | Standing::Unjudged => String::new(),
    };
    let (own, standing) = (opcode(explanation.instruction), answer.standing.name());
    Some(format!("{own}, clobbered by {clobber}: {standing}{cause}"))
}
