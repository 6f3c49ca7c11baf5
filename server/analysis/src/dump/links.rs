//! What must hold whatever may alias: a Def and each input of a phi name the nearest write.
//!
//! Code that cannot be reached is left out. LLVM's updater leaves anything there.

use ir_grammar::{Arena, BlockId};
use rustc_hash::FxHashSet;

use super::{Annotation, Fault, Form, Judge, Operand, Place, Target};
use crate::mssa::AccessId;

impl Judge<'_> {
    pub(super) fn check_links(&mut self) {
        let Self { function, flow, dump, ssa, .. } = *self;
        let lacked = function.blocks.ids().filter(|&it| dump.at(Place::label(it)).is_none());
        self.lost_phis = lacked.filter_map(|block| Some((ssa.phi(block)?, false))).collect();
        let last_def = |block| ssa.in_block(block).filter(|&it| !ssa[it].is_use()).last();
        let leaving = self.entering.iter().map(|(block, &it)| last_def(block).unwrap_or(it));
        let leaving = Arena::from_iter(leaving);

        for annotation in &dump.annotations {
            let place = annotation.place;
            if !flow.dominators().is_reachable(place.block) {
                continue;
            }
            let access = place.instruction(function).and_then(|it| ssa.access(it));
            let nearest = access.and_then(|it| ssa[it].defining());
            let fault = match (annotation.form, nearest) {
                _ if dump.at(place).is_some_and(|it| it.span != annotation.span) => {
                    Some(Fault::NoSuchAccess)
                }
                (Form::Phi, _) => self.check_phi(annotation, &leaving),
                (Form::Def, Some(nearest)) => self.check(annotation.operands[0], place, nearest),
                _ => None,
            };
            if let Some(fault) = fault.filter(|&it| !self.is_explained(it)) {
                self.report(place, fault);
            }
        }
    }

    fn check_phi(&mut self, phi: &Annotation, leaving: &Arena<BlockId, AccessId>) -> Option<Fault> {
        let (block, dominators) = (phi.place.block, self.flow.dominators());
        let predecessors = self.flow.cfg().predecessors(block);
        let edges = FxHashSet::from_iter(predecessors.iter().copied());
        let mut named = FxHashSet::default();
        let mut fault = None;
        for &operand in &phi.operands {
            let Some(from) = operand.edge.and_then(|it| it.1).filter(|it| edges.contains(it))
            else {
                return Some(Fault::NoSuchEdge(operand));
            };
            named.insert(from);
            if dominators.is_reachable(from) {
                let end = Place { block: from, index: Some(usize::MAX) };
                fault = fault.or(self.check(operand, end, leaving[from]));
            }
        }
        let is_missing = |from: &&BlockId| dominators.is_reachable(**from) && !named.contains(from);
        let missing = predecessors.iter().find(is_missing).map(|&from| Fault::MissingEdge(from));
        let extra = Fault::ExtraPhi { state: self.target(self.entering[block]) };
        fault.or(missing).or(self.ssa.phi(block).is_none().then_some(extra))
    }

    fn check(&mut self, operand: Operand, user: Place, nearest: AccessId) -> Option<Fault> {
        if let Some(lost) = self.lost_phis.iter_mut().find(|it| it.0 == nearest) {
            lost.1 = true;
            return None;
        }
        match (self.resolve(operand, user), self.target(nearest)) {
            (Err(fault), _) => Some(fault),
            (Ok(state), Target::Access(place)) if state != nearest => {
                Some(Fault::SkipsNearest { operand, nearest: place })
            }
            (Ok(_), _) => None,
        }
    }
}
