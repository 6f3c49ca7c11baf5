//! Uniques constants, and folds those that LLVM folds as it reads.

use std::hash::Hash;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use smol_str::SmolStr;

use super::{Draft, Linker};
use crate::{Cast, Flags, Integer, Kind, Span, Type, ValueId};

#[derive(Default)]
pub(super) struct Constants {
    integers: FxHashMap<(u32, i128), ValueId>,
    spelled: FxHashMap<(Type, SmolStr), ValueId>,
    others: FxHashMap<Structure, ValueId>,
}

type Structure = (Kind, Type, Flags, SmallVec<[ValueId; 4]>);

impl Linker<'_> {
    fn unique<Key: Hash + Eq>(
        &mut self,
        table: fn(&mut Constants) -> &mut FxHashMap<Key, ValueId>,
        key: Key,
        draft: impl FnOnce() -> Draft,
    ) -> ValueId {
        if let Some(&known) = table(&mut self.constants).get(&key) {
            return known;
        }
        let value = self.placeholder(Type::Unknown);
        self.fill(value, draft(), Span::default(), Span::default());
        table(&mut self.constants).insert(key, value);
        value
    }

    /// `None` unless `ty` is an integer type of at most 128 bits.
    pub(crate) fn integer(&mut self, ty: &Type, value: i128) -> Option<ValueId> {
        let width = ty.integer_width()?;
        let spare = 128u32.checked_sub(width)?;
        let value = value << spare >> spare;
        let draft = || Draft::new(Kind::Integer(Integer(value)), ty.clone());
        Some(self.unique(|constants| &mut constants.integers, (width, value), draft))
    }

    pub(crate) fn zero(&mut self, ty: &Type) -> ValueId {
        self.integer(ty, 0).unwrap_or_else(|| self.constant(Draft::new(Kind::Null, ty.clone())))
    }

    /// A constant that is known only by its text.
    pub(crate) fn spelled(&mut self, kind: Kind, ty: &Type, text: &str, span: Span) -> ValueId {
        let key = (ty.clone(), text[span.range()].into());
        self.unique(|constants| &mut constants.spelled, key, || Draft::new(kind, ty.clone()))
    }

    pub(crate) fn constant(&mut self, draft: Draft) -> ValueId {
        let key = (draft.kind.clone(), draft.ty.clone(), draft.flags, draft.operands.clone());
        self.unique(|constants| &mut constants.others, key, || draft)
    }

    pub(crate) fn expression(&mut self, draft: Draft) -> ValueId {
        let function = &self.function;
        let first = draft.operands[0];
        let is_zero = |&value: &ValueId| {
            function.integer(value) == Some(0) || function[value].kind == Kind::Null
        };
        let keeps_type = function[first].ty == draft.ty;
        match (&draft.kind, &function[first].kind) {
            (Kind::Cast(Cast::BitCast), _) if keeps_type => first,
            (Kind::GetElementPtr { .. }, _)
                if keeps_type
                    && !draft.flags.contains(Flags::INRANGE)
                    && draft.operands[1..].iter().all(is_zero) =>
            {
                first
            }
            (Kind::GetElementPtr { .. } | Kind::Cast(_), kind @ (Kind::Undef | Kind::Poison)) => {
                self.constant(Draft::new(kind.clone(), draft.ty))
            }
            (Kind::Cast(cast), _) if *cast != Cast::AddrSpaceCast && is_zero(&first) => {
                self.zero(&draft.ty)
            }
            _ => self.constant(draft),
        }
    }
}
