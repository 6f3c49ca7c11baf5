//! From an object to the field or element at an offset.

use std::ops::ControlFlow::{self, Break, Continue};

use ir_grammar::DebugTag;

use super::lvalue::{Lead, LeadKind, Lvalue};
use super::namer::{Namer, Query};
use super::{Role, Root, RootKind};
use crate::debug_info::{Field, Language, Shape, SourceType};

/// Also ends a cycle of types.
const DEEPEST_FIELD: usize = 32;
/// `a[i - 1]` starts before `a`, for the optimizer folds the constant into the field's offset.
const MOST_ELEMENTS_BEFORE: i64 = 2;

/// The end of the selection, or a smaller place and what is wanted of that.
pub(super) type Step<'a> = ControlFlow<Lvalue<'a>, (Lvalue<'a>, Query)>;

impl<'a> Namer<'a> {
    pub(super) fn select(&self, mut place: Lvalue<'a>, mut query: Query) -> Lvalue<'a> {
        for _ in 0..DEEPEST_FIELD {
            (place, query) = match self.step(place, query) {
                Continue(smaller) => smaller,
                Break(place) => return place,
            };
        }
        place.part()
    }

    fn step(&self, place: Lvalue<'a>, query: Query) -> Step<'a> {
        let Some(ty) = place.ty else { return Break(self.select_untyped(place, query)) };
        let is_aggregate = matches!(ty.shape(), Shape::Array | Shape::Record);
        if query.is_at_start() {
            match (query.size, ty.size()) {
                (None, _) if !query.is_range => return Break(place),
                (None, _) if ty.shape() != Shape::Array => return Break(starting_at(place, None)),
                (Some(size), Some(whole)) if size > whole => {
                    return Break(starting_at(place, Some(size)));
                }
                (size, whole) if size == whole && ty.shape() == Shape::Reference => {
                    let description = format!("the address of `{}`", place.text());
                    let is_final = !query.is_followed;
                    return Break(if is_final { place.vague(description) } else { place });
                }
                (size, whole) if size == whole && (query.is_block || !is_aggregate) => {
                    return Break(place);
                }
                _ => {}
            }
        }
        match ty.shape() {
            // Its arrays have bounds and descriptors of their own.
            _ if self.language == Language::Fortran => Break(place.part()),
            Shape::Array => self.array_step(place, ty, query),
            Shape::Record => match self.library_step(&place, ty, &query) {
                Some(step) => step,
                None => self.record_step(place, ty, query),
            },
            Shape::Scalar | Shape::Pointer | Shape::Reference => Break(place.part()),
        }
    }

    fn array_step(&self, place: Lvalue<'a>, ty: SourceType<'a>, query: Query) -> Step<'a> {
        let element = ty.target();
        let Some(size) = element.and_then(SourceType::size) else { return Break(place.part()) };
        if is_whole(ty, &query) && query.size != Some(size) {
            return Break(place);
        }
        let (index, query) = self.index(query, size, element);
        Continue((place.element(index.as_deref().unwrap_or("0"), element), query))
    }

    fn record_step(&self, place: Lvalue<'a>, ty: SourceType<'a>, query: Query) -> Step<'a> {
        if let Some(pointer) = self.vtable_pointer(&place, &query).filter(|_| query.offset == 0) {
            return Break(pointer);
        }
        if ty.is_declaration() && !is_whole(ty, &query) {
            return Break(self.select_untyped(place, query));
        }
        let stop = |place: Lvalue<'a>| match is_whole(ty, &query) {
            true => place,
            false => self.vtable_pointer(&place, &query).unwrap_or_else(|| place.part()),
        };
        let Some(field) = choose(&ty.fields(), &query) else { return Break(stop(place)) };
        let Some(name) = field.name.filter(|_| self.can_name(&field)) else {
            return Break(stop(place));
        };
        if name.starts_with("_vptr") {
            return Break(vtable_pointer_of(place));
        }
        if is_whole(ty, &query) && query.size != Some(field.size) {
            return Break(place);
        }
        let query = query.moved(-field.offset);
        if is_closure(ty) {
            return self.capture(place, name, &field, query);
        }
        // Rust's debug metadata calls the fields of a tuple `__0` and `__1`.
        let position =
            name.strip_prefix("__").filter(|it| self.is_rust() && it.parse::<u32>().is_ok());
        let name = position.unwrap_or(name);
        let member = match field.variant {
            Some("Some") => place.member("unwrap()", field.ty).untypeable(),
            Some(variant) => {
                let expression = format!("({} as {variant}).{name}", place.text());
                place.spelled(expression, field.ty).untypeable()
            }
            None => place.member(name, field.ty),
        };
        match field.ty {
            // No variable of its type wraps or is promoted as it is.
            _ if field.is_bit_field => Break(member.untypeable()),
            None => Break(member),
            Some(_) => Continue((member, query)),
        }
    }

    /// Whether the user's frame can write the name of a field.
    fn can_name(&self, field: &Field<'a>) -> bool {
        if self.is_in_library || field.name.is_some_and(|it| it.starts_with("_vptr")) {
            return true;
        }
        if self.is_rust() {
            let own = self.scope.and_then(|it| self.nodes.root_namespace(it.subprogram));
            return field.is_public || self.nodes.root_namespace(field.owner) == own;
        }
        let is_hidden = !field.is_public || field.name.is_some_and(|it| it.starts_with('_'));
        !is_hidden || !self.nodes.is_in_library(field.owner)
    }

    /// A closure's body names a capture as it names the variable outside.
    fn capture(
        &self,
        closure: Lvalue<'a>,
        name: &str,
        field: &Field<'a>,
        query: Query,
    ) -> Step<'a> {
        // Rust captures `a.b` by reference as `_ref__a__b`.
        let borrowed = name.strip_prefix("_ref__");
        let path = borrowed.unwrap_or(name).trim_start_matches("__").replace("__", ".");
        let variable = path.split('.').next().unwrap_or_default().to_owned();
        let kind =
            if matches!(&*variable, "this" | "self") { RootKind::This } else { RootKind::Local };
        let mut capture = Lvalue::root(Root::untyped(variable, kind), None).spelled(path, field.ty);
        capture.name.is_typeable = closure.name.is_typeable;
        if borrowed.is_none() {
            return Continue((capture, query));
        }
        let target = field.ty.and_then(SourceType::target);
        // rustc gives a capture of `*total` the name `total` too.
        capture.name.is_typeable &= target.is_some_and(|it| it.shape() != Shape::Scalar);
        let lead = Lead { kind: LeadKind::Capture, owner: Box::new(capture.clone()), target };
        let description = format!("the closure's reference to `{}`", capture.text());
        let mut reference = capture.described(description).untypeable();
        reference.lead = Some(lead);
        Break(reference)
    }
}

pub(super) fn is_whole(ty: SourceType<'_>, query: &Query) -> bool {
    query.is_at_start() && query.size.is_some() && query.size == ty.size()
}

/// More than the place itself, as a vectorized loop or a `memset` touches.
pub(super) fn starting_at(place: Lvalue<'_>, size: Option<i64>) -> Lvalue<'_> {
    let amount = size.map_or("the bytes".to_owned(), |size| format!("{size} bytes"));
    let description = match place.container_of_some_element() {
        Some(container) => format!("elements of `{container}`"),
        None => format!("{amount} from `{}`", place.text()),
    };
    place.described(description).untypeable()
}

pub(super) fn vtable_pointer_of(object: Lvalue<'_>) -> Lvalue<'_> {
    let description = format!("the vtable pointer of `{}`", object.text());
    object.vague(description).with_role(Role::VtablePointer)
}

pub(super) fn is_closure(ty: SourceType<'_>) -> bool {
    ty.full_name().starts_with("{closure_env")
        || ty.node.fields.tag == DebugTag::Class && ty.full_name().is_empty()
}

/// The one field that a query can mean.
fn choose<'a>(fields: &[Field<'a>], query: &Query) -> Option<Field<'a>> {
    let holders = fields.iter().filter(|it| it.contains(query.offset));
    let Some(scale) = query.terms.iter().map(|it| it.scale).max() else {
        // A pointer that is followed is not the tag of an enum, though it may double as one.
        let holders = Vec::from_iter(holders.filter(|it| it.name.is_some() || !query.is_followed));
        if let [only] = holders[..] {
            return Some(*only);
        }
        // Of a union's plain members, the size tells which is meant.
        let is_plain = |it: &&Field<'a>| {
            !it.is_bit_field
                && it.ty.is_some_and(|it| !matches!(it.shape(), Shape::Record | Shape::Array))
        };
        if !holders.iter().all(is_plain) {
            return None;
        }
        return only(
            holders
                .into_iter()
                .filter(|it| (it.offset, Some(it.size)) == (query.offset, query.size)),
        )
        .copied();
    };
    let is_indexed = |field: &Field<'a>, offset: i64| {
        field.ty.is_some_and(|ty| has_index_at(ty, offset, Some(scale)))
    };
    let holder = only(holders.filter(|it| is_indexed(it, query.offset - it.offset)));
    match (holder, array_just_after(fields, query.offset, scale)) {
        (Some(holder), Some(_)) if query.offset - holder.offset < scale => Some(*holder),
        (Some(_), Some(_)) => None,
        (holder, next) => holder.or(next).copied(),
    }
}

/// The array of which `offset` can be element -1 or -2.
fn array_just_after<'f, 'a>(
    fields: &'f [Field<'a>],
    offset: i64,
    scale: i64,
) -> Option<&'f Field<'a>> {
    fields.iter().find(|field| {
        let array = field.ty.filter(|ty| ty.shape() == Shape::Array);
        let distance = field.offset.saturating_sub(offset);
        array.and_then(|it| it.target()?.size()) == Some(scale)
            && (1..=scale.saturating_mul(MOST_ELEMENTS_BEFORE)).contains(&distance)
    })
}

fn only<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}

/// Whether `offset` of a type is in an array, and one that steps of `scale` bytes can stay in.
pub(super) fn has_index_at(mut ty: SourceType<'_>, mut offset: i64, scale: Option<i64>) -> bool {
    for _ in 0..DEEPEST_FIELD {
        let inner = match ty.shape() {
            Shape::Array => {
                let element = ty.target();
                let Some((element, size)) = element.zip(element.and_then(SourceType::size)) else {
                    return false;
                };
                let Some(scale) = scale else { return true };
                if scale % size == 0 {
                    return ty.size().is_none_or(|whole| scale < whole);
                }
                Some((element, offset.rem_euclid(size)))
            }
            Shape::Record => {
                let fields = ty.fields();
                if scale.is_some_and(|scale| array_just_after(&fields, offset, scale).is_some()) {
                    return true;
                }
                let holder = fields.iter().find(|it| it.contains(offset) && it.name.is_some());
                holder.and_then(|it| Some((it.ty?, offset - it.offset)))
            }
            Shape::Scalar | Shape::Pointer | Shape::Reference => None,
        };
        let Some(inner) = inner else { return false };
        (ty, offset) = inner;
    }
    false
}
