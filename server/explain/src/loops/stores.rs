//! The stores that run in every iteration of a loop, though their address does not change.

use std::iter::repeat;

use ir_grammar::{Kind, ValueId};
use memssa_analysis::cfg::LoopId;
use memssa_analysis::explain::{Explainer, LoopStore};
use memssa_analysis::motion::Obstacle;
use memssa_analysis::semantics::base_and_offset;
use memssa_document::FunctionView;
use memssa_document::markup::{capitalized, compose, plain, words};
use memssa_source::{access_name, loop_source, own_frame};
use rustc_hash::FxHashMap;

use super::report::{Cause, Load, State, Writer};
use crate::{LoadCopy, Prose, SourceLoad, SourceLoop, place};
/// Those of each region, after a region is added for each loop that has only stores.
pub(super) fn stuck_stores(
    function: &FunctionView<'_>,
    explainer: &mut Explainer<'_>,
    regions: &mut Vec<SourceLoop>,
) -> Vec<Vec<ValueId>> {
    let (ir, loops) = (function.ir(), function.flow().loops());
    let mut stores = vec![Vec::new(); regions.len()];
    let ids =
        regions.iter().enumerate().flat_map(|(position, it)| it.loops.iter().zip(repeat(position)));
    let mut by_loop = FxHashMap::from_iter(ids.map(|(&id, position)| (id, position)));
    for store in ir.instructions().filter(|&it| matches!(ir[it].kind, Kind::Store(_))) {
        let id =
            runs_in_every_iteration(function, store).then(|| LoopStore::loop_of(explainer, store));
        let Some(id) = id.flatten().filter(|_| !is_renewed(function, store)) else { continue };
        let position = *by_loop.entry(id).or_insert_with(|| {
            let start = loop_source(function, loops.header(id));
            let known =
                start.as_ref().and_then(|_| regions.iter().position(|it| it.start == start));
            known.unwrap_or_else(|| {
                regions.push(SourceLoop { loops: vec![id], start, loads: Vec::new() });
                stores.push(Vec::new());
                regions.len() - 1
            })
        });
        stores[position].push(store);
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
        name: entry.name.as_ref().map(|it| format!("`{it}`")),
        source: entry.source.clone(),
        copies: vec![LoadCopy { access, instruction: entry.id, in_loop: None }],
    }
}

/// One entry for each store of the source. None is explained yet.
pub(super) fn entries(prose: &Prose<'_, '_>, copies: &[ValueId], with_lines: bool) -> Vec<Load> {
    let (function, mut entries) = (prose.function, Vec::new());
    let mut positions = FxHashMap::default();
    for &store in copies {
        let (name, source) = (access_name(function, store), own_frame(function, store));
        let title = prose.memory(store, name.as_ref());
        let key = (source.as_ref().map(|it| (it.path(), it.line, it.column)), plain(title.clone()));
        let position = *positions.entry(key).or_insert_with(|| {
            let name = name.as_ref().and_then(|it| it.exact()).map(str::to_owned);
            entries.push(Load {
                name,
                title,
                share: 1.0,
                ..Load::new(store, source, State::Blocked)
            });
            entries.len() - 1
        });
        // An access is spelled with LLVM's answers, which take the whole function.
        let access = function.ssa().access(store).filter(|_| with_lines);
        entries[position].copies.extend(access.map(|it| place(function, it)));
    }
    entries
}

pub(super) fn explain(prose: &Prose<'_, '_>, explainer: &mut Explainer<'_>, entry: &mut Load) {
    let (function, store) = (prose.function, entry.id);
    let in_loop = LoopStore::of(explainer, store).expect("its address does not change");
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
    entry.state = state;
    entry.findings.paragraph(prose.store_in_loop(store, in_loop));
    entry.causes.push(Cause { holder: plain(text.clone()), reason: String::new(), text, writer });
}
