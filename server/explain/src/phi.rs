//! What a MemoryPhi joins.

use memssa_analysis::mssa::AccessId;
use memssa_document::markup::Inline;
use memssa_document::{FunctionView, Markup};
use serde::Serialize;

use crate::{AccessLine, place};

/// A huge `switch` gives a phi thousands of edges.
const MOST_EDGES: usize = 20;

pub fn describe_phi(function: &FunctionView<'_>, phi: AccessId, lists_all: bool) -> Markup {
    let mut text = Markup::default();
    text.paragraph([Inline::Strong(function.spell(phi))]);
    let incoming = function.ssa()[phi].incoming();
    let most = if lists_all { incoming.len() } else { MOST_EDGES };
    for &(block, access) in incoming.iter().take(most) {
        let from = Inline::Code(format!("%{}", function.ir().blocks[block].name));
        text.bullet(["From ".into(), from, ": ".into()].into_iter().chain(function.cite(access)));
    }
    if incoming.len() > most {
        text.bullet([Inline::Text(format!("and {} more edges", incoming.len() - most))]);
    }
    text
}

#[derive(Serialize)]
struct Answer {
    version: u32,
    #[serde(flatten)]
    place: AccessLine,
    incoming: Vec<Edge>,
}

#[derive(Serialize)]
struct Edge {
    block: String,
    #[serde(flatten)]
    place: AccessLine,
}

pub(crate) fn to_json(function: &FunctionView<'_>, phi: AccessId) -> String {
    let incoming = function.ssa()[phi].incoming().iter().map(|&(block, access)| Edge {
        block: function.ir().blocks[block].name.to_string(),
        place: place(function, access),
    });
    let answer = Answer { version: 1, place: place(function, phi), incoming: incoming.collect() };
    serde_json::to_string(&answer).expect("no key or value can fail to serialise")
}
