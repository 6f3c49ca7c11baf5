//! The names of one function's values and blocks, which may be used before they are defined.

use rustc_hash::FxHashMap;

use super::{Failed, Parser, Result};
use crate::ir::is_named_space;
use crate::lexer::{Token, TokenKind};
use crate::{
    Arena, BlockId, DiagnosticKind, Id, Identifier, Kind, Mention, Span, Target, Type, ValueId,
};

#[derive(Default)]
pub(super) struct Locals {
    values: NameTable<ValueId>,
    /// Until the body ends, a `BlockId` in a target or mention is one of these provisional ids.
    labels: NameTable<BlockId>,
    /// The block of each provisional id, once its label is seen.
    blocks: Arena<BlockId, Option<BlockId>>,
    next_number: u32,
    /// The start of the instruction or item that is being read.
    pub(super) statement_start: u32,
    /// Whether the call that is being read is a `noalias.scope.decl`.
    pub(super) declares_scope: bool,
}

/// Numbers are dense, so those that the text is long enough for need no hashing.
struct NameTable<T> {
    numbered: Vec<Option<T>>,
    others: FxHashMap<Identifier, T>,
}

impl<T> Default for NameTable<T> {
    fn default() -> Self {
        Self { numbered: Vec::new(), others: FxHashMap::default() }
    }
}

impl<T: Copy> NameTable<T> {
    #[inline]
    fn get(&self, name: &Identifier) -> Option<T> {
        match *name {
            Identifier::Number(number) if let Some(&entry) = self.numbered.get(number as usize) => {
                entry
            }
            _ => self.others.get(name).copied(),
        }
    }

    #[inline]
    fn insert(&mut self, name: Identifier, value: T) -> T {
        match name {
            Identifier::Number(number)
                if let Some(entry) = self.numbered.get_mut(number as usize) =>
            {
                *entry = Some(value);
            }
            _ => _ = self.others.insert(name, value),
        }
        value
    }
}

/// Whether a mismatch matters. Aggregates may be one type under two spellings.
#[inline]
fn clash(actual: &Type, wanted: &Type) -> bool {
    use Type::{Float, Integer, Pointer, Unknown};
    match (actual, wanted) {
        (Integer(actual), Integer(wanted)) => actual != wanted,
        (&Pointer(actual), &Pointer(wanted)) => {
            actual != wanted && !is_named_space(actual) && !is_named_space(wanted)
        }
        (Float(actual), Float(wanted)) => actual != wanted,
        (Unknown, _) | (_, Unknown) => false,
        _ => [actual, wanted].iter().any(|ty| matches!(ty, Integer(_) | Float(_) | Pointer(_))),
    }
}

impl Parser<'_, '_> {
    /// Sizes the tables for a body as compilers print it. It must come before any name.
    pub(super) fn reserve_for_body(&mut self) {
        const BYTES_PER_NAME: usize = 20;
        let names = self.text.len() / BYTES_PER_NAME;
        self.locals.values.numbered = vec![None; names];
        self.locals.labels.numbered = vec![None; names];
        self.mentions.reserve(names);
    }

    /// The value with this name. One that is not yet defined gets a placeholder of type `ty`.
    fn named_value(&mut self, token: Token, ty: &Type) -> ValueId {
        let name = self.identifier(token);
        let values = &mut self.locals.values;
        values
            .get(&name)
            .unwrap_or_else(|| values.insert(name, self.linker.placeholder(ty.clone())))
    }

    /// Whether `word` names a value or a block once it has a `%`.
    pub(super) fn is_local_name(&self, word: &str) -> bool {
        let name = Identifier::from_spelling(word);
        self.locals.values.get(&name).is_some() || self.locals.labels.get(&name).is_some()
    }

    pub(super) fn local_use(&mut self, ty: &Type) -> Result<ValueId> {
        let token = self.bump();
        let value = self.named_value(token, ty);
        self.mention(token.span, Target::Value(value));
        self.check_type(value, ty, token.span)?;
        Ok(value)
    }

    /// A `%name` in unreadable text, where it may be a value, a label or a type.
    pub(super) fn loose_name(&mut self) -> ValueId {
        let token = self.bump();
        let value = self.named_value(token, &Type::Unknown);
        if self.linker.function[value].kind != Kind::Undefined {
            self.mention(token.span, Target::Value(value));
        }
        value
    }

    /// Analyses rely on an operand having the type that its user states.
    #[inline]
    pub(super) fn check_type(&mut self, value: ValueId, wanted: &Type, span: Span) -> Result<()> {
        let actual = &mut self.linker.function.values[value].ty;
        if matches!(actual, Type::Unknown) {
            *actual = wanted.clone();
        } else if clash(actual, wanted) {
            return Err(self.type_mismatch(value, wanted, span));
        }
        Ok(())
    }

    #[cold]
    fn type_mismatch(&mut self, value: ValueId, wanted: &Type, span: Span) -> Failed {
        let (name, actual) = (self.quoted(span), self.type_of(value));
        let message = format!("{name} has type `{actual}`, not `{wanted}`");
        self.report(span, DiagnosticKind::TypeMismatch, message)
    }

    /// `%name`, where it names a block.
    pub(super) fn label_name(&mut self) -> Result<BlockId> {
        let token = self.expect_kind(TokenKind::Local, "a label")?;
        let label = self.provisional_block(self.identifier(token));
        self.mention(token.span, Target::Block(label));
        Ok(label)
    }

    /// `label %name`.
    pub(super) fn label(&mut self) -> Result<BlockId> {
        self.expect_word("label")?;
        self.label_name()
    }

    fn provisional_block(&mut self, name: Identifier) -> BlockId {
        let Locals { labels, blocks, .. } = &mut self.locals;
        labels.get(&name).unwrap_or_else(|| labels.insert(name, blocks.push(None)))
    }

    /// The name that a definition takes, and whether it is still free.
    #[inline]
    fn claim(&mut self, token: Option<Token>) -> (Identifier, bool) {
        let next = self.locals.next_number;
        // LLVM takes `%""` for no name.
        let written = token.map(|token| self.identifier(token)).filter(|it| it.text() != Some(""));
        let name = written.unwrap_or(Identifier::Number(next));
        let is_value =
            |value: ValueId| !matches!(self.linker.function[value].kind, Kind::Undefined);
        let is_taken = self.locals.values.get(&name).is_some_and(is_value)
            || self
                .locals
                .labels
                .get(&name)
                .is_some_and(|label| self.locals.blocks[label].is_some());
        let span = token.map_or(self.token.span, name_span);
        if is_taken {
            let message = format!("`%{name}` is already defined in this function");
            self.report(span, DiagnosticKind::DuplicateName, message);
        } else if let Identifier::Number(number) = name {
            if number < next {
                let message = format!("`%{name}` is out of order: expected `%{next}` or higher");
                self.report(span, DiagnosticKind::Numbering, message);
            }
            self.locals.next_number = next.max(number.saturating_add(1));
        }
        (name, !is_taken)
    }

    /// The id for a new value of type `ty`, with the mention of its name at `mention_index`.
    pub(super) fn define_value(
        &mut self,
        token: Option<Token>,
        ty: &Type,
        mention_index: usize,
    ) -> ValueId {
        let (name, is_free) = self.claim(token);
        let mut earlier = self.locals.values.get(&name).filter(|_| is_free);
        if let Some(used) = earlier.map(|value| &self.linker.function[value].ty)
            && clash(ty, used)
        {
            let message = format!("`%{name}` has type `{ty}`, but is used above as `{used}`");
            self.report(
                token.map_or(self.token.span, name_span),
                DiagnosticKind::TypeMismatch,
                message,
            );
            // The uses above keep a value of their own type, which stays unknown.
            earlier
                .take()
                .into_iter()
                .for_each(|value| self.linker.function.values[value].kind = Kind::Unknown);
        }
        let value = earlier.unwrap_or_else(|| self.linker.placeholder(ty.clone()));
        if is_free && earlier.is_none() {
            self.locals.values.insert(name.clone(), value);
        }
        if let Some(token) = token {
            let mention =
                Mention { span: token.span, target: Target::Value(value), is_definition: true };
            self.mentions.insert(mention_index, mention);
        }
        self.linker.function.source.values[value].name = Some(name);
        value
    }

    pub(super) fn define_block(&mut self, token: Option<Token>, block: BlockId) -> Identifier {
        let (name, is_free) = self.claim(token);
        let label = if is_free {
            self.provisional_block(name.clone())
        } else {
            self.locals.blocks.push(None)
        };
        self.locals.blocks[label] = Some(block);
        if let Some(token) = token {
            self.mention_definition(name_span(token), Target::Block(label));
        }
        name
    }

    /// Reports the names that were never defined, and gives blocks their final ids.
    pub(super) fn finish_locals(&mut self) {
        for index in 0..self.mentions.len() {
            let (target, what) = match self.mentions[index].target {
                Target::Value(value)
                    if matches!(self.linker.function[value].kind, Kind::Undefined) =>
                {
                    (Target::Undefined, "value")
                }
                Target::Block(label) => {
                    (self.locals.blocks[label].map_or(Target::Undefined, Target::Block), "label")
                }
                _ => continue,
            };
            self.mentions[index].target = target;
            if target == Target::Undefined {
                let span = self.mentions[index].span;
                let message = format!("undefined {what} {}", self.quoted(span));
                self.report(span, DiagnosticKind::UndefinedName, message);
            }
        }
        let function = &mut self.linker.function;
        for index in 0..function.values.len() {
            let value = &mut function.values[ValueId::from_index(index)];
            let mut kept = 0;
            for (position, slot) in value.targets.range().enumerate() {
                let Some(block) = self.locals.blocks[function.targets[slot]] else { continue };
                function.targets[value.targets.start as usize + kept] = block;
                if matches!(value.kind, Kind::Phi) {
                    function.operands[value.operands.range()].swap(kept, position);
                }
                kept += 1;
            }
            value.targets.end = value.targets.start + kept as u32;
            if matches!(value.kind, Kind::Phi) {
                value.operands.end = value.operands.start + kept as u32;
            }
        }
    }
}

/// A label's span without its colon.
fn name_span(token: Token) -> Span {
    Span { end: token.span.end - u32::from(token.kind == TokenKind::Label), ..token.span }
}
