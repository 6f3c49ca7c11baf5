//! How an access stands in a function whose comments are a dump of its MemorySSA.

use memssa_analysis::dump::{Difference, Form, Target};
use memssa_analysis::mssa::AccessId;
use memssa_document::markup::{Inline, capitalized, code, compose};
use memssa_document::{DumpRemark, FunctionView, Markup};

/// A huge `switch` gives a phi thousands.
const MOST_INPUTS: usize = 20;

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

/// The phi that a dump gives the label at `offset`, with its inputs there and what is wrong with it.
pub fn describe_dumped_phi(function: &FunctionView<'_>, offset: usize) -> Option<Markup> {
    let (phi, dump) = (function.dumped_phi_at(offset)?, function.dump()?);
    let mut text = Markup::default();
    text.paragraph([
        Inline::Strong(format!("{} = MemoryPhi", function.text(phi.number))),
        ", as the dump has it".into(),
    ]);
    for input in phi.operands.iter().take(MOST_INPUTS) {
        let from = code(input.edge.map_or("", |it| function.text(it.0)));
        let name = function.text(input.span);
        let state = match function.target_range(input.target) {
            Some(range) if input.target != Target::LiveOnEntry => {
                let line = function.item.document.line_number(range.start) + 1;
                Inline::Link { text: format!("{name} on line {line}"), offset: range.start }
            }
            _ => name.into(),
        };
        text.bullet(compose("From {}: {}", [from, vec![state]]));
    }
    if phi.operands.len() > MOST_INPUTS {
        text.bullet([format!("and {} more edges", phi.operands.len() - MOST_INPUTS).into()]);
    }
    if let Some(&difference) = function.dump_differences().iter().find(|it| it.place == phi.place) {
        let remark = DumpRemark::new(function, &dump, difference).inlines(function);
        text.paragraph(capitalized(compose("{}.", [remark])));
    }
    Some(text)
}
