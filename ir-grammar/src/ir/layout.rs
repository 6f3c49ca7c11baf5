//! Sizes, alignments and field offsets.

use std::sync::{Arc, LazyLock};

use rustc_hash::FxHashMap;

use crate::{DataLayout, Identifier, Struct, Type};

/// A size in bytes. A scalable one is multiplied by `vscale`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TypeSize {
    pub bytes: u64,
    pub is_scalable: bool,
}

impl From<u64> for TypeSize {
    fn from(bytes: u64) -> Self {
        Self { bytes, is_scalable: false }
    }
}

impl TypeSize {
    pub fn fixed(self) -> Option<u64> {
        (!self.is_scalable).then_some(self.bytes)
    }
}

/// The data layout, with the named types that a function uses. Every answer is `None` for a type
/// that is opaque, missing, cyclic or too large.
#[derive(Clone, Debug)]
pub struct Layout {
    pub(crate) data: Arc<DataLayout>,
    named: FxHashMap<Arc<Identifier>, NamedType>,
}

#[derive(Clone, Debug, Default)]
struct NamedType {
    body: Type,
    shape: Option<Shape>,
    offsets: Vec<u64>,
}

#[derive(Clone, Copy, Debug)]
struct Shape {
    store_size: TypeSize,
    align: u64,
}

impl Shape {
    fn alloc_size(self) -> Option<TypeSize> {
        let bytes = self.store_size.bytes.checked_next_multiple_of(self.align)?;
        Some(TypeSize { bytes, ..self.store_size })
    }
}

impl Default for Layout {
    fn default() -> Self {
        static DEFAULT: LazyLock<Arc<DataLayout>> = LazyLock::new(Arc::default);
        Self { data: DEFAULT.clone(), named: FxHashMap::default() }
    }
}

impl Layout {
    /// `None` unless the data layout says.
    pub fn is_big_endian(&self) -> Option<bool> {
        self.data.is_big_endian
    }

    /// The body of a named type, or any other type as it is.
    pub fn resolve<'a>(&'a self, ty: &'a Type) -> &'a Type {
        match ty {
            Type::Named(name) => self.named.get(name).map_or(&Type::Unknown, |named| &named.body),
            _ => ty,
        }
    }

    /// The bytes that a load or store of the type touches.
    pub fn store_size(&self, ty: &Type) -> Option<TypeSize> {
        Some(self.shape(ty)?.store_size)
    }

    /// The distance between two elements of an array of the type.
    pub fn alloc_size(&self, ty: &Type) -> Option<TypeSize> {
        self.shape(ty)?.alloc_size()
    }

    pub fn align(&self, ty: &Type) -> Option<u64> {
        Some(self.shape(ty)?.align)
    }

    /// The alignment of an `alloca` that states none.
    pub(crate) fn preferred_align<'a>(&'a self, mut ty: &'a Type) -> Option<u64> {
        let align = self.align(ty)?;
        while let Type::Array(array) = self.resolve(ty) {
            ty = &array.element;
        }
        Some(match *self.resolve(ty) {
            Type::Integer(width) => self.data.preferred_integer_align(width),
            Type::Struct(_) => align.max(self.data.preferred_aggregate_align),
            _ => align,
        })
    }

    /// The width at which a GEP's arithmetic wraps.
    pub fn index_width(&self, address_space: u32) -> u32 {
        self.data.pointer(address_space).index_width
    }

    /// The type of a struct's field, or of any element of an array or vector.
    pub fn element<'a>(&'a self, ty: &'a Type, index: usize) -> Option<&'a Type> {
        match self.resolve(ty) {
            Type::Struct(body) => body.fields.get(index),
            Type::Array(sequence) | Type::Vector(sequence) => Some(&sequence.element),
            _ => None,
        }
    }

    pub fn field_offset(&self, ty: &Type, index: usize) -> Option<u64> {
        match ty {
            Type::Named(name) => self.named.get(name)?.offsets.get(index).copied(),
            Type::Struct(body) => {
                let mut offsets = Vec::new();
                self.struct_shape(body, |offset| offsets.push(offset))?;
                offsets.get(index).copied()
            }
            _ => None,
        }
    }

    /// Reserves a name, so that a cycle finds it unsized. False if it is known already.
    pub(crate) fn declare(&mut self, name: &Arc<Identifier>) -> bool {
        !self.named.contains_key(name)
            && self.named.insert(name.clone(), NamedType::default()).is_none()
    }

    /// The named types inside `body` must be defined first.
    pub(crate) fn define(&mut self, name: &Arc<Identifier>, body: &Type) {
        let body = self.resolve(body).clone();
        let mut offsets = Vec::new();
        let shape = match &body {
            Type::Struct(body) => self.struct_shape(body, |offset| offsets.push(offset)),
            _ => self.shape(&body),
        };
        if shape.is_none_or(|shape| shape.store_size.is_scalable) {
            offsets.truncate(1);
        }
        self.named.insert(name.clone(), NamedType { body, shape, offsets });
    }

    fn shape(&self, ty: &Type) -> Option<Shape> {
        let (bytes, is_scalable, align) = match ty {
            Type::Named(name) => return self.named.get(name)?.shape,
            Type::Struct(body) => return self.struct_shape(body, drop),
            Type::Array(array) => {
                let element = self.shape(&array.element)?;
                let stride = element.alloc_size()?;
                (stride.bytes.checked_mul(array.length)?, stride.is_scalable, element.align)
            }
            Type::Vector(vector) => {
                let (width, _) = self.scalar(self.resolve(&vector.element))?;
                let width = u64::from(width).checked_mul(vector.length)?;
                (width.div_ceil(8), vector.is_scalable, self.data.vector_align(width))
            }
            _ => {
                let (width, align) = self.scalar(ty)?;
                (width.div_ceil(8).into(), false, align)
            }
        };
        Some(Shape { store_size: TypeSize { bytes, is_scalable }, align })
    }

    /// The width in bits, and the alignment.
    fn scalar(&self, ty: &Type) -> Option<(u32, u64)> {
        match *ty {
            Type::Integer(width) => Some((width, self.data.integer_align(width))),
            Type::Float(kind) => Some((kind.bits(), self.data.float_align(kind.bits()))),
            Type::Pointer(space) => {
                let pointer = self.data.pointer(space);
                Some((pointer.width, pointer.align))
            }
            _ => None,
        }
    }

    fn struct_shape(&self, body: &Struct, mut on_offset: impl FnMut(u64)) -> Option<Shape> {
        let (mut end, mut align, mut is_scalable) = (0u64, 1, false);
        for field in &body.fields {
            let field = self.shape(field)?;
            if !body.is_packed {
                end = end.checked_next_multiple_of(field.align)?;
                align = align.max(field.align);
            }
            if !is_scalable {
                on_offset(end);
            }
            end = end.checked_add(field.alloc_size()?.bytes)?;
            is_scalable |= field.store_size.is_scalable;
        }
        let store_size = TypeSize { bytes: end.checked_next_multiple_of(align)?, is_scalable };
        let least = if body.is_packed { 1 } else { self.data.aggregate_align };
        Some(Shape { store_size, align: align.max(least) })
    }
}
