//! The explanation for programs. `docs/reference.md` describes each field.

use memssa_analysis::explain::{Dependence, Fix, Iteration, Standing};
use memssa_analysis::mssa::{AccessId, Mode};
use serde::Serialize;

use super::reasons::Pair;
use super::text::certainty_name;
use crate::Encoding;
use crate::SourceFrame;
use crate::base::function::FunctionView;
use crate::base::markup::plain;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Explanation {
    version: u32,
    #[serde(flatten)]
    subject: Located,
    reaches_entry: bool,
    complete: bool,
    constant: Option<&'static str>,
    llvm: &'static str,
    clobber: Option<Place>,
    #[serde(flatten)]
    disagreement: Option<Disagreement>,
    writers: Vec<Related>,
    passed: Vec<Passed>,
    readers: Vec<Related>,
    readers_complete: bool,
    fixes: Vec<TestedFix>,
}

#[derive(Serialize)]
struct Place {
    line: usize,
    access: String,
}

#[derive(Serialize)]
struct Located {
    #[serde(flatten)]
    place: Place,
    source: Option<SourceFrame>,
    frames: Vec<SourceFrame>,
}

#[derive(Serialize)]
#[serde(untagged, rename_all_fields = "camelCase")]
enum Disagreement {
    GaveUp { limit: &'static str, true_clobber: Place },
    Unsound { flaw: &'static str, skipped: Place },
}

#[derive(Serialize)]
struct Related {
    #[serde(flatten)]
    located: Located,
    certainty: &'static str,
    iteration: &'static str,
    rule: &'static str,
    reason: String,
}

#[derive(Serialize)]
struct Passed {
    #[serde(flatten)]
    place: Place,
    rule: &'static str,
}

#[derive(Serialize)]
struct TestedFix {
    title: String,
    frees: Vec<Place>,
    edits: Vec<Edit>,
}

#[derive(Serialize)]
struct Edit {
    line: u32,
    column: u32,
    length: usize,
    text: String,
}

pub(super) fn explanation(function: &FunctionView<'_>, access: AccessId) -> String {
    let mut explainer = function.explainer();
    let (writers, readers) = (explainer.writers(access), explainer.readers(access));
    let answer = function.llvm_answer(access);
    let standing = answer.map_or(Standing::Agrees, |answer| explainer.standing(access, answer));
    let fixes = function.fixes(&mut explainer, access);
    let explanation = Explanation {
        version: 1,
        subject: locate(function, access),
        reaches_entry: writers.reaches_entry,
        complete: writers.is_complete,
        constant: writers.constant.map(|rule| rule.name()),
        llvm: standing.name(),
        clobber: answer.map(|answer| place(function, answer.access)),
        disagreement: match standing {
            Standing::GaveUp { limit, truth } => Some(Disagreement::GaveUp {
                limit: limit.name(),
                true_clobber: place(function, truth),
            }),
            Standing::Unsound { flaw, writer } => {
                Some(Disagreement::Unsound { flaw: flaw.name(), skipped: place(function, writer) })
            }
            _ => None,
        },
        writers: writers
            .writers
            .iter()
            .filter_map(|it| relate(function, it, it.access, access))
            .collect(),
        passed: (writers.passed.iter())
            .map(|&(def, rule)| Passed { place: place(function, def), rule: rule.name() })
            .collect(),
        readers: readers
            .readers
            .iter()
            .filter_map(|it| relate(function, it, access, it.access))
            .collect(),
        readers_complete: readers.is_complete,
        fixes: fixes.iter().filter_map(|fix| tested_fix(function, fix)).collect(),
    };
    serde_json::to_string(&explanation).expect("no key or value can fail to serialise")
}

fn place(function: &FunctionView<'_>, access: AccessId) -> Place {
    let spelling = function.printer(Mode::Optimized).access(access).to_string();
    Place { line: function.line_of(access), access: spelling }
}

fn locate(function: &FunctionView<'_>, access: AccessId) -> Located {
    let frames = function.ssa()[access].instruction().map(|it| function.frames(it));
    let source = frames.as_ref().and_then(|frames| frames.own().cloned());
    Located {
        place: place(function, access),
        source,
        frames: frames.map(|it| it.0).unwrap_or_default(),
    }
}

fn relate(
    function: &FunctionView<'_>,
    dependence: &Dependence,
    writer: AccessId,
    reader: AccessId,
) -> Option<Related> {
    let (writer, reader) =
        (function.ssa()[writer].instruction()?, function.ssa()[reader].instruction()?);
    Some(Related {
        located: locate(function, dependence.access),
        certainty: certainty_name(dependence.certainty),
        iteration: if dependence.iteration == Iteration::Same { "same" } else { "earlier" },
        rule: dependence.rule.name(),
        reason: plain(Pair { function, writer, reader }.reason(dependence)),
    })
}

fn tested_fix(function: &FunctionView<'_>, fix: &Fix) -> Option<TestedFix> {
    let frees = fix.freed.iter().filter_map(|freed| {
        let operand = freed.operand.map_or("liveOnEntry".to_owned(), |number| number.to_string());
        let line = function.line_of(function.ssa().access(freed.load)?);
        Some(Place { line, access: format!("MemoryUse({operand})") })
    });
    let edits = function.promise_edits(&fix.promises)?.into_iter().map(|(range, text)| {
        let start = function.item.document.position(range.start, Encoding::Utf8);
        Edit { line: start.line + 1, column: start.column + 1, length: range.len(), text }
    });
    Some(TestedFix {
        title: plain(function.describe_fix(fix)),
        frees: frees.collect(),
        edits: edits.collect(),
    })
}
