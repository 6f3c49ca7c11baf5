//! What is known of the loops of one module or many, and the order in which it matters.

use std::cmp::Reverse;

use memssa_analysis::internal::Hold;
use serde::Serialize;

use crate::base::markup::Inline;
use crate::features::explain::{Experiment, Gain, Place, SourceEdit, Tally, Test};
use crate::{Markup, SourceFrame};

/// A loop is taken to run this many times as often as the one around it.
const NESTING_WEIGHT: f64 = 4.0;

#[derive(Default)]
pub struct Report {
    pub(super) origins: Vec<Origin>,
    /// The one that matters most is first.
    pub(super) loops: Vec<Loop>,
    pub(super) omitted: Omitted,
}

/// Where a module came from.
#[derive(Clone, Debug, Serialize)]
pub struct Origin {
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
    /// By the profile.
    pub(super) iterations: Option<f64>,
    /// Whether the loads are only in the scalar copy of a vectorized loop.
    pub(super) is_fallback: bool,
    pub(super) loads: Vec<Load>,
    pub(super) remedies: Vec<Advice>,
    pub(super) tally: Tally,
}

pub(super) struct Load {
    /// Its position in the loop's tally, which also has the loads that are left out.
    pub(super) id: usize,
    pub(super) name: Option<String>,
    /// What prose calls it.
    pub(super) title: Vec<Inline>,
    pub(super) source: Option<SourceFrame>,
    pub(super) copies: Vec<Place>,
    pub(super) state: State,
    pub(super) is_in_library: bool,
    pub(super) findings: Markup,
    /// There is at least one.
    pub(super) causes: Vec<Cause>,
}

pub(super) struct Cause {
    /// Equal for the loads of which the same can be said.
    pub(super) key: String,
    pub(super) text: Vec<Inline>,
    pub(super) writer: Option<Writer>,
}

#[derive(Serialize)]
pub(super) struct Writer {
    pub(super) title: String,
    pub(super) line: usize,
    pub(super) source: Option<SourceFrame>,
}

/// A remedy, for all the loads of a loop that it helps.
pub(super) struct Advice {
    pub(super) kind: &'static str,
    pub(super) change: Vec<Inline>,
    /// The ids of loads. There is at least one.
    pub(super) removes: Vec<usize>,
    pub(super) test: Option<Test>,
    pub(super) experiment: Option<Experiment>,
    pub(super) edits: Vec<SourceEdit>,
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
    pub(super) fn of(hold: Hold) -> Option<State> {
        match hold {
            Hold::Varies(_) => None,
            Hold::Updated => Some(State::Updated),
            Hold::Blocked | Hold::Follows(_) | Hold::Unknown => Some(State::Blocked),
            Hold::Guarded(_) => Some(State::Guarded),
            Hold::Free => Some(State::Missed),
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
        for Report { origins, loops, omitted } in reports {
            let first = whole.origins.len();
            whole
                .loops
                .extend(loops.into_iter().map(|it| Loop { origin: first + it.origin, ..it }));
            whole.origins.extend(origins);
            whole.omitted.updated += omitted.updated;
            whole.omitted.library += omitted.library;
        }
        whole.loops.sort_by(|first, second| {
            let [first, second] = [first, second].map(Loop::weight);
            second.0.cmp(&first.0).then(second.1.total_cmp(&first.1))
        });
        whole
    }

    /// Whether there are loops, and none has a place in the source.
    pub fn lacks_debug_info(&self) -> bool {
        !self.loops.is_empty() && self.loops.iter().all(|it| it.source.is_none())
    }
}

impl Loop {
    pub(super) fn avoidable(&self) -> impl Iterator<Item = &Load> + Clone {
        self.loads.iter().filter(|load| load.state != State::Updated)
    }

    /// A class, and within it the avoidable loads that are guessed or known to run.
    fn weight(&self) -> (u8, f64) {
        let loads = self.avoidable().filter(|load| !load.is_in_library).count() as f64;
        match self.iterations {
            _ if loads == 0.0 => (0, self.depth.into()),
            Some(iterations) if iterations >= 1.0 => (3, loads * iterations),
            Some(_) => (1, loads),
            None if self.is_fallback => (1, loads),
            None => (2, loads * NESTING_WEIGHT.powf(self.depth.into())),
        }
    }

    /// The better proved first, and of those the one that gains more.
    pub(super) fn sort_remedies(&mut self) {
        self.remedies.sort_by_key(|it| Reverse((it.test, it.removes.len())));
    }
}

impl Advice {
    pub(super) fn words(&self) -> Vec<Inline> {
        let loads = self.removes.len();
        Gain { test: self.test, loads, guarded: 0, is_in_loop: true }.after(self.change.clone())
    }
}
