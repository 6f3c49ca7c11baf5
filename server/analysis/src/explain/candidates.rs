//! The promises that are worth trying for a load, going by why its writers could not be excluded.

use ir_grammar::{
    Function, GlobalId, GlobalKind, Kind, MemoryEffects, MemoryKind, ModRef, ParameterFlags,
    ValueId,
};

use super::{Certainty, Explainer, Promise};
use crate::alias::{Iterations, Query, destroys_first_argument};
use crate::cfg::LoopId;
use crate::mssa::AccessId;

/// The most writers that are looked at, objects behind one pointer, and promises in one fix.
const WRITERS: usize = 16;
const OBJECTS: usize = 16;
const PROMISES: usize = 4;

/// Sets of promises, each stronger than the one before. Only the first that works is offered.
type Ladder = Vec<Vec<Promise>>;

impl Explainer<'_> {
    /// `answer` is LLVM's for the Use, and `holder` the loop that it should get out of.
    pub(super) fn candidates(
        &mut self,
        access: AccessId,
        answer: AccessId,
        holder: Option<LoopId>,
    ) -> Vec<Ladder> {
        let Self { function, flow, ssa, .. } = *self;
        let Some(load) = ssa[access].instruction() else { return Vec::new() };
        let mut writers = self.writers(access).writers;
        writers.retain(|writer| match holder {
            Some(holder) => flow.loops().contains(holder, ssa.block(writer.access)),
            None => writer.access == answer || !ssa.dominates(flow, writer.access, answer),
        });
        // No promise that the program could keep takes away a write that is certain.
        if writers.iter().any(|writer| {
            writer.certainty != Certainty::May && (holder.is_some() || writer.access == answer)
        }) {
            return Vec::new();
        }
        let writers: Vec<ValueId> = writers
            .iter()
            .take(WRITERS)
            .filter_map(|writer| ssa[writer.access].instruction())
            .collect();

        let read = self.objects(load);
        let mut objects = read.clone();
        for &writer in &writers {
            extend_unique(&mut objects, self.objects(writer));
        }
        let mut ladders: Vec<Ladder> = Vec::new();
        ladders.extend(objects.iter().filter_map(|&it| Some(vec![vec![self.noalias(it)?]])));
        ladders.extend(objects.iter().map(|&object| self.parameter_ladder(object, load, &writers)));
        ladders.push(memory_ladder(function, &writers));
        for ladder in &mut ladders {
            ladder.dedup();
            ladder.retain(|promises| (1..=PROMISES).contains(&promises.len()));
        }
        ladders.dedup();
        ladders
    }

    /// The underlying objects of an instruction's addresses, through phis and selects.
    fn objects(&mut self, instruction: ValueId) -> Vec<ValueId> {
        let function = self.function;
        let arguments = function.call_arguments(instruction).iter().copied();
        let mut pending: Vec<_> = arguments.chain(function.pointer_operand(instruction)).collect();
        let mut seen = Vec::new();
        while let Some(pointer) = pending.pop().filter(|_| seen.len() < OBJECTS) {
            let object = self.alias.underlying_object(pointer);
            if function[object].ty.is_pointer() && !seen.contains(&object) {
                seen.push(object);
                if matches!(function[object].kind, Kind::Phi | Kind::Select) {
                    pending.extend(function.operands(object));
                }
            }
        }
        seen
    }

    fn noalias(&self, object: ValueId) -> Option<Promise> {
        let Kind::Argument(argument) = self.function[object].kind else { return None };
        (!self.alias.is_local_object(object))
            .then_some(Promise::NoAlias { argument: argument as usize })
    }

    /// That no callee keeps the object; that none writes it either; and that it is `noalias` too.
    fn parameter_ladder(&mut self, object: ValueId, load: ValueId, writers: &[ValueId]) -> Ladder {
        let function = self.function;
        let noalias = self.noalias(object);
        let mut uncaptured = Vec::new();
        if noalias.is_some() || self.alias.is_local_object(object) {
            let promises =
                self.alias.capturing_uses(object).into_iter().map(|(call, parameter)| {
                    Some(Promise::CapturesNone {
                        callee: declared_parameter(function, call, parameter)?.0,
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
        for &call in writers {
            for parameter in 0..function.call_arguments(call).len() {
                let claims = ParameterFlags::READONLY
                    | ParameterFlags::WRITEONLY
                    | ParameterFlags::READNONE
                    | ParameterFlags::WRITABLE
                    | ParameterFlags::BYVAL;
                if let Some((callee, flags)) = declared_parameter(function, call, parameter)
                    && !flags.intersects(claims)
                    && !(parameter == 0 && destroys_first_argument(function, call))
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
}

/// That the callees write only through their arguments and to state of their own; then only the latter.
fn memory_ladder(function: &Function, writers: &[ValueId]) -> Ladder {
    let private =
        MemoryEffects::everywhere(ModRef::READ).with(MemoryKind::Inaccessible, ModRef::all());
    let allowances = [private.with(MemoryKind::Argument, ModRef::all()), private];
    let rung = |allowed: MemoryEffects| {
        let mut promises = Vec::new();
        for &call in writers {
            if let Some(callee) = amendable_callee(function, call)
                && let Some(prototype) = function.callee_prototype(call)
                && let effects = prototype.attributes.effects() & allowed
                && effects != prototype.attributes.effects()
                && (allowed != private || may_spare_arguments(function, call))
            {
                extend_unique(&mut promises, [Promise::Memory { callee, effects }]);
            }
        }
        promises
    };
    allowances.map(rung).into()
}

/// LLVM rejects `writable` where no argument may be written, and `free` could not keep the promise.
fn may_spare_arguments(function: &Function, call: ValueId) -> bool {
    let mut parameters = function.callee_prototype(call).into_iter().flat_map(|it| &it.parameters);
    parameters.all(|it| !it.flags.contains(ParameterFlags::WRITABLE))
        && !destroys_first_argument(function, call)
}

/// An intrinsic's attributes are fixed, and a promise about ourselves would change more than the call.
fn amendable_callee(function: &Function, call: ValueId) -> Option<GlobalId> {
    let site = function.call(call)?;
    let Kind::Global(callee) = function[function.callee(call)?].kind else { return None };
    let global = &function.globals[callee];
    (site.matches_callee
        && site.intrinsic.is_none()
        && matches!(global.kind, GlobalKind::Function(_))
        && function.name.as_ref() != Some(&global.name))
    .then_some(callee)
}

fn declared_parameter(
    function: &Function,
    call: ValueId,
    index: usize,
) -> Option<(GlobalId, ParameterFlags)> {
    let parameter = function.callee_prototype(call)?.parameters.get(index)?;
    function[*function.call_arguments(call).get(index)?].ty.is_pointer().then_some(())?;
    Some((amendable_callee(function, call)?, parameter.flags))
}

fn extend_unique<T: PartialEq>(list: &mut Vec<T>, items: impl IntoIterator<Item = T>) {
    for item in items {
        if !list.contains(&item) {
            list.push(item);
        }
    }
}
