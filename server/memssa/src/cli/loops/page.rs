//! The report as text, cut to what a person will read.

use std::io::{self, IsTerminal, Write};

use anstream::{AutoStream, ColorChoice};
use memssa_document::markup::is_bidirectional_control;
use memssa_explain::Report;

use super::snippet;
use super::snippet::file_name;

/// After this many rows of the screen, a loop without a patch gets only its heading.
const ROWS_OF_ENTRIES: usize = 50;
/// Few pages have room for more.
pub(super) const MOST_ENTRIES: usize = 10;
const MOST_HEADINGS: usize = 10;
/// The width at which a line is taken to wrap.
const COLUMNS: usize = 120;

/// Without `has_code` nothing that was asked about was analysed, so there is no all-clear.
pub(super) fn print(report: &Report, all: bool, has_code: bool) -> io::Result<()> {
    let stdout = io::stdout();
    let shows_source = stdout.is_terminal() || AutoStream::choice(&stdout) != ColorChoice::Never;
    let entries = report.entries(all, &file_name);
    let has_summary = has_code || !entries.is_empty();
    let (mut others, mut page, mut rows) = (Vec::new(), String::new(), 0);
    for entry in &entries {
        if !entry.is_explained || !all && rows >= ROWS_OF_ENTRIES && !entry.has_patch {
            others.push(&entry.heading);
            continue;
        }
        let text = if shows_source { snippet::render(entry) } else { entry.to_string() };
        let visible = anstream::adapter::strip_str(&text).to_string();
        rows += visible.lines().map(|it| it.chars().count() / COLUMNS + 1).sum::<usize>() + 1;
        page += &format!("{text}\n\n");
    }
    if !others.is_empty() {
        others.iter().take(MOST_HEADINGS).for_each(|it| page += &format!("{it}\n"));
        if others.len() > MOST_HEADINGS {
            page += &format!("and {} more. ", others.len() - MOST_HEADINGS);
        }
        page += "`--function NAME` gives the causes and remedies of one function.\n\n";
    }
    page.extend(has_summary.then(|| report.summary(all) + "\n"));
    page.extend(report.ranking(all).iter().chain(&report.conclusion).map(|it| format!("{it}\n")));
    page.extend(report.unanalysed.iter().map(|gap| format!("{gap}.\n")));
    write!(AutoStream::auto(stdout.lock()), "{}", page.replace(is_bidirectional_control, " "))
}
