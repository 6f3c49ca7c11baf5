//! Functions with their annotations, as `opt` prints them or as JSON.

mod json;
mod text;

use std::io::{self, Write};

use ir_grammar::{BannerKind, ItemKind};
use memssa_analysis::mssa::Mode;
use memssa_document::{
    ChunkKey, ChunkReport, Diagnostic, Document, FunctionView, ItemRef, contain,
};
use rayon::prelude::*;

pub(crate) use self::text::annotation_place;

/// So many functions are printed in parallel before any is written.
const BATCH: usize = 1024;

#[derive(Clone, Debug, Default)]
pub struct PrintOptions {
    /// Only the functions that this name selects: see [`Document::has_function`].
    pub function: Option<String>,
    pub mode: PrintMode,
    pub format: PrintFormat,
}

/// Which of `opt`'s printers to match.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum PrintMode {
    /// `print<memoryssa>`
    #[default]
    Optimized,
    /// `print<memoryssa><no-ensure-optimized-uses>`
    Unoptimized,
    /// `print<memoryssa-walker>`
    Walker,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum PrintFormat {
    #[default]
    Text,
    Json,
}

/// Prints the definitions in order, on all cores. Returns what is wrong with their text.
pub fn print(
    document: &Document,
    options: &PrintOptions,
    out: &mut dyn Write,
) -> io::Result<Vec<Diagnostic>> {
    let mode = match options.mode {
        PrintMode::Optimized => Mode::Optimized,
        PrintMode::Unoptimized => Mode::Unoptimized,
        PrintMode::Walker => Mode::Walker,
    };
    let (render, [opening, separator, closing]): (fn(&FunctionView<'_>, Mode) -> String, _) =
        match options.format {
            PrintFormat::Text => (text::render, ["", "", ""]),
            PrintFormat::Json => (json::render, json::FRAME),
        };
    let definitions: Vec<_> = document.definitions_named(options.function.as_deref()).collect();
    let mut reports = Vec::new();
    let (mut gap, mut last_heading) = ("", None);
    out.write_all(opening.as_bytes())?;
    for batch in definitions.chunks(BATCH) {
        let print = |&definition: &ItemRef<'_>| {
            contain(|| {
                let function = FunctionView::transient(definition);
                (render(&function, mode), ChunkReport::of_text(&function))
            })
        };
        let printed: Vec<_> = batch.par_iter().with_max_len(4).map(print).collect();
        for (&definition, printed) in batch.iter().zip(printed) {
            let Some((text, report)) = printed else {
                reports.push((definition.slot.key, ChunkReport::of_failure(definition)));
                continue;
            };
            if let Some((heading, _)) = heading(definition)
                && options.format == PrintFormat::Text
                && last_heading.replace(heading.slot.key) != Some(heading.slot.key)
            {
                let line = heading.text().lines().next().unwrap_or_default();
                writeln!(out, "{}", line.trim_start_matches('\u{feff}').trim())?;
            }
            write!(out, "{}{text}", std::mem::replace(&mut gap, separator))?;
            reports.push((definition.slot.key, report));
        }
    }
    if options.function.is_none() {
        reports.extend(heading_reports(document));
        reports.sort_by_key(|(key, _)| *key);
    }
    out.write_all(closing.as_bytes())?;
    Ok(document.gather(reports.iter().map(|(key, report)| (*key, report))))
}

/// These say why a part has no function to print.
fn heading_reports(document: &Document) -> impl Iterator<Item = (ChunkKey, ChunkReport)> {
    let firsts =
        document.slots_in(0..document.len()).filter_map(|(_, slot)| document.items_of(slot).next());
    firsts
        .filter(|item| matches!(item.kind(), ItemKind::Banner | ItemKind::Other))
        .map(|item| (item.slot.key, ChunkReport::of_heading(item)))
}

/// The function at `offset` with its annotation lines, as IR that can be pasted back.
pub fn annotated_function(document: &Document, offset: usize) -> Option<String> {
    let function = document.function_at(offset)?;
    let header = function.printer(Mode::Optimized).header();
    Some(text::render(&function, Mode::Optimized).split_off(header.len() + 1))
}

/// The banner of the pass or file to which a definition belongs, and its title.
fn heading(definition: ItemRef<'_>) -> Option<(ItemRef<'_>, &str)> {
    let heading = definition.part().heading()?;
    let banner = heading.banner()?;
    matches!(banner.kind, BannerKind::Dump | BannerKind::File).then_some((heading, banner.title))
}
