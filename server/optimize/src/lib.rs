//! Code motion as text: the moves of one instruction, and the passes over a whole document.
//!
//! `memssa-analysis` decides whether a move is legal, and makes it on the IR. `rewrite` turns the moved
//! function back into the fewest edits of the user's own text.
//!
//! It may not judge a move itself, or know an editor.

mod hover;
mod optimize;
mod prose;
mod rewrite;
#[cfg(test)]
mod tests;
mod ties;
mod written;

use std::collections::BTreeSet;
use std::ops::Range;

use ir_grammar::{Kind, ValueId};
pub use memssa_analysis::motion::Pass;
use memssa_analysis::motion::{self, Action, Attempt, Editor, Landmark};
use memssa_document::{Document, FunctionView};

pub use self::hover::describe_hoisting;
pub use self::optimize::{OptimizeOptions, optimize};
use self::prose::{Prose, capitalized};
use self::rewrite::Numbers;
use self::ties::CrossReferences;
use self::written::surroundings;

/// One way to move or remove an instruction.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Move {
    pub title: String,
    /// The pass that makes such moves.
    pub pass: Pass,
    /// Ranges in text order with their new text, or why the move is not legal.
    pub edits: Result<Vec<(Range<usize>, String)>, String>,
}

/// Every move that makes sense for the memory instruction at `offset`, legal or not.
/// On a line's indentation, that line's instruction is meant.
pub fn moves(document: &Document, offset: usize) -> Vec<Move> {
    let Some(function) = document.function_at(offset) else { return Vec::new() };
    let rest = document.text(offset..document.line_at(offset).end.max(offset));
    let instruction = (function.instruction_at(offset))
        .or_else(|| function.instruction_at(offset + rest.len() - rest.trim_start().len()));
    let Some(instruction) = instruction.filter(|&it| function.ssa().access(it).is_some()) else {
        return Vec::new();
    };
    let actions: Vec<_> = Pass::ALL.iter().flat_map(|pass| pass.actions()).copied().collect();
    let attempts = match attempts(&function, &actions, Some(instruction)) {
        Ok(attempts) => attempts,
        Err(reason) => {
            let title = "Move this instruction".to_owned();
            return vec![Move { title, pass: Pass::Licm, edits: Err(capitalized(&reason)) }];
        }
    };

    let prose = Prose { function: &function, moved: function.ir() };
    let numbers = CrossReferences::of(document).numbers(&function);
    let offer = |attempt: &Attempt| {
        let edits = match &attempt.outcome {
            Ok(planned) => numbers.clone().map(|numbers| {
                let mut editor = Editor::new(function.ir().clone());
                editor.apply([planned]);
                let mut edits = edits(&function, &editor, numbers);
                edits.extend(declarations(&function, &editor));
                edits
            }),
            Err(refusal) => Err(prose.plain_reason(*refusal, Some(instruction))),
        };
        let edits = edits.map_err(|reason| capitalized(&reason));
        Move { title: capitalized(&prose.title(attempt)), pass: attempt.action.pass(), edits }
    };
    attempts.iter().map(offer).collect()
}

/// Each load that can be replaced, with the load or store whose value it would take.
pub fn forwarding_sources(function: &FunctionView<'_>) -> impl Iterator<Item = (ValueId, ValueId)> {
    let attempts = attempts(function, &[Action::Forward], None).unwrap_or_default();
    attempts.into_iter().filter_map(|attempt| match attempt.outcome.ok()?.landmark() {
        Landmark::Instruction(source) => Some((attempt.instruction, source)),
        Landmark::Block(_) => None,
    })
}

fn attempts(
    function: &FunctionView<'_>,
    actions: &[Action],
    focus: Option<ValueId>,
) -> Result<Vec<Attempt>, String> {
    check_text(function)?;
    let (ir, flow, ssa) = (function.ir(), function.flow(), function.ssa());
    motion::attempts(&surroundings(function), ir, flow, ssa, actions, focus)
        .map_err(|refusal| Prose { function, moved: function.ir() }.plain_reason(refusal, None))
}

/// Refuses a function whose text does not say what its IR does, or whose MemorySSA may be wrong.
fn check_text(function: &FunctionView<'_>) -> Result<(), String> {
    let line = |span| function.item.document.line_number(function.locate(span).start) + 1;
    if let Some(error) = function.parsed.diagnostics.iter().find(|it| it.is_error()) {
        return Err(format!("line {} has an error", line(error.span)));
    }
    let ir = function.ir();
    if ir.globals_facts.is_doubtful {
        return Err(
            "globals-aa is switched on, and believes more of this function than it has proved"
                .to_owned(),
        );
    }
    let accesses =
        ir.instructions().filter(|&it| matches!(ir[it].kind, Kind::Load(_) | Kind::Store(_)));
    let mut opcodes = accesses.map(|access| ir.source.values[access].opcode);
    match opcodes.find(|&opcode| function.text(opcode).ends_with("call")) {
        Some(opcode) => {
            Err(format!("line {} calls an intrinsic that LLVM has retired", line(opcode)))
        }
        None => Ok(()),
    }
}

fn edits(
    function: &FunctionView<'_>,
    editor: &Editor,
    numbers: Numbers,
) -> Vec<(Range<usize>, String)> {
    let start = function.item.range().start;
    let patches = rewrite::patches(function, editor, numbers).into_iter();
    patches.map(|(range, text)| (start + range.start..start + range.end, text)).collect()
}

/// Declares, below the function, each intrinsic that it now calls and its module lacks.
fn declarations(function: &FunctionView<'_>, editor: &Editor) -> Vec<(Range<usize>, String)> {
    let mut missing = rewrite::declarations(function.ir(), editor.function());
    missing.retain(|(name, _)| function.item.part().lookup(name).is_none());
    let lines = BTreeSet::from_iter(missing.into_iter().map(|(_, line)| line));
    let end = function.locate(function.ir().source.end).end;
    let newline = rewrite::newline(function.item.text());
    lines.into_iter().map(|line| (end..end, format!("{newline}{newline}{line}"))).collect()
}
