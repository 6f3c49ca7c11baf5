use super::parse_clean;
use crate::{Layout, Type};

const TYPES: &str =
    "%pair = type { i8, i64 }\n%hidden = type opaque\n%cycle = type { [1 x %cycle] }";

fn layout(target: &str, ty: &str) -> (Layout, Type) {
    let function =
        parse_clean(&format!("{target}\n{TYPES}\ndefine void @f({ty} %x) {{ ret void }}"));
    let ty = function[function.arguments[0]].ty.clone();
    (function.layout, ty)
}

/// The store size, the allocation size and the alignment.
fn shape(target: &str, ty: &str) -> Option<[u64; 3]> {
    let (layout, ty) = layout(target, ty);
    Some([layout.store_size(&ty)?.bytes, layout.alloc_size(&ty)?.bytes, layout.align(&ty)?])
}

#[test]
fn sizes_and_alignments() {
    let target = r#"target datalayout = "e-p1:32:32-i64:64-f80:128""#;
    for (ty, expected) in [
        ("i1", [1, 1, 1]),
        ("i24", [3, 4, 4]),
        ("i128", [16, 16, 8]),
        ("x86_fp80", [10, 16, 16]),
        ("ptr addrspace(1)", [4, 4, 4]),
        ("ptr addrspace(2)", [8, 8, 8]),
        ("[3 x i24]", [12, 12, 4]),
        ("<3 x i32>", [12, 16, 16]),
        ("<9 x i1>", [2, 2, 2]),
        ("%pair", [16, 16, 8]),
        ("{ i32, i8 }", [8, 8, 4]),
        ("<{ i32, i8 }>", [5, 5, 1]),
        ("{}", [0, 0, 1]),
    ] {
        assert_eq!(shape(target, ty), Some(expected), "{ty}");
    }
}

#[test]
fn without_a_data_layout_the_triple_decides() {
    for (triple, offset) in [("", 4), ("x86_64-pc-linux-gnu", 8), ("i686-pc-linux-gnu", 4)] {
        let (layout, pair) = layout(&format!("target triple = \"{triple}\""), "%pair");
        assert_eq!(layout.field_offset(&pair, 1), Some(offset), "{triple}");
    }
}

#[test]
fn a_scalable_size_is_not_fixed() {
    let (layout, ty) = layout("", "<vscale x 4 x i32>");
    assert_eq!(layout.store_size(&ty).map(|size| (size.bytes, size.fixed())), Some((16, None)));
}

#[test]
fn what_is_opaque_missing_cyclic_or_too_large_has_no_size() {
    for ty in ["%hidden", "{ i8, %absent }", "%cycle", "[18446744073709551615 x i16]"] {
        assert_eq!(shape("", ty), None, "{ty}");
    }
}
