//! The stores that run in every iteration of a loop, though their address does not change.

use ir_grammar::{Kind, ValueId};
use memssa_analysis::cfg::LoopId;
use memssa_analysis::explain::{Explainer, LoopStore};
use memssa_analysis::motion::Obstacle;
use memssa_analysis::semantics::base_and_offset;
use memssa_document::markup::{capitalized, compose, plain, words};
use memssa_document::{FunctionView, Markup};
use memssa_source::{access_name, loop_source, own_frame};

use super::report::{Cause, Load, State, Writer};
use crate::{LoadCopy, Prose, SourceLoad, SourceLoop, place};
/// One copy of a store of the source.
pub(super) type StoreCopy = (ValueId, LoopStore);

/// Those of each region, after a region is added for each loop that has only stores.
pub(super) fn stuck_stores(
    function: &FunctionView<'_>,
    explainer: &mut Explainer<'_>,
    regions: &mut Vec<SourceLoop>,
) -> Vec<Vec<StoreCopy>> {
    let (ir, loops) = (function.ir(), function.flow().loops());
    let mut stores = vec![Vec::new(); regions.len()];
    for store in ir.instructions().filter(|&it| matches!(ir[it].kind, Kind::Store(_))) {
        if !runs_in_every_iteration(function, store) || is_renewed(function, store) {
            continue;
        }
        let Some(in_loop @ LoopStore { id, .. }) = LoopStore::of(explainer, store) else {
            continue;
        };
        let start = loop_source(function, loops.header(id));
        let is_same =
            |it: &SourceLoop| it.loops.contains(&id) || start.is_some() && it.start == start;
        let position = regions.iter().position(is_same).unwrap_or(regions.len());
        if position == regions.len() {
            regions.push(SourceLoop { loops: vec![id], start, loads: Vec::new() });
            stores.push(Vec::new());
        }
        stores[position].push((store, in_loop));
    }
    stores
}

fn runs_in_every_iteration(function: &FunctionView<'_>, store: ValueId) -> bool {
    let (flow, Some(block)) = (function.flow(), function.ir()[store].block) else { return false };
    let passes = |id: LoopId| {
        let entries = flow.cfg().predecessors(flow.loops().header(id)).iter();
        let mut latches = entries.filter(|&&it| flow.loops().contains(id, it));
        latches.all(|&it| flow.dominators().dominates(block, it))
    };
    flow.loops().innermost(block).is_some_and(passes)
}

/// Whether it writes a local whose life starts anew in each iteration, and so is another each time.
fn is_renewed(function: &FunctionView<'_>, store: ValueId) -> bool {
    let (ir, loops) = (function.ir(), function.flow().loops());
    let object = base_and_offset(ir, ir.operands(store)[1]).0;
    let id = ir[store].block.and_then(|it| loops.innermost(it));
    let blocks = id.iter().flat_map(|&it| loops.blocks(it));
    matches!(ir[object].kind, Kind::Alloca { .. })
        && blocks.flat_map(|&it| &ir.blocks[it].instructions).any(|&call| {
            ir.intrinsic(call) == Some("lifetime.start")
                && ir.call_arguments(call).last() == Some(&object)
        })
}

/// An entry, as a remedy knows it.
pub(super) fn as_source(function: &FunctionView<'_>, entry: &Load) -> SourceLoad {
    let access = function.ssa().access(entry.id).expect("each store is a Def");
    SourceLoad {
        name: access_name(function, entry.id).map(|it| it.to_string()),
        source: entry.source.clone(),
        copies: vec![LoadCopy { access, instruction: entry.id, in_loop: None }],
    }
}

/// One entry for each store of the source.
pub(super) fn entries(prose: &Prose<'_, '_>, copies: &[StoreCopy]) -> Vec<Load> {
    let mut entries: Vec<Load> = Vec::new();
    for entry in copies.iter().filter_map(|&(store, in_loop)| entry(prose, store, in_loop)) {
        let is_copy = |it: &&mut Load| {
            it.source == entry.source && plain(it.title.clone()) == plain(entry.title.clone())
        };
        match entries.iter_mut().find(is_copy) {
            Some(known) => known.copies.extend(entry.copies),
            None => entries.push(entry),
        }
    }
    entries
}

fn entry(prose: &Prose<'_, '_>, store: ValueId, in_loop: LoopStore) -> Option<Load> {
    let function = prose.function;
    let (name, source) = (access_name(function, store), own_frame(function, store));
    let (state, text) = match in_loop.refusal {
        Some(refusal) => {
            let is_guarded = matches!(refusal.obstacle, Obstacle::Guards(_));
            let text = capitalized(compose("{}.", [prose.holder(store, refusal)]));
            (if is_guarded { State::Guarded } else { State::Blocked }, text)
        }
        None => (State::Missed, words("Nothing holds it, yet LLVM has left the store there.")),
    };
    let holder = in_loop.refusal.map(|it| it.blocker).filter(|&it| it != store);
    let writer = holder.and_then(|it| {
        let line = function.line_of(function.ssa().access(it)?);
        Some(Writer { title: plain(prose.action(it)), line, source: own_frame(function, it) })
    });
    let mut findings = Markup::default();
    findings.paragraph(prose.store_in_loop(store, in_loop));
    Some(Load {
        id: store,
        name: name.as_ref().and_then(|it| it.exact()).map(str::to_owned),
        title: prose.memory(store, name.as_ref()),
        source,
        copies: vec![place(function, function.ssa().access(store)?)],
        state,
        share: 1.0,
        is_in_library: false,
        findings,
        causes: vec![Cause { holder: plain(text.clone()), reason: String::new(), text, writer }],
    })
}
