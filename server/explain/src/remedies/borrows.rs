//! Whether a Rust loop may borrow before it starts what it indexes.
//!
//! The borrow checker judges the edit, and `tune` finds its places in the text. Only the IR tells
//! whether an index, a `*` or a `len()` runs code of the user's, which might do anything.

use memssa_document::{FunctionView, demangle};
use memssa_source::{Frames, Language, access_name, loop_text};

use super::change::{Kept, KeptKind, Locals};
use crate::source_loops::SourceLoop;

const OPERATORS: [&str; 5] = ["::index", "::index_mut", "::deref", "::deref_mut", "::len"];

/// A downloaded crate counts as a library elsewhere, but its containers are no slices. A `LazyCell`
/// runs the user's code when it is first read.
fn is_standard(file: &str) -> bool {
    ["library/core/src", "library/alloc/src"].iter().any(|it| file.replace('\\', "/").contains(it))
        && !file.ends_with("lazy.rs")
}

pub(super) fn borrows(function: &FunctionView<'_>, region: &SourceLoop) -> Option<Locals> {
    let (ir, start) = (function.ir(), region.start.as_ref()?);
    let is_operator = |name: &str| OPERATORS.iter().any(|it| name.ends_with(it));
    let is_overloaded = |instruction| {
        let callee = ir.callee(instruction).and_then(|it| ir.global(it)?.name.text());
        let mut frames = Frames::of(function, instruction).0.into_iter();
        callee.and_then(demangle).is_some_and(|it| is_operator(&it))
            || frames
                .any(|it| !is_standard(&it.file) && it.function.is_some_and(|it| is_operator(&it)))
    };
    let text = region.loops.iter().flat_map(|&id| loop_text(function, id));
    if text.map(|it| it.0).any(is_overloaded) {
        return None;
    }
    let names = region.loads.iter().filter_map(|it| access_name(function, it.first()));
    let values =
        names.filter_map(|name| Some(Kept::new(name.exact()?.to_owned(), KeptKind::Invariant)));
    Some(Locals::new(start, Language::Rust, values.collect()))
}
