//! From a module to its report.

use ir_grammar::{Id, ValueId};
use memssa_analysis::explain::Explainer;
use memssa_analysis::internal::Hold;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::profile;
use super::report::{Advice, Cause, Load, Loop, Omitted, Origin, Report, State, Writer};
use crate::base::document::ItemRef;
use crate::base::function::{FunctionView, contain};
use crate::base::markup::plain;
use crate::base::names::{global_name, short_name};
use crate::features::diagnostics;
use crate::features::explain::{
    Change, Depth, Experiment, Explanation, LoadCopy, Prose, Region, Remedy, SourceLoad, Tally,
    place,
};
use crate::{Diagnostic, Document};

#[derive(Clone, Copy, Debug, Default)]
pub struct LoopsOptions<'a> {
    /// Only the functions that this name selects.
    pub function: Option<&'a str>,
    /// Also what the loop really updates, and what lies wholly in library code.
    pub all: bool,
}

impl Report {
    /// Works on all cores. Also returns what is wrong with the functions' text.
    pub fn of(
        document: &Document,
        origin: Origin,
        options: LoopsOptions<'_>,
    ) -> (Report, Vec<Diagnostic>) {
        let survey = |definition: ItemRef<'_>| {
            let surveyed = contain(|| {
                let function = FunctionView::transient(definition).thorough();
                (survey(&function, options.all), diagnostics::Report::of_text(&function))
            });
            let failure = || (Report::default(), diagnostics::Report::of_failure(definition));
            let (report, problems) = surveyed.unwrap_or_else(failure);
            (report, (definition.slot.key, problems))
        };
        let definitions = Vec::from_iter(document.definitions_named(options.function));
        let (reports, problems): (Vec<_>, Vec<_>) =
            definitions.into_par_iter().with_max_len(4).map(survey).unzip();
        let report = Report { origins: vec![origin], ..Report::join(reports) };
        (report, document.gather(problems.iter().map(|(key, it)| (*key, it))))
    }
}

fn survey(function: &FunctionView<'_>, all: bool) -> Report {
    if function.flow().loops().ids().len() == 0 {
        return Report::default();
    }
    let mut explainer = function.explainer();
    let regions = function.census(&mut explainer, LoadCopy::is_stuck);
    let prose = Prose::new(function);
    let iterations = profile::iterations(function);
    let mut surveyor = Surveyor { prose, explainer, all, omitted: Omitted::default() };
    let loops = regions.iter().filter_map(|it| surveyor.survey(it, iterations.as_deref()));
    Report { origins: Vec::new(), loops: loops.collect(), omitted: surveyor.omitted }
}

struct Surveyor<'v, 'a> {
    prose: Prose<'v, 'a>,
    explainer: Explainer<'v>,
    all: bool,
    omitted: Omitted,
}

impl Surveyor<'_, '_> {
    /// `None` if all its loads are left out. `iterations` has an element for each loop of the IR.
    fn survey(&mut self, region: &Region, iterations: Option<&[f64]>) -> Option<Loop> {
        let function = self.prose.function;
        let (mut loads, mut remedies) = (Vec::new(), Vec::new());
        for id in 0..region.loads.len() {
            let Some((load, own)) = self.load(region, id) else { continue };
            loads.push(load);
            remedies.extend(own);
        }
        let (ir, loops) = (function.ir(), function.flow().loops());
        let copies = || region.loops.iter().copied();
        let header = loops.header(copies().next().filter(|_| !loads.is_empty())?);
        let label = function.locate(ir.source.labels[header]).start;
        let name = ir.name.as_ref()?;
        let mut result = Loop {
            origin: 0,
            symbol: name.to_string(),
            function: name.text().map_or_else(|| global_name(name), short_name),
            line: function.item.document.line_number(label) + 1,
            source: region.start.clone(),
            depth: copies().map(|it| loops.depth(it)).max()?,
            iterations: iterations.map(|all| copies().map(|it| all[it.index()]).sum()),
            is_fallback: copies().all(|it| profile::is_fallback(function, it)),
            remedies: self.advice(region, &loads, remedies),
            loads,
            tally: Tally::of(function, region),
        };
        result.sort_remedies();
        Some(result)
    }

    /// `None` if it is left out.
    fn load(&mut self, region: &Region, id: usize) -> Option<(Load, Vec<Remedy>)> {
        let (prose, function) = (&self.prose, self.prose.function);
        let SourceLoad { source, copies, .. } = &region.loads[id];
        // If any copy is really updated, the source's load is. Otherwise the deepest runs most.
        let copy = copies.iter().rev().max_by_key(|copy| {
            copy.in_loop.map(|(id, it)| (it == Hold::Updated, function.flow().loops().depth(id)))
        })?;
        let state = State::of(copy.in_loop?.1)?;
        let owner = source.as_ref().or(region.start.as_ref()).cloned();
        let is_in_library =
            owner.or_else(|| function.definition_source()).is_some_and(|it| it.is_in_library());
        if !self.all && (is_in_library || state == State::Updated) {
            *if is_in_library { &mut self.omitted.library } else { &mut self.omitted.updated } += 1;
            return None;
        }
        let explanation = Explanation::of(function, &mut self.explainer, copy.access, Depth::Loop)?;
        let load = Load {
            id,
            name: explanation.name.as_ref().map(|it| it.expression.clone()),
            title: prose.memory(copy.instruction, explanation.name.as_ref()),
            source: source.clone(),
            copies: copies.iter().map(|it| place(function, it.access)).collect(),
            state,
            is_in_library,
            findings: prose.findings(&explanation),
            causes: causes(prose, &explanation),
        };
        Some((load, explanation.remedies))
    }

    /// Each change once, with all the listed loads that it removes.
    fn advice(&self, region: &Region, loads: &[Load], remedies: Vec<Remedy>) -> Vec<Advice> {
        let copies_of =
            |id: usize| region.loads[id].copies.iter().map(move |it| (it.instruction, id));
        let ids: FxHashMap<ValueId, usize> = loads.iter().flat_map(|it| copies_of(it.id)).collect();
        let mut merged: Vec<(Change, Advice)> = Vec::new();
        for remedy in remedies {
            let position =
                merged.iter().position(|it| it.0 == remedy.change).unwrap_or_else(|| {
                    let advice = Advice {
                        kind: remedy.change.kind(),
                        change: self.prose.change(&remedy.change),
                        removes: Vec::new(),
                        test: remedy.test(),
                        experiment: Experiment::of(self.prose.function, &remedy.change),
                        edits: Vec::new(),
                    };
                    merged.push((remedy.change.clone(), advice));
                    merged.len() - 1
                });
            let removes = &mut merged[position].1.removes;
            removes.extend(remedy.removes.iter().filter_map(|it| ids.get(it)));
            removes.sort_unstable();
            removes.dedup();
        }
        merged.into_iter().map(|(_, advice)| advice).filter(|it| !it.removes.is_empty()).collect()
    }
}

/// Where nothing writes the memory, the verdict says what else holds the load.
fn causes(prose: &Prose<'_, '_>, explanation: &Explanation) -> Vec<Cause> {
    let function = prose.function;
    let written = explanation.telling_causes().map(|cause| {
        let first = &explanation.writers[cause.writers[0]];
        let reason = prose.reason(first, first.instruction, explanation.instruction);
        Cause {
            key: plain([prose.cite(first.instruction), reason].concat()),
            text: prose.cause(explanation, cause),
            writer: Some(Writer {
                title: plain(prose.action(first.instruction)),
                line: function.line_of(first.dependence.access),
                source: function.own_frame(first.instruction),
            }),
        }
    });
    let mut causes = Vec::from_iter(written);
    if causes.is_empty() {
        let key = match explanation.in_loop.as_ref().map(|it| it.hold) {
            Some(Hold::Guarded(holder) | Hold::Follows(holder)) => prose.cite(holder),
            Some(Hold::Free) => Vec::new(),
            Some(Hold::Varies(_) | Hold::Updated | Hold::Blocked | Hold::Unknown) | None => {
                prose.verdict(explanation)
            }
        };
        causes.push(Cause { key: plain(key), text: prose.verdict(explanation), writer: None });
    }
    causes
}
