//! The graph in an editor's panel, which asks again whenever the cursor moves or the text changes.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::ops::Range;

use ir_grammar::Id;
use memssa_analysis::mssa::AccessId;
use serde::Serialize;

use super::diagram::Diagram;
use super::render::page::Picture;
use super::selection::{Selection, Selector};
use super::{GraphError, GraphView, access_near, line_of};
use crate::Document;

#[derive(Clone, Debug, Default)]
#[non_exhaustive]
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

impl Graph {
    /// The offset of the selected access.
    pub fn selected(&self) -> Option<usize> {
        self.selected
    }
}

impl Document {
    pub fn graph(&self, query: &GraphQuery) -> Result<Graph, GraphError> {
        let function = &self.function_at(query.offset).ok_or(GraphError::NoFunction)?;
        let named = query.access.filter(|&index| index < function.ssa().id_count());
        let access = named
            .map(AccessId::from_index)
            .or_else(|| query.select.iter().find_map(|&offset| access_near(function, offset)));
        let selection = access.map(|access| Selector::new(function).select(access));

        let mut focus = selection.as_ref().map(|it| it.offsets(function)).unwrap_or_default();
        focus.insert(if named.is_some() { focus.len() } else { 0 }, query.offset);
        let diagram = Diagram::new(function, query.view, &focus);
        let id = format!("{:x}", BuildHasherDefault::<DefaultHasher>::new().hash_one(&diagram));
        let is_wanted = query.known.as_ref() != Some(&id) && !self.is_cancelled();
        Ok(Graph {
            picture: is_wanted.then(|| Picture::new(&diagram)).transpose()?,
            title: diagram.title,
            line: line_of(function, AccessId::LIVE_ON_ENTRY),
            id,
            selection,
            selected: access.map(|access| function.access_range(access).start),
        })
    }

    /// The `define` of each function that overlaps `range`. It parses nothing.
    pub fn graph_anchors(&self, range: Range<usize>) -> Vec<Range<usize>> {
        let anchors = self.definitions_in(range).map(|definition| {
            let text = definition.text();
            let start = definition.range().start + text.len() - text.trim_start().len();
            start..start + "define".len()
        });
        anchors.collect()
    }
}
