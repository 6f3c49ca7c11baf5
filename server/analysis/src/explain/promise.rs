//! Attributes that a program could be given.

use std::sync::Arc;

use ir_grammar::{
    Captures, Function, GlobalId, GlobalKind, MemoryEffects, ParameterFlags, Prototype,
};

/// An attribute that the program would have to live up to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Promise {
    /// `noalias` on an argument of this function.
    NoAlias {
        argument: usize,
    },
    /// `captures(none)`.
    CapturesNone {
        callee: GlobalId,
        parameter: usize,
    },
    ReadOnly {
        callee: GlobalId,
        parameter: usize,
    },
    Memory {
        callee: GlobalId,
        effects: MemoryEffects,
    },
    /// `dereferenceable` and `align` on an argument of this function.
    Dereferenceable {
        argument: usize,
        bytes: u64,
        align: u64,
    },
}

/// Makes `copy`, which is a copy of `original`, keep just these promises.
pub(super) fn make(promises: &[Promise], original: &Function, copy: &mut Function) {
    copy.prototype.clone_from(&original.prototype);
    copy.globals.clone_from(&original.globals);
    for &promise in promises {
        match promise {
            Promise::NoAlias { argument } => {
                copy.prototype.parameters[argument].flags |= ParameterFlags::NOALIAS;
            }
            Promise::Dereferenceable { argument, bytes, align } => {
                let parameter = &mut copy.prototype.parameters[argument];
                (parameter.dereferenceable, parameter.align) = (bytes, align);
            }
            Promise::CapturesNone { callee, parameter } => {
                amend(copy, callee, |it| it.parameters[parameter].captures = Captures::NONE);
            }
            Promise::ReadOnly { callee, parameter } => {
                amend(copy, callee, |it| {
                    it.parameters[parameter].flags |= ParameterFlags::READONLY
                });
            }
            Promise::Memory { callee, effects } => {
                amend(copy, callee, |it| it.attributes.memory = Some(effects));
            }
        }
    }
}

fn amend(function: &mut Function, callee: GlobalId, change: impl FnOnce(&mut Prototype)) {
    if let GlobalKind::Function(prototype) = &mut Arc::make_mut(&mut function.globals[callee]).kind
    {
        change(prototype);
    }
}
