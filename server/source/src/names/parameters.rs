//! The parameters of a function's declaration.

use ir_grammar::{Kind, ValueId};
use memssa_analysis::semantics::Sum;
use memssa_document::{FunctionView, short_name};

use super::namer::{Namer, Roots};
use super::root::{Root, RootKind};
use crate::debug_info::{Nodes, Scope, SourceFrame, definition_source};

/// A function as its source declares it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Declaration {
    pub name: String,
    pub source: SourceFrame,
    /// One for each argument of the IR.
    pub parameters: Vec<Option<Root>>,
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
