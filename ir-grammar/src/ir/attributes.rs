//! The attributes that bear on memory and on code motion. Others are read and forgotten.

use std::fmt;
use std::ops::{BitAnd, BitOr, Range};

use smallvec::SmallVec;
use smol_str::SmolStr;

use crate::Type;

bitflags::bitflags! {
    /// What may be done to some memory.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct ModRef: u8 {
        const READ = 1;
        const WRITE = 2;
    }
}

impl fmt::Display for ModRef {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(["none", "read", "write", "readwrite"][usize::from(self.bits() & 3)])
    }
}

/// The kinds of memory that `memory(...)` tells apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MemoryKind {
    Argument,
    Inaccessible,
    Errno,
    Target0,
    Target1,
    Other,
}

impl MemoryKind {
    pub(crate) const LABELLED: [(Self, &str); 5] = [
        (Self::Argument, "argmem"),
        (Self::Inaccessible, "inaccessiblemem"),
        (Self::Errno, "errnomem"),
        (Self::Target0, "target_mem0"),
        (Self::Target1, "target_mem1"),
    ];
}

/// A [`ModRef`] for each [`MemoryKind`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MemoryEffects(u16);

impl MemoryEffects {
    pub const NONE: Self = Self(0);
    pub const ALL: Self = Self::everywhere(ModRef::all());

    pub const fn everywhere(effect: ModRef) -> Self {
        Self(effect.bits() as u16 * 0b0101_0101_0101)
    }

    pub fn only(kind: MemoryKind, effect: ModRef) -> Self {
        Self::NONE.with(kind, effect)
    }

    pub fn with(self, kind: MemoryKind, effect: ModRef) -> Self {
        let shift = 2 * kind as u16;
        Self(self.0 & !(3 << shift) | u16::from(effect.bits()) << shift)
    }

    pub fn on(self, kind: MemoryKind) -> ModRef {
        ModRef::from_bits_truncate((self.0 >> (2 * kind as u16)) as u8)
    }

    /// The union over all kinds.
    pub fn overall(self) -> ModRef {
        ModRef::all().iter().filter(|&bit| self & Self::everywhere(bit) != Self::NONE).collect()
    }
}

impl BitAnd for MemoryEffects {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl BitOr for MemoryEffects {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// The attribute, as LLVM spells it.
impl fmt::Display for MemoryEffects {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rest = self.on(MemoryKind::Other);
        let mut entries: Vec<String> = MemoryKind::LABELLED
            .iter()
            .filter(|(kind, _)| self.on(*kind) != rest)
            .map(|(kind, label)| format!("{label}: {}", self.on(*kind)))
            .collect();
        if !rest.is_empty() || entries.is_empty() {
            entries.insert(0, rest.to_string());
        }
        write!(out, "memory({})", entries.join(", "))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct FunctionAttributes {
    pub memory: Option<MemoryEffects>,
    pub flags: FunctionFlags,
    /// `allocsize`: the parameters that give the element size and the count.
    pub alloc_size: Option<(u32, Option<u32>)>,
    /// `vscale_range`. A maximum of 0 means none.
    pub vscale_range: Option<(u32, u32)>,
    /// The names of `"no-builtin-NAME"`.
    pub disabled_builtins: Vec<SmolStr>,
    /// The `#N` that are still to be expanded. In a [`Function`](crate::Function), those that
    /// the module lacks.
    pub groups: SmallVec<[u32; 2]>,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct FunctionFlags: u32 {
        const NOUNWIND = 1;
        const WILLRETURN = 1 << 1;
        const NORETURN = 1 << 2;
        const SPECULATABLE = 1 << 3;
        const CONVERGENT = 1 << 4;
        const RETURNS_TWICE = 1 << 5;
        const BUILTIN = 1 << 6;
        const NOBUILTIN = 1 << 7;
        /// `"no-builtins"`.
        const NO_BUILTINS = 1 << 8;
        const NULL_POINTER_IS_VALID = 1 << 9;
        const PRESPLITCOROUTINE = 1 << 10;
        const SANITIZE_TYPE = 1 << 11;
        /// Any other `sanitize_*`.
        const SANITIZE = 1 << 12;
        const NOFREE = 1 << 13;
        const NOSYNC = 1 << 14;
        const NOMERGE = 1 << 15;
        const NODUPLICATE = 1 << 16;
        const STRICTFP = 1 << 17;
        const OPTNONE = 1 << 18;
        const MUSTPROGRESS = 1 << 19;
        /// An attribute that we do not know was written too.
        const UNKNOWN = 1 << 20;
        const NOCALLBACK = 1 << 21;
        const NAKED = 1 << 22;
        /// `allockind("free")`.
        const FREES = 1 << 23;
        /// `allockind("alloc,zeroed")`.
        const ZEROES = 1 << 24;
    }
}

impl FunctionAttributes {
    pub fn effects(&self) -> MemoryEffects {
        self.memory.unwrap_or(MemoryEffects::ALL)
    }

    /// Adds a group's attributes. Those that carry a value replace ours.
    pub(crate) fn merge(&mut self, group: &Self) {
        self.memory = group.memory.or(self.memory);
        self.flags |= group.flags;
        self.alloc_size = group.alloc_size.or(self.alloc_size);
        self.vscale_range = group.vscale_range.or(self.vscale_range);
        self.disabled_builtins.extend_from_slice(&group.disabled_builtins);
    }
}

/// The attributes of a parameter, an argument or a result.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct ParameterAttributes {
    pub flags: ParameterFlags,
    pub captures: Captures,
    pub dereferenceable: u64,
    pub dereferenceable_or_null: u64,
    /// In bytes, or 0 if the attribute is not written.
    pub align: u64,
    /// The type of `byval`, `sret`, `byref`, `inalloca` or `preallocated`.
    pub pointee: Option<Type>,
    /// `range`: the first value inside, and the first outside.
    pub range: Option<Box<(i128, i128)>>,
    /// `initializes`: the bytes that are written before they are read.
    pub initialized: Box<[Range<i64>]>,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct ParameterFlags: u16 {
        const NOALIAS = 1;
        const READONLY = 1 << 1;
        const WRITEONLY = 1 << 2;
        const READNONE = 1 << 3;
        const RETURNED = 1 << 4;
        const BYVAL = 1 << 5;
        const NONNULL = 1 << 6;
        const NOUNDEF = 1 << 7;
        const WRITABLE = 1 << 8;
        const DEAD_ON_UNWIND = 1 << 9;
        const DEAD_ON_RETURN = 1 << 10;
        const SWIFTERROR = 1 << 11;
        const ALLOCPTR = 1 << 12;
        const SRET = 1 << 13;
        /// `inalloca` or `preallocated`.
        const INALLOCA = 1 << 14;
        const INITIALIZES = 1 << 15;
    }
}

bitflags::bitflags! {
    /// The parts of a pointer that a use may keep. The stronger of each pair has the weaker.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct CaptureComponents: u8 {
        const ADDRESS_IS_NULL = 1;
        const ADDRESS = 0b11;
        const READ_PROVENANCE = 1 << 2;
        const PROVENANCE = 0b1100;
    }
}

impl CaptureComponents {
    /// The component that `captures(...)` and `!captures` spell as `word`.
    pub fn from_word(word: &str) -> Option<Self> {
        Some(match word {
            "none" => Self::empty(),
            "address_is_null" => Self::ADDRESS_IS_NULL,
            "address" => Self::ADDRESS,
            "read_provenance" => Self::READ_PROVENANCE,
            "provenance" => Self::PROVENANCE,
            _ => return None,
        })
    }
}

/// `captures(...)`. The default is everything.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Captures {
    /// What the callee may capture by returning the pointer.
    pub result: CaptureComponents,
    /// What the callee may capture in any other way.
    pub other: CaptureComponents,
}

impl Captures {
    pub const NONE: Self =
        Self { result: CaptureComponents::empty(), other: CaptureComponents::empty() };
}

impl Default for Captures {
    fn default() -> Self {
        Self { result: CaptureComponents::all(), other: CaptureComponents::all() }
    }
}

impl BitAnd for Captures {
    type Output = Self;

    fn bitand(self, limit: Self) -> Self {
        Self { result: self.result & limit.result, other: self.other & limit.other }
    }
}
