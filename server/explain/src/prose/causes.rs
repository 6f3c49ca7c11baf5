//! A cause, told by its first writer.

use std::rc::Rc;

use ir_grammar::ValueId;
use memssa_analysis::explain::{Certainty, Reason};
use memssa_document::markup::{Inline, compose, plain, series, words};
use memssa_source::own_frame;
use rustc_hash::FxHashSet;

use super::Prose;
use super::nouns::sentence;
use crate::{Cause, Explanation};

impl Prose<'_, '_> {
    /// One writer of a cause for each place in the source. Unrolling and inlining make the others.
    fn distinct(&self, explanation: &Explanation, cause: &Cause) -> Rc<[ValueId]> {
        let find = || {
            let mut seen = FxHashSet::default();
            let is_new = |&writer: &ValueId| {
                own_frame(self.function, writer)
                    .is_none_or(|it| seen.insert((it.file, it.line, it.column)))
            };
            cause.instructions(&explanation.writers).filter(is_new).collect()
        };
        // The loads of one loop mostly have the same writers.
        let writers = cause.writers.iter().map(|&position| &explanation.writers[position]);
        let key = Vec::from_iter(writers.map(|it| (it.instruction, it.alike.is_some())));
        let mut last = self.last_cause.borrow_mut();
        last.take_if(|it| it.0 != key);
        last.get_or_insert_with(|| (key, find())).1.clone()
    }

    /// Such as "The store to `p[i]` (a.c:4), and 3 more: `p` may point into `g`."
    pub fn cause(&self, explanation: &Explanation, cause: &Cause) -> Vec<Inline> {
        let writers = self.distinct(explanation, cause);
        let (first, reader) = (&explanation.writers[cause.writers[0]], explanation.instruction);
        let is_one = match writers[1..] {
            [second] => self.action(second) == self.action(first.instruction),
            ref others => others.is_empty(),
        };
        let subject = match writers[1..] {
            [] => self.cite(first.instruction),
            [second] if is_one => {
                let mut both = [first.instruction, second];
                both.sort_by_key(|&it| self.function.ir().source.values[it].span);
                let mut places = Vec::from(both.map(|it| self.place(it)));
                places.dedup_by_key(|place| plain(place.clone()));
                compose("{} ({})", [self.action(first.instruction), series(places, "and")])
            }
            ref others => {
                let more = self.all_writers(explanation, format!("{} more", others.len()));
                compose("{}, and {} like it", [self.cite(first.instruction), more])
            }
        };
        let mut text = match first.derivation.reason {
            Reason::Overwrites(Certainty::Must) if is_one => {
                sentence(compose("{} writes it", [subject]))
            }
            _ => sentence(compose(
                "{}: {}",
                [subject, self.clause(first, first.instruction, reader)],
            )),
        };
        text.extend(
            self.lacking(first.instruction, reader)
                .filter(|_| !first.derivation.reason.is_real())
                .unwrap_or_default(),
        );
        text
    }

    /// A few words, such as "the store to `p[i]`, and 3 more".
    pub fn cause_title(&self, explanation: &Explanation, cause: &Cause) -> Vec<Inline> {
        let action = self.action(explanation.writers[cause.writers[0]].instruction);
        match cause.writers.len() - 1 {
            0 => action,
            more => compose("{}, and {}", [action, words(format!("{more} more"))]),
        }
    }

    /// Words that an editor links to its list of the writers.
    pub(super) fn all_writers(&self, explanation: &Explanation, text: String) -> Vec<Inline> {
        vec![Inline::Writers { text, offset: self.function.access_range(explanation.access).start }]
    }
}
