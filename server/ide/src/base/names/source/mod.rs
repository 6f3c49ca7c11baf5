//! The source expression of an address: `s->sym_buf`, `this->pixels[i]`, `self.table.len`.
//!
//! An address is followed back to a variable of the user's own frame (`origins`), and its offset
//! is then read against that variable's type (`pointees`, `members`, `containers`). A name denotes
//! the same memory as the access, though the author may have spelled it otherwise. Where a step is
//! not certain, the name stops short and says so: `v[…]`, "part of `x`".

mod containers;
mod indices;
mod members;
mod namer;
mod origins;
mod parameters;
mod place;
mod pointees;
mod signature;
#[cfg(test)]
mod tests;
mod untyped;

use std::fmt;

use ir_grammar::{AttachmentKind, Kind, Type, ValueId};

use self::namer::{Namer, Query};
pub(crate) use self::parameters::{Declared, Root, RootKind};
use crate::Document;
use crate::base::function::FunctionView;
use crate::base::markup::Inline;

/// Its `Display` is prose, with code in backticks.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct SourceName {
    /// What is not known of it is `…`.
    pub(crate) expression: String,
    /// Prose to be preferred to the expression, such as "the capacity of `out`".
    pub(crate) description: Option<String>,
    pub(crate) role: Role,
    /// Whether `auto x = EXPRESSION;` compiles at the access, and reads this memory.
    pub(crate) is_typeable: bool,
    /// Whether the type that is accessed is a `char` or a byte.
    pub(crate) is_byte: bool,
    pub(crate) root: Option<Root>,
    /// How many pointers lie between the root and the memory: 2 for `s->buf[i]`.
    pub(crate) indirections: u32,
    /// The last of them: `s->buf`.
    pub(crate) pointer: Option<String>,
    /// The last container on the way.
    pub(crate) container: Option<Container>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Role {
    #[default]
    Plain,
    /// Of an array or a container.
    Element,
    /// A container's pointer to its elements.
    Data,
    /// A container's length, or its pointer past the last element.
    Length,
    Capacity,
    VtablePointer,
    VtableSlot,
    Errno,
    /// Some memory in or behind the expression, which only the description tells.
    Part,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Container {
    pub(crate) expression: String,
}

impl FunctionView<'_> {
    /// What a load, a store or an atomic touches, or what a memory intrinsic writes.
    pub(crate) fn access_name(&self, instruction: ValueId) -> Option<SourceName> {
        let (pointer, query) = Query::of_access(self, instruction)?;
        let is_byte = query.size == Some(1);
        let mut name =
            Namer::run(self, instruction, |it| it.place_at(pointer, query.clone()), is_byte)?;
        // In C and C++ the tag knows better, for the source may have cast the pointer.
        if let Some(tag) = query.tag.and_then(|it| untyped::Tag::read(self.ir(), it)) {
            name.is_byte &= tag.access_name == "omnipotent char";
        }
        Some(name)
    }

    /// The object to which a pointer leads when `at` runs.
    pub(crate) fn pointee_name(&self, pointer: ValueId, at: ValueId) -> Option<SourceName> {
        // A reference into a variable may be at its start too, and is no name for all of it.
        let is_variable = matches!(self.ir()[pointer].kind, Kind::Alloca { .. });
        Namer::run(
            self,
            at,
            |namer| {
                let place = namer.place_at(pointer, Query::default())?;
                (!is_variable || place.name.indirections == 0).then_some(place)
            },
            false,
        )
    }

    pub(crate) fn pointer_name(&self, value: ValueId, at: ValueId) -> Option<SourceName> {
        Namer::run(self, at, |namer| namer.pointer(value), false)
    }

    pub(crate) fn integer_name(&self, value: ValueId, at: ValueId) -> Option<String> {
        let nodes = self.nodes();
        Namer::new(self, &nodes, at).integer(value, 0).map(|it| it.text)
    }
}

/// The name of the access at `offset` as prose, and its expression if that can be typed.
pub fn access_name(document: &Document, offset: usize) -> Option<(String, Option<String>)> {
    let function = document.function_at(offset)?;
    let name = function.access_name(function.instruction_at(offset)?)?;
    Some((name.to_string(), name.is_typeable.then_some(name.expression)))
}

impl Query {
    /// The address of an access, and what is asked of it.
    fn of_access(function: &FunctionView<'_>, instruction: ValueId) -> Option<(ValueId, Query)> {
        let ir = function.ir();
        let size = |ty: &Type| i64::try_from(ir.layout.store_size(ty)?.fixed()?).ok();
        let operands = ir.operands(instruction);
        let (pointer, size) = match (&ir[instruction].kind, ir.intrinsic(instruction), operands) {
            (Kind::Load(_), _, &[pointer]) => (pointer, size(&ir[instruction].ty)),
            (Kind::Store(_), _, &[value, pointer])
            | (Kind::AtomicRmw(_) | Kind::CmpXchg(_), _, &[pointer, value, ..])
            | (_, Some("masked.store"), &[value, pointer, ..]) => (pointer, size(&ir[value].ty)),
            (_, Some("masked.load"), &[pointer, ..]) => (pointer, size(&ir[instruction].ty)),
            (_, Some(name), &[pointer, _, length, ..]) if name.starts_with("mem") => {
                let size = ir.integer(length).and_then(|it| i64::try_from(it).ok());
                let is_range = size.is_none();
                return Some((
                    pointer,
                    Query { size, is_range, is_block: true, ..Query::default() },
                ));
            }
            _ => return None,
        };
        let tag = ir.attached_node(instruction, AttachmentKind::Tbaa);
        Some((pointer, Query { size, is_range: size.is_none(), tag, ..Query::default() }))
    }
}

impl SourceName {
    /// The expression, unless it stops short of the memory that is meant.
    pub(crate) fn exact(&self) -> Option<&str> {
        (!matches!(self.role, Role::Part | Role::VtablePointer | Role::VtableSlot))
            .then_some(&self.expression)
    }

    pub(crate) fn inlines(&self) -> Vec<Inline> {
        let Some(description) = &self.description else {
            return vec![Inline::Code(self.expression.clone())];
        };
        let runs = description.split('`').enumerate().filter(|(_, run)| !run.is_empty());
        let inline = |(index, run): (usize, &str)| match index % 2 {
            0 => Inline::Text(run.to_owned()),
            _ => Inline::Code(run.to_owned()),
        };
        runs.map(inline).collect()
    }
}

impl fmt::Display for SourceName {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.description {
            Some(description) => out.write_str(description),
            None => write!(out, "`{}`", self.expression),
        }
    }
}
