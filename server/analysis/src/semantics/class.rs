//! The one place that sorts every [`Kind`] by what it can do.

use ir_grammar::{Access, Call, Function, Kind, ModRef, Ordering, ValueId};

use super::{call_effects, is_volatile};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Class<'a> {
    /// Its result depends on its operands alone.
    Scalar,
    /// It touches no memory, yet is no scalar: a phi, a branch, an alloca, or no instruction at all.
    Inert,
    Load(Access),
    Store(Access),
    /// `atomicrmw` or `cmpxchg`.
    Update(Access),
    VaArg,
    Fence,
    /// `catchpad` or `catchret`, where the personality routine may touch any memory.
    Catch,
    /// It touches no memory, but may find no handler.
    CatchSwitch,
    Call(&'a Call),
    /// Text that could not be read.
    Unknown,
}

impl<'a> Class<'a> {
    #[inline]
    pub(crate) fn of(function: &'a Function, value: ValueId) -> Self {
        match &function[value].kind {
            Kind::GetElementPtr { .. }
            | Kind::Cast(_)
            | Kind::Binary(_)
            | Kind::FNeg
            | Kind::ICmp(_)
            | Kind::FCmp(_)
            | Kind::Select
            | Kind::ExtractElement
            | Kind::InsertElement
            | Kind::ShuffleVector
            | Kind::ExtractValue(_)
            | Kind::InsertValue(_) => Self::Scalar,
            Kind::Argument(_)
            | Kind::Global(_)
            | Kind::Integer(_)
            | Kind::Null
            | Kind::Undef
            | Kind::Poison
            | Kind::Constant
            | Kind::InlineAssembly { .. }
            | Kind::Metadata(_)
            | Kind::Alloca { .. }
            | Kind::Phi
            | Kind::Freeze
            | Kind::LandingPad
            | Kind::CleanupPad
            | Kind::Return
            | Kind::Branch
            | Kind::Switch
            | Kind::IndirectBranch
            | Kind::Resume
            | Kind::CleanupReturn
            | Kind::Unreachable
            | Kind::Dropped => Self::Inert,
            Kind::Load(access) => Self::Load(*access),
            Kind::Store(access) => Self::Store(*access),
            Kind::AtomicRmw(access) | Kind::CmpXchg(access) => Self::Update(*access),
            Kind::VaArg => Self::VaArg,
            Kind::Fence(_) => Self::Fence,
            Kind::CatchPad | Kind::CatchReturn => Self::Catch,
            Kind::CatchSwitch => Self::CatchSwitch,
            Kind::Call(call) => Self::Call(call),
            Kind::Unknown | Kind::Undefined => Self::Unknown,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AccessKind {
    Use,
    Def,
}

/// The access that MemorySSA gives an instruction.
pub(crate) fn access_kind(function: &Function, instruction: ValueId) -> Option<AccessKind> {
    let writes = match Class::of(function, instruction) {
        Class::Scalar | Class::Inert | Class::CatchSwitch => return None,
        Class::Load(load) => {
            load.ordering > Ordering::Unordered || is_volatile(function, instruction)
        }
        Class::Store(_)
        | Class::Update(_)
        | Class::VaArg
        | Class::Fence
        | Class::Catch
        | Class::Unknown => true,
        Class::Call(call) if call.intrinsic.is_some_and(only_pins_its_place) => return None,
        Class::Call(_) => {
            let effects = call_effects(function, instruction).overall();
            (!effects.is_empty()).then_some(effects)?.contains(ModRef::WRITE)
        }
    };
    Some(if writes { AccessKind::Def } else { AccessKind::Use })
}

/// These intrinsics claim to write only so that no pass moves or deletes them.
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
