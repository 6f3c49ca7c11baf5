//! The lines that `opt` prints for a file, as far as they are known without running it.

use std::ops::Range;

use ir_grammar::{Identifier, Kind, Span};
use memssa_analysis::mssa::{AccessId, Mode};
use memssa_document::{FunctionView, escape};

use super::spelling::{self, Numbering, UNKNOWN};
use crate::print::annotation_place;

#[derive(Default)]
pub(super) struct Output {
    /// With one space for each run of blanks, as FileCheck reads it.
    pub(super) text: String,
    pub(super) lines: Vec<Line>,
}

pub(super) struct Line {
    /// In the output.
    pub(super) range: Range<usize>,
    /// In the file: where the line that it stems from ends. The checks beside it come before that.
    pub(super) source_end: usize,
    pub(super) wanted: Option<Wanted>,
}

/// The check that a line should have.
pub(super) struct Wanted {
    pub(super) role: Role,
    pub(super) pattern: String,
    /// Its place in the file, if other checks leave the choice.
    pub(super) offset: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Label,
    Annotation {
        is_phi: bool,
    },
    /// The instruction below an annotation.
    Echo,
}

impl Output {
    /// `annotations` has one for each access, in the order of the text.
    pub(super) fn add(&mut self, function: &FunctionView<'_>, mode: Mode, annotations: &[String]) {
        let (ir, ssa, text) = (function.ir(), function.ssa(), function.item.text());
        let (start, numbering) = (function.item.range().start, Numbering::new(ir));
        let line_end = |span: Span| function.item.document.line_at(function.locate(span).end).end;
        let place = |access| start + annotation_place(function, access, text);
        let mut annotations = annotations.iter();
        let mut annotate = |output: &mut Output, access: AccessId, source_end| {
            let annotation = annotations.next().expect("each access has an annotation");
            let role = Role::Annotation { is_phi: ssa[access].is_phi() };
            let wanted = Wanted { role, pattern: escape(annotation), offset: place(access) };
            output.push(&format!("; {annotation}"), source_end, Some(wanted));
        };

        let header = ir.source.header;
        let offset = start + text[..header.start as usize].trim_end_matches([' ', '\t']).len();
        let name = ir.name.as_ref();
        let label =
            name.map(|it| Wanted { role: Role::Label, pattern: spelling::label(it), offset });
        let walker = if mode == Mode::Walker { " (walker)" } else { "" };
        let title = name.and_then(Identifier::text).unwrap_or_default();
        self.push(&format!("MemorySSA{walker} for function: {title}"), line_end(header), None);
        self.push(&spelling::respelled(function, &numbering, header), line_end(header), label);

        let mut records = ir.source.records.iter().peekable();
        for (id, block) in ir.blocks.iter() {
            let end = line_end(ir.source.labels[id]);
            let name = match block.name {
                Identifier::Number(number) => numbering.printed(number).to_string(),
                ref name => spelling::name(name),
            };
            if id != ir.entry() {
                self.push("", end, None);
                self.push(&format!("{name}: ; {UNKNOWN}"), end, None);
            } else if block.name.text().is_some() {
                self.push(&format!("{name}:"), end, None);
            }
            let mut phi = ssa.phi(id);
            for &instruction in &block.instructions {
                let span = ir.source.values[instruction].span;
                let end = line_end(span);
                if let Some(phi) = phi.take() {
                    annotate(self, phi, end);
                }
                while records.next_if(|it| it.start < span.start).is_some() {
                    self.push(UNKNOWN, end, None);
                }
                let echo = ssa.access(instruction).map(|access| {
                    annotate(self, access, end);
                    let pattern = spelling::echo(function, instruction);
                    Wanted { role: Role::Echo, pattern, offset: place(access) }
                });
                let line = match ir[instruction].kind {
                    Kind::Dropped => UNKNOWN.to_owned(),
                    _ => spelling::instruction(function, &numbering, instruction),
                };
                self.push(&format!(" {line}"), end, echo);
            }
        }
        self.push("}", line_end(ir.source.end), None);
    }

    pub(super) fn push(&mut self, text: &str, source_end: usize, wanted: Option<Wanted>) {
        let start = self.text.len();
        for character in text.chars().map(|it| if it == '\t' { ' ' } else { it }) {
            if character != ' ' || !self.text.ends_with(' ') {
                self.text.push(character);
            }
        }
        self.lines.push(Line { range: start..self.text.len(), source_end, wanted });
        self.text.push('\n');
    }

    pub(super) fn line_text(&self, line: usize) -> &str {
        self.lines.get(line).map_or("", |it| &self.text[it.range.clone()])
    }

    /// The line at an offset of the output.
    pub(super) fn line_at(&self, offset: usize) -> usize {
        self.lines.partition_point(|it| it.range.end < offset)
    }

    /// The first line that stems from the text at or below an offset of the file.
    pub(super) fn line_beside(&self, offset: usize) -> usize {
        self.lines.partition_point(|it| it.source_end < offset)
    }

    pub(super) fn role(&self, line: usize) -> Option<Role> {
        Some(self.lines.get(line)?.wanted.as_ref()?.role)
    }
}
