//! The walker's answer for another location than an access's own. It is that for a load which is
//! put just before the access, on the same line, so that `opt` can judge it and no line moves.

use ir_grammar::Kind;
use memssa_analysis::mssa::Mode;
use memssa_document::markup::{code, compose, words};
use memssa_document::{Document, Markup, Severity};
use serde::Serialize;

use crate::{AccessLine, WhyFormat, place, subject_on};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Answer {
    version: u32,
    llvm_version: u32,
    clobber: AccessLine,
    writers: Vec<AccessLine>,
    complete: bool,
}

/// `location` is what follows `load`, such as `i32, ptr %q`. A pointer alone means one byte.
pub fn clobber_of_location(
    document: &Document,
    line: usize,
    location: &str,
    format: WhyFormat,
) -> Result<String, String> {
    let (function, access) = subject_on(document, line).map_err(|it| it.to_string())?;
    let (ir, ssa) = (function.ir(), function.ssa());
    let below_phis =
        || ir.blocks[ssa.block(access)].instructions.iter().find(|&&it| ir[it].kind != Kind::Phi);
    let next =
        ssa[access].instruction().or_else(|| below_phis().copied()).ok_or("this block is empty")?;
    let start = function.locate(ir.source.values[next].span).start;
    let location = match location.contains(',') {
        true => location.replace('\n', " "),
        false => format!("i8, ptr {}", location.trim()),
    };
    let mut probed = document.clone();
    probed.edit(start..start, &format!("%\"the location\" = load {location} "));

    let diagnostics = probed.function_diagnostics(line);
    if let Some(error) = diagnostics.iter().find(|it| it.severity == Severity::Error) {
        return Err(format!("cannot ask for `{location}` here: {}", error.message));
    }
    let unreadable = || format!("`{location}` is no location: expected `%p` or `i32, ptr %p`");
    let function = probed.function_at(start).ok_or_else(unreadable)?.thorough();
    let load = function.access_at(start).ok_or_else(unreadable)?;
    let clobber = function.clobbers(Mode::Walker).get(load).ok_or_else(unreadable)?.access;
    let (found, llvm) = (function.explainer().writers(load), function.ir().llvm);
    let writers = found.writers.iter().map(|it| it.access);
    if format == WhyFormat::Json {
        let answer = Answer {
            version: 1,
            llvm_version: llvm as u32,
            clobber: place(&function, clobber),
            writers: writers.map(|it| place(&function, it)).collect(),
            complete: found.is_complete,
        };
        return Ok(serde_json::to_string(&answer).expect("no key or value can fail to serialise"));
    }
    let mut text = Markup::default();
    let parts = [code(location), words(llvm.to_string()), function.cite(clobber)];
    text.paragraph(compose("For {} at this point, the walker of {} answers {}.", parts));
    text.paragraph(words(match (found.is_complete, found.writers.is_empty()) {
        (true, true) => "It has no writer.",
        (true, false) => "Its writers:",
        (false, _) => "Its writers are too many to find. Among them:",
    }));
    writers.for_each(|it| text.bullet(function.cite(it)));
    Ok(text.to_string())
}
