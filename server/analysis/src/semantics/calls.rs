//! What a call may do to memory and to its operands, going by attributes.
//!
//! The call site and the callee each make a promise, so both hold. An operand bundle may do more
//! than the callee's own code does, and weakens the callee's promise only.

use std::ops::Range;

use ir_grammar::{
    AttachmentKind, Call, Captures, Function, FunctionFlags, Kind, MemoryEffects, MemoryKind,
    ModRef, ParameterAttributes, ParameterFlags, Prototype, ValueId,
};

use super::{is_volatile, tbaa};

/// What a call may do to each kind of memory.
pub(crate) fn call_effects(function: &Function, call: ValueId) -> MemoryEffects {
    let callee = function.callee(call).and_then(|it| function.global_id(it));
    let found = callee.and_then(|it| function.globals_facts.effects.get(&it));
    effects_within(function, call, found.map_or(ModRef::all(), |it| *it))
}

/// [`call_effects`] without what `globals-aa` has found.
pub(crate) fn declared_effects(function: &Function, call: ValueId) -> MemoryEffects {
    effects_within(function, call, ModRef::all())
}

/// The callee's own code does no more than `bound`.
fn effects_within(function: &Function, call: ValueId, bound: ModRef) -> MemoryEffects {
    let Some(site) = function.call(call) else { return MemoryEffects::ALL };
    let tag = function.attached_node(call, AttachmentKind::Tbaa);
    if tag.is_some_and(|tag| tbaa::is_immutable(function, tag)) || is_pure_assembly(function, call)
    {
        return MemoryEffects::NONE;
    }
    let Some(callee) = function.callee_prototype(call) else { return site.attributes.effects() };
    let inaccessible = MemoryEffects::only(MemoryKind::Inaccessible, ModRef::all());
    let own = callee.attributes.effects() & MemoryEffects::everywhere(bound);
    let mut effects = own | MemoryEffects::everywhere(bundle_effects(site));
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

/// The callee's prototype, where its parameters are those of the call.
fn matching_callee(function: &Function, call: ValueId) -> Option<&Prototype> {
    function.call(call).filter(|site| site.matches_callee).and(function.callee_prototype(call))
}

/// The function attributes of the call site and of the callee together.
pub(crate) fn call_flags(function: &Function, call: ValueId) -> FunctionFlags {
    let site = function.call(call).map(|site| &site.attributes);
    let callee = function.callee_prototype(call).map(|callee| &callee.attributes);
    site.into_iter().chain(callee).map(|attributes| attributes.flags).collect()
}

/// Whether any call of the function may return twice, and so run code again that no edge leads to.
pub(crate) fn calls_setjmp(function: &Function) -> bool {
    function
        .instructions()
        .any(|it| call_flags(function, it).contains(FunctionFlags::RETURNS_TWICE))
}

/// The attributes of a call's result: the site's, then the callee's.
pub(crate) fn result_attributes(
    function: &Function,
    call: ValueId,
) -> impl Iterator<Item = &ParameterAttributes> + Clone {
    let site = function.call(call).map(|site| &site.result);
    site.into_iter().chain(matching_callee(function, call).map(|callee| &callee.result))
}

/// The flags of an argument: those at the site, and those of the callee's parameter.
pub(crate) fn argument_flags(
    function: &Function,
    call: ValueId,
    index: usize,
) -> [ParameterFlags; 2] {
    let site = function.call(call).and_then(|site| site.parameters.get(index));
    let callee = matching_callee(function, call).and_then(|callee| callee.parameters.get(index));
    [site, callee].map(|parameter| parameter.map(|it| it.flags).unwrap_or_default())
}

/// The bytes behind an argument that a call writes before it reads them.
pub(crate) fn initialized_ranges(
    function: &Function,
    call: ValueId,
    index: usize,
) -> &[Range<i64>] {
    let site = function.call(call).and_then(|site| site.parameters.get(index));
    let callee = matching_callee(function, call).and_then(|callee| callee.parameters.get(index));
    let mut stated = site.into_iter().chain(callee).map(|it| &*it.initialized);
    stated.find(|it| !it.is_empty()).unwrap_or_default()
}

pub(crate) fn is_lifetime_marker(function: &Function, call: ValueId) -> bool {
    function.intrinsic(call).is_some_and(|name| name.starts_with("lifetime."))
}

/// What a call may do through an argument or a bundle operand, by that operand's attributes.
pub(crate) fn operand_effect(function: &Function, call: ValueId, index: usize) -> ModRef {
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

/// What `readnone`, `readonly` and `writeonly` leave of reading and writing.
pub(crate) fn allowed_by(flags: ParameterFlags) -> ModRef {
    let mut allowed = ModRef::empty();
    allowed
        .set(ModRef::READ, !flags.intersects(ParameterFlags::READNONE | ParameterFlags::WRITEONLY));
    allowed
        .set(ModRef::WRITE, !flags.intersects(ParameterFlags::READNONE | ParameterFlags::READONLY));
    allowed
}

/// What a call may keep of an argument or a bundle operand.
pub(crate) fn operand_captures(function: &Function, call: ValueId, index: usize) -> Captures {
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
