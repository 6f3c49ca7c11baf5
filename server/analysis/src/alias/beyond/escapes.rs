//! From where on others may hold a pointer to a local object.
//!
//! Code that no capture can run before cannot find the object. "Before" is by any path, so in a
//! loop a capture at the bottom counts for the top.

use std::sync::Arc;

use ir_grammar::{Arena, BlockId, CallForm, CaptureComponents, MemoryKind, ModRef, ValueId};
use rustc_hash::FxHashSet;

use super::{Beyond, ProofBasis};
use crate::alias::AliasAnalysis;
use crate::alias::capture::examine;
use crate::alias::uses::Use;
use crate::semantics::{call_effects, calls_setjmp, operand_effect};

const MOST_USES: usize = 100_000;

/// What others would do with the object. A capture may allow reading alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Intent {
    Read,
    Write,
}

impl Intent {
    /// For reading or writing, not both.
    pub(crate) fn of(access: ModRef) -> Self {
        if access == ModRef::WRITE { Self::Write } else { Self::Read }
    }

    pub(crate) fn is_allowed_by(self, kept: CaptureComponents) -> bool {
        match self {
            Self::Read => kept.intersects(CaptureComponents::PROVENANCE),
            Self::Write => kept.contains(CaptureComponents::PROVENANCE),
        }
    }
}

/// An argument that a call may use in a way that its `captures` does not let anyone keep.
///
/// `captures` speaks only of what outlasts the call. Until then, the callee may store the pointer
/// and load it again, although the object has not escaped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct LentArgument {
    pub(crate) position: usize,
    pub(crate) access: ModRef,
}

/// The captures of one object.
pub(super) struct Escapes {
    /// Each capturing instruction, with what it keeps if it goes on as usual.
    captures: Vec<(ValueId, CaptureComponents)>,
    /// What may have been captured when each block starts.
    on_entry: Arena<BlockId, CaptureComponents>,
    ground: ProofBasis,
    is_complete: bool,
}

impl AliasAnalysis<'_> {
    /// Visits each use of `source`, and of the pointers derived from it, with the user, the operand's
    /// position, and what the attributes let it keep. `visit` answers whether a call hands the
    /// pointer back. Returns whether all uses were seen.
    pub(crate) fn trace_uses(
        &self,
        source: ValueId,
        mut visit: impl FnMut(ValueId, usize, CaptureComponents) -> bool,
    ) -> bool {
        let (mut pending, mut derived) = (vec![source], FxHashSet::default());
        let mut uses = 0..MOST_USES;
        while let Some(pointer) = pending.pop() {
            for &usage @ Use { user, operand } in self.facts.uses().of(pointer).iter().rev() {
                if uses.next().is_none() {
                    return false;
                }
                let (kept, is_passed_on) = examine(self.function, usage);
                let is_returned = visit(user, operand as usize, kept);
                if (is_passed_on || is_returned) && derived.insert(user) {
                    pending.push(user);
                }
            }
        }
        true
    }

    pub(crate) fn loans(&self, call: ValueId) -> Vec<LentArgument> {
        let function = self.function;
        let loan = |(position, &argument): (usize, &ValueId)| {
            if !function[argument].ty.is_pointer() {
                return None;
            }
            let (kept, _) = examine(function, Use { user: call, operand: position as u32 });
            let allowed = call_effects(function, call).on(MemoryKind::Argument)
                & operand_effect(function, call, position);
            let access = allowed.iter().filter(|&it| !Intent::of(it).is_allowed_by(kept)).collect();
            (access != ModRef::empty()).then_some(LentArgument { position, access })
        };
        function.call_arguments(call).iter().enumerate().filter_map(loan).collect()
    }
}

impl Beyond<'_> {
    /// Why nobody else can have `object` when `point` runs, or at all if there is no point.
    /// `None` if somebody may.
    pub(crate) fn out_of_reach(
        &mut self,
        alias: &AliasAnalysis<'_>,
        object: ValueId,
        point: Option<ValueId>,
        intent: Intent,
    ) -> Option<ProofBasis> {
        if !alias.is_local_object(object) || point == Some(object) {
            return None;
        }
        let escapes = self.escapes(alias, object);
        if !escapes.is_complete {
            return None;
        }
        let is_kept = |kept| intent.is_allowed_by(kept);
        let mut captures = escapes.captures.iter().map(|&(_, kept)| kept);
        if !captures.any(is_kept) && !escapes.on_entry.values().copied().any(is_kept) {
            return Some(escapes.ground);
        }
        let is_reached = self.capture_before(alias, object, point?, intent).is_some()
            || is_kept(escapes.on_entry[alias.function[point?].block?])
            || self.returns_twice(alias);
        (!is_reached).then_some(escapes.ground.max(ProofBasis::Order))
    }

    /// The capture to show for an object that `point` may reach: `point` itself, or else the first.
    pub(crate) fn telling_capture(
        &mut self,
        alias: &AliasAnalysis<'_>,
        object: ValueId,
        point: ValueId,
    ) -> Option<ValueId> {
        let escapes = self.escapes(alias, object);
        let writable = escapes.captures.iter().filter(|it| Intent::Write.is_allowed_by(it.1));
        let rank = |&user: &ValueId| {
            let is_before = alias.flow.dominates(alias.function, user, point);
            (user != point, !is_before, alias.function.source.values[user].span)
        };
        writable.map(|&(user, _)| user).min_by_key(rank)
    }

    /// A capture in the block of `point`, and not after it.
    fn capture_before(
        &mut self,
        alias: &AliasAnalysis<'_>,
        object: ValueId,
        point: ValueId,
        intent: Intent,
    ) -> Option<ValueId> {
        let (function, escapes) = (alias.function, self.escapes(alias, object));
        let captures = escapes.captures.iter().filter(|it| intent.is_allowed_by(it.1));
        captures.map(|&(user, _)| user).find(|&user| {
            function[user].block == function[point].block && !alias.flow.comes_before(point, user)
        })
    }

    /// After a `longjmp`, code above a capture runs again without any edge that shows it.
    pub(crate) fn returns_twice(&mut self, alias: &AliasAnalysis<'_>) -> bool {
        *self.returns_twice.get_or_insert_with(|| calls_setjmp(alias.function))
    }

    fn escapes(&mut self, alias: &AliasAnalysis<'_>, object: ValueId) -> Arc<Escapes> {
        if !self.escapes.contains_key(&object) {
            let escapes = Arc::new(self.find_escapes(alias, object));
            self.escapes.insert(object, escapes);
        }
        self.escapes[&object].clone()
    }

    fn find_escapes(&mut self, alias: &AliasAnalysis<'_>, object: ValueId) -> Escapes {
        let (function, returns_twice) = (alias.function, self.returns_twice(alias));
        let (mut captures, mut ground) = (Vec::new(), ProofBasis::Origins);
        let mut pending: Vec<(BlockId, CaptureComponents)> = Vec::new();
        let is_complete = alias.trace_uses(object, |user, position, mut kept| {
            let Some(block) = function[user].block.filter(|_| Intent::Read.is_allowed_by(kept))
            else {
                return false;
            };
            let escape = self.callees.as_ref().and_then(|callees| callees.escape(user, position));
            if let Some((mut escape, body)) = escape {
                // A callee that never returns may yet come back by `longjmp`.
                if returns_twice {
                    escape.kept = escape.kept_on_unwinding;
                }
                if function.call(user).is_some_and(|call| call.form == CallForm::Invoke) {
                    let pads = function.targets(user).iter().skip(1);
                    pending.extend(pads.map(|&pad| (pad, kept & escape.kept_on_unwinding)));
                }
                ground =
                    ground.max(if escape.kept.contains(kept) { ground } else { body.of_escape() });
                kept &= escape.kept;
            }
            captures.push((user, kept));
            pending.extend(function.successors(block).iter().map(|&next| (next, kept)));
            escape.is_some_and(|(escape, _)| escape.is_returned)
        });
        let mut on_entry = Arena::filled(function.blocks.len(), CaptureComponents::empty());
        while let Some((block, kept)) = pending.pop() {
            if !on_entry[block].contains(kept) {
                on_entry[block] |= kept;
                pending.extend(function.successors(block).iter().map(|&next| (next, kept)));
            }
        }
        Escapes { captures, on_entry, ground, is_complete }
    }
}
