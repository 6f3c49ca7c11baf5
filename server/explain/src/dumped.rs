//! How an access stands in a function whose comments are a dump of its MemorySSA.

use memssa_analysis::dump::{Difference, Form, Target};
use memssa_analysis::mssa::AccessId;
use memssa_document::FunctionView;

pub(crate) struct Dumped {
    /// How its own annotation differs from a fresh one.
    pub(crate) difference: Option<Difference>,
    /// The first error on another line of the function.
    pub(crate) error_elsewhere: Option<Difference>,
    /// Whether the dump is sound and gives the fresh answer, so that a judgement of that holds for it.
    pub(crate) is_fresh: bool,
}

impl Dumped {
    /// `fresh` is the clobber in a fresh MemorySSA.
    pub(crate) fn of(
        function: &FunctionView<'_>,
        access: AccessId,
        fresh: Option<AccessId>,
    ) -> Option<Dumped> {
        let annotation = function.annotation(access);
        if annotation.is_none() && !function.dump()?.is_whole {
            return None;
        }
        let (place, differences) = (function.place(access), function.dump_differences());
        let difference = differences.iter().copied().find(|it| it.place == place);
        let error_elsewhere =
            differences.iter().copied().find(|it| it.place != place && it.fault.is_wrong());
        let answer = annotation.and_then(|it| {
            let operand = it.operands.first().filter(|_| it.form == Form::Use);
            Some(it.clobber.or(it.cached).or(operand.copied())?.target)
        });
        let fresh = fresh.map(|it| match it {
            AccessId::LIVE_ON_ENTRY => Target::LiveOnEntry,
            _ => Target::Access(function.place(it)),
        });
        let is_sound = difference.is_none() && error_elsewhere.is_none();
        Some(Dumped {
            difference,
            error_elsewhere,
            is_fresh: is_sound && answer.is_some() && answer == fresh,
        })
    }
}
