//! A loop's share of a real run.
//!
//! A profile knows lines, not loops. A loop has the cost of the lines that its own blocks come from,
//! so not that of an inner loop or of a callee. An inlined line counts within the functions in which
//! the loop's own lines ran.

use std::path::{Path, PathBuf};

use memssa_analysis::cfg::LoopId;
use memssa_document::{FunctionView, short_name};
use memssa_source::{Frames, SourceFrame, loop_text};
use rustc_hash::{FxHashMap, FxHashSet};

use super::profile::Profile;
use crate::SourceLoop;

/// From this share of the run on, a loop is worth a look.
const HOT: f64 = 0.01;

pub enum RunProfile {
    Lines(LineCosts),
    /// The compiler puts its counts into the IR.
    Counted,
}

/// What a profile says of a loop.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Heat {
    Unknown,
    NeverRan,
    /// It has no samples, and so may have run a little.
    Unsampled,
    /// It has iterations, and no known share.
    Ran,
    Share(f64),
}

impl Heat {
    pub(super) fn of(
        profile: &RunProfile,
        function: &FunctionView<'_>,
        region: &SourceLoop,
    ) -> Option<Heat> {
        let RunProfile::Lines(costs) = profile else {
            let counts = Profile::of(function)?;
            let ran = region.loops.iter().any(|&it| counts.iterations(it) > 0.0);
            return Some(if ran { Heat::Ran } else { Heat::NeverRan });
        };
        Some(match costs.share(function, region.start.as_ref()?, &region.loops)? {
            0.0 if costs.is_sampled => Heat::Unsampled,
            0.0 => Heat::NeverRan,
            share => Heat::Share(share),
        })
    }

    pub(super) fn share(self) -> Option<f64> {
        match self {
            Heat::Unknown | Heat::Ran => None,
            Heat::NeverRan | Heat::Unsampled => Some(0.0),
            Heat::Share(share) => Some(share),
        }
    }

    pub(super) fn is_hot(self) -> bool {
        self == Heat::Ran || self.share().is_some_and(|it| it >= HOT)
    }
}

#[derive(Debug, Default, PartialEq)]
pub struct LineCosts {
    /// Then code with no cost may still have run.
    pub is_sampled: bool,
    total: u64,
    /// By file and line, each with a function that it ran in.
    files: FxHashMap<PathBuf, FxHashMap<u32, Vec<(usize, u64)>>>,
    functions: FxHashMap<String, usize>,
    /// The functions that ran with no line, without their parameters.
    unplaced: FxHashSet<String>,
}

impl LineCosts {
    /// Line 0 is none.
    pub fn add(&mut self, function: &str, file: &str, line: u32, cost: u64) {
        self.total = self.total.saturating_add(cost);
        if line == 0 {
            self.unplaced.extend(function.split('(').next().map(str::to_owned));
        } else if cost > 0 {
            let next = self.functions.len();
            let function = *self.functions.entry(function.to_owned()).or_insert(next);
            self.files
                .entry(file.into())
                .or_default()
                .entry(line)
                .or_default()
                .push((function, cost));
        }
    }

    pub fn is_empty(&self) -> bool {
        self.total == 0
    }

    pub fn has_lines_of(&self, file: &Path) -> bool {
        !self.spellings(file).is_empty()
    }

    /// The program may have been built in another folder, so the paths that end most alike are meant.
    fn spellings(&self, file: &Path) -> Vec<&PathBuf> {
        let likeness = |other: &Path| {
            file.iter().rev().zip(other.iter().rev()).take_while(|it| it.0 == it.1).count()
        };
        let best = self.files.keys().map(|it| likeness(it)).max().filter(|&it| it > 0);
        self.files.keys().filter(|it| Some(likeness(it)) == best).collect()
    }

    fn costs(&self, file: &Path, lines: &FxHashSet<u32>) -> Vec<(usize, u64)> {
        let files = self.spellings(file).into_iter().map(|it| &self.files[it]);
        files
            .flat_map(|file| lines.iter().filter_map(|it| file.get(it)))
            .flatten()
            .copied()
            .collect()
    }

    /// Of the loop at `start`, which has these copies. `None` if its code ran without line tables.
    fn share(
        &self,
        function: &FunctionView<'_>,
        start: &SourceFrame,
        copies: &[LoopId],
    ) -> Option<f64> {
        let (ir, loops, file) = (function.ir(), function.flow().loops(), start.path());
        let name = short_name(ir.name.as_ref()?.text()?);
        if !self.has_lines_of(&file) && self.unplaced.contains(&name) {
            return None;
        }
        let (mut own, mut inlined) =
            (FxHashSet::default(), FxHashMap::<_, FxHashSet<_>>::default());
        let mut deeper = FxHashSet::default();
        for &id in copies {
            let places = FxHashMap::from_iter(loop_text(function, id));
            for &instruction in loops.blocks(id).iter().flat_map(|&it| &ir.blocks[it].instructions)
            {
                let Some(&(line, _)) = places.get(&instruction) else { continue };
                let frames = Frames::of(function, instruction).0;
                let Some(innermost) = frames.first() else { continue };
                if ir[instruction].block.and_then(|it| loops.innermost(it)) != Some(id) {
                    deeper.insert((innermost.path(), innermost.line));
                } else if innermost.line == line && innermost.path() == file {
                    own.insert(line);
                } else {
                    inlined.entry(innermost.path()).or_default().insert(innermost.line);
                }
            }
        }
        // An inner loop leaves its set-up and its odd iterations in this one, with its own lines.
        own.retain(|&line| line == start.line || !deeper.contains(&(file.clone(), line)));
        for (file, lines) in &mut inlined {
            lines.retain(|&line| !deeper.contains(&(file.clone(), line)));
        }
        // In Rust, all of a loop's instructions may come from its iterator.
        let mut costs = self.costs(&file, &own);
        let mut hosts = FxHashSet::from_iter(costs.iter().map(|it| it.0));
        if own.is_empty() {
            hosts.extend(self.functions.iter().filter(|it| it.0.contains(&name)).map(|it| *it.1));
        }
        for (file, lines) in &inlined {
            costs.extend(self.costs(file, lines).into_iter().filter(|it| hosts.contains(&it.0)));
        }
        Some(costs.iter().fold(0.0, |sum, it| sum + it.1 as f64) / self.total.max(1) as f64)
    }
}
