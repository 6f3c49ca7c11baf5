//! The hover of a memory instruction, or of a label with a MemoryPhi.

use memssa_analysis::explain::HoistVerdict;
use memssa_analysis::mssa::AccessId;
use memssa_document::markup::{Inline, compose, series, words};
use memssa_document::{FunctionView, Markup};
use memssa_explain::{Depth, Explanation, Prose, describe_phi};
use memssa_optimize::describe_hoisting;
use memssa_pipeline::describe_last_change;

use super::Hover;

const MOST_USERS: usize = 5;

pub(super) fn hover(function: &FunctionView<'_>, offset: usize) -> Option<Hover> {
    let access = function.access_at(offset)?;
    let Some(instruction) = function.ssa()[access].instruction() else {
        let text = describe_phi(function, access, false);
        return Some(Hover { range: function.access_range(access), text });
    };
    let depth = Depth::at_a_glance(function);
    let explanation = Explanation::of(function, &mut function.explainer(), access, depth)?;
    let mut text = Prose::new(function).glance(&explanation);
    if explanation.in_loop.is_some_and(|it| it.verdict == HoistVerdict::Free) {
        describe_hoisting(function, instruction, &mut text);
    }
    describe_users(function, access, &mut text);
    describe_last_change(function, instruction, &mut text);
    Some(Hover { range: function.locate(function.ir().source.values[instruction].span), text })
}

fn describe_users(function: &FunctionView<'_>, access: AccessId, text: &mut Markup) {
    let users = memssa_explain::users(function, access);
    let link = |&user: &AccessId| {
        let (line, offset) = (function.line_of(user), function.access_range(user).start);
        vec![Inline::Link { text: format!("line {line}"), offset }]
    };
    let mut links = Vec::from_iter(users.iter().take(MOST_USERS).map(link));
    if users.len() > MOST_USERS {
        links.push(words(format!("{} more", users.len() - MOST_USERS)));
    }
    if !links.is_empty() {
        text.paragraph(compose("In MemorySSA it is used by {}.", [series(links, "and")]));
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
        let hover =
            crate::hover::hover(&document, cursor).map(|hover| hover.text.to_markdown(link));
        expected.assert_eq(&hover.unwrap_or_else(|| "none".to_owned()));
    }

    #[test]
    fn a_load_names_its_clobber() {
        check(
            DIAMOND,
            "%x = lo$0ad",
            expect![[r#"
                **MemoryUse(3)**, clobbered by [3 = MemoryPhi](#10). `@a` ([line 11](#11)) has **2 certain writers**.

                `store i32 1, ptr @a` ([line 5](#5)), and 1 more like it: it writes these very bytes.

                **LLVM 22 agrees** with memssa's writers."#]],
        );
        check(
            DIAMOND,
            "%y = load i$032",
            expect![[r#"
                **MemoryUse(liveOnEntry)**, clobbered by [liveOnEntry](#3). `@b` ([line 12](#12)) has **no writer**: it can only see memory as the function found it.

                **LLVM 22 agrees** with memssa's writers."#]],
        );
    }

    #[test]
    fn a_store_may_have_a_clobber_above_its_defining_access() {
        check(
            &DIAMOND.replace("2, ptr @a", "2, ptr @b"),
            "$0store i32 2",
            expect![[r#"
                **2 = MemoryDef(1)**, clobbered by [liveOnEntry](#3). `store i32 2, ptr @b` ([line 8](#8)) is **kept**: `%x = load i32, ptr @b` ([line 11](#11)) reads it.

                **LLVM 22 agrees** with memssa's writers.

                In MemorySSA it is used by [line 10](#10)."#]],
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
