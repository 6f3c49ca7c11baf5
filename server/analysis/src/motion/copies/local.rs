//! All that a function does with one of its allocas.

use ir_grammar::{CaptureComponents, Cast, Flags, Function, Kind, ModRef, ParameterFlags, ValueId};

use crate::motion::context::Context;
use crate::motion::{Refusal, safety};
use crate::semantics;

#[derive(Default)]
pub(super) struct LocalUses {
    /// An instruction is listed once for each operand by which it touches the local.
    pub(super) accesses: Vec<(ValueId, ModRef)>,
    pub(super) lifetime_markers: Vec<ValueId>,
    /// The instructions that may learn its address.
    pub(super) observers: Vec<ValueId>,
    /// Those of them that may keep a pointer to it, so that `accesses` need not be all.
    pub(super) keepers: Vec<ValueId>,
}

/// The size and alignment of an alloca that has a fixed place in the frame.
pub(super) fn frame_slot(function: &Function, value: ValueId) -> Option<(u64, u64)> {
    let Kind::Alloca { align, .. } = function[value].kind else { return None };
    if !semantics::is_static_alloca(function, value) || function[value].flags != Flags::empty() {
        return None;
    }
    Some((semantics::allocation_size(function, value)?.fixed()?, align))
}

impl LocalUses {
    pub(super) fn of(context: &mut Context<'_>, alloca: ValueId) -> Result<Self, Refusal> {
        let function = context.function;
        let (mut uses, mut pending) = (Self::default(), vec![alloca]);
        while let Some(pointer) = pending.pop() {
            context.spend(1 + context.users(pointer).len(), alloca)?;
            // A user is listed once for each use.
            for user in context.users(pointer).chunk_by(|a, b| a == b).map(|run| run[0]) {
                let value = &function[user];
                let is_derived =
                    matches!(value.kind, Kind::GetElementPtr { .. } | Kind::Cast(Cast::BitCast));
                if is_derived && value.ty.is_pointer() {
                    pending.push(user);
                    continue;
                }
                let operands = function.operands(user).iter().enumerate();
                operands
                    .filter(|&(_, &it)| it == pointer)
                    .for_each(|(index, _)| uses.add(function, user, index));
            }
        }
        Ok(uses)
    }

    fn add(&mut self, function: &Function, user: ValueId, index: usize) {
        let is_plain = || safety::check_movable(function, user).is_ok();
        let (access, kept) = match (&function[user].kind, function.intrinsic(user)) {
            (_, Some("lifetime.start" | "lifetime.end")) => {
                return self.lifetime_markers.push(user);
            }
            (Kind::Load(_), _) if is_plain() => (ModRef::READ, CaptureComponents::empty()),
            (Kind::Store(_), _) if index == 1 && is_plain() => {
                (ModRef::WRITE, CaptureComponents::empty())
            }
            (Kind::Call(_), None | Some("memcpy" | "memmove" | "memset"))
                if index < function.call_arguments(user).len()
                    && !semantics::is_volatile(function, user) =>
            {
                through_argument(function, user, index)
            }
            _ => (ModRef::all(), CaptureComponents::all()),
        };
        self.accesses.push((user, access));
        if !CaptureComponents::ADDRESS_IS_NULL.contains(kept) {
            self.observers.push(user);
        }
        if kept.intersects(CaptureComponents::PROVENANCE) {
            self.keepers.push(user);
        }
    }

    pub(super) fn making(&self, access: ModRef) -> impl Iterator<Item = ValueId> {
        self.accesses.iter().filter(move |(_, made)| made.intersects(access)).map(|&(user, _)| user)
    }
}

fn through_argument(
    function: &Function,
    call: ValueId,
    index: usize,
) -> (ModRef, CaptureComponents) {
    let [at_site, declared] = semantics::argument_flags(function, call, index);
    let (flags, captures) =
        (at_site | declared, semantics::operand_captures(function, call, index));
    if flags.contains(ParameterFlags::RETURNED) {
        return (ModRef::all(), CaptureComponents::all());
    }
    let mut access = semantics::operand_effect(function, call, index);
    if flags.contains(ParameterFlags::BYVAL) {
        access = ModRef::READ;
    } else if flags.intersects(ParameterFlags::DEAD_ON_RETURN | ParameterFlags::DEAD_ON_UNWIND) {
        access |= ModRef::WRITE;
    }
    (access, captures.other | captures.result)
}
