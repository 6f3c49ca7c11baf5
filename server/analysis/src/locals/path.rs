//! An address as the source spells it: a variable, and the pointers that are followed from it.

use std::ops::Range;

use ir_grammar::{Function, Kind, Type, ValueId};

use crate::semantics::base_and_offset;

const MOST_STEPS: usize = 8;
/// No target has wider pointers.
const POINTER_SIZE: i64 = 8;

#[derive(Clone, Debug)]
pub(super) struct AccessPath {
    pub(super) pointer: ValueId,
    /// An `alloca` or a global.
    pub(super) root: ValueId,
    /// Each pointer that is loaded on the way, by its address and its offset. The last comes first.
    pub(super) steps: Vec<(ValueId, i64)>,
    /// Within the last object.
    pub(super) bytes: Range<i64>,
    /// If not, it is some element of the array that `bytes` holds.
    pub(super) is_exact: bool,
}

impl AccessPath {
    /// Of a load, a store, or the object of a method call.
    pub(super) fn of(function: &Function, instruction: ValueId) -> Option<AccessPath> {
        let size = |it: ValueId| size_of(function, &function[it].ty);
        match (&function[instruction].kind, function.operands(instruction)) {
            (Kind::Load(_), &[pointer]) => Self::at(function, pointer, size(instruction)?),
            (Kind::Store(_), &[value, pointer]) => Self::at(function, pointer, size(value)?),
            (Kind::Call(_), &[pointer, ..]) => {
                let size = function.callee_prototype(instruction)?.parameters.first()?;
                let size = i64::try_from(size.dereferenceable).ok().filter(|&it| it > 0)?;
                Self::at(function, pointer, size)
            }
            _ => None,
        }
    }

    fn at(function: &Function, pointer: ValueId, mut size: i64) -> Option<AccessPath> {
        let ((mut root, mut start), mut is_exact) = (base_and_offset(function, pointer), true);
        // A short array may be the open end of its struct.
        if let Kind::GetElementPtr { source: source @ Type::Array(array) } = &function[root].kind
            && let &[parent, first, _] = function.operands(root)
            && function.integer(first) == Some(0)
            && array.length > 1
        {
            (size, is_exact) = (size_of(function, source)?, false);
            (root, start) = base_and_offset(function, parent);
        }
        let mut steps = Vec::new();
        while let (Kind::Load(_), &[address]) = (&function[root].kind, function.operands(root))
            && steps.len() < MOST_STEPS
        {
            let (base, offset) = base_and_offset(function, address);
            steps.push((address, offset));
            root = base;
        }
        if !matches!(function[root].kind, Kind::Alloca { .. } | Kind::Global(_)) {
            return None;
        }
        Some(AccessPath { pointer, root, steps, bytes: start..start.checked_add(size)?, is_exact })
    }

    /// The memory of each pointer on the way.
    pub(super) fn prefixes(&self) -> impl Iterator<Item = AccessPath> {
        self.steps.iter().enumerate().map(|(position, &(pointer, offset))| AccessPath {
            pointer,
            root: self.root,
            steps: self.steps[position + 1..].to_vec(),
            bytes: offset..offset.saturating_add(POINTER_SIZE),
            is_exact: true,
        })
    }

    pub(super) fn is_same(&self, function: &Function, other: &AccessPath) -> bool {
        self.shares_object(function, other) && self.bytes == other.bytes && other.is_exact
    }

    /// Whether the two are different variables, or different fields of one object.
    pub(super) fn is_apart(&self, function: &Function, other: &AccessPath) -> bool {
        if self.shares_object(function, other) {
            return self.bytes.end <= other.bytes.start || other.bytes.end <= self.bytes.start;
        }
        let is_local = |it: &AccessPath| matches!(function[it.root].kind, Kind::Alloca { .. });
        self.steps.is_empty() && other.steps.is_empty() && (is_local(self) || is_local(other))
    }

    /// Whether `other` lies further on in the same object, which then holds this memory too.
    pub(super) fn is_covered_by(&self, function: &Function, other: &AccessPath) -> bool {
        self.shares_object(function, other) && other.is_exact && self.bytes.end <= other.bytes.end
    }

    pub(super) fn shares_object(&self, function: &Function, other: &AccessPath) -> bool {
        let global = function.global_id(self.root);
        (self.root == other.root || global.is_some() && global == function.global_id(other.root))
            && self.steps.iter().map(|it| it.1).eq(other.steps.iter().map(|it| it.1))
    }
}

fn size_of(function: &Function, ty: &Type) -> Option<i64> {
    function.layout.store_size(ty)?.fixed()?.try_into().ok()
}
