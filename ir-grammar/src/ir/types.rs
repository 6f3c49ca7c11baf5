//! Types, as values that compare by structure.

use std::fmt;
use std::sync::Arc;

use crate::Identifier;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Type {
    Void,
    Integer(u32),
    Float(FloatKind),
    /// A pointer in this address space. Typed pointers lose their pointee, as in LLVM.
    Pointer(u32),
    Label,
    Token,
    Metadata,
    Vector(Arc<Sequence>),
    Array(Arc<Sequence>),
    Struct(Arc<Struct>),
    /// A named struct: [`Layout::resolve`](crate::Layout::resolve) gives its body.
    Named(Arc<Identifier>),
    Function(Arc<Signature>),
    /// `opaque`, `x86_amx` or a `target(...)` type, as spelled.
    Opaque(Arc<String>),
    /// The type of what could not be read.
    #[default]
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FloatKind {
    Half,
    BFloat,
    Float,
    Double,
    X86Fp80,
    Fp128,
    PpcFp128,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Sequence {
    pub element: Type,
    pub length: u64,
    pub is_scalable: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Struct {
    pub fields: Vec<Type>,
    pub is_packed: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Signature {
    pub result: Type,
    pub parameters: Vec<Type>,
    pub is_variadic: bool,
}

impl Type {
    pub fn is_pointer(&self) -> bool {
        matches!(self, Self::Pointer(_))
    }

    pub fn address_space(&self) -> Option<u32> {
        if let Self::Pointer(space) = *self { Some(space) } else { None }
    }

    pub fn integer_width(&self) -> Option<u32> {
        if let Self::Integer(width) = *self { Some(width) } else { None }
    }

    /// `element`, or a vector of it if this is a vector.
    pub(crate) fn with_element(&self, element: Type) -> Type {
        match self {
            Self::Vector(vector) => Self::Vector(Arc::new(Sequence { element, ..**vector })),
            _ => element,
        }
    }
}

impl FloatKind {
    pub fn bits(self) -> u32 {
        match self {
            Self::Half | Self::BFloat => 16,
            Self::Float => 32,
            Self::Double => 64,
            Self::X86Fp80 => 80,
            Self::Fp128 | Self::PpcFp128 => 128,
        }
    }
}

/// LLVM 22's spelling.
impl fmt::Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let spell = |types: &[Type]| types.iter().map(Type::to_string).collect::<Vec<_>>();
        match self {
            Self::Void => out.write_str("void"),
            Self::Integer(width) => write!(out, "i{width}"),
            Self::Float(kind) => out.write_str(match kind {
                FloatKind::Half => "half",
                FloatKind::BFloat => "bfloat",
                FloatKind::Float => "float",
                FloatKind::Double => "double",
                FloatKind::X86Fp80 => "x86_fp80",
                FloatKind::Fp128 => "fp128",
                FloatKind::PpcFp128 => "ppc_fp128",
            }),
            Self::Pointer(0) => out.write_str("ptr"),
            Self::Pointer(space) => write!(out, "ptr addrspace({space})"),
            Self::Label => out.write_str("label"),
            Self::Token => out.write_str("token"),
            Self::Metadata => out.write_str("metadata"),
            Self::Vector(vector) => {
                let scale = if vector.is_scalable { "vscale x " } else { "" };
                write!(out, "<{scale}{} x {}>", vector.length, vector.element)
            }
            Self::Array(array) => write!(out, "[{} x {}]", array.length, array.element),
            Self::Struct(body) => {
                let (open, close) = if body.is_packed { ("<{", "}>") } else { ("{", "}") };
                let gap = if body.fields.is_empty() { "" } else { " " };
                write!(out, "{open}{gap}{}{gap}{close}", spell(&body.fields).join(", "))
            }
            Self::Named(name) => write!(out, "%{name}"),
            Self::Function(signature) => {
                let mut parameters = spell(&signature.parameters);
                parameters.extend(signature.is_variadic.then(|| "...".to_owned()));
                write!(out, "{} ({})", signature.result, parameters.join(", "))
            }
            Self::Opaque(spelling) => out.write_str(spelling),
            Self::Unknown => out.write_str("?"),
        }
    }
}
