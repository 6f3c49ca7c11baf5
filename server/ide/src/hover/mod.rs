//! Hovers. Each kind of thing under the cursor has a module.

mod access;
mod effects;
mod metadata;
mod name;
#[cfg(test)]
mod name_tests;

use std::ops::Range;

use memssa_document::{Document, FunctionView, Markup};
use memssa_explain::describe_dumped_phi;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hover {
    /// What the hover is about.
    pub range: Range<usize>,
    pub text: Markup,
}

/// The use of a name shows its definition. The rest of an instruction shows its access.
pub fn hover(document: &Document, offset: usize) -> Option<Hover> {
    let symbol = document.symbol_at(offset);
    let of_name = || name::hover(symbol.as_ref()?);
    let of_access = || {
        let function = document.function_at(offset)?;
        dumped_phi(&function, offset).or_else(|| access::hover(&function, offset))
    };
    if symbol.as_ref().is_some_and(|it| it.mention.is_definition) {
        of_access().or_else(of_name)
    } else {
        of_name().or_else(of_access)
    }
}

fn dumped_phi(function: &FunctionView<'_>, offset: usize) -> Option<Hover> {
    let range = function.locate(function.place_span(function.dumped_phi_at(offset)?.place));
    Some(Hover { range, text: describe_dumped_phi(function, offset)? })
}
