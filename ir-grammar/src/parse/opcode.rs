//! The words that name instructions, and those that qualify them.

use crate::{Binary, Cast, Flags, Ordering, Predicate};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Opcode {
    Alloca,
    Load,
    Store,
    AtomicRmw,
    CmpXchg,
    Fence,
    VaArg,
    GetElementPtr,
    Cast(Cast),
    Binary(Binary),
    FNeg,
    ICmp,
    FCmp,
    Phi,
    Select,
    Freeze,
    ExtractElement,
    InsertElement,
    ShuffleVector,
    ExtractValue,
    InsertValue,
    /// `call` with or without a tail marker, `invoke` or `callbr`.
    Call,
    LandingPad,
    CatchPad,
    CleanupPad,
    Return,
    Branch,
    Switch,
    IndirectBranch,
    Resume,
    CatchSwitch,
    CatchReturn,
    CleanupReturn,
    Unreachable,
}

impl Opcode {
    pub(super) fn from_word(word: &str) -> Option<Self> {
        Some(match word {
            "load" => Self::Load,
            "store" => Self::Store,
            "getelementptr" => Self::GetElementPtr,
            "br" => Self::Branch,
            "call" | "tail" | "musttail" | "notail" | "invoke" | "callbr" => Self::Call,
            "icmp" => Self::ICmp,
            "phi" => Self::Phi,
            "alloca" => Self::Alloca,
            "atomicrmw" => Self::AtomicRmw,
            "cmpxchg" => Self::CmpXchg,
            "fence" => Self::Fence,
            "va_arg" => Self::VaArg,
            "trunc" => Self::Cast(Cast::Trunc),
            "zext" => Self::Cast(Cast::ZExt),
            "sext" => Self::Cast(Cast::SExt),
            "fptrunc" => Self::Cast(Cast::FpTrunc),
            "fpext" => Self::Cast(Cast::FpExt),
            "fptoui" => Self::Cast(Cast::FpToUi),
            "fptosi" => Self::Cast(Cast::FpToSi),
            "uitofp" => Self::Cast(Cast::UiToFp),
            "sitofp" => Self::Cast(Cast::SiToFp),
            "ptrtoint" => Self::Cast(Cast::PtrToInt),
            "ptrtoaddr" => Self::Cast(Cast::PtrToAddr),
            "inttoptr" => Self::Cast(Cast::IntToPtr),
            "bitcast" => Self::Cast(Cast::BitCast),
            "addrspacecast" => Self::Cast(Cast::AddrSpaceCast),
            "add" => Self::Binary(Binary::Add),
            "sub" => Self::Binary(Binary::Sub),
            "mul" => Self::Binary(Binary::Mul),
            "udiv" => Self::Binary(Binary::UDiv),
            "sdiv" => Self::Binary(Binary::SDiv),
            "urem" => Self::Binary(Binary::URem),
            "srem" => Self::Binary(Binary::SRem),
            "shl" => Self::Binary(Binary::Shl),
            "lshr" => Self::Binary(Binary::LShr),
            "ashr" => Self::Binary(Binary::AShr),
            "and" => Self::Binary(Binary::And),
            "or" => Self::Binary(Binary::Or),
            "xor" => Self::Binary(Binary::Xor),
            "fadd" => Self::Binary(Binary::FAdd),
            "fsub" => Self::Binary(Binary::FSub),
            "fmul" => Self::Binary(Binary::FMul),
            "fdiv" => Self::Binary(Binary::FDiv),
            "frem" => Self::Binary(Binary::FRem),
            "fneg" => Self::FNeg,
            "fcmp" => Self::FCmp,
            "select" => Self::Select,
            "freeze" => Self::Freeze,
            "extractelement" => Self::ExtractElement,
            "insertelement" => Self::InsertElement,
            "shufflevector" => Self::ShuffleVector,
            "extractvalue" => Self::ExtractValue,
            "insertvalue" => Self::InsertValue,
            "landingpad" => Self::LandingPad,
            "catchpad" => Self::CatchPad,
            "cleanuppad" => Self::CleanupPad,
            "ret" => Self::Return,
            "switch" => Self::Switch,
            "indirectbr" => Self::IndirectBranch,
            "resume" => Self::Resume,
            "catchswitch" => Self::CatchSwitch,
            "catchret" => Self::CatchReturn,
            "cleanupret" => Self::CleanupReturn,
            "unreachable" => Self::Unreachable,
            _ => return None,
        })
    }
}

pub(super) fn flag(word: &str) -> Option<Flags> {
    Some(match word {
        "inbounds" => Flags::INBOUNDS | Flags::NUSW,
        "nuw" => Flags::NUW,
        "nsw" => Flags::NSW,
        "nusw" => Flags::NUSW,
        "exact" => Flags::EXACT,
        "disjoint" => Flags::DISJOINT,
        "nneg" => Flags::NNEG,
        "samesign" => Flags::SAMESIGN,
        "volatile" => Flags::VOLATILE,
        "weak" => Flags::WEAK,
        "inalloca" => Flags::INALLOCA,
        "swifterror" => Flags::SWIFTERROR,
        "inrange" => Flags::INRANGE,
        "nnan" => Flags::NNAN,
        "ninf" => Flags::NINF,
        "nsz" => Flags::NSZ,
        "arcp" => Flags::ARCP,
        "contract" => Flags::CONTRACT,
        "afn" => Flags::AFN,
        "reassoc" => Flags::REASSOC,
        "fast" => Flags::FAST,
        "atomic" => Flags::empty(),
        _ => return None,
    })
}

pub(super) fn ordering(word: &str) -> Option<Ordering> {
    Some(match word {
        "unordered" => Ordering::Unordered,
        "monotonic" => Ordering::Monotonic,
        "acquire" => Ordering::Acquire,
        "release" => Ordering::Release,
        "acq_rel" => Ordering::AcquireRelease,
        "seq_cst" => Ordering::SequentiallyConsistent,
        _ => return None,
    })
}

pub(super) fn integer_predicate(word: &str) -> Option<Predicate> {
    Some(match word {
        "eq" => Predicate::Eq,
        "ne" => Predicate::Ne,
        "ugt" => Predicate::Ugt,
        "uge" => Predicate::Uge,
        "ult" => Predicate::Ult,
        "ule" => Predicate::Ule,
        "sgt" => Predicate::Sgt,
        "sge" => Predicate::Sge,
        "slt" => Predicate::Slt,
        "sle" => Predicate::Sle,
        _ => return None,
    })
}

pub(super) fn float_predicate(word: &str) -> Option<u8> {
    const PREDICATES: [&str; 16] = [
        "false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "uno", "ueq", "ugt", "uge",
        "ult", "ule", "une", "true",
    ];
    PREDICATES.iter().position(|&known| known == word).map(|index| index as u8)
}

pub(super) fn is_calling_convention(word: &str) -> bool {
    const FAMILIES: [&str; 6] = ["amdgpu_", "ptx_", "spir_", "aarch64_", "riscv_", "cheriot_"];
    word.ends_with("cc")
        || word.strip_prefix("cc").is_some_and(|number| number.parse::<u32>().is_ok())
        || FAMILIES.iter().any(|family| word.starts_with(family))
}
