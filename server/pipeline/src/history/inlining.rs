//! An access and its copy in a caller, which a timeline of one function does not connect.
//!
//! The inliner keeps each debug location, and adds that of the call. Nothing else tells a copy.

use ir_grammar::ValueId;
use memssa_document::markup::{code, compose};
use memssa_document::short_name;
use memssa_source::Frames;

use super::events::{Change, Event};
use super::matching::Matching;
use super::timeline::{Dump, Timeline};
use super::version::Version;

impl<'a> Timeline<'_, 'a> {
    /// Where a caller gets a copy of the access, at each run of the inliner after `version`.
    pub(super) fn inlinings(
        &self,
        version: &Version<'a>,
        access: ValueId,
    ) -> impl Iterator<Item = Event> {
        let later = version.dump.run + 1..self.log.runs.len();
        later.filter(|&run| self.log.runs[run].is_inliner()).filter_map(move |run| {
            let mut callers = self.log.definitions(run).filter_map(|it| Timeline::of(self.log, it));
            callers.find_map(|caller| {
                let (before, after) = caller.around_inlining(run, self)?;
                Some(caller.copy_of(version, access, &Version::new(before), &Version::new(after)))
            })
        })
    }

    /// The access of a callee that the inliner copied to make `copy`, in the dump before.
    pub(super) fn original(&self, version: &Version<'a>, copy: ValueId) -> Option<Event> {
        let run = version.dump.run;
        if !self.log.runs[run].is_inliner() {
            return None;
        }
        // Only a dump of the whole module has debug locations, and that has the callee too.
        let module = self.log.definitions(self.before(version.dump)?.run);
        module.filter_map(|it| Timeline::of(self.log, it)).find_map(|callee| {
            self.around_inlining(run, &callee)?;
            let old = Version::new(callee.before(version.dump)?);
            let access = old.accesses().find(|&it| is_copy(&old, it, version, copy))?;
            let text = compose("inlined from {}", [code(short_name(callee.symbol))]);
            Some(Event::new(Change::Copied, self.author(run), text, old.position(access)))
        })
    }

    /// This function before and after `run`, if that took a call to `callee` out of it.
    fn around_inlining(&self, run: usize, callee: &Self) -> Option<(Dump<'a>, Dump<'a>)> {
        if !self.log.runs[run].may_change(self.symbol) || self.symbol == callee.symbol {
            return None;
        }
        let after = self.dump(run)?;
        let before = self.before(after)?;
        let call = format!("{}(", callee.name);
        let calls = |dump: Dump<'_>| dump.definition.code().matches(&call).count();
        (calls(after) < calls(before)).then_some((before, after))
    }

    /// Without a copy to go to, the event is at the caller's name.
    fn copy_of(
        &self,
        callee: &Version<'a>,
        access: ValueId,
        before: &Version<'a>,
        after: &Version<'a>,
    ) -> Event {
        let matching = Matching::new(before, after);
        let is_old = |it| {
            matching
                .origin(it)
                .is_some_and(|old| before.marks[old].location == after.marks[it].location)
        };
        let copy = after.accesses().find(|&it| is_copy(callee, access, after, it) && !is_old(it));
        let (caller, author) = (code(short_name(self.symbol)), self.author(after.dump.run));
        if let Some(copy) = copy {
            let text = compose("inlined into {}", [caller]);
            return Event::new(Change::Copied, author, text, after.position(copy));
        }
        let text = compose(
            "its function is inlined into {}, where no debug location identifies a copy",
            [caller],
        );
        let offset = after.locate(after.ir().source.name).start;
        Event { is_gone: true, ..Event::new(Change::Copied, author, text, offset) }
    }
}

fn is_copy(callee: &Version<'_>, access: ValueId, caller: &Version<'_>, copy: ValueId) -> bool {
    if callee.marks[access].location.is_none()
        || callee.marks[access].operation != caller.marks[copy].operation
    {
        return false;
    }
    let (own, inlined) = (Frames::of(callee, access).0, Frames::of(caller, copy).0);
    !own.is_empty() && inlined.len() > own.len() && inlined.starts_with(&own)
}
