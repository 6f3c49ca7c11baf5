//! What an instruction may do to memory at all, going by attributes alone.
//!
//! The call site and the callee each make a promise, so both hold. An operand bundle may do more
//! than the callee's own code does, and weakens the callee's promise only.

use ir_grammar::{
    AttachmentKind, Call, Captures, Function, FunctionFlags, Kind, MemoryEffects, MemoryKind,
    ModRef, Ordering, ParameterAttributes, ParameterFlags, Prototype, ValueId,
};

use super::tbaa;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum AccessKind {
    Use,
    Def,
}

/// The access that MemorySSA gives an instruction.
pub(crate) fn access_kind(function: &Function, instruction: ValueId) -> Option<AccessKind> {
    let value = &function[instruction];
    match &value.kind {
        Kind::Load(load) => {
            let is_ordered =
                load.ordering > Ordering::Unordered || is_volatile(function, instruction);
            Some(if is_ordered { AccessKind::Def } else { AccessKind::Use })
        }
        Kind::Store(_)
        | Kind::AtomicRmw(_)
        | Kind::CmpXchg(_)
        | Kind::Fence(_)
        | Kind::VaArg
        | Kind::CatchPad
        | Kind::CatchReturn
        | Kind::Unknown => Some(AccessKind::Def),
        Kind::Call(call) if !call.intrinsic.is_some_and(only_pins_its_place) => {
            let effects = call_effects(function, instruction).overall();
            let writes = effects.contains(ModRef::WRITE);
            (!effects.is_empty()).then_some(if writes { AccessKind::Def } else { AccessKind::Use })
        }
        _ => None,
    }
}

/// These claim to write only so that they stay where they are.
fn only_pins_its_place(intrinsic: &str) -> bool {
    matches!(
        intrinsic,
        "assume"
            | "experimental.noalias.scope.decl"
            | "pseudoprobe"
            | "allow.runtime.check"
            | "allow.ubsan.check"
    )
}

pub(super) fn call_effects(function: &Function, call: ValueId) -> MemoryEffects {
    let Some(site) = function.call(call) else { return MemoryEffects::ALL };
    let tag = function.attached_node(call, AttachmentKind::Tbaa);
    if tag.is_some_and(|tag| tbaa::is_immutable(function, tag)) || is_pure_assembly(function, call)
    {
        return MemoryEffects::NONE;
    }
    let Some(callee) = function.callee_prototype(call) else { return site.attributes.effects() };
    let inaccessible = MemoryEffects::only(MemoryKind::Inaccessible, ModRef::all());
    let mut effects = callee.attributes.effects() | MemoryEffects::everywhere(bundle_effects(site));
    if matches!(site.intrinsic, Some("experimental.guard" | "experimental.deoptimize")) {
        effects = MemoryEffects::everywhere(ModRef::READ) | inaccessible;
    } else if is_volatile(function, call) {
        effects = effects | inaccessible;
    }
    site.attributes.effects() & effects
}

/// On NVPTX, assembly that touches memory has to say so.
fn is_pure_assembly(function: &Function, call: ValueId) -> bool {
    let pure = Kind::InlineAssembly { touches_memory: false };
    function.callee(call).is_some_and(|callee| function[callee].kind == pure)
        && function.triple.is_nvptx()
}

fn bundle_effects(call: &Call) -> ModRef {
    let effects = call.bundles.iter().map(|bundle| match bundle.tag.as_str() {
        _ if call.intrinsic == Some("assume") => ModRef::empty(),
        "ptrauth" | "kcfi" | "convergencectrl" | "deactivation-symbol" => ModRef::empty(),
        "deopt" | "funclet" => ModRef::READ,
        _ => ModRef::all(),
    });
    effects.collect()
}

pub(super) fn is_volatile(function: &Function, instruction: ValueId) -> bool {
    let flag = match function.intrinsic(instruction) {
        None => return function[instruction].flags.contains(ir_grammar::Flags::VOLATILE),
        Some("matrix.column.major.load") => 2,
        Some(
            "memcpy"
            | "memcpy.inline"
            | "memmove"
            | "memset"
            | "memset.inline"
            | "experimental.memset.pattern"
            | "matrix.column.major.store",
        ) => 3,
        Some(_) => return false,
    };
    function
        .call_arguments(instruction)
        .get(flag)
        .is_some_and(|&it| function.integer(it) != Some(0))
}

/// The callee's prototype, where its parameters are those of the call.
fn matching_callee(function: &Function, call: ValueId) -> Option<&Prototype> {
    function.call(call).filter(|site| site.matches_callee).and(function.callee_prototype(call))
}

pub(crate) fn call_flags(function: &Function, call: ValueId) -> FunctionFlags {
    let site = function.call(call).map(|site| &site.attributes);
    let callee = function.callee_prototype(call).map(|callee| &callee.attributes);
    site.into_iter().chain(callee).map(|attributes| attributes.flags).collect()
}

/// The attributes of a call's result: the site's, then the callee's.
pub(super) fn result_attributes(
    function: &Function,
    call: ValueId,
) -> impl Iterator<Item = &ParameterAttributes> + Clone {
    let site = function.call(call).map(|site| &site.result);
    site.into_iter().chain(matching_callee(function, call).map(|callee| &callee.result))
}

/// The flags of an argument: those at the site, and those of the callee's parameter.
pub(super) fn argument_flags(
    function: &Function,
    call: ValueId,
    index: usize,
) -> [ParameterFlags; 2] {
    let site = function.call(call).and_then(|site| site.parameters.get(index));
    let callee = matching_callee(function, call).and_then(|callee| callee.parameters.get(index));
    [site, callee].map(|parameter| parameter.map(|it| it.flags).unwrap_or_default())
}

/// What a call may do through an argument or a bundle operand, by that operand's attributes.
pub(super) fn operand_effect(function: &Function, call: ValueId, index: usize) -> ModRef {
    let Some(site) = function.call(call) else { return ModRef::all() };
    if is_in_deopt_bundle(site, index) {
        return ModRef::READ;
    }
    let [at_site, at_callee] = argument_flags(function, call, index);
    let copied = if (at_site | at_callee).contains(ParameterFlags::BYVAL) {
        ModRef::READ
    } else {
        ModRef::all()
    };
    allowed_by(at_site) & (allowed_by(at_callee) | bundle_effects(site)) & copied
}

pub(super) fn allowed_by(flags: ParameterFlags) -> ModRef {
    let mut allowed = ModRef::empty();
    allowed
        .set(ModRef::READ, !flags.intersects(ParameterFlags::READNONE | ParameterFlags::WRITEONLY));
    allowed
        .set(ModRef::WRITE, !flags.intersects(ParameterFlags::READNONE | ParameterFlags::READONLY));
    allowed
}

/// What a call may keep of an argument or a bundle operand.
pub(super) fn operand_captures(function: &Function, call: ValueId, index: usize) -> Captures {
    let Some(site) = function.call(call) else { return Captures::default() };
    let Some(parameter) = site.parameters.get(index) else {
        let is_kept = site.intrinsic != Some("assume") && !is_in_deopt_bundle(site, index);
        return if is_kept { Captures::default() } else { Captures::NONE };
    };
    let [at_site, at_callee] = argument_flags(function, call, index);
    if (at_site | at_callee).contains(ParameterFlags::BYVAL) {
        return Captures::NONE;
    }
    let declared = function.callee_prototype(call).and_then(|callee| callee.parameters.get(index));
    parameter.captures & declared.map(|it| it.captures).unwrap_or_default()
}

fn is_in_deopt_bundle(call: &Call, index: usize) -> bool {
    call.bundles.iter().any(|bundle| bundle.tag == "deopt" && bundle.operands.contains(&index))
}
