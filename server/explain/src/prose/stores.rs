//! The first sentences on a store, a memset or a copy: whether it can go, and what keeps it.

use ir_grammar::{Kind, ValueId};
use memssa_analysis::alias::Rule;
use memssa_analysis::explain::{LoopStore, Removal, Shortening, is_write};
use memssa_analysis::motion::{Obstacle, Refusal};
use memssa_analysis::semantics::surely_frees;
use memssa_document::markup::{Inline, compose, plain, series, words};

use super::Prose;
use super::nouns::sentence;
use super::obstacles::{ground, obstacle_words};

/// The places that are named for one verdict.
const MOST_PLACES: usize = 3;

/// How an instruction ends what a write has left in memory.
#[derive(Clone, Copy, PartialEq, Eq)]
enum End {
    Overwrite,
    Lifetime,
    Free,
    Exit,
    Unreachable,
}

impl Prose<'_, '_> {
    pub(super) fn write_verdict(
        &self,
        write: ValueId,
        removal: &Removal,
        in_loop: Option<LoopStore>,
    ) -> Vec<Inline> {
        let Removal::Kept { refusal: keeper, .. } = *removal else {
            return self.removal(write, removal, self.cite(write));
        };
        let Some(in_loop) = in_loop else { return self.removal(write, removal, self.cite(write)) };
        let mut text = self.store_in_loop(write, in_loop);
        if in_loop.refusal != Some(keeper) {
            text.extend([words(" "), self.removal(write, removal, words("it"))].concat());
        }
        text
    }

    pub(crate) fn store_in_loop(&self, store: ValueId, in_loop: LoopStore) -> Vec<Inline> {
        let (subject, the_loop) = (self.cite(store), self.the_loop(in_loop.id));
        sentence(match in_loop.refusal {
            Some(refusal) => compose(
                "{} {} {}, since {}",
                [subject, strong("stays in"), the_loop, self.holder(store, refusal)],
            ),
            None => compose("{} {} {}", [subject, strong("can leave"), the_loop]),
        })
    }

    pub(crate) fn removal(
        &self,
        write: ValueId,
        removal: &Removal,
        subject: Vec<Inline>,
    ) -> Vec<Inline> {
        let (verdict, cause, remark) = match *removal {
            Removal::Dead { ref by, escape, mistaken } => {
                let mut cause = self.ends(by);
                if let Some(escape) = escape {
                    cause.extend(compose(
                        ", and the object escapes only at {}",
                        [self.place(escape)],
                    ));
                }
                let remark = mistaken.map(|(reader, rule)| self.mistaken_reader(reader, rule));
                ("dead", cause, remark)
            }
            Removal::Redundant { ref by } => ("redundant", self.sources(by), None),
            Removal::Kept { refusal, ref shortening } => {
                let remark = shortening.as_ref().map(|Shortening { kept, .. }| {
                    let (first, last) = (kept.start, kept.end - 1);
                    words(format!("It can be shortened to bytes {first} to {last}"))
                });
                ("kept", self.keeper(write, refusal, "it"), remark)
            }
        };
        let mut text = sentence(compose("{} is {}: {}", [subject, strong(verdict), cause]));
        text.extend(remark.into_iter().flat_map(|it| [words(" "), sentence(it)].concat()));
        text
    }

    /// Why a write can go, as a clause. `None` if it cannot.
    pub fn cause_of_removal(&self, removal: &Removal) -> Option<Vec<Inline>> {
        match removal {
            Removal::Dead { by, .. } => Some(self.ends(by)),
            Removal::Redundant { by } => Some(self.sources(by)),
            Removal::Kept { .. } => None,
        }
    }

    fn end(&self, instruction: ValueId) -> End {
        let ir = self.function.ir();
        match ir[instruction].kind {
            Kind::Unreachable => End::Unreachable,
            Kind::Call(_) if !is_write(ir, instruction) => match ir.intrinsic(instruction) {
                Some(name) if name.starts_with("lifetime.") => End::Lifetime,
                _ if surely_frees(ir, instruction) => End::Free,
                _ => End::Overwrite,
            },
            ref kind if kind.is_terminator() => End::Exit,
            _ => End::Overwrite,
        }
    }

    fn ends(&self, by: &[ValueId]) -> Vec<Inline> {
        let clauses = [
            (End::Overwrite, "it is overwritten ({})"),
            (End::Lifetime, "its object's life ends ({})"),
            (End::Free, "its object is freed ({})"),
            (End::Exit, "its object dies with the function ({})"),
            (End::Unreachable, "`unreachable` ({})"),
        ];
        let clauses = Vec::from_iter(clauses.into_iter().filter_map(|(end, template)| {
            let found = Vec::from_iter(by.iter().copied().filter(|&it| self.end(it) == end));
            (!found.is_empty()).then(|| compose(template, [self.places(&found)]))
        }));
        if clauses.is_empty() {
            return words("it writes no byte");
        }
        compose("nothing reads it before {}", [series(clauses, "or")])
    }

    fn sources(&self, by: &[ValueId]) -> Vec<Inline> {
        match *by {
            [load] if matches!(self.function.ir()[load].kind, Kind::Load(_)) => compose(
                "it writes back what {} read, and nothing changes that in between",
                [self.cite(load)],
            ),
            [source] => compose("{} has put these bytes there already", [self.cite(source)]),
            _ => compose("these bytes are there already on every path ({})", [self.places(by)]),
        }
    }

    pub(super) fn places(&self, instructions: &[ValueId]) -> Vec<Inline> {
        let named = instructions.iter().take(MOST_PLACES);
        let mut places = Vec::from_iter(named.map(|&it| self.place(it)));
        places.dedup_by(|a, b| plain(a.clone()) == plain(b.clone()));
        places.extend((instructions.len() > MOST_PLACES).then(|| words("…")));
        places.join(&Inline::from(", "))
    }

    fn mistaken_reader(&self, reader: ValueId, rule: Rule) -> Vec<Inline> {
        let lack = match rule {
            Rule::CalleeBody => words("It does not look inside the callee"),
            _ => self.lack(reader, rule, &[]),
        };
        compose("LLVM takes {} for a reader, though it is none. {}", [self.cite(reader), lack])
    }

    /// What holds a store in its loop. That need not see the stored value, only its place.
    pub(crate) fn holder(&self, store: ValueId, refusal: Refusal) -> Vec<Inline> {
        self.keeper(store, refusal, "its memory")
    }

    /// Such as "the load of `a[i]` (f.c:4) may read it".
    fn keeper(&self, write: ValueId, refusal: Refusal, what: &str) -> Vec<Inline> {
        let what = words(what);
        let Refusal { obstacle, blocker } = refusal;
        let who = if blocker == write { words("it") } else { self.cite(blocker) };
        let is_return = self.function.ir()[blocker].kind == Kind::Return;
        match obstacle {
            Obstacle::Reads(Rule::SamePointer | Rule::SameOffset | Rule::OverlappingOffsets) => {
                compose("{} reads {}", [who, what])
            }
            Obstacle::Reads(Rule::Captured { by, .. }) if by != blocker => {
                compose("{} may read {}, as the object escapes at {}", [who, what, self.place(by)])
            }
            Obstacle::Reads(Rule::Captured { .. } | Rule::PassedToCall(_)) => {
                compose("{} may read {} through an argument", [who, what])
            }
            Obstacle::Reads(Rule::Reachable(_) | Rule::ReadByCall) => {
                compose("{} may read {}", [who, what])
            }
            Obstacle::Reads(Rule::Synchronises) => {
                compose("{} may let another thread read {}, which LLVM ignores", [who, what])
            }
            Obstacle::Reads(rule) => {
                compose("{} may read {} ({})", [who, what, vec![ground(rule)]])
            }
            Obstacle::Returns if is_return => compose(
                "the function returns ({}), and its caller may read it",
                [self.place(blocker)],
            ),
            Obstacle::Returns => compose(
                "the function unwinds ({}), and its caller may read it",
                [self.place(blocker)],
            ),
            _ => compose("{} {}", [who, obstacle_words(obstacle)]),
        }
    }
}

pub(super) fn strong(text: &str) -> Vec<Inline> {
    vec![Inline::Strong(text.to_owned())]
}
