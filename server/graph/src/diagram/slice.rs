//! A slice as a diagram, for a file. Rows with no frame's edge between them share a node.

use ir_grammar::Id;
use memssa_analysis::mssa::AccessId;

use super::{Diagram, Frame, Node, NodeKind};
use crate::index::{source_line, source_name};
use crate::rows::{Row, RowKind, Rows};
use crate::selection::{Selection, Slice, Step};
use crate::text::cut_end;
use crate::{line_of, title};

const LONGEST_TITLE: usize = 70;
/// SVG and Graphviz would drop ordinary spaces that pad a column.
const PAD: char = '\u{a0}';

impl Diagram {
    pub(crate) fn of_slice(
        rows: &Rows<'_>,
        slice: &Slice,
        selection: Option<&Selection>,
    ) -> Diagram {
        let function = rows.function;
        let mut diagram = Diagram { title: title(function), is_column: true, ..Diagram::default() };
        let last_line = function.item.document.line_number(function.item.range().end) + 1;
        let number = |access| {
            let line = (line_of(function, access) + 1).to_string();
            let padding = last_line.to_string().len().saturating_sub(line.len());
            format!("{}{line}{PAD}{PAD}", PAD.to_string().repeat(padding))
        };
        let mut frame = None;
        for step in slice {
            let row = match step {
                Step::Open(label) => {
                    diagram.frames.push(Frame { label: label.clone(), parent: frame });
                    frame = Some(diagram.frames.len() - 1);
                    continue;
                }
                Step::Close => {
                    frame = frame.and_then(|it: usize| diagram.frames[it].parent);
                    continue;
                }
                Step::Remark(text) => Row::remark(text.clone()),
                &Step::Access(index) => {
                    let access = AccessId::from_index(index);
                    let row = rows.access(access);
                    let instruction = function.ssa()[access].instruction();
                    let notes =
                        instruction.map(|it| [source_name(rows, it), source_line(rows, it)]);
                    let notes: String = notes
                        .into_iter()
                        .flatten()
                        .flatten()
                        .map(|it| format!(" · {it}"))
                        .collect();
                    match instruction {
                        Some(_) => Row { text: number(access) + &row.text + &notes, ..row },
                        None => Row { annotation: number(access) + &row.annotation, ..row },
                    }
                }
                &Step::Group(index) => {
                    let Some(group) = selection.map(|it| &it.relations.groups[index]) else {
                        continue;
                    };
                    let text = number(group.accesses[0]) + &cut_end(&group.title, LONGEST_TITLE);
                    Row { kind: RowKind::Group(index), text, ..Row::default() }
                }
            };
            match diagram.nodes.last_mut().filter(|node| node.frame == frame) {
                Some(node) => node.rows.push(row),
                None => diagram.nodes.push(Node {
                    kind: NodeKind::Accesses,
                    name: String::new(),
                    lines: 0..=0,
                    frame,
                    rows: vec![row],
                }),
            }
        }
        diagram
    }
}
