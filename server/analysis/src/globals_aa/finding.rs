//! Which of its facts makes `globals-aa` pass a write.

use ir_grammar::{Function, ValueId};

use crate::alias::{AliasAnalysis, Iterations, Options, Rule, llvm_object};
use crate::cfg::Flow;
use crate::semantics::{AccessKind, access_kind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Finding {
    /// This call writes no memory at all.
    WritesNothing(ValueId),
    /// The address of this variable is never taken.
    Unescaped(ValueId),
    /// The address of the variable is never taken, and the call does not reach a write of it.
    Untouched {
        variable: ValueId,
        call: ValueId,
    },
    OwnedAllocations,
}

impl Finding {
    /// `function` has its facts, without which `writer` clobbers `reader`.
    pub fn of(function: &Function, flow: &Flow, writer: ValueId, reader: ValueId) -> Option<Self> {
        if access_kind(function, writer) != Some(AccessKind::Def) {
            return Some(Self::WritesNothing(writer));
        }
        let unescaped = |access| {
            let object = llvm_object(function, function.pointer_operand(access)?);
            function
                .globals_facts
                .unescaped
                .contains(&function.global_id(object)?)
                .then_some(object)
        };
        let variable = unescaped(reader).or_else(|| unescaped(writer));
        let mut alias = AliasAnalysis::new(function, flow, Options::LLVM);
        let verdict = alias.may_write(writer, reader, Iterations::Same);
        match verdict.rule {
            _ if verdict.clobbers => None,
            Rule::OwnedAllocations => Some(Self::OwnedAllocations),
            Rule::GlobalUntouched if function.call(writer).is_some() => {
                Some(Self::Untouched { variable: variable?, call: writer })
            }
            _ => variable.map(Self::Unescaped),
        }
    }
}
