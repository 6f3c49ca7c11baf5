//! Answers already given, and the assumptions that end questions about cycles.
//!
//! A question that meets itself again, through a phi, is assumed to be "no alias". If the answer
//! then is "no alias", that is a proof by induction. If not, the answer is "may alias", and every
//! answer that leaned on the assumption is forgotten.
//!
//! A question and its mirror image share an entry, although the rules are not symmetric. That is
//! why LLVM's answers depend on the order of its questions.

use rustc_hash::FxHashMap;

use super::location::Extent;
use super::{AliasAnalysis, Answer, Iterations, Limit, Overlap, Rule};

/// The side with the lower id comes first.
type Key = (Extent, Extent, Iterations);

#[derive(Default)]
pub(super) struct Cache {
    entries: FxHashMap<Key, Entry>,
    /// The entries that lean on an assumption which is still open, oldest first.
    provisional: Vec<Key>,
    /// How often an open assumption, or what leans on one, was used.
    leanings: u32,
    /// How many questions have come here, whether their answers were known or not.
    asked: u64,
    depth: u32,
    steps_left: u32,
}

#[derive(Clone, Copy)]
struct Entry {
    answer: Answer,
    limit_hit: Option<Limit>,
    standing: Standing,
}

#[derive(Clone, Copy)]
enum Standing {
    Assumed { uses: u32 },
    Provisional,
    Final,
}

impl Cache {
    pub(super) fn clear(&mut self) {
        self.entries.clear();
        // Clearing takes time in the capacity, which one long search must not leave large.
        self.entries.shrink_to(256);
    }

    pub(super) fn refill(&mut self, steps: u32) {
        self.steps_left = steps;
    }

    pub(super) fn is_exhausted(&self, nesting: u32) -> bool {
        self.steps_left == 0 || self.depth + 1 >= nesting
    }

    fn recall(&mut self, key: &Key) -> Option<Entry> {
        let entry = self.entries.get_mut(key)?;
        if let Standing::Assumed { uses } = &mut entry.standing {
            *uses += 1;
        }
        self.leanings += u32::from(!matches!(entry.standing, Standing::Final));
        Some(*entry)
    }

    /// Ends the question that began when there were so many leanings and provisional entries.
    fn settle(&mut self, key: Key, mut entry: Entry, before: (u32, usize)) -> Answer {
        let standing = self.entries.get(&key).map(|assumption| assumption.standing);
        let uses = if let Some(Standing::Assumed { uses }) = standing { uses } else { 0 };
        self.leanings -= uses;
        if uses > 0 && !entry.answer.is_no() {
            entry.answer = Answer::MAY;
            for wrong in self.provisional.drain(before.1..) {
                self.entries.remove(&wrong);
            }
        }
        if self.leanings != before.0 && entry.answer.overlap != Overlap::May {
            entry.standing = Standing::Provisional;
            self.provisional.push(key);
        }
        self.entries.insert(key, entry);
        if self.depth == 0 {
            for proven in self.provisional.drain(..) {
                self.entries.entry(proven).and_modify(|entry| entry.standing = Standing::Final);
            }
            self.leanings = 0;
        }
        entry.answer
    }
}

impl AliasAnalysis<'_> {
    pub(super) fn cached(
        &mut self,
        first: Extent,
        second: Extent,
        at: Iterations,
        work_out: impl FnOnce(&mut Self) -> Answer,
    ) -> Answer {
        let is_mirrored = first.pointer > second.pointer;
        let key = if is_mirrored { (second, first, at) } else { (first, second, at) };
        let orient = |answer: Answer| if is_mirrored { answer.swapped() } else { answer };
        self.cache.asked += 1;
        let asked = self.cache.asked;
        if let Some(entry) = self.cache.recall(&key) {
            self.limit_hit = self.limit_hit.or(entry.limit_hit);
            return orient(entry.answer);
        }
        let standing = Standing::Assumed { uses: 0 };
        let answer = Answer::no(Rule::RecursivePhi);
        self.cache.entries.insert(key, Entry { answer, limit_hit: None, standing });
        let before = (self.cache.leanings, self.cache.provisional.len());
        let earlier_limit = self.limit_hit.take();
        self.cache.steps_left -= 1;
        self.cache.depth += 1;
        let answer = orient(work_out(self));
        self.cache.depth -= 1;
        let limit_hit = self.limit_hit.filter(|_| answer.overlap == Overlap::May);
        self.limit_hit = earlier_limit.or(limit_hit);
        // Constant offsets alone give the same from either side, and are quickly compared again.
        // A long run of stores to one array would fill the cache with millions of such pairs.
        if answer.is_no() && answer.rule == Rule::DisjointOffsets && self.cache.asked == asked {
            self.cache.entries.remove(&key);
            return orient(answer);
        }
        orient(self.cache.settle(
            key,
            Entry { answer, limit_hit, standing: Standing::Final },
            before,
        ))
    }
}
