//! Gathers what is known of a copy: each side's writers, and what the `memcpy` pass makes of it.

use ir_grammar::{Kind, ValueId};
use memssa_analysis::alias::underlying_object;
use memssa_analysis::explain::{Dependence, Explainer, Removal};
use memssa_analysis::motion::{CopyMove, CopyVerdict, Surroundings};
use memssa_analysis::semantics::Transfer;
use memssa_document::FunctionView;

use crate::explanation::{CopyExplanation, Related, Side};
impl CopyExplanation {
    pub(crate) fn of(
        function: &FunctionView<'_>,
        explainer: &mut Explainer<'_>,
        call: ValueId,
        removal: Option<&Removal>,
    ) -> Option<Self> {
        let transfer = Transfer::of(function.ir(), call)?;
        let surroundings = Surroundings {
            summaries: Some(function),
            cancellation: function.item.document.cancellation.clone(),
            ..Surroundings::default()
        };
        let judge =
            |it| CopyVerdict::of(&surroundings, function.ir(), function.flow(), function.ssa(), it);
        let keeper = match removal {
            Some(Removal::Kept { refusal, .. }) => Some(refusal.blocker),
            _ => None,
        };
        let reader = keeper.filter(|&it| it != call && function.ir().call(it).is_some());
        let reader_move = reader.and_then(|reader| match judge(reader)? {
            CopyVerdict::Moves(CopyMove { action, origin, .. }) if origin == call => {
                Some((reader, action))
            }
            _ => None,
        });
        let [destination, source] = [0, 1].map(|index| side(function, explainer, call, index));
        Some(Self {
            transfer,
            source,
            destination,
            verdict: keeper.and_then(|_| judge(call)),
            reader_move,
        })
    }

    pub(crate) fn legal_move(&self) -> Option<CopyMove> {
        if let Some(CopyVerdict::Moves(found)) = self.verdict { Some(found) } else { None }
    }
}

fn side(
    function: &FunctionView<'_>,
    explainer: &mut Explainer<'_>,
    call: ValueId,
    index: usize,
) -> Side {
    let (ir, found) = (function.ir(), explainer.writers_of_argument(call, index));
    let relate = |&it: &Dependence| Related::writer(function, explainer, it, call);
    let object = underlying_object(ir, ir.operands(call)[index]);
    Side {
        writers: found.writers.iter().filter_map(relate).collect(),
        reaches_entry: found.reaches_entry,
        is_local: matches!(ir[object].kind, Kind::Alloca { .. }),
        is_complete: found.is_complete && !ir.globals_facts.is_doubtful,
    }
}
