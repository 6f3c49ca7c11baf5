//! The variable at the root of a name, and the parameters of a function's declaration.

use ir_grammar::{DebugNode, Function, Kind, ParameterFlags, ValueId};
use memssa_analysis::internal::Sum;
use memssa_document::{FunctionView, short_name};

use super::namer::{Namer, Roots};
use super::signature::{is_class, parameter_type};
use super::untyped::{value_name, variable_name};
use crate::debug_info::{
    Language, Nodes, Scope, Shape, SourceFrame, SourceType, definition_source,
};
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Root {
    pub name: String,
    pub kind: RootKind,
    pub declared: Declared,
    /// The variable, or what it points to.
    pub(crate) is_const: bool,
    pub is_restrict: bool,
}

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

/// A function as its source declares it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Declaration {
    pub name: String,
    pub source: SourceFrame,
    /// One for each argument of the IR.
    pub parameters: Vec<Option<Root>>,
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

impl Declaration {
    /// `None` without debug metadata.
    pub fn of(function: &FunctionView<'_>) -> Option<Declaration> {
        let (ir, nodes, source) =
            (function.ir(), Nodes::of(function), definition_source(function)?);
        let mut namer = Namer::new(function, &nodes, ir.instructions().next()?);
        namer.scope =
            Some(Scope { location: None, subprogram: crate::debug_info::subprogram(function)? });
        namer.roots = Roots::Declared;
        let parameters = Vec::from_iter(ir.arguments.iter().map(|&it| namer.parameter(it)));
        let is_method = parameters.iter().flatten().any(|it| it.kind == RootKind::This);
        // Line tables give a method no class, but its symbol does.
        let symbol = ir.name.as_ref().and_then(|it| it.text()).filter(|_| is_method);
        let name = symbol.map(short_name).or(source.function.clone())?;
        Some(Declaration { name, source, parameters })
    }
}

impl Namer<'_> {
    fn parameter(&self, argument: ValueId) -> Option<Root> {
        let (ir, records) = (self.function.ir(), self.function.records());
        if records.is_empty() {
            return Root::of_argument(ir, argument, self.language);
        }
        // Unoptimized code stores an argument in its variable's memory.
        let stores = ir.blocks[ir.entry()].instructions.iter().filter_map(|&it| {
            match (&ir[it].kind, ir.operands(it)) {
                (Kind::Store(_), &[value, address]) if value == argument => {
                    Some(Sum::of(ir, address).base)
                }
                _ => None,
            }
        });
        let homes = stores.filter(|&it| matches!(ir[it].kind, Kind::Alloca { .. }));
        let numbers =
            [argument].into_iter().chain(homes).flat_map(|base| records.variables_on(base));
        let mut variables = numbers.filter_map(|number| self.nodes.get(Some(number)));
        let subprogram = self.scope?.subprogram;
        self.root(variables.find(|it| {
            it.fields.argument > 0
                && self.nodes.subprogram(it).is_some_and(|it| std::ptr::eq(it, subprogram))
        })?)
    }
}
