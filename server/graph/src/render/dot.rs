//! A diagram for Graphviz, which lays it out itself.

use std::fmt::{self, Display};

use super::links::{self, Links, RowIndex};
use super::{Escaped, palette, shapes};
use crate::diagram::{Diagram, EdgeKind, Node, NodeKind};
use crate::rows::{Row, RowKind};
use crate::selection::{Role, Selection};

pub(crate) fn write(diagram: &Diagram, selection: Option<&Selection>) -> String {
    let links = selection.and_then(|selection| Links::new(diagram, selection));
    let dot = fmt::from_fn(|out| {
        let caption = [diagram.title.as_str(), &diagram.notices.join(" ")].join("  ");
        writeln!(out, "digraph memssa {{")?;
        writeln!(out, "graph [fontname=monospace fontsize=11 label=<{}>]", text(&caption))?;
        writeln!(out, "node [fontname=monospace fontsize=11 shape=plain]")?;
        writeln!(out, r#"edge [fontname=monospace fontsize=9 color="{}"]"#, colour("edge"))?;
        write_frame(out, diagram, None, links.as_ref())?;
        for edge in &diagram.edges {
            write!(out, "n{} -> n{} [", edge.from, edge.to)?;
            if !edge.label.is_empty() {
                write!(out, "label=< {}> ", text(&edge.label))?;
            }
            match edge.kind {
                EdgeKind::Forward => {}
                EdgeKind::Back => write!(out, r#"color="{}" penwidth=2"#, colour("back"))?,
                EdgeKind::Rare => write!(out, "style=dashed")?,
            }
            writeln!(out, "]")?;
        }
        for below in (1..diagram.nodes.len()).filter(|_| diagram.is_column) {
            writeln!(out, "n{} -> n{below} [style=invis weight=100]", below - 1)?;
        }
        links.iter().try_for_each(|links| write_links(out, links))?;
        writeln!(out, "}}")
    });
    dot.to_string()
}

/// It recurses only as deep as frames hold nodes, which the diagram bounds.
fn write_frame(
    out: &mut fmt::Formatter<'_>,
    diagram: &Diagram,
    frame: Option<usize>,
    links: Option<&Links>,
) -> fmt::Result {
    let mut inner = Vec::new();
    for (index, node) in diagram.nodes.iter().enumerate() {
        if node.frame == frame {
            write_node(out, index, node, links)?;
        }
        let mut around = std::iter::successors(node.frame, |&it| diagram.frames[it].parent);
        inner.extend(around.find(|&it| diagram.frames[it].parent == frame));
    }
    inner.sort_unstable();
    inner.dedup();
    for index in inner {
        let (label, colour) = (text(&diagram.frames[index].label), colour("back"));
        write!(out, "subgraph cluster_{index} {{ graph [label=<{label}> labeljust=l ")?;
        writeln!(out, r#"style=rounded color="{colour}" fontcolor="{colour}"]"#)?;
        write_frame(out, diagram, Some(index), links)?;
        writeln!(out, "}}")?;
    }
    Ok(())
}

fn write_node(
    out: &mut fmt::Formatter<'_>,
    index: usize,
    node: &Node,
    links: Option<&Links>,
) -> fmt::Result {
    let ink = colour(if node.kind == NodeKind::Unreachable { "border" } else { "text" });
    write!(out, r#"n{index} [fontcolor="{ink}" label=<<table color="{}" "#, colour("border"))?;
    writeln!(out, r#"cellborder="0" cellspacing="0">"#)?;
    if let Some(heading) = node.heading() {
        writeln!(out, r#"<tr><td colspan="2" align="left"><b>{}</b></td></tr>"#, text(heading))?;
    }
    for (place, row) in node.rows.iter().enumerate() {
        write_row(out, (index, place), row, links)?;
    }
    writeln!(out, "</table>>]")
}

/// A tag is a cell of its row, since Graphviz prints the labels of such edges over each other.
fn write_row(
    out: &mut fmt::Formatter<'_>,
    at: RowIndex,
    row: &Row,
    links: Option<&Links>,
) -> fmt::Result {
    let symbol = match row.kind {
        RowKind::LiveOnEntry => "▼ ",
        RowKind::Def => "■ ",
        RowKind::Use => "○ ",
        RowKind::Phi => "◆ ",
        RowKind::Group(_) => "▸ ",
        RowKind::Plain | RowKind::Label | RowKind::Jump | RowKind::Remark => "",
    };
    let is_selected = links.is_some_and(|links| links.own == at);
    let fill =
        if is_selected { format!(r#" bgcolor="{}""#, colour("found")) } else { String::new() };
    let (instruction, ink) = (text(&row.text), colour(shapes::class(row.kind)));
    let annotation = format!(r#"<font color="{ink}"> {}</font>"#, text(&row.annotation));
    write!(out, r#"<tr><td align="left" port="r{}"{fill}"#, at.1)?;
    if row.text.is_empty() {
        write!(out, r#" colspan="2">{symbol}{annotation}</td>"#)?;
    } else {
        write!(out, r#">{symbol}{instruction}</td><td align="right"{fill}>{annotation}</td>"#)?;
    }
    if let Some(link) = links.and_then(|links| links.others.iter().find(|it| it.row == at)) {
        let (ink, tag) = (colour(links::class(link.roles[0])), text(&link.text));
        write!(out, r#"<td align="left"{fill}><font color="{ink}"><b> {tag}</b></font></td>"#)?;
    }
    writeln!(out, "</tr>")
}

fn write_links(out: &mut fmt::Formatter<'_>, links: &Links) -> fmt::Result {
    let port = |(node, row): RowIndex| format!("n{node}:r{row}:w");
    for link in &links.others {
        let direction = match link.roles[..] {
            [Role::Reader] => "back",
            [.., Role::Reader] => "both",
            _ => "forward",
        };
        let colour = colour(links::class(link.roles[0]));
        write!(out, "{} -> {} ", port(link.row), port(links.own))?;
        writeln!(out, r#"[constraint=false dir={direction} color="{colour}" penwidth=2]"#)?;
    }
    Ok(())
}

/// Graphviz gives `\N` and its like a meaning even in HTML-like labels.
fn text(text: &str) -> impl Display {
    Escaped(text).to_string().replace('\\', "\\\\")
}

fn colour(name: &str) -> &'static str {
    let found = palette().find(|(variable, _)| variable.strip_prefix("--") == Some(name));
    found.map_or("black", |(_, value)| value)
}
