//! The variable at the root of a name.

use ir_grammar::{DebugNode, Function, Kind, ParameterFlags, ValueId};

use super::signature::{is_class, parameter_type};
use super::spelling::{value_name, variable_name};
use crate::debug_info::{Language, Shape, SourceType};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RootKind {
    Parameter,
    /// `this` or `self`.
    This,
    Local,
    Global,
}

/// The kind of a variable's type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Declared {
    Pointer,
    Reference,
    /// A struct or an array, by value.
    Aggregate,
    Scalar,
    SharedBorrow,
    MutableBorrow,
    RawPointer {
        is_mutable: bool,
    },
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Root {
    pub name: String,
    pub kind: RootKind,
    pub declared: Declared,
    /// The variable, or what it points to.
    pub(crate) is_const: bool,
    pub is_restrict: bool,
}

impl Root {
    pub(super) fn new(
        name: &str,
        variable: &DebugNode,
        ty: Option<SourceType<'_>>,
        language: Language,
    ) -> Root {
        let kind = match (name, variable.fields.argument) {
            (_, 0) => RootKind::Local,
            ("this", 1) if language != Language::C => RootKind::This,
            ("self", 1) if language == Language::Rust => RootKind::This,
            _ => RootKind::Parameter,
        };
        let Some(ty) = ty else { return Root::untyped(name.to_owned(), kind) };
        let declared = match (ty.shape(), language, ty.full_name()) {
            (_, Language::Rust, name) if name.starts_with("&mut ") => Declared::MutableBorrow,
            (_, Language::Rust, name) if name.starts_with('&') => Declared::SharedBorrow,
            (_, Language::Rust, name) if name.starts_with('*') => {
                Declared::RawPointer { is_mutable: name.starts_with("*mut ") }
            }
            (Shape::Pointer, ..) => Declared::Pointer,
            (Shape::Reference, ..) => Declared::Reference,
            (Shape::Array | Shape::Record, ..) => Declared::Aggregate,
            (Shape::Scalar, ..) => Declared::Scalar,
        };
        let has_target = matches!(ty.shape(), Shape::Pointer | Shape::Reference | Shape::Array);
        let is_const = ty.is_const || has_target && ty.target().is_some_and(|it| it.is_const);
        Root { name: name.to_owned(), kind, declared, is_const, is_restrict: ty.is_restrict }
    }

    pub(super) fn untyped(name: String, kind: RootKind) -> Root {
        Root { name, kind, declared: Declared::Unknown, is_const: false, is_restrict: false }
    }

    pub(super) fn of_parameter_name(name: &str) -> Root {
        let kind =
            if matches!(name, "this" | "self") { RootKind::This } else { RootKind::Parameter };
        Root::untyped(name.to_owned(), kind)
    }

    /// By the IR's name and attributes alone.
    pub(super) fn of_argument(
        ir: &Function,
        argument: ValueId,
        language: Language,
    ) -> Option<Root> {
        let Kind::Argument(index) = ir[argument].kind else { return None };
        let attributes = ir.prototype.parameters.get(index as usize)?;
        let root = Root::of_parameter_name(variable_name(value_name(ir, argument)?)?);
        let is_cxx = matches!(language, Language::Cxx | Language::Cuda);
        let is_copy =
            attributes.flags.intersects(ParameterFlags::BYVAL | ParameterFlags::DEAD_ON_RETURN);
        let is_bound = attributes.flags.contains(ParameterFlags::NONNULL) && attributes.align > 0;
        let declared = match root.kind {
            _ if !ir[argument].ty.is_pointer() => Declared::Scalar,
            _ if is_copy => Declared::Aggregate,
            RootKind::Parameter if is_cxx && is_bound => Declared::Reference,
            // The ABI passes a class with a destructor as a plain pointer.
            RootKind::Parameter
                if parameter_type(ir, argument).is_some_and(|it| is_cxx && is_class(&it)) =>
            {
                Declared::Aggregate
            }
            _ => Declared::Unknown,
        };
        let is_restrict =
            language != Language::Rust && attributes.flags.contains(ParameterFlags::NOALIAS);
        Some(Root { declared, is_restrict, ..root })
    }
}
