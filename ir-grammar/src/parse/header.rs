//! The header of a declaration or definition, and the words before any global.

use super::attributes::Before;
use super::opcode::is_calling_convention;
use super::{Parser, Result};
use crate::lexer::{Token, TokenKind};
use crate::{Linkage, Prototype, Span, Target};

/// The words between `=` or `define` and what they describe.
pub(super) struct Qualifiers {
    pub(super) linkage: Linkage,
    /// `external` or `extern_weak`, after which a variable has no initializer.
    pub(super) is_external: bool,
    pub(super) is_dso_local: bool,
    pub(super) is_thread_local: bool,
    pub(super) address_space: u32,
}

/// As much of a header as could be read.
#[derive(Default)]
pub(super) struct Header {
    pub(super) qualifiers: Option<Qualifiers>,
    pub(super) name: Option<Token>,
    pub(super) prototype: Prototype,
    pub(super) parameters: Vec<Parameter>,
    pub(super) attributes_start: u32,
}

pub(super) struct Parameter {
    pub(super) span: Span,
    pub(super) ty: Span,
    pub(super) name: Option<Token>,
}

impl Parser<'_, '_> {
    pub(super) fn qualifiers(&mut self) -> Result<Qualifiers> {
        let mut found = Qualifiers {
            linkage: Linkage::External,
            is_external: false,
            is_dso_local: false,
            is_thread_local: false,
            address_space: 0,
        };
        loop {
            match self.word() {
                "private" | "internal" => {
                    (found.linkage, found.is_dso_local) = (Linkage::Local, true)
                }
                "linkonce_odr" | "weak_odr" | "available_externally" => {
                    found.linkage = Linkage::Equivalent;
                }
                "linkonce" | "weak" | "common" => found.linkage = Linkage::Replaceable,
                "extern_weak" => (found.linkage, found.is_external) = (Linkage::ExternWeak, true),
                "appending" => found.linkage = Linkage::Appending,
                "external" => found.is_external = true,
                "dso_local" | "hidden" | "protected" => found.is_dso_local = true,
                "thread_local" => found.is_thread_local = true,
                "dso_preemptable"
                | "default"
                | "dllimport"
                | "dllexport"
                | "unnamed_addr"
                | "local_unnamed_addr"
                | "externally_initialized" => {}
                "addrspace" => {
                    found.address_space = self.address_space()?.unwrap_or(0);
                    continue;
                }
                _ => return Ok(found),
            }
            self.bump();
            self.skip_arguments()?;
        }
    }

    /// Whether the convention, if there is one, is that of an AMDGPU kernel.
    pub(super) fn calling_convention(&mut self) -> Result<bool> {
        let word = self.word();
        if is_calling_convention(word) {
            self.bump();
            self.eat_kind(TokenKind::Integer);
            self.skip_arguments()?;
        }
        Ok(word == "amdgpu_kernel")
    }

    /// From `define` or `declare` to just before the body.
    pub(super) fn header(&mut self, header: &mut Header) -> Result<()> {
        self.bump();
        self.function_attachments()?;
        header.qualifiers = Some(self.qualifiers()?);
        header.prototype.is_kernel = self.calling_convention()?;
        header.prototype.result = self.parameter_attributes(Before::Type)?;
        header.prototype.signature.result = self.ty()?;
        let name = self.expect_kind(TokenKind::Global, "the function's name")?;
        self.mention_definition(name.span, Target::Item);
        header.name = Some(name);
        self.expect(b'(')?;
        self.list(b')', |parser| parser.parameter(header))?;
        _ = self.eat_word("unnamed_addr") || self.eat_word("local_unnamed_addr");
        if let Some((space, qualifiers)) = self.address_space()?.zip(header.qualifiers.as_mut()) {
            qualifiers.address_space = space;
        }
        header.attributes_start = self.previous_end;
        header.prototype.attributes = self.function_attributes(false)?;
        while self.property()?.is_some() {}
        self.function_attachments()
    }

    fn function_attachments(&mut self) -> Result<()> {
        while self.token.kind == TokenKind::MetadataName {
            self.attachment(self.token.span.start)?;
        }
        Ok(())
    }

    fn parameter(&mut self, header: &mut Header) -> Result<()> {
        if self.eat_kind(TokenKind::Ellipsis).is_some() {
            header.prototype.signature.is_variadic = true;
            return Ok(());
        }
        let start = self.token.span.start;
        let ty = self.ty()?;
        let type_span = self.span_from(start);
        let attributes = self.parameter_attributes(Before::Name)?;
        let name = self.eat_kind(TokenKind::Local);
        header.prototype.signature.parameters.push(ty);
        header.prototype.parameters.push(attributes);
        header.parameters.push(Parameter { span: self.span_from(start), ty: type_span, name });
        Ok(())
    }

    /// A section, comdat, alignment or the like, if one comes next. An alignment is returned.
    pub(super) fn property(&mut self) -> Result<Option<Option<u64>>> {
        match self.word() {
            "align" => {
                self.bump();
                return Ok(Some(Some(self.alignment()?)));
            }
            "section" | "partition" | "gc" | "code_model" => {
                self.bump();
                self.string()?;
            }
            "prefix" | "prologue" | "personality" => {
                self.bump();
                self.typed_value()?;
            }
            "comdat" => {
                self.bump();
                if self.at(b'(') {
                    let name = self.parenthesized(|parser| {
                        parser.expect_kind(TokenKind::Comdat, "a comdat")
                    })?;
                    self.mention(name.span, Target::Item);
                }
            }
            word if word.starts_with("no_sanitize_") || word.starts_with("sanitize_") => {
                _ = self.bump()
            }
            _ => return Ok(None),
        }
        Ok(Some(None))
    }
}
