//! Copies in named types.

use std::sync::Arc;

use super::Linker;
use crate::{Identifier, Item, Name, Type};

impl Linker<'_> {
    /// The type that `%name` stands for.
    pub(crate) fn named_type(&mut self, name: Identifier) -> Type {
        let ty = Type::Named(Arc::new(name));
        self.link_type(&ty);
        self.own_type(&ty)
    }

    /// A type from another item, as the function would spell it.
    fn own_type(&self, ty: &Type) -> Type {
        match self.unaliased(ty) {
            &Type::Pointer(space) => {
                Type::Pointer(self.function.layout.data.space_number(space).unwrap_or(0))
            }
            other => other.clone(),
        }
    }

    /// Only a struct is a type of its own; any other name is a mere abbreviation.
    fn unaliased<'a>(&'a self, ty: &'a Type) -> &'a Type {
        match self.function.layout.resolve(ty) {
            Type::Struct(_) | Type::Opaque(_) | Type::Unknown => ty,
            body => body,
        }
    }

    /// The type at a path of indices into an aggregate or vector.
    pub(crate) fn element_type(&self, ty: &Type, indices: &[u32]) -> Type {
        let layout = &self.function.layout;
        let element = indices.iter().try_fold(ty, |ty, &index| layout.element(ty, index as usize));
        element.map_or(Type::Unknown, |element| self.own_type(element))
    }

    /// Makes the layout of `ty` known.
    pub(super) fn link_type(&mut self, ty: &Type) {
        // Nesting within a definition counts too, so that no layout recurses without bound.
        let inside = |linker: &mut Self, types: &[Type]| {
            linker.depth += 1;
            types.iter().for_each(|ty| linker.link_type(ty));
            linker.depth -= 1;
        };
        match ty {
            Type::Array(sequence) | Type::Vector(sequence) => {
                inside(self, std::slice::from_ref(&sequence.element));
            }
            Type::Struct(body) => inside(self, &body.fields),
            Type::Named(name) if self.function.layout.declare(name) => {
                self.follow(Name::Type(Identifier::clone(name)), |linker, item| {
                    let Item::Type(body) = item else { return None };
                    match body {
                        // A struct's own braces are no level beyond its name.
                        Type::Struct(body) => {
                            body.fields.iter().for_each(|field| linker.link_type(field))
                        }
                        _ => linker.link_type(body),
                    }
                    linker.function.layout.define(name, body);
                    Some(())
                });
            }
            _ => {}
        }
    }
}
