//! The graph of what one function does itself. It reads IR that no pass has run on as well as any.

use std::sync::Arc;

use ir_grammar::{
    Function, FunctionFlags, GlobalKind, Identifier, Kind, Linkage, MemoryEffects, MemoryKind,
    ModRef, Ordering, ParameterFlags, Type, ValueId,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::graph::{Binding, Graph, Pointer};
use crate::semantics::{
    base_and_offset, call_effects, call_flags, holds_pointers, is_volatile, jobs, may_not_continue,
    operand_effect, ordering, result_attributes,
};

/// A copy is followed in steps that fit the pointers of any target, up to this many bytes.
const POINTER_ALIGN: usize = 4;
const LONGEST_COPY: u64 = 8192;

#[derive(Clone)]
pub(super) struct Body {
    pub(super) name: Option<Identifier>,
    pub(super) graph: Graph,
    /// `None` for one that holds no pointer.
    pub(super) parameters: Vec<Option<Pointer>>,
    result: Pointer,
    /// Of definitions, and through pointers.
    pub(super) calls: Vec<CallSite>,
    pub(super) runs_unknown_code: bool,
    /// Whether it may not return, or touches memory in a way that its graph does not show.
    pub(super) reaches_outside: bool,
    pub(super) calls_through_pointer: bool,
    pub(super) pointers: Arc<FxHashMap<ValueId, Pointer>>,
}

#[derive(Clone)]
pub(super) struct CallSite {
    pub(super) instruction: ValueId,
    pub(super) callee: Option<Identifier>,
    pub(super) arguments: Vec<Option<Pointer>>,
    result: Option<Pointer>,
}

impl Body {
    /// Adds the functions whose address it takes to `address_taken`.
    pub(super) fn of(function: &Function, address_taken: &mut FxHashSet<Identifier>) -> Body {
        let mut graph = Graph::default();
        let body = Body {
            name: function.name.clone(),
            result: graph.fresh(),
            graph,
            parameters: Vec::new(),
            calls: Vec::new(),
            runs_unknown_code: false,
            reaches_outside: false,
            calls_through_pointer: false,
            pointers: Arc::default(),
        };
        let mut reader = Reader { function, body, pointers: FxHashMap::default(), address_taken };
        reader.body.parameters = function.arguments.iter().map(|&it| reader.pointer(it)).collect();
        function.instructions().for_each(|it| _ = reader.read(it));
        Body { pointers: Arc::new(reader.pointers), ..reader.body }
    }

    pub(super) fn bindings(&self, call: &CallSite) -> Vec<Binding> {
        let arguments = self.parameters.iter().zip(&call.arguments);
        let arguments = arguments.filter_map(|(&parameter, &argument)| parameter.zip(argument));
        arguments.chain(call.result.map(|result| (self.result, result))).collect()
    }
}

/// Whether a call of a declaration returns, and touches only its arguments' memory and `errno`.
pub(super) fn is_self_contained(function: &Function, call: ValueId) -> bool {
    let others = [MemoryKind::Argument, MemoryKind::Errno]
        .into_iter()
        .fold(call_effects(function, call), |rest, kind| rest.with(kind, ModRef::empty()));
    others == MemoryEffects::NONE
        && !may_not_continue(function, call)
        && !jobs::frees(function, call)
}

struct Reader<'a> {
    function: &'a Function,
    body: Body,
    /// Also of the integers that were made from a pointer.
    pointers: FxHashMap<ValueId, Pointer>,
    address_taken: &'a mut FxHashSet<Identifier>,
}

impl Reader<'_> {
    /// `None` for a value that leads to no memory that could change or hold a pointer.
    fn pointer(&mut self, value: ValueId) -> Option<Pointer> {
        let function = self.function;
        if let Some(&known) = self.pointers.get(&value) {
            return Some(known);
        }
        if !holds_pointers(function, &function[value].ty) {
            return None;
        }
        let pointer = if function.is_constant(value) {
            self.constant(value)?
        } else {
            self.body.graph.fresh()
        };
        self.pointers.insert(value, pointer);
        Some(pointer)
    }

    fn constant(&mut self, value: ValueId) -> Option<Pointer> {
        let function = self.function;
        let (base, offset) = base_and_offset(function, value);
        let global = function.global(base)?;
        let GlobalKind::Variable(variable) = &global.kind else {
            self.address_taken.insert(global.name.clone());
            return None;
        };
        if variable.is_constant && !holds_pointers(function, &variable.ty) {
            return None;
        }
        let pointer = self.body.graph.global(&global.name);
        self.body.graph.object_mut(pointer).is_exposed |= global.linkage != Linkage::Local;
        self.add_type(pointer, &variable.ty);
        Some(pointer.plus(offset))
    }

    fn add_type(&mut self, pointer: Pointer, ty: &Type) {
        if let Type::Named(name) = ty {
            self.body.graph.add_struct(pointer, name);
        }
    }

    fn assign(&mut self, value: ValueId, pointer: Pointer) {
        let known = *self.pointers.entry(value).or_insert(pointer);
        self.body.graph.unify(known, pointer);
    }

    fn read(&mut self, instruction: ValueId) -> Option<()> {
        let function = self.function;
        self.body.reaches_outside |= is_volatile(function, instruction)
            || function.call(instruction).is_none()
                && ordering(function, instruction) != Ordering::NotAtomic;
        match (&function[instruction].kind, function.operands(instruction)) {
            (Kind::Load(_), &[address]) => self.access(address, instruction, ModRef::READ)?,
            (Kind::Store(_), &[value, address]) => self.access(address, value, ModRef::WRITE)?,
            (Kind::AtomicRmw(_) | Kind::CmpXchg(_), &[address, .., value]) => {
                self.access(address, value, ModRef::WRITE)?;
                self.access(address, instruction, ModRef::READ)?;
            }
            (Kind::GetElementPtr { source }, &[parent, ref indices @ ..]) => {
                let (base, offset) = base_and_offset(function, instruction);
                let (parent, is_variable) = (self.pointer(parent)?, base == instruction);
                let pointer = if is_variable { parent } else { self.pointer(base)?.plus(offset) };
                // An index into a member that holds only numbers reaches none of the pointers beside it.
                let is_of_numbers = matches!(source, Type::Array(it) if it.length > 1)
                    && !holds_pointers(function, source)
                    && indices.first().is_some_and(|&it| function.integer(it) == Some(0));
                if is_variable && !is_of_numbers {
                    self.body.graph.collapse(parent);
                }
                self.add_type(parent, source);
                self.assign(instruction, pointer);
            }
            (Kind::Cast(_), &[source]) => {
                let source = self.pointer(source)?;
                self.assign(instruction, source);
            }
            (Kind::Binary(_), operands) => {
                let source = *operands.iter().find_map(|it| self.pointers.get(it))?;
                self.assign(instruction, source);
            }
            (Kind::Return, &[value]) if holds_pointers(function, &function[value].ty) => {
                let value = self.pointer(value)?;
                self.body.graph.unify(self.body.result, value);
            }
            (Kind::Call(_), _) => self.call(instruction)?,
            (_, operands) if holds_pointers(function, &function[instruction].ty) => {
                for &operand in operands {
                    if holds_pointers(function, &function[operand].ty)
                        && let Some(source) = self.pointer(operand)
                    {
                        self.assign(instruction, source);
                    }
                }
            }
            _ => {}
        }
        Some(())
    }

    /// A load of `value`, or a store of it.
    fn access(&mut self, address: ValueId, value: ValueId, access: ModRef) -> Option<()> {
        let (function, address) = (self.function, self.pointer(address)?);
        self.body.graph.object_mut(address).access |= access;
        let ty = &function[value].ty;
        if holds_pointers(function, ty) {
            if !ty.is_pointer() {
                self.body.graph.collapse(address);
            }
            let (value, held) = (self.pointer(value)?, self.body.graph.target(address));
            self.body.graph.unify(value, held);
        }
        Some(())
    }

    fn call(&mut self, call: ValueId) -> Option<()> {
        let function = self.function;
        if function.intrinsic(call).is_some_and(|it| it.starts_with("lifetime.")) {
            return None;
        }
        let arguments = function.call_arguments(call).iter().map(|&argument| {
            self.pointer(argument).filter(|_| holds_pointers(function, &function[argument].ty))
        });
        let arguments = Vec::from_iter(arguments);
        // C++ reaches many constructors through an alias.
        let callee = function.callee(call)?;
        let aliasee = function.global(callee).and(function.operands(callee).first().copied());
        let callee = function.global(aliasee.unwrap_or(callee));
        let is_defined =
            callee.is_some_and(|it| matches!(&it.kind, GlobalKind::Function(it) if it.has_body));
        if !is_defined {
            self.body.reaches_outside |= !is_self_contained(function, call);
            self.body.calls_through_pointer |= callee.is_none();
            self.unknown_call(call, &arguments);
        }
        if is_defined || callee.is_none() {
            let (callee, result) = (callee.map(|it| it.name.clone()), self.pointer(call));
            self.body.calls.push(CallSite { instruction: call, callee, arguments, result });
        }
        Some(())
    }

    fn unknown_call(&mut self, call: ValueId, arguments: &[Option<Pointer>]) {
        let function = self.function;
        let effects = call_effects(function, call);
        let is_allocation =
            result_attributes(function, call).any(|it| it.flags.contains(ParameterFlags::NOALIAS));
        let is_unknown = effects.on(MemoryKind::Other).contains(ModRef::WRITE)
            && !call_flags(function, call).contains(FunctionFlags::NORETURN)
            && !is_allocation
            && !jobs::frees(function, call);
        self.body.runs_unknown_code |= is_unknown;
        for (position, &argument) in arguments.iter().enumerate() {
            let Some(object) = argument.map(|it| self.body.graph.object_mut(it)) else { continue };
            object.access |=
                effects.on(MemoryKind::Argument) & operand_effect(function, call, position);
            object.is_exposed |= is_unknown;
            object.is_freed |= jobs::frees(function, call);
        }
        if let (Some("memcpy" | "memcpy.inline" | "memmove"), &[Some(to), Some(from), ..]) =
            (function.intrinsic(call), arguments)
        {
            let length = function.operands(call).get(2).and_then(|&it| function.unsigned(it));
            self.copy(to, from, length.and_then(|it| it.try_into().ok()));
        }
        // As with `strchr`, the result mostly points into what the callee was given.
        if let Some(&first) = arguments.iter().flatten().next()
            && function[call].ty.is_pointer()
            && !is_allocation
            && !self.is_hook(call)
        {
            self.assign(call, first);
        }
    }

    /// Whether the callee is stored beside its first argument, as a user's allocator is beside its
    /// context. Nothing says that two of its results are one object.
    fn is_hook(&self, call: ValueId) -> bool {
        let function = self.function;
        let holder = |value: Option<ValueId>| {
            let load = value.filter(|&it| matches!(function[it].kind, Kind::Load(_)))?;
            Some(self.body.graph.object(*self.pointers.get(&function.pointer_operand(load)?)?))
        };
        let context = holder(function.call_arguments(call).first().copied());
        context.is_some() && context == holder(function.callee(call))
    }

    fn copy(&mut self, to: Pointer, from: Pointer, length: Option<u64>) {
        let graph = &mut self.body.graph;
        let length = length.filter(|&it| it <= LONGEST_COPY).unwrap_or_else(|| {
            graph.collapse(to);
            graph.collapse(from);
            1
        });
        for offset in (0..length as i64).step_by(POINTER_ALIGN) {
            let [to, from] = [to, from].map(|it| graph.target(it.plus(offset)));
            graph.unify(to, from);
        }
    }
}
