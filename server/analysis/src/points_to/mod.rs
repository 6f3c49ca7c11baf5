//! Which pointers of a module lead into one object, as far as the module itself shows.
//!
//! It is asked before we advise `restrict`, and looks for evidence against that promise. So it is
//! no alias analysis: two parameters that no caller ties together count as apart.
//!
//! Each function has a graph of objects. A call copies what its callee's graph says of parameters
//! and globals into its caller's, so two calls of one helper do not mix their arguments. That is the
//! bottom-up phase of Lattner, Lenharth and Adve's Data Structure Analysis.

mod accesses;
mod body;
mod graph;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use ir_grammar::{Function, Identifier, ModRef};
use petgraph::graph::DiGraph;
use rustc_hash::{FxHashMap, FxHashSet};

use self::body::{Body, CallSite};
use self::graph::{Field, Graph, ObjectId};

/// The objects that may be copied into callers, and those that one question may visit.
const MOST_STEPS: usize = 4_000_000;
/// How often functions that call each other are joined.
const RECURSIVE_ROUNDS: usize = 2;

pub struct PointsTo {
    bodies: Vec<Body>,
    positions: FxHashMap<Identifier, usize>,
    /// For each body, the calls that name it: the caller, and the position among its calls.
    callers: Vec<Vec<(usize, usize)>>,
    indirect_calls: Vec<(usize, usize)>,
    address_taken: FxHashSet<Identifier>,
    /// What all functions and initializers together put into the globals.
    globals: Graph,
    /// For each struct, the fields that in some function lead back to the same object.
    leading_back: FxHashMap<Arc<Identifier>, FxHashSet<Option<i64>>>,
}

impl PointsTo {
    /// An initializer is a global with one that it names. `None` if the module is too entangled.
    pub fn new(
        functions: impl IntoIterator<Item = impl AsRef<Function>>,
        initializers: impl IntoIterator<Item = (Identifier, Identifier)>,
    ) -> Option<Self> {
        let (mut bodies, mut positions) = (Vec::new(), FxHashMap::default());
        let mut address_taken = FxHashSet::default();
        for function in functions {
            positions.extend(function.as_ref().name.clone().map(|name| (name, bodies.len())));
            bodies.push(Body::of(function.as_ref(), &mut address_taken));
        }
        let (mut callers, mut indirect_calls) = (vec![Vec::new(); bodies.len()], Vec::new());
        for (caller, body) in bodies.iter().enumerate() {
            for (position, call) in body.calls.iter().enumerate() {
                match call.callee.as_ref().map(|name| positions.get(name)) {
                    Some(Some(&callee)) => callers[callee].push((caller, position)),
                    Some(None) => {}
                    None => indirect_calls.push((caller, position)),
                }
            }
        }
        let mut steps = MOST_STEPS;
        join(&mut bodies, &callers, &mut steps)?;
        let mut globals = Graph::default();
        for body in &bodies {
            steps = steps.checked_sub(globals.import(&body.graph, Vec::new()))?;
        }
        for (global, named) in initializers {
            if positions.contains_key(&named) {
                address_taken.insert(named);
                continue;
            }
            let [global, named] = [&global, &named].map(|it| globals.global(it));
            globals.collapse(global);
            let held = globals.target(global);
            globals.unify(held, named);
        }
        let graphs = bodies.iter().map(|it| &it.graph).chain([&globals]);
        let mut leading_back = FxHashMap::<_, FxHashSet<_>>::default();
        for (name, offset) in graphs.flat_map(Graph::fields_that_lead_back) {
            leading_back.entry(name).or_default().insert(offset);
        }
        Some(Self {
            bodies,
            positions,
            callers,
            indirect_calls,
            address_taken,
            globals,
            leading_back,
        })
    }

    /// Whether, while `function` runs, the object of an argument may be accessed through a pointer
    /// that is not derived from that argument, and one of the accesses is a write.
    pub fn has_other_access(&self, function: &Identifier, argument: usize) -> bool {
        let Some(&position) = self.positions.get(function) else { return true };
        let Body { graph, parameters, runs_unknown_code, .. } = &self.bodies[position];
        let Some(&Some(pointer)) = parameters.get(argument) else { return true };
        let object = graph.object(pointer);
        let mut siblings = parameters.clone();
        siblings.remove(argument);
        let siblings = Vec::from_iter(siblings.into_iter().flatten());
        let behind = graph.reachable(graph.targets(object));
        let beside = graph.reachable(siblings.iter().copied().chain(graph.globals()));
        if behind.contains(&object) || beside.contains(&object) {
            return true;
        }
        let conflicts = |other: &ObjectId| {
            let (own, other) = (graph.access(object), graph.access(*other));
            !other.is_empty() && (own | other).contains(ModRef::WRITE)
        };
        let others = Vec::from_iter(behind.union(&beside).copied().filter(conflicts));
        self.is_tied_by_types(position, object, &others)
            || self.is_tied_by_a_caller(position, object, others, *runs_unknown_code)
    }

    /// With no caller in sight, the types still tell what a loaded pointer or a global may be.
    fn is_tied_by_types(&self, body: usize, object: ObjectId, others: &[ObjectId]) -> bool {
        let Body { graph, parameters, .. } = &self.bodies[body];
        let structs = Vec::from_iter(graph.structs(object));
        let is_like = |&other: &ObjectId| {
            graph.structs(other).any(|it| structs.contains(&it))
                && parameters.iter().flatten().all(|&it| graph.object(it) != other)
        };
        let leads_back = |(name, offset): &Field| {
            let offsets = self.leading_back.get(name);
            offsets.is_some_and(|it| offset.is_none() || it.contains(offset) || it.contains(&None))
        };
        let behind =
            graph.reachable(graph.fields(object).filter(|it| leads_back(&it.0)).map(|it| it.1));
        others.iter().any(|it| is_like(it) || behind.contains(it))
    }

    /// Whether some chain of calls makes `object` one of the `others`, or lets unknown code reach it.
    fn is_tied_by_a_caller(
        &self,
        body: usize,
        object: ObjectId,
        others: Vec<ObjectId>,
        minds_unknown_code: bool,
    ) -> bool {
        let (mut pending, mut seen) = (vec![(body, object, others)], FxHashSet::default());
        let mut steps = 0;
        while let Some((callee, object, others)) = pending.pop() {
            let inner = &self.bodies[callee];
            let calls = self.calls_of(callee).map(|(caller, call)| {
                (Some(caller), &self.bodies[caller].graph, inner.bindings(call))
            });
            for (caller, graph, bindings) in calls.chain([(None, &self.globals, Vec::new())]) {
                let matched = graph.matching(&inner.graph, bindings);
                steps += matched.len() + 1;
                let Some(&object) = matched.get(&object) else { continue };
                let mut others =
                    Vec::from_iter(others.iter().filter_map(|it| matched.get(it)).copied());
                if others.contains(&object)
                    || minds_unknown_code && graph.is_exposed(object)
                    || steps > MOST_STEPS
                {
                    return true;
                }
                let Some(caller) = caller else { continue };
                others.retain(|&other| seen.insert((caller, object, other)));
                if seen.insert((caller, object, object)) || !others.is_empty() {
                    pending.push((caller, object, others));
                }
            }
        }
        false
    }

    /// Each with its caller. A call through a pointer counts if it has as many arguments.
    fn calls_of(&self, callee: usize) -> impl Iterator<Item = (usize, &CallSite)> {
        let Body { name, parameters, .. } = &self.bodies[callee];
        let is_taken = name.as_ref().is_some_and(|it| self.address_taken.contains(it));
        let indirect = if is_taken { &self.indirect_calls[..] } else { &[] };
        let call =
            |&(caller, position): &(usize, usize)| (caller, &self.bodies[caller].calls[position]);
        let indirect = indirect.iter().map(call);
        (self.callers[callee].iter().map(call))
            .chain(indirect.filter(|(_, call)| call.arguments.len() == parameters.len()))
    }
}

/// Copies each body's graph into its callers, callees first. `None` if the steps run out.
fn join(bodies: &mut [Body], callers: &[Vec<(usize, usize)>], steps: &mut usize) -> Option<()> {
    let mut calls = DiGraph::<(), ()>::new();
    bodies.iter().for_each(|_| _ = calls.add_node(()));
    for (callee, sites) in callers.iter().enumerate() {
        calls.extend_with_edges(sites.iter().map(|&(caller, _)| (caller as u32, callee as u32)));
    }
    for component in petgraph::algo::kosaraju_scc(&calls) {
        let is_recursive = component.len() > 1 || calls.contains_edge(component[0], component[0]);
        let rounds = if is_recursive { RECURSIVE_ROUNDS + 1 } else { 1 };
        for callee in (0..rounds).flat_map(|_| &component).map(|it| it.index()) {
            // The caller may be the callee itself.
            let inner = bodies[callee].clone();
            for &(caller, position) in &callers[callee] {
                let caller = &mut bodies[caller];
                let bindings = inner.bindings(&caller.calls[position]);
                *steps = steps.checked_sub(caller.graph.import(&inner.graph, bindings))?;
                caller.runs_unknown_code |= inner.runs_unknown_code;
                caller.reaches_outside |= inner.reaches_outside;
                caller.calls_through_pointer |= inner.calls_through_pointer;
            }
        }
    }
    Some(())
}
