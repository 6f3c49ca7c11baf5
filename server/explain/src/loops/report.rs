//! What is known of the loops of one module or many, and the order in which it matters.

use std::cmp::Reverse;
use std::ops::AddAssign;

use ir_grammar::ValueId;
use memssa_analysis::explain::HoistVerdict;
use memssa_document::Markup;
use memssa_document::markup::Inline;
use memssa_source::SourceFrame;
use rustc_hash::FxHashSet;
use serde::Serialize;

use super::heat::Heat;
use crate::vectorization::Vectorization;
use crate::{AccessLine, LoadCount, Measured, Remedy};
/// A loop is taken to run this many times as often as the one around it.
const NESTING_WEIGHT: f64 = 4.0;
/// What a load counts for if it has no remedy.
const UNAVOIDABLE_WEIGHT: f64 = 0.5;

#[derive(Default)]
pub struct Report {
    pub(super) origins: Vec<InputFile>,
    /// The one that matters most is first.
    pub(super) loops: Vec<Loop>,
    pub(super) omitted: Omitted,
    /// Whether the function that was asked for is there, if only as an inlined loop.
    pub(super) has_function: bool,
    /// The user's files that were compiled, by their absolute paths. Set after joining.
    pub dependencies: Vec<String>,
    /// A sentence for each part of the source that was not analysed. Set after joining.
    pub unanalysed: Vec<String>,
    /// If edits were tried in the running program, what came of that, and the patch's counts.
    pub conclusion: Option<String>,
    pub measured: Option<Measured>,
}

/// Where a module came from.
#[derive(Clone, Debug, Serialize)]
pub struct InputFile {
    /// A file of IR, or the source that was compiled.
    pub file: String,
    pub command: Option<String>,
}

/// How many loads were left out.
#[derive(Clone, Copy, Default, Serialize)]
pub(super) struct Omitted {
    pub(super) updated: usize,
    pub(super) library: usize,
}

impl AddAssign for Omitted {
    fn add_assign(&mut self, other: Omitted) {
        self.updated += other.updated;
        self.library += other.library;
    }
}

/// A loop of the source within one function of the IR.
pub(super) struct Loop {
    /// A position among the report's origins.
    pub(super) origin: usize,
    pub(super) symbol: String,
    /// The short name of that function.
    pub(super) function: String,
    /// Of a header in the IR, counted from 1.
    pub(super) line: usize,
    pub(super) source: Option<SourceFrame>,
    pub(super) depth: u32,
    /// By the profile, where they can be told.
    pub(super) iterations: Option<f64>,
    /// What the optimizer's weights make of them. It is good enough for the order.
    pub(super) estimate: Option<f64>,
    pub(super) heat: Heat,
    pub(super) vectorization: Option<Vectorization>,
    /// What kept an edit from being made.
    pub(super) obstacles: Vec<String>,
    /// For each remedy that a run has spoken against, why.
    pub(super) rejections: Vec<String>,
    /// An edit that the source speaks against. It is only measured.
    pub(super) doubted: Option<Remedy>,
    /// Whether the loads are only in the scalar copy of a vectorized loop.
    pub(super) is_fallback: bool,
    pub(super) is_unoptimised: bool,
    /// If not, its loads have no names, causes or remedies.
    pub(super) is_explained: bool,
    /// How many an iteration is guessed to make.
    pub(super) calls: f64,
    /// Those that run most often are first.
    pub(super) loads: Vec<Load>,
    /// What holds one stands in the place of a load's writer.
    pub(super) stores: Vec<Load>,
    /// Each for all the loads that it helps, which it names by their ids.
    pub(super) remedies: Vec<Remedy>,
    pub(super) load_count: LoadCount,
}

pub(super) struct Load {
    /// Its first copy.
    pub(super) id: ValueId,
    pub(super) name: Option<String>,
    /// What prose calls it.
    pub(super) title: Vec<Inline>,
    pub(super) source: Option<SourceFrame>,
    pub(super) copies: Vec<AccessLine>,
    pub(super) state: State,
    /// Of the iterations, those in which it is guessed to run.
    pub(super) share: f64,
    pub(super) is_in_library: bool,
    pub(super) findings: Markup,
    /// There is at least one, if its loop is explained.
    pub(super) causes: Vec<Cause>,
}

impl Load {
    /// With only what ranking its loop takes.
    pub(super) fn new(id: ValueId, source: Option<SourceFrame>, state: State) -> Load {
        let (name, title, copies, findings, causes) = Default::default();
        Load {
            id,
            name,
            title,
            source,
            copies,
            state,
            share: 0.0,
            is_in_library: false,
            findings,
            causes,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum State {
    Blocked,
    Updated,
    Guarded,
    Missed,
}

impl State {
    /// `None` if the address varies.
    pub(super) fn of(verdict: HoistVerdict) -> Option<State> {
        match verdict {
            HoistVerdict::Varies(_) => None,
            HoistVerdict::Updated => Some(State::Updated),
            HoistVerdict::Blocked
            | HoistVerdict::Follows(_)
            | HoistVerdict::Pinned(_)
            | HoistVerdict::Unknown => Some(State::Blocked),
            HoistVerdict::Guarded(..) => Some(State::Guarded),
            HoistVerdict::Free => Some(State::Missed),
        }
    }

    pub(super) fn name(self) -> &'static str {
        match self {
            State::Blocked => "blocked",
            State::Updated => "updated",
            State::Guarded => "guarded",
            State::Missed => "missed",
        }
    }
}

impl Report {
    /// The origins keep their order.
    pub fn join(reports: impl IntoIterator<Item = Report>) -> Report {
        let mut whole = Report::default();
        for Report { origins, loops, omitted, has_function, .. } in reports {
            let first = whole.origins.len();
            whole
                .loops
                .extend(loops.into_iter().map(|it| Loop { origin: first + it.origin, ..it }));
            whole.origins.extend(origins);
            whole.omitted += omitted;
            whole.has_function |= has_function;
        }
        whole.rank();
        whole
    }

    pub(super) fn rank(&mut self) {
        self.loops.sort_by_cached_key(Loop::rank);
    }

    pub fn has_function(&self) -> bool {
        self.has_function
    }

    /// Whether a loop is in a function that is marked `optnone`, as all are with `-O0`.
    pub fn has_unoptimised_code(&self) -> bool {
        self.loops.iter().any(|it| it.is_unoptimised)
    }

    /// Whether there are loops, and none has a place in the source.
    pub fn lacks_debug_info(&self) -> bool {
        !self.loops.is_empty() && self.loops.iter().all(|it| it.source.is_none())
    }
}

impl Loop {
    /// The loads but for those that the loop really updates.
    pub(super) fn stuck(&self) -> impl Iterator<Item = &Load> + Clone {
        self.loads.iter().filter(|load| load.state != State::Updated)
    }

    /// Where the user would look: at the loop, or in a library's loop at their own code.
    pub(super) fn place(&self) -> Option<&SourceFrame> {
        let loads = self.loads.iter().chain(&self.stores).filter_map(|it| it.source.as_ref());
        let start = self.source.as_ref()?;
        [start].into_iter().chain(loads).find(|it| !it.is_in_library()).or(Some(start))
    }

    pub(super) fn has_accesses(&self) -> bool {
        self.loads.len() + self.stores.len() > 0
    }

    pub(super) fn is_cold(&self) -> bool {
        matches!(self.heat, Heat::NeverRan | Heat::Unsampled)
    }

    /// The lowest matters most.
    pub(super) fn rank(&self) -> impl Ord + use<> {
        let (class, weight) = self.weight();
        // The bits of numbers that are not negative are in the numbers' order.
        Reverse((class, weight.to_bits()))
    }

    /// A class, and within it what there is to gain.
    fn weight(&self) -> (u8, f64) {
        let removed = FxHashSet::from_iter(self.remedies.iter().flat_map(|it| &it.removes));
        let worth = |load: &Load| {
            load.share * if removed.contains(&load.id) { 1.0 } else { UNAVOIDABLE_WEIGHT }
        };
        let own = self.stuck().filter(|load| !load.is_in_library);
        let loads = own.clone().map(worth).fold(0.0, |sum, it| sum + it);
        match self.iterations.filter(|_| !self.is_fallback).or(self.estimate) {
            _ if self.is_cold() => (0, 0.0),
            _ if let Heat::Share(share) = self.heat => (4, share),
            _ if own.count() == 0 => (0, self.depth.into()),
            Some(iterations) if iterations >= 1.0 => (3, loads * iterations),
            Some(_) => (1, loads),
            None if self.is_fallback => (1, loads),
            // Beside a call, a load costs little.
            None => (2, loads * NESTING_WEIGHT.powf(self.depth.into()) / (1.0 + self.calls)),
        }
    }

    /// The better proved first, and of those the one that gains more.
    pub(super) fn sort_remedies(&mut self) {
        self.remedies.sort_by_cached_key(|remedy| {
            let removed = self.loads.iter().filter(|it| remedy.removes.contains(&it.id));
            Reverse((remedy.tested, removed.fold(0.0, |sum: f64, it| sum + it.share).to_bits()))
        });
    }
}

pub(super) struct Cause {
    /// Equal for the loads that one instruction holds.
    pub holder: String,
    /// Why it holds this one.
    pub reason: String,
    pub(super) text: Vec<Inline>,
    pub(super) writer: Option<Writer>,
}

#[derive(Serialize)]
pub(super) struct Writer {
    pub(super) title: String,
    pub(super) line: usize,
    pub(super) source: Option<SourceFrame>,
}
