//! What a real run says of a loop.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use memssa_analysis::cfg::LoopId;
use memssa_document::{FunctionView, short_name};
use rustc_hash::{FxHashMap, FxHashSet};

use super::profile::Profile;
use super::shares::shares;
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
    /// `known` keeps the shares of all the function's loops.
    pub(super) fn of(
        profile: &RunProfile,
        function: &FunctionView<'_>,
        region: &SourceLoop,
        known: &OnceCell<FxHashMap<LoopId, f64>>,
    ) -> Option<Heat> {
        let RunProfile::Lines(costs) = profile else {
            let counts = Profile::of(function)?;
            let ran = region.loops.iter().any(|&it| counts.iterations(it) > 0.0);
            return Some(if ran { Heat::Ran } else { Heat::NeverRan });
        };
        let name = short_name(function.ir().name.as_ref()?.text()?);
        // Then its code ran without line tables.
        if !costs.has_lines_of(&region.start.as_ref()?.path()) && costs.unplaced.contains(&name) {
            return None;
        }
        let shares = known.get_or_init(|| shares(costs, function, &name));
        Some(match *shares.get(region.loops.first()?)? {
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

    /// Each with a function that it ran in.
    pub(super) fn of_lines(&self, file: &Path) -> impl Fn(u32) -> Vec<(usize, u64)> + use<'_> {
        let files = Vec::from_iter(self.spellings(file).into_iter().map(|it| &self.files[it]));
        move |line| files.iter().filter_map(|it| it.get(&line)).flatten().copied().collect()
    }

    pub(super) fn functions_named(&self, name: &str) -> impl Iterator<Item = usize> {
        self.functions.iter().filter(move |it| it.0.contains(name)).map(|it| *it.1)
    }

    pub(super) fn share(&self, cost: f64) -> f64 {
        cost / self.total.max(1) as f64
    }
}
