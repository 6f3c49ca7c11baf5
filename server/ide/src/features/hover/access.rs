//! The hover of a memory instruction, or of a label with a MemoryPhi.

use memssa_analysis::mssa::AccessId;

use super::Hover;
use crate::Markup;
use crate::base::function::FunctionView;
use crate::base::markup::Inline;
use crate::features::explain::Length;

/// A huge `switch` gives a phi thousands of edges.
const MOST_EDGES: usize = 20;

pub(super) fn hover(function: &FunctionView<'_>, offset: usize) -> Option<Hover> {
    let access = function.access_at(offset)?;
    let Some(instruction) = function.ssa()[access].instruction() else {
        let text = describe_phi(function, access);
        return Some(Hover { range: function.access_range(access), text });
    };
    let text = function.explanation(access, instruction, Length::Glance);
    Some(Hover { range: function.locate(function.ir().source.values[instruction].span), text })
}

pub(crate) fn describe_phi(function: &FunctionView<'_>, phi: AccessId) -> Markup {
    let mut text = Markup::default();
    text.paragraph([Inline::Strong(function.spell(phi))]);
    let incoming = function.ssa()[phi].incoming();
    for &(block, access) in incoming.iter().take(MOST_EDGES) {
        let from = Inline::Code(format!("%{}", function.ir().blocks[block].name));
        text.bullet(["From ".into(), from, ": ".into()].into_iter().chain(function.cite(access)));
    }
    if incoming.len() > MOST_EDGES {
        text.bullet([Inline::Text(format!("and {} more edges", incoming.len() - MOST_EDGES))]);
    }
    text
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

                **2 writers**.

                - **must**: [1 = MemoryDef(liveOnEntry)](#5) on line 5, `store i32 1, ptr @a`  
                  It writes the same address, `@a`.
                - **must**: [2 = MemoryDef(1)](#8) on line 8, `store i32 2, ptr @a`  
                  It writes the same address, `@a`.

                **LLVM agrees**. The defining access and clobber is [3 = MemoryPhi({entry,1},{then,2})](#10) on line 10, because of [2 = MemoryDef(1)](#8) (rule `same-pointer`)."#]],
        );
        check(
            DIAMOND,
            "%y = load i$032",
            expect![[r#"
                **MemoryUse(liveOnEntry)**

                **No writer**: it can only see memory as the function found it.

                Passed 2 writes: 2 by `distinct-objects`.

                **LLVM agrees**. The defining access and clobber is [liveOnEntry](#3)."#]],
        );
    }

    #[test]
    fn a_store_may_have_a_clobber_above_its_defining_access() {
        check(
            &DIAMOND.replace("2, ptr @a", "2, ptr @b"),
            "$0store i32 2",
            expect![[r#"
                **2 = MemoryDef(1)**

                **No writer**: it can only overwrite memory as the function found it.

                Passed 1 write: 1 by `distinct-objects`.

                **LLVM agrees**. The defining access is [1 = MemoryDef(liveOnEntry)](#5), and its clobber [liveOnEntry](#3)."#]],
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
