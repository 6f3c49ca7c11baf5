//! Hovers. Each kind of thing under the cursor has a module.

mod access;
mod effects;
mod metadata;
mod name;
#[cfg(test)]
mod name_tests;

use std::ops::Range;

use crate::{Document, Markup};

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Hover {
    /// What the hover is about.
    pub range: Range<usize>,
    pub text: Markup,
}

impl Document {
    /// The use of a name shows its definition. The rest of an instruction shows its access.
    pub fn hover(&self, offset: usize) -> Option<Hover> {
        let symbol = self.symbol_at(offset);
        let of_name = || name::hover(symbol.as_ref()?);
        let of_access = || access::hover(&self.function_at(offset)?, offset);
        if symbol.as_ref().is_some_and(|it| it.mention.is_definition) {
            of_access().or_else(of_name)
        } else {
            of_name().or_else(of_access)
        }
    }
}
