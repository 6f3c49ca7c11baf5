//! Every instruction but calls.

use std::sync::Arc;

use super::opcode::{self, Opcode};
use super::{Parser, Result};
use crate::lexer::TokenKind;
use crate::link::Draft;
use crate::{Access, Cast, Flags, Kind, Ordering, Struct, Type, ValueId};

impl Parser<'_, '_> {
    /// From the opcode to just before the attachments.
    pub(super) fn operation(&mut self, opcode: Opcode) -> Result<Draft> {
        self.bump();
        let mut flags = self.flags()?;
        let takes_word = matches!(opcode, Opcode::ICmp | Opcode::FCmp | Opcode::AtomicRmw);
        while self.at_unknown_flag(takes_word) && takes_flags(opcode) {
            self.unknown_word("flag", "nothing is concluded from it");
            self.skip_arguments()?;
            flags |= Flags::UNKNOWN | self.flags()?;
        }
        let mut draft = self.operands_of(opcode)?;
        draft.flags |= flags;
        let is_access =
            matches!(opcode, Opcode::Load | Opcode::Store | Opcode::AtomicRmw | Opcode::CmpXchg);
        if is_access && flags.contains(Flags::UNKNOWN) {
            // The flag may do what `volatile` or `atomic` does.
            draft.kind = Kind::Unknown;
        }
        Ok(draft)
    }

    pub(super) fn flags(&mut self) -> Result<Flags> {
        let mut flags = Flags::empty();
        while let Some(flag) = opcode::flag(self.word()) {
            self.bump();
            // `inrange(0, 8)` has arguments, unlike `inbounds (` in a constant.
            if flag == Flags::INRANGE {
                self.skip_arguments()?;
            }
            flags |= flag;
        }
        Ok(flags)
    }

    /// A word that is no type, with arguments, a flag, a type or the instruction's own word after it.
    fn at_unknown_flag(&self, takes_word: bool) -> bool {
        if self.token.kind != TokenKind::Word
            || self.token.starts_line
            || self.starts_type(self.token)
        {
            return false;
        }
        let next = self.peek();
        let is_typed = next.kind != TokenKind::Local && self.starts_type(next);
        let is_followed = match takes_word {
            true => next.kind == TokenKind::Word && !is_typed,
            false => is_typed || opcode::flag(self.spelling(next)).is_some(),
        };
        !next.starts_line && (is_followed || next.kind == TokenKind::Punctuation(b'('))
    }

    fn operands_of(&mut self, opcode: Opcode) -> Result<Draft> {
        Ok(match opcode {
            Opcode::Alloca => self.alloca()?,
            Opcode::Load | Opcode::Store | Opcode::AtomicRmw | Opcode::CmpXchg => {
                self.access(opcode)?
            }
            Opcode::Fence => match self.ordering()? {
                Ordering::NotAtomic => return Err(self.expected("an ordering")),
                ordering => Draft::new(Kind::Fence(ordering), Type::Void),
            },
            Opcode::VaArg => {
                let list = self.pointer()?;
                self.expect(b',')?;
                Draft::new(Kind::VaArg, self.ty()?).with([list])
            }
            Opcode::GetElementPtr => self.get_element_pointer()?,
            Opcode::Cast(cast) => self.cast(cast)?,
            Opcode::Binary(binary) => self.pair(Kind::Binary(binary))?,
            Opcode::ICmp | Opcode::FCmp => self.comparison(opcode)?,
            Opcode::Phi => self.phi()?,
            Opcode::FNeg => self.like_operand::<1>(Kind::FNeg, 0)?,
            Opcode::Freeze => self.like_operand::<1>(Kind::Freeze, 0)?,
            Opcode::InsertElement => self.like_operand::<3>(Kind::InsertElement, 0)?,
            Opcode::Select => {
                let start = self.token.span.start;
                let draft = self.like_operand::<3>(Kind::Select, 1)?;
                self.check_type(draft.operands[2], &draft.ty, self.span_from(start))?;
                draft
            }
            Opcode::ExtractElement => {
                let draft = self.like_operand::<2>(Kind::ExtractElement, 0)?;
                Draft { ty: self.linker.element_type(&draft.ty, &[0]), ..draft }
            }
            Opcode::ShuffleVector => {
                let draft = self.like_operand::<3>(Kind::ShuffleVector, 2)?;
                let element = self.linker.element_type(self.type_of(draft.operands[0]), &[0]);
                Draft { ty: draft.ty.with_element(element), ..draft }
            }
            Opcode::ExtractValue => {
                let [aggregate] = self.typed_values()?;
                let indices = self.indices()?;
                let ty = self.linker.element_type(self.type_of(aggregate), &indices);
                Draft::new(Kind::ExtractValue(indices), ty).with([aggregate])
            }
            Opcode::InsertValue => {
                let draft = self.like_operand::<2>(Kind::Unknown, 0)?;
                Draft { kind: Kind::InsertValue(self.indices()?), ..draft }
            }
            _ => self.control(opcode)?,
        })
    }

    pub(super) fn type_of(&self, value: ValueId) -> &Type {
        &self.linker.function[value].ty
    }

    fn typed_values<const COUNT: usize>(&mut self) -> Result<[ValueId; COUNT]> {
        let mut values = [self.typed_value()?; COUNT];
        for value in &mut values[1..] {
            self.expect(b',')?;
            *value = self.typed_value()?;
        }
        Ok(values)
    }

    /// `COUNT` typed operands, and a result of the type of the one at `index`.
    fn like_operand<const COUNT: usize>(&mut self, kind: Kind, index: usize) -> Result<Draft> {
        let operands = self.typed_values::<COUNT>()?;
        Ok(Draft::new(kind, self.type_of(operands[index]).clone()).with(operands))
    }

    /// `type a, b`.
    fn pair(&mut self, kind: Kind) -> Result<Draft> {
        let ty = self.ty()?;
        let left = self.value(&ty)?;
        self.expect(b',')?;
        let right = self.value(&ty)?;
        Ok(Draft::new(kind, ty).with([left, right]))
    }

    fn comparison(&mut self, opcode: Opcode) -> Result<Draft> {
        let kind = match opcode {
            Opcode::ICmp => opcode::integer_predicate(self.word()).map(Kind::ICmp),
            _ => opcode::float_predicate(self.word()).map(Kind::FCmp),
        };
        let kind = kind.ok_or_else(|| self.expected("a predicate"))?;
        self.bump();
        let draft = self.pair(kind)?;
        Ok(Draft { ty: draft.ty.with_element(Type::Integer(1)), ..draft })
    }

    fn indices(&mut self) -> Result<Box<[u32]>> {
        self.expect(b',')?;
        let mut indices = vec![self.number()?];
        while self.eat_operand_comma() {
            indices.push(self.number()?);
        }
        Ok(indices.into())
    }

    fn phi(&mut self) -> Result<Draft> {
        let mut draft = Draft::new(Kind::Phi, self.ty()?);
        let mut has_more = self.at(b'[');
        while has_more {
            self.expect(b'[')?;
            draft.operands.push(self.value(&draft.ty)?);
            self.expect(b',')?;
            draft.targets.push(self.label_name()?);
            self.expect(b']')?;
            has_more = self.eat_operand_comma();
        }
        Ok(draft)
    }

    pub(super) fn cast(&mut self, cast: Cast) -> Result<Draft> {
        let start = self.token.span.start;
        let operand = self.typed_value()?;
        self.expect_word("to")?;
        let ty = self.ty()?;
        let is_valid = match (cast, self.type_of(operand), &ty) {
            (Cast::Trunc, Type::Integer(from), Type::Integer(to)) => from > to,
            (Cast::ZExt | Cast::SExt, Type::Integer(from), Type::Integer(to)) => from < to,
            (Cast::Trunc | Cast::ZExt | Cast::SExt, from, _) => matches!(from, Type::Vector(_)),
            (Cast::BitCast, Type::Integer(from), Type::Integer(to)) => from == to,
            (Cast::BitCast, Type::Pointer(from), Type::Pointer(to)) => from == to,
            (Cast::BitCast | Cast::AddrSpaceCast, Type::Integer(_), Type::Pointer(_))
            | (Cast::BitCast | Cast::AddrSpaceCast, Type::Pointer(_), Type::Integer(_)) => false,
            _ => true,
        };
        if !is_valid {
            let message = format!("this cast cannot turn `{}` into `{ty}`", self.type_of(operand));
            return Err(self.fail(self.span_from(start), &message));
        }
        Ok(Draft::new(Kind::Cast(cast), ty).with([operand]))
    }

    pub(super) fn get_element_pointer(&mut self) -> Result<Draft> {
        let source = self.ty()?;
        self.expect(b',')?;
        let base = self.typed_value()?;
        let mut draft =
            Draft::new(Kind::GetElementPtr { source }, self.type_of(base).clone()).with([base]);
        while self.eat_operand_comma() {
            if self.eat_word("inrange") {
                draft.flags |= Flags::INRANGE;
            }
            let index = self.typed_value()?;
            if draft.ty.is_pointer() {
                draft.ty = self.type_of(index).with_element(draft.ty);
            }
            draft.operands.push(index);
        }
        Ok(draft)
    }

    fn alloca(&mut self) -> Result<Draft> {
        let allocated = self.ty()?;
        let (mut count, mut align, mut space) = (None, None, 0);
        while self.eat_operand_comma() {
            if self.eat_word("align") {
                align = Some(self.alignment()?);
            } else if let Some(written) = self.address_space()? {
                space = written;
            } else {
                count = Some(self.typed_value()?);
            }
        }
        let align = align.or_else(|| self.linker.function.layout.preferred_align(&allocated));
        let kind = Kind::Alloca { allocated, align: align.unwrap_or(1) };
        Ok(Draft::new(kind, Type::Pointer(space)).with(count))
    }

    fn pointer(&mut self) -> Result<ValueId> {
        let start = self.token.span.start;
        let ty = self.ty()?;
        if !ty.is_pointer() {
            return Err(
                self.fail(self.span_from(start), &format!("expected a pointer, found `{ty}`"))
            );
        }
        self.value(&ty)
    }

    /// `load`, `store`, `atomicrmw` or `cmpxchg`.
    fn access(&mut self, opcode: Opcode) -> Result<Draft> {
        let mut draft = Draft::new(Kind::Unknown, Type::Void);
        let accessed = if let Opcode::Load | Opcode::Store = opcode {
            let accessed = self.ty()?;
            if opcode == Opcode::Store {
                draft.operands.push(self.value(&accessed)?);
            }
            self.expect(b',')?;
            draft.operands.push(self.pointer()?);
            accessed
        } else {
            if opcode == Opcode::AtomicRmw {
                self.expect_kind(TokenKind::Word, "an operation")?;
            }
            draft.operands.push(self.pointer()?);
            for _ in 0..if opcode == Opcode::CmpXchg { 2 } else { 1 } {
                self.expect(b',')?;
                draft.operands.push(self.typed_value()?);
            }
            self.type_of(draft.operands[1]).clone()
        };
        let ordering = self.ordering()?;
        let failure_ordering =
            if opcode == Opcode::CmpXchg { self.ordering()? } else { Ordering::NotAtomic };
        let align = if self.eat_operand_comma() {
            self.expect_word("align")?;
            self.alignment()?
        } else {
            self.linker.function.layout.align(&accessed).unwrap_or(1)
        };
        let access = Access { align, ordering, failure_ordering };
        (draft.kind, draft.ty) = match opcode {
            Opcode::Load => (Kind::Load(access), accessed),
            Opcode::Store => (Kind::Store(access), Type::Void),
            Opcode::AtomicRmw => (Kind::AtomicRmw(access), accessed),
            _ => {
                let fields = vec![accessed, Type::Integer(1)];
                (Kind::CmpXchg(access), Type::Struct(Arc::new(Struct { fields, is_packed: false })))
            }
        };
        Ok(draft)
    }

    fn ordering(&mut self) -> Result<Ordering> {
        if self.eat_word("syncscope") {
            self.parenthesized(Self::string)?;
        }
        let ordering = opcode::ordering(self.word());
        Ok(ordering.inspect(|_| _ = self.bump()).unwrap_or(Ordering::NotAtomic))
    }
}

fn takes_flags(opcode: Opcode) -> bool {
    use Opcode::*;
    !matches!(
        opcode,
        Fence | CatchPad | CleanupPad | CatchSwitch | CatchReturn | CleanupReturn | Unreachable
    )
}
