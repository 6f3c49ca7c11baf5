//! Metadata nodes, attachments and debug records.

use super::{Parser, Result};
use crate::lexer::{TokenKind, decimal};
use crate::{Attachment, AttachmentKind, DebugNode, Kind, MetadataSyntax, Target, Type, ValueId};

const EMPTY_EXPRESSION: &str = "!DIExpression()";

fn attachment_kind(name: &str) -> AttachmentKind {
    match name {
        "!dbg" => AttachmentKind::Debug,
        "!tbaa" => AttachmentKind::Tbaa,
        "!alias.scope" => AttachmentKind::AliasScope,
        "!noalias" => AttachmentKind::NoAlias,
        "!invariant.load" => AttachmentKind::InvariantLoad,
        "!invariant.group" => AttachmentKind::InvariantGroup,
        "!range" => AttachmentKind::Range,
        "!nonnull" => AttachmentKind::NonNull,
        "!noundef" => AttachmentKind::NoUndef,
        "!align" => AttachmentKind::Align,
        "!dereferenceable" => AttachmentKind::Dereferenceable,
        "!dereferenceable_or_null" => AttachmentKind::DereferenceableOrNull,
        "!captures" => AttachmentKind::Captures,
        _ => AttachmentKind::Other,
    }
}

impl Parser<'_, '_> {
    pub(super) fn metadata(&mut self) -> Result<MetadataSyntax> {
        if self.token.kind == TokenKind::MetadataNumber {
            return self.metadata_reference().map(MetadataSyntax::Reference);
        }
        let is_distinct = self.eat_word("distinct");
        if self.token.kind == TokenKind::MetadataName {
            return self.nested(Self::debug_node);
        }
        if self.eat(b'!') {
            if !self.eat(b'{') {
                return Ok(MetadataSyntax::String(self.string()?.into()));
            }
            let mut operands = Vec::new();
            self.nested(|parser| {
                parser.list(b'}', |parser| parser.metadata().map(|operand| operands.push(operand)))
            })?;
            return Ok(MetadataSyntax::Tuple { is_distinct, operands });
        }
        if self.eat_word("null") {
            return Ok(MetadataSyntax::Null);
        }
        if !self.starts_type(self.token) || self.word() == "metadata" {
            return Err(self.expected("metadata"));
        }
        let start = self.token.span.start;
        let value = self.nested(Self::typed_value)?;
        let function = &self.linker.function;
        Ok(match function.integer(value).zip(function[value].ty.integer_width()) {
            Some((value, width)) => MetadataSyntax::Integer { width, value },
            None if !function.is_constant(value) => MetadataSyntax::Null,
            None => MetadataSyntax::Value(self.text[self.span_from(start).range()].into()),
        })
    }

    fn metadata_reference(&mut self) -> Result<u32> {
        let token = self.bump();
        self.mention(token.span, Target::Item);
        let number = decimal(&self.spelling(token)[1..]);
        number.ok_or_else(|| self.fail(token.span, "this number is out of range"))
    }

    /// `!DIKind(field: value, ...)`. Any kind and any field is accepted, so new ones do no harm.
    fn debug_node(&mut self) -> Result<MetadataSyntax> {
        let kind = self.bump();
        let mut node = DebugNode::default();
        let mut field = "";
        self.expect(b'(')?;
        while !self.eat(b')') {
            match (self.token.kind, field) {
                (TokenKind::Label, _) if self.peek().kind != TokenKind::LocalDefinition => {
                    let label = self.bump();
                    field = self.spelling(label);
                }
                (TokenKind::MetadataNumber, _) => {
                    let number = Some(self.metadata_reference()?);
                    match field {
                        "scope:" => node.scope = number,
                        "inlinedAt:" => node.inlined_at = number,
                        "file:" => node.file = number,
                        _ => node.fields.set_reference(field, number),
                    }
                }
                (TokenKind::Integer, "line:") => node.line = self.number()?,
                (TokenKind::Integer, "column:") => node.column = self.number()?,
                (TokenKind::String, "name:" | "filename:" | "producer:") => {
                    node.name = Some(self.string()?.into())
                }
                (TokenKind::String, "linkageName:") => {
                    node.linkage_name = Some(self.string()?.into())
                }
                (TokenKind::String, "directory:") => node.directory = Some(self.string()?.into()),
                (TokenKind::String, "value:") => node.fields.constant = Some(self.string()?.into()),
                (TokenKind::Integer, _) => {
                    let digits = self.bump();
                    node.fields.set_integer(field, self.spelling(digits));
                }
                (TokenKind::String | TokenKind::Float, _)
                | (TokenKind::Punctuation(b',' | b'|' | b'{' | b'}'), _) => _ = self.bump(),
                (TokenKind::Word, _) if !self.starts_type(self.token) => {
                    node.fields.set_word(field, self.word());
                    self.bump();
                }
                (TokenKind::MetadataName, "expr:") if !self.at_empty_expression() => {
                    node.fields.variable = None;
                    self.metadata()?;
                }
                (TokenKind::End | TokenKind::LocalDefinition, _) => {
                    return Err(self.expected("`)`"));
                }
                _ => _ = self.metadata()?,
            }
        }
        // Every debug record has an expression, which is not worth an allocation.
        if self.spelling(kind) == "!DIExpression" {
            return Ok(MetadataSyntax::Value("!DIExpression".into()));
        }
        node.kind = self.spelling(kind)[1..].into();
        Ok(MetadataSyntax::Debug(Box::new(node)))
    }

    /// The operand after the type `metadata`.
    pub(super) fn metadata_argument(&mut self) -> Result<ValueId> {
        let start = self.token.span.start;
        let syntax = self.metadata()?;
        let node = self.locals.declares_scope.then(|| self.linker.node(&syntax));
        let span = self.span_from(start);
        Ok(self.linker.spelled(Kind::Metadata(node), &Type::Metadata, self.text, span))
    }

    /// `!kind !7`. `start` is that of the comma before it, if there is one.
    pub(super) fn attachment(&mut self, start: u32) -> Result<Attachment> {
        let name = self.expect_kind(TokenKind::MetadataName, "a metadata attachment")?;
        let kind = attachment_kind(self.spelling(name));
        let syntax = self.metadata()?;
        let number =
            if let MetadataSyntax::Reference(number) = syntax { Some(number) } else { None };
        let is_read = !matches!(kind, AttachmentKind::Debug | AttachmentKind::Other);
        let node = is_read.then(|| match kind {
            AttachmentKind::Tbaa => self.linker.access_tag(&syntax),
            _ => self.linker.node(&syntax),
        });
        let disables_licm = self.spelling(name) == "!llvm.loop"
            && number.is_some_and(|it| self.linker.has_loop_hint(it, "llvm.licm.disable"));
        Ok(Attachment { kind, number, node, disables_licm, span: self.span_from(start) })
    }

    /// `#dbg_value(...)` and its like.
    pub(super) fn debug_record(&mut self) -> Result<()> {
        self.bump();
        self.expect(b'(')?;
        self.list(b')', Self::skip_metadata)
    }

    fn at_empty_expression(&self) -> bool {
        self.text[self.token.span.start as usize..].starts_with(EMPTY_EXPRESSION)
    }

    /// Half of a debug build's bodies is records, so their usual operands build no syntax.
    fn skip_metadata(&mut self) -> Result<()> {
        let start = self.token.span.start;
        match self.token.kind {
            TokenKind::MetadataNumber => self.metadata_reference().map(drop),
            TokenKind::MetadataName if self.at_empty_expression() => {
                self.token.span.end = start + EMPTY_EXPRESSION.len() as u32;
                self.bump();
                Ok(())
            }
            TokenKind::Word if self.word() == "ptr" => self.typed_value().map(drop),
            _ => self.metadata().map(drop),
        }
    }
}
