//! What one body does with internal globals, and whom it calls.

use std::sync::Arc;

use ir_grammar::{
    Captures, Cast, Function, FunctionAttributes, FunctionFlags, Global, GlobalId, GlobalKind,
    Identifier, Kind, Linkage, ModRef, Ordering, ParameterFlags, ValueId,
};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::alias::{Use, Uses, llvm_object};
use crate::semantics::{
    Class, call_flags, is_volatile, library, operand_captures, result_attributes,
};

pub struct Usage {
    pub(super) attributes: FunctionAttributes,
    /// Of each internal global that the body names.
    pub(super) treatments: Vec<(Identifier, GlobalUses)>,
    /// Those of them that are variables.
    pub(super) variables: Vec<Identifier>,
    /// Each function that is called by its name, in the order of the first calls.
    pub(super) callees: Vec<Arc<Global>>,
    pub(super) calls_unknown_code: bool,
    /// What the instructions other than calls do to memory.
    pub(super) effect: ModRef,
}

/// What is done with the address of one global.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct GlobalUses {
    pub(super) access: ModRef,
    pub(super) escapes: bool,
    /// A function that is called as another type than it has.
    pub(super) is_miscalled: bool,
    /// False only of a variable that is null, or holds the only pointer to an allocation.
    pub(super) shares_pointee: bool,
    /// `store ptr @g, ptr @g`, which LLVM mistakes for a mere write.
    pub(super) holds_own_address: bool,
}

impl GlobalUses {
    pub(super) const UNUSED: Self = Self {
        access: ModRef::empty(),
        escapes: false,
        is_miscalled: false,
        shares_pointee: false,
        holds_own_address: false,
    };
    pub(super) const ESCAPED: Self = Self { escapes: true, shares_pointee: true, ..Self::UNUSED };

    pub(super) fn add(&mut self, other: Self) {
        self.access |= other.access;
        self.escapes |= other.escapes;
        self.is_miscalled |= other.is_miscalled;
        self.shares_pointee |= other.shares_pointee;
        self.holds_own_address |= other.holds_own_address;
    }
}

impl Usage {
    /// `hidden` has the globals that the text names where no operand shows them: in an aggregate
    /// constant, or as the personality. If the text has errors, that must be all that it names.
    pub fn of(function: &Function, hidden: Vec<Identifier>, has_errors: bool) -> Self {
        let mut usage = Self {
            attributes: function.prototype.attributes.clone(),
            treatments: hidden.into_iter().map(|name| (name, GlobalUses::ESCAPED)).collect(),
            variables: Vec::new(),
            callees: Vec::new(),
            calls_unknown_code: has_errors,
            effect: ModRef::empty(),
        };
        let mut called = FxHashSet::default();
        for instruction in function.instructions() {
            usage.effect |= own_effect(function, instruction);
            let Some(callee) = function.callee(instruction) else { continue };
            match function[callee].kind {
                Kind::Global(global) if is_direct(function, instruction) => {
                    let is_first = called.insert(global);
                    usage.callees.extend(is_first.then(|| function.globals[global].clone()));
                }
                _ => usage.calls_unknown_code = true,
            }
        }
        let mut tracer = None;
        for value in function.values.ids() {
            let global = function.global(value).filter(|it| it.linkage == Linkage::Local);
            let Some(global) = global else { continue };
            let tracer = tracer.get_or_insert_with(|| Tracer::new(function));
            let mut treatment = tracer.trace(value, None);
            if let GlobalKind::Variable(variable) = &global.kind {
                let may_own = variable.ty.is_pointer() && variable.starts_null;
                treatment.shares_pointee |= !may_own || !tracer.keeps_pointee(value);
                treatment.access.set(
                    ModRef::WRITE,
                    treatment.access.contains(ModRef::WRITE) && !variable.is_constant,
                );
                usage.variables.push(global.name.clone());
            }
            usage.treatments.push((global.name.clone(), treatment));
        }
        usage
    }
}

fn is_direct(function: &Function, call: ValueId) -> bool {
    function.call(call).is_some_and(|site| site.matches_callee)
}

/// An ordered or volatile access counts as both a read and a write.
fn own_effect(function: &Function, instruction: ValueId) -> ModRef {
    let is_plain =
        |ordering| ordering <= Ordering::Unordered && !is_volatile(function, instruction);
    match Class::of(function, instruction) {
        Class::Scalar | Class::Inert | Class::CatchSwitch | Class::Call(_) => ModRef::empty(),
        Class::Load(load) if is_plain(load.ordering) => ModRef::READ,
        Class::Store(store) if is_plain(store.ordering) => ModRef::WRITE,
        Class::Load(_)
        | Class::Store(_)
        | Class::Update(_)
        | Class::VaArg
        | Class::Fence
        | Class::Catch
        | Class::Unknown => ModRef::all(),
    }
}

/// The allocation that a store puts into its variable.
fn stored_allocation(function: &Function, store: ValueId) -> Option<ValueId> {
    let object = llvm_object(function, function.operands(store)[0]);
    let mut attributes = result_attributes(function, object);
    attributes.any(|it| it.flags.contains(ParameterFlags::NOALIAS)).then_some(object)
}

pub(super) fn owned_allocations(
    function: &Function,
    owners: &FxHashSet<GlobalId>,
) -> FxHashMap<ValueId, GlobalId> {
    let owned = |store: ValueId| match (&function[store].kind, function.operands(store)) {
        (Kind::Store(_), &[_, address]) => match function[address].kind {
            Kind::Global(owner) if owners.contains(&owner) => {
                Some((stored_allocation(function, store)?, owner))
            }
            _ => None,
        },
        _ => None,
    };
    function.instructions().take_while(|_| !owners.is_empty()).filter_map(owned).collect()
}

/// Follows a pointer to its uses.
struct Tracer<'a> {
    function: &'a Function,
    by_instructions: Uses,
    /// The constant expressions that an instruction needs, by each of their operands.
    by_constants: FxHashMap<ValueId, Vec<Use>>,
}

impl<'a> Tracer<'a> {
    fn new(function: &'a Function) -> Self {
        let is_expression = |&value: &ValueId| {
            function.is_constant(value)
                && function.global(value).is_none()
                && !function.operands(value).is_empty()
        };
        let operands = function.instructions().flat_map(|it| function.operands(it)).copied();
        let (mut pending, mut seen) =
            (Vec::from_iter(operands.filter(is_expression)), FxHashSet::default());
        let mut by_constants: FxHashMap<_, Vec<_>> = FxHashMap::default();
        while let Some(user) = pending.pop() {
            if seen.insert(user) {
                for (&used, operand) in function.operands(user).iter().zip(0..) {
                    by_constants.entry(used).or_default().push(Use { user, operand });
                    pending.extend(Some(used).filter(is_expression));
                }
            }
        }
        Self { function, by_instructions: Uses::new(function), by_constants }
    }

    fn uses(&self, value: ValueId) -> impl Iterator<Item = Use> {
        let by_constants = self.by_constants.get(&value).into_iter().flatten();
        self.by_instructions.of(value).iter().chain(by_constants).copied()
    }

    /// To store the pointer in `owner` is no escape, unless an offset was added first.
    fn trace(&self, pointer: ValueId, owner: Option<ValueId>) -> GlobalUses {
        let function = self.function;
        let (mut treatment, mut pending) = (GlobalUses::UNUSED, vec![(pointer, owner)]);
        let mut seen = FxHashSet::default();
        while let Some((pointer, owner)) = pending.pop().filter(|_| !treatment.escapes) {
            if !seen.insert(pointer) {
                continue;
            }
            // The type of a function's address is known only where a use states it.
            treatment.escapes |=
                !function[pointer].ty.is_pointer() && function.global(pointer).is_none();
            for Use { user, operand } in self.uses(pointer) {
                let (operands, position) = (function.operands(user), operand as usize);
                match &function[user].kind {
                    Kind::Load(_) => treatment.access |= ModRef::READ,
                    Kind::Store(_) if operands[1] == pointer => {
                        treatment.access |= ModRef::WRITE;
                        treatment.holds_own_address |= position == 0;
                    }
                    Kind::Store(_) if Some(operands[1]) == owner => {}
                    Kind::GetElementPtr { .. } => pending.push((user, None)),
                    Kind::Cast(Cast::BitCast | Cast::AddrSpaceCast) => pending.push((user, owner)),
                    Kind::ICmp(_) if function[operands[1]].kind == Kind::Null => {}
                    Kind::Call(call) if position + 1 == operands.len() => {
                        treatment.is_miscalled |= !call.matches_callee
                    }
                    Kind::Call(call) if call.intrinsic == Some("threadlocal.address") => {
                        pending.push((user, None))
                    }
                    Kind::Call(_) if position == 0 && library::only_frees(function, user) => {
                        treatment.access |= ModRef::WRITE
                    }
                    Kind::Call(_) if only_borrows(function, user, position) => {
                        treatment.access = ModRef::all()
                    }
                    _ => treatment.escapes = true,
                }
            }
        }
        treatment
    }

    /// Whether a variable is given only null and new allocations, and no pointer to those escapes.
    fn keeps_pointee(&self, variable: ValueId) -> bool {
        let function = self.function;
        let stays = |pointer, owner| !self.trace(pointer, owner).escapes;
        self.uses(variable).all(|Use { user, .. }| match function[user].kind {
            Kind::Load(_) => stays(user, None),
            Kind::Store(_) => {
                let stored = &function[function.operands(user)[0]];
                stored.kind == Kind::Null && stored.ty.is_pointer()
                    || stored_allocation(function, user).is_some_and(|it| stays(it, Some(variable)))
            }
            _ => false,
        })
    }
}

/// Whether the callee is declared to keep nothing of an argument, and not to call back with it.
fn only_borrows(function: &Function, call: ValueId, position: usize) -> bool {
    let is_declared = function.callee_prototype(call).is_some_and(|it| !it.has_body);
    is_direct(function, call)
        && is_declared
        && call_flags(function, call).contains(FunctionFlags::NOCALLBACK)
        && position < function.call_arguments(call).len()
        && operand_captures(function, call, position) == Captures::NONE
}
