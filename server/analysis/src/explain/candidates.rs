//! The promises that are worth trying for a load, going by why its writers could not be excluded.
//!
//! None is made that the file contradicts: by a declaration, by a callee's body or known job, or by
//! other threads, whose writes no attribute can promise away.

use ir_grammar::{
    Function, FunctionFlags, GlobalId, GlobalKind, Kind, MemoryEffects, MemoryKind, ModRef,
    ParameterFlags, ValueId,
};

use super::{Certainty, Derivation, Explainer, LoopRead, Promise, Reason};
use crate::alias::{Iterations, Location, Query};
use crate::mssa::AccessId;
use crate::semantics::{argument_flags, base_and_offset, call_flags, jobs};
use crate::summaries::{Base, TouchKind};

/// The most writers that are looked at, and promises in one fix.
const WRITERS: usize = 16;
const PROMISES: usize = 4;

/// Sets of promises, each stronger than the one before. Only the first that works is offered.
type Ladder = Vec<Vec<Promise>>;

impl Explainer<'_> {
    /// `answer` is LLVM's for the Use.
    pub(super) fn candidates(&mut self, access: AccessId, answer: AccessId) -> Vec<Ladder> {
        let function = self.function;
        let Some(load) = self.ssa[access].instruction() else { return Vec::new() };
        let Some(writers) = self.avoidable_writers(access, load, answer) else { return Vec::new() };
        let mut objects = self.objects(load);
        for &writer in &writers {
            extend_unique(&mut objects, self.objects(writer));
        }
        let mut ladders: Vec<Ladder> = Vec::new();
        ladders.extend(objects.iter().filter_map(|&it| Some(vec![vec![self.noalias(it)?]])));
        ladders.extend(objects.iter().map(|&object| self.parameter_ladder(object, load, &writers)));
        ladders.push(self.memory_ladder(&writers));
        ladders.push(vec![without_errno(function, &writers)]);
        for ladder in &mut ladders {
            ladder.dedup();
            ladder.retain(|promises| (1..=PROMISES).contains(&promises.len()));
        }
        ladders.dedup();
        ladders
    }

    /// Whether a call of code that we cannot see may write what an argument points to. It may be
    /// there to do so, and then nobody can promise otherwise.
    pub fn is_open_to_unknown_code(&mut self, argument: ValueId) -> bool {
        let function = self.function;
        function.instructions().any(|call| {
            let returns = !call_flags(function, call).contains(FunctionFlags::NORETURN);
            if function.call(call).is_none() || !returns || self.fills_buffer_of(call, argument) {
                return false;
            }
            let object = Location::around(argument);
            self.call_query(call, object, ModRef::WRITE, Iterations::Across).is_some_and(|it| {
                let mut unseen = it.touches.iter().filter(|it| it.act > TouchKind::Free);
                unseen.any(|touch| touch.base != Base::Errno && self.misses(&it, touch).is_none())
            })
        })
    }

    /// Whether a call hands a function of the user's nothing but pointers that `object` holds, as
    /// `put(this->out, c)` does. That is a store to the object's buffer, made elsewhere.
    fn fills_buffer_of(&mut self, call: ValueId, object: ValueId) -> bool {
        let function = self.function;
        let buffers = self.objects(call);
        let is_field = |&buffer: &ValueId| {
            matches!(function[buffer].kind, Kind::Load(_))
                && base_and_offset(function, function.operands(buffer)[0]).0 == object
        };
        self.amendable_callee(call).is_some() && !buffers.is_empty() && buffers.iter().all(is_field)
    }

    /// The writers that a promise would have to take away. `None` if none could be kept.
    fn avoidable_writers(
        &mut self,
        access: AccessId,
        load: ValueId,
        answer: AccessId,
    ) -> Option<Vec<ValueId>> {
        let Self { flow, ssa, .. } = *self;
        let in_loop = LoopRead::of(self, access);
        let mut dependences = match &in_loop {
            Some(in_loop) => in_loop.blockers(self, load).iter().map(|it| it.dependence).collect(),
            None => self.writers(access).writers,
        };
        let mut writers = Vec::new();
        for dependence in dependences.drain(..) {
            let writer = ssa[dependence.access].instruction()?;
            let reason = Derivation::of(self, &dependence, writer, load).reason;
            let is_nearest = dependence.access == answer;
            let matters =
                in_loop.is_some() || is_nearest || !ssa.dominates(flow, dependence.access, answer);
            // A loop's own stores to the address can stay, with the value in a register.
            let is_promotable = in_loop.is_some() && reason == Reason::Overwrites(Certainty::Must);
            if reason.orders()
                || jobs::is_named_like_a_lock(self.function, writer)
                || reason.is_real() && !is_promotable && (in_loop.is_some() || is_nearest)
            {
                return None;
            }
            writers.extend((matters && !reason.is_real()).then_some(writer));
        }
        writers.truncate(WRITERS);
        Some(writers)
    }

    /// The origins of an instruction's addresses.
    pub(super) fn objects(&mut self, instruction: ValueId) -> Vec<ValueId> {
        let function = self.function;
        let arguments = function.call_arguments(instruction).iter().copied();
        let pointers = arguments.chain(function.pointer_operand(instruction));
        let mut objects = Vec::new();
        for pointer in pointers.filter(|&it| function[it].ty.is_pointer()) {
            extend_unique(&mut objects, self.roots(pointer));
        }
        objects
    }

    /// The threads of a GPU kernel share their arguments across a barrier, wherever that stands.
    fn noalias(&mut self, object: ValueId) -> Option<Promise> {
        let function = self.function;
        let Kind::Argument(argument) = function[object].kind else { return None };
        let is_barrier = |it| {
            call_flags(function, it).contains(FunctionFlags::CONVERGENT)
                && jobs::synchronises(function, it)
        };
        let has_barrier =
            *self.has_barrier.get_or_insert_with(|| function.instructions().any(is_barrier));
        (!has_barrier && !self.alias.is_local_object(object))
            .then_some(Promise::NoAlias { argument: argument as usize })
    }

    /// That no callee writes the object; that none keeps it; and both, with `noalias` if need be.
    fn parameter_ladder(&mut self, object: ValueId, load: ValueId, writers: &[ValueId]) -> Ladder {
        let function = self.function;
        let noalias = self.noalias(object);
        let mut uncaptured = Vec::new();
        if noalias.is_some() || self.alias.is_local_object(object) {
            let captures = self.trials.captures.entry(object);
            let captures = captures.or_insert_with(|| self.alias.capturing_uses(object)).clone();
            let promises = captures.into_iter().map(|(call, parameter)| {
                Some(Promise::CapturesNone {
                    callee: self.amendable_parameter(call, parameter)?.0,
                    parameter,
                })
            });
            extend_unique(
                &mut uncaptured,
                promises.collect::<Option<Vec<_>>>().unwrap_or_default(),
            );
        }
        let mut unwritten = Vec::new();
        let read = Query::of(function, load).location;
        let claims = ParameterFlags::READONLY | ParameterFlags::READNONE | ParameterFlags::BYVAL;
        for &call in writers {
            for parameter in 0..function.call_arguments(call).len() {
                if let Some((callee, flags)) = self.amendable_parameter(call, parameter)
                    && !flags.intersects(claims | FILLED)
                    && let passed = self.alias.operand_location(call, parameter)
                    && read.is_some_and(|read| {
                        !self.alias.alias(&passed, &read, Iterations::Across).is_no()
                    })
                {
                    extend_unique(&mut unwritten, [Promise::ReadOnly { callee, parameter }]);
                }
            }
        }
        let own = Vec::from_iter(noalias);
        let both = [&own[..], &uncaptured, &unwritten].concat();
        let uncaptured =
            if uncaptured.is_empty() { uncaptured } else { [own, uncaptured].concat() };
        vec![unwritten, uncaptured, both]
    }

    /// That the callees write only through their arguments and to state of their own; then only the latter.
    fn memory_ladder(&self, writers: &[ValueId]) -> Ladder {
        let function = self.function;
        let private =
            MemoryEffects::everywhere(ModRef::READ).with(MemoryKind::Inaccessible, ModRef::all());
        let allowances = [private.with(MemoryKind::Argument, ModRef::all()), private];
        let rung = |allowed: MemoryEffects| {
            let mut promises = Vec::new();
            for &call in writers {
                let mut positions = 0..function.call_arguments(call).len();
                if let Some(callee) = self.amendable_callee(call)
                    && let Some(prototype) = function.callee_prototype(call)
                    && let effects = prototype.attributes.effects() & allowed
                    && effects != prototype.attributes.effects()
                    && (allowed != private || !positions.any(|it| is_filled(function, call, it)))
                {
                    extend_unique(&mut promises, [Promise::Memory { callee, effects }]);
                }
            }
            promises
        };
        allowances.map(rung).into()
    }

    /// The user's own declarations. An intrinsic's attributes are fixed, a library's function has
    /// its job, and of a body LLVM has inferred whatever holds.
    fn amendable_callee(&self, call: ValueId) -> Option<GlobalId> {
        let function = self.function;
        let site = function.call(call)?;
        let Kind::Global(callee) = function[function.callee(call)?].kind else { return None };
        let global = &function.globals[callee];
        (site.matches_callee
            && site.intrinsic.is_none()
            && matches!(global.kind, GlobalKind::Function(_))
            && function.name.as_ref() != Some(&global.name)
            && !jobs::has_known_job(function, call)
            && !self.summaries_for(call).is_some_and(|it| it.is_defined(&global.name)))
        .then_some(callee)
    }

    /// A parameter that the ABI or the declaration gives a role is left alone.
    fn amendable_parameter(
        &self,
        call: ValueId,
        index: usize,
    ) -> Option<(GlobalId, ParameterFlags)> {
        let function = self.function;
        let parameter = function.callee_prototype(call)?.parameters.get(index)?;
        let [at_site, declared] = argument_flags(function, call, index);
        let has_role = (at_site | declared)
            .intersects(ParameterFlags::RETURNED | ParameterFlags::INITIALIZES)
            || has_pointee(function, call, index);
        if !function[*function.call_arguments(call).get(index)?].ty.is_pointer() || has_role {
            return None;
        }
        Some((self.amendable_callee(call)?, parameter.flags | at_site))
    }
}

/// The flags of a parameter that is there to be written.
const FILLED: ParameterFlags =
    ParameterFlags::WRITEONLY.union(ParameterFlags::WRITABLE).union(ParameterFlags::INITIALIZES);

fn is_filled(function: &Function, call: ValueId, index: usize) -> bool {
    let [at_site, declared] = argument_flags(function, call, index);
    let flags = at_site | declared;
    flags.intersects(FILLED)
        || has_pointee(function, call, index) && !flags.contains(ParameterFlags::BYVAL)
}

/// As `sret` and `inalloca` have.
fn has_pointee(function: &Function, call: ValueId, index: usize) -> bool {
    let site = function.call(call).and_then(|it| it.parameters.get(index));
    let declared = function.callee_prototype(call).and_then(|it| it.parameters.get(index));
    site.into_iter().chain(declared).any(|it| it.pointee.is_some())
}

/// That the functions of mathematics set no `errno`, as a compiler can be told.
fn without_errno(function: &Function, writers: &[ValueId]) -> Vec<Promise> {
    let mut promises = Vec::new();
    for &call in writers.iter().filter(|&&call| jobs::is_mathematical(function, call)) {
        if let Some(Kind::Global(callee)) = function.callee(call).map(|it| &function[it].kind) {
            extend_unique(
                &mut promises,
                [Promise::Memory { callee: *callee, effects: MemoryEffects::NONE }],
            );
        }
    }
    promises
}

fn extend_unique<T: PartialEq>(list: &mut Vec<T>, items: impl IntoIterator<Item = T>) {
    for item in items {
        if !list.contains(&item) {
            list.push(item);
        }
    }
}
