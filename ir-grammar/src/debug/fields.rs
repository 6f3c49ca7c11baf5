//! The fields of a debug node that describe a variable, a type or a compile unit.

use smol_str::SmolStr;

/// A field that the node lacks is `None`, 0 or empty. Other nodes are named by number.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct DebugFields {
    pub tag: DebugTag,
    pub flags: DebugFlags,
    /// `type`, or a derived type's `baseType`.
    pub ty: Option<u32>,
    /// `elements`, or a function type's `types`.
    pub elements: Option<u32>,
    pub template_parameters: Option<u32>,
    /// The member that tells which variant an enum holds.
    pub discriminator: Option<u32>,
    /// A global's `var`. `None` if an expression says that the global is only a piece of it.
    pub variable: Option<u32>,
    pub unit: Option<u32>,
    /// Of a method's definition: its declaration in the class.
    pub declaration: Option<u32>,
    /// In bits.
    pub size: u64,
    /// In bits.
    pub offset: u64,
    /// The length of one dimension of an array.
    pub count: u64,
    /// A parameter's position, counted from 1.
    pub argument: u64,
    /// A basic type's `encoding`, a macro's body, or a compile unit's language: `DW_LANG_Rust`.
    pub constant: Option<SmolStr>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum DebugTag {
    Array,
    Class,
    Structure,
    Union,
    Enumeration,
    /// The variants of a Rust enum.
    VariantPart,
    Member,
    Inheritance,
    Pointer,
    Reference,
    Const,
    Restrict,
    /// A `typedef`, or a qualifier that does not matter to a name.
    Alias,
    #[default]
    Other,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct DebugFlags: u8 {
        const PUBLIC = 1;
        /// Private or protected.
        const PRIVATE = 1 << 1;
        const ARTIFICIAL = 1 << 2;
        /// The type's members are described in another compile unit.
        const DECLARATION = 1 << 3;
        const STATIC = 1 << 4;
        const VIRTUAL = 1 << 5;
        const BIT_FIELD = 1 << 6;
    }
}

impl DebugFields {
    /// `field` is spelled with its colon, here and below.
    pub(crate) fn set_reference(&mut self, field: &str, number: Option<u32>) {
        match field {
            "type:" | "baseType:" => self.ty = number,
            "elements:" | "types:" => self.elements = number,
            "templateParams:" => self.template_parameters = number,
            "discriminator:" => self.discriminator = number,
            "var:" => self.variable = number,
            "unit:" => self.unit = number,
            "declaration:" => self.declaration = number,
            _ => {}
        }
    }

    pub(crate) fn set_integer(&mut self, field: &str, digits: &str) {
        let slot = match field {
            "size:" => &mut self.size,
            "offset:" => &mut self.offset,
            "count:" => &mut self.count,
            "arg:" => &mut self.argument,
            _ => return,
        };
        *slot = digits.parse().unwrap_or(0);
    }

    pub(crate) fn set_word(&mut self, field: &str, word: &str) {
        match field {
            "tag:" => self.tag = tag(word),
            "flags:" => self.flags |= flag(word),
            "encoding:" | "language:" | "sourceLanguageName:" => self.constant = Some(word.into()),
            _ => {}
        }
    }
}

fn tag(word: &str) -> DebugTag {
    match word.trim_start_matches("DW_TAG_") {
        "array_type" => DebugTag::Array,
        "class_type" => DebugTag::Class,
        "structure_type" => DebugTag::Structure,
        "union_type" => DebugTag::Union,
        "enumeration_type" => DebugTag::Enumeration,
        "variant_part" => DebugTag::VariantPart,
        "member" => DebugTag::Member,
        "inheritance" => DebugTag::Inheritance,
        "pointer_type" => DebugTag::Pointer,
        "reference_type" | "rvalue_reference_type" => DebugTag::Reference,
        "const_type" => DebugTag::Const,
        "restrict_type" => DebugTag::Restrict,
        "typedef" | "template_alias" | "volatile_type" | "atomic_type" => DebugTag::Alias,
        _ => DebugTag::Other,
    }
}

fn flag(word: &str) -> DebugFlags {
    match word.trim_start_matches("DIFlag") {
        "Public" => DebugFlags::PUBLIC,
        "Private" | "Protected" => DebugFlags::PRIVATE,
        "Artificial" => DebugFlags::ARTIFICIAL,
        "FwdDecl" => DebugFlags::DECLARATION,
        "StaticMember" => DebugFlags::STATIC,
        "Virtual" => DebugFlags::VIRTUAL,
        "BitField" => DebugFlags::BIT_FIELD,
        _ => DebugFlags::empty(),
    }
}
