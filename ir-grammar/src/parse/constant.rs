//! Operands: names, constants and constant expressions.

use super::opcode::Opcode;
use super::{Parser, Result};
use crate::lexer::{Token, TokenKind, decimal};
use crate::link::Draft;
use crate::tokens::tokens_in;
use crate::{Flags, Kind, Span, Target, Type, ValueId};

/// Wraps, as LLVM does with a literal that is too wide.
fn integer_literal(spelling: &str) -> Option<i128> {
    if let Some(small) = decimal(spelling) {
        return Some(small.into());
    }
    let (digits, radix) = match spelling.get(..3) {
        Some("s0x" | "u0x") => (&spelling[3..], 16),
        _ => (spelling.trim_start_matches(['-', '+']), 10),
    };
    let magnitude = digits.chars().try_fold(0i128, |sum, digit| {
        Some(sum.wrapping_mul(radix.into()).wrapping_add(digit.to_digit(radix)?.into()))
    })?;
    Some(match spelling.as_bytes()[0] {
        b'-' => magnitude.wrapping_neg(),
        // The highest set bit of a signed hexadecimal literal is its sign.
        b's' if magnitude > 0 => magnitude | (-1 << magnitude.ilog2()),
        _ => magnitude,
    })
}

const MOST_KEPT_VALUES: usize = 1000;

/// A float that LLVM 23 spells without a leading digit: `f0x3F800000`, `+inf`, `-qnan`, `+nan(0x1)`.
fn is_float_word(word: &str) -> bool {
    word.starts_with("f0x")
        || matches!(word.strip_prefix(['+', '-']), Some("inf" | "qnan" | "nan" | "snan"))
}

impl Parser<'_, '_> {
    pub(super) fn typed_value(&mut self) -> Result<ValueId> {
        let ty = self.ty()?;
        self.value(&ty)
    }

    pub(super) fn value(&mut self, ty: &Type) -> Result<ValueId> {
        match (self.token.kind, ty) {
            (_, Type::Metadata) => return self.metadata_argument(),
            (TokenKind::Local, Type::Label) => {
                let start = self.token.span.start;
                self.label_name()?;
                return Ok(self.linker.spelled(
                    Kind::Constant,
                    ty,
                    self.text,
                    self.span_from(start),
                ));
            }
            (TokenKind::Local, _) => return self.local_use(ty),
            _ => {}
        }
        let start = self.token.span.start;
        let value = self.constant(ty)?;
        let span = self.span_from(start);
        self.check_type(value, ty, span)?;
        let source = &mut self.linker.function.source.values[value];
        if source.span.is_empty() && !self.is_aliasee {
            source.span = span;
        }
        Ok(value)
    }

    pub(super) fn aliasee(&mut self) -> Result<ValueId> {
        let ty = if self.starts_type(self.token) { self.ty()? } else { Type::Unknown };
        self.constant(&ty)
    }

    pub(super) fn at_constant_word(&self) -> bool {
        let word = self.word();
        matches!(word, "true" | "false" | "null" | "undef" | "poison" | "zeroinitializer" | "none")
            || matches!(word, "c" | "asm" | "splat" | "blockaddress" | "ptrauth" | "no_cfi")
            || word == "dso_local_equivalent"
            || matches!(word.get(..3), Some("s0x" | "u0x"))
            || is_float_word(word)
            || Opcode::from_word(word).is_some()
    }

    fn constant(&mut self, ty: &Type) -> Result<ValueId> {
        if let Some(token) = self.eat_kind(TokenKind::Global) {
            self.mention(token.span, Target::Item);
            return Ok(self.linker.global(self.identifier(token), ty));
        }
        let start = self.token.span.start;
        let word = self.word();
        let simple = match word {
            "null" | "zeroinitializer" => Some(self.linker.zero(ty)),
            "undef" => Some(self.linker.constant(Draft::new(Kind::Undef, ty.clone()))),
            "poison" => Some(self.linker.constant(Draft::new(Kind::Poison, ty.clone()))),
            "true" | "false" => self.linker.integer(&Type::Integer(1), (word == "true").into()),
            _ if self.token.kind == TokenKind::Integer
                || matches!(word.get(..3), Some("s0x" | "u0x")) =>
            {
                let literal = integer_literal(self.spelling(self.token));
                literal.and_then(|literal| self.linker.integer(ty, literal))
            }
            _ => None,
        };
        if let Some(value) = simple {
            self.bump();
            return Ok(value);
        }
        if let Some(opcode) =
            Opcode::from_word(word).filter(|_| !self.token.starts_line || self.is_expression())
        {
            return self.nested(|parser| parser.expression(opcode, ty));
        }
        let kind = self.nested(|parser| parser.opaque_constant(ty))?;
        Ok(self.linker.spelled(kind, ty, self.text, self.span_from(start)))
    }

    /// Whether an opcode that starts a line is an operand, and not the next instruction.
    fn is_expression(&self) -> bool {
        let rest = Span { start: self.token.span.end, end: self.text.len() as u32 };
        let mut line = tokens_in(self.text, rest).take_while(|token| !token.starts_line);
        let is_name = |token: &Token| matches!(token.kind, TokenKind::Local | TokenKind::Global);
        line.find(|token| is_name(token) || token.is_punctuation(b'('))
            .is_some_and(|it| !is_name(&it))
    }

    /// One element of an aggregate. Nothing refers to it, and there may be millions, so it
    /// becomes no value unless it has to be checked as one.
    fn element(&mut self) -> Result<()> {
        let ty = self.ty()?;
        let is_opaque = match (self.token.kind, &ty) {
            (TokenKind::Integer, Type::Integer(_)) | (TokenKind::Float, Type::Float(_)) => true,
            (TokenKind::Punctuation(b'[' | b'{' | b'<'), _) => true,
            _ => self.word() == "c" || is_float_word(self.word()),
        };
        if is_opaque {
            return self.nested(|parser| parser.opaque_constant(&ty)).map(drop);
        }
        // In a global's long table, what is made for the check goes with a linker of its own.
        if !self.linker.knows_target && self.linker.function.values.len() > MOST_KEPT_VALUES {
            let scratch = self.linker.scratch();
            let own = std::mem::replace(self.linker, scratch);
            let checked = self.value(&ty);
            *self.linker = own;
            return checked.map(drop);
        }
        self.value(&ty).map(drop)
    }

    /// Whether a word in the place of a value may be a newer LLVM's literal. It is none if the
    /// value was left out, or only lacks its `%`.
    fn at_unknown_literal(&self) -> bool {
        self.token.kind == TokenKind::Word
            && !self.token.starts_line
            && !self.starts_type(self.token)
            && !matches!(self.word(), "to" | "align" | "unwind" | "syncscope")
            && !self.is_local_name(self.word())
    }

    /// A constant whose contents no analysis looks into.
    fn opaque_constant(&mut self, ty: &Type) -> Result<Kind> {
        let element = Self::element;
        let word = self.word();
        let is_wide_integer =
            self.token.kind == TokenKind::Integer || matches!(word.get(..3), Some("s0x" | "u0x"));
        if is_float_word(word) {
            self.bump();
            self.skip_arguments()?;
        } else if self.token.kind == TokenKind::Float
            || word == "none"
            || is_wide_integer && !matches!(ty, Type::Pointer(_) | Type::Float(_) | Type::Void)
        {
            self.bump();
        } else if self.eat(b'[') {
            self.list(b']', element)?;
        } else if self.eat(b'{') {
            self.list(b'}', element)?;
        } else if self.eat(b'<') {
            if self.eat(b'{') {
                self.list(b'}', element)?;
                self.expect(b'>')?;
            } else {
                self.list(b'>', element)?;
            }
        } else if self.eat_word("c") {
            self.expect_kind(TokenKind::String, "a string")?;
        } else if self.eat_word("asm") {
            return self.inline_assembly();
        } else if self.eat_word("splat") || self.eat_word("ptrauth") {
            self.expect(b'(')?;
            self.list(b')', element)?;
        } else if self.eat_word("dso_local_equivalent") || self.eat_word("no_cfi") {
            self.constant(ty)?;
        } else if self.eat_word("blockaddress") {
            self.parenthesized(Self::block_address)?;
        } else if self.at_unknown_literal() {
            self.unknown_word("constant", "nothing is concluded from it");
            self.skip_arguments()?;
        } else {
            return Err(
                self.expected(&format!("a value of type `{ty}`").replace(" of type `?`", ""))
            );
        }
        Ok(Kind::Constant)
    }

    fn block_address(&mut self) -> Result<()> {
        let function = self.expect_kind(TokenKind::Global, "a function")?;
        self.mention(function.span, Target::Item);
        self.expect(b',')?;
        if self.linker.function.name == Some(self.identifier(function)) {
            return self.label_name().map(drop);
        }
        self.expect_kind(TokenKind::Local, "a label").map(drop)
    }

    fn inline_assembly(&mut self) -> Result<Kind> {
        let mut has_side_effects = false;
        while let word @ ("sideeffect" | "alignstack" | "inteldialect" | "unwind") = self.word() {
            has_side_effects |= word == "sideeffect";
            self.bump();
        }
        self.string()?;
        self.expect(b',')?;
        let constraints = self.string()?;
        let names_memory = constraints.contains("~{memory}") || constraints.contains('*');
        Ok(Kind::InlineAssembly { touches_memory: has_side_effects || names_memory })
    }

    fn expression(&mut self, opcode: Opcode, ty: &Type) -> Result<ValueId> {
        let start = self.bump().span.start;
        let mut flags = self.flags()?;
        if matches!(opcode, Opcode::ICmp | Opcode::FCmp) {
            self.expect_kind(TokenKind::Word, "a predicate")?;
        }
        if self.token.kind == TokenKind::Word
            && !self.starts_type(self.token)
            && !self.token.starts_line
        {
            self.unknown_word("flag", "nothing is concluded from it");
            flags |= Flags::UNKNOWN | self.flags()?;
        }
        self.expect(b'(')?;
        let mut draft = match opcode {
            Opcode::GetElementPtr => self.get_element_pointer()?,
            Opcode::Cast(cast) => self.cast(cast)?,
            Opcode::Binary(binary) => {
                let left = self.typed_value()?;
                self.expect(b',')?;
                let right = self.typed_value()?;
                let ty = self.linker.function[left].ty.clone();
                self.check_type(right, &ty, self.span_from(start))?;
                Draft::new(Kind::Binary(binary), ty).with([left, right])
            }
            _ => {
                self.list(b')', |parser| match parser.eat_kind(TokenKind::Integer) {
                    Some(_) => Ok(()),
                    None => parser.typed_value().map(drop),
                })?;
                return Ok(self.linker.spelled(
                    Kind::Constant,
                    ty,
                    self.text,
                    self.span_from(start),
                ));
            }
        };
        self.expect(b')')?;
        if !draft.operands.iter().all(|&operand| self.linker.function.is_constant(operand)) {
            return Err(self.fail(self.span_from(start), "a constant cannot use a local value"));
        }
        draft.flags |= flags;
        Ok(self.linker.expression(draft))
    }
}

#[cfg(test)]
mod tests {
    use super::super::{Linker, NoModule, Parser};

    #[test]
    fn a_long_table_of_expressions_is_checked_and_not_kept() {
        let elements = (0..5000).map(|it| format!("ptr getelementptr (i8, ptr @a, i64 {it}), "));
        let text = format!("@a = global [5001 x ptr] [{}ptr 7]", String::from_iter(elements));
        let mut linker = Linker::new(&NoModule);
        let mut parser = Parser::new(&text, &mut linker);
        parser.item();
        assert_eq!(parser.diagnostics.len(), 1);
        assert!(parser.mentions.len() >= 5000);
        assert!(linker.function.values.len() < 2 * super::MOST_KEPT_VALUES);
    }
}
