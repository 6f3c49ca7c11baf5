//! Values. As in LLVM, arguments, constants and instructions are all values, and a constant
//! expression has the [`Kind`] of the matching instruction, but no block.

use std::ops::Range;

use smol_str::SmolStr;

use crate::{BlockId, FunctionAttributes, GlobalId, MetadataId, ParameterAttributes, Type};

#[derive(Clone, Debug)]
pub struct Value {
    pub kind: Kind,
    pub ty: Type,
    pub flags: Flags,
    /// The block of an instruction; `None` for any other value.
    pub block: Option<BlockId>,
    pub(crate) operands: Slice,
    pub(crate) targets: Slice,
    pub(crate) attachments: Slice,
}

/// A range of one of the vectors in which a function keeps all its operands, targets and attachments.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Slice {
    pub(crate) start: u32,
    pub(crate) end: u32,
}

impl Slice {
    #[inline]
    pub(crate) fn append<T>(pool: &mut Vec<T>, items: impl IntoIterator<Item = T>) -> Self {
        let start = pool.len() as u32;
        // There are seldom more than two, for which a call of `memcpy` is slower.
        items.into_iter().for_each(|item| pool.push(item));
        Self { start, end: pool.len() as u32 }
    }

    pub(crate) fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

impl Value {
    pub(crate) fn new(kind: Kind, ty: Type) -> Self {
        let none = Slice::default();
        let flags = Flags::empty();
        Self { kind, ty, flags, block: None, operands: none, targets: none, attachments: none }
    }
}

/// What a value is. Operands are in the order of the text unless a variant says otherwise.
/// An alignment is in bytes, and is the type's own where none is written.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Argument(u32),
    /// An alias has its aliasee as operand.
    Global(GlobalId),
    /// At most 128 bits wide: see [`Function::integer`](crate::Function::integer).
    Integer(Integer),
    /// A null pointer, or `zeroinitializer` of anything but an integer.
    Null,
    Undef,
    Poison,
    /// Any other constant: a float, an aggregate, a `blockaddress`.
    Constant,
    /// `touches_memory`: it has `sideeffect`, `~{memory}` or an indirect constraint.
    InlineAssembly {
        touches_memory: bool,
    },
    /// A `metadata` argument, with its node if that is a scope list. It uses no value.
    Metadata(Option<MetadataId>),
    /// A local name that nothing defines.
    Undefined,

    /// The operand, if any, is the count.
    Alloca {
        allocated: Type,
        align: u64,
    },
    Load(Access),
    /// Operands: value, pointer.
    Store(Access),
    /// Operands: pointer, value.
    AtomicRmw(Access),
    /// Operands: pointer, expected, new. The ordering is that of success.
    CmpXchg(Access),
    Fence(Ordering),
    VaArg,
    GetElementPtr {
        source: Type,
    },
    Cast(Cast),
    Binary(Binary),
    FNeg,
    ICmp(Predicate),
    /// The predicate's number in LLVM's list, from `false` to `true`.
    FCmp(u8),
    /// Operand `i` arrives from target `i`.
    Phi,
    Select,
    Freeze,
    ExtractElement,
    InsertElement,
    ShuffleVector,
    ExtractValue(Box<[u32]>),
    InsertValue(Box<[u32]>),
    /// `call`, `invoke` or `callbr`. Operands: arguments, bundle operands, callee.
    Call(Box<Call>),
    LandingPad,
    CatchPad,
    CleanupPad,

    Return,
    /// The operand, if any, is the condition.
    Branch,
    /// Operands: the condition, then the cases. Targets: the default, then the cases.
    Switch,
    IndirectBranch,
    Resume,
    CatchSwitch,
    CatchReturn,
    CleanupReturn,
    Unreachable,

    /// A call that LLVM takes out as it reads, such as `llvm.dbg.value`. It has no operands.
    Dropped,
    /// Text that could not be read. Its operands and targets are the names seen in it.
    Unknown,
}

/// An integer constant, sign-extended. Packed, to keep [`Kind`] small.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(Rust, packed(8))]
pub struct Integer(pub(crate) i128);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    pub align: u64,
    pub ordering: Ordering,
    /// That of a `cmpxchg` whose comparison fails. It may be the stronger one.
    pub failure_ordering: Ordering,
}

/// Sorted by strength, except that neither `Acquire` nor `Release` implies the other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Ordering {
    NotAtomic,
    Unordered,
    Monotonic,
    Release,
    Acquire,
    AcquireRelease,
    SequentiallyConsistent,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Flags: u32 {
        const NUW = 1;
        const NSW = 1 << 1;
        const EXACT = 1 << 2;
        const DISJOINT = 1 << 3;
        const NNEG = 1 << 4;
        /// Always comes with `NUSW`.
        const INBOUNDS = 1 << 5;
        const NUSW = 1 << 6;
        const SAMESIGN = 1 << 7;
        const VOLATILE = 1 << 8;
        const WEAK = 1 << 9;
        const INALLOCA = 1 << 10;
        const SWIFTERROR = 1 << 11;
        const INRANGE = 1 << 12;
        const NNAN = 1 << 13;
        const NINF = 1 << 14;
        const NSZ = 1 << 15;
        const ARCP = 1 << 16;
        const CONTRACT = 1 << 17;
        const AFN = 1 << 18;
        const REASSOC = 1 << 19;
        const FAST = 0x7f << 13;
        /// A flag that we do not know was written too.
        const UNKNOWN = 1 << 20;
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cast {
    Trunc,
    ZExt,
    SExt,
    FpTrunc,
    FpExt,
    FpToUi,
    FpToSi,
    UiToFp,
    SiToFp,
    PtrToInt,
    PtrToAddr,
    IntToPtr,
    BitCast,
    AddrSpaceCast,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binary {
    Add,
    Sub,
    Mul,
    UDiv,
    SDiv,
    URem,
    SRem,
    Shl,
    LShr,
    AShr,
    And,
    Or,
    Xor,
    FAdd,
    FSub,
    FMul,
    FDiv,
    FRem,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Predicate {
    Eq,
    Ne,
    Ugt,
    Uge,
    Ult,
    Ule,
    Sgt,
    Sge,
    Slt,
    Sle,
}

impl Predicate {
    /// The predicate that holds exactly when this one does not.
    pub fn inverse(self) -> Self {
        use Predicate::*;
        [Ne, Eq, Ule, Ult, Uge, Ugt, Sle, Slt, Sge, Sgt][self as usize]
    }

    /// The same comparison with its operands exchanged.
    pub fn swapped(self) -> Self {
        use Predicate::*;
        [Eq, Ne, Ult, Ule, Ugt, Uge, Slt, Sle, Sgt, Sge][self as usize]
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Call {
    pub form: CallForm,
    /// Written at the call site, groups included. The callee's own are in its
    /// [`Prototype`](crate::Prototype).
    pub attributes: FunctionAttributes,
    pub result: ParameterAttributes,
    /// One for each argument.
    pub parameters: Vec<ParameterAttributes>,
    pub bundles: Vec<Bundle>,
    /// Whether the callee operand is a function of the very type that is called.
    pub matches_callee: bool,
    /// The name of a known intrinsic, without `llvm.` and its type suffix: `"memcpy"`.
    /// Old forms have the operands that LLVM 22 gives them.
    pub intrinsic: Option<&'static str>,
    /// The called type, if the text spells it out.
    pub(crate) signature: Option<std::sync::Arc<crate::Signature>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum CallForm {
    #[default]
    Plain,
    Tail,
    MustTail,
    Invoke,
    CallBranch,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Bundle {
    pub tag: SmolStr,
    /// Positions among the call's operands.
    pub operands: Range<usize>,
}

impl Kind {
    /// The constant of an integer type that has the low bits of `value`.
    pub fn integer(ty: &Type, value: i128) -> Self {
        let spare = 128u32.saturating_sub(ty.integer_width().unwrap_or(128));
        Self::Integer(Integer(value << spare >> spare))
    }

    pub fn is_terminator(&self) -> bool {
        match self {
            Self::Call(call) => matches!(call.form, CallForm::Invoke | CallForm::CallBranch),
            _ => matches!(
                self,
                Self::Return
                    | Self::Branch
                    | Self::Switch
                    | Self::IndirectBranch
                    | Self::Resume
                    | Self::CatchSwitch
                    | Self::CatchReturn
                    | Self::CleanupReturn
                    | Self::Unreachable
            ),
        }
    }
}
