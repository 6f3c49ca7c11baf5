//! Events: what happened to an access, in words, with the pass that did it.

use ir_grammar::{Kind, ValueId};
use memssa_document::markup::{Inline, code, compose};
use memssa_document::short_name;

use super::access_change::AccessChange;
use super::matching::Matching;
use super::missed::Opportunity;
use super::prose;
use super::timeline::{ChangedBy, Timeline};
use super::version::Version;

#[derive(Clone, Debug)]
pub struct Event {
    pub(super) change: Change,
    pub(super) author: ChangedBy,
    pub(super) text: Vec<Inline>,
    /// In the log: the access after the event, or else what stands in its place.
    pub offset: usize,
    /// Whether no access at `offset` carries it on.
    pub is_gone: bool,
    /// Whether it went with its whole function.
    pub(super) ends_function: bool,
    /// Whether another access fits as well as the one that was followed.
    pub(super) is_unsure: bool,
    /// Whether its words are those of the first of these copies, and the others' differ in details.
    pub(super) is_example: bool,
    /// To how many copies of the access it happened, and how many there were.
    pub(super) copies: (usize, usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Change {
    Appeared,
    Answer,
    Hoisted,
    Sunk,
    Copied,
    Merged,
    Rewritten,
    Removed,
    /// LICM or GVN could have acted, and did not.
    Left,
}

impl Event {
    pub(super) fn new(
        change: Change,
        author: ChangedBy,
        text: Vec<Inline>,
        offset: usize,
    ) -> Event {
        Event {
            change,
            author,
            text,
            offset,
            is_gone: false,
            ends_function: false,
            is_unsure: false,
            is_example: false,
            copies: (1, 1),
        }
    }
}

impl<'a> Timeline<'_, 'a> {
    /// For an access of the first version.
    pub(super) fn opening(&self, version: &Version<'a>, access: ValueId) -> Event {
        let author = ChangedBy { others: Vec::new(), ..self.author(version.dump.run) };
        Event::new(
            Change::Appeared,
            author,
            prose::state(version, access),
            version.position(access),
        )
    }

    /// For an access that has no origin in the version before.
    pub(super) fn arrival(&self, version: &Version<'a>, access: ValueId) -> Event {
        let author = self.author(version.dump.run);
        let is_inlined = author.pass.contains("Inliner");
        let text = prose::arrival(version, access, is_inlined);
        let change = if is_inlined { Change::Copied } else { Change::Appeared };
        Event::new(change, author, text, version.position(access))
    }

    pub(super) fn event(&self, matching: &Matching<'_, 'a>, old: ValueId) -> Option<Event> {
        let after = matching.new;
        let is_hollow =
            after.ir().instructions().all(|it| after.ir()[it].kind == Kind::Unreachable);
        if is_hollow && !self.log.runs[after.dump.run].names(self.symbol) {
            return Some(self.removal(after.dump.run));
        }
        let fate = AccessChange::of(matching, old, self.log.runs[after.dump.run].is_gvn())?;
        let change = match fate {
            AccessChange::Replaced(_) | AccessChange::Removed => Change::Removed,
            AccessChange::Merged(_) | AccessChange::Absorbed(_) => Change::Merged,
            AccessChange::Rewritten(_) => Change::Rewritten,
            AccessChange::Copied => Change::Copied,
            AccessChange::Hoisted(_) => Change::Hoisted,
            AccessChange::Sunk(_) => Change::Sunk,
            AccessChange::Answer(_) => Change::Answer,
        };
        let author = self.inference(matching, &fate).unwrap_or_else(|| self.author(after.dump.run));
        let merger = if let AccessChange::Merged(it) = fate { Some(it) } else { None };
        let successor = matching.heirs(old).next().or(merger);
        let replacement =
            matching.replacement(old).filter(|&it| matches!(after.ir()[it].kind, Kind::Load(_)));
        let offset = match successor.or_else(|| stand_in(matching, old)) {
            Some(instruction) => after.position(instruction),
            None => after.locate(after.ir().source.name).start,
        };
        let is_unsure = merger.is_none() && matching.is_unsure(old);
        Some(Event {
            is_gone: successor.or(replacement).is_none(),
            is_unsure,
            ..Event::new(change, author, prose::fate(matching, old, &fate), offset)
        })
    }

    /// The pass that computed `globals-aa`, or gave a callee its attributes. That may have no dump,
    /// and what it found shows in the next.
    fn inference(&self, matching: &Matching<'_, 'a>, fate: &AccessChange) -> Option<ChangedBy> {
        let AccessChange::Answer(difference) = fate else { return None };
        if difference.is_by_globals_aa {
            return Some(ChangedBy { pass: "GlobalsAA".to_owned(), others: Vec::new() });
        }
        let call = *difference.lost.first()?;
        if !prose::has_new_attributes(matching, call, matching.kept(call)?) {
            return None;
        }
        let ir = matching.old.ir();
        let callee = ir.global(ir.callee(call)?)?.name.text()?;
        let mut unseen = self.unseen(matching.new.dump.run).iter();
        let run = unseen.rfind(|it| it.names(callee) && it.pass.contains("FunctionAttrs"))?;
        Some(ChangedBy { pass: run.pass.to_owned(), others: Vec::new() })
    }

    /// For a run after which the function is as in `version`.
    pub(super) fn omission(
        &self,
        run: usize,
        version: &Version<'a>,
        load: ValueId,
    ) -> Option<Event> {
        let run = Some(&self.log.runs[run]).filter(|it| it.names(self.symbol))?;
        let opportunity = Opportunity::left_by(run, version, load)?;
        let text = prose::left(version, opportunity, &opportunity.hindrance(version, load)?);
        let author = ChangedBy { pass: run.pass.to_owned(), others: Vec::new() };
        Some(Event::new(Change::Left, author, text, version.position(load)))
    }

    /// For the accesses of the last version.
    pub(super) fn ending(&self, version: &Version<'a>) -> Option<Event> {
        self.deletion(version.dump).map(|run| self.removal(run))
    }

    /// The inliner drops a dead function's body, and later the function, without a dump of either.
    fn removal(&self, run: usize) -> Event {
        let text = compose("removed with {}", [code(short_name(self.symbol))]);
        let run = &self.log.runs[run];
        let offset = run.banner.range().start;
        Event {
            is_gone: true,
            ends_function: true,
            ..Event::new(Change::Removed, ChangedBy::up_to(run), text, offset)
        }
    }
}

/// Where to look for an access that is gone: at its replacement, or at the next instruction.
fn stand_in(matching: &Matching<'_, '_>, old: ValueId) -> Option<ValueId> {
    let replacement = matching.replacement(old).filter(|&it| matching.new.ir()[it].block.is_some());
    let below = matching.old.ir().instructions().skip_while(|&it| it != old);
    replacement.or_else(|| below.filter_map(|it| matching.kept(it)).next())
}
