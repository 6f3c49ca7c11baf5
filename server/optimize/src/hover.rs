//! What the hover of a read in a loop says about hoisting it.

use ir_grammar::ValueId;
use memssa_analysis::motion::{Action, Attempt, Editor, Landmark};
use memssa_analysis::mssa::{Clobbers, MemorySsa, Mode, Printer};
use memssa_document::markup::Inline;
use memssa_document::{FunctionView, Markup};

use super::CrossReferences;
use super::rewrite::{Numbers, relabelled};

const MOST_CHANGES: usize = 5;
const LONGEST_ANNOTATION: usize = 80;

/// For a read that nothing holds in its loop. Of any other, the explanation says what does.
pub fn describe_hoisting(function: &FunctionView<'_>, instruction: ValueId, text: &mut Markup) {
    let ir = function.ir();
    let attempts =
        super::attempts(function, &[Action::Hoist], Some(instruction)).unwrap_or_default();
    let Some(Attempt { outcome: Ok(planned), .. }) = attempts.first() else { return };
    let mut words = vec![Inline::Strong("Can be hoisted".to_owned())];
    if let Landmark::Block(header) = planned.landmark() {
        let offset = function.locate(ir.source.labels[header]).start;
        words.push(" out of the loop at ".into());
        words.push(Inline::Link { text: format!("%{}", ir.blocks[header].name), offset });
    }
    let mut editor = Editor::new(ir.clone());
    editor.apply([planned]);

    let kept = editor.function().attachments(instruction);
    let lost =
        ir.attachments(instruction).iter().filter(|old| kept.iter().all(|it| it.span != old.span));
    for (index, attachment) in lost.enumerate() {
        words.push(if index == 0 { ", without " } else { ", " }.into());
        words.push(Inline::Code(function.text(attachment.span)[1..].trim().to_owned()));
    }
    if !function.is_small() {
        return text.paragraph(words.into_iter().chain([".".into()]));
    }
    let changes = changed_annotations(function, &editor);
    words.push(
        if changes.is_empty() { ". No annotation would change." } else { ". That would change:" }
            .into(),
    );
    text.paragraph(words);
    let more = changes.len().saturating_sub(MOST_CHANGES);
    changes.into_iter().take(MOST_CHANGES).for_each(|change| text.bullet(change));
    if more > 0 {
        text.bullet([Inline::Text(format!("and {more} more"))]);
    }
}

/// Compares with a graph that is built afresh, since that is what the hints would show.
fn changed_annotations(function: &FunctionView<'_>, editor: &Editor) -> Vec<Vec<Inline>> {
    let (flow, document) = (editor.flow(), function.item.document);
    let numbers = CrossReferences::of(document).numbers(function).unwrap_or(Numbers::Kept);
    let moved = &*relabelled(function, editor, numbers);
    let ssa = MemorySsa::new(moved, flow);
    let (limit, cancellation) = (document.settings.check_limit, &document.cancellation);
    let clobbers =
        Clobbers::unless_cancelled(moved, flow, &ssa, Mode::Optimized, limit, cancellation);
    let Some(clobbers) = clobbers else { return Vec::new() };
    let (before, after) = (function.printer(Mode::Optimized), Printer::new(moved, &ssa, &clobbers));
    let quote = |annotation: String| match annotation.char_indices().nth(LONGEST_ANNOTATION) {
        Some((end, _)) => Inline::Code(format!("{}…", &annotation[..end])),
        None => Inline::Code(annotation),
    };
    let change = |old| {
        let new = match function.ssa()[old].instruction() {
            Some(instruction) => ssa.access(instruction),
            None => ssa.phi(function.ssa().block(old)),
        };
        let [old_text, new_text] = [before.access(old).to_string(), after.access(new?).to_string()];
        (old_text != new_text).then(|| {
            let offset = function.access_range(old).start;
            let place =
                Inline::Link { text: format!("line {}", document.line_number(offset) + 1), offset };
            vec![place, ": ".into(), quote(old_text), " to ".into(), quote(new_text)]
        })
    };
    function.ssa().accesses().filter_map(change).collect()
}
