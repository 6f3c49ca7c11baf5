//! Which loads of a loop a recompilation has removed.
//!
//! A load is gone if the same loop of the source has no load of its place and name any more. Since
//! a compiler may merge places and change names, no more count as gone than the loop has lost.

use ir_grammar::{Identifier, Kind, ValueId};
use memssa_document::{FunctionView, contain};
use memssa_source::{SourceFrame, access_name};

use super::change::{KeptKind, Locals, Position, Remedy, SourceEdit, Test};
use super::recompile::{NoIr, Recompiled};
use crate::source_loops::{LoadCopy, SourceLoad, SourceLoop, add_other_loops};
/// A region's loads before the change. It outlives the IR that they were found in.
#[derive(Clone)]
pub struct LoadCount {
    symbol: Option<Identifier>,
    is_loop: bool,
    start: Option<SourceFrame>,
    loads: Vec<SourceLoad>,
    pub(crate) stores: Vec<SourceLoad>,
}

impl LoadCount {
    pub fn of(function: &FunctionView<'_>, region: &SourceLoop) -> LoadCount {
        LoadCount {
            symbol: function.ir().name.clone(),
            is_loop: !region.loops.is_empty(),
            start: region.start.clone(),
            loads: region.loads.clone(),
            stores: Vec::new(),
        }
    }

    /// Gives a remedy the loads that its recompilation really removes, each by its first copy.
    pub fn judge(&self, remedy: &mut Remedy, outcome: &Result<Recompiled, NoIr>) {
        let gone = match outcome {
            Ok(after) => self.gone(after, &remedy.removes),
            Err(NoIr::Rejected) => Some(Vec::new()),
            Err(NoIr::Untried) => None,
        };
        let Some(gone) = gone else { return };
        (remedy.removes, remedy.guarded, remedy.tested) = (gone, 0, Some(Test::Compiler));
        remedy.edits = outcome.as_ref().map_or(Vec::new(), |it| it.edits.clone());
        if let Ok(after @ Recompiled { kept: Some(kept), .. }) = outcome {
            remedy.title = kept.title();
            remedy.stores = self.gone_stores(after, kept).unwrap_or_default();
        }
    }

    /// Whether the recompiled loop is vectorized.
    pub(crate) fn is_vectorized_in(&self, after: &Recompiled) -> bool {
        let said = self.loop_in(after).and_then(|it| after.remarks.of(&it.0, &it.1));
        said.is_some_and(|it| it.is_vectorized)
    }

    /// The recompiled function, and the copies of the loop in it.
    fn loop_in<'a>(&self, after: &'a Recompiled) -> Option<(FunctionView<'a>, SourceLoop)> {
        let function = after.document.function_named(self.symbol.as_ref()?)?;
        let (start, mut regions) = (self.start.as_ref()?, Vec::new());
        add_other_loops(&function, &mut regions);
        regions.retain(|it| {
            it.start.as_ref().is_some_and(|it| is_same_place(start, it, &after.edits))
        });
        Some((function, regions.pop()?))
    }

    /// Those of updated values that the loop stores no more, or only for an occasional call.
    fn gone_stores(&self, after: &Recompiled, kept: &Locals) -> Option<Vec<ValueId>> {
        let (function, region) = self.loop_in(after)?;
        let (ir, loops) = (function.ir(), function.flow().loops());
        let blocks = region.loops.iter().flat_map(|&it| loops.blocks(it));
        let left = (blocks.flat_map(|&it| &ir.blocks[it].instructions))
            .filter(|&&it| matches!(ir[it].kind, Kind::Store(_)))
            .map(|&it| access_name(&function, it).map(|it| it.to_string()));
        let left = Vec::from_iter(left);
        let is_gone = |store: &&SourceLoad| {
            let mut updated = kept.values.iter().filter(|it| it.kind == KeptKind::Updated);
            let value = updated.find(|it| store.name == Some(format!("`{}`", it.expression)));
            value.is_some_and(|it| !it.observers.is_empty() || !left.contains(&store.name))
        };
        Some(self.stores.iter().filter(is_gone).map(SourceLoad::first).collect())
    }

    /// Where it is open which have gone, `expected` go first.
    fn gone(&self, after: &Recompiled, expected: &[ValueId]) -> Option<Vec<ValueId>> {
        let regions = contain(|| self.regions_in(after)).flatten()?;
        let is_same = |old: &Option<SourceFrame>, new: &Option<SourceFrame>| match (old, new) {
            (Some(old), Some(new)) => is_same_place(old, new, &after.edits),
            _ => old.is_none() && new.is_none(),
        };
        let mut regions =
            Vec::from_iter(regions.iter().filter(|it| it.loops.is_empty() != self.is_loop));
        // A loop that is not found may be unrolled, or may only have lost its place.
        let is_found = regions.iter().any(|it| is_same(&self.start, &it.start));
        regions.retain(|it| !is_found || is_same(&self.start, &it.start));
        // What is read again after an occasional call has left the loop's usual path.
        let reread =
            after.kept.iter().flat_map(|it| &it.values).filter(|it| !it.observers.is_empty());
        let reread = Vec::from_iter(reread.map(|it| Some(format!("`{}`", it.expression))));
        let left =
            || regions.iter().flat_map(|it| &it.loads).filter(|it| !reread.contains(&it.name));

        let mut gone = Vec::from_iter(self.loads.iter().filter(|old| {
            !left().any(|it| (old.name == it.name || !is_found) && is_same(&old.source, &it.source))
        }));
        if is_found {
            let counts =
                |it: &&SourceLoad| !self.is_loop || it.copies.iter().any(LoadCopy::is_stuck);
            gone.sort_by_key(|it| !it.copies.iter().any(|it| expected.contains(&it.instruction)));
            gone.truncate(self.loads.len().saturating_sub(left().filter(counts).count()));
        }
        let mut gone = Vec::from_iter(gone.into_iter().map(SourceLoad::first));
        gone.sort_unstable();
        Some(gone)
    }

    /// `None` if the function is gone, as when the change got it inlined.
    fn regions_in(&self, after: &Recompiled) -> Option<Vec<SourceLoop>> {
        let function = after.document.function_named(self.symbol.as_ref()?)?;
        (!function.has_errors()).then(|| {
            crate::source_loops::source_loops(&function, &mut function.explainer(), |_| true)
        })
    }
}

fn is_same_place(old: &SourceFrame, new: &SourceFrame, edits: &[SourceEdit]) -> bool {
    moved(old, edits) == (new.line, new.column) && old.path() == new.path()
}

/// An edit moves what follows it.
fn moved(old: &SourceFrame, edits: &[SourceEdit]) -> Position {
    let (mut line, mut column) = (old.line, old.column);
    for edit in edits.iter().rev().filter(|it| old.path() == *it.file) {
        if (edit.line, edit.column) > (old.line, old.column) {
            continue;
        }
        if edit.line == line {
            let last = edit.text.rsplit('\n').next().unwrap_or_default().len() as u32;
            let start = if edit.text.contains('\n') { 1 } else { edit.column };
            column = start + last + column.saturating_sub(edit.column + edit.length);
        }
        line += edit.text.matches('\n').count() as u32;
    }
    (line, column)
}
