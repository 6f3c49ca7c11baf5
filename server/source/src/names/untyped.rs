//! Names where no type is described, as with only line tables.
//!
//! Compilers name an argument and an `alloca` after its variable, and clang names a GEP after its
//! field. TBAA tells a field from an element. A name that LLVM may have changed is not used.

use ir_grammar::{Function, Kind, MetadataId, Type, ValueId};
use memssa_analysis::semantics::Sum;

use super::lvalue::Lvalue;
use super::members::{starting_at, vtable_pointer_of};
use super::namer::{Namer, Query};
use super::signature::{is_vector, parameter_type};
use super::spelling::{unnumbered, value_name, variable_name};
use super::{Declared, Root, RootKind};
use crate::debug_info::Language;
/// A TBAA access tag.
pub(super) struct Tag<'a> {
    pub(super) access_name: &'a str,
    /// Whether it has a struct path.
    pub(super) is_field: bool,
    pub(super) offset: i64,
    /// Whether the field is the struct's own, rather than one of a struct inside it.
    is_direct: bool,
}

impl<'a> Tag<'a> {
    pub(super) fn read(ir: &'a Function, tag: MetadataId) -> Option<Tag<'a>> {
        let node = &ir.metadata[tag];
        let (base, access, offset) = (node.node(0)?, node.node(1)?, node.integer(2)?);
        let fields = &ir.metadata[base];
        let is_direct = (1..fields.operands.len()).step_by(2).any(|index| {
            (fields.node(index), fields.integer(index + 1)) == (Some(access), Some(offset))
        });
        let access_name = ir.metadata[access].string(0)?;
        Some(Tag {
            access_name,
            is_field: base != access,
            offset: offset.try_into().ok()?,
            is_direct,
        })
    }
}

impl<'a> Namer<'a> {
    /// Whether the IR's names are all that there is, and are those of the frame at hand.
    fn relies_on_value_names(&self) -> bool {
        let is_inlined = self.scope.and_then(|it| it.location?.inlined_at).is_some();
        self.function.records().is_empty() && !is_inlined
    }

    /// Memory in an `alloca`, or behind an argument.
    pub(super) fn by_value_name(&self, base: ValueId, query: Query) -> Option<Lvalue<'a>> {
        let ir = self.function.ir();
        if let Kind::Argument(_) = ir[base].kind {
            return self.follow(self.argument_by_name(base)?, query);
        }
        if !self.relies_on_value_names() {
            return None;
        }
        let name = value_name(ir, base)?;
        let root = match name.strip_suffix(".addr") {
            Some(parameter) => Root::of_parameter_name(variable_name(parameter)?),
            // LLVM tells two variables of one name apart by a number.
            None => Root::untyped(unnumbered(variable_name(name)?)?.to_owned(), RootKind::Local),
        };
        Some(self.select(Lvalue::root(root, None), query))
    }

    pub(super) fn argument_by_name(&self, argument: ValueId) -> Option<Lvalue<'a>> {
        if !self.relies_on_value_names() {
            return None;
        }
        Some(Lvalue::root(Root::of_argument(self.function.ir(), argument, self.language)?, None))
    }

    pub(super) fn integer_by_name(&self, value: ValueId) -> Option<String> {
        if !self.relies_on_value_names() {
            return None;
        }
        let ir = self.function.ir();
        let name = value_name(ir, value)?;
        let variable = match ir[value].kind {
            // The phi of `k` is `%k.0`, and after the loop is rotated `%k.07`.
            Kind::Phi if !self.is_rust() => {
                let (variable, number) = name.split_once('.')?;
                if !number.starts_with('0') {
                    return None;
                }
                number.parse::<u32>().ok().and(unnumbered(variable))?
            }
            Kind::Phi => return None,
            _ => name,
        };
        variable_name(variable).map(str::to_owned)
    }

    /// Behind a pointer of unknown type.
    pub(super) fn follow_untyped(&self, pointer: Lvalue<'a>, query: Query) -> Lvalue<'a> {
        let root = pointer.name.root.as_ref().filter(|_| pointer.name.indirections == 1);
        let is_this = root.is_some_and(|it| it.kind == RootKind::This);
        let is_whole = query.is_at_start() && query.size.is_none() && !query.is_range;
        let is_reference =
            root.is_some_and(|it| matches!(it.declared, Declared::Reference | Declared::Aggregate));
        let (text, is_rust) = (pointer.text().to_owned(), self.is_rust());
        let object = |pointer: Lvalue<'a>| match is_reference {
            true => pointer,
            false if is_rust => pointer.raw_target(&text, None),
            false => pointer.starred(None),
        };
        let has_fields =
            is_this || self.has_struct_path(&query) || self.field_name(&query).is_some();
        if is_whole || has_fields || is_reference || self.vtable_pointer(&pointer, &query).is_some()
        {
            return self.select_untyped(object(pointer), query);
        }
        // With no tag, an offset may be a field's as well as an element's.
        let is_tagged = query.tag.is_some();
        match (query.size, &query.terms[..]) {
            (Some(_), []) if query.offset == 0 && (is_tagged || self.is_only_access(&query)) => {
                object(pointer)
            }
            (Some(size), terms)
                if size > 0
                    && terms.iter().all(|it| it.scale == size)
                    && query.offset % size == 0
                    && (is_tagged || !terms.is_empty() && !is_rust) =>
            {
                let (index, _) = self.index(query, size, None);
                pointer.element(index.as_deref().unwrap_or("0"), None)
            }
            _ => pointer.beyond(),
        }
    }

    /// Within an object whose fields are not described.
    pub(super) fn select_untyped(&self, mut object: Lvalue<'a>, mut query: Query) -> Lvalue<'a> {
        if let Some(pointer) = self.vtable_pointer(&object, &query) {
            return pointer;
        }
        let ty = query.base.and_then(|it| parameter_type(self.function.ir(), it));
        if ty.is_some_and(|it| is_vector(&it))
            && let Some(field) = self.vector_field(object.clone(), &query)
        {
            return field;
        }
        if let Some(field) = self.field_name(&query) {
            return object.member(field, None);
        }
        let layout = &self.function.ir().layout;
        let size_of = |ty| i64::try_from(layout.alloc_size(ty)?.fixed()?).ok().filter(|&it| it > 0);
        let mut ty = query
            .base
            .filter(|_| object.name.indirections == 0)
            .and_then(|it| self.allocated_type(it));
        while let Some(Type::Array(array)) = ty
            && let Some(size) = size_of(&array.element)
            // Rust allocates every variable as an array of bytes.
            && !self.is_rust()
            && (query.size.is_some() || !query.is_at_start())
        {
            let (inner, outer) =
                query.terms.iter().partition(|it| it.scale.unsigned_abs() < size as u64);
            let is_row = matches!(array.element, Type::Array(_));
            let (terms, kept) =
                if is_row { (outer, inner) } else { (query.terms.clone(), Vec::new()) };
            let (index, rest) = self.index(Query { terms, ..query }, size, None);
            object = object.element(index.as_deref().unwrap_or("0"), None);
            (query, ty) = (Query { terms: kept, ..rest }, Some(&array.element));
        }
        match (query.size, ty.and_then(size_of)) {
            (None, _) if query.is_at_start() && !query.is_range => object,
            (Some(size), Some(whole)) if query.is_at_start() && size == whole => object,
            (Some(size), Some(whole)) if query.is_at_start() && size > whole => {
                starting_at(object, Some(size))
            }
            (Some(_), _) if query.terms.is_empty() && query.offset >= 0 && !query.is_block => {
                let description =
                    format!("the field at offset {} of `{}`", query.offset, object.text());
                object.vague(description)
            }
            _ => object.part(),
        }
    }

    pub(super) fn vtable_pointer(&self, object: &Lvalue<'a>, query: &Query) -> Option<Lvalue<'a>> {
        let tag = Tag::read(self.function.ir(), query.tag?)?;
        (tag.access_name == "vtable pointer" && query.terms.is_empty())
            .then(|| vtable_pointer_of(object.clone()))
    }

    fn allocated_type(&self, object: ValueId) -> Option<&'a Type> {
        let ir = self.function.ir();
        match (&ir[object].kind, ir.global(object).map(|it| &it.kind)) {
            (Kind::Alloca { allocated, .. }, _) => Some(allocated),
            (_, Some(ir_grammar::GlobalKind::Variable(variable))) => Some(&variable.ty),
            _ => None,
        }
    }

    /// The name of the field that the query means, if it is one of the object at the base itself.
    fn field_name(&self, query: &Query) -> Option<&'a str> {
        let ir = self.function.ir();
        let is_clang = matches!(
            self.language,
            Language::C | Language::Cxx | Language::Cuda | Language::Unknown
        );
        if !is_clang || !query.terms.is_empty() {
            return None;
        }
        let wanted = Sum { base: query.base?, constant: query.offset };
        let tag = query.tag.and_then(|it| Tag::read(ir, it));
        let is_direct =
            tag.is_some_and(|it| it.is_field && it.is_direct && it.offset == query.offset);
        let names_field = |gep: ValueId| {
            let Kind::GetElementPtr { source } = &ir[gep].kind else { return false };
            // An unoptimized GEP takes one step into a struct.
            let is_step = || match (ir.layout.resolve(source), ir.operands(gep)) {
                (Type::Struct(body), &[pointer, _, field]) if pointer == wanted.base => {
                    let field =
                        ir.integer(field).and_then(|it| body.fields.get(usize::try_from(it).ok()?));
                    field.is_some_and(|it| {
                        !matches!(ir.layout.resolve(it), Type::Struct(_) | Type::Array(_))
                    })
                }
                _ => false,
            };
            Sum::of(ir, gep) == wanted && (is_direct || is_step())
        };
        let geps = query.address.iter().chain(self.function.addresses().geps(wanted));
        let geps = geps.copied().filter(|&it| names_field(it));
        geps.filter_map(|gep| {
            // Inlining adds `.i` to a name.
            unnumbered(variable_name(value_name(ir, gep)?.trim_end_matches(".i"))?)
        })
        // A library's private field, which may lie in a base class or a member.
        .find(|name| !name.starts_with("_M_") && !name.starts_with("__"))
    }

    /// Whether any access says that the query's base points to a struct.
    fn has_struct_path(&self, query: &Query) -> bool {
        let ir = self.function.ir();
        let is_field = |tag| Tag::read(ir, tag).is_some_and(|it| it.is_field);
        query.tag.is_some_and(is_field) && query.terms.is_empty()
            || query.base.is_some_and(|it| self.function.addresses().tags(it).any(is_field))
    }

    /// Whether nothing is accessed through the query's base but what it points to.
    fn is_only_access(&self, query: &Query) -> bool {
        query.base.is_none_or(|it| !self.function.addresses().has_offsets(it))
    }
}
