//! Where a part of a document came from, and which classes of items it holds.

use ir_grammar::{Banner, BannerKind, ItemKind, Name};

use super::{ItemRef, Part};

/// The classes of items that get lost together when IR is cut or filtered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NameClass {
    Metadata,
    AttributeGroup,
    Type,
    /// Variables, declarations and comdats.
    Global,
}

impl NameClass {
    pub const ALL: [NameClass; 4] =
        [NameClass::Metadata, NameClass::AttributeGroup, NameClass::Type, NameClass::Global];

    pub fn of(name: &Name) -> Option<NameClass> {
        match name {
            Name::Metadata(_) => Some(NameClass::Metadata),
            Name::AttributeGroup(_) => Some(NameClass::AttributeGroup),
            Name::Type(_) => Some(NameClass::Type),
            Name::Global(_) | Name::Comdat(_) => Some(NameClass::Global),
            _ => None,
        }
    }
}

impl<'a> ItemRef<'a> {
    pub fn banner(self) -> Option<Banner<'a>> {
        Banner::parse(self.text()).filter(|_| self.kind() == ItemKind::Banner)
    }
}

impl<'a> Part<'a> {
    /// The banner that names this part. That of a pass or a file wins over the module's own,
    /// which follows it at once.
    pub fn heading(&self) -> Option<ItemRef<'a>> {
        let start = self.range().start;
        let own = self.document.item_at(start)?;
        if !matches!(own.banner()?.kind, BannerKind::Module | BannerKind::MemorySsa) {
            return Some(own);
        }
        let is_outer = |item: &ItemRef<'_>| {
            item.banner().is_some_and(|it| matches!(it.kind, BannerKind::Dump | BannerKind::File))
        };
        let above = start.checked_sub(1).and_then(|offset| self.document.item_at(offset));
        above.filter(is_outer).or(Some(own))
    }

    /// Whether the part is the dump of a pass.
    pub fn is_dump(&self) -> bool {
        self.heading().and_then(ItemRef::banner).is_some_and(|it| it.kind == BannerKind::Dump)
    }

    /// Whether the part may hold text that is not IR, such as machine IR or a compiler's remarks.
    pub(crate) fn admits_other_text(&self) -> bool {
        // What precedes the first banner is the start of a log, or a test's commands.
        let Some(banner) = self.heading().and_then(ItemRef::banner) else {
            let next = self.document.item_at(self.range().end).and_then(ItemRef::banner);
            return next.is_some_and(|banner| banner.kind != BannerKind::Module);
        };
        let is_ir_file = banner.kind == BannerKind::File && banner.title.ends_with(".ll");
        banner.kind != BannerKind::Module && !is_ir_file
    }

    /// Whether any item of the part, other than a function's definition, is of this class.
    pub fn holds(&self, class: NameClass) -> bool {
        let before = |key| self.document.size_before(key).classes[class as usize];
        before(self.keys.end) > before(self.keys.start)
    }
}
