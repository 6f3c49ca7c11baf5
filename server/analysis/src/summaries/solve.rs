//! Joining sketches into summaries.
//!
//! Callees come before their callers. Functions that call each other start from "does nothing",
//! and are summarised again until none of them changes.

use std::sync::Arc;

use ir_grammar::{Arena, MetadataId, ModRef};
use petgraph::graph::DiGraph;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};

use super::sketch::{Action, Pointer, PointerUses, Root, Sketch};
use super::summary::{Source, Summary};
use super::table::Table;
use super::types::Types;
use super::{Base, Ending, Opacity, Touch, TouchKind};
use crate::alias::{ArgumentEscape, LentArgument, Offsets, ProofBasis};

/// More touches of one kind than this are merged into vaguer ones.
const MOST_TOUCHES: usize = 96;
/// Functions that have not settled after so many rounds get no summary.
const MOST_ROUNDS: usize = 16;

type Targets = SmallVec<[(Base, Offsets); 2]>;

impl Table {
    /// Those before `first` are solved already, and call none of the others.
    pub(super) fn solve_from(&mut self, first: usize) {
        let mut calls = DiGraph::<(), (), usize>::default();
        (first..self.bodies.len()).for_each(|_| _ = calls.add_node(()));
        for (caller, body) in self.bodies[first..].iter().enumerate() {
            let callees = body.sketch.callees();
            let callees =
                callees.filter_map(|(it, _)| self.known.get(&it.name)?.ok()?.checked_sub(first));
            calls.extend_with_edges(callees.map(|callee| (caller, callee)));
        }
        // Petgraph's other algorithm, Tarjan's, recurses.
        for component in petgraph::algo::kosaraju_scc(&calls) {
            let cycle = FxHashSet::from_iter(component.iter().map(|it| first + it.index()));
            let is_recursive = cycle.len() > 1 || calls.contains_edge(component[0], component[0]);
            // Callees first, from a start that does not depend on who called into the component.
            let start = component.iter().min_by_key(|it| &self.bodies[first + it.index()].name);
            let (mut members, mut unseen) = (Vec::new(), cycle.clone());
            let mut pending = Vec::from_iter(start.map(|&it| (it, false)));
            while let Some((node, is_finished)) = pending.pop() {
                if is_finished {
                    members.push(first + node.index());
                } else if unseen.remove(&(first + node.index())) {
                    pending.push((node, true));
                    pending.extend(calls.neighbors(node).map(|it| (it, false)));
                }
            }
            self.solve_component(
                &members,
                &if is_recursive { cycle } else { FxHashSet::default() },
            );
        }
    }

    fn solve_component(&mut self, members: &[usize], cycle: &FxHashSet<usize>) {
        let mut tags = Vec::new();
        for &index in members {
            let body = &mut self.bodies[index];
            tags.push(self.types.import_all(&body.sketch.types));
            body.summary = Some(Arc::new(Summary {
                touches: Vec::new(),
                sources: Vec::new(),
                parameters: vec![ArgumentEscape::HARMLESS; body.sketch.parameters.len()],
                returned: Some(Vec::new()),
                ground: ProofBasis::Body,
            }));
        }
        for _ in 0..MOST_ROUNDS {
            let mut has_changed = false;
            for (&index, tags) in members.iter().zip(&tags) {
                let sketch = &self.bodies[index].sketch;
                let mut summary = Solver { table: self, sketch, tags, cycle }.summarise();
                let body = &mut self.bodies[index];
                if body.is_equivalent {
                    summary.ground = ProofBasis::EquivalentBody;
                }
                has_changed |= body.summary.as_deref() != Some(&summary);
                body.summary = Some(Arc::new(summary));
            }
            if !has_changed || cycle.is_empty() {
                return;
            }
        }
        members.iter().for_each(|&index| self.bodies[index].summary = None);
    }
}

struct Solver<'a> {
    table: &'a Table,
    sketch: &'a Sketch,
    /// The sketch's tags in terms of the common table.
    tags: &'a Arena<MetadataId, Option<MetadataId>>,
    /// The indices of the bodies that may call this one back.
    cycle: &'a FxHashSet<usize>,
}

impl Solver<'_> {
    fn summarise(&self) -> Summary {
        // Actions are in reverse postorder, so most results are known before they are used.
        let mut results: Vec<Targets> = Vec::new();
        for action in &self.sketch.actions {
            results.push(self.result(action, &results));
        }
        let mut found: FxHashMap<Touch, Vec<Source>> = FxHashMap::default();
        let mut ground = ProofBasis::Body;
        for action in &self.sketch.actions {
            ground = ground.max(self.callee(action).map_or(ground, |(_, it)| it.ground));
            self.add_touches(action, &results, &mut |touch, source| {
                found.entry(touch).or_default().push(source)
            });
        }
        let parameters: Vec<ArgumentEscape> =
            self.sketch.parameters.iter().map(|it| self.escape(it)).collect();
        for touch in self.implied_touches(&parameters) {
            found.entry(touch).or_default();
        }
        let (touches, sources) = merge(found, &self.table.types).into_iter().unzip();
        let returned = self.places(&self.sketch.returned, &results).into_iter();
        let returned = returned.map(|(base, offsets)| match base {
            Base::Parameter(position) => Some((position, self.settled(offsets))),
            Base::Global(_) | Base::Fresh | Base::Errno | Base::Elsewhere => None,
        });
        let mut returned: Option<Vec<_>> = returned.collect();
        if let Some(returned) = &mut returned {
            returned.sort_unstable();
            returned.dedup();
        }
        Summary { touches, sources, parameters, returned, ground }
    }

    /// What no instruction shows: the copying of `byval` arguments, and whatever others do with a
    /// pointer that is given away only as the function unwinds.
    fn implied_touches(&self, parameters: &[ArgumentEscape]) -> Vec<Touch> {
        let touch = |access, act, position| Touch::anywhere(access, act, Base::Parameter(position));
        let copies =
            self.sketch.copied.iter().map(|&it| touch(ModRef::READ, TouchKind::Access, it));
        let given = (0..parameters.len())
            .filter(|&it| parameters[it].kept != parameters[it].kept_on_unwinding);
        let given = given.flat_map(|position| {
            [ModRef::READ, ModRef::WRITE].map(|access| Touch {
                ending: Ending::Unwinding,
                ..touch(access, TouchKind::Unknown, position)
            })
        });
        copies.chain(given).collect()
    }

    fn callee(&self, action: &Action) -> Option<(usize, &Summary)> {
        self.table.find(action.callee.as_ref()).ok().map(|(index, it)| (index, &**it))
    }

    /// A recursion that steps a pointer would give new offsets for ever.
    fn settled(&self, offsets: Offsets) -> Offsets {
        if self.cycle.is_empty() || offsets == Offsets::ZERO { offsets } else { Offsets::ANY }
    }

    fn add_touches(
        &self,
        action: &Action,
        results: &[Targets],
        add: &mut impl FnMut(Touch, Source),
    ) {
        let callee = self
            .callee(action)
            .filter(|(_, summary)| !is_vaguer(&summary.touches, &action.touches));
        let is_past_budget =
            self.table.find(action.callee.as_ref()).err() == Some(Opacity::PastBudget);
        let is_recursive = callee.is_some_and(|(index, _)| self.cycle.contains(&index));
        let touches = callee.map_or(&*action.touches, |(_, summary)| &summary.touches);
        let operands = Vec::from_iter(action.operands.iter().map(|it| self.places(it, results)));
        for (position, touch) in touches.iter().enumerate() {
            let mut touch = touch.clone();
            // What is done before a return may as well be followed by an exception.
            touch.ending = match touch.ending {
                Ending::Returning => action.endings[0].min(action.endings[1]),
                Ending::Unwinding => action.endings[1],
            };
            let source = match callee {
                Some((index, _)) => Source::Callee { index, position },
                None => {
                    touch.tag = touch.tag.and_then(|tag| self.tags[tag]);
                    if is_past_budget && touch.act == TouchKind::Unknown {
                        touch.act = TouchKind::PastBudget;
                    }
                    Source::Own(action.instruction)
                }
            };
            let is_reloaded =
                |loan: &&LentArgument| callee.is_some_and(|it| it.1.may_reload(**loan, &touch));
            for loan in action.loans.iter().filter(is_reloaded) {
                for (base, _) in &operands[loan.position] {
                    add(touch.through(base, Offsets::ANY), source);
                }
            }
            let Base::Parameter(operand) = touch.base else {
                add(touch, source);
                continue;
            };
            for (base, offsets) in &operands[operand] {
                let offsets = if is_recursive { self.settled(*offsets) } else { *offsets };
                add(touch.through(base, offsets), source);
            }
        }
    }

    fn places(&self, pointer: &Pointer, results: &[Targets]) -> Targets {
        let mut places = Targets::new();
        for (root, offsets) in pointer {
            match root {
                Root::Known(base) => places.push((base.clone(), *offsets)),
                Root::Result(position) => {
                    let result = results
                        .get(*position)
                        .cloned()
                        .unwrap_or_else(|| self.early_result(*position));
                    places.extend(result.into_iter().map(|(base, own)| (base, own.plus(*offsets))));
                }
            }
        }
        // One entry for each base keeps a chain of calls from doubling the list.
        places.sort_unstable();
        places.dedup_by(|later, kept| {
            let is_twin = later.0 == kept.0;
            if is_twin {
                kept.1 = kept.1.hull(later.1);
            }
            is_twin
        });
        places
    }

    /// A result that reaches an earlier call round a loop may be anything that the function has.
    fn early_result(&self, position: usize) -> Targets {
        if self.sketch.actions[position].is_allocation {
            return smallvec![(Base::Fresh, Offsets::ANY)];
        }
        let parameters = (0..self.sketch.parameters.len()).map(Base::Parameter);
        parameters.chain([Base::Elsewhere]).map(|base| (base, Offsets::ANY)).collect()
    }

    fn result(&self, action: &Action, results: &[Targets]) -> Targets {
        let argument = |position: usize, by: Offsets| {
            let places = self.places(&action.operands[position], results).into_iter();
            places.map(move |(base, offsets)| (base, offsets.plus(by)))
        };
        let anywhere = [(Base::Elsewhere, Offsets::ANY)].into_iter();
        match self.callee(action).map(|(_, summary)| summary) {
            _ if action.is_allocation => smallvec![(Base::Fresh, Offsets::ANY)],
            None => anywhere.collect(),
            Some(Summary { returned: Some(returned), .. }) => {
                returned.iter().flat_map(|&(position, by)| argument(position, by)).collect()
            }
            Some(Summary { parameters, .. }) => {
                let returned = (0..parameters.len()).filter(|&it| parameters[it].is_returned);
                anywhere.chain(returned.flat_map(|it| argument(it, Offsets::ANY))).collect()
            }
        }
    }

    fn escape(&self, start: &PointerUses) -> ArgumentEscape {
        let (mut escape, mut pending, mut seen) =
            (ArgumentEscape::HARMLESS, vec![start], FxHashSet::default());
        while let Some(pointer_uses) = pending.pop() {
            escape.keep(pointer_uses.escape.kept, Ending::Returning);
            escape.keep(pointer_uses.escape.kept_on_unwinding, Ending::Unwinding);
            escape.is_returned |= pointer_uses.escape.is_returned;
            for &(position, operand, kept) in &pointer_uses.passed {
                let action = &self.sketch.actions[position];
                // A variadic function has no parameter for its further arguments.
                let inner = self.callee(action).and_then(|(_, it)| it.parameters.get(operand));
                escape.keep(inner.map_or(kept, |it| kept & it.kept), action.endings[0]);
                escape
                    .keep(inner.map_or(kept, |it| kept & it.kept_on_unwinding), action.endings[1]);
                if inner.is_some_and(|it| it.is_returned) && seen.insert(position) {
                    pending.push(&action.result);
                }
            }
        }
        escape
    }
}

/// Whether attributes rule out memory that a body could not be shown to spare.
fn is_vaguer(summarised: &[Touch], declared: &[Touch]) -> bool {
    let is_elsewhere = |it: &Touch| it.base == Base::Elsewhere && it.access == ModRef::WRITE;
    summarised.iter().any(is_elsewhere) && !declared.iter().any(is_elsewhere)
}

/// Sorts the touches. Where reads or writes are too many, they lose their offsets, then their types.
fn merge(found: FxHashMap<Touch, Vec<Source>>, types: &Types) -> Vec<(Touch, Vec<Source>)> {
    let mut touches = Vec::from_iter(found);
    let blurs: [fn(&mut Touch); 3] = [
        |touch| touch.bytes = Offsets::ANY,
        |touch| touch.tag = None,
        |touch| {
            if let Base::Global(_) = touch.base {
                touch.base = Base::Elsewhere;
            }
        },
    ];
    touches.sort_by_cached_key(|(touch, _)| touch.rank(types));
    for access in [ModRef::READ, ModRef::WRITE] {
        for blur in blurs {
            if touches.iter().filter(|(it, _)| it.access == access).count() <= MOST_TOUCHES {
                break;
            }
            touches.iter_mut().filter(|(it, _)| it.access == access).for_each(|(it, _)| blur(it));
            touches.sort_by_cached_key(|(touch, _)| touch.rank(types));
            touches.dedup_by(|later, kept| {
                let is_twin = later.0 == kept.0;
                if is_twin {
                    kept.1.append(&mut later.1);
                }
                is_twin
            });
        }
    }
    touches
}
