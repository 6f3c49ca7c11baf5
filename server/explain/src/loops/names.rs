//! Names and lists of them, as short as a loop's entry can have them.

use memssa_document::markup::{Inline, plain, series, words};
use rustc_hash::FxHashSet;

/// Takes "in `f`" out of "`p->a` in `f`", where the entry's heading already names `function`.
pub(super) fn drop_scope(inlines: &mut Vec<Inline>, function: &str) {
    inlines.dedup_by(|next, before| {
        let (Inline::Code(name), Inline::Text(before)) = (next, before) else { return false };
        let is_scope = before == " in " && name == function;
        if is_scope {
            before.clear();
        }
        is_scope
    });
}

/// Such as "`s->a`, `s->b` and 2 more". Each name counts once.
pub(super) fn some_of<'a>(
    names: impl IntoIterator<Item = &'a Vec<Inline>>,
    most: usize,
) -> Vec<Inline> {
    let mut seen = FxHashSet::default();
    let mut names = Vec::from_iter(names.into_iter().cloned());
    names.retain(|name| seen.insert(plain(name.clone())));
    // "1 more" would take the room of the name itself.
    if names.len().saturating_sub(most) > 1 {
        let more = names.drain(most..).count();
        names.push(words(format!("{more} more")));
    }
    series(names, "and")
}
