//! A function's loads as its author counts them.
//!
//! Unrolling, versioning and inlining make many copies of one loop and of one load. Here a loop is
//! known by where it starts in the source, and a load by its place and its name.

use std::mem::discriminant;

use ir_grammar::{Kind, ValueId};
use memssa_analysis::cfg::LoopId;
use memssa_analysis::explain::{Explainer, HoistVerdict, LoopRead};
use memssa_analysis::mssa::AccessId;
use memssa_document::FunctionView;
use memssa_source::{Role, SourceFrame, access_name, loop_source, own_frame, split_off_defs};
use rustc_hash::FxHashMap;

/// A loop of the source, or all of a function that lies outside loops.
pub struct SourceLoop {
    /// The copies that have a wanted load. There are none outside loops.
    pub loops: Vec<LoopId>,
    pub start: Option<SourceFrame>,
    pub loads: Vec<SourceLoad>,
}

#[derive(Clone)]
pub struct SourceLoad {
    /// As prose has it, since two loads may differ in their description alone.
    pub name: Option<String>,
    pub source: Option<SourceFrame>,
    /// There is at least one.
    pub copies: Vec<LoadCopy>,
}

impl SourceLoad {
    /// The copy that stands for all.
    pub fn first(&self) -> ValueId {
        self.copies[0].instruction
    }
}

#[derive(Clone, Copy)]
pub struct LoadCopy {
    pub access: AccessId,
    pub instruction: ValueId,
    pub in_loop: Option<(LoopId, HoistVerdict)>,
}

impl LoadCopy {
    pub fn is_stuck(&self) -> bool {
        self.in_loop.is_some_and(|(_, verdict)| !matches!(verdict, HoistVerdict::Varies(_)))
    }
}

/// The same for all copies of a loop or a load: its place, and what tells it from others there.
type Identity<Rest> = (Option<(String, u32, u32)>, Rest);

fn identity<Rest>(source: &Option<SourceFrame>, rest: Rest) -> Identity<Rest> {
    (source.as_ref().map(|it| (it.file.clone(), it.line, it.column)), rest)
}

/// The regions that have a wanted load, in the order of the IR.
pub(crate) fn source_loops(
    function: &FunctionView<'_>,
    explainer: &mut Explainer<'_>,
    is_wanted: impl Fn(&LoadCopy) -> bool,
) -> Vec<SourceLoop> {
    let (ir, ssa, loops) = (function.ir(), function.ssa(), function.flow().loops());
    let mut regions: Vec<SourceLoop> = Vec::new();
    let mut by_loop = FxHashMap::default();
    let mut by_start = FxHashMap::default();
    let mut by_load = FxHashMap::default();
    let mut split_off = FxHashMap::default();
    for access in ssa.accesses().filter(|&it| ssa[it].is_use()) {
        let is_load = |&it: &ValueId| matches!(ir[it].kind, Kind::Load(_));
        let Some(instruction) = ssa[access].instruction().filter(is_load) else { continue };
        let in_loop = LoopRead::of(explainer, access).map(|mut it| {
            if it.verdict.is_stuck() {
                let defs =
                    split_off.entry(it.id).or_insert_with(|| split_off_defs(function, it.id));
                it.widen(explainer, instruction, defs);
            }
            (it.id, it.verdict)
        });
        let copy = LoadCopy { access, instruction, in_loop };
        if !is_wanted(&copy) {
            continue;
        }
        let id = in_loop.map(|(id, _)| id);
        let position = *by_loop.entry(id).or_insert_with(|| {
            let start = id.and_then(|id| loop_source(function, loops.header(id)));
            let key = identity(&start, id.filter(|_| start.is_none()));
            let position = *by_start.entry(key).or_insert_with(|| {
                regions.push(SourceLoop { loops: Vec::new(), start, loads: Vec::new() });
                regions.len() - 1
            });
            regions[position].loops.extend(id);
            position
        });
        let source = own_frame(function, instruction);
        let name = access_name(function, instruction);
        let is_vague = name.as_ref().is_none_or(|it| it.role == Role::Part);
        let address = ir.pointer_operand(instruction).filter(|_| is_vague);
        let name = name.map(|it| it.to_string());
        // Without debug information, a name alone does not show that two loads are copies.
        let is_unplaced = source.is_none() && regions[position].start.is_none();
        let verdict = in_loop.filter(|_| is_unplaced).map(|it| discriminant(&it.1));
        let loads = &mut regions[position].loads;
        let key = identity(&source, (position, name.clone(), address, verdict));
        let index = *by_load.entry(key).or_insert_with(|| {
            loads.push(SourceLoad { name, source, copies: Vec::new() });
            loads.len() - 1
        });
        loads[index].copies.push(copy);
    }
    regions
}

/// Adds a region for each of the user's loops that has none.
pub(crate) fn add_other_loops(function: &FunctionView<'_>, regions: &mut Vec<SourceLoop>) {
    let (loops, known) = (function.flow().loops(), regions.len());
    for id in loops.ids() {
        let Some(start) = loop_source(function, loops.header(id)) else { continue };
        match regions.iter().position(|it| it.start.as_ref() == Some(&start)) {
            Some(position) if position >= known => regions[position].loops.push(id),
            None if !start.is_in_library() => {
                regions.push(SourceLoop { loops: vec![id], start: Some(start), loads: Vec::new() });
            }
            Some(_) | None => {}
        }
    }
}
