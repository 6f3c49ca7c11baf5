//! LLVM's answers for a whole function. They depend on the order of the questions, so they are
//! worked out all at once, in LLVM's order.

use ir_grammar::{Arena, Function};

use super::answer::{Answers, Cause, Clobber};
use super::invariant_group::InvariantGroups;
use super::optimize::optimize_uses;
use super::walk::Walker;
use super::{Access, AccessId, MemorySsa};
use crate::alias::Options;
use crate::cancel::Cancellation;
use crate::cfg::Flow;
use crate::semantics::Class;

/// The default of LLVM's `-memssa-check-limit`.
pub const CHECK_LIMIT: u32 = 100;

/// Which of LLVM's printers to answer as.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mode {
    /// `print<memoryssa>`: the use optimiser answers for each Use.
    Optimized,
    /// `print<memoryssa><no-ensure-optimized-uses>`: only constant loads have an answer.
    Unoptimized,
    /// `print<memoryssa-walker>`: the walker answers for each Use and Def.
    Walker,
}

#[derive(Clone, Debug)]
pub struct Clobbers {
    mode: Mode,
    answers: Answers,
    /// What a Use's operand is where the walker's answer is not cached in it.
    constant_loads: Vec<AccessId>,
}

impl Clobbers {
    /// [`Self::new`], or `None` if that was cancelled.
    pub fn unless_cancelled(
        function: &Function,
        flow: &Flow,
        ssa: &MemorySsa,
        mode: Mode,
        check_limit: u32,
        cancellation: &Cancellation,
    ) -> Option<Clobbers> {
        let mut walker = Walker::new(function, flow, ssa, Options::LLVM, check_limit);
        walker.cancel_on(cancellation);
        Some(Clobbers::of(walker, mode)).filter(|_| !cancellation.is_cancelled())
    }

    /// An answer for no access, so that each shows its nearest def.
    pub fn none(ssa: &MemorySsa, mode: Mode) -> Clobbers {
        Clobbers { mode, answers: Arena::filled(ssa.id_count(), None), constant_loads: Vec::new() }
    }

    pub fn new(
        function: &Function,
        flow: &Flow,
        ssa: &MemorySsa,
        mode: Mode,
        check_limit: u32,
    ) -> Self {
        Self::of(Walker::new(function, flow, ssa, Options::LLVM, check_limit), mode)
    }

    fn of(mut walker: Walker<'_>, mode: Mode) -> Self {
        let ssa = walker.ssa;
        let mut clobbers = Clobbers::none(ssa, mode);
        for access in ssa.accesses().filter(|&access| ssa[access].is_use()) {
            clobbers.answers[access] = walker.constant_load(access);
            clobbers.constant_loads.extend(clobbers.answers[access].map(|_| access));
        }
        clobbers.constant_loads.sort_unstable();
        match mode {
            Mode::Unoptimized => {}
            Mode::Optimized => optimize_uses(&mut walker, &mut clobbers.answers),
            Mode::Walker => clobbers.walk_all(&mut walker),
        }
        clobbers
    }

    pub fn mode(&self) -> Mode {
        self.mode
    }

    /// `None` for a Phi, and for an access that the [`Mode`] does not answer for.
    pub fn get(&self, access: AccessId) -> Option<Clobber> {
        self.answers[access]
    }

    /// The operand that LLVM prints for a Def or a Use: the `3` in `MemoryUse(3)`.
    pub fn operand(&self, ssa: &MemorySsa, access: AccessId) -> Option<AccessId> {
        let Access::Use { defining, .. } = ssa[access] else { return ssa[access].defining() };
        let is_constant = || self.constant_loads.binary_search(&access).is_ok();
        self.cached(access)
            .or_else(|| Some(if is_constant() { Clobber::ENTRY.access } else { defining }))
    }

    pub(super) fn cached(&self, access: AccessId) -> Option<AccessId> {
        self.answers[access].filter(Clobber::is_cached).map(|clobber| clobber.access)
    }

    fn walk_all(&mut self, walker: &mut Walker<'_>) {
        let Walker { function, flow, ssa, .. } = *walker;
        let groups = InvariantGroups::new(function, ssa);
        for access in ssa.accesses() {
            if walker.is_cancelled() {
                return;
            }
            let Some(instruction) = ssa[access].instruction() else { continue };
            let leader = groups.leader(function, flow, instruction);
            let answer = if let Some((leader, led)) =
                leader.zip(leader.and_then(|it| ssa.access(it)))
            {
                let operand = self.operand(ssa, led).filter(|_| ssa[led].is_use());
                Clobber { access: operand.unwrap_or(led), cause: Cause::InvariantGroup { leader } }
            } else if matches!(Class::of(function, instruction), Class::Fence | Class::Catch) {
                Clobber { access, cause: Cause::Fence }
            } else {
                walker.constant_load(access).unwrap_or_else(|| walker.clobber(access))
            };
            self.answers[access] = Some(answer);
        }
    }
}
