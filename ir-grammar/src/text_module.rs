//! A whole text as a module.

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use crate::{Function, Item, ItemKind, Module, Name, Parsed, outline, parse_function, parse_item};

/// A module whose text does not change.
pub struct TextModule<'text> {
    items: FxHashMap<Name, (&'text str, OnceLock<Arc<Item>>)>,
    definitions: Vec<&'text str>,
}

impl<'text> TextModule<'text> {
    pub fn new(text: &'text str) -> Self {
        let mut module = Self { items: FxHashMap::default(), definitions: Vec::new() };
        for heading in outline(text) {
            let text = &text[heading.range];
            if heading.kind == ItemKind::Definition {
                module.definitions.push(text);
            }
            if let Some(name) = heading.name {
                module.items.entry(name).or_insert((text, OnceLock::new()));
            }
        }
        module
    }

    /// Each definition in order, with the text to which its spans refer.
    pub fn functions(&self) -> impl Iterator<Item = (&'text str, Parsed<Function>)> {
        self.definitions.iter().map(|&text| (text, parse_function(text, self)))
    }
}

impl Module for TextModule<'_> {
    fn item(&self, name: &Name) -> Option<Arc<Item>> {
        let (text, item) = self.items.get(name)?;
        Some(item.get_or_init(|| Arc::new(parse_item(text).value)).clone())
    }
}
