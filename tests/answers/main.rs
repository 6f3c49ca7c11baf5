//! Our answers on the fixtures, against those recorded from `opt` and those that the fixtures state.

mod cases;
#[path = "../support/fixtures.rs"]
mod fixtures;
mod rules;
mod unsound;

use memssa_document::Document;
use memssa_explain::{Question, WhyFormat};
use serde_json::Value;

/// The JSON explanation of the first line of code that holds `scrap`.
#[track_caller]
fn why(text: &str, scrap: &str) -> Value {
    let line = text.lines().position(|it| !it.starts_with(';') && it.contains(scrap)).expect(scrap);
    serde_json::from_str(
        &memssa_explain::why(
            &Document::new(text.to_owned()),
            Question::Line(line),
            WhyFormat::Json.into(),
        )
        .map(|it| it.1)
        .unwrap(),
    )
    .unwrap()
}
