//! Addresses whose memory is promised not to change: by `!invariant.load`, or by an
//! `llvm.invariant.start` that nothing ends.

use ir_grammar::{AttachmentKind, Kind, ValueId};
use rustc_hash::FxHashMap;

use super::context::Context;
use super::numbering::Numbering;
use crate::explain::Screen;
use crate::semantics;

/// So many promises about one address are looked at.
const MOST_PROMISES: usize = 8;

/// By the number of an address: each instruction that makes a promise, and for how many bytes.
#[derive(Default)]
pub(super) struct Invariance(FxHashMap<ValueId, Vec<(ValueId, u64)>>);

impl Invariance {
    pub(super) fn add(
        &mut self,
        context: &mut Context<'_>,
        numbering: &Numbering<'_>,
        instruction: ValueId,
    ) {
        let function = context.function;
        let (pointer, size) = match (&function[instruction].kind, function.operands(instruction)) {
            (Kind::Load(_), &[pointer])
                if function.attachment(instruction, AttachmentKind::InvariantLoad).is_some() =>
            {
                (pointer, semantics::accessed_size(function, instruction).fixed())
            }
            (Kind::Call(_), &[size, pointer, _])
                if function.intrinsic(instruction) == Some("invariant.start")
                    && context.users(instruction).is_empty() =>
            {
                (pointer, function.integer(size).and_then(|size| size.try_into().ok()))
            }
            _ => return,
        };
        // A local can begin another life at the same address.
        let object = context.explainer.alias().underlying_object(pointer);
        if !matches!(function[object].kind, Kind::Alloca { .. }) {
            self.0
                .entry(numbering.number(pointer))
                .or_default()
                .extend(size.map(|size| (instruction, size)));
        }
    }

    /// Lets a search for the writers of `load` pass the Defs that a promise rules out.
    pub(super) fn screen<'a>(
        &'a self,
        context: &Context<'a>,
        address: ValueId,
        load: ValueId,
    ) -> impl Fn(ValueId) -> Screen + Copy + use<'a> {
        let Context { function, flow, .. } = *context;
        let promises = self.0.get(&address).map_or(&[][..], |it| it);
        let needed = semantics::accessed_size(function, load).fixed();
        move |def| {
            let rules_out = |&(promise, size): &(ValueId, u64)| {
                // What a load promises holds before it too.
                let point = if function.call(promise).is_some() { def } else { load };
                needed.is_some_and(|needed| needed <= size)
                    && flow.dominates(function, promise, point)
            };
            if promises.iter().rev().take(MOST_PROMISES).any(rules_out) {
                Screen::Pass
            } else {
                Screen::Examine
            }
        }
    }
}
