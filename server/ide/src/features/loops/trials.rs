//! The compiler's judgement of a report's remedies. One compilation serves all the loops of a
//! module that have the same remedy.

use super::report::{Advice, Report};
use crate::features::explain::{Compiler, Experiment, NoIr, SourceEdit, Test};

pub struct Trial {
    origin: usize,
    experiment: Experiment,
}

/// By a loop's position in the report, the ids of the loads that are gone.
pub struct Verdict {
    gone: Vec<(usize, Vec<usize>)>,
    edits: Vec<SourceEdit>,
}

impl Trial {
    /// The position, among the reports that were joined, of the one to recompile.
    pub fn origin(&self) -> usize {
        self.origin
    }

    fn tries(&self, advice: &Advice) -> bool {
        advice.experiment.as_ref() == Some(&self.experiment)
    }
}

impl Report {
    /// At most `most`, for the loops that matter most.
    pub fn trials(&self, most: usize) -> Vec<Trial> {
        let mut trials: Vec<Trial> = Vec::new();
        for each in self.loops.iter().filter(|it| self.origins[it.origin].command.is_some()) {
            for advice in &each.remedies {
                let is_wanted = trials.len() < most
                    && !trials.iter().any(|it| it.origin == each.origin && it.tries(advice));
                let experiment = advice.experiment.as_ref().filter(|_| is_wanted).cloned();
                trials.extend(experiment.map(|it| Trial { origin: each.origin, experiment: it }));
            }
        }
        trials
    }

    pub fn judge(&self, trial: &Trial, compiler: &dyn Compiler) -> Verdict {
        let outcome = trial.experiment.run(compiler);
        let loops = self.loops.iter().enumerate().filter(|(_, it)| it.origin == trial.origin);
        let gone = loops.filter_map(|(position, each)| {
            let advice = each.remedies.iter().find(|it| trial.tries(it))?;
            match outcome
                .as_ref()
                .map_err(|it| *it)
                .and_then(|it| each.tally.gone(it, &advice.removes))
            {
                Ok(gone) => Some((position, gone)),
                Err(NoIr::Rejected) => Some((position, Vec::new())),
                Err(NoIr::Untried) => None,
            }
        });
        Verdict { gone: gone.collect(), edits: outcome.map(|it| it.edits).unwrap_or_default() }
    }

    /// Gives each remedy its true count in each loop, or drops it there if it gains nothing.
    pub fn accept<'a>(&mut self, verdicts: impl IntoIterator<Item = (&'a Trial, Verdict)>) {
        verdicts.into_iter().for_each(|(trial, verdict)| self.accept_one(trial, verdict));
        self.rank();
    }

    fn accept_one(&mut self, trial: &Trial, verdict: Verdict) {
        for (position, mut gone) in verdict.gone {
            let each = &mut self.loops[position];
            gone.retain(|&id| each.loads.iter().any(|load| load.id == id));
            for advice in each.remedies.iter_mut().filter(|it| trial.tries(it)) {
                advice.removes.clone_from(&gone);
                advice.edits.clone_from(&verdict.edits);
                advice.test = Some(Test::Compiler);
            }
            each.remedies.retain(|it| !it.removes.is_empty());
            each.sort_remedies();
        }
    }
}
