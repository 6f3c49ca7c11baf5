//! The check of one chunk.

use std::ops::Range;

use ir_grammar::{DiagnosticKind, ItemKind, Name, Parsed, Span, Target, parse_item};
use rustc_hash::FxHashSet;

use super::dependencies::{Fact, Facts};
use super::missing::Missing;
use super::{Diagnostic, DumpRemark, Severity, flaws, foreign};
use crate::function::{FunctionView, contain};
use crate::store::{Aspect, Document, ItemRef, Part, Slot};

/// The place, severity, code and message of what an analysis finds in a function.
pub type Finding = (Span, Severity, &'static str, String);

type Judge = fn(&FunctionView<'_>) -> Vec<Finding>;

#[derive(Default)]
pub struct ChunkReport {
    /// In text order. Ranges count from the start of the chunk.
    pub(super) diagnostics: Vec<Diagnostic>,
    /// How a dump differs from a fresh MemorySSA, each with the start of its function.
    pub(super) remarks: Vec<(usize, DumpRemark)>,
    pub(super) missing: Missing,
    /// The function's name as it is spelled, if the report rests on what its callers pass.
    pub callers_of: Option<Box<str>>,
    /// What the check has relied on so far. Only an editor's checker has it recorded.
    facts: Option<Vec<Fact>>,
}

impl ChunkReport {
    pub fn new(document: &Document, slot: &Slot, judge: Judge) -> ChunkReport {
        ChunkReport::default().check_chunk(document, slot, judge)
    }

    /// Also returns the facts outside the chunk on which the report rests.
    pub fn with_facts(document: &Document, slot: &Slot, judge: Judge) -> (ChunkReport, Facts) {
        let recording = ChunkReport { facts: Some(Vec::new()), ..ChunkReport::default() };
        let mut report = recording.check_chunk(document, slot, judge);
        let facts = Facts::new(report.facts.take().unwrap_or_default());
        (report, facts)
    }

    /// Only what is wrong with the function's text, without the findings of any analysis.
    pub fn of_text(function: &FunctionView<'_>) -> ChunkReport {
        let mut report = ChunkReport::default();
        report.check_function(function, &function.item.part());
        report.finish()
    }

    /// For an item on which `memssa` itself failed.
    pub fn of_failure(item: ItemRef<'_>) -> ChunkReport {
        let mut report = ChunkReport::default();
        report.add_failure(item);
        report
    }

    /// For a banner, or the text before the first item.
    pub fn of_heading(item: ItemRef<'_>) -> ChunkReport {
        let mut report = ChunkReport::default();
        report.check_item(item, &item.part(), |_| Vec::new());
        report.finish()
    }

    pub fn is_clean(&self) -> bool {
        self.diagnostics.is_empty() && self.remarks.is_empty() && self.missing.is_empty()
    }

    fn check_chunk(mut self, document: &Document, slot: &Slot, judge: Judge) -> ChunkReport {
        let part = document.part_of(slot.key);
        for item in document.items_of(slot) {
            if contain(|| self.check_item(item, &part, judge)).is_none() {
                self.add_failure(item);
            }
        }
        self.finish()
    }

    fn check_item(&mut self, item: ItemRef<'_>, part: &Part<'_>, judge: Judge) {
        match item.kind() {
            ItemKind::Banner | ItemKind::Other
                if let Some((span, message)) = foreign::unusable_dump(item) =>
            {
                self.add(item, span, Severity::Warning, "incomplete", message.to_owned());
            }
            ItemKind::Definition => {
                let function = FunctionView::transient(item);
                function.names_read().for_each(|name| self.depend_on(name, Aspect::Meaning));
                self.check_function(&function, part);
                for (span, severity, code, message) in judge(&function) {
                    self.add(item, span, severity, code, message);
                }
                self.check_dump(&function);
                self.depend_on_others(&function);
            }
            _ => self.check_text(item, part, &parse_item(item.text())),
        }
    }

    fn check_function(&mut self, function: &FunctionView<'_>, part: &Part<'_>) {
        self.check_text(function.item, part, &function.parsed);
        for &flaw in function.flaws() {
            let (span, code, message) = flaws::describe(function, flaw);
            self.add(function.item, span, Severity::Error, code, message);
        }
    }

    fn check_dump(&mut self, function: &FunctionView<'_>) {
        let Some(dump) = function.dump() else { return };
        let start = function.item.range_in_chunk().start;
        let remark = |&difference| (start, DumpRemark::new(function, &dump, difference));
        self.remarks.extend(function.dump_differences().iter().map(remark));
    }

    fn check_text<T>(&mut self, item: ItemRef<'_>, part: &Part<'_>, parsed: &Parsed<T>) {
        for diagnostic in &parsed.diagnostics {
            let severity = if diagnostic.is_error() { Severity::Error } else { Severity::Warning };
            self.add(
                item,
                diagnostic.span,
                severity,
                diagnostic.kind.code(),
                diagnostic.message.clone(),
            );
        }
        let text = item.text();
        // A function names the same few things again and again. Most debug locations it names once.
        let mut defined = FxHashSet::default();
        for mention in parsed.mentions.iter().filter(|mention| mention.target == Target::Item) {
            let spelling = &text[mention.span.range()];
            let is_metadata = spelling.starts_with('!');
            if !is_metadata && defined.contains(spelling) {
                continue;
            }
            let Some(name) = Name::from_spelling(spelling) else { continue };
            if mention.is_definition {
                self.check_unique(item, part, &name, mention.span);
                continue;
            }
            self.depend_on(&name, Aspect::Existence);
            if !part.defines(&name) {
                self.missing.add(in_chunk(item, mention.span), name);
            } else if !is_metadata {
                defined.insert(spelling);
            }
        }
    }

    /// LLVM merges attribute groups and named metadata that are defined twice.
    fn check_unique(&mut self, item: ItemRef<'_>, part: &Part<'_>, name: &Name, span: Span) {
        self.depend_on(name, Aspect::Place);
        let place = |item: ItemRef<'_>| (item.slot.key, item.range_in_chunk());
        let is_unnamed = matches!(name, Name::Global(it) if it.text() == Some(""));
        if !matches!(name, Name::AttributeGroup(_) | Name::NamedMetadata(_))
            && !is_unnamed
            && part.lookup(name).is_some_and(|first| place(first) != place(item))
        {
            let message = format!("`{name}` is already defined in this module");
            self.add(item, span, Severity::Error, DiagnosticKind::DuplicateName.code(), message);
        }
    }

    /// Few checks have had to look at other functions.
    fn depend_on_others(&mut self, function: &FunctionView<'_>) {
        if let Some(callees) = function.callees.get() {
            callees.names.iter().for_each(|name| self.depend_on(name, Aspect::Body));
            let read = callees.bodies.iter().flat_map(|body| body.reads.names());
            read.chain(&callees.names).for_each(|name| self.depend_on(name, Aspect::Meaning));
        }
        let spelling = || function.text(function.ir().source.name).into();
        self.callers_of = function.equal_arguments.get().map(|_| spelling());
    }

    fn depend_on(&mut self, name: &Name, aspect: Aspect) {
        if let Some(facts) = &mut self.facts {
            facts.push(Fact::new(name, aspect));
        }
    }

    fn add(
        &mut self,
        item: ItemRef<'_>,
        span: Span,
        severity: Severity,
        code: &'static str,
        message: String,
    ) {
        self.diagnostics.push(Diagnostic {
            range: in_chunk(item, span),
            severity,
            code,
            message,
            cause: None,
        });
    }

    fn add_failure(&mut self, item: ItemRef<'_>) {
        let message = "memssa failed on this item: please report it".to_owned();
        self.add(item, Span::default(), Severity::Error, "internal", message);
    }

    fn finish(mut self) -> ChunkReport {
        self.diagnostics.sort_by_key(|diagnostic| diagnostic.range.start);
        self
    }
}

fn in_chunk(item: ItemRef<'_>, span: Span) -> Range<usize> {
    let start = item.range_in_chunk().start;
    start + span.start as usize..start + span.end as usize
}
