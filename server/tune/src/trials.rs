//! Which of the hottest loops' remedies make the patch.

use memssa_explain::{HotLoop, Measured, Report, RunVerdict};
use memssa_toolchain::Error;

use crate::bench::{Bench, Outcome};
use crate::patch::Patch;

/// With the first build and that of all edits together, a session makes 14.
const MOST_TRIALS: usize = 12;
/// The share of the instructions or the memory accesses that an edit must save.
const LEAST_GAIN: f64 = 0.01;
/// The share by which the other count may rise.
const MOST_LOSS: f64 = 0.005;

pub struct Tuning {
    /// It is empty if no edit was kept.
    pub diff: Vec<u8>,
    /// Of all the kept edits together.
    pub measured: Option<Measured>,
    /// In sentences.
    pub conclusion: String,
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
    for hot in &hot_loops {
        for (position, remedy) in hot.remedies.iter().enumerate() {
            let neighbours = kept.iter().filter(|it| it.hot.function == hot.function);
            let neighbours = Vec::from_iter(neighbours.map(|it| &it.patch));
            let Some(patch) = Patch::of(remedy, bench.folder(), &neighbours) else { continue };
            if tried.len() == MOST_TRIALS
                || tried.contains(&&remedy.edits)
                || kept.iter().any(|it| it.patch.overlaps(&patch))
            {
                continue;
            }
            progress(tried.len(), &format!("trying an edit of {}", hot.function));
            tried.push(&remedy.edits);
            let verdict = match bench.attempt(patch.files())? {
                Outcome::Same(measured) if matters(measured) => {
                    kept.push(Kept { hot, remedy: position, patch, measured });
                    break;
                }
                Outcome::Same(measured) => RunVerdict::Useless(format!("it gives only {measured}")),
                Outcome::Unbuilt => RunVerdict::Useless("the build fails".to_owned()),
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
                    let reason = "it does not work together with a better edit".to_owned();
                    report.record(hot, &hot.remedies[remedy], RunVerdict::Useless(reason));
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
        None if !tried.is_empty() => "Nothing is worth changing: no edit both keeps the output and saves 1% of the run.".to_owned(),
        None if hot_loops.is_empty() => "Nothing is worth changing: no loop with stuck loads takes 1% of the run.".to_owned(),
        None => "Nothing is worth changing: no edit of the hot loops could be shown to be safe and to free a load.".to_owned(),
    };
    Ok(Tuning { diff, measured, conclusion })
}

fn matters(measured: Measured) -> bool {
    let [instructions, accesses] = measured.savings();
    instructions.max(accesses) >= LEAST_GAIN && instructions.min(accesses) >= -MOST_LOSS
}

fn gain(measured: Measured) -> f64 {
    measured.savings().iter().sum()
}
