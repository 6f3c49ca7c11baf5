//! What the module shows of single accesses and calls. Where it lacks a function, all is possible.

use ir_grammar::{Function, ModRef, ValueId};

use super::PointsTo;
use super::body::{Body, is_self_contained};
use super::graph::ObjectId;
use crate::semantics::{call_effects, jobs, operand_effect};

impl PointsTo {
    /// Whether something speaks for two pointers of a function leading into one object.
    pub fn may_meet(&self, function: &Function, pointer: ValueId, other: ValueId) -> bool {
        let (Some((body, object)), Some((_, other))) =
            (self.object_of(function, pointer), self.object_of(function, other))
        else {
            return true;
        };
        self.is_one_of(body, object, vec![other])
    }

    /// Whether a call returns, and touches only what the module shows it to.
    pub fn is_self_contained(&self, function: &Function, call: ValueId) -> bool {
        match self.definition(function, call) {
            Some(callee) => !callee.reaches_outside,
            None => is_self_contained(function, call),
        }
    }

    /// Whether a call may do some of `access` to the object of `pointer`.
    pub fn may_touch(
        &self,
        function: &Function,
        call: ValueId,
        pointer: ValueId,
        access: ModRef,
    ) -> bool {
        if !self.is_self_contained(function, call) {
            return true;
        }
        if self.definition(function, call).is_some() {
            let touches = |callee: &Body, it| callee.graph.access(it).intersects(access);
            return self.passes(function, call, pointer, touches);
        }
        let effects = call_effects(function, call).overall();
        function.call_arguments(call).iter().enumerate().any(|(position, &argument)| {
            function[argument].ty.is_pointer()
                && (effects & operand_effect(function, call, position)).intersects(access)
                && self.may_meet(function, pointer, argument)
        })
    }

    /// Whether a call may free the object of `pointer`, or hand it to code that is not here.
    pub fn may_free(&self, function: &Function, call: ValueId, pointer: ValueId) -> bool {
        if let Some(callee) = self.definition(function, call) {
            let is_lost =
                |it: &Body, object| it.graph.is_freed(object) || it.graph.is_exposed(object);
            return callee.calls_through_pointer || self.passes(function, call, pointer, is_lost);
        }
        let Some((body, object)) = self.object_of(function, pointer) else { return true };
        let Body { graph, pointers, .. } = &self.bodies[body];
        let given = function.call_arguments(call).iter().filter_map(|it| pointers.get(it)).copied();
        if jobs::frees(function, call) {
            return self.is_one_of(body, object, given.map(|it| graph.object(it)).collect());
        }
        function.callee(call).and_then(|it| function.global(it)).is_none()
            || !is_self_contained(function, call) && graph.reachable(given).contains(&object)
    }

    /// Whether the object of `pointer` may be one of the callee's objects that `is_meant` picks.
    fn passes(
        &self,
        function: &Function,
        call: ValueId,
        pointer: ValueId,
        is_meant: impl Fn(&Body, ObjectId) -> bool,
    ) -> bool {
        let (Some((body, object)), Some(callee)) =
            (self.object_of(function, pointer), self.definition(function, call))
        else {
            return true;
        };
        let Body { graph, calls, .. } = &self.bodies[body];
        let Some(site) = calls.iter().find(|it| it.instruction == call) else { return true };
        let matched = graph.matching(&callee.graph, callee.bindings(site));
        let meant = matched.into_iter().filter(|&(inner, _)| is_meant(callee, inner));
        self.is_one_of(body, object, meant.map(|it| it.1).collect())
    }

    fn is_one_of(&self, body: usize, object: ObjectId, others: Vec<ObjectId>) -> bool {
        !others.is_empty()
            && (others.contains(&object)
                || self.is_tied_by_types(body, object, &others)
                || self.is_tied_by_a_caller(body, object, others, false))
    }

    /// With the position of its function.
    fn object_of(&self, function: &Function, pointer: ValueId) -> Option<(usize, ObjectId)> {
        let position = *self.positions.get(function.name.as_ref()?)?;
        let body = &self.bodies[position];
        Some((position, body.graph.object(*body.pointers.get(&pointer)?)))
    }

    fn definition(&self, function: &Function, call: ValueId) -> Option<&Body> {
        let callee = function.global(function.callee(call)?)?;
        Some(&self.bodies[*self.positions.get(&callee.name)?])
    }
}
