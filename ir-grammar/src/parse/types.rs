//! Types, typed pointers included.

use std::sync::Arc;

use super::{Parser, Result};
use crate::ir::named_space;
use crate::lexer::{Token, TokenKind, decimal};
use crate::{FloatKind, NESTING_LIMIT, Sequence, Signature, Struct, Target, Type};

/// LLVM's widest integer type.
const WIDEST_INTEGER: u32 = 1 << 23;

const HIGHEST_SPACE: u32 = (1 << 24) - 1;

#[inline(always)]
fn primitive(word: &str) -> Option<Type> {
    match word.strip_prefix('i') {
        Some(digits) => {
            decimal(digits).filter(|width| (1..=WIDEST_INTEGER).contains(width)).map(Type::Integer)
        }
        None if word == "ptr" => Some(Type::Pointer(0)),
        None => rare_primitive(word),
    }
}

fn rare_primitive(word: &str) -> Option<Type> {
    Some(match word {
        "void" => Type::Void,
        "float" => Type::Float(FloatKind::Float),
        "double" => Type::Float(FloatKind::Double),
        "half" => Type::Float(FloatKind::Half),
        "bfloat" => Type::Float(FloatKind::BFloat),
        "x86_fp80" => Type::Float(FloatKind::X86Fp80),
        "fp128" => Type::Float(FloatKind::Fp128),
        "ppc_fp128" => Type::Float(FloatKind::PpcFp128),
        "label" => Type::Label,
        "token" => Type::Token,
        "metadata" => Type::Metadata,
        "x86_mmx" => {
            let element = Type::Integer(64);
            Type::Vector(Arc::new(Sequence { element, length: 1, is_scalable: false }))
        }
        "x86_amx" | "opaque" => Type::Opaque(Arc::new(word.to_owned())),
        _ => return None,
    })
}

impl Parser<'_, '_> {
    pub(super) fn starts_type(&self, token: Token) -> bool {
        match token.kind {
            TokenKind::Word => {
                let word = self.spelling(token);
                primitive(word).is_some() || word == "target"
            }
            kind => matches!(kind, TokenKind::Local | TokenKind::Punctuation(b'[' | b'<' | b'{')),
        }
    }

    pub(super) fn ty(&mut self) -> Result<Type> {
        let mut ty = match primitive(self.word()) {
            Some(Type::Pointer(_)) => {
                self.bump();
                Type::Pointer(self.address_space()?.unwrap_or(0))
            }
            Some(ty) => {
                self.bump();
                ty
            }
            None => self.nested(Self::compound_type)?,
        };
        let mut results = 0;
        loop {
            ty = match self.token.kind {
                TokenKind::Punctuation(b'*') => {
                    self.bump();
                    Type::Pointer(0)
                }
                TokenKind::Punctuation(b'(') if results == NESTING_LIMIT => {
                    return Err(self.too_deep());
                }
                TokenKind::Punctuation(b'(') => {
                    results += 1;
                    self.nested(|parser| parser.function_type(ty))?
                }
                TokenKind::Word if self.word() == "addrspace" => {
                    let space = self.address_space()?.unwrap_or(0);
                    self.expect(b'*')?;
                    Type::Pointer(space)
                }
                _ => return Ok(ty),
            }
        }
    }

    /// `addrspace(N)`, if it comes next.
    #[inline]
    pub(super) fn address_space(&mut self) -> Result<Option<u32>> {
        if self.eat_word("addrspace") { self.address_space_argument() } else { Ok(None) }
    }

    #[cold]
    fn address_space_argument(&mut self) -> Result<Option<u32>> {
        self.parenthesized(|parser| {
            let span = parser.token.span;
            if parser.token.kind != TokenKind::String {
                let space = parser.number()?;
                if space > HIGHEST_SPACE {
                    return Err(parser.fail(span, "this number is out of range"));
                }
                return Ok(Some(space));
            }
            let space = named_space(&parser.string()?);
            if !parser.linker.knows_target {
                return Ok(Some(space));
            }
            let number = parser.linker.function.layout.data.space_number(space);
            let unknown = "the data layout has no address space of this name";
            number.map(Some).ok_or_else(|| parser.fail(span, unknown))
        })
    }

    fn compound_type(&mut self) -> Result<Type> {
        if let Some(token) = self.eat_kind(TokenKind::Local) {
            self.mention(token.span, Target::Item);
            let name = self.identifier(token);
            // A pointee does not matter, so the function must not come to depend on it.
            let is_pointee = self.at(b'*') || self.word() == "addrspace";
            return Ok(if is_pointee { Type::Unknown } else { self.linker.named_type(name) });
        }
        if self.eat(b'[') {
            return Ok(Type::Array(self.sequence(false, b']')?));
        }
        if self.eat(b'{') {
            return self.struct_type(false);
        }
        if self.eat(b'<') {
            if self.eat(b'{') {
                let ty = self.struct_type(true)?;
                return self.expect(b'>').map(|()| ty);
            }
            let is_scalable = self.eat_word("vscale");
            if is_scalable {
                self.expect_word("x")?;
            }
            return Ok(Type::Vector(self.sequence(is_scalable, b'>')?));
        }
        let start = self.token.span.start;
        if self.eat_word("target") && self.at(b'(') {
            self.skip_arguments()?;
            return Ok(Type::Opaque(Arc::new(self.text[self.span_from(start).range()].to_owned())));
        }
        Err(self.expected("a type"))
    }

    fn sequence(&mut self, is_scalable: bool, close: u8) -> Result<Arc<Sequence>> {
        let length = self.number()?;
        self.expect_word("x")?;
        let element = self.ty()?;
        self.expect(close)?;
        Ok(Arc::new(Sequence { element, length, is_scalable }))
    }

    fn struct_type(&mut self, is_packed: bool) -> Result<Type> {
        let mut fields = Vec::new();
        self.list(b'}', |parser| parser.ty().map(|field| fields.push(field)))?;
        Ok(Type::Struct(Arc::new(Struct { fields, is_packed })))
    }

    fn function_type(&mut self, result: Type) -> Result<Type> {
        let mut signature = Signature { result, ..Signature::default() };
        self.expect(b'(')?;
        self.list(b')', |parser| {
            match parser.eat_kind(TokenKind::Ellipsis) {
                Some(_) => signature.is_variadic = true,
                None => signature.parameters.push(parser.ty()?),
            }
            Ok(())
        })?;
        Ok(Type::Function(Arc::new(signature)))
    }
}
