//! From a pointer that has a name to the memory behind it: `*p`, `p->x`, `p[i]`, `v[i]`.

use super::Role;
use super::lvalue::{Lead, LeadKind, Lvalue, UNKNOWN};
use super::members::has_index_at;
use super::namer::{Namer, Query};
use super::untyped::Tag;
use crate::debug_info::{Language, Shape, SourceType};

impl<'a> Namer<'a> {
    /// The bytes that `query` wants, counted from where `pointer` points.
    /// `None` if they lie outside the one object that it can reach.
    pub(super) fn follow(&self, pointer: Lvalue<'a>, query: Query) -> Option<Lvalue<'a>> {
        let mut pointer = pointer.followed();
        if pointer.name.role == Role::VtablePointer {
            let object =
                pointer.name.description.as_deref()?.strip_prefix("the vtable pointer of ")?;
            let description = format!("a slot in the vtable of {object}");
            return Some(pointer.vague(description).with_role(Role::VtableSlot));
        }
        if let Some(lead) = pointer.lead.take() {
            return self.follow_lead(pointer, lead, query);
        }
        let ty = match pointer.ty {
            _ if pointer.is_vague() || pointer.name.role == Role::VtableSlot => None,
            None => return Some(self.follow_untyped(pointer, query)),
            Some(ty) => matches!(ty.shape(), Shape::Pointer | Shape::Reference).then_some(ty),
        };
        let Some((ty, target)) = ty.and_then(|ty| Some((ty, ty.target()?))) else {
            return Some(pointer.beyond());
        };
        let object = match ty.shape() {
            Shape::Reference => pointer.retyped(Some(target)),
            _ if self.is_rust() && !ty.full_name().starts_with('*') => {
                pointer.auto_dereferenced(Some(target))
            }
            _ if pointer.text() == "this" => pointer.starred(Some(target)),
            _ => return Some(self.follow_raw(pointer, target, query)),
        };
        self.within(object, query)
    }

    /// Selects from an object that has no neighbours.
    fn within(&self, object: Lvalue<'a>, query: Query) -> Option<Lvalue<'a>> {
        let size = object.ty.and_then(SourceType::size);
        let is_inside = query.offset >= 0 && size.is_none_or(|it| query.offset < it);
        let stays_inside = query.terms.iter().all(|term| size.is_none_or(|it| term.scale < it));
        (is_inside && stays_inside).then(|| self.select(object, query))
    }

    /// A C pointer may point into an array.
    fn follow_raw(&self, pointer: Lvalue<'a>, target: SourceType<'a>, query: Query) -> Lvalue<'a> {
        let (index, query) = match target.size() {
            Some(size) if !stays_in_first(target, size, &query) => {
                if query.terms.is_empty() && !self.is_neighbour(target, size, &query) {
                    return pointer.beyond();
                }
                self.index(query, size, Some(target))
            }
            _ => (None, query),
        };
        let (text, operand) = (pointer.text().to_owned(), pointer.operand());
        let object = match index {
            None if self.is_rust() => pointer.raw_target(&text, Some(target)),
            None if self.language == Language::Zig => pointer.dotted(Some(target)),
            None => pointer.starred(Some(target)),
            Some(index) if self.is_rust() => {
                let pointer_text = match index.strip_prefix('-') {
                    Some(_) => format!("{operand}.offset({index})"),
                    None => format!("{operand}.add({index})"),
                };
                pointer.raw_target(&pointer_text, Some(target)).with_role(Role::Element)
            }
            Some(index) => pointer.element(&index, Some(target)),
        };
        self.select(object, query)
    }

    /// Whether a constant offset past a pointer's target means another element. C code also casts
    /// a pointer to a struct into one to a longer struct, and only the tag tells the two apart.
    fn is_neighbour(&self, target: SourceType<'a>, size: i64, query: &Query) -> bool {
        let tag = query.tag.and_then(|it| Tag::read(self.function.ir(), it));
        target.shape() != Shape::Record
            || self.is_rust()
            || tag.is_some_and(|it| it.is_field && it.offset == query.offset.rem_euclid(size))
    }

    fn follow_lead(&self, pointer: Lvalue<'a>, lead: Lead<'a>, query: Query) -> Option<Lvalue<'a>> {
        let Lead { kind, mut owner, target } = lead;
        owner.name.indirections = pointer.name.indirections;
        owner.name.pointer = pointer.name.pointer;
        owner.name.container = pointer.name.container;
        owner.is_roundabout = pointer.is_roundabout;
        match kind {
            LeadKind::Capture => self.within(owner.retyped(target), query),
            LeadKind::Object if self.is_rust() => {
                self.within(owner.auto_dereferenced(target), query)
            }
            LeadKind::Object => self.within(owner.starred(target), query),
            LeadKind::First if query.terms.is_empty() && query.offset < 0 => None,
            LeadKind::First | LeadKind::Some => {
                // With no type, one step of an index tells the size of an element.
                let step = query
                    .terms
                    .iter()
                    .map(|it| it.scale)
                    .min()
                    .filter(|&it| Some(it) == query.size);
                let Some(size) = target.and_then(SourceType::size).or(step) else {
                    return Some(owner.element(UNKNOWN, None));
                };
                let (index, query) = self.index(query, size, target);
                let index = if kind == LeadKind::First { index } else { Some(UNKNOWN.to_owned()) };
                let element = owner.element(index.as_deref().unwrap_or("0"), target);
                Some(if target.is_some() { self.select(element, query) } else { element })
            }
        }
    }
}

/// Whether a query means the very object at which a pointer points. Its last field may be an
/// array that runs past its `size`.
fn stays_in_first(target: SourceType<'_>, size: i64, query: &Query) -> bool {
    match &query.terms[..] {
        [] if (0..size).contains(&query.offset) => true,
        [] => target.shape() == Shape::Record && has_index_at(target, query.offset, None),
        terms => terms.iter().all(|it| has_index_at(target, query.offset, Some(it.scale))),
    }
}
