//! Reads the annotations that any of LLVM's three printers left in a function, as comments.

use std::ops::Range;

use ir_grammar::{BlockId, Function, Identifier, Kind, Span, comments};
use memssa_analysis::dump::{Annotation, Dump, Form, Operand, Place, Target};
use rustc_hash::FxHashMap;

use crate::directives::holds_annotation;

const LIVE_ON_ENTRY: &str = "liveOnEntry";

/// It is whole if no load or store lacks its annotation.
pub(crate) fn read(text: &str, function: &Function) -> Dump {
    if !holds_annotation(text) {
        return Dump::default();
    }
    let start = |instruction| function.source.values[instruction].span.start;
    let places = function.blocks.iter().flat_map(|(block, contents)| {
        let instructions = contents.instructions.iter().enumerate();
        instructions.map(move |(index, &it)| (start(it), Place { block, index: Some(index) }))
    });
    let mut places = Vec::from_iter(places);
    places.sort_unstable();
    let blocks = FxHashMap::from_iter(function.blocks.iter().map(|(id, it)| (&it.name, id)));

    let mut annotations = Vec::new();
    for comment in comments(text).filter(|it| it.start > function.source.header.start) {
        let is_alone = text[..comment.start as usize].trim_end_matches([' ', '\t']).ends_with('\n');
        let below = places.get(places.partition_point(|it| it.0 < comment.start));
        if let Some(&(_, place)) = below.filter(|_| is_alone) {
            annotations.extend(Cursor { text, rest: comment.range() }.annotation(place, &blocks));
        }
    }
    annotations.sort_by_key(|it| it.place);
    resolve_numbers(text, &mut annotations);

    let mut dump = Dump { annotations, is_whole: false, may_be_optimized: true };
    let is_plain_access = |place: &Place| {
        let kind = place.instruction(function).map(|it| &function[it].kind);
        matches!(kind, Some(Kind::Load(_) | Kind::Store(_)))
    };
    let mut accesses = places.iter().map(|it| it.1).filter(is_plain_access);
    dump.is_whole = !dump.annotations.is_empty() && accesses.all(|it| dump.at(it).is_some());
    dump
}

fn resolve_numbers(text: &str, annotations: &mut [Annotation]) {
    let numbered = annotations.iter().rev().map(|it| (&text[it.number.range()], it.place));
    let places = FxHashMap::from_iter(numbered);
    for Annotation { operands, cached, clobber, .. } in annotations {
        for operand in operands.iter_mut().chain(cached).chain(clobber) {
            operand.target = match &text[operand.span.range()] {
                LIVE_ON_ENTRY => Target::LiveOnEntry,
                number => places.get(number).map_or(Target::Unknown, |&it| Target::Access(it)),
            };
        }
    }
}

/// What is left of one comment.
#[derive(Clone)]
struct Cursor<'a> {
    text: &'a str,
    rest: Range<usize>,
}

impl<'a> Cursor<'a> {
    /// `place` is the instruction below. Any other comment gives `None`.
    fn annotation(
        mut self,
        place: Place,
        blocks: &FxHashMap<&Identifier, BlockId>,
    ) -> Option<Annotation> {
        self.expect(";")?;
        self.take(self.rest().len() - self.rest().trim_start().len());
        let number = self.digits();
        let form = match number.is_empty() {
            true => self.expect("MemoryUse(").map(|()| Form::Use)?,
            false if self.expect(" = MemoryDef(").is_some() => Form::Def,
            false => self.expect(" = MemoryPhi(").map(|()| Form::Phi)?,
        };
        let operands = if form == Form::Phi { self.inputs(blocks)? } else { vec![self.operand()?] };
        self.expect(")")?;
        let cached = self.expect("->").and_then(|()| self.operand());
        let span = Span { start: number.start, end: self.rest.start as u32 };
        let clobber = self.expect(" - clobbered by ").and_then(|()| self.operand());
        // Up to LLVM 14, the kind of alias followed.
        let rest = self.rest().trim_end().trim_end_matches(')');
        if clobber.is_none() && !rest.is_empty() && !rest.ends_with("Alias") {
            return None;
        }
        let place = if form == Form::Phi { Place::label(place.block) } else { place };
        Some(Annotation { place, form, span, number, operands, cached, clobber })
    }

    fn inputs(&mut self, blocks: &FxHashMap<&Identifier, BlockId>) -> Option<Vec<Operand>> {
        let mut inputs = Vec::new();
        while self.expect(if inputs.is_empty() { "{" } else { ",{" }).is_some() {
            // A block's name is printed raw, and can hold commas and braces.
            let (name, operand, after) =
                self.rest().match_indices(',').find_map(|(comma, _)| {
                    let mut after = self.clone();
                    let name = after.take(comma);
                    after.take(1);
                    let operand = after.operand()?;
                    after.expect("}").map(|()| (name, operand, after))
                })?;
            *self = after;
            let raw = &self.text[name.range()];
            let number = raw.strip_prefix('%').and_then(|it| it.parse().ok());
            let mut names =
                [Identifier::Text(raw.into())].into_iter().chain(number.map(Identifier::Number));
            let block = names.find_map(|it| blocks.get(&it).copied());
            inputs.push(Operand { edge: Some((name, block)), ..operand });
        }
        Some(inputs)
    }

    fn operand(&mut self) -> Option<Operand> {
        let is_entry = self.rest().starts_with(LIVE_ON_ENTRY);
        let span = if is_entry { self.take(LIVE_ON_ENTRY.len()) } else { self.digits() };
        (!span.is_empty()).then_some(Operand { span, target: Target::Unknown, edge: None })
    }

    fn digits(&mut self) -> Span {
        self.take(self.rest().bytes().take_while(u8::is_ascii_digit).count())
    }

    fn expect(&mut self, words: &str) -> Option<()> {
        self.rest().starts_with(words).then(|| _ = self.take(words.len()))
    }

    fn take(&mut self, length: usize) -> Span {
        self.rest.start += length;
        Span { start: (self.rest.start - length) as u32, end: self.rest.start as u32 }
    }

    fn rest(&self) -> &'a str {
        &self.text[self.rest.clone()]
    }
}
