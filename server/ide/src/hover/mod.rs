//! Hovers. Each kind of thing under the cursor has a module.

mod access;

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
    pub fn hover(&self, offset: usize) -> Option<Hover> {
        access::hover(&self.function_at(offset)?, offset)
    }
}
