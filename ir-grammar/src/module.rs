//! The one interface through which a function reads the rest of its module.

use std::sync::Arc;

use crate::{Item, Llvm, MetadataSyntax, Name};

/// A parsed function depends on nothing but its text and the answers that it got here, so an
/// implementation that records them knows when to parse again.
pub trait Module {
    fn item(&self, name: &Name) -> Option<Arc<Item>>;

    fn llvm(&self) -> Llvm {
        Llvm::of_producer(self)
    }
}

impl Llvm {
    /// The nearest to the clang or flang that `!llvm.ident` names first. Apple's have numbers of their own.
    pub fn of_producer(module: &(impl Module + ?Sized)) -> Llvm {
        let first_operand = |name: Name| match &*module.item(&name)? {
            Item::Metadata(MetadataSyntax::Tuple { operands, .. }) => operands.first().cloned(),
            _ => None,
        };
        let number = || {
            let MetadataSyntax::Reference(node) =
                first_operand(Name::NamedMetadata("llvm.ident".into()))?
            else {
                return None;
            };
            let MetadataSyntax::String(producer) = first_operand(Name::Metadata(node))? else {
                return None;
            };
            let (_, version) =
                producer.split_once("lang version ").filter(|it| !it.0.starts_with("Apple"))?;
            version.split('.').next()?.parse::<u32>().ok()
        };
        if number() >= Some(Llvm::V23 as u32) { Llvm::V23 } else { Llvm::V22 }
    }
}
