//! The types of the standard libraries, whose inner fields are named as their users know them:
//! `v.size()` for `v._M_impl._M_finish`, and `v[i]` for what its first pointer leads to.

use std::ops::ControlFlow::{Break, Continue};
use std::ptr;

use super::lvalue::{Lead, LeadKind, Lvalue};
use super::members::{Step, is_whole};
use super::namer::{Namer, Query};
use super::{Container, Role};
use crate::debug_info::{Shape, SourceType};

const STANDARD_NAMESPACES: [&str; 4] = ["std", "__gnu_cxx", "core", "alloc"];
/// How many fields are searched for one that a library's type is known to have.
const MOST_FIELDS: usize = 64;

/// What the fields are called in libstdc++, in libc++ and in Rust.
const DATA: &[&str] = &["_M_ptr", "_M_str", "__data_", "data_ptr", "pointer"];
const LENGTH: &[&str] = &["_M_extent_value", "_M_len", "__size_", "length", "len"];
const POINTER: &[&str] = &["_M_head_impl", "_M_ptr", "_M_current", "__ptr_", "__i_", "pointer"];
const CONTENTS: &[&str] = &["_M_elems", "__elems_", "_M_i", "__a_value", "value", "data", "__0"];

enum Model<'a> {
    Sequence(Sequence<'a>),
    /// `*x` is what the pointer at this offset leads to.
    Pointer(i64, SourceType<'a>),
    /// It stands for the field at this offset.
    Wrapper(i64, SourceType<'a>),
    /// A Rust reference to a trait object.
    Dynamic,
}

/// The offsets of a container's fields.
struct Sequence<'a> {
    element: Option<SourceType<'a>>,
    data: i64,
    length: Option<i64>,
    capacity: Option<i64>,
    /// Whether `data` leads to the element that `[0]` names.
    is_indexed: bool,
}

impl<'a> Namer<'a> {
    /// `None` for a type, or a field of it, that needs no special words.
    pub(super) fn library_step(
        &self,
        place: &Lvalue<'a>,
        ty: SourceType<'a>,
        query: &Query,
    ) -> Option<Step<'a>> {
        let is_word_at = |offset| self.is_word_at(query, offset);
        let place = place.clone();
        Some(match self.model(ty)? {
            Model::Wrapper(offset, inner) => {
                let place = if ty.name() == "array" { place } else { place.untypeable() };
                let query = query.clone().moved(-offset);
                (query.offset >= 0).then(|| Continue((place.retyped(Some(inner)), query)))?
            }
            Model::Pointer(offset, pointer) if is_word_at(offset) => match ty.name() {
                "NonNull" | "Unique" => Break(place.member("as_ptr()", Some(pointer))),
                name => {
                    let mut pointer =
                        leading(place.clone(), place, LeadKind::Object, pointer.target());
                    pointer.name.is_typeable &=
                        name.ends_with("iter") || name.ends_with("iterator");
                    Break(pointer)
                }
            },
            Model::Dynamic if is_word_at(self.word()) => {
                Break(super::members::vtable_pointer_of(place))
            }
            Model::Dynamic if is_word_at(0) => Break(place.part()),
            Model::Sequence(it) => Break(match self.role(&it, query) {
                Some(role) => self.sequence_field(place, &it, role),
                None if is_whole(ty, query) => place,
                None => place.part(),
            }),
            Model::Pointer(..) | Model::Dynamic => return None,
        })
    }

    /// A field of a `std::vector` that no metadata describes.
    pub(super) fn vector_field(&self, vector: Lvalue<'a>, query: &Query) -> Option<Lvalue<'a>> {
        let sequence = self.fixed_sequence(None, Some(2 * self.word()));
        Some(self.sequence_field(vector, &sequence, self.role(&sequence, query)?))
    }

    /// One whose ABI puts the data pointer first, and then the length.
    fn fixed_sequence(
        &self,
        element: Option<SourceType<'a>>,
        capacity: Option<i64>,
    ) -> Sequence<'a> {
        let length = Some(self.word());
        Sequence { element, data: 0, length, capacity, is_indexed: true }
    }

    fn is_word_at(&self, query: &Query, offset: i64) -> bool {
        query.terms.is_empty() && (query.offset, query.size) == (offset, Some(self.word()))
    }

    fn role(&self, sequence: &Sequence<'a>, query: &Query) -> Option<Role> {
        let roles = [
            (Some(sequence.data), Role::Data),
            (sequence.length, Role::Length),
            (sequence.capacity, Role::Capacity),
        ];
        roles.into_iter().find_map(|(offset, role)| self.is_word_at(query, offset?).then_some(role))
    }

    fn sequence_field(
        &self,
        mut owner: Lvalue<'a>,
        sequence: &Sequence<'a>,
        role: Role,
    ) -> Lvalue<'a> {
        // Rust sees through a reference wherever it sees through the container.
        let expression =
            owner.text().trim_start_matches(|it| self.is_rust() && it == '*').to_owned();
        let called = self.called().unwrap_or_default();
        let (method, noun) = match (role, self.is_rust()) {
            (Role::Data, true) => ("as_ptr", "data pointer"),
            (Role::Data, false) => {
                (if called == "begin" { called } else { "data" }, "data pointer")
            }
            (Role::Length, true) => ("len", "length"),
            (Role::Length, false) => {
                (if matches!(called, "end" | "length") { called } else { "size" }, "size")
            }
            _ => ("capacity", "capacity"),
        };
        let description = format!("the {noun} of `{expression}`");
        owner.name.container = Some(Container { expression });
        let mut field = owner.clone().member(&format!("{method}()"), None).with_role(role);
        if called != method {
            field = field.described(description);
        }
        if !sequence.is_indexed {
            field.is_roundabout = true;
            field.name.is_typeable &= role != Role::Data;
        }
        match role {
            Role::Data if sequence.is_indexed => {
                leading(field, owner, LeadKind::First, sequence.element)
            }
            // A vector's other two fields are pointers too.
            _ => leading(field, owner, LeadKind::Some, sequence.element),
        }
    }

    fn model(&self, ty: SourceType<'a>) -> Option<Model<'a>> {
        let word = self.word();
        let offset = |names| find_field(ty, names).map(|it| it.0);
        let sequence = |element| {
            let (length, capacity) = (offset(LENGTH), offset(&["cap"]));
            Some(Sequence { element, data: offset(DATA)?, length, capacity, is_indexed: true })
        };
        let pointee = || find_field(ty, DATA)?.1.target();
        // Rust's wide pointers stand in no namespace.
        if self.is_rust() && ty.node.scope.is_none() {
            return match offset(&["vtable"]) {
                Some(vtable) if vtable == word && ty.full_name().contains("dyn ") => {
                    Some(Model::Dynamic)
                }
                _ if ty.full_name().starts_with('(') => None,
                _ => sequence(pointee()).map(Model::Sequence),
            };
        }
        if !STANDARD_NAMESPACES.contains(&self.nodes.root_namespace(ty.node)?) {
            return None;
        }
        // Clang often leaves out the members of these two, but the ABI has fixed them.
        let fixed = |capacity| self.fixed_sequence(self.element_type(ty), capacity);
        Some(Model::Sequence(match ty.name() {
            "vector"
                if !ty.full_name().starts_with("vector<bool") && ty.size() == Some(3 * word) =>
            {
                fixed(Some(2 * word))
            }
            "basic_string" if self.nodes.get(ty.node.scope)?.name.as_deref() == Some("__cxx11") => {
                fixed(None)
            }
            "span" => sequence(pointee())?,
            "basic_string_view" => sequence(pointee())?,
            "Vec" => sequence(ty.first_generic_argument())?,
            "String" => sequence(pointee())?,
            "VecDeque" => Sequence { is_indexed: false, ..sequence(ty.first_generic_argument())? },
            "Iter" | "IterMut" if ty.size() == Some(2 * word) => {
                Sequence { is_indexed: false, ..sequence(pointee())? }
            }
            "unique_ptr" | "shared_ptr" | "__normal_iterator" | "__wrap_iter" | "NonNull"
            | "Unique" | "Rc" | "Arc" => {
                let (offset, pointer) =
                    find_field(ty, POINTER).filter(|it| it.1.shape() == Shape::Pointer)?;
                return Some(Model::Pointer(offset, pointer));
            }
            "array" | "atomic" | "Cell" | "UnsafeCell" | "MaybeUninit" | "ManuallyDrop"
            | "MaybeDangling" | "RcInner" | "ArcInner" => {
                let mut fields = ty.fields().into_iter();
                let field = fields.find(|it| it.name.is_some_and(|it| CONTENTS.contains(&it)))?;
                return Some(Model::Wrapper(field.offset, field.ty?));
            }
            _ => return None,
        }))
    }

    /// A class that is only declared lists no template arguments. Its inlined methods tell.
    fn element_type(&self, container: SourceType<'a>) -> Option<SourceType<'a>> {
        container.first_generic_argument().or_else(|| {
            self.function.records().variables().find_map(|variable| {
                let method = self.nodes.get(self.nodes.get(Some(variable))?.scope)?;
                if !ptr::eq(self.nodes.get(method.scope)?, container.node) {
                    return None;
                }
                let name = method.name.as_deref()?;
                matches!(
                    name,
                    "operator[]" | "at" | "front" | "back" | "data" | "c_str" | "_M_data"
                )
                .then(|| SourceType::result_of(self.nodes, method)?.target())?
            })
        })
    }
}

fn leading<'a>(
    mut pointer: Lvalue<'a>,
    owner: Lvalue<'a>,
    kind: LeadKind,
    target: Option<SourceType<'a>>,
) -> Lvalue<'a> {
    pointer.lead = Some(Lead { kind, owner: Box::new(owner), target });
    pointer
}

/// The offset and type of the pointer or number that is, or is inside, the shallowest field with
/// one of these names.
fn find_field<'a>(ty: SourceType<'a>, names: &[&str]) -> Option<(i64, SourceType<'a>)> {
    let mut queue = vec![(0i64, ty, false)];
    for index in 0..MOST_FIELDS {
        let &(start, ty, is_named) = queue.get(index)?;
        if ty.shape() != Shape::Record {
            match is_named {
                true => return Some((start, ty)),
                false => continue,
            }
        }
        for field in ty.fields().iter().filter(|it| it.size > 0) {
            let is_named = is_named || field.name.is_some_and(|it| names.contains(&it));
            queue.extend(field.ty.map(|ty| (start.saturating_add(field.offset), ty, is_named)));
        }
    }
    None
}
