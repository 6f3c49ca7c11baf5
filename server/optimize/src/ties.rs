//! The ways in which text anywhere in a document can depend on the inside of a function.

use ir_grammar::{Identifier, Token, has_typed_pointers, tokens};
use memssa_document::{Document, FunctionView};
use rustc_hash::FxHashSet;

use super::rewrite::Numbers;

#[derive(Default)]
pub(super) struct CrossReferences {
    /// The functions of which a `blockaddress` names a block by its number.
    addressed: FxHashSet<Identifier>,
    /// A `uselistorder` counts the uses of a value.
    has_use_lists: bool,
}

impl CrossReferences {
    pub(super) fn of(document: &Document) -> CrossReferences {
        let mut ties = CrossReferences::default();
        for text in document.texts_with_ties() {
            let name = |token: Token| Some(Identifier::from_spelling(token.text(text).get(1..)?));
            let mut tokens = tokens(text);
            while let Some(token) = tokens.next() {
                ties.has_use_lists |=
                    token.is_word(text, "uselistorder") || token.is_word(text, "uselistorder_bb");
                // The name of the function follows a bracket, and that of the block a comma.
                if token.is_word(text, "blockaddress")
                    && let Some(function) = tokens.nth(1).and_then(name)
                    && let Some(Identifier::Number(_)) = tokens.nth(1).and_then(name)
                {
                    ties.addressed.insert(function);
                }
            }
        }
        ties
    }

    /// How a function's values may be renumbered, or why its text must stay as it is.
    pub(super) fn numbers(&self, function: &FunctionView<'_>) -> Result<Numbers, String> {
        let is_addressed =
            function.ir().name.as_ref().is_some_and(|it| self.addressed.contains(it));
        let reason = match (is_addressed, has_typed_pointers(function.item.text())) {
            _ if self.has_use_lists => {
                "the file has `uselistorder` directives, which a move could make wrong"
            }
            (false, false) => return Ok(Numbers::Ascending),
            (false, true) => return Ok(Numbers::Consecutive),
            (true, false) => return Ok(Numbers::Kept),
            (true, true) => {
                "a `blockaddress` names a block by its number, which a move would change in IR this old"
            }
        };
        Err(reason.to_owned())
    }
}
