//! A definition: its blocks, and the recovery that keeps one bad line from harming the others.

use super::header::Header;
use super::opcode::Opcode;
use super::{Parser, Result};
use crate::lexer::{Token, TokenKind};
use crate::link::Draft;
use crate::{Block, BlockId, DiagnosticKind, Id, Kind, Span, Target, Type};

/// What to go back to when a statement cannot be read.
struct Checkpoint {
    token: Token,
    mentions: usize,
    attachments: usize,
}

impl Parser<'_, '_> {
    pub(super) fn definition(&mut self) {
        let start = self.checkpoint();
        let mut header = Header::default();
        let is_whole = self.header(&mut header).is_ok() && self.expect(b'{').is_ok();
        self.linker.function.source.header = self.span_from(start.token.span.start);
        self.enter(header);
        if !is_whole {
            self.salvage_parameters();
            self.linker.function.source.header = self.span_from(start.token.span.start);
        }
        self.blocks();
        self.finish_locals();
    }

    fn enter(&mut self, header: Header) {
        for (index, parameter) in header.parameters.iter().enumerate() {
            let ty = header.prototype.signature.parameters[index].clone();
            let value = self.define_value(parameter.name, &ty, self.mentions.len());
            let draft = Draft::new(Kind::Argument(index as u32), ty);
            self.linker.fill(value, draft, parameter.span, parameter.ty);
            self.linker.function.arguments.push(value);
        }
        self.mentions.sort_by_key(|mention| mention.span);
        self.linker.function.name = header.name.map(|name| self.identifier(name));
        let source = &mut self.linker.function.source;
        source.name = header.name.map(|name| name.span).unwrap_or_default();
        source.attributes = Span { start: header.attributes_start, end: header.attributes_start };
        self.linker.set_prototype(header.prototype);
    }

    /// Defines the names left on a broken header's line, so that their uses are no errors too.
    fn salvage_parameters(&mut self) {
        while !self.at_statement() {
            let token = self.bump();
            if token.kind == TokenKind::Local && (self.at(b',') || self.at(b')')) {
                let value = self.define_value(Some(token), &Type::Unknown, self.mentions.len());
                self.linker.fill(
                    value,
                    Draft::new(Kind::Unknown, Type::Unknown),
                    token.span,
                    token.span,
                );
            }
        }
    }

    fn blocks(&mut self) {
        let mut current = None;
        while !self.at(b'}') && self.token.kind != TokenKind::End {
            self.locals.statement_start = self.token.span.start;
            if self.token.kind == TokenKind::Label {
                self.close_block(current);
                let label = self.bump();
                current = Some(self.open_block(Some(label)));
            } else if self.token.kind == TokenKind::DebugRecord {
                current = current.or_else(|| Some(self.open_block(None)));
                self.record(Self::debug_record);
            } else if self.at_use_list_order() {
                self.record(Self::use_list_order);
            } else {
                let block = current.unwrap_or_else(|| self.open_block(None));
                current = (!self.statement(block)).then_some(block);
            }
        }
        self.close_block(current);
        if self.linker.function.blocks.is_empty() {
            self.expected("a basic block");
            self.open_block(None);
        }
        let end = self.token.span;
        if self.expect(b'}').is_ok() {
            self.linker.function.source.end = end;
            self.end_of_item();
        }
    }

    fn open_block(&mut self, label: Option<Token>) -> BlockId {
        let name = self.define_block(label, BlockId::from_index(self.linker.function.blocks.len()));
        let here = Span { end: self.token.span.start, ..self.token.span };
        self.linker.function.source.labels.push(label.map_or(here, |label| label.span));
        self.linker.function.blocks.push(Block { name, instructions: Vec::new() })
    }

    /// Ends a block that no terminator has ended. An unreadable last line may have been one.
    fn close_block(&mut self, block: Option<BlockId>) {
        let Some(block) = block else { return };
        let function = &self.linker.function;
        let span = match function.blocks[block].instructions.last() {
            Some(&last) if function[last].kind == Kind::Unknown => return,
            Some(&last) => function.source.values[last].opcode,
            None => function.source.labels[block],
        };
        let name = &function.blocks[block].name;
        let message = format!("block `%{name}` ends without a terminator such as `br` or `ret`");
        self.report(span, DiagnosticKind::MissingTerminator, message);
    }

    fn record(&mut self, parse: fn(&mut Self) -> Result<()>) {
        let start = self.checkpoint();
        if parse(self).is_err() {
            self.recover(&start);
        }
        let span = self.span_from(start.token.span.start);
        self.linker.function.source.records.push(span);
    }

    /// Reads one instruction into `block`, and tells whether it was a terminator.
    fn statement(&mut self, block: BlockId) -> bool {
        let start = self.checkpoint();
        let name = self.eat_kind(TokenKind::LocalDefinition);
        if name.is_some() {
            self.bump();
        }
        let is_bare_name = name.is_some() && self.token.starts_line && self.word().is_empty();
        let mut opcode = self.token.span;
        let mut draft = self.instruction(&mut opcode).unwrap_or_else(|_| self.recover(&start));
        let span = self.span_from(start.token.span.start);
        if is_bare_name || opcode.end > span.end {
            opcode = start.token.span;
        }
        if let Some(name) = name.filter(|_| matches!(draft.ty, Type::Void)) {
            self.fail(name.span, "this instruction has no result to name");
            draft.ty = Type::Unknown;
        }
        let value = if name.is_some() || !matches!(draft.ty, Type::Void | Type::Unknown) {
            self.define_value(name, &draft.ty, start.mentions)
        } else {
            self.linker.placeholder(Type::Void)
        };
        let is_terminator = draft.kind.is_terminator();
        self.linker.fill(value, draft, span, opcode);
        self.linker.attach(value, start.attachments);
        self.linker.function.values[value].block = Some(block);
        self.linker.function.blocks[block].instructions.push(value);
        is_terminator
    }

    fn checkpoint(&self) -> Checkpoint {
        let attachments = self.linker.function.attachments.len();
        Checkpoint { token: self.token, mentions: self.mentions.len(), attachments }
    }

    /// Whether a line starts here with something that can start a statement.
    fn at_statement(&self) -> bool {
        let is_start = match self.token.kind {
            TokenKind::Word => {
                !matches!(self.word(), "to" | "label" | "cleanup" | "catch" | "filter")
                    && !self.starts_type(self.token)
            }
            kind => matches!(
                kind,
                TokenKind::LocalDefinition
                    | TokenKind::Label
                    | TokenKind::DebugRecord
                    | TokenKind::UnclosedComment
                    | TokenKind::Punctuation(b'}')
            ),
        };
        self.token.kind == TokenKind::End || self.token.starts_line && is_start
    }

    /// Reads a failed statement again as bare names, up to the start of the next. Keeping its
    /// labels keeps the CFG whole, and its values count as captured.
    fn recover(&mut self, start: &Checkpoint) -> Draft {
        let mut draft = Draft::new(Kind::Unknown, Type::Unknown);
        self.mentions.truncate(start.mentions);
        self.move_to(start.token);
        self.linker.function.attachments.truncate(start.attachments);
        let mut previous = self.bump();
        let mut braces = 0u32;
        while !(self.at_statement() || self.at(b'}') && braces == 0 && self.is_last_token()) {
            let token = self.token;
            match token.kind {
                TokenKind::Local if self.spelling(previous) == "label" => {
                    draft.targets.extend(self.label_name().ok());
                }
                TokenKind::Local => draft.operands.push(self.loose_name()),
                TokenKind::Global | TokenKind::MetadataNumber | TokenKind::AttributeGroup => {
                    self.mention(token.span, Target::Item);
                    self.bump();
                }
                kind => {
                    braces += u32::from(kind == TokenKind::Punctuation(b'{'));
                    braces = braces.saturating_sub(u32::from(kind == TokenKind::Punctuation(b'}')));
                    self.bump();
                }
            }
            previous = token;
        }
        draft
    }

    fn is_last_token(&self) -> bool {
        self.peek().kind == TokenKind::End
    }

    /// The instruction. Its attachments go to the end of their pool. `opcode` is moved past a tail marker.
    fn instruction(&mut self, opcode: &mut Span) -> Result<Draft> {
        let Some(known) = Opcode::from_word(self.word()) else {
            let is_on_its_line =
                !self.token.starts_line || self.token.span.start == self.locals.statement_start;
            if self.token.kind != TokenKind::Word || !is_on_its_line {
                return Err(self.expected("an instruction"));
            }
            self.unknown_word("instruction", "it may read and write any memory");
            return Err(super::Failed);
        };
        let draft = match known {
            Opcode::Call => self.call(opcode)?,
            _ => self.operation(known)?,
        };
        while self.at(b',') {
            let comma = self.bump();
            let attachment = self.attachment(comma.span.start)?;
            self.linker.function.attachments.push(attachment);
        }
        Ok(draft)
    }
}
