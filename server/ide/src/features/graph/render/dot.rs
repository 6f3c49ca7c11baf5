//! A diagram for Graphviz, which lays it out itself.

use std::fmt::{self, Display};

use ir_grammar::Id;
use rustc_hash::FxHashMap;

use super::{Escaped, links, palette, svg};
use crate::features::graph::diagram::{Diagram, EdgeKind, Node, NodeKind, RowKind};
use crate::features::graph::selection::{Role, Selection};

pub(in crate::features::graph) fn write(
    diagram: &Diagram,
    selection: Option<&Selection>,
) -> String {
    let dot = fmt::from_fn(|out| {
        let caption = [diagram.title.as_str(), &diagram.notices.join(" ")].join("  ");
        writeln!(out, "digraph memssa {{")?;
        writeln!(out, "graph [fontname=monospace fontsize=11 label=<{}>]", text(&caption))?;
        writeln!(out, "node [fontname=monospace fontsize=11 shape=plain]")?;
        writeln!(out, r#"edge [fontname=monospace fontsize=9 color="{}"]"#, colour("edge"))?;
        write_frame(out, diagram, None)?;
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
        selection.iter().try_for_each(|selection| write_links(out, diagram, selection))?;
        writeln!(out, "}}")
    });
    dot.to_string()
}

/// It recurses only as deep as frames hold nodes, which the diagram bounds.
fn write_frame(
    out: &mut fmt::Formatter<'_>,
    diagram: &Diagram,
    frame: Option<usize>,
) -> fmt::Result {
    let mut inner = Vec::new();
    for (index, node) in diagram.nodes.iter().enumerate() {
        if node.frame == frame {
            write_node(out, index, node)?;
        }
        let mut around = std::iter::successors(node.frame, |&it| diagram.frames[it].parent);
        inner.extend(around.find(|&it| diagram.frames[it].parent == frame));
    }
    inner.sort_unstable();
    inner.dedup();
    for index in inner {
        let (label, colour) = (&diagram.frames[index].label, colour("back"));
        write!(out, r#"subgraph cluster_{index} {{ graph [label="{label}" labeljust=l "#)?;
        writeln!(out, r#"style=rounded color="{colour}" fontcolor="{colour}"]"#)?;
        write_frame(out, diagram, Some(index))?;
        writeln!(out, "}}")?;
    }
    Ok(())
}

fn write_node(out: &mut fmt::Formatter<'_>, index: usize, node: &Node) -> fmt::Result {
    let ink = colour(if node.kind == NodeKind::Unreachable { "border" } else { "text" });
    write!(out, r#"n{index} [fontcolor="{ink}" label=<<table color="{}" "#, colour("border"))?;
    writeln!(out, r#"cellborder="0" cellspacing="0">"#)?;
    if let Some(heading) = node.heading() {
        writeln!(out, r#"<tr><td colspan="2" align="left"><b>{}</b></td></tr>"#, text(heading))?;
    }
    for row in &node.rows {
        let port = row.access.map(|it| format!(r#" port="a{}""#, it.index())).unwrap_or_default();
        let symbol = match row.kind {
            RowKind::LiveOnEntry => "▼ ",
            RowKind::Def => "■ ",
            RowKind::Use => "○ ",
            RowKind::Phi => "◆ ",
            RowKind::Plain | RowKind::Jump | RowKind::Remark => "",
        };
        let (instruction, ink) = (text(&row.text), colour(svg::class(row.kind)));
        let annotation = format!(r#"<font color="{ink}"> {}</font>"#, text(&row.annotation));
        write!(out, r#"<tr><td align="left"{port}"#)?;
        if row.text.is_empty() {
            writeln!(out, r#" colspan="2">{symbol}{annotation}</td></tr>"#)?;
        } else {
            writeln!(
                out,
                r#">{symbol}{instruction}</td><td align="right">{annotation}</td></tr>"#
            )?;
        }
    }
    writeln!(out, "</table>>]")
}

fn write_links(
    out: &mut fmt::Formatter<'_>,
    diagram: &Diagram,
    selection: &Selection,
) -> fmt::Result {
    let mut ports = FxHashMap::default();
    for (index, node) in diagram.nodes.iter().enumerate() {
        let accesses = node.rows.iter().filter_map(|row| Some(row.access?.index()));
        ports.extend(accesses.map(|access| (access, format!("n{index}:a{access}:w"))));
    }
    for link in &selection.links.drawn {
        let Some((own, other)) = ports.get(&selection.access).zip(ports.get(&link.access)) else {
            continue;
        };
        let direction = match link.roles[..] {
            [Role::Reader] => "back",
            [.., Role::Reader] => "both",
            _ => "forward",
        };
        let colour = colour(links::class(link.roles[0]));
        write!(out, r#"{other} -> {own} [constraint=false dir={direction} color="{colour}" "#)?;
        writeln!(out, r#"fontcolor="{colour}" penwidth=2 label=<{}>]"#, text(&link.tag))?;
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
