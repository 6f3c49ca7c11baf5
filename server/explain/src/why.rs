//! The question "why?", asked of a line of IR or of a place in the source.

use std::cmp::Reverse;
use std::fmt;

use ir_grammar::Kind;
use memssa_analysis::explain::{HoistVerdict, LoopRead, LoopStore};
use memssa_analysis::mssa::AccessId;
use memssa_analysis::semantics::Transfer;
use memssa_document::markup::{compose, series, words};
use memssa_document::{Document, FunctionView};
use memssa_source::{accesses_at_source, own_frame};
use rayon::prelude::*;

use super::{
    Compiler, Depth, Explanation, LoadCopy, LoadCount, Prose, Test, TranslationUnit, json,
    recompile,
};
use crate::phi;
use crate::source_loops::source_loops;

/// The accesses at one place in the source that are weighed, and of the others those that are named.
const MOST_WEIGHED: usize = 200;
const MOST_OTHERS: usize = 4;
/// The compilations for one answer.
const MOST_TRIALS: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WhyFormat {
    Text,
    Json,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WhyError {
    NoSuchLine,
    NoAccess,
    Phi,
}

impl fmt::Display for WhyError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::NoSuchLine => "the file has no such line",
            Self::NoAccess => "this line has no memory access: name a load, a store or a call",
            Self::Phi => "a MemoryPhi has no address of its own: name a load, a store or a call",
        })
    }
}

impl std::error::Error for WhyError {}

#[derive(Clone, Copy, Debug)]
pub enum Question<'a> {
    /// A line of the IR, counted from 0.
    Line(usize),
    /// A debug location. Lines and columns count from 1.
    Source { file: &'a str, line: u32, column: Option<u32> },
}

#[derive(Clone, Copy)]
pub struct WhyOptions<'a> {
    pub format: WhyFormat,
    /// Whether the text lists every writer. JSON always does.
    pub all: bool,
    /// What made the document. It tries the remedies.
    pub compiler: Option<&'a dyn Compiler>,
}

impl From<WhyFormat> for WhyOptions<'_> {
    fn from(format: WhyFormat) -> Self {
        Self { format, all: false, compiler: None }
    }
}

type Subject<'a> = (FunctionView<'a>, AccessId);

/// The access or the phi on a line, which is counted from 0.
pub fn subject_on(document: &Document, line: usize) -> Result<Subject<'_>, WhyError> {
    let line = document.line(line).ok_or(WhyError::NoSuchLine)?;
    let code = document.nearest_code(line.start);
    let function = document.function_at(code).ok_or(WhyError::NoAccess)?;
    let on_line = function.ssa().accesses().find(|&access| {
        let span =
            function.ssa()[access].instruction().map(|it| function.ir().source.values[it].span);
        span.map(|it| function.locate(it))
            .is_some_and(|it| it.start < line.end && line.start < it.end)
    });
    match on_line {
        Some(access) => Ok((function, access)),
        None => phi_at(&function, code).map(|phi| (function, phi)).ok_or(WhyError::NoAccess),
    }
}

/// The MemoryPhi of the label there, or of the block of the `phi` instruction there.
fn phi_at(function: &FunctionView<'_>, offset: usize) -> Option<AccessId> {
    match function.instruction_at(offset).map(|it| &function.ir()[it]) {
        Some(value) if value.kind == Kind::Phi => function.ssa().phi(value.block?),
        _ => function.access_at(offset),
    }
}

/// One access for each thing that the source does there, the one most worth asking about first.
fn subjects_at<'f>(
    document: &'f Document,
    file: &str,
    line: u32,
    column: Option<u32>,
) -> Vec<Subject<'f>> {
    let offsets = accesses_at_source(document, file, line, column).into_iter().take(MOST_WEIGHED);
    let subjects = offsets.filter_map(|offset| {
        let function = document.function_at(offset)?;
        function.access_at(offset).map(|access| (function, access))
    });
    let mut subjects = Vec::from_iter(subjects);
    subjects.sort_by_cached_key(|(function, access)| Reverse(interest(function, *access)));
    let mut seen = Vec::new();
    subjects.retain(|(function, access)| {
        let action =
            function.ssa()[*access].instruction().map(|it| Prose::new(function).action(it));
        !seen.contains(&action) && {
            seen.push(action);
            true
        }
    });
    subjects
}

/// Loads first, and of those the ones that a deep loop may be rid of, or that are repeated.
/// A store to one address in a loop comes before a load whose address varies, and a copy before a
/// load that has nothing to tell.
fn interest(function: &FunctionView<'_>, access: AccessId) -> (bool, u8, u32, usize) {
    let instruction = function.ssa()[access].instruction();
    let is_load = instruction.is_some_and(|it| matches!(function.ir()[it].kind, Kind::Load(_)));
    let mut explainer = function.explainer();
    let in_loop = LoopRead::of(&mut explainer, access);
    let is_stuck_store = instruction.and_then(|it| LoopStore::of(&mut explainer, it)).is_some();
    let rank = in_loop.as_ref().map_or(if is_stuck_store { 2 } else { 0 }, |it| match it.verdict {
        HoistVerdict::Blocked => 5,
        HoistVerdict::Follows(_)
        | HoistVerdict::Guarded(..)
        | HoistVerdict::Pinned(_)
        | HoistVerdict::Free => 4,
        HoistVerdict::Updated => 3,
        HoistVerdict::Unknown => 2,
        HoistVerdict::Varies(_) => 1,
    });
    let depth = in_loop.map_or(0, |it| function.flow().loops().depth(it.id));
    let ir = function.ir();
    if instruction.is_some_and(|it| Transfer::of(ir, it).is_some()) {
        return (true, 0, 0, 1);
    }
    let address = instruction.and_then(|it| ir.pointer_operand(it));
    let has_writer = function.defining_access(access) != Some(AccessId::LIVE_ON_ENTRY);
    let repeats =
        ir.instructions().filter(|&it| has_writer && ir.pointer_operand(it) == address).count();
    (is_load || is_stuck_store, rank, depth, repeats)
}

/// The answer, after the line of IR that it is about, counted from 0.
pub fn why(
    document: &Document,
    question: Question<'_>,
    options: WhyOptions<'_>,
) -> Result<(usize, String), WhyError> {
    if let (Question::Line(line), WhyFormat::Text) = (question, options.format)
        && let Some(label) = document.line(line).map(|it| document.nearest_code(it.start))
        && let Some(text) =
            document.function_at(label).and_then(|it| crate::describe_dumped_phi(&it, label))
    {
        return Ok((line, text.to_string()));
    }
    let mut subjects = match question {
        Question::Line(line) => vec![subject_on(document, line)?],
        Question::Source { file, line, column } => subjects_at(document, file, line, column),
    }
    .into_iter();
    let (function, access) = subjects.next().ok_or(WhyError::NoAccess)?;
    let (function, others) = (function.thorough(), Vec::from_iter(subjects));
    if function.ssa()[access].is_phi() {
        let text = match options.format {
            WhyFormat::Text => phi::describe_phi(&function, access, options.all).to_string(),
            WhyFormat::Json => phi::to_json(&function, access),
        };
        return Ok((function.line_of(access) - 1, text));
    }
    let is_short = options.format == WhyFormat::Text && !options.all;
    let depth =
        if is_short && function.ssa()[access].is_use() { Depth::Remedies } else { Depth::Whole };
    let (unit, mut explainer) = (TranslationUnit::new(options.compiler), function.explainer());
    let mut explanation = Explanation::within(&unit, &function, &mut explainer, access, depth)
        .ok_or(WhyError::Phi)?;
    if depth != Depth::Whole {
        explanation.find_annotations(&function, &mut explainer);
    }
    if let Some(compiler) = options.compiler {
        try_remedies(&function, &mut explanation, compiler);
    }
    explanation.remedies.retain(|it| it.tested.is_some());
    let (prose, line) = (Prose::new(&function), function.line_of(access) - 1);
    let mut text = match options.format {
        WhyFormat::Json => return Ok((line, json::render(&prose, &explanation, &others))),
        WhyFormat::Text if is_short => prose.short(&explanation),
        WhyFormat::Text => prose.whole(&explanation),
    };
    // A column is the way to ask about another access, so each is named once.
    let mut columns =
        Vec::from_iter(own_frame(&function, explanation.instruction).map(|it| it.column));
    let named = others.iter().filter_map(|(function, access)| {
        let instruction = function.ssa()[*access].instruction()?;
        let column = own_frame(function, instruction)
            .map(|it| it.column)
            .filter(|it| !columns.contains(it))?;
        columns.push(column);
        Some(compose(
            "{} (column {})",
            [Prose::new(function).action(instruction), words(column.to_string())],
        ))
    });
    let mut named = Vec::from_iter(named);
    if named.len() > MOST_OTHERS {
        let more = named.drain(MOST_OTHERS..).count();
        named.push(words(format!("{more} more")));
    }
    if !named.is_empty() {
        text.paragraph(compose("Also there: {}.", [series(named, "and")]));
    }
    Ok((line, text.to_string()))
}

/// Recompiles the first remedies, and drops those that leave the load where it is.
fn try_remedies(
    function: &FunctionView<'_>,
    explanation: &mut Explanation,
    compiler: &dyn Compiler,
) {
    let is_in_loop = explanation.in_loop.is_some();
    let is_alike = |it: &LoadCopy| if is_in_loop { it.is_stuck() } else { it.in_loop.is_none() };
    let regions = source_loops(function, &mut function.explainer(), is_alike);
    let Some((load_count, asked)) = regions.iter().find_map(|region| {
        let is_asked = |copy: &LoadCopy| copy.access == explanation.access;
        let asked = region.loads.iter().find(|it| it.copies.iter().any(is_asked))?;
        Some((LoadCount::of(function, region), asked.first()))
    }) else {
        return;
    };
    let remedies = &mut explanation.remedies;
    (remedies.par_iter_mut().take(MOST_TRIALS))
        .for_each(|remedy| load_count.judge(remedy, &recompile(&remedy.change, compiler)));
    remedies.retain(|it| it.tested != Some(Test::Compiler) || it.removes.contains(&asked));
    remedies.sort_by_key(|it| Reverse(it.tested));
}
