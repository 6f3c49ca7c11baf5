use std::fmt::Write;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use expect_test::{Expect, expect};
use memssa_document::Document;
use serde_json::Value;

use super::diagram::{Diagram, EdgeKind, NodeKind};
use super::layout::{Layout, LayoutEffort, Point, Rectangle, SHORT_TAG, TAG_GAP};
use super::rows::{RowKind, Rows};
use super::{GraphError, GraphOptions, GraphQuery, GraphView};
use crate::export::graph_file_with_progress;
use crate::fixture::with_cursor;

pub(super) const LOOP: &str = "\
@a = global i32 0
@b = global i32 0
define i32 @f(i1 %c) {
entry:
  store i32 1, ptr @a
  br label %body
body:
  %x = load i32, ptr @a, align 4, !range !0
  %y = add i32 %x, 1
  store i32 %y, ptr @a
  store i32 %y, ptr @b
  br i1 %c, label %body, label %exit
exit:
  %z = load i32, ptr @a
  ret i32 %z
}
!0 = !{i32 0, i32 9}
";

/// Loops of the form `for (i = 0; i < *n; i++) a[i]++`.
pub(super) fn loops_in_a_row(count: usize) -> String {
    let one = |it: usize| {
        let (above, next) =
            (it.checked_sub(1).map_or("entry".to_owned(), |it| format!("head{it}")), it + 1);
        format!(
            "head{it}:
%i{it} = phi i64 [ 0, %{above} ], [ %j{it}, %body{it} ]
%n{it} = load i64, ptr %n
%c{it} = icmp slt i64 %i{it}, %n{it}
br i1 %c{it}, label %body{it}, label %head{next}
body{it}:
%p{it} = getelementptr i32, ptr %a, i64 %i{it}
%v{it} = load i32, ptr %p{it}
store i32 %v{it}, ptr %p{it}
%j{it} = add i64 %i{it}, 1
br label %head{it}\n"
        )
    };
    let loops = String::from_iter((0..count).map(one));
    format!(
        "define void @f(ptr %a, ptr %n) {{\nentry:\nbr label %head0\n{loops}head{count}:\nret void\n}}\n"
    )
}

fn diagram(text: &str, view: GraphView, focus: &str) -> Diagram {
    let (document, offset) = (Document::new(text.to_owned()), text.find(focus).unwrap());
    Diagram::new(&Rows::new(&document.function_at(offset).unwrap()), view, &[offset]).unwrap()
}

#[track_caller]
fn check(text: &str, view: GraphView, expected: Expect) {
    let diagram = diagram(text, view, "define");
    let mut out = String::new();
    for (index, node) in diagram.nodes.iter().enumerate() {
        let frame = node.frame.map(|frame| format!(" in {}", diagram.frames[frame].label));
        writeln!(out, "{:?} {}{}", node.kind, node.name, frame.unwrap_or_default()).unwrap();
        for row in &node.rows {
            writeln!(out, "  {}", format!("{}  {}", row.text, row.annotation).trim()).unwrap();
        }
        for edge in diagram.edges.iter().filter(|edge| edge.from == index) {
            let line = format!("{:?} to {} {}", edge.kind, diagram.nodes[edge.to].name, edge.label);
            writeln!(out, "  -- {}", line.trim()).unwrap();
        }
    }
    expected.assert_eq(&out);
}

#[test]
fn blocks_hold_their_accesses() {
    check(
        LOOP,
        GraphView::Blocks,
        expect![[r#"
        Block entry
          liveOnEntry
          store i32 1, ptr @a  1 = MemoryDef(liveOnEntry)
          -- Forward to body
        Block body in loop
          4 = MemoryPhi({entry,1},{body,3})
          %x = load i32, ptr @a  MemoryUse(4)
          store i32 %y, ptr @a  2 = MemoryDef(4)
          store i32 %y, ptr @b  3 = MemoryDef(2)
          br %c
          -- Back to body T
          -- Forward to exit F
        Block exit
          %z = load i32, ptr @a  MemoryUse(2)
          ret i32 %z
    "#]],
    );
}

#[test]
fn the_def_use_graph_has_an_edge_for_each_operand() {
    check(
        LOOP,
        GraphView::Accesses,
        expect![[r#"
        Accesses liveOnEntry
          liveOnEntry
          -- Forward to 1 = MemoryDef
        Accesses 1 = MemoryDef
          store i32 1, ptr @a  1 = MemoryDef(liveOnEntry)
          -- Forward to 4 = MemoryPhi
        Accesses 4 = MemoryPhi in loop
          4 = MemoryPhi({entry,1},{body,3})
          -- Forward to MemoryUse
          -- Forward to 2 = MemoryDef
        Accesses MemoryUse in loop
          %x = load i32, ptr @a  MemoryUse(4)
        Accesses 2 = MemoryDef in loop
          store i32 %y, ptr @a  2 = MemoryDef(4)
          -- Forward to 3 = MemoryDef
          -- Forward to MemoryUse
        Accesses 3 = MemoryDef in loop
          store i32 %y, ptr @b  3 = MemoryDef(2)
          -- Back to 4 = MemoryPhi
        Accesses MemoryUse
          %z = load i32, ptr @a  MemoryUse(2)
    "#]],
    );
}

#[test]
fn instructions_are_abridged_and_edges_labelled() {
    let text = "\
declare i32 @_ZN3Foo3barEPKi(ptr, ptr)
define void @f(ptr %p, i32 %n) personality ptr null {
  %q = getelementptr inbounds nuw i8, ptr %p, i64 8
  %r = tail call noundef i32 @_ZN3Foo3barEPKi(ptr noundef nonnull align 8 %q, ptr null)
  switch i32 %n, label %call [
    i32 1, label %end
    i32 2, label %end
  ]
call:
  invoke void %p()
    to label %end unwind label %pad
pad:
  landingpad i8 cleanup
  unreachable
dead:
  store i8 0, ptr %p
  br label %end
end:
  ret void
}
";
    check(
        text,
        GraphView::Instructions,
        expect![[r#"
        Block %0
          liveOnEntry
          %q = getelementptr %p, 8
          %r = call Foo::bar(%q, null)  1 = MemoryDef(liveOnEntry)
          switch %n
          -- Forward to call default
          -- Forward to end 1, 2
        Block call
          invoke %p()  2 = MemoryDef(1)
          -- Forward to end
          -- Rare to pad unwind
        Block pad
          landingpad i8 cleanup
          unreachable
        Unreachable dead
          store i8 0, ptr %p  3 = MemoryDef(liveOnEntry)
          br
          -- Rare to end
        Block end
          4 = MemoryPhi({%0,1},{%0,1},{call,2},{dead,liveOnEntry})
          ret void
    "#]],
    );
}

/// The graph with the access at the cursor selected.
fn graph(text: &str, at: &str) -> Value {
    let (document, offset) = with_cursor(text, at);
    let query = GraphQuery { offset, select: vec![offset], ..GraphQuery::default() };
    serde_json::to_value(crate::live::graph(&document, &query).unwrap()).unwrap()
}

#[test]
fn only_the_name_on_the_first_line_selects_live_on_entry() {
    assert_eq!(graph(LOOP, "@$0f(")["selection"]["access"], 0);
    assert_eq!(graph(LOOP, "(i1 $0%c)")["selection"], Value::Null);
    assert_eq!(graph(LOOP, "$0add")["selection"], Value::Null);
}

#[test]
fn a_picture_is_laid_out_again_only_if_it_changes() {
    let known = graph(LOOP, "$0define")["id"].as_str().map(str::to_owned);
    let has_picture = |text: &str| {
        let (document, offset) = with_cursor(text, "$0%x = load");
        let query =
            GraphQuery { offset, select: vec![offset], known: known.clone(), ..Default::default() };
        !serde_json::to_value(crate::live::graph(&document, &query).unwrap()).unwrap()["picture"]
            .is_null()
    };
    assert!(!has_picture(LOOP));
    assert!(!has_picture(&format!("; a comment\n{LOOP}")));
    // The page searches the instructions that the view leaves out too.
    assert!(has_picture(&LOOP.replace("add i32", "sub i32")));
    assert!(has_picture(&LOOP.replace("%y, ptr @b", "%y, ptr @a")));
}

#[test]
fn an_upgraded_intrinsic_has_its_instruction_in_its_row() {
    let text = "\
declare i32 @llvm.nvvm.ldg.global.i.i32.p1(ptr addrspace(1), i32)
define i32 @f(ptr addrspace(1) %p) {
  %v = call i32 @llvm.nvvm.ldg.global.i.i32.p1(ptr addrspace(1) %p, i32 4)
  ret i32 %v
}
";
    let row = &diagram(text, GraphView::Blocks, "define").nodes[0].rows[1];
    assert!(row.text.starts_with("%v = call ") && row.text.contains("@llvm.nvvm.ldg"), "{row:?}");
}

#[test]
fn a_page_reports_its_progress_and_stops_when_it_is_cancelled() {
    let text =
        String::from_iter((0..200).map(|it| format!("define void @f{it}() {{\nret void\n}}\n")));
    let (mut document, flag) = (Document::new(text), Arc::new(AtomicBool::new(false)));
    document.cancel_on(Arc::clone(&flag));
    let draw = |cancels: bool| {
        let reports = Mutex::new(Vec::new());
        let file = graph_file_with_progress(&document, &GraphOptions::default(), |percentage| {
            flag.store(cancels, Ordering::Relaxed);
            reports.lock().unwrap().push(percentage);
        });
        (file.err(), reports.into_inner().unwrap())
    };
    let (error, reports) = draw(false);
    assert_eq!((error, reports.len(), reports.iter().max()), (None, 200, Some(&100)));
    let (error, reports) = draw(true);
    assert_eq!(error, Some(GraphError::Cancelled));
    assert!(reports.len() <= rayon::current_num_threads());
}

/// Blocks `b0` to `bN`. `body` gives the instructions of all but the last, which returns.
fn function(blocks: usize, mut body: impl FnMut(usize) -> String) -> String {
    let blocks_text: String = (0..blocks).map(|it| format!("b{it}:\n{}\n", body(it))).collect();
    format!("define void @f(ptr %p, i1 %c) {{\n{blocks_text}b{blocks}:\nret void\n}}\n")
}

#[test]
fn a_large_function_has_its_quiet_regions_folded() {
    let text = |blocks| {
        function(blocks, |it| {
            let store = if it % 10 == 0 { "store i8 0, ptr %p\n" } else { "" };
            format!("{store}br label %b{}", it + 1)
        })
    };
    assert_eq!(diagram(&text(99), GraphView::Blocks, "define").nodes.len(), 100);
    let folded = diagram(&text(100), GraphView::Blocks, "define");
    assert_eq!(folded.notices, ["91 blocks without memory accesses are folded."]);
    assert_eq!((folded.nodes[1].kind, &*folded.nodes[1].name), (NodeKind::Folded, "b1 + 8 blocks"));
    assert_eq!((folded.nodes.len(), folded.edges.len()), (20, 19));
}

#[test]
fn every_long_edge_is_drawn_or_named() {
    let text =
        function(80, |it| format!("store i8 0, ptr %p\nbr i1 %c, label %b{}, label %b80", it + 1));
    let diagram = diagram(&text, GraphView::Blocks, "define");
    let rows = diagram.nodes.iter().flat_map(|node| &node.rows);
    let jumps: Vec<_> = rows.filter(|row| row.kind == RowKind::Jump).collect();
    assert!(jumps.len() > 40 && jumps.iter().all(|row| row.text == "F → b80"));
    assert_eq!(diagram.edges.len() + jumps.len(), 159);
    assert_eq!(diagram.nodes[80].rows[0].text, format!("← {} edges not drawn", jumps.len()));
}

#[test]
fn a_huge_function_shows_the_neighbourhood_of_the_focus() {
    let text = function(3000, |it| format!("store i32 {it}, ptr %p\nbr label %b{}", it + 1));
    for view in [GraphView::Blocks, GraphView::Accesses] {
        let diagram = diagram(&text, view, "store i32 2000,");
        let rows = diagram.nodes.iter().flat_map(|node| &node.rows);
        let stores: Vec<_> = rows.filter(|row| row.kind == RowKind::Def).collect();
        assert_eq!((stores.len(), &*stores[75].text), (150, "store i32 2000, ptr %p"));
        assert!(diagram.notices[0].contains("150 of 3001"), "{:?}", diagram.notices);
    }
}

#[test]
fn a_huge_block_shows_the_rows_around_the_focus() {
    let stores: String = (0..10_001).map(|it| format!("store i32 {it}, ptr %p\n")).collect();
    let text = format!("define void @f(ptr %p) {{\n{stores}ret void\n}}\n");
    let rows = &diagram(&text, GraphView::Blocks, "store i32 999,").nodes[0].rows;
    let texts = [0, 251, 501].map(|index| &*rows[index].text);
    assert_eq!(texts, ["… 750 rows", "store i32 999, ptr %p", "… 8753 rows"]);
}

fn overlap(first: Rectangle, second: Rectangle) -> bool {
    first.x.max(second.x) < first.right().min(second.right())
        && first.y.max(second.y) < first.bottom().min(second.bottom())
}

fn touches(place: Rectangle, Point { x, y }: Point) -> bool {
    overlap(place, Rectangle { x: x - 2.0, y: y - 2.0, width: 4.0, height: 4.0 })
}

#[test]
fn random_control_flow_is_drawn_without_overlaps() {
    for seed in 0..60 {
        let mut random = fastrand::Rng::with_seed(seed);
        let blocks = random.usize(1..14);
        let text = function(blocks, |it| {
            let store = if random.bool() { "store i8 0, ptr %p\n" } else { "" };
            let (next, other) =
                (random.usize(it + 1..=blocks.min(it + 2)), random.usize(1..=blocks));
            format!("{store}br i1 %c, label %b{next}, label %b{other}")
        });
        for view in [GraphView::Blocks, GraphView::Accesses] {
            let diagram = diagram(&text, view, "define");
            let layout = Layout::new(
                &diagram,
                if seed % 2 == 0 { LayoutEffort::Tidy } else { LayoutEffort::Quick },
            )
            .unwrap();
            for (index, (node, &place)) in diagram.nodes.iter().zip(&layout.nodes).enumerate() {
                assert!(!layout.nodes[..index].iter().any(|&it| overlap(it, place)), "seed {seed}");
                let (x, width) = (place.right(), TAG_GAP + SHORT_TAG);
                let tags = Rectangle { x, width, ..place };
                assert!(!layout.nodes.iter().any(|&it| overlap(it, tags)), "seed {seed}");
                let around: Vec<_> =
                    std::iter::successors(node.frame, |&it| diagram.frames[it].parent).collect();
                for (frame, area) in layout.frames.iter().enumerate() {
                    let is_inside = area.is_some_and(|area| overlap(area, place));
                    assert_eq!(is_inside, around.contains(&frame), "seed {seed}");
                }
            }
            for (edge, route) in diagram.edges.iter().zip(&layout.edges) {
                let (from, to) = (layout.nodes[edge.from], layout.nodes[edge.to]);
                assert!(touches(from, route.points[0]), "seed {seed}");
                assert!(touches(to, *route.points.last().unwrap()), "seed {seed}");
                assert_eq!(route.label.is_some(), !edge.label.is_empty(), "seed {seed}");
                assert!(edge.kind != EdgeKind::Forward || from.y < to.y, "seed {seed}");
            }
        }
    }
}
