//! The compiler's judgement of a report's remedies. One compilation serves all the loops of a
//! module that have the same remedy.

use memssa_source::Language;

use super::report::Report;
use crate::{Change, Compiler, Remedy, recompile};

pub struct Trial {
    origin: usize,
    change: Change,
}

/// The remedies of one trial as the compiler has judged them, each after its loop's position.
pub struct Judged(Vec<(usize, Remedy)>);

impl Trial {
    /// The position, among the reports that were joined, of the one to recompile.
    pub fn origin(&self) -> usize {
        self.origin
    }
}

impl Report {
    /// At most `most`, for the loops that matter most and that a page of `most_explained` shows.
    pub fn trials(&self, most: usize, most_explained: Option<usize>) -> Vec<Trial> {
        let mut trials: Vec<Trial> = Vec::new();
        let shown = self.loops.iter().filter(|it| it.is_explained && !it.is_cold());
        let shown = shown.take(most_explained.unwrap_or(usize::MAX));
        for each in shown.filter(|it| self.origins[it.origin].command.is_some()) {
            for Remedy { change, .. } in &each.remedies {
                let is_same = |it: &Trial| it.origin == each.origin && it.change == *change;
                if trials.len() < most && !trials.iter().any(is_same) {
                    trials.push(Trial { origin: each.origin, change: change.clone() });
                }
            }
        }
        trials
    }

    pub fn judge(&self, trial: &Trial, compiler: &dyn Compiler) -> Judged {
        let outcome = recompile(&trial.change, compiler);
        let loops = self.loops.iter().enumerate().filter(|(_, it)| it.origin == trial.origin);
        let judged = loops.filter_map(|(position, each)| {
            let mut remedy = each.remedies.iter().find(|it| it.change == trial.change)?.clone();
            each.load_count.judge(&mut remedy, &outcome);
            remedy.vectorizes = each.vectorization.as_ref().is_some_and(|it| !it.is_vectorized)
                && outcome.as_ref().is_ok_and(|it| each.load_count.is_vectorized_in(it));
            remedy.removes.retain(|&id| each.loads.iter().any(|load| load.id == id));
            Some((position, remedy))
        });
        Judged(judged.collect())
    }

    /// Leaves only the remedies that a test has shown to gain something.
    pub fn accept(&mut self, trials: impl IntoIterator<Item = Judged>) {
        for (position, remedy) in trials.into_iter().flat_map(|it| it.0) {
            let remedies = &mut self.loops[position].remedies;
            remedies.retain(|it| it.change != remedy.change);
            remedies.push(remedy);
        }
        for each in &mut self.loops {
            let (useful, useless): (Vec<_>, Vec<_>) = (each.remedies.drain(..))
                .filter(|it| it.tested.is_some())
                .partition(|it| it.accesses().next().is_some());
            each.obstacles.extend(useless.iter().filter_map(obstacle));
            let (mut doubted, safe): (Vec<_>, _) =
                useful.into_iter().partition(|it| it.doubt().is_some());
            (each.remedies, each.doubted) = (safe, doubted.pop());
            each.sort_remedies();
        }
        self.rank();
    }
}

/// Why an edit that the compiler was to test gains nothing.
fn obstacle(remedy: &Remedy) -> Option<String> {
    match &remedy.change {
        _ if remedy.doubt().is_some() => None,
        _ if !remedy.edits.is_empty() => {
            Some(format!("if you {}, no load or store leaves the loop", remedy.edit()))
        }
        Change::Locals(locals) if locals.language != Language::Rust => Some(format!(
            "the loop's text cannot be edited safely to {}, as when a macro hides an access",
            remedy.edit()
        )),
        _ => None,
    }
}
