//! One function of a large file, as a module of its own that gives the same hints.
//!
//! It takes along every item that the function names or that its analysis reads, and all that
//! those name in turn. Two things are cut: the bodies of other functions, which are then known by
//! their attributes alone, and debug metadata that does not lead to a source line.

use std::collections::BTreeMap;

use ir_grammar::{Item, ItemKind, MetadataSyntax, Name, parse_item};
use memssa_document::{Document, FunctionView, ItemRef};
use rustc_hash::FxHashSet;

/// Of the definitions of `name`, the one nearest to `line`, with what it needs.
pub fn excerpt(document: &Document, name: &str, line: usize) -> Option<String> {
    let distance = |it: &ItemRef<'_>| document.line_number(it.range().start).abs_diff(line);
    let definition = document.definitions_named(Some(name)).min_by_key(distance)?;
    let (function, part) = (FunctionView::transient(definition), definition.part());

    let mentioned = function.parsed.mentions.iter().filter_map(|it| it.name(definition.text()));
    let mut pending: Vec<_> = mentioned.chain(function.names_read().cloned()).collect();
    let mut seen: FxHashSet<_> = definition.name().cloned().into_iter().collect();
    let mut cut = Vec::new();
    // By offset, so that the items keep their order.
    let mut items = BTreeMap::new();
    while let Some(name) = pending.pop() {
        let Some(item) = seen.insert(name.clone()).then(|| part.lookup(&name)).flatten() else {
            continue;
        };
        let text = without_body(item);
        let mentions = parse_item(&text).mentions.into_iter().filter_map(|it| it.name(&text));
        if let Item::Metadata(MetadataSyntax::Debug(node)) = &**item.parsed() {
            let towards_source = [node.scope, node.inlined_at, node.file].into_iter().flatten();
            pending.extend(towards_source.map(Name::Metadata));
            cut.extend(mentions);
        } else {
            pending.extend(mentions);
        }
        items.insert(item.range().start, (item.kind(), text));
    }
    for name in cut.into_iter().filter(|it| matches!(it, Name::Metadata(_))) {
        if let Some(item) = seen.insert(name.clone()).then(|| part.lookup(&name)).flatten() {
            let stand_in = format!("{name} = distinct !{{}} ; left out");
            items.insert(item.range().start, (item.kind(), stand_in));
        }
    }

    // LLVM needs the target and the types before their first use.
    let (above, below): (Vec<_>, _) =
        items.into_values().partition(|it| matches!(it.0, ItemKind::Target | ItemKind::Type));
    let lines = |items: Vec<(ItemKind, String)>| items.into_iter().map(|it| it.1 + "\n").collect();
    let sections: [String; 3] = [lines(above), format!("{}\n", definition.code()), lines(below)];
    Some(sections.join("\n").trim_start().to_owned())
}

/// A declaration would not do for a definition, whose linkage says whether its attributes hold.
fn without_body(item: ItemRef<'_>) -> String {
    if item.kind() != ItemKind::Definition {
        return item.code().to_owned();
    }
    let function = FunctionView::transient(item);
    let header = function.text(function.ir().source.header).trim_end_matches(['{', ' ']);
    format!("{header} {{ unreachable }} ; body left out")
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use memssa_document::Document;

    #[test]
    fn an_excerpt_has_what_the_function_needs_and_no_more() {
        let text = r#"target triple = "x86_64-pc-linux-gnu"
%inner = type { i8 }
%outer = type { %inner }
@g = global %outer zeroinitializer
@unused = global i8 0
define internal void @callee() #0 {
  store i8 0, ptr @unused
  ret void
}
define i8 @f() {
  call void @callee()
  %v = load i8, ptr @g, !dbg !0
  ret i8 %v
}
attributes #0 = { memory(read) }
!0 = !DILocation(line: 3, scope: !1)
!1 = distinct !DISubprogram(name: "f", file: !2, type: !3)
!2 = !DIFile(filename: "a.c", directory: "")
!3 = !DISubroutineType(types: !4)
!4 = !{null}
"#;
        let excerpt = super::excerpt(&Document::new(text.to_owned()), "@f", 0).unwrap();
        expect![[r#"
            target triple = "x86_64-pc-linux-gnu"
            %inner = type { i8 }
            %outer = type { %inner }

            define i8 @f() {
              call void @callee()
              %v = load i8, ptr @g, !dbg !0
              ret i8 %v
            }

            @g = global %outer zeroinitializer
            define internal void @callee() #0 { unreachable } ; body left out
            attributes #0 = { memory(read) }
            !0 = !DILocation(line: 3, scope: !1)
            !1 = distinct !DISubprogram(name: "f", file: !2, type: !3)
            !2 = !DIFile(filename: "a.c", directory: "")
            !3 = distinct !{} ; left out
        "#]]
        .assert_eq(&excerpt);
        assert_eq!(crate::diagnostics(&Document::new(excerpt)), []);
    }

    #[test]
    fn the_line_chooses_among_parts() {
        let part = |value| format!(";--- {value}.ll\ndefine i8 @f() {{\n  ret i8 {value}\n}}\n");
        let document = Document::new(part(1) + &part(2));
        assert!(super::excerpt(&document, "f", 1).unwrap().contains("ret i8 1"));
        assert!(super::excerpt(&document, "f", 5).unwrap().contains("ret i8 2"));
        assert_eq!(super::excerpt(&document, "g", 0), None);
    }
}
