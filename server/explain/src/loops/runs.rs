//! What a run of the user's program makes of a report's remedies.

use memssa_document::markup::{plain, printable};

use super::report::{Loop, Report};
use crate::{Change, Measured, Remedy, Test};

/// A loop of the source that takes a good share of the run.
pub struct HotLoop {
    pub function: String,
    /// Those that were recompiled and have edits. The narrowest promise is first.
    pub remedies: Vec<Remedy>,
    /// Its position in the report.
    position: usize,
    place: String,
}

pub enum RunVerdict {
    Kept(Measured),
    /// With the reason.
    Useless(String),
    /// The program did something else, so the condition does not hold.
    Harmful(String),
}

impl HotLoop {
    /// One line on a remedy, with its place and its condition.
    pub fn heading(&self, remedy: &Remedy) -> String {
        printable(&format!("{}: {}: {}", self.place, self.function, plain(remedy.title.clone())))
    }
}

impl Report {
    /// The hottest first, each once.
    pub fn hot_loops(&self) -> Vec<HotLoop> {
        let mut found: Vec<HotLoop> = Vec::new();
        for (position, each) in self.loops.iter().enumerate() {
            let Some(start) =
                each.source.as_ref().filter(|_| each.heat.is_hot() && each.has_accesses())
            else {
                continue;
            };
            if found.iter().any(|it| self.loops[it.position].source == each.source) {
                continue;
            }
            let copies = self.loops.iter().filter(|it| it.source == each.source);
            let remedies = copies.flat_map(|it| it.remedies.iter().chain(&it.doubted));
            let remedies = remedies.filter(|it| !it.edits.is_empty());
            let mut remedies = Vec::from_iter(remedies.cloned());
            remedies.sort_by_key(|it| !matches!(it.change, Change::Locals(_)));
            let function = start.function.clone().unwrap_or_else(|| each.function.clone());
            found.push(HotLoop { function, remedies, position, place: start.place() });
        }
        found
    }

    /// It holds for each loop that has this remedy.
    pub fn record(&mut self, hot: &HotLoop, remedy: &Remedy, verdict: RunVerdict) {
        let start = self.loops[hot.position].source.clone();
        let is_same = |it: &Remedy| it.change == remedy.change;
        let is_meant = |it: &&mut Loop| it.source == start || it.remedies.iter().any(is_same);
        for each in self.loops.iter_mut().filter(is_meant) {
            match &verdict {
                RunVerdict::Kept(measured) => {
                    for own in each.remedies.iter_mut().filter(|it| is_same(it)) {
                        (own.tested, own.measured) = (Some(Test::Run), Some(*measured));
                    }
                    each.sort_remedies();
                }
                RunVerdict::Useless(reason) | RunVerdict::Harmful(reason) => {
                    let is_harmful = matches!(verdict, RunVerdict::Harmful(_));
                    each.remedies.retain(|it| !is_same(it) && !is_harmful);
                    each.rejections.push(printable(&format!("if you {}, {reason}", remedy.edit())));
                }
            }
        }
    }
}
