//! The source expression of an address: `s->sym_buf`, `this->pixels[i]`, `self.table.len`.
//!
//! An address is followed back to a variable of the user's own frame (`origins`), and its offset
//! is then read against that variable's type (`pointees`, `members`, `containers`). A name denotes
//! the same memory as the access, though the author may have spelled it otherwise. Where a step is
//! not certain, the name stops short and says so: `v[…]`, "part of `x`".

mod containers;
mod indices;
mod lvalue;
mod members;
mod namer;
mod origins;
mod parameters;
mod pointees;
mod root;
mod signature;
mod spelling;
#[cfg(test)]
mod tests;
mod untyped;

use std::fmt;

use ir_grammar::{AttachmentKind, Kind, Type, ValueId};
use memssa_document::markup::Inline;
use memssa_document::{Document, FunctionView};

use self::namer::{Namer, Query};
pub use self::parameters::Declaration;
pub(crate) use self::root::Root;
pub use self::root::{Declared, RootKind};
use crate::debug_info::Nodes;

/// Its `Display` is prose, with code in backticks.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SourceName {
    /// What is not known of it is `…`.
    pub expression: String,
    /// Prose to be preferred to the expression, such as "the capacity of `out`".
    pub description: Option<String>,
    pub role: Role,
    /// Whether `auto x = EXPRESSION;` compiles at the access, and reads this memory.
    pub is_typeable: bool,
    /// Whether the type that is accessed is a `char` or a byte.
    pub is_byte: bool,
    /// Its type, as C writes it.
    pub c_type: Option<String>,
    pub root: Option<Root>,
    /// How many pointers lie between the root and the memory: 2 for `s->buf[i]`.
    pub(crate) indirections: u32,
    /// The last of them: `s->buf`.
    pub pointer: Option<String>,
    /// The last container on the way.
    pub container: Option<Container>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Role {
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
pub struct Container {
    pub expression: String,
}

/// What a load, a store or an atomic touches, or what a memory intrinsic writes.
pub fn access_name(function: &FunctionView<'_>, instruction: ValueId) -> Option<SourceName> {
    let (pointer, query) = Query::of_access(function, instruction)?;
    let is_byte = query.size == Some(1);
    let mut name =
        Namer::run(function, instruction, |it| it.place_at(pointer, query.clone()), is_byte)?;
    // In C and C++ the tag knows better, for the source may have cast the pointer.
    if let Some(tag) = query.tag.and_then(|it| untyped::Tag::read(function.ir(), it)) {
        name.is_byte &= tag.access_name == "omnipotent char";
    }
    Some(name)
}

/// The object to which a pointer leads when `at` runs.
pub fn pointee_name(
    function: &FunctionView<'_>,
    pointer: ValueId,
    at: ValueId,
) -> Option<SourceName> {
    // A reference into a variable may be at its start too, and is no name for all of it.
    let is_variable = matches!(function.ir()[pointer].kind, Kind::Alloca { .. });
    Namer::run(
        function,
        at,
        |namer| {
            let place = namer.place_at(pointer, Query::default())?;
            (!is_variable || place.name.indirections == 0).then_some(place)
        },
        false,
    )
}

pub fn pointer_name(
    function: &FunctionView<'_>,
    value: ValueId,
    at: ValueId,
) -> Option<SourceName> {
    Namer::run(function, at, |namer| namer.pointer(value), false)
}

pub fn integer_name(function: &FunctionView<'_>, value: ValueId, at: ValueId) -> Option<String> {
    let nodes = Nodes::of(function);
    Namer::new(function, &nodes, at).integer(value, 0).map(|it| it.text)
}

/// The name of the access at `offset` as prose, and its expression if that can be typed.
pub fn name_at(document: &Document, offset: usize) -> Option<(String, Option<String>)> {
    let function = document.function_at(offset)?;
    let name = access_name(&function, function.instruction_at(offset)?)?;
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
    pub fn exact(&self) -> Option<&str> {
        (!matches!(self.role, Role::Part | Role::VtablePointer | Role::VtableSlot))
            .then_some(&self.expression)
    }

    pub fn inlines(&self) -> Vec<Inline> {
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
