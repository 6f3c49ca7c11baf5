//! Objects, and the pointers that they hold. Objects that one pointer may lead to become one.

use std::collections::BTreeMap;
use std::mem::take;
use std::sync::Arc;

use ir_grammar::{Identifier, ModRef};
use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::{FxHashMap, FxHashSet};

pub(super) type ObjectId = usize;

#[derive(Clone, Copy)]
pub(super) struct Pointer {
    object: ObjectId,
    offset: i64,
}

impl Pointer {
    pub(super) fn plus(self, offset: i64) -> Self {
        Self { offset: self.offset.wrapping_add(offset), ..self }
    }
}

/// A pointer of a callee, and the caller's that stands for it.
pub(super) type Binding = (Pointer, Pointer);

#[derive(Clone, Default)]
pub(super) struct Object {
    /// Where this object's start lies in the one that it was merged into.
    merged_into: Option<Pointer>,
    merges: usize,
    /// Whether its offsets are not known, so that all its fields count as one.
    is_collapsed: bool,
    /// The pointers that it holds, by their offsets.
    fields: BTreeMap<i64, Pointer>,
    pub(super) access: ModRef,
    /// Whether code outside the module can get at it.
    pub(super) is_exposed: bool,
    pub(super) is_freed: bool,
    /// The named structs that it is accessed as, each with its offset.
    structs: Vec<(Arc<Identifier>, i64)>,
}

impl Object {
    fn add_struct(&mut self, name: &Arc<Identifier>, offset: i64) {
        let offset = if self.is_collapsed { 0 } else { offset };
        if !self.structs.iter().any(|it| it.1 == offset && it.0 == *name) {
            self.structs.push((name.clone(), offset));
        }
    }

    /// `other` starts at `offset` in it.
    fn learn_from(&mut self, other: &Object, offset: i64) {
        self.access |= other.access;
        self.is_exposed |= other.is_exposed;
        self.is_freed |= other.is_freed;
        other.structs.iter().for_each(|it| self.add_struct(&it.0, offset.wrapping_add(it.1)));
    }
}

/// A pointer in a struct, by its offset there. `None` stands for all of them.
pub(super) type Field = (Arc<Identifier>, Option<i64>);

#[derive(Clone, Default)]
pub(super) struct Graph {
    objects: Vec<Object>,
    globals: FxHashMap<Identifier, Pointer>,
}

impl Graph {
    pub(super) fn fresh(&mut self) -> Pointer {
        self.objects.push(Object::default());
        Pointer { object: self.objects.len() - 1, offset: 0 }
    }

    pub(super) fn global(&mut self, name: &Identifier) -> Pointer {
        if !self.globals.contains_key(name) {
            let pointer = self.fresh();
            self.globals.insert(name.clone(), pointer);
        }
        self.globals[name]
    }

    fn find(&self, mut pointer: Pointer) -> Pointer {
        while let Some(start) = self.objects[pointer.object].merged_into {
            pointer = start.plus(pointer.offset);
        }
        let is_collapsed = self.objects[pointer.object].is_collapsed;
        if is_collapsed { Pointer { offset: 0, ..pointer } } else { pointer }
    }

    pub(super) fn object(&self, pointer: Pointer) -> ObjectId {
        self.find(pointer).object
    }

    pub(super) fn object_mut(&mut self, pointer: Pointer) -> &mut Object {
        let object = self.object(pointer);
        &mut self.objects[object]
    }

    pub(super) fn add_struct(&mut self, start: Pointer, name: &Arc<Identifier>) {
        let Pointer { object, offset } = self.find(start);
        self.objects[object].add_struct(name, offset);
    }

    /// The pointer that is stored at `address`.
    pub(super) fn target(&mut self, address: Pointer) -> Pointer {
        self.known_target(address).unwrap_or_else(|| {
            let (address, target) = (self.find(address), self.fresh());
            self.objects[address.object].fields.insert(address.offset, target);
            target
        })
    }

    fn known_target(&self, address: Pointer) -> Option<Pointer> {
        let address = self.find(address);
        self.objects[address.object].fields.get(&address.offset).copied()
    }

    pub(super) fn collapse(&mut self, pointer: Pointer) {
        self.unify(pointer, pointer.plus(1));
    }

    pub(super) fn unify(&mut self, first: Pointer, second: Pointer) {
        let mut pending = vec![(first, second)];
        while let Some((first, second)) = pending.pop() {
            let mut pair = [self.find(first), self.find(second)];
            pair.sort_by_key(|it| self.objects[it.object].merges);
            let [merged, kept] = pair;
            let start = kept.plus(merged.offset.wrapping_neg());
            let fields = if merged.object != kept.object {
                let old = take(&mut self.objects[merged.object]);
                self.objects[merged.object].merged_into = Some(start);
                self.objects[kept.object].merges += old.merges + 1;
                self.objects[kept.object].learn_from(&old, start.offset);
                if old.is_collapsed {
                    pending.push((kept, kept.plus(1)));
                }
                old.fields
            } else if merged.offset != kept.offset {
                self.objects[kept.object].is_collapsed = true;
                take(&mut self.objects[kept.object].fields)
            } else {
                continue;
            };
            for (offset, target) in fields {
                let field = self.find(start.plus(offset));
                let known = self.objects[field.object].fields.entry(field.offset).or_insert(target);
                pending.push((*known, target));
            }
        }
    }

    /// Adds what a callee's graph says of its globals and of the bound pointers. Returns the work done.
    pub(super) fn import(&mut self, callee: &Graph, mut pending: Vec<Binding>) -> usize {
        pending.extend(callee.globals.iter().map(|(name, &inner)| (inner, self.global(name))));
        let mut starts = FxHashMap::default();
        while let Some((inner, outer)) = pending.pop() {
            let inner = callee.find(inner);
            let start = outer.plus(inner.offset.wrapping_neg());
            if let Some(known) = starts.insert(inner.object, start) {
                self.unify(known, start);
                continue;
            }
            let object = &callee.objects[inner.object];
            if object.is_collapsed {
                self.collapse(start);
            }
            let Pointer { object: own, offset } = self.find(start);
            self.objects[own].learn_from(object, offset);
            for (&offset, &target) in &object.fields {
                pending.push((target, self.target(start.plus(offset))));
            }
        }
        starts.len()
    }

    /// The objects here that stand for those of a callee.
    pub(super) fn matching(
        &self,
        callee: &Graph,
        mut pending: Vec<Binding>,
    ) -> FxHashMap<ObjectId, ObjectId> {
        let globals = callee.globals.iter();
        pending
            .extend(globals.filter_map(|(name, &inner)| Some((inner, *self.globals.get(name)?))));
        let mut matched = FxHashMap::default();
        while let Some((inner, outer)) = pending.pop() {
            let inner = callee.find(inner);
            if matched.insert(inner.object, self.object(outer)).is_some() {
                continue;
            }
            for (&offset, &target) in &callee.objects[inner.object].fields {
                let field = outer.plus(offset.wrapping_sub(inner.offset));
                pending.extend(self.known_target(field).map(|outer| (target, outer)));
            }
        }
        matched
    }

    pub(super) fn access(&self, object: ObjectId) -> ModRef {
        self.objects[object].access
    }

    pub(super) fn is_freed(&self, object: ObjectId) -> bool {
        self.objects[object].is_freed
    }

    pub(super) fn structs(&self, object: ObjectId) -> impl Iterator<Item = &Arc<Identifier>> {
        self.objects[object].structs.iter().map(|it| &it.0)
    }

    /// Each pointer that an object holds, as a field of each of its structs.
    pub(super) fn fields(&self, object: ObjectId) -> impl Iterator<Item = (Field, Pointer)> {
        let Object { structs, fields, is_collapsed, .. } = &self.objects[object];
        structs.iter().flat_map(move |(name, start)| {
            fields.iter().map(move |(offset, &target)| {
                ((name.clone(), (!is_collapsed).then(|| offset.wrapping_sub(*start))), target)
            })
        })
    }

    pub(super) fn globals(&self) -> impl Iterator<Item = Pointer> {
        self.globals.values().copied()
    }

    pub(super) fn targets(&self, object: ObjectId) -> impl Iterator<Item = Pointer> {
        self.objects[object].fields.values().copied()
    }

    /// The objects of these pointers, and all that can be loaded through them.
    pub(super) fn reachable(&self, from: impl Iterator<Item = Pointer>) -> FxHashSet<ObjectId> {
        let (mut pending, mut reached) = (Vec::from_iter(from), FxHashSet::default());
        while let Some(pointer) = pending.pop() {
            let object = self.object(pointer);
            if reached.insert(object) {
                pending.extend(self.targets(object));
            }
        }
        reached
    }

    /// Whether code outside the module can get at the object, if only through others.
    pub(super) fn is_exposed(&self, object: ObjectId) -> bool {
        let exposed = (0..self.objects.len()).filter(|&it| self.objects[it].is_exposed);
        self.reachable(exposed.map(|object| Pointer { object, offset: 0 })).contains(&object)
    }

    /// The fields from which a chain of pointers leads back to their own object.
    pub(super) fn fields_that_lead_back(&self) -> Vec<Field> {
        let edges = (0..self.objects.len()).flat_map(|object| {
            self.targets(object).map(move |target| (object as u32, self.object(target) as u32))
        });
        let graph = DiGraph::<(), ()>::from_edges(edges);
        let mut cycles = petgraph::algo::kosaraju_scc(&graph);
        cycles.retain(|it| it.len() > 1 || graph.contains_edge(it[0], it[0]));
        let of_cycle = |cycle: Vec<NodeIndex>| {
            let cycle = FxHashSet::from_iter(cycle.iter().map(|it| it.index()));
            let fields = cycle.iter().flat_map(|&object| self.fields(object));
            Vec::from_iter(fields.filter(|it| cycle.contains(&self.object(it.1))).map(|it| it.0))
        };
        cycles.into_iter().flat_map(of_cycle).collect()
    }
}
