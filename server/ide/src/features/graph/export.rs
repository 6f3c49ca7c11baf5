//! The graph as a file.

use ir_grammar::Id;
use memssa_analysis::mssa::AccessId;
use rayon::prelude::*;

use super::diagram::Diagram;
use super::layout::Layout;
use super::render::page::{self, Contents, Picture};
use super::render::{dot, svg};
use super::selection::{Selection, Selector};
use super::{GraphError, GraphView, access_near, line_of, title};
use crate::base::document::ItemRef;
use crate::base::function::{FunctionView, contain};
use crate::features::diagnostics::Report;
use crate::{Diagnostic, Document};

#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct GraphOptions {
    /// Only the functions with this name, with or without its `@`.
    pub function: Option<String>,
    /// Only the function at this offset, with the access on that line selected.
    pub focus: Option<usize>,
    /// A page holds every view, and starts with this one.
    pub view: GraphView,
    pub format: GraphFormat,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum GraphFormat {
    /// An interactive page that needs no other file. Only it can hold several functions.
    #[default]
    Html,
    Svg,
    Dot,
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct GraphFile {
    pub text: String,
    /// What is wrong with the text of the functions that were drawn.
    pub diagnostics: Vec<Diagnostic>,
}

impl Document {
    /// Draws the functions on all cores.
    pub fn graph_file(&self, options: &GraphOptions) -> Result<GraphFile, GraphError> {
        let focused = options.focus.map(|offset| self.item_at(offset).map(|item| item.slot.key));
        let definitions: Vec<ItemRef<'_>> = self
            .definitions_named(options.function.as_deref())
            .filter(|definition| focused.is_none_or(|key| key == Some(definition.slot.key)))
            .collect();
        let (text, reports) = match (options.format, &definitions[..]) {
            (_, []) => return Err(GraphError::NoFunction),
            (GraphFormat::Html, _) => interactive(&definitions, options)?,
            (_, &[definition]) => {
                let function = FunctionView::transient(definition);
                (still(&function, options)?, vec![Report::of_text(&function)])
            }
            _ => {
                let names = definitions.iter().filter_map(|it| Some(it.name()?.to_string()));
                return Err(GraphError::SeveralFunctions(names.collect()));
            }
        };
        let keys = definitions.iter().map(|definition| definition.slot.key);
        Ok(GraphFile { text, diagnostics: self.gather(keys.zip(&reports)) })
    }
}

fn still(function: &FunctionView<'_>, options: &GraphOptions) -> Result<String, GraphError> {
    let access = options.focus.and_then(|offset| access_near(function, offset));
    let selection = access.map(|access| Selector::new(function).select(access));
    let selection = selection.as_ref();
    let diagram = Diagram::new(function, options.view, &focus(function, options, selection));
    Ok(match options.format {
        GraphFormat::Dot => dot::write(&diagram, selection),
        _ => svg::file(&diagram, &Layout::new(&diagram)?, selection),
    })
}

fn interactive(
    definitions: &[ItemRef<'_>],
    options: &GraphOptions,
) -> Result<(String, Vec<Report>), GraphError> {
    let draw = |&definition: &ItemRef<'_>| {
        let drawn = contain(|| {
            let function = FunctionView::transient(definition);
            Ok((contents(&function, options)?.pack(), Report::of_text(&function)))
        });
        drawn.unwrap_or_else(|| Ok((String::new(), Report::of_failure(definition))))
    };
    let drawn: Result<(Vec<_>, Vec<_>), _> =
        definitions.par_iter().with_max_len(1).map(draw).collect();
    drawn.map(|(functions, reports)| (page::file(&functions), reports))
}

fn contents(function: &FunctionView<'_>, options: &GraphOptions) -> Result<Contents, GraphError> {
    let selector = Selector::new(function);
    let selected = options.focus.and_then(|offset| access_near(function, offset));
    let selection = selected.map(|access| selector.select(access));
    let focus = focus(function, options, selection.as_ref());
    let views = [GraphView::Blocks, GraphView::Instructions, GraphView::Accesses];
    let diagrams = views.map(|view| Diagram::new(function, view, &focus));

    // What no picture shows cannot be selected, which bounds the page of a huge function.
    let rows = diagrams.iter().flat_map(|diagram| &diagram.nodes).flat_map(|node| &node.rows);
    let mut shown: Vec<AccessId> = rows.filter_map(|row| row.access).collect();
    shown.sort_unstable();
    shown.dedup();
    let (pictures, selections) = rayon::join(
        || diagrams.par_iter().map(Picture::new).collect::<Result<Vec<_>, _>>(),
        || selector.select_each(&shown),
    );
    // The focus comes last, to replace a selection that may have been abridged.
    let selections = selections.into_iter().chain(selection).map(|it| (it.access, it)).collect();
    Ok(Contents {
        title: title(function),
        line: line_of(function, AccessId::LIVE_ON_ENTRY),
        view: options.view,
        selected: selected.map(Id::index),
        pictures: views.into_iter().zip(pictures?).collect(),
        selections,
    })
}

fn focus(
    function: &FunctionView<'_>,
    options: &GraphOptions,
    selection: Option<&Selection>,
) -> Vec<usize> {
    selection.map_or_else(|| Vec::from_iter(options.focus), |it| it.offsets(function))
}
