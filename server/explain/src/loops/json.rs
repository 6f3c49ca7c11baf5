//! The report for programs. `docs/json.md` describes each field.

use memssa_document::markup::to_markdown_with;
use memssa_source::SourceFrame;
use serde::Serialize;

use super::report::{InputFile, Load, Loop, Omitted, Report, Writer};
use crate::{JsonRemedy, MOST_REMEDIES, Remedy, remedy_paragraph};

#[derive(Serialize)]
struct ReportRecord<'a> {
    version: u32,
    inputs: &'a [InputFile],
    loops: Vec<LoopRecord<'a>>,
    omitted: Omitted,
    dependencies: &'a [String],
    unanalysed: &'a [String],
    #[serde(skip_serializing_if = "Option::is_none")]
    measured: Option<crate::Measured>,
}

#[derive(Serialize)]
struct LoopRecord<'a> {
    input: usize,
    function: &'a str,
    line: usize,
    source: &'a Option<SourceFrame>,
    depth: u32,
    iterations: Option<u64>,
    share: Option<f64>,
    vectorized: Option<bool>,
    #[serde(rename = "notVectorizedBecause")]
    reason: Option<&'a str>,
    fallback: bool,
    loads: Vec<LoadRecord<'a>>,
    stores: Vec<LoadRecord<'a>>,
    remedies: Vec<JsonRemedy>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    rejected: &'a [String],
}

#[derive(Serialize)]
struct LoadRecord<'a> {
    name: &'a Option<String>,
    source: &'a Option<SourceFrame>,
    lines: Vec<usize>,
    state: &'static str,
    library: bool,
    writers: Vec<&'a Writer>,
    answer: String,
}

impl Report {
    pub fn to_json(&self) -> String {
        let loops = self.loops.iter().map(|each| LoopRecord {
            input: each.origin,
            function: &each.symbol,
            line: each.line,
            source: &each.source,
            depth: each.depth,
            iterations: each.iterations.map(|it| it.round() as u64),
            share: each.heat.share(),
            vectorized: each
                .vectorization
                .as_ref()
                .map(|it| it.is_vectorized)
                .or(each.is_fallback.then_some(true)),
            reason: each.vectorization.as_ref().and_then(|it| it.reason.as_deref()),
            rejected: &each.rejections,
            fallback: each.is_fallback,
            loads: each.loads.iter().map(|it| load(each, it)).collect(),
            stores: each.stores.iter().map(|it| load(each, it)).collect(),
            remedies: each.remedies.iter().map(|it| remedy(each, it)).collect(),
        });
        let (inputs, omitted) = (&self.origins[..], self.omitted);
        let record = ReportRecord {
            version: 1,
            inputs,
            loops: loops.collect(),
            omitted,
            dependencies: &self.dependencies,
            unanalysed: &self.unanalysed,
            measured: self.measured,
        };
        serde_json::to_string(&record).expect("no key or value can fail to serialise")
    }
}

fn load<'a>(each: &Loop, load: &'a Load) -> LoadRecord<'a> {
    let mut answer = load.findings.clone();
    let remedies = each.remedies.iter().filter(|it| it.accesses().any(|it| it == load.id));
    if let Some(paragraph) = remedy_paragraph(remedies.take(MOST_REMEDIES).map(|it| it.words(true)))
    {
        answer.paragraph(paragraph);
    }
    LoadRecord {
        name: &load.name,
        source: &load.source,
        lines: load.copies.iter().map(|it| it.line).collect(),
        state: load.state.name(),
        library: load.is_in_library,
        writers: load.causes.iter().filter_map(|it| it.writer.as_ref()).collect(),
        answer: to_markdown_with(&answer, &|_| None, &|_| None),
    }
}

fn remedy(each: &Loop, remedy: &Remedy) -> JsonRemedy {
    JsonRemedy::new(remedy, |id| {
        Some(each.loads.iter().chain(&each.stores).find(|it| it.id == id)?.copies[0].clone())
    })
}
