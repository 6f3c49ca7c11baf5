//! Which of the hottest loops' remedies make the patch.

use std::iter::repeat;
use std::ptr;

use memssa_explain::{HotLoop, Measured, Remedy, Report, RunVerdict};
use memssa_toolchain::Error;

use crate::bench::{Bench, Outcome};
use crate::patch::Patch;

/// With the first build and that of all edits together, a session makes 14.
const MOST_TRIALS: usize = 12;
/// The share of the instructions or the memory accesses that an edit must save.
const LEAST_GAIN: f64 = 0.01;
/// The other count may rise by this much of that.
const MOST_LOSS: f64 = 0.25;

const BEATEN: &str = "it rules out another edit, which gains as much or more";

pub struct Tuning {
    /// It is empty if no edit was kept.
    pub diff: Vec<u8>,
    /// Of all the kept edits together.
    pub measured: Option<Measured>,
    /// In sentences.
    pub conclusion: String,
}

/// Each gets the trials that those before it leave over.
#[derive(Clone, Copy, PartialEq)]
enum Round {
    /// One edit for each loop.
    First,
    /// In place of that, one that frees an access which it leaves.
    Wider,
    /// These are measured, and never kept.
    Doubted,
}

impl Round {
    /// `kept` is what the remedy's loop has so far.
    fn tries(self, remedy: &Remedy, kept: Option<&Remedy>) -> bool {
        match (self, remedy.doubt(), kept) {
            (Round::First, None, None) | (Round::Doubted, Some(_), None) => true,
            (Round::Wider, None, Some(kept)) => {
                remedy.accesses().any(|access| kept.accesses().all(|it| it != access))
            }
            _ => false,
        }
    }
}

struct Kept<'a> {
    hot: &'a HotLoop,
    /// A position among its remedies.
    remedy: usize,
    patch: Patch,
    measured: Measured,
}

/// Tells the report what became of each remedy. `progress` is given the number of trials so far.
pub fn tune(
    bench: &mut Bench,
    report: &mut Report,
    progress: &dyn Fn(usize, &str),
) -> Result<Tuning, Error> {
    let hot_loops = report.hot_loops();
    let (mut kept, mut tried): (Vec<Kept<'_>>, _) = (Vec::new(), Vec::new());
    let rounds = [Round::First, Round::Wider, Round::Doubted];
    for (round, hot) in rounds.into_iter().flat_map(|it| repeat(it).zip(&hot_loops)) {
        let own = kept.iter().find(|it| ptr::eq(it.hot, hot)).map(|it| &hot.remedies[it.remedy]);
        for (position, remedy) in
            hot.remedies.iter().enumerate().filter(|it| round.tries(it.1, own))
        {
            if tried.len() == MOST_TRIALS || tried.contains(&&remedy.edits) {
                continue;
            }
            let Some(alone) = Patch::of(remedy, bench.folder(), &[]) else { continue };
            // Loops of one nest compete for the same text.
            let is_rival = |it: &Kept<'_>| ptr::eq(it.hot, hot) || it.patch.overlaps(&alone);
            let (rivals, others): (Vec<_>, Vec<_>) = kept.iter().partition(|it| is_rival(it));
            if round == Round::Doubted && !rivals.is_empty() {
                continue;
            }
            let neighbours = others.iter().filter(|it| it.hot.function == hot.function);
            let neighbours = Vec::from_iter(neighbours.map(|it| &it.patch));
            let Some(patch) = Patch::of(remedy, bench.folder(), &neighbours) else { continue };
            let to_beat: f64 = rivals.iter().map(|it| gain(it.measured)).sum();
            progress(tried.len(), &format!("trying an edit of {}", hot.function));
            tried.push(&remedy.edits);
            let verdict = match bench.attempt(patch.files())? {
                Outcome::Same(measured) if matters(measured) => {
                    if let Some(doubt) = remedy.doubt() {
                        let reason = format!("it gives {measured}, but {doubt}");
                        report.record(hot, remedy, RunVerdict::Useless(reason));
                        break;
                    }
                    if to_beat > 0.0 && gain(measured) < to_beat + LEAST_GAIN {
                        report.record(hot, remedy, RunVerdict::Useless(BEATEN.to_owned()));
                        continue;
                    }
                    for Kept { hot, remedy, .. } in kept.extract_if(.., |it| is_rival(it)) {
                        report.record(
                            hot,
                            &hot.remedies[remedy],
                            RunVerdict::Useless(BEATEN.to_owned()),
                        );
                    }
                    kept.push(Kept { hot, remedy: position, patch, measured });
                    break;
                }
                Outcome::Same(measured) => {
                    RunVerdict::Useless(format!("it gains too little: {measured}"))
                }
                Outcome::Unbuilt => RunVerdict::Useless("the build fails".to_owned()),
                // The narrower promise has held.
                Outcome::Differs(how) if round == Round::Wider => RunVerdict::Useless(how),
                Outcome::Differs(how) => RunVerdict::Harmful(how),
            };
            let is_harmful = matches!(verdict, RunVerdict::Harmful(_));
            report.record(hot, remedy, verdict);
            // The loop's other remedies promise no less.
            if is_harmful {
                break;
            }
        }
    }
    let mut measured = kept.first().map(|it| it.measured);
    if kept.len() > 1 {
        progress(tried.len(), "measuring the edits together");
        let best = (0..kept.len())
            .max_by(|&a, &b| gain(kept[a].measured).total_cmp(&gain(kept[b].measured)));
        let best = best.expect("there are several");
        match bench.attempt(Patch::join(kept.iter().map(|it| &it.patch)).files())? {
            Outcome::Same(all) if matters(all) && gain(all) >= gain(kept[best].measured) => {
                measured = Some(all)
            }
            Outcome::Same(_) | Outcome::Differs(_) | Outcome::Unbuilt => {
                let best = kept.remove(best);
                for Kept { hot, remedy, .. } in kept.drain(..) {
                    report.record(
                        hot,
                        &hot.remedies[remedy],
                        RunVerdict::Useless(BEATEN.to_owned()),
                    );
                }
                measured = Some(best.measured);
                kept.push(best);
            }
        }
    }
    let mut diff = String::new();
    for &Kept { hot, remedy, measured, .. } in &kept {
        report.record(hot, &hot.remedies[remedy], RunVerdict::Kept(measured));
        diff += &format!("# {}\n#   {measured}\n", hot.heading(&hot.remedies[remedy]));
    }
    let mut diff = diff.into_bytes();
    diff.extend(Patch::join(kept.iter().map(|it| &it.patch)).diff(bench.folder()));
    let conclusion = match measured {
        Some(measured) => {
            let judge = if bench.has_check() { "The check passes" } else { "The output is the same" };
            format!(
                "The patch gives {measured}.\n{judge}, which is evidence and no proof: see that each edit's condition holds."
            )
        }
        None if !tried.is_empty() => "Nothing is worth changing: no edit is safe, keeps the output and saves 1% of the run.".to_owned(),
        None if hot_loops.is_empty() => "Nothing is worth changing: no loop with stuck loads takes 1% of the run.".to_owned(),
        None => "Nothing is worth changing: no safe edit is known that takes a load or a store out of a hot loop.".to_owned(),
    };
    Ok(Tuning { diff, measured, conclusion })
}

fn matters(measured: Measured) -> bool {
    let [instructions, accesses] = measured.savings();
    let gain = instructions.max(accesses);
    gain >= LEAST_GAIN && instructions.min(accesses) >= -MOST_LOSS * gain
}

fn gain(measured: Measured) -> f64 {
    measured.savings().iter().sum()
}
