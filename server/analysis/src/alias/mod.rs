//! Alias analysis. So far it only tells two globals apart.

use ir_grammar::{Function, Kind, ValueId};

use crate::cfg::Flow;

pub enum AccessKind {
    Def,
    Use,
}

pub fn access_kind(function: &Function, instruction: ValueId) -> Option<AccessKind> {
    match function[instruction].kind {
        Kind::Load(_) => Some(AccessKind::Use),
        Kind::Store(_) | Kind::Call(_) | Kind::Fence(_) => Some(AccessKind::Def),
        _ => None,
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rule;

impl Rule {
    pub fn name(self) -> &'static str {
        "unknown"
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Size {
    Anywhere,
    After,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Location {
    pub pointer: ValueId,
    pub size: Size,
    pub offset: i64,
}

impl Location {
    pub fn of(function: &Function, instruction: ValueId) -> Option<Self> {
        Some(Self { pointer: function.pointer_operand(instruction)?, size: Size::After, offset: 0 })
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Query {
    pub instruction: ValueId,
    pub location: Option<Location>,
}

pub fn strip_casts(_: &Function, value: ValueId) -> ValueId {
    value
}

pub struct Limits;

impl Limits {
    pub const LLVM: Self = Self;
}

pub struct AliasAnalysis<'a>(&'a Function);

pub struct Verdict {
    pub clobbers: bool,
    pub rule: Rule,
}

impl<'a> AliasAnalysis<'a> {
    pub fn new(function: &'a Function, _: &Flow, _: Limits) -> Self {
        Self(function)
    }

    pub fn is_constant_load(&mut self, _: ValueId) -> Option<Rule> {
        None
    }

    pub fn clobbers(&mut self, def: ValueId, query: &Query) -> Verdict {
        let global = |pointer: Option<ValueId>| self.0.global(pointer?);
        let globals =
            global(self.0.pointer_operand(def)).zip(global(query.location.map(|it| it.pointer)));
        Verdict { clobbers: globals.is_none_or(|(a, b)| a == b), rule: Rule }
    }
}
