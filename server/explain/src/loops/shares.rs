//! Each loop's share of a profile that knows lines, not loops.
//!
//! A loop has the cost of the lines that its own blocks come from, so not that of an inner loop or of
//! a callee. An inlined line counts within the functions in which the loop's own lines ran. A line
//! of several loops is split among them, by how often their other lines ran.

use std::collections::BTreeMap;
use std::path::PathBuf;

use memssa_analysis::cfg::LoopId;
use memssa_document::FunctionView;
use memssa_source::{Frames, SourceFrame, loop_source, loop_text};
use rustc_hash::{FxHashMap, FxHashSet};

use super::heat::LineCosts;

struct Line {
    place: (PathBuf, u32),
    /// How many of the loop's instructions come from it.
    instructions: f64,
    /// In all the loops that have it.
    cost: f64,
}

/// The copies of one loop each get the share of them all.
pub(super) fn shares(
    costs: &LineCosts,
    function: &FunctionView<'_>,
    name: &str,
) -> FxHashMap<LoopId, f64> {
    let loops = function.flow().loops();
    let mut by_start: BTreeMap<_, (SourceFrame, Vec<LoopId>)> = BTreeMap::new();
    for id in loops.ids() {
        let Some(start) = loop_source(function, loops.header(id)) else { continue };
        let key = (start.path(), start.line, start.column);
        by_start.entry(key).or_insert((start, Vec::new())).1.push(id);
    }
    let all = by_start.values().map(|(start, copies)| lines(costs, function, name, start, copies));
    let all = Vec::from_iter(all);
    let mut owners = FxHashMap::<_, usize>::default();
    all.iter().flatten().for_each(|it| *owners.entry(&it.place).or_default() += 1);
    // How often an instruction of the loop ran, going by the lines that are its alone, if any.
    let pace = |lines: &Vec<Line>| {
        let has_own = lines.iter().any(|it| owners[&it.place] == 1);
        let telling = lines.iter().filter(|it| !has_own || owners[&it.place] == 1);
        telling.clone().map(|it| it.cost).sum::<f64>()
            / telling.map(|it| it.instructions).sum::<f64>()
    };
    let paces = Vec::from_iter(all.iter().map(pace));
    let mut claims = FxHashMap::<_, f64>::default();
    for (lines, pace) in all.iter().zip(&paces) {
        lines.iter().for_each(|it| *claims.entry(&it.place).or_default() += pace * it.instructions);
    }
    let mut shares = FxHashMap::default();
    for ((lines, &pace), (_, copies)) in all.iter().zip(&paces).zip(by_start.values()) {
        let part = |it: &Line| it.cost * pace * it.instructions / claims[&it.place];
        let cost = lines.iter().filter(|_| pace > 0.0).fold(0.0, |sum, it| sum + part(it));
        shares.extend(copies.iter().map(|&id| (id, costs.share(cost))));
    }
    shares
}

fn lines(
    costs: &LineCosts,
    function: &FunctionView<'_>,
    name: &str,
    start: &SourceFrame,
    copies: &[LoopId],
) -> Vec<Line> {
    let (ir, loops, file) = (function.ir(), function.flow().loops(), start.path());
    let mut counts = BTreeMap::<PathBuf, BTreeMap<u32, f64>>::new();
    let (mut own, mut deeper) = (FxHashSet::default(), FxHashSet::default());
    for &id in copies {
        let places = FxHashMap::from_iter(loop_text(function, id));
        for &instruction in loops.blocks(id).iter().flat_map(|&it| &ir.blocks[it].instructions) {
            let Some(&(line, _)) = places.get(&instruction) else { continue };
            let frames = Frames::of(function, instruction).0;
            let Some(innermost) = frames.first() else { continue };
            let is_own = innermost.line == line && innermost.path() == file;
            if ir[instruction].block.and_then(|it| loops.innermost(it)) == Some(id) {
                own.extend(is_own.then_some(line));
                *counts.entry(innermost.path()).or_default().entry(innermost.line).or_default() +=
                    1.0;
            } else if !(is_own && line == start.line) {
                deeper.insert((innermost.path(), innermost.line));
            }
        }
    }
    // An inner loop leaves its set-up and its odd iterations in this one, with its own lines.
    own.retain(|&line| !deeper.contains(&(file.clone(), line)));
    let own_costs = own.iter().copied().flat_map(costs.of_lines(&file));
    let mut hosts = FxHashSet::from_iter(own_costs.map(|it| it.0));
    // In Rust, all of a loop's instructions may come from its iterator.
    if own.is_empty() {
        hosts.extend(costs.functions_named(name));
    }
    let mut lines = Vec::new();
    for (file, counts) in counts {
        let costs_of = costs.of_lines(&file);
        for (line, instructions) in counts {
            let hosted = costs_of(line).into_iter().filter(|it| hosts.contains(&it.0));
            let cost = hosted.map(|it| it.1 as f64).sum();
            lines.push(Line { place: (file.clone(), line), instructions, cost });
        }
    }
    lines.retain(|it| !deeper.contains(&it.place));
    lines
}
