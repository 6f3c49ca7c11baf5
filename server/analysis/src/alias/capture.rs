//! Whether anyone but this function can come to hold a pointer to a local object.
//!
//! Every use of the object, and of each pointer derived from it, is examined. A use that is not
//! known to be harmless captures. Where in the function it stands plays no part, so the answer
//! holds at every point and in every iteration.

use ir_grammar::{
    AttachmentKind, CallForm, CaptureComponents, Cast, Function, Kind, Llvm, ModRef, Type, ValueId,
};
use rustc_hash::FxHashSet;
use smallvec::{SmallVec, smallvec};

use super::objects::passes_through;
use super::uses::Use;
use super::{AliasAnalysis, Limit};
use crate::semantics::{declared_effects, is_volatile, operand_captures};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Capture {
    None,
    /// Others may read the object, but not write it.
    ReadOnly,
    By(ValueId),
    TooManyUses,
}

impl AliasAnalysis<'_> {
    pub(super) fn capture(&mut self, object: ValueId) -> Capture {
        let known = self.captures.get(&object).copied();
        let capture = known.unwrap_or_else(|| {
            let mut capture = Capture::None;
            let is_complete = self.visit_captures(object, |user, kept| {
                let is_full = kept.contains(CaptureComponents::PROVENANCE);
                capture = if is_full { Capture::By(user.user) } else { Capture::ReadOnly };
                !is_full
            });
            if !is_complete && !matches!(capture, Capture::By(_)) {
                capture = Capture::TooManyUses;
            }
            self.captures.insert(object, capture);
            capture
        });
        if capture == Capture::TooManyUses {
            self.hit(Limit::Uses);
        }
        capture
    }

    /// Whether the function hands a local object to its caller, which `capture` does not count.
    pub(super) fn is_returned(&self, object: ValueId) -> bool {
        let mut is_returned = false;
        self.visit_uses(object, |usage, _| {
            is_returned = self.function[usage.user].kind == Kind::Return;
            !is_returned
        });
        is_returned
    }

    /// Each instruction that captures a local object, with the position of the operand.
    pub(crate) fn capturing_uses(&self, object: ValueId) -> Vec<(ValueId, usize)> {
        let mut uses = Vec::new();
        self.visit_captures(object, |Use { user, operand }, _| {
            uses.push((user, operand as usize));
            true
        });
        uses
    }

    /// Visits the uses that keep some provenance, while `visit` asks for more. True if all were seen.
    fn visit_captures(
        &self,
        object: ValueId,
        mut visit: impl FnMut(Use, CaptureComponents) -> bool,
    ) -> bool {
        self.visit_uses(object, |usage, kept| {
            !kept.intersects(CaptureComponents::PROVENANCE) || visit(usage, kept)
        })
    }

    fn visit_uses(
        &self,
        object: ValueId,
        mut visit: impl FnMut(Use, CaptureComponents) -> bool,
    ) -> bool {
        let mut pending: SmallVec<[ValueId; 8]> = smallvec![object];
        let mut derived = FxHashSet::default();
        let mut count = 0;
        while let Some(pointer) = pending.pop() {
            for &usage in self.facts.uses().of(pointer).iter().rev() {
                count += 1;
                let (kept, is_passed_on) = examine(self.function, usage);
                if !visit(usage, kept) || count > self.limits.uses {
                    return false;
                }
                if is_passed_on && derived.insert(usage.user) {
                    pending.push(usage.user);
                }
            }
        }
        true
    }
}

/// What a use keeps of the pointer, and whether its result may be that pointer.
pub(super) fn examine(
    function: &Function,
    Use { user, operand }: Use,
) -> (CaptureComponents, bool) {
    const HARMLESS: (CaptureComponents, bool) = (CaptureComponents::empty(), false);
    const PASSED_ON: (CaptureComponents, bool) = (CaptureComponents::empty(), true);
    const CAPTURED: (CaptureComponents, bool) = (CaptureComponents::all(), false);
    let value = &function[user];
    match &value.kind {
        // A volatile access makes its address observable. Since LLVM 23, that grants no access.
        _ if is_volatile(function, user) && function.llvm < Llvm::V23 => CAPTURED,
        Kind::Store(_) if operand == 0 => (stored_components(function, user), false),
        Kind::AtomicRmw(_) | Kind::CmpXchg(_) if operand != 0 => CAPTURED,
        Kind::Load(_)
        | Kind::Store(_)
        | Kind::AtomicRmw(_)
        | Kind::CmpXchg(_)
        | Kind::VaArg
        | Kind::Return
        | Kind::ICmp(_)
        | Kind::Cast(Cast::PtrToAddr) => HARMLESS,
        Kind::GetElementPtr { .. } if value.ty.is_pointer() => PASSED_ON,
        Kind::Cast(Cast::BitCast | Cast::AddrSpaceCast) | Kind::Phi | Kind::Select => PASSED_ON,
        Kind::Call(call) if call.form != CallForm::CallBranch => {
            let has_no_outlet = || {
                value.ty == Type::Void
                    && !declared_effects(function, user).overall().contains(ModRef::WRITE)
            };
            if operand as usize + 1 == function.operands(user).len() || has_no_outlet() {
                HARMLESS
            } else if passes_through(function, user) {
                PASSED_ON
            } else {
                let captures = operand_captures(function, user, operand as usize);
                (captures.other, !captures.other.contains(captures.result))
            }
        }
        _ => CAPTURED,
    }
}

fn stored_components(function: &Function, store: ValueId) -> CaptureComponents {
    let stated = function.attached_node(store, AttachmentKind::Captures).and_then(|node| {
        let node = Some(&function.metadata[node]).filter(|node| !node.is_incomplete)?;
        (0..node.operands.len()).map(|at| CaptureComponents::from_word(node.string(at)?)).collect()
    });
    stated.unwrap_or(CaptureComponents::all())
}
