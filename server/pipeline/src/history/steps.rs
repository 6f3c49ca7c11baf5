//! From an access in one dump to its nearest change, for an editor.

use ir_grammar::ValueId;
use memssa_document::markup::{Inline, compose};
use memssa_document::{Document, FunctionView, Markup};

use super::events::{Change, Event};
use super::log::Log;
use super::matching::Matching;
use super::timeline::Timeline;
use super::version::Version;

/// How many bytes of older versions a hover reads.
const HOVER_BUDGET: usize = 2 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Previous,
    Next,
}

/// Gives `work` the first version that equals the function at `offset`, and the access there.
pub(super) fn with_access<'a, T>(
    function: &FunctionView<'a>,
    instruction: ValueId,
    work: impl FnOnce(&Timeline<'_, 'a>, Version<'a>, ValueId) -> Option<T>,
) -> Option<T> {
    if !function.item.part().is_dump() {
        return None;
    }
    let log = Log::of(function.item.document);
    let timeline = Timeline::of(&log, function.item)?;
    let version = Version::new(timeline.earliest_like(timeline.dump(log.run_of(function.item)?)?));
    let position = function.ir().instructions().position(|it| it == instruction)?;
    let access = version.ir().instructions().nth(position).filter(|&it| version.is_access(it))?;
    work(&timeline, version, access)
}

/// The nearest event of the access on the line of `offset`, in a dump above or below that one.
pub fn nearest_change(document: &Document, offset: usize, direction: Direction) -> Option<Event> {
    let offset = document.nearest_code(offset);
    let function = document.function_at(offset)?;
    let start = function.item.range().start;
    with_access(&function, function.instruction_at(offset)?, |timeline, version, access| {
        match direction {
            Direction::Next => next_step(timeline, version, access, start),
            Direction::Previous => {
                let mut found = None;
                timeline.retrace(&version, access, |event, _| {
                    found = event.filter(|it| it.offset < start);
                    found.is_none()
                });
                found.or_else(|| timeline.original(&version, access))
            }
        }
    })
}

/// When nothing more happens to the access in its own function, it goes on in a caller.
fn next_step<'a>(
    timeline: &Timeline<'_, 'a>,
    version: Version<'a>,
    access: ValueId,
    start: usize,
) -> Option<Event> {
    let own = next_event(timeline, Version::new(version.dump), access);
    let mut inlinings = timeline.inlinings(&version, access);
    match own {
        None => inlinings.find(|it| it.offset > start),
        Some(event) if event.ends_function => inlinings.next().or(Some(event)),
        Some(event) => Some(event),
    }
}

fn next_event<'a>(
    timeline: &Timeline<'_, 'a>,
    mut version: Version<'a>,
    mut access: ValueId,
) -> Option<Event> {
    loop {
        let Some(next) = timeline.next_change(version.dump).map(Version::new) else {
            return timeline.ending(&version);
        };
        let matching = Matching::new(&version, &next);
        if let Some(event) = timeline.event(&matching, access) {
            return Some(event);
        }
        access = matching.kept(access)?;
        version = next;
    }
}

/// Adds nothing outside a log, or if nothing has happened to the access yet.
pub fn describe_last_change(function: &FunctionView<'_>, instruction: ValueId, text: &mut Markup) {
    let last = with_access(function, instruction, |timeline, version, access| {
        let (mut found, mut spent) = (None, 0);
        timeline.retrace(&version, access, |event, older| {
            let is_opening = older.is_none()
                && timeline.first().is_some_and(|first| {
                    event.as_ref().is_some_and(|it| first.definition.range().contains(&it.offset))
                });
            found = event.filter(|it| !(is_opening && it.change == Change::Appeared));
            spent += older.map_or(0, |(old, ..)| old.item.text().len());
            found.is_none() && spent < HOVER_BUDGET
        });
        found
    });
    if let Some(event) = last {
        let heading = vec![Inline::Strong("Last change".to_owned())];
        let pass = vec![Inline::Link { text: event.passes(), offset: event.offset }];
        text.paragraph(compose("{}, {}: {}.", [heading, pass, event.sentence()]));
    }
}
