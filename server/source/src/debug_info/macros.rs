//! The macros of a module that was compiled with `-fdebug-macro`.

use std::collections::BTreeMap;

use ir_grammar::{Item, ItemKind, MetadataSyntax, parse_item};
use memssa_document::Document;

/// By name, the body of each definition.
pub type Macros = BTreeMap<String, Vec<String>>;

pub fn macros(document: &Document) -> Macros {
    let mut macros = Macros::new();
    let nodes = document.items_in(0..document.len()).filter(|it| it.kind() == ItemKind::Metadata);
    for item in nodes.filter(|it| it.text().contains("!DIMacro(")) {
        if let Item::Metadata(MetadataSyntax::Debug(node)) = parse_item(item.text()).value
            && let Some(name) = node.name.as_deref().and_then(|it| it.split('(').next())
        {
            let body = node.fields.constant.unwrap_or_default().to_string();
            macros.entry(name.to_owned()).or_default().push(body);
        }
    }
    macros
}
