//! The explanation for programs. `docs/json.md` describes each field.

use ir_grammar::ValueId;
use memssa_analysis::explain::{AnnotatedFix, Iteration, Removal, Standing};
use memssa_analysis::mssa::{AccessId, Mode};
use memssa_analysis::summaries::Site;
use memssa_document::markup::{plain, words};
use memssa_document::{Encoding, FunctionView};
use memssa_source::{Frames, SourceFrame, SourceName, own_frame};
use serde::Serialize;

use super::explanation::Side;
use super::globals_aa::WithGlobalsAa;
use super::prose::certainty_name;
use super::{Explanation, Prose, Related, Remedy, SourceEdit, Test};
use crate::edits::promise_edits;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Answer {
    version: u32,
    #[serde(flatten)]
    subject: Located,
    name: Option<String>,
    reaches_entry: bool,
    complete: bool,
    constant: Option<&'static str>,
    llvm_version: u32,
    standing: &'static str,
    clobber: Option<AccessLine>,
    #[serde(skip_serializing_if = "Option::is_none")]
    with_globals_aa: Option<OtherAnswer>,
    #[serde(skip_serializing_if = "Option::is_none")]
    dump: Option<String>,
    #[serde(flatten)]
    disagreement: Option<Disagreement>,
    #[serde(skip_serializing_if = "Option::is_none")]
    removal: Option<JsonRemoval>,
    #[serde(skip_serializing_if = "Option::is_none")]
    copy: Option<JsonCopy>,
    writers: Vec<Relation>,
    passed: Vec<Passed>,
    readers: Vec<Relation>,
    readers_complete: bool,
    fixes: Vec<TestedFix>,
    remedies: Vec<JsonRemedy>,
    rests_on: Vec<RestsOn>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    others: Vec<Located>,
}

#[derive(Clone, Serialize)]
pub struct AccessLine {
    pub line: usize,
    pub access: String,
}

#[derive(Serialize)]
struct Located {
    #[serde(flatten)]
    place: AccessLine,
    source: Option<SourceFrame>,
    frames: Vec<SourceFrame>,
}

#[derive(Serialize)]
#[serde(untagged, rename_all_fields = "camelCase")]
enum Disagreement {
    GaveUp { limit: &'static str, true_clobber: AccessLine },
    Unsound { flaw: &'static str, skipped: AccessLine },
    Imprecise { lacks: &'static str, no_writer: AccessLine },
}

#[derive(Serialize)]
struct Relation {
    #[serde(flatten)]
    located: Located,
    certainty: &'static str,
    iteration: &'static str,
    rule: &'static str,
    reason: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    via: Option<Vec<Located>>,
}

#[derive(Serialize)]
struct JsonRemoval {
    possible: bool,
    by: Vec<Cited>,
    reason: String,
}

#[derive(Serialize)]
struct JsonCopy {
    source: JsonSide,
    destination: JsonSide,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct JsonSide {
    writers: Vec<Relation>,
    reaches_entry: bool,
    complete: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    readers: Option<Vec<Relation>>,
}

/// An instruction that need not be an access, such as a `ret`.
#[derive(Serialize)]
struct Cited {
    line: usize,
    access: Option<String>,
    source: Option<SourceFrame>,
}

#[derive(Serialize)]
struct OtherAnswer {
    clobber: Option<AccessLine>,
}

#[derive(Serialize)]
struct RestsOn {
    line: usize,
    annotation: String,
}

#[derive(Serialize)]
struct Passed {
    #[serde(flatten)]
    place: AccessLine,
    rule: &'static str,
}

#[derive(Serialize)]
struct TestedFix {
    title: String,
    frees: Vec<AccessLine>,
    edits: Vec<Edit>,
}

#[derive(Serialize)]
struct Edit {
    line: u32,
    column: u32,
    length: usize,
    text: String,
}

#[derive(Serialize)]
pub struct JsonRemedy {
    kind: &'static str,
    title: String,
    removes: Vec<AccessLine>,
    tested: Option<Test>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    vectorizes: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    measured: Option<crate::Measured>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    edits: Vec<SourceEdit>,
}

/// `others` are the further accesses at the place that was asked about.
pub(super) fn render(
    prose: &Prose<'_, '_>,
    explanation: &Explanation,
    others: &[(FunctionView<'_>, AccessId)],
) -> String {
    let (function, own) = (prose.function, explanation.instruction);
    let is_fresh = explanation.dumped.as_ref().is_none_or(|it| it.is_fresh);
    let standing =
        explanation.llvm.as_ref().filter(|_| is_fresh).map_or(Standing::Unjudged, |it| it.standing);
    let readers = explanation.readers.as_ref();
    let place_of = |load| Some(place(function, function.ssa().access(load)?));
    let json_readers = || {
        let list = readers.iter().flat_map(|it| &it.list);
        list.map(|it| relate(prose, it, own, it.instruction)).collect()
    };
    let side = |side: &Side, readers| JsonSide {
        writers: side.writers.iter().map(|it| relate(prose, it, it.instruction, own)).collect(),
        reaches_entry: side.reaches_entry,
        complete: side.is_complete,
        readers,
    };
    let answer = Answer {
        version: 1,
        subject: locate(function, explanation.access),
        name: explanation.name.as_ref().and_then(SourceName::exact).map(str::to_owned),
        reaches_entry: explanation.reaches_entry,
        complete: explanation.is_complete,
        constant: explanation.constant.map(|rule| rule.name()),
        llvm_version: function.ir().llvm as u32,
        standing: standing.name(),
        clobber: explanation.llvm.as_ref().map(|it| place(function, it.clobber.access)),
        with_globals_aa: explanation
            .llvm
            .as_ref()
            .and_then(|it| other_answer(function, it.with_globals_aa?)),
        dump: prose.dump(explanation).map(plain),
        disagreement: disagreement(function, standing),
        removal: explanation.removal.as_ref().map(|it| removal(prose, explanation, it)),
        copy: explanation.copy.as_ref().map(|copy| JsonCopy {
            source: side(&copy.source, None),
            destination: side(&copy.destination, Some(json_readers())),
        }),
        writers: explanation
            .writers
            .iter()
            .map(|it| relate(prose, it, it.instruction, own))
            .collect(),
        passed: explanation
            .passed
            .iter()
            .map(|&(def, rule)| Passed { place: place(function, def), rule: rule.name() })
            .collect(),
        readers: json_readers(),
        readers_complete: readers.is_some_and(|it| it.is_complete),
        fixes: explanation.fixes.iter().filter_map(|fix| tested_fix(prose, fix)).collect(),
        remedies: explanation.remedies.iter().map(|it| JsonRemedy::new(it, place_of)).collect(),
        rests_on: (prose.annotations(&explanation.annotations).into_iter())
            .map(|it| RestsOn { line: it.line, annotation: plain(it.words).replace('`', "") })
            .collect(),
        others: others.iter().map(|(function, access)| locate(function, *access)).collect(),
    };
    serde_json::to_string(&answer).expect("no key or value can fail to serialise")
}

fn removal(prose: &Prose<'_, '_>, explanation: &Explanation, removal: &Removal) -> JsonRemoval {
    let (function, write) = (prose.function, explanation.instruction);
    let copy = explanation.copy.as_ref().filter(|it| it.legal_move().is_some_and(|it| it.removes));
    let origin = copy.and_then(|it| it.legal_move()).map(|it| it.origin);
    let (possible, by) = match removal {
        _ if origin.is_some() => (true, origin.as_slice()),
        Removal::Dead { by, .. } | Removal::Redundant { by } => (true, &by[..]),
        Removal::Kept { refusal, .. } => (false, std::slice::from_ref(&refusal.blocker)),
    };
    let cite = |&it: &ValueId| {
        let offset = function.locate(function.ir().source.values[it].opcode).start;
        Cited {
            line: function.item.document.line_number(offset) + 1,
            access: function.ssa().access(it).map(|it| place(function, it).access),
            source: own_frame(function, it),
        }
    };
    let spared = copy.and_then(|it| prose.copy_move(it, words("it")));
    let reason = plain(spared.unwrap_or_else(|| prose.removal(write, removal, words("it"))));
    JsonRemoval { possible, by: by.iter().map(cite).collect(), reason }
}

fn other_answer(function: &FunctionView<'_>, answer: WithGlobalsAa) -> Option<OtherAnswer> {
    let clobber = match answer {
        WithGlobalsAa::Unread => return None,
        WithGlobalsAa::NoAccess => None,
        WithGlobalsAa::Clobber { access, .. } => Some(place(function, access)),
    };
    Some(OtherAnswer { clobber })
}

fn disagreement(function: &FunctionView<'_>, standing: Standing) -> Option<Disagreement> {
    Some(match standing {
        Standing::GaveUp { limit, truth } => {
            Disagreement::GaveUp { limit: limit.name(), true_clobber: place(function, truth) }
        }
        Standing::Unsound { flaw, writer } => {
            Disagreement::Unsound { flaw: flaw.name(), skipped: place(function, writer) }
        }
        Standing::Imprecise { passed, rule } => {
            Disagreement::Imprecise { lacks: rule.name(), no_writer: place(function, passed) }
        }
        _ => return None,
    })
}

pub fn place(function: &FunctionView<'_>, access: AccessId) -> AccessLine {
    let spelling = match function.annotation(access) {
        Some(annotation) => function.text(annotation.span).to_owned(),
        None => function.printer(Mode::Optimized).access(access).to_string(),
    };
    AccessLine { line: function.line_of(access), access: spelling }
}

fn locate(function: &FunctionView<'_>, access: AccessId) -> Located {
    let frames = function.ssa()[access].instruction().map(|it| Frames::of(function, it));
    let source = frames.as_ref().and_then(|frames| frames.own().cloned());
    Located {
        place: place(function, access),
        source,
        frames: frames.map(|it| it.0).unwrap_or_default(),
    }
}

fn relate(prose: &Prose<'_, '_>, related: &Related, writer: ValueId, reader: ValueId) -> Relation {
    let dependence = &related.dependence;
    let inside = |site: &Site| {
        let callee = prose.callee(&site.function)?;
        Some(locate(&callee, callee.ssa().access(site.instruction)?))
    };
    let is_call = prose.function.ir().call(writer).is_some();
    Relation {
        located: locate(prose.function, dependence.access),
        certainty: certainty_name(dependence.certainty),
        iteration: if dependence.iteration == Iteration::Same { "same" } else { "earlier" },
        rule: dependence.rule.name(),
        reason: plain(prose.reason(related, writer, reader)),
        via: is_call.then(|| related.derivation.via.iter().filter_map(inside).collect()),
    }
}

fn tested_fix(prose: &Prose<'_, '_>, fix: &AnnotatedFix) -> Option<TestedFix> {
    let function = prose.function;
    let frees = fix.freed.iter().filter_map(|freed| {
        let operand = freed.operand.map_or("liveOnEntry".to_owned(), |number| number.to_string());
        let line = function.line_of(function.ssa().access(freed.load)?);
        Some(AccessLine { line, access: format!("MemoryUse({operand})") })
    });
    let edits = promise_edits(function, &fix.promises)?.into_iter().map(|(range, text)| {
        let start = function.item.document.position(range.start, Encoding::Utf8);
        Edit { line: start.line + 1, column: start.column + 1, length: range.len(), text }
    });
    Some(TestedFix { title: plain(prose.fix(fix)), frees: frees.collect(), edits: edits.collect() })
}

impl JsonRemedy {
    pub fn new(remedy: &Remedy, place: impl Fn(ValueId) -> Option<AccessLine>) -> Self {
        Self {
            kind: remedy.change.kind(),
            title: plain(remedy.title.clone()),
            removes: remedy.accesses().filter_map(place).collect(),
            tested: remedy.tested,
            vectorizes: remedy.vectorizes,
            measured: remedy.measured,
            edits: remedy.edits.clone(),
        }
    }
}
