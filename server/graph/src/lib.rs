//! Pictures of a function's MemorySSA.
//!
//! A `diagram` says what is shown, `layout` places it, and `render` writes it as SVG, as DOT or
//! into the page whose sources are in `page`. A `selection` is drawn over a finished drawing, or as
//! a slice from the function's `index`, so choosing an access never lays anything out. `live` serves
//! an editor's panel, and `export` a file.
//!
//! It draws what `memssa-explain` has worked out, and may not judge anything itself. It writes no file.

#[cfg(test)]
mod agreement_tests;
mod budget;
mod diagram;
mod export;
#[cfg(test)]
#[path = "../../../tests/support/cursor.rs"]
mod fixture;
mod index;
mod layout;
mod live;
mod render;
mod rows;
mod selection;
#[cfg(test)]
mod tests;
mod text;

use std::{error, fmt};

use ir_grammar::{BlockId, Identifier};
use memssa_analysis::mssa::AccessId;
use memssa_document::{FunctionView, global_name};
use serde::{Deserialize, Serialize};

pub use self::export::{
    GraphFile, GraphFormat, GraphOptions, graph_file, graph_file_with_progress,
};
pub use self::live::{Graph, GraphQuery, graph, graph_anchors};
pub use self::render::page::graph_panel;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum GraphView {
    /// The control-flow graph, with the memory accesses of each block.
    #[default]
    Blocks,
    /// The same with every instruction.
    Instructions,
    /// The def-use graph of the accesses alone.
    Accesses,
    /// Only the selected access and those related to it, in program order.
    Slice,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum GraphError {
    /// No definition has the name or holds the place that was asked for.
    NoFunction,
    /// The format holds one function, and these match.
    SeveralFunctions(Vec<String>),
    /// The layout library refused a function.
    Layout(String),
    /// The document was [cancelled](memssa_document::Document::cancel_on).
    Cancelled,
}

impl fmt::Display for GraphError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoFunction => write!(out, "there is no function definition to draw"),
            Self::SeveralFunctions(names) => {
                let first = names[..names.len().min(3)].join(", ");
                let more = if names.len() > 3 { ", …" } else { "" };
                write!(out, "this format holds one function, not {}: {first}{more}", names.len())
            }
            Self::Layout(cause) => write!(out, "cannot lay out {cause}"),
            Self::Cancelled => write!(out, "the drawing was cancelled"),
        }
    }
}

impl error::Error for GraphError {}

fn title(function: &FunctionView<'_>) -> String {
    text::one_line(&function.ir().name.as_ref().map_or_else(|| "define".to_owned(), global_name))
}

/// As in a MemoryPhi. A number keeps its `%`, or it would read as the number of an access.
fn block_name(function: &FunctionView<'_>, block: BlockId) -> String {
    match &function.ir().blocks[block].name {
        Identifier::Number(number) => format!("%{number}"),
        name => text::one_line(&name.to_string()),
    }
}

/// The line of an access, from 0. That of `liveOnEntry` is the line of the function's name.
fn line_of(function: &FunctionView<'_>, access: AccessId) -> usize {
    function.item.document.line_number(function.access_range(access).start)
}

/// The access that a cursor at `offset` means: it may stand anywhere on the line.
fn access_near(function: &FunctionView<'_>, offset: usize) -> Option<AccessId> {
    if function.touches(function.ir().source.name, offset) {
        return Some(AccessId::LIVE_ON_ENTRY);
    }
    function.access_at(offset).or_else(|| {
        let line = function.item.document.line_at(offset);
        function.ssa().accesses().find(|&it| line.contains(&function.access_range(it).start))
    })
}
