//! The annotations that `opt` prints for a function.

use ir_grammar::{TokenKind, tokens};
use memssa_analysis::mssa::Printer;
use memssa_document::{Analysis, ItemRef};

use super::runs::Printing;
use super::spelling::Numbering;

/// What only the analyses of types and of scopes read.
const TAGS: [&str; 3] = ["!tbaa", "!alias.scope", "!noalias"];

/// One for each access, in the order of the text. `None` if the work was cancelled.
pub(super) fn annotations(definition: ItemRef<'_>, printing: Printing) -> Option<Vec<String>> {
    let mut text = definition.text().to_owned();
    let attachments = tokens(definition.text()).filter(|it| it.kind == TokenKind::MetadataName);
    for tag in
        attachments.filter(|it| printing.is_basic && TAGS.contains(&it.text(definition.text())))
    {
        // An attachment of an unknown kind says nothing.
        text.replace_range(tag.span.range().start + 1..tag.span.range().start + 2, "_");
    }
    let part = definition.part();
    let globals_aa = if printing.has_globals_aa { Some(part.globals_aa()?) } else { None };
    let analysis = Analysis::new(&text, &part, printing.check_limit, globals_aa.as_deref());
    let clobbers = analysis.clobbers_unless(&definition.document.cancellation, printing.mode);
    let printer = Printer::new(analysis.ir(), analysis.ssa(), clobbers);
    let numbering = Numbering::new(analysis.ir());
    let spell = |access| numbering.in_annotation(&printer.annotation(access).to_string());
    (!definition.document.is_cancelled()).then(|| analysis.ssa().accesses().map(spell).collect())
}
