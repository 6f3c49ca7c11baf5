//! A MemorySSA that LLVM printed, held against a fresh one whatever its numbers.
//!
//! A pass that preserves MemorySSA leaves other numbers, needless phis and stale answers, and none of
//! these is wrong. So the dump's own Defs are linked afresh, and each name in the dump is read as the
//! state of memory that it stands for there. `links` then checks what holds whatever may alias: a Def
//! or a phi's input names the nearest write. `answers` checks what rests on aliasing: no writer lies
//! between an access and the clobber that the dump gives it.

mod annotations;
mod answers;
mod difference;
mod links;

use ir_grammar::{Arena, BlockId, Function, Kind, ValueId};

pub use self::annotations::{Annotation, Dump, Form, Operand, Place, Target};
pub use self::difference::{Difference, Fault, Proof};
use crate::cancel::Cancellation;
use crate::cfg::Flow;
use crate::mssa::{AccessId, MemorySsa};
use crate::semantics::{AccessKind, access_kind};

/// How much of what LLVM knew is in the function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Knowledge {
    /// Declarations, metadata or an analysis are missing too.
    BodyOnly,
    /// It names nothing that is missing, but the target is not known.
    NoLayout,
    Module,
}

pub struct Comparison {
    /// In text order. One cause is one difference.
    pub differences: Vec<Difference>,
    /// The first access whose answer was not checked, for lack of budget.
    pub unchecked: Option<Place>,
}

struct Judge<'a> {
    function: &'a Function,
    flow: &'a Flow,
    dump: &'a Dump,
    knowledge: Knowledge,
    /// Built afresh, with the Defs and Uses that the dump has.
    ssa: &'a MemorySsa,
    entering: Arena<BlockId, AccessId>,
    /// The phis that the dump lacks, and whether it is wrong for the lack.
    lost_phis: Vec<(AccessId, bool)>,
    /// Then numbers that name nothing, and phis with nothing to merge, are only its effects.
    has_lost_def: bool,
    differences: Vec<Difference>,
}

impl Dump {
    /// `function` has the instructions of the dump, and may come from another text.
    pub fn compare(
        &self,
        function: &Function,
        flow: &Flow,
        knowledge: Knowledge,
        check_limit: u32,
        cancellation: &Cancellation,
    ) -> Comparison {
        let mut differences = Vec::new();
        let ssa = MemorySsa::with_kinds(function, flow, |instruction| {
            let place = Place::of(function, flow, instruction);
            let (kind, fault) = self.kind(function, place, instruction, knowledge);
            if flow.dominators().is_reachable(place.block) {
                differences.extend(fault.map(|fault| Difference { place, fault }));
            }
            kind
        });
        let is_lost_def = |it: &Difference| it.fault == Fault::LacksAccess { writes: true };
        let mut judge = Judge {
            function,
            flow,
            dump: self,
            knowledge,
            ssa: &ssa,
            entering: ssa.entering(flow),
            lost_phis: Vec::new(),
            has_lost_def: differences.iter().any(is_lost_def),
            differences,
        };
        if self.is_whole {
            judge.check_links();
        }
        let unchecked = judge.check_answers(check_limit, cancellation);
        let mut differences = judge.differences;
        differences.extend(judge.lost_phis.iter().map(|&(phi, is_needed)| Difference {
            place: Place::label(ssa.block(phi)),
            fault: Fault::MissingPhi { is_needed },
        }));
        differences.sort_by_key(|it| (it.place, !it.fault.is_wrong()));
        differences.dedup_by_key(|it| it.place);
        Comparison { differences, unchecked }
    }

    /// The access that the dump gives an instruction, and how a fresh one differs.
    fn kind(
        &self,
        function: &Function,
        place: Place,
        instruction: ValueId,
        knowledge: Knowledge,
    ) -> (Option<AccessKind>, Option<Fault>) {
        let fresh = access_kind(function, instruction);
        let dumped = self.at(place).map(|it| match it.form {
            Form::Use => AccessKind::Use,
            Form::Def | Form::Phi => AccessKind::Def,
        });
        if dumped == fresh || !self.is_whole {
            return (fresh, None);
        }
        let is_call = matches!(function[instruction].kind, Kind::Call(_));
        if is_call && knowledge < Knowledge::Module {
            return (dumped, None);
        }
        match (dumped, fresh) {
            (_, None) if !is_call => (None, Some(Fault::NoSuchAccess)),
            (_, None) | (Some(AccessKind::Def), _) => (dumped, Some(Fault::NeedlessAccess)),
            (_, Some(fresh)) => {
                (dumped, Some(Fault::LacksAccess { writes: fresh == AccessKind::Def }))
            }
        }
    }
}

impl Judge<'_> {
    fn report(&mut self, place: Place, fault: Fault) {
        self.differences.push(Difference { place, fault });
    }

    /// The state of memory that a name of the dump stands for. A needless phi is its one input.
    fn state(&self, target: Target) -> Option<AccessId> {
        let place = match target {
            Target::LiveOnEntry => return Some(AccessId::LIVE_ON_ENTRY),
            Target::Unknown => return None,
            Target::Access(place) => place,
        };
        match place.instruction(self.function) {
            Some(instruction) => self.ssa.access(instruction).filter(|&it| !self.ssa[it].is_use()),
            None => Some(self.entering[place.block]),
        }
    }

    fn target(&self, access: AccessId) -> Target {
        match self.ssa[access].instruction() {
            Some(instruction) => Target::Access(Place::of(self.function, self.flow, instruction)),
            None if access == AccessId::LIVE_ON_ENTRY => Target::LiveOnEntry,
            None => Target::Access(Place::label(self.ssa.block(access))),
        }
    }

    /// The state that an operand names, if it is there on every path to `user`.
    fn resolve(&self, operand: Operand, user: Place) -> Result<AccessId, Fault> {
        let state = self.state(operand.target).ok_or(Fault::Dangling(operand))?;
        let is_above = match operand.target {
            Target::Access(place) if place.block == user.block => place < user,
            Target::Access(place) => self.flow.dominators().dominates(place.block, user.block),
            Target::LiveOnEntry | Target::Unknown => true,
        };
        if is_above { Ok(state) } else { Err(Fault::NotDominating(operand)) }
    }

    fn is_explained(&self, fault: Fault) -> bool {
        self.has_lost_def && matches!(fault, Fault::Dangling(_) | Fault::ExtraPhi { .. })
    }
}
