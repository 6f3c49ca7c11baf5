//! A recursive-descent parser. Each file adds one part of the grammar to [`Parser`].

mod attributes;
mod body;
mod call;
mod constant;
mod control;
mod cursor;
mod header;
mod instruction;
mod item;
mod locals;
mod metadata;
mod opcode;
mod types;

use std::sync::Arc;

use self::locals::Locals;
use crate::lexer::{Token, next_token};
use crate::link::Linker;
use crate::{Diagnostic, Function, Item, Mention, Module, Name, Parsed, ValueId};

/// Reads one item of [`outline`](crate::outline). Of a definition it reads the header alone.
pub fn parse_item(text: &str) -> Parsed<Item> {
    let mut linker = Linker::new(&NoModule);
    let mut parser = Parser::new(text, &mut linker);
    let value = parser.item();
    Parsed { value, diagnostics: parser.diagnostics, mentions: parser.mentions }
}

/// Reads a definition, and copies in what it needs from `module`. Debug metadata is not read.
/// Names that the module lacks are no error here: the caller finds them among the mentions.
pub fn parse_function(text: &str, module: &dyn Module) -> Parsed<Function> {
    let mut linker = Linker::new(module);
    linker.read_target();
    linker.reserve_for(text.len());
    let mut parser = Parser::new(text, &mut linker);
    parser.reserve_for_body();
    parser.definition();
    let Parser { mut diagnostics, mentions, .. } = parser;
    let value = linker.finish(&mut diagnostics);
    diagnostics.sort_by_key(|diagnostic| diagnostic.span);
    // Recovery may read a line again.
    diagnostics.dedup();
    Parsed { value, diagnostics, mentions }
}

/// Reads the text of an aliasee into the function that is being linked.
pub(crate) fn parse_aliasee(text: &str, linker: &mut Linker<'_>) -> Option<ValueId> {
    Parser { is_aliasee: true, ..Parser::new(text, linker) }.aliasee().ok()
}

struct NoModule;

impl Module for NoModule {
    fn item(&self, _: &Name) -> Option<Arc<Item>> {
        None
    }
}

/// A syntax error, which is already among the diagnostics.
struct Failed;

type Result<T> = std::result::Result<T, Failed>;

struct Parser<'a, 'module> {
    text: &'a str,
    token: Token,
    /// The spelling of `token` if it is a word, or else empty. The grammar asks for it many times.
    word: &'a str,
    /// The end of the token before `token`.
    previous_end: u32,
    diagnostics: Vec<Diagnostic>,
    mentions: Vec<Mention>,
    locals: Locals,
    /// Then `text` is another item's, and its spans mean nothing to the function.
    is_aliasee: bool,
    linker: &'a mut Linker<'module>,
}

impl<'a, 'module> Parser<'a, 'module> {
    fn new(text: &'a str, linker: &'a mut Linker<'module>) -> Self {
        let token = next_token(text, 0);
        let mut parser = Self {
            text,
            token,
            word: "",
            previous_end: 0,
            diagnostics: Vec::new(),
            mentions: Vec::new(),
            locals: Locals::default(),
            is_aliasee: false,
            linker,
        };
        parser.move_to(token);
        parser
    }
}
