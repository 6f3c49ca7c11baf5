//! Top-level items.

use std::sync::Arc;

use super::header::{Header, Qualifiers};
use super::{Parser, Result};
use crate::lexer::{Token, TokenKind, next_token};
use crate::name::unescape;
use crate::outline::opens_item;
use crate::{
    Banner, DataLayout, DiagnosticKind, Global, GlobalKind, Item, ItemKind, Kind, Linkage, Target,
    Triple, Variable,
};

impl Parser<'_, '_> {
    pub(super) fn item(&mut self) -> Item {
        if Banner::parse(self.text).is_some() {
            self.move_to(next_token(self.text, self.text.find('\n').unwrap_or(self.text.len())));
            self.end_of_item();
            return Item::Other;
        }
        let kind = opens_item(self.text, self.token);
        self.locals.statement_start = self.token.span.start;
        let item = match kind {
            Some(ItemKind::Definition | ItemKind::Declaration) => self.function_item(),
            Some(ItemKind::Global) => self.global_item(),
            Some(ItemKind::Type) => self.type_item(),
            Some(ItemKind::Comdat) => self.comdat_item(),
            Some(ItemKind::Metadata) => {
                self.assigned_name().and_then(|_| self.metadata()).map(Item::Metadata)
            }
            Some(ItemKind::AttributeGroup) => self.attribute_group(),
            Some(ItemKind::Target) => self.target(),
            Some(_) => self.other_item(),
            None => Ok(Item::Other),
        };
        if item.is_ok() && kind != Some(ItemKind::Definition) {
            self.end_of_item();
        }
        // Outside a body, a local name has nothing to refer to.
        self.finish_locals();
        item.unwrap_or(Item::Other)
    }

    /// Only use-list orders, which have no item of their own, may follow an item.
    pub(super) fn end_of_item(&mut self) {
        while self.token.kind != TokenKind::End {
            self.locals.statement_start = self.token.span.start;
            if self.token.kind == TokenKind::UnclosedComment {
                self.unclosed_comment(DiagnosticKind::StrayText);
                return;
            }
            if !self.at_use_list_order() {
                let message = format!(
                    "expected a top-level item such as `define`, `declare` or `@name =`, found {}",
                    self.quoted(self.token.span)
                );
                self.report(self.token.span, DiagnosticKind::StrayText, message);
                return;
            }
            if self.use_list_order().is_err() {
                return;
            }
        }
    }

    pub(super) fn at_use_list_order(&self) -> bool {
        matches!(self.word(), "uselistorder" | "uselistorder_bb")
    }

    pub(super) fn use_list_order(&mut self) -> Result<()> {
        if self.eat_word("uselistorder_bb") {
            self.aliasee()?;
            self.expect(b',')?;
            self.expect_kind(TokenKind::Local, "a label")?;
        } else {
            self.bump();
            self.typed_value()?;
        }
        self.expect(b',')?;
        self.expect(b'{')?;
        self.list(b'}', |parser| parser.number::<u32>().map(drop))
    }

    fn assigned_name(&mut self) -> Result<Token> {
        let name = self.bump();
        self.mention_definition(name.span, Target::Item);
        self.expect(b'=').map(|()| name)
    }

    fn new_global(
        &self,
        name: Token,
        qualifiers: &Qualifiers,
        kind: GlobalKind,
        align: Option<u64>,
    ) -> Item {
        let &Qualifiers { linkage, is_dso_local, address_space, .. } = qualifiers;
        let is_interposable = matches!(linkage, Linkage::Replaceable | Linkage::ExternWeak);
        let name = self.identifier(name);
        Item::Global(Arc::new(Global {
            name,
            kind,
            linkage,
            is_dso_local,
            address_space,
            align,
            is_interposable,
        }))
    }

    fn function_item(&mut self) -> Result<Item> {
        let (mut header, has_body) = (Header::default(), self.word() == "define");
        self.header(&mut header)?;
        header.prototype.has_body = has_body;
        let Some((name, qualifiers)) = header.name.zip(header.qualifiers) else {
            return Ok(Item::Other);
        };
        Ok(self.new_global(name, &qualifiers, GlobalKind::Function(header.prototype), None))
    }

    fn global_item(&mut self) -> Result<Item> {
        let name = self.assigned_name()?;
        let qualifiers = self.qualifiers()?;
        let kind = match self.word() {
            "global" | "constant" => GlobalKind::Variable(self.variable(&qualifiers)?),
            word @ ("alias" | "ifunc") => {
                self.bump();
                self.ty()?;
                self.expect(b',')?;
                let start = self.token.span.start;
                self.aliasee()?;
                let aliasee = &self.text[self.span_from(start).range()];
                if word == "alias" { GlobalKind::Alias(aliasee.into()) } else { GlobalKind::IFunc }
            }
            _ => return Err(self.expected("`global`, `constant`, `alias` or `ifunc`")),
        };
        let mut align = None;
        while self.eat(b',') {
            if let Some(found) = self.property()? {
                align = found.or(align);
            } else if self.token.kind == TokenKind::Word {
                self.unknown_attribute()?;
            } else {
                self.attachment(self.token.span.start)?;
            }
        }
        self.function_attributes(false)?;
        Ok(self.new_global(name, &qualifiers, kind, align))
    }

    fn variable(&mut self, qualifiers: &Qualifiers) -> Result<Variable> {
        let is_constant = self.word() == "constant";
        self.bump();
        let ty = self.ty()?;
        let (mut string_length, mut starts_null) = (None, false);
        if !qualifiers.is_external {
            if self.word() == "c" {
                let string = self.spelling(self.peek()).trim_matches('"');
                string_length = unescape(string).position(|byte| byte == 0).map(|end| end as u64);
            }
            let initializer = self.value(&ty)?;
            starts_null = self.linker.function[initializer].kind == Kind::Null;
        }
        let (is_thread_local, has_initializer) =
            (qualifiers.is_thread_local, !qualifiers.is_external);
        Ok(Variable {
            ty,
            is_constant,
            is_thread_local,
            has_initializer,
            starts_null,
            string_length,
        })
    }

    fn type_item(&mut self) -> Result<Item> {
        self.assigned_name()?;
        self.bump();
        self.ty().map(Item::Type)
    }

    fn comdat_item(&mut self) -> Result<Item> {
        self.assigned_name()?;
        self.expect_word("comdat")?;
        self.expect_kind(TokenKind::Word, "a selection kind such as `any`")?;
        Ok(Item::Other)
    }

    fn attribute_group(&mut self) -> Result<Item> {
        self.bump();
        self.assigned_name()?;
        self.expect(b'{')?;
        let attributes = self.function_attributes(true)?;
        self.expect(b'}')?;
        Ok(Item::AttributeGroup(attributes))
    }

    fn target(&mut self) -> Result<Item> {
        self.bump();
        let is_triple = self.word() == "triple";
        self.bump();
        self.expect(b'=')?;
        let span = self.token.span;
        let text = self.string()?;
        if is_triple {
            return Ok(Item::Triple(Triple(text.into())));
        }
        let (layout, unread) = DataLayout::parse(&text);
        if let Some(first) = unread.first() {
            let message = format!(
                "unknown data layout specification `{}`: it is ignored",
                first.escape_debug()
            );
            self.report(span, DiagnosticKind::UnknownWord, message);
        }
        Ok(Item::DataLayout((!text.is_empty()).then(|| Arc::new(layout))))
    }

    fn other_item(&mut self) -> Result<Item> {
        let first = self.bump();
        self.bump();
        if first.kind != TokenKind::Summary {
            self.string()?;
        }
        // A summary entry describes the module, and changes nothing in it.
        while first.kind == TokenKind::Summary && self.token.kind != TokenKind::End {
            self.bump();
        }
        Ok(Item::Other)
    }
}
