//! Which loads of a loop a recompilation has removed.
//!
//! A load is gone if the same loop of the source has no load of its place and name any more. Since
//! a compiler may merge places and change names, no more count as gone than the loop has lost.

use ir_grammar::Identifier;

use super::{NoIr, Recompiled, SourceEdit};
use crate::SourceFrame;
use crate::base::function::{FunctionView, contain};
use crate::features::explain::{LoadCopy, Region, SourceLoad};

/// A region's loads before the change. It outlives the IR that they were found in.
#[derive(Clone)]
pub(crate) struct Tally {
    symbol: Option<Identifier>,
    is_loop: bool,
    start: Option<SourceFrame>,
    loads: Vec<(Option<SourceFrame>, Option<String>)>,
}

impl Tally {
    pub(crate) fn of(function: &FunctionView<'_>, region: &Region) -> Tally {
        Tally {
            symbol: function.ir().name.clone(),
            is_loop: !region.loops.is_empty(),
            start: region.start.clone(),
            loads: region.loads.iter().map(|it| (it.source.clone(), it.name.clone())).collect(),
        }
    }

    /// Positions among the region's loads. Where it is open which have gone, `expected` go first.
    pub(crate) fn gone(&self, after: &Recompiled, expected: &[usize]) -> Result<Vec<usize>, NoIr> {
        let regions = contain(|| self.regions_in(after)).flatten().ok_or(NoIr::Untried)?;
        let is_same = |old: &Option<SourceFrame>, new: &Option<SourceFrame>| match (old, new) {
            (Some(old), Some(new)) => is_same_place(old, new, &after.edits),
            _ => old.is_none() && new.is_none(),
        };
        let mut regions =
            Vec::from_iter(regions.iter().filter(|it| it.loops.is_empty() != self.is_loop));
        // A loop that is not found may be unrolled, or may only have lost its place.
        let is_found = regions.iter().any(|it| is_same(&self.start, &it.start));
        regions.retain(|it| !is_found || is_same(&self.start, &it.start));
        let left = || regions.iter().flat_map(|it| &it.loads);

        let mut gone = Vec::from_iter((0..self.loads.len()).filter(|&position| {
            let (source, name) = &self.loads[position];
            !left().any(|it| (*name == it.name || !is_found) && is_same(source, &it.source))
        }));
        if is_found {
            let counts =
                |it: &&SourceLoad| !self.is_loop || it.copies.iter().any(LoadCopy::is_stuck);
            gone.sort_by_key(|position| !expected.contains(position));
            gone.truncate(self.loads.len().saturating_sub(left().filter(counts).count()));
            gone.sort_unstable();
        }
        Ok(gone)
    }

    /// `None` if the function is gone, as when the change got it inlined.
    fn regions_in(&self, after: &Recompiled) -> Option<Vec<Region>> {
        let symbol = format!("@{}", self.symbol.as_ref()?);
        let definition = after.document.definitions_named(Some(&symbol)).next()?;
        let function = FunctionView::transient(definition).thorough();
        (!function.has_errors()).then(|| function.census(&mut function.explainer(), |_| true))
    }
}

/// An edit moves what follows it on its line.
fn is_same_place(old: &SourceFrame, new: &SourceFrame, edits: &[SourceEdit]) -> bool {
    let is_before = |edit: &&SourceEdit| {
        edit.line == old.line && edit.column <= old.column && old.path() == *edit.file
    };
    let shift: usize = edits.iter().filter(is_before).map(|edit| edit.text.len()).sum();
    (old.line, old.column + shift as u32) == (new.line, new.column) && old.path() == new.path()
}
