//! The graph as a file.

use std::sync::atomic::{AtomicUsize, Ordering};

use ir_grammar::Id;
use memssa_analysis::mssa::AccessId;
use memssa_document::{ChunkReport, Diagnostic, Document, FunctionView, ItemRef, contain};
use rayon::prelude::*;

use super::budget::Budget;
use super::diagram::Diagram;
use super::index::Index;
use super::layout::{Layout, LayoutEffort};
use super::render::page::{self, Contents, Drawing};
use super::render::{dot, svg};
use super::rows::Rows;
use super::selection::{Selection, Selector};
use super::text::one_line;
use super::{GraphError, GraphView, access_near, line_of, title};

#[derive(Clone, Debug, Default)]
pub struct GraphOptions {
    /// Only the functions with this name, with or without its `@`.
    pub function: Option<String>,
    /// Only the function at this offset, with the access on that line selected.
    pub focus: Option<usize>,
    /// A page holds every view, and starts with this one.
    pub view: GraphView,
    pub format: GraphFormat,
    /// Otherwise a page starts with the Slice view if the selection does not fit in `view`.
    pub keeps_view: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum GraphFormat {
    /// An interactive page that needs no other file. Only it can hold several functions.
    #[default]
    Html,
    Svg,
    Dot,
}

#[derive(Clone, Debug)]
pub struct GraphFile {
    pub text: String,
    /// What is wrong with the text of the functions that were drawn.
    pub diagnostics: Vec<Diagnostic>,
    /// The offset of the access that the focus selects.
    pub selected: Option<usize>,
}

/// Draws the functions on all cores.
pub fn graph_file(document: &Document, options: &GraphOptions) -> Result<GraphFile, GraphError> {
    graph_file_with_progress(document, options, |_| {})
}

/// As [`graph_file`](graph_file). After each function of a page, `progress` is told the
/// percentage of the text that has been drawn.
pub fn graph_file_with_progress(
    document: &Document,
    options: &GraphOptions,
    progress: impl Fn(u32) + Sync,
) -> Result<GraphFile, GraphError> {
    let focused = options.focus.map(|offset| document.item_at(offset).map(|item| item.slot.key));
    let definitions: Vec<ItemRef<'_>> = document
        .definitions_named(options.function.as_deref())
        .filter(|definition| focused.is_none_or(|key| key == Some(definition.slot.key)))
        .collect();
    let (text, reports) = match (options.format, &definitions[..]) {
        (_, []) if document.is_cancelled() => return Err(GraphError::Cancelled),
        (_, []) => return Err(GraphError::NoFunction),
        (GraphFormat::Html, _) => interactive(&definitions, options, &progress)?,
        (_, &[definition]) => {
            let function = view(definition, options);
            (still(&function, options)?, vec![ChunkReport::of_text(&function)])
        }
        _ => {
            let names = definitions.iter().filter_map(|it| Some(it.name()?.to_string()));
            return Err(GraphError::SeveralFunctions(names.collect()));
        }
    };
    if document.is_cancelled() {
        return Err(GraphError::Cancelled);
    }
    let selected = options.focus.and_then(|offset| {
        let function = document.function_at(offset)?;
        Some(function.access_range(access_near(&function, offset)?).start)
    });
    let keys = definitions.iter().map(|definition| definition.slot.key);
    Ok(GraphFile { text, diagnostics: document.gather(keys.zip(&reports)), selected })
}

/// The function of a focus is one that the user is looking at, so its analysis is kept.
/// As much of its callees is read as for `why`.
fn view<'a>(definition: ItemRef<'a>, options: &GraphOptions) -> FunctionView<'a> {
    match options.focus {
        Some(_) => FunctionView::new(definition).thorough(),
        None => FunctionView::transient(definition).thorough(),
    }
}

fn still(function: &FunctionView<'_>, options: &GraphOptions) -> Result<String, GraphError> {
    let rows = Rows::new(function);
    let selector = Selector::new(&rows);
    let access = options.focus.and_then(|offset| access_near(function, offset));
    let selection = access.map(|access| selector.select(access));
    let selection = selection.as_ref();
    let whole = Diagram::new(&rows, options.view, &focus(function, options, selection));
    let diagram = whole.unwrap_or_else(|| match selection {
        Some(it) => Diagram::of_slice(&rows, &it.slice, selection),
        None => Diagram::of_slice(&rows, &selector.overview(), None),
    });
    Ok(match options.format {
        GraphFormat::Dot => dot::write(&diagram, selection),
        GraphFormat::Svg | GraphFormat::Html => {
            svg::file(&diagram, &Layout::new(&diagram, LayoutEffort::Tidy)?, selection)
        }
    })
}

fn interactive(
    definitions: &[ItemRef<'_>],
    options: &GraphOptions,
    progress: &(dyn Fn(u32) + Sync),
) -> Result<(String, Vec<ChunkReport>), GraphError> {
    let budget = Budget::new(definitions.iter().map(|it| it.text().len()).collect());
    let done = AtomicUsize::new(0);
    let draw = |&definition: &ItemRef<'_>| {
        if definition.document.is_cancelled() {
            return Err(GraphError::Cancelled);
        }
        let size = definition.text().len();
        let drawn = contain(|| {
            let function = view(definition, options);
            Ok((packed(&function, options, &budget)?, ChunkReport::of_text(&function)))
        });
        progress(((done.fetch_add(size, Ordering::Relaxed) + size) * 100 / budget.total) as u32);
        drawn.unwrap_or_else(|| Ok((String::new(), ChunkReport::of_failure(definition))))
    };
    let drawn: Result<(Vec<_>, Vec<_>), _> =
        definitions.par_iter().with_max_len(1).map(draw).collect();
    drawn.map(|(functions, reports)| (page::file(&functions), reports))
}

fn packed(
    function: &FunctionView<'_>,
    options: &GraphOptions,
    budget: &Budget,
) -> Result<String, GraphError> {
    let rows = Rows::new(function);
    let selector = Selector::new(&rows);
    let selected = options.focus.and_then(|offset| access_near(function, offset));
    let selection = selected.map(|access| selector.select(access));
    let focus = focus(function, options, selection.as_ref());
    let share = budget.share(function.item.text().len(), function.ssa().id_count());
    let (views, care) = match (share.is_full, options.view) {
        (true, _) => (
            vec![GraphView::Blocks, GraphView::Instructions, GraphView::Accesses],
            LayoutEffort::Tidy,
        ),
        (false, GraphView::Slice) => (vec![GraphView::Blocks], LayoutEffort::Quick),
        (false, view) => (vec![view], LayoutEffort::Quick),
    };
    let draw = |view| {
        if function.item.document.is_cancelled() {
            return Some(Err(GraphError::Cancelled));
        }
        Some(Drawing::new(&Diagram::new(&rows, view, &focus)?, care).map(|drawing| (view, drawing)))
    };
    let (drawings, mut selections) = rayon::join(
        || views.into_par_iter().filter_map(draw).collect::<Result<Vec<_>, _>>(),
        || selector.select_all(share),
    );
    // The focus is outside the budget.
    if let Some(selection) = selection
        && let Some(abridged) = selections.get_mut(selection.access.index())
    {
        *abridged = selection;
    }
    let document = function.item.document;
    let contents = Contents {
        title: title(function),
        line: line_of(function, AccessId::LIVE_ON_ENTRY),
        view: options.view,
        keeps_view: options.keeps_view,
        selected: selected.map(Id::index),
        cursor: options.focus.filter(|_| selected.is_none()).map(|it| document.line_number(it)),
        index: Index::new(&rows, selector.overview()),
        drawings: drawings?.into_iter().collect(),
        selections,
    };
    let symbol = function.ir().name.as_ref().map(ToString::to_string).unwrap_or_default();
    Ok(contents.pack(&one_line(&symbol), selector.stuck.len()))
}

fn focus(
    function: &FunctionView<'_>,
    options: &GraphOptions,
    selection: Option<&Selection>,
) -> Vec<usize> {
    selection.map_or_else(|| Vec::from_iter(options.focus), |it| it.offsets(function))
}
