//! Following accesses from version to version. Only two versions are held at a time.

use ir_grammar::{Kind, ValueId};
use memssa_analysis::semantics::base_and_offset;
use memssa_document::markup::{Inline, plain};
use memssa_document::short_name;
use memssa_explain::Prose;
use memssa_source::{Frames, SourceFrame, access_name};
use rustc_hash::FxHashSet;

use super::events::{Change, Event};
use super::matching::Matching;
use super::timeline::Timeline;
use super::version::Version;

/// Of more different events of one kind in one pass, the first stands for all.
const MOST_VARIANTS: usize = 2;

/// One access and all its copies, within one function.
#[derive(Default)]
pub(super) struct AccessHistory {
    pub(super) function: String,
    pub(super) title: Vec<Inline>,
    pub(super) name: Option<String>,
    pub(super) source: Option<SourceFrame>,
    pub(super) is_load: bool,
    /// Whether it only ever touches an `alloca`, as each use of a variable does before SROA.
    is_local: bool,
    pub(super) events: Vec<Event>,
    /// Its copies in the current version.
    live: Vec<ValueId>,
}

impl AccessHistory {
    pub(super) fn new(
        timeline: &Timeline<'_, '_>,
        version: &Version<'_>,
        access: ValueId,
    ) -> AccessHistory {
        let mut thread = AccessHistory {
            function: short_name(timeline.symbol),
            is_load: matches!(version.ir()[access].kind, Kind::Load(_)),
            is_local: is_local(version, access),
            live: vec![access],
            ..AccessHistory::default()
        };
        thread.christen(version, access);
        thread
    }

    /// Whether it was a variable's access that went when the variable became a value.
    pub(super) fn is_promoted(&self) -> bool {
        let last = self.events.last().map_or("", |it| it.author.pass.as_str());
        self.is_local && self.live.is_empty() && matches!(last, "SROAPass" | "SROA" | "PromotePass")
    }

    /// Takes a name from this version. One with a debug location gives the best.
    fn christen(&mut self, version: &Version<'_>, access: ValueId) {
        let source = Frames::of(version, access).own().cloned();
        if source.is_none() && !self.title.is_empty() {
            return;
        }
        let (prose, name) = (Prose::new(version), access_name(version, access));
        self.title = match self.is_load {
            true => prose.memory(access, name.as_ref()),
            false => prose.action(access),
        };
        self.name = name.map(|it| it.expression);
        self.source = source;
    }

    /// Before SROA, and while a callee's pointers are still arguments, names say less.
    fn wants_name(&self) -> bool {
        self.source.is_none() || self.name.as_ref().is_none_or(|it| it.contains('…'))
    }

    /// Equal events of several copies become one, and so do many of one kind.
    fn record(&mut self, events: impl Iterator<Item = Event>) {
        let (start, events) = (self.events.len(), Vec::from_iter(events));
        let texts =
            FxHashSet::from_iter(events.iter().map(|it| (it.change, plain(it.text.clone()))));
        for event in events {
            let text = plain(event.text.clone());
            let is_common = texts.iter().filter(|it| it.0 == event.change).count() > MOST_VARIANTS;
            let is_like = |it: &&mut Event| {
                it.change == event.change && (is_common || plain(it.text.clone()) == text)
            };
            match self.events[start..].iter_mut().find(is_like) {
                Some(same) => {
                    same.is_example = is_common;
                    same.copies.0 += 1;
                    same.is_unsure |= event.is_unsure;
                }
                None => self.events.push(Event { copies: (1, self.live.len()), ..event }),
            }
        }
    }
}

fn is_local(version: &Version<'_>, access: ValueId) -> bool {
    let ir = version.ir();
    let base = ir.pointer_operand(access).map(|it| base_and_offset(ir, it).0);
    base.is_some_and(|it| matches!(ir[it].kind, Kind::Alloca { .. }))
}

impl<'a> Timeline<'_, 'a> {
    /// A thread for each access that `is_wanted`, from the version in which it appears.
    pub(super) fn follow_all(
        &self,
        is_wanted: impl Fn(&Version<'a>, ValueId) -> bool,
    ) -> Vec<AccessHistory> {
        let Some(first) = self.first().map(Version::new) else { return Vec::new() };
        let wanted = Vec::from_iter(first.accesses().filter(|&it| is_wanted(&first, it)));
        first.prepare(&wanted);
        let mut threads = Vec::from_iter(wanted.into_iter().map(|access| AccessHistory {
            events: vec![self.opening(&first, access)],
            ..AccessHistory::new(self, &first, access)
        }));
        self.follow(first, &mut threads, is_wanted);
        threads
    }

    /// Leads `threads` from `version` to the end of the log, and adds those that start on the way.
    pub(super) fn follow(
        &self,
        mut version: Version<'a>,
        threads: &mut Vec<AccessHistory>,
        is_wanted: impl Fn(&Version<'a>, ValueId) -> bool,
    ) {
        loop {
            let next = self.next_change(version.dump).map(Version::new);
            let end = next.as_ref().map_or(self.log.runs.len(), |it| it.dump.run);
            for thread in threads.iter_mut() {
                self.add_omissions(thread, &version, end);
            }
            let Some(next) = next else { break };
            let matching = Matching::new(&version, &next);
            let live =
                threads.iter().flat_map(|it| &it.live).filter(|&&it| !matching.is_displaced(it));
            let (old, new): (Vec<_>, Vec<_>) =
                live.filter_map(|&it| Some((it, matching.kept(it)?))).unzip();
            version.prepare(&old);
            next.prepare(&new);
            threads.iter_mut().for_each(|thread| self.advance(thread, &matching));
            let followed = FxHashSet::from_iter(threads.iter().flat_map(|it| &it.live).copied());
            for access in next.accesses().filter(|it| !followed.contains(it)) {
                let has_moved_here = matching
                    .origin(access)
                    .is_none_or(|old| version.marks[old].location != next.marks[access].location);
                if has_moved_here && is_wanted(&next, access) {
                    let events = vec![self.arrival(&next, access)];
                    threads
                        .push(AccessHistory { events, ..AccessHistory::new(self, &next, access) });
                }
            }
            version = next;
        }
        if let Some(ending) = self.ending(&version) {
            let living = threads.iter_mut().filter(|it| !it.live.is_empty());
            living.for_each(|thread| thread.events.push(ending.clone()));
        }
    }

    fn advance(&self, thread: &mut AccessHistory, matching: &Matching<'_, 'a>) {
        let live = thread.live.clone();
        let known = thread.events.len();
        thread.record(live.iter().filter_map(|&old| self.event(matching, old)));
        let mut seen = FxHashSet::default();
        let heirs = live.iter().flat_map(|&old| matching.heirs(old));
        thread.live = heirs.filter(|&it| seen.insert(it)).collect();
        if let Some(&access) = thread.live.first() {
            thread.is_local &= is_local(matching.new, access);
            let has_changed = thread.events.len() > known || matching.is_displaced(live[0]);
            if has_changed && thread.wants_name() {
                thread.christen(matching.new, access);
            }
        }
    }

    /// For the runs from the version's own up to `end`. A pass that runs again says nothing new.
    pub(super) fn add_omissions(
        &self,
        thread: &mut AccessHistory,
        version: &Version<'a>,
        end: usize,
    ) {
        let live = thread.live.clone();
        for run in (version.dump.run..end).filter(|_| !live.is_empty()) {
            let mut events =
                Vec::from_iter(live.iter().filter_map(|&it| self.omission(run, version, it)));
            events.retain(|event| {
                let mut told = thread.events.iter().filter(|it| it.change == Change::Left);
                !told.any(|it| plain(it.text.clone()) == plain(event.text.clone()))
            });
            thread.record(events.into_iter());
        }
    }

    /// The events that led to an access of `version`, the latest first, for as long as `visit` says
    /// to go on. It is also given each older version with the access as it was there, and the run
    /// at which that version ended.
    pub(super) fn retrace(
        &self,
        version: &Version<'a>,
        mut access: ValueId,
        mut visit: impl FnMut(Option<Event>, Option<(&Version<'a>, ValueId, usize)>) -> bool,
    ) {
        let mut held = None;
        loop {
            let new = held.as_ref().unwrap_or(version);
            let Some(old) = self.before(new.dump).map(|it| Version::new(self.earliest_like(it)))
            else {
                visit(Some(self.opening(new, access)), None);
                return;
            };
            let matching = Matching::new(&old, new);
            let Some(origin) = matching.origin(access) else {
                visit(Some(self.arrival(new, access)), None);
                return;
            };
            let event = self.event(&matching, origin);
            let event = event.map(|it| Event { offset: new.position(access), ..it });
            if !visit(event, Some((&old, origin, new.dump.run))) {
                return;
            }
            (access, held) = (origin, Some(old));
        }
    }

    /// The whole thread of one access: its past, and the future of it and its copies.
    pub(super) fn follow_one(&self, version: Version<'a>, access: ValueId) -> AccessHistory {
        let mut thread = AccessHistory::new(self, &version, access);
        let mut past: Vec<Event> = Vec::new();
        self.retrace(&version, access, |event, older| {
            past.extend(event);
            if let Some((old, origin, end)) = older {
                let mut then = AccessHistory { live: vec![origin], ..AccessHistory::default() };
                self.add_omissions(&mut then, old, end);
                past.extend(then.events.into_iter().rev());
                if thread.wants_name() {
                    thread.christen(old, origin);
                }
            }
            true
        });
        for event in past.into_iter().rev() {
            let is_like = |it: &Event| plain(it.text.clone()) == plain(event.text.clone());
            if event.change != Change::Left || !thread.events.iter().any(is_like) {
                thread.events.push(event);
            }
        }
        let mut threads = vec![thread];
        self.follow(version, &mut threads, |_, _| false);
        threads.swap_remove(0)
    }
}
