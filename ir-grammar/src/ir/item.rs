//! The top-level items of a module. They hold no positions, so equal items mean the same.

use std::sync::Arc;

use crate::{
    DataLayout, FunctionAttributes, Identifier, MetadataSyntax, ParameterAttributes, Signature,
    Triple, Type,
};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Item {
    /// A variable, an alias, a declaration, or the header of a definition.
    Global(Arc<Global>),
    Type(Type),
    AttributeGroup(FunctionAttributes),
    /// A numbered node, or the list of named metadata.
    Metadata(MetadataSyntax),
    DataLayout(Option<Arc<DataLayout>>),
    Triple(Triple),
    /// An item that no function depends on, or one that could not be read.
    Other,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Global {
    pub name: Identifier,
    pub kind: GlobalKind,
    pub linkage: Linkage,
    /// Written `dso_local`, or local by linkage or visibility.
    pub is_dso_local: bool,
    pub address_space: u32,
    pub align: Option<u64>,
    /// Whether, under the module's flags, another definition may replace this one.
    pub is_interposable: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum GlobalKind {
    Variable(Variable),
    Function(Prototype),
    /// The aliasee's text, which is read into each function that names the alias.
    Alias(Box<str>),
    IFunc,
    /// The module does not define the name, or not legibly.
    Missing,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variable {
    pub ty: Type,
    pub is_constant: bool,
    pub is_thread_local: bool,
    pub has_initializer: bool,
    /// Whether the initializer is `null`, or `zeroinitializer` of anything but an integer.
    pub starts_null: bool,
    /// The length of a `c"..."` initializer, up to its first zero byte.
    pub string_length: Option<u64>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Prototype {
    pub signature: Signature,
    pub attributes: FunctionAttributes,
    pub result: ParameterAttributes,
    /// One for each parameter.
    pub parameters: Vec<ParameterAttributes>,
    pub is_kernel: bool,
    /// Whether it is written `define`, and not `declare`.
    pub has_body: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Linkage {
    External,
    /// `private` or `internal`.
    Local,
    /// `linkonce_odr`, `weak_odr` or `available_externally`: any replacement is equivalent.
    Equivalent,
    /// `linkonce`, `weak` or `common`.
    Replaceable,
    ExternWeak,
    Appending,
}
