//! The graph in an editor's panel, which asks again whenever the cursor moves or the text changes.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::ops::Range;

use ir_grammar::Id;
use memssa_analysis::mssa::AccessId;
use memssa_document::Document;
use serde::Serialize;

use super::diagram::Diagram;
use super::index::Index;
use super::layout::LayoutEffort;
use super::render::page::Drawing;
use super::rows::Rows;
use super::selection::{Selection, Selector};
use super::{GraphError, GraphView, access_near, line_of, title};

#[derive(Clone, Debug, Default)]
pub struct GraphQuery {
    /// A place in the function to show.
    pub offset: usize,
    pub view: GraphView,
    /// The access to select, as the rows of the picture name it.
    pub access: Option<usize>,
    /// Without `access`, the first of these places that has an access of the function is selected.
    pub select: Vec<usize>,
    /// The id of the picture that the asker has. If that is still right, nothing is laid out.
    pub known: Option<String>,
}

/// It serializes as the message that the page of [`graph_panel`](super::graph_panel) expects.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Graph {
    title: String,
    line: usize,
    id: String,
    picture: Option<Picture>,
    selection: Option<Selection>,
    #[serde(skip)]
    selected: Option<usize>,
}

#[derive(Debug, Serialize)]
struct Picture {
    index: Index,
    /// The page draws the Slice view itself.
    #[serde(flatten)]
    drawing: Option<Drawing>,
}

impl Graph {
    /// The offset of the selected access.
    pub fn selected(&self) -> Option<usize> {
        self.selected
    }
}

pub fn graph(document: &Document, query: &GraphQuery) -> Result<Graph, GraphError> {
    // It reads as much of the callees as `why` does, or it would name other writers.
    let function = &document.function_at(query.offset).ok_or(GraphError::NoFunction)?.thorough();
    let named = query.access.filter(|&index| index < function.ssa().id_count());
    let access = named
        .map(AccessId::from_index)
        .or_else(|| query.select.iter().find_map(|&offset| access_near(function, offset)));
    let rows = Rows::new(function);
    let selector = Selector::new(&rows);
    let selection = access.map(|access| selector.select(access));

    let mut focus = selection.as_ref().map(|it| it.offsets(function)).unwrap_or_default();
    focus.insert(if named.is_some() { focus.len() } else { 0 }, query.offset);
    let diagram = Diagram::new(&rows, query.view, &focus);
    let index = Index::new(&rows, selector.overview());
    let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one((&diagram, &index));
    let id = format!("{hash:x}");
    let picture = if query.known.as_ref() == Some(&id) || document.is_cancelled() {
        None
    } else {
        Some(Picture {
            index,
            drawing: diagram.map(|it| Drawing::new(&it, LayoutEffort::Tidy)).transpose()?,
        })
    };
    Ok(Graph {
        picture,
        title: title(function),
        line: line_of(function, AccessId::LIVE_ON_ENTRY),
        id,
        selection,
        selected: access.map(|access| function.access_range(access).start),
    })
}

/// The `define` of each function that overlaps `range`. It parses nothing.
pub fn graph_anchors(document: &Document, range: Range<usize>) -> Vec<Range<usize>> {
    let anchors = document.definitions_in(range).map(|definition| {
        let text = definition.text();
        let start = definition.range().start + text.len() - text.trim_start().len();
        start..start + "define".len()
    });
    anchors.collect()
}
