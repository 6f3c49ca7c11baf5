//! From a module to its report.

use std::cell::OnceCell;

use ir_grammar::{BlockId, FunctionFlags, Kind, ValueId};
use memssa_analysis::cfg::LoopId;
use memssa_analysis::explain::{Explainer, HoistVerdict};
use memssa_document::{
    ChunkKey, ChunkReport, Diagnostic, Document, FunctionView, ItemRef, contain, global_name,
    short_name,
};
use memssa_source::{Nodes, Role, SourceFrame, access_name, definition_source, loop_source};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::causes::causes;
use super::heat::{Heat, RunProfile};
use super::names::drop_scope;
use super::profile::{self, Profile};
use super::report::{InputFile, Load, Loop, Omitted, Report, State};
use super::stores::{self, stuck_stores};
use crate::remedies::{LocalsAdvice, suggest_locals};
use crate::source_loops::{add_other_loops, source_loops};
use crate::vectorization::{Remarks, Vectorization};
use crate::{
    Compiler, Depth, Explanation, LoadCopy, LoadCount, Prose, Remedy, SourceLoad, SourceLoop,
    TranslationUnit, place,
};
#[derive(Clone, Copy, Default)]
pub struct LoopsOptions<'a> {
    /// Only the functions that this name selects, and the loops that were inlined from one of it.
    pub function: Option<&'a str>,
    /// Also what the loop really updates, and what lies wholly in library code.
    pub all: bool,
    /// What made the IR. The report then has to [accept](Report::accept) its trials.
    pub compiler: Option<&'a dyn Compiler>,
    /// What it said of the IR.
    pub remarks: Option<&'a Remarks>,
    pub profile: Option<&'a RunProfile>,
    /// Whether the remedies of hot loops will be tried in the running program.
    pub has_run: bool,
    /// For a page that tells of only so many loops in full. The others get no causes or remedies.
    pub most_explained: Option<usize>,
}

/// A loop as it was found, which is enough to come back to it.
struct Found<'a> {
    definition: ItemRef<'a>,
    region: SourceLoop,
    stores: Vec<ValueId>,
    entry: Loop,
}

impl Report {
    /// Works on all cores. Also returns what is wrong with the functions' text.
    pub fn of<'a>(
        document: &'a Document,
        origin: InputFile,
        options: LoopsOptions<'_>,
    ) -> (Report, Vec<Diagnostic>) {
        let named = document.definitions_named(options.function).map(|it| it.slot.key);
        let named = FxHashSet::from_iter(named);
        let unit = TranslationUnit::new(options.compiler);
        let survey = |definition: ItemRef<'a>| {
            let inlined = options.function.filter(|_| !named.contains(&definition.slot.key));
            let surveyed = contain(|| {
                let function = FunctionView::transient(definition).thorough();
                let found = survey(&unit, &function, inlined, options)?;
                Some((found, ChunkReport::of_text(&function)))
            });
            let failure = || Some((Default::default(), ChunkReport::of_failure(definition)));
            let (found, problems) = surveyed.unwrap_or_else(failure)?;
            Some((found, (definition.slot.key, problems)))
        };
        let definitions = Vec::from_iter(document.definitions_named(None));
        let (surveys, mut problems): (Vec<_>, Vec<_>) =
            definitions.into_par_iter().with_max_len(4).filter_map(survey).unzip();
        let has_function = options.function.is_none() || !surveys.is_empty();
        let mut report = Report { origins: vec![origin], has_function, ..Report::default() };
        surveys.iter().for_each(|it| report.omitted += it.1);
        let mut found = Vec::from_iter(surveys.into_iter().flat_map(|it| it.0));
        if let Some(most) = options.most_explained {
            problems.extend(explain_first(&unit, &mut found, most, options));
            problems.sort_by_key(|it| it.0);
        }
        report.loops = found.into_iter().map(|it| it.entry).collect();
        report.rank();
        (report, document.gather(problems.iter().map(|(key, it)| (*key, it))))
    }
}

/// A remedy only lifts a loop in the order, so these stay the first. Returns the functions that fail.
fn explain_first(
    unit: &TranslationUnit<'_>,
    found: &mut [Found<'_>],
    most: usize,
    options: LoopsOptions<'_>,
) -> Vec<(ChunkKey, ChunkReport)> {
    let mut first = Vec::from_iter(found.iter_mut().filter(|it| !it.entry.is_cold()));
    first.sort_by_cached_key(|it| it.entry.rank());
    let mut places = FxHashSet::default();
    first.retain(|it| {
        it.entry.place().is_none_or(|it| places.insert((it.path(), it.line, it.column)))
    });
    first.truncate(most);
    first.sort_by_key(|it| it.definition.slot.key);
    let explain = |loops: &mut [&mut Found<'_>]| {
        let definition = loops[0].definition;
        let work = || {
            let function = FunctionView::transient(definition).thorough();
            let mut surveyor = Surveyor::new(unit, &function, options, true);
            for Found { region, stores, entry, .. } in loops {
                *entry = surveyor.survey(region, stores).expect("it was listed before");
            }
        };
        contain(work).is_none().then(|| (definition.slot.key, ChunkReport::of_failure(definition)))
    };
    let functions = first.par_chunk_by_mut(|a, b| a.definition.slot.key == b.definition.slot.key);
    functions.filter_map(explain).collect()
}

/// With `inlined`, only the loops of that function, and `None` if there is none.
fn survey<'a>(
    unit: &TranslationUnit<'_>,
    function: &FunctionView<'a>,
    inlined: Option<&str>,
    options: LoopsOptions<'_>,
) -> Option<(Vec<Found<'a>>, Omitted)> {
    let loops = function.flow().loops();
    let is_wanted = |id: LoopId| {
        let owner = || loop_source(function, loops.header(id))?.function;
        inlined.is_none_or(|name| {
            owner().is_some_and(|it| format!("::{it}").ends_with(&format!("::{name}")))
        })
    };
    if !loops.ids().any(is_wanted) {
        return inlined.is_none().then(Default::default);
    }
    let mut surveyor = Surveyor::new(unit, function, options, options.most_explained.is_none());
    let mut regions = source_loops(function, &mut surveyor.explainer, LoadCopy::is_stuck);
    if options.remarks.is_some() || options.profile.is_some() {
        add_other_loops(function, &mut regions);
    }
    let stores = stuck_stores(function, &mut surveyor.explainer, &mut regions);
    let regions =
        regions.into_iter().zip(stores).filter(|it| it.0.loops.iter().copied().any(is_wanted));
    let found = regions.filter_map(|(region, stores)| {
        let entry = surveyor.survey(&region, &stores)?;
        Some(Found { definition: function.item, region, stores, entry })
    });
    Some((found.collect(), surveyor.omitted))
}

struct Surveyor<'v, 'a> {
    unit: &'v TranslationUnit<'v>,
    prose: Prose<'v, 'a>,
    explainer: Explainer<'v>,
    profile: Option<Profile<'v>>,
    options: LoopsOptions<'v>,
    explains: bool,
    shares: OnceCell<FxHashMap<LoopId, f64>>,
    /// Of the loop at hand.
    heat: Heat,
    omitted: Omitted,
}

impl<'v, 'a> Surveyor<'v, 'a> {
    fn new(
        unit: &'v TranslationUnit<'v>,
        function: &'v FunctionView<'a>,
        options: LoopsOptions<'v>,
        explains: bool,
    ) -> Self {
        Surveyor {
            unit,
            prose: Prose::new(function),
            explainer: function.explainer(),
            profile: Profile::of(function),
            options,
            explains,
            shares: OnceCell::new(),
            heat: Heat::Unknown,
            omitted: Omitted::default(),
        }
    }

    /// `None` if all its loads and stores are left out.
    fn survey(&mut self, region: &SourceLoop, stores: &[ValueId]) -> Option<Loop> {
        let function = self.prose.function;
        let LoopsOptions { profile: run, remarks, all, has_run, .. } = self.options;
        self.heat = run
            .and_then(|it| Heat::of(it, function, region, &self.shares))
            .unwrap_or(Heat::Unknown);
        let vectorization = remarks.and_then(|it| Vectorization::of(it, function, region));
        // That a hot loop has nothing stuck is an answer too.
        let is_notable = matches!(self.heat, Heat::Share(_)) && self.heat.is_hot()
            || vectorization
                .as_ref()
                .is_some_and(|it| all || it.is_about_memory() && it.cause.is_some());
        let (mut loads, mut remedies) = (Vec::new(), Vec::new());
        let (ir, loops) = (function.ir(), function.flow().loops());
        let copies = || region.loops.iter().copied();
        let shares = FxHashMap::from_iter(copies().map(|it| (it, profile::shares(function, it))));
        for source_load in &region.loads {
            let Some((mut load, own)) = self.load(region, source_load) else { continue };
            drop_scopes(&mut load, region);
            let share = |it: &LoadCopy| shares[&it.in_loop?.0].get(&ir[it.instruction].block?);
            load.share = source_load.copies.iter().filter_map(share).copied().fold(0.0, f64::max);
            remedies.extend(own);
            loads.push(load);
        }
        let stores = self.stores(region, stores);
        let header =
            loops.header(copies().next().filter(|_| is_notable || loads.len() + stores.len() > 0)?);
        loads.sort_by(|first, second| second.share.total_cmp(&first.share));
        let ids = FxHashSet::from_iter(loads.iter().map(|it| it.id));
        let listed = |it: &&SourceLoad| ids.contains(&it.first());
        let stored = Vec::from_iter(stores.iter().map(|it| stores::as_source(function, it)));
        let listed = Vec::from_iter(region.loads.iter().filter(listed).chain(&stored));
        let has_run = has_run && self.heat.is_hot();
        let LocalsAdvice { remedies: locals, obstacles } = self
            .explains
            .then(|| suggest_locals(self.unit, function, region, &listed, has_run))
            .flatten()
            .unwrap_or_default();
        let profile = self.profile.as_ref();
        let mut load_count = LoadCount::of(function, region);
        load_count.stores = stored;
        let label = function.locate(ir.source.labels[header]).start;
        let name = ir.name.as_ref()?;
        let mut result = Loop {
            origin: 0,
            symbol: name.to_string(),
            function: name.text().map_or_else(|| global_name(name), short_name),
            line: function.item.document.line_number(label) + 1,
            source: region.start.clone(),
            depth: copies().map(|it| loops.depth(it)).max()?,
            iterations: profile.and_then(|it| self.iterations(it, &region.loops)),
            estimate: profile.map(|profile| copies().map(|it| profile.iterations(it)).sum()),
            heat: self.heat,
            vectorization,
            obstacles,
            rejections: Vec::new(),
            doubted: None,
            is_explained: self.explains,
            is_fallback: copies().all(|it| profile::is_fallback(function, it)),
            is_unoptimised: ir.prototype.attributes.flags.contains(FunctionFlags::OPTNONE),
            calls: shares.values().map(|it| calls(function, it)).fold(f64::INFINITY, f64::min),
            remedies: [merged(region, &loads, remedies), locals].concat(),
            loads,
            stores,
            load_count,
        };
        result.sort_remedies();
        Some(result)
    }

    /// `None` unless the count is established.
    fn iterations(&self, profile: &Profile<'_>, copies: &[LoopId]) -> Option<f64> {
        let count =
            |original| profile::counted_iterations(self.prose.function, copies[0], original);
        (self.unit.before_passes().and_then(count))
            .or_else(|| profile.is_intact(copies[0]).then(|| profile.iterations(copies[0])))
    }

    fn stores(&mut self, region: &SourceLoop, copies: &[ValueId]) -> Vec<Load> {
        let mut stores = stores::entries(&self.prose, copies, self.explains);
        for store in &mut stores {
            store.is_in_library =
                is_in_library(self.prose.function, region, &store.source, store.id);
        }
        let found = stores.len();
        stores.retain(|it| self.options.all || !it.is_in_library);
        self.omitted.library += found - stores.len();
        for store in stores.iter_mut().filter(|_| self.explains) {
            stores::explain(&self.prose, &mut self.explainer, store);
            drop_scopes(store, region);
        }
        stores
    }

    /// `None` if it is left out.
    fn load(&mut self, region: &SourceLoop, load: &SourceLoad) -> Option<(Load, Vec<Remedy>)> {
        let (prose, function) = (&self.prose, self.prose.function);
        let SourceLoad { source, copies, .. } = load;
        // If any copy is really updated, the source's load is. Otherwise the deepest runs most.
        let copy = copies.iter().rev().max_by_key(|copy| {
            copy.in_loop
                .map(|(id, it)| (it == HoistVerdict::Updated, function.flow().loops().depth(id)))
        })?;
        let state = State::of(copy.in_loop?.1)?;
        let is_in_library = is_in_library(function, region, source, copy.instruction);
        if !self.options.all && (is_in_library || state == State::Updated && !self.heat.is_hot()) {
            *if is_in_library { &mut self.omitted.library } else { &mut self.omitted.updated } += 1;
            return None;
        }
        let found = Load { is_in_library, ..Load::new(load.first(), source.clone(), state) };
        if !self.explains {
            return Some((found, Vec::new()));
        }
        let explanation = Explanation::within(
            self.unit,
            function,
            &mut self.explainer,
            copy.access,
            Depth::Loop,
        )?;
        let load = Load {
            name: explanation.name.as_ref().and_then(|it| it.exact()).map(str::to_owned),
            title: prose.memory(copy.instruction, explanation.name.as_ref()),
            copies: copies.iter().map(|it| place(function, it.access)).collect(),
            findings: prose.findings(&explanation),
            causes: causes(prose, &explanation),
            ..found
        };
        Some((load, explanation.remedies))
    }
}

/// Each change once, with all the listed loads that it removes.
fn merged(region: &SourceLoop, loads: &[Load], remedies: Vec<Remedy>) -> Vec<Remedy> {
    let listed = FxHashSet::from_iter(loads.iter().map(|it| it.id));
    let ids: FxHashMap<ValueId, ValueId> = (region.loads.iter())
        .filter(|load| listed.contains(&load.first()))
        .flat_map(|load| load.copies.iter().map(|it| (it.instruction, load.first())))
        .collect();
    let mut merged: Vec<Remedy> = Vec::new();
    for remedy in remedies {
        let removes = Vec::from_iter(remedy.removes.iter().filter_map(|it| ids.get(it)).copied());
        match merged.iter_mut().find(|it| it.change == remedy.change) {
            Some(known) => known.removes.extend(removes),
            None => merged.push(Remedy { removes, guarded: 0, ..remedy }),
        }
    }
    for remedy in &mut merged {
        remedy.removes.sort_unstable();
        remedy.removes.dedup();
    }
    merged.retain(|it| !it.removes.is_empty());
    merged
}

fn drop_scopes(load: &mut Load, region: &SourceLoop) {
    if let Some(scope) = region.start.as_ref().and_then(|it| it.function.as_ref()) {
        drop_scope(&mut load.title, scope);
        load.causes.iter_mut().for_each(|cause| drop_scope(&mut cause.text, scope));
    }
}

fn is_in_library(
    function: &FunctionView<'_>,
    region: &SourceLoop,
    source: &Option<SourceFrame>,
    access: ValueId,
) -> bool {
    let owner = source.as_ref().or(region.start.as_ref()).cloned();
    owner.or_else(|| definition_source(function)).is_some_and(|it| it.is_in_library())
        || is_librarys_own(function, access)
}

/// Whether inlined code of a library reads what the user has no name for, such as a stream's parts.
fn is_librarys_own(function: &FunctionView<'_>, load: ValueId) -> bool {
    let nodes = Nodes::of(function);
    nodes.location(function.ir(), load).is_some_and(|it| nodes.is_in_library(it))
        && access_name(function, load).is_none_or(|it| it.role == Role::Part)
}

/// In one iteration of the loop whose blocks have these shares.
fn calls(function: &FunctionView<'_>, shares: &FxHashMap<BlockId, f64>) -> f64 {
    let ir = function.ir();
    let is_call = |&&it: &&ValueId| {
        matches!(ir[it].kind, Kind::Call(_))
            && ir.intrinsic(it).is_none_or(|name| name.starts_with("mem"))
    };
    let count = |block: BlockId| ir.blocks[block].instructions.iter().filter(is_call).count();
    shares.iter().map(|(&block, share)| share * count(block) as f64).sum()
}
