//! LLVM's clobber walker.
//!
//! A clobber is the nearest access that dominates the query and may write what it touches. Any
//! access below the true one is a safe answer too, so the walk may stop whenever its budget is spent.
//! It passes a phi only if no path from the phi up to the dominator tree's next def meets a clobber.
//!
//! Like LLVM 22, it does not tell alias analysis when it has crossed a back edge. That is unsound,
//! so nothing that explains or moves code may rest on these answers.

use ir_grammar::{Arena, BlockId, Function, Kind};
use rustc_hash::FxHashSet;

use super::locations::{LocationId, Locations};
use super::translate::Translator;
use super::{Access, AccessId, Cause, Clobber, MemorySsa};
use crate::alias::{AliasAnalysis, Iterations, Options, Query};
use crate::cancel::Cancellation;
use crate::cfg::Flow;

/// Clearing a set takes time in its capacity, so one long search must not leave it large.
const KEPT_CAPACITY: usize = 512;

pub(crate) struct Walker<'a> {
    pub(super) function: &'a Function,
    pub(super) flow: &'a Flow,
    pub(super) ssa: &'a MemorySsa,
    pub(super) check_limit: u32,
    alias: AliasAnalysis<'a>,
    translator: Translator<'a>,
    /// The nearest def at the end of each block's immediate dominator.
    targets: Arena<BlockId, AccessId>,
    budget: u32,
    locations: Locations,
    /// The last location that each Def was found to spare. LLVM's cache would say the same again.
    spared: Arena<AccessId, Option<LocationId>>,
    tried: FxHashSet<(AccessId, Option<LocationId>)>,
    forks: Vec<Fork>,
    /// The query of each path that reached the target, as that path translated it.
    arrivals: Vec<Query>,
}

/// A phi of which the first `pending` operands are still to be followed.
struct Fork {
    phi: AccessId,
    query: Query,
    pending: usize,
}

/// Where a climb along Defs ends.
enum Stop {
    Target,
    Phi(AccessId),
    Found(Clobber),
}

impl<'a> Walker<'a> {
    pub(crate) fn new(
        function: &'a Function,
        flow: &'a Flow,
        ssa: &'a MemorySsa,
        options: Options,
        check_limit: u32,
    ) -> Self {
        let mut targets = Arena::filled(function.blocks.len(), AccessId::LIVE_ON_ENTRY);
        for &block in flow.dominators().preorder() {
            if let Some(above) = flow.dominators().immediate_dominator(block) {
                targets[block] = ssa.leaving(above).unwrap_or(targets[above]);
            }
        }
        Self {
            function,
            flow,
            ssa,
            check_limit,
            alias: AliasAnalysis::new(function, flow, options),
            translator: Translator::new(function, flow),
            targets,
            budget: 0,
            locations: Locations::default(),
            spared: Arena::filled(ssa.id_count(), None),
            tried: FxHashSet::default(),
            forks: Vec::new(),
            arrivals: Vec::new(),
        }
    }

    /// Once that is set, every search ends as if its budget were spent.
    pub(crate) fn cancel_on(&mut self, cancellation: &Cancellation) {
        self.alias.cancel_on(cancellation);
    }

    pub(super) fn is_cancelled(&self) -> bool {
        self.alias.is_cancelled()
    }

    pub(super) fn constant_load(&mut self, access: AccessId) -> Option<Clobber> {
        let rule = self.alias.is_constant_load(self.ssa[access].instruction()?)?;
        Some(Clobber { cause: Cause::Constant(rule), ..Clobber::ENTRY })
    }

    /// Like [`Self::clobber`], whatever was asked before.
    pub(crate) fn clobber_afresh(&mut self, access: AccessId) -> Clobber {
        self.alias.forget_questions();
        self.locations.renumber();
        self.constant_load(access).unwrap_or_else(|| self.clobber(access))
    }

    /// How many Defs the last search tested.
    pub(crate) fn checks(&self) -> u32 {
        self.check_limit - self.budget
    }

    /// Searches upwards from a Def or a Use, with a fresh budget.
    pub(super) fn clobber(&mut self, access: AccessId) -> Clobber {
        let (Access::Def { instruction, defining } | Access::Use { instruction, defining }) =
            self.ssa[access]
        else {
            return Clobber::ENTRY;
        };
        let query = Query::of(self.function, instruction);
        self.budget = self.check_limit;
        match self.climb(defining, &query, None) {
            Stop::Found(clobber) => clobber,
            Stop::Phi(phi) => self.resolve(phi, query),
            Stop::Target => unreachable!("the climb had no target"),
        }
    }

    /// Tests one Def, free of charge.
    pub(super) fn test(&mut self, def: AccessId, query: &Query) -> Option<Clobber> {
        let instruction = self.ssa[def].instruction()?;
        // Between two loads only their orderings count.
        let is_load = matches!(self.function[instruction].kind, Kind::Load(_));
        let location = query.location.as_ref().filter(|_| !is_load).map(|it| self.locations.id(it));
        if location.is_some() && self.spared[def] == location {
            return None;
        }
        let verdict = self.alias.clobbers(instruction, query, Iterations::Same.into());
        self.spared[def] = location.filter(|_| !verdict.clobbers);
        let cause = Cause::Clobbered { def, rule: verdict.rule };
        verdict.clobbers.then_some(Clobber { access: def, cause })
    }

    fn climb(&mut self, mut access: AccessId, query: &Query, target: Option<AccessId>) -> Stop {
        while Some(access) != target {
            let Some(defining) = self.ssa[access].defining() else {
                let is_phi = self.ssa[access].is_phi();
                return if is_phi { Stop::Phi(access) } else { Stop::Found(Clobber::ENTRY) };
            };
            self.budget = self.budget.saturating_sub(1);
            if self.budget == 0 || self.is_cancelled() {
                return Stop::Found(Clobber::out_of_budget(access));
            }
            if let Some(clobber) = self.test(access, query) {
                return Stop::Found(clobber);
            }
            access = defining;
        }
        Stop::Target
    }

    /// Passes one dominating phi after another, until something stops a path.
    fn resolve(&mut self, mut phi: AccessId, query: Query) -> Clobber {
        self.tried.clear();
        self.tried.shrink_to(KEPT_CAPACITY);
        self.forks.clear();
        self.fork(phi, query);
        loop {
            let target = self.targets[self.ssa.block(phi)];
            if let Some(blocker) = self.follow_forks(target) {
                return Clobber { access: phi, cause: blocker.cause };
            }
            let mut lowest: Option<Clobber> = None;
            for index in 0..self.arrivals.len() {
                let query = self.arrivals[index];
                match self.climb(target, &query, None) {
                    Stop::Found(found) => {
                        let is_above = |lowest: &Clobber| {
                            self.ssa.dominates(self.flow, found.access, lowest.access)
                        };
                        lowest = lowest.filter(is_above).or(Some(found));
                    }
                    Stop::Phi(next) => {
                        phi = next;
                        self.fork(next, query);
                    }
                    Stop::Target => unreachable!("the climb had no target"),
                }
            }
            if lowest.is_some() || self.arrivals.is_empty() {
                return lowest.unwrap_or(Clobber::ENTRY);
            }
        }
    }

    /// Follows every path to `target`, last operand first, unless one meets a clobber.
    fn follow_forks(&mut self, target: AccessId) -> Option<Clobber> {
        self.arrivals.clear();
        while let Some(fork) = self.forks.last_mut() {
            fork.pending -= 1;
            let Fork { phi, mut query, pending } = *fork;
            if pending == 0 {
                self.forks.pop();
            }
            let (from, start) = self.ssa[phi].incoming()[pending];
            let block = self.ssa.block(phi);
            query.location = query.location.map(|it| self.translator.cross(it, block, from));
            if !self.tried.insert((start, query.location.map(|it| self.locations.id(&it)))) {
                continue;
            }
            match self.climb(start, &query, Some(target)) {
                Stop::Target => self.arrivals.push(query),
                Stop::Phi(inner) => self.fork(inner, query),
                // Only an unreachable predecessor leads past the target.
                Stop::Found(Clobber::ENTRY) => {}
                Stop::Found(blocker) => return Some(blocker),
            }
        }
        None
    }

    fn fork(&mut self, phi: AccessId, query: Query) {
        let pending = self.ssa[phi].incoming().len();
        let repeats = |last: &Fork| {
            (last.phi, last.pending, last.query.location) == (phi, pending, query.location)
        };
        if !self.forks.last().is_some_and(repeats) {
            self.forks.push(Fork { phi, query, pending });
        }
    }
}
