//! What a call may do, going by its attributes alone.

use ir_grammar::{AttachmentKind, Function, MemoryKind, ModRef, ParameterFlags, ValueId};

use super::{Base, Touch, TouchKind};
use crate::alias::Offsets;
use crate::semantics::{
    access_kind, argument_size, call_effects, holds_pointers, jobs, may_synchronise,
    operand_effect, result_attributes,
};

/// A [`Base::Parameter`] is the position of an operand, which may be in a bundle.
pub(crate) fn declared_touches(function: &Function, call: ValueId) -> Vec<Touch> {
    let mut touches = Vec::new();
    let mut add = |access: ModRef, touch: Touch| {
        touches.extend(access.iter().map(|access| Touch { access, ..touch.clone() }));
    };
    let anywhere = |act, base| Touch::anywhere(ModRef::empty(), act, base);
    if result_attributes(function, call).any(|it| it.flags.contains(ParameterFlags::NOALIAS)) {
        add(ModRef::WRITE, anywhere(TouchKind::Access, Base::Fresh));
    }
    if access_kind(function, call).is_none() || jobs::only_allocates(function, call) {
        return touches;
    }
    // The code that takes over returns to the caller, and may have done anything by then.
    let deoptimizes =
        matches!(function.intrinsic(call), Some("experimental.guard" | "experimental.deoptimize"));
    if jobs::synchronises(function, call) {
        add(ModRef::all(), anywhere(TouchKind::Synchronise, Base::Elsewhere));
    } else if deoptimizes || may_synchronise(function, call) {
        add(ModRef::all(), anywhere(TouchKind::Unknown, Base::Elsewhere));
    }
    let effects = call_effects(function, call);
    add(effects.on(MemoryKind::Other), anywhere(TouchKind::Unknown, Base::Elsewhere));
    add(effects.on(MemoryKind::Errno), anywhere(TouchKind::Unknown, Base::Errno));

    let is_copy = function.intrinsic(call).is_some_and(|name| name.starts_with("mem"));
    let tag = function.attached_node(call, AttachmentKind::Tbaa);
    let operands = function.operands(call).split_last().map_or(&[][..], |(_, operands)| operands);
    for (position, &operand) in operands.iter().enumerate() {
        let access = effects.on(MemoryKind::Argument) & operand_effect(function, call, position);
        let act = match position {
            _ if is_copy => TouchKind::Access,
            0 if jobs::frees(function, call) => TouchKind::Free,
            _ => TouchKind::Unknown,
        };
        if function[operand].ty.is_pointer() {
            let is_argument = position < function.call_arguments(call).len();
            let size = is_argument.then(|| argument_size(function, call, position));
            let bytes = size.map_or(Offsets::ANY, Offsets::covered_by);
            add(access, Touch { bytes, tag, ..anywhere(act, Base::Parameter(position)) });
        } else if holds_pointers(function, &function[operand].ty) {
            // A pointer is captured as it is put into a vector.
            add(access, anywhere(act, Base::Elsewhere));
        }
    }
    touches
}
