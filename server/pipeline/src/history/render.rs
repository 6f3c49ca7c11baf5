//! A history as text for a terminal, and as JSON. `docs/json.md` describes the fields.

use std::fmt::Write;

use memssa_document::markup::{Inline, plain, printable};
use memssa_source::SourceFrame;
use serde::Serialize;

use super::History;
use super::events::{Change, Event};
use super::follow::AccessHistory;

/// A longer name of a pass pushes only its own line to the right.
const WIDEST_PASS: usize = 32;

impl Event {
    /// Such as `GVNPass`, or `LoopFullUnrollPass or GVNPass`.
    pub fn passes(&self) -> String {
        let passes = self.author.others.iter().chain([&self.author.pass]);
        printable(&Vec::from_iter(passes.map(String::as_str)).join(" or "))
    }

    pub fn text(&self) -> String {
        plain(self.sentence())
    }

    pub(super) fn sentence(&self) -> Vec<Inline> {
        let mut text = self.text.clone();
        match self.copies {
            (_, 1) => {}
            (some, all) if some == all => text.insert(0, format!("all {all} copies: ").into()),
            (some, all) => text.insert(0, format!("{some} of {all} copies: ").into()),
        }
        text.extend(self.is_example.then(|| " (the first; the others are similar)".into()));
        text.extend(self.is_unsure.then(|| " (unsure: the accesses look alike)".into()));
        text
    }
}

#[derive(Serialize)]
struct Answer<'h> {
    version: u32,
    loads: Vec<Load<'h>>,
    notes: &'h [String],
}

#[derive(Serialize)]
struct Load<'h> {
    name: Option<&'h str>,
    function: &'h str,
    source: Option<&'h SourceFrame>,
    events: Vec<JsonEvent<'h>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct JsonEvent<'h> {
    pass: &'h str,
    other_passes: &'h [String],
    line: usize,
    change: Change,
    text: String,
    copies: usize,
    sure: bool,
}

impl History<'_> {
    /// `with_lines` adds the line of the log at which each event shows.
    pub fn to_text(&self, with_lines: bool) -> String {
        let mut out = String::new();
        for thread in &self.threads {
            out += if out.is_empty() { "" } else { "\n" };
            _ = writeln!(out, "{}", heading(thread));
            let passes = thread.events.iter().map(|it| it.passes().chars().count());
            let width = passes.filter(|&it| it <= WIDEST_PASS).max().unwrap_or_default();
            let digits = thread.events.iter().map(|it| self.line(it).to_string().len()).max();
            for event in &thread.events {
                if let Some(digits) = digits.filter(|_| with_lines) {
                    _ = write!(out, "  {:>digits$}", self.line(event));
                }
                _ = writeln!(out, "  {:width$}  {}", event.passes(), event.text());
            }
        }
        out
    }

    pub fn to_json(&self) -> String {
        let loads = self.threads.iter().map(|thread| Load {
            name: thread.name.as_deref(),
            function: &thread.function,
            source: thread.source.as_ref(),
            events: Vec::from_iter(thread.events.iter().map(|event| JsonEvent {
                pass: &event.author.pass,
                other_passes: &event.author.others,
                line: self.line(event),
                change: event.change,
                text: event.text(),
                copies: event.copies.0,
                sure: !event.is_unsure,
            })),
        });
        let answer = Answer { version: 1, loads: loads.collect(), notes: &self.notes };
        serde_json::to_string(&answer).expect("no key or value can fail to serialise")
    }

    /// Counted from 1.
    fn line(&self, event: &Event) -> usize {
        self.document.line_number(event.offset) + 1
    }
}

fn heading(thread: &AccessHistory) -> String {
    let place = thread.source.as_ref().map(|it| format!(" ({}:{})", it.place(), it.column));
    let place = place.unwrap_or_default();
    printable(&format!("{}{place} in `{}`", plain(thread.title.clone()), thread.function))
}
