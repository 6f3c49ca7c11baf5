//! The hover of a memory instruction, or of a label with a MemoryPhi.

use memssa_analysis::mssa::{AccessId, Cause, Mode};

use super::Hover;
use crate::Markup;
use crate::function::FunctionView;
use crate::markup::Inline;

/// A huge `switch` gives a phi thousands of edges.
const MOST_EDGES: usize = 20;
const LONGEST_QUOTE: usize = 120;

pub(super) fn hover(function: &FunctionView<'_>, offset: usize) -> Option<Hover> {
    let access = function.access_at(offset)?;
    let mut text = Markup::default();
    text.paragraph([Inline::Strong(spelling(function, access))]);
    let span = if let Some(instruction) = function.ssa()[access].instruction() {
        describe_instruction(function, access, &mut text);
        crate::motion::describe_hoisting(function, instruction, &mut text);
        function.ir().source.values[instruction].span
    } else {
        describe_phi(function, access, &mut text);
        function.access_span(access)
    };
    Some(Hover { range: function.locate(span), text })
}

fn describe_instruction(
    function: &FunctionView<'_>,
    access: AccessId,
    text: &mut Markup,
) -> Option<()> {
    let defining = function.defining_access(access)?;
    let clobber = function.clobbers(Mode::Walker).get(access)?;
    let heading =
        |heading: &str, access| [heading.into()].into_iter().chain(reference(function, access));
    if clobber.access == defining {
        text.bullet(heading("Defining access and clobber: ", defining));
    } else {
        text.bullet(heading("Defining access: ", defining));
        text.bullet(heading("Clobber: ", clobber.access));
    }
    match clobber.cause {
        Cause::Clobbered { def, rule } => {
            if def != clobber.access {
                text.bullet(heading("On a path into it: ", def));
            }
            text.bullet(["Rule: ".into(), Inline::Code(rule.name().to_owned())]);
        }
        Cause::Constant(rule) => {
            text.bullet(["Rule: ".into(), Inline::Code(rule.name().to_owned())])
        }
        Cause::ReachedEntry => text.bullet(["No write in this function clobbers it.".into()]),
        Cause::OutOfBudget { .. } => {
            text.bullet(["LLVM stopped looking at its check limit.".into()])
        }
        _ => {}
    }
    Some(())
}

fn describe_phi(function: &FunctionView<'_>, phi: AccessId, text: &mut Markup) {
    let incoming = function.ssa()[phi].incoming();
    for &(block, access) in incoming.iter().take(MOST_EDGES) {
        let from = Inline::Code(format!("%{}", function.ir().blocks[block].name));
        text.bullet(
            ["From ".into(), from, ": ".into()].into_iter().chain(reference(function, access)),
        );
    }
    if incoming.len() > MOST_EDGES {
        text.bullet([Inline::Text(format!("and {} more edges", incoming.len() - MOST_EDGES))]);
    }
}

/// A link to an access, followed by its instruction.
fn reference(function: &FunctionView<'_>, access: AccessId) -> Vec<Inline> {
    let offset = function.access_range(access).start;
    let mut inlines = vec![Inline::Link { text: spelling(function, access), offset }];
    if access != AccessId::LIVE_ON_ENTRY {
        let line = function.item.document.line_number(offset) + 1;
        inlines.push(Inline::Text(format!(" on line {line}")));
    }
    if let Some(instruction) = function.ssa()[access].instruction() {
        let quote = function.text(function.first_line(instruction));
        inlines.extend([", ".into(), Inline::Code(shorten(quote))]);
    }
    inlines
}

fn spelling(function: &FunctionView<'_>, access: AccessId) -> String {
    shorten(&function.printer(Mode::Optimized).access(access).to_string())
}

fn shorten(text: &str) -> String {
    match text.char_indices().nth(LONGEST_QUOTE) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use expect_test::{Expect, expect};

    use crate::fixture::{DIAMOND, with_cursor};

    #[track_caller]
    fn check(text: &str, at: &str, expected: Expect) {
        let (document, cursor) = with_cursor(text, at);
        let link = |offset| format!("#{}", document.line_number(offset) + 1);
        let hover = document.hover(cursor).map(|hover| hover.text.to_markdown(link));
        expected.assert_eq(&hover.unwrap_or_else(|| "none".to_owned()));
    }

    #[test]
    fn a_load_names_its_clobber() {
        check(
            DIAMOND,
            "%x = lo$0ad",
            expect![[r#"
            **MemoryUse(3)**

            - Defining access and clobber: [3 = MemoryPhi({entry,1},{then,2})](#10) on line 10
            - On a path into it: [2 = MemoryDef(1)](#8) on line 8, `store i32 2, ptr @a`
            - Rule: `unknown`"#]],
        );
        check(
            DIAMOND,
            "%y = load i$032",
            expect![[r#"
            **MemoryUse(liveOnEntry)**

            - Defining access and clobber: [liveOnEntry](#3)
            - No write in this function clobbers it."#]],
        );
    }

    #[test]
    fn a_store_may_have_a_clobber_above_its_defining_access() {
        check(
            &DIAMOND.replace("2, ptr @a", "2, ptr @b"),
            "$0store i32 2",
            expect![[r#"
            **2 = MemoryDef(1)**

            - Defining access: [1 = MemoryDef(liveOnEntry)](#5) on line 5, `store i32 1, ptr @a`
            - Clobber: [liveOnEntry](#3)
            - No write in this function clobbers it."#]],
        );
    }

    #[test]
    fn a_phi_lists_its_edges() {
        check(
            DIAMOND,
            "jo$0in:",
            expect![[r#"
            **3 = MemoryPhi({entry,1},{then,2})**

            - From `%entry`: [1 = MemoryDef(liveOnEntry)](#5) on line 5, `store i32 1, ptr @a`
            - From `%then`: [2 = MemoryDef(1)](#8) on line 8, `store i32 2, ptr @a`"#]],
        );
    }

    #[test]
    fn what_has_no_access_has_no_hover() {
        check(DIAMOND, "$0ret", expect!["none"]);
        check(DIAMOND, "th$0en:", expect!["none"]);
    }
}
