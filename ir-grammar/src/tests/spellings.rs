//! Spellings that no printer of LLVM 22 writes: people's, and a newer LLVM's.

use expect_test::expect;

use super::{check, parse, parse_clean};
use crate::{GlobalKind, Kind, TextModule, parse_item};

#[test]
fn an_equals_sign_may_stand_on_a_later_line() {
    check(
        "define i32 @f(ptr %p) {\n  %v ; first\n\n /* = */ = load i32, ptr %p\n  ret i32 %v\n}",
        expect![[r#"
            0:
              Load(4, NotAtomic) %p : i32
              Return %v : void
        "#]],
    );
}

#[test]
fn a_colon_may_stand_apart() {
    let module = |colon: &str| {
        format!(
            "define void @f(ptr captures(ret{colon} address) %p) memory(argmem{colon} read) {{ ret void }}"
        )
    };
    assert_eq!(parse_clean(&module(" :")).prototype, parse_clean(&module(":")).prototype);
}

#[test]
fn an_empty_name_is_no_name() {
    check(
        r#"define i32 @""(ptr %"", ptr %"") {
        "":
          %"" = load i32, ptr %1
          ret i32 %3
        }"#,
        expect![[r#"
            2:
              Load(4, NotAtomic) %1 : i32
              Return %3 : void
        "#]],
    );
}

#[test]
fn an_address_space_has_the_name_that_the_layout_gives_it() {
    let module = r#"target datalayout = "p2(global):32:32-p5(stack):16:16-A5"
        @g = addrspace("global") global i8 0
        %pair = type { ptr addrspace("stack"), i8 }
        declare void @take(ptr addrspace("A"))
        define void @f(%pair %pair) {
          %a = alloca i32, addrspace("stack")
          %b = extractvalue %pair %pair, 0
          %c = load i8, ptr addrspace(2) @g
          %d = alloca %pair, addrspace(5)
          call void @take(ptr addrspace(5) %b)
          ret void
        }"#;
    check(
        module,
        expect![[r#"
        0:
          Alloca(i32, 4) : ptr addrspace(5)
          ExtractValue([0]) %pair : ptr addrspace(5)
          Load(1, NotAtomic) @g : i8
          Alloca(%pair, 8) : ptr addrspace(5)
          Plain() %b @take : void
          Return : void
    "#]],
    );
    check(
        &module.replace("i32, addrspace(\"stack", "i32, addrspace(\"heap"),
        expect![[r#"
        0:
          Unknown : ?
          ExtractValue([0]) %pair : ptr addrspace(5)
          Load(1, NotAtomic) @g : i8
          Alloca(%pair, 8) : ptr addrspace(5)
          Plain() %b @take : void
          Return : void
        line 2 `"heap"` Syntax: the data layout has no address space of this name
    "#]],
    );
}

#[test]
fn target_mem_is_both_kinds_of_the_targets_memory() {
    let effects = |list: &str| {
        let module = format!("define void @f() memory(read, {list}) {{ ret void }}");
        parse_clean(&module).prototype.attributes.memory
    };
    assert_eq!(effects("target_mem: none"), effects("target_mem0: none, target_mem1: none"));
}

#[test]
fn the_floats_of_llvm_23_are_read() {
    for literal in ["f0x3F3504F3", "+inf", "-inf", "+qnan", "-nan(0x1)", "+snan(0x2)", "-0x1.8p+3"]
    {
        parse_clean(&format!(
            "define void @f(ptr %p) {{
              store <1 x float> <float {literal}>, ptr %p
              call void @g(float noundef {literal}, float {literal})
              %sum = fadd float {literal}, {literal}
              ret void
            }}"
        ));
    }
}

#[test]
fn an_unknown_literal_is_a_warning_and_a_forgotten_sigil_is_an_error() {
    check(
        "define void @f(ptr %p, float %x) {
          store float q0x12, ptr %p
          store i32 newest(1, 2), ptr %p
          store float x, ptr %p
          ret void
        }",
        expect![[r#"
            0:
              Store(4, NotAtomic) (Constant) %p : void
              Store(4, NotAtomic) (Constant) %p : void
              Unknown %p : void
              Return : void
            line 2 `q0x12` UnknownWord: unknown constant `q0x12`: nothing is concluded from it
            line 3 `newest` UnknownWord: unknown constant `newest`: nothing is concluded from it
            line 4 `x` Syntax: expected a value of type `float`, found `x`
        "#]],
    );
}

#[test]
fn the_elements_of_an_aggregate_become_no_values() {
    let pairs = (0..100).map(|it| format!("{{ i32, float }} {{ i32 {it}, float {it}.0 }}"));
    let array = format!("[100 x {{ i32, float }}] [{}]", Vec::from_iter(pairs).join(", "));
    let function = parse_clean(&format!("define void @f() {{ store {array}, ptr null ret void }}"));
    assert_eq!(function.values.len(), 4);
    assert!(parse_item("@g = global [1 x ptr] [ptr 7]").diagnostics[0].is_error());
}

#[test]
fn a_commented_item_is_not_linked() {
    let module = "/* Was:\n@g = constant i32 0\n*/ @g = global i32 0\n\
                  define i32 @f() {\n/*\ndefine\n*/ %v = load i32, ptr @g\n ret i32 %v\n}";
    assert_eq!(TextModule::new(module).functions().count(), 1);
    let function = parse_clean(module);
    let global = function.globals.values().next().unwrap();
    assert!(matches!(&global.kind, GlobalKind::Variable(it) if !it.is_constant));

    let (_, unclosed) = parse("define void @f() {\n  /* fence acquire\n  ret void\n}");
    assert_eq!(unclosed.diagnostics[0].message, "this comment has no closing `*/`");
    assert!(!unclosed.value.values.values().any(|it| matches!(it.kind, Kind::Return)));
}
