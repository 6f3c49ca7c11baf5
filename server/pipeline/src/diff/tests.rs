use expect_test::{Expect, expect};
use memssa_document::Document;

use super::{Diff, DiffInput, DumpOrigin, diff_dump, diff_modules, stages};

fn shown(diff: &Diff) -> String {
    let text = diff.to_text();
    let lines = text.lines().filter(|it| !it.ends_with("Numbering is ignored."));
    lines.chain(diff.troubles.iter().map(String::as_str)).collect::<Vec<_>>().join("\n")
}

fn of_dump(dump: &str, module: Option<&str>) -> String {
    let (dump, module) =
        (Document::new(dump.to_owned()), module.map(|it| Document::new(it.to_owned())));
    let module = module.as_ref().map(|document| DiffInput { name: "module", document });
    shown(&diff_dump(DiffInput { name: "dump", document: &dump }, module, DumpOrigin::Unknown))
}

/// Its numbers are not those of a fresh build.
const DUMP: &str = "MemorySSA for function: f
define void @f(ptr %p, ptr noalias %q, i1 %c) {
entry:
; 7 = MemoryDef(liveOnEntry)
  store i32 1, ptr %p
  br i1 %c, label %\"a,}\", label %join
\"a,}\":
; 2 = MemoryDef(7)
  store i32 2, ptr %p
  br label %join
join:
; 5 = MemoryPhi({a,},2},{entry,7})
; 9 = MemoryDef(5)
  store i32 3, ptr %q
; MemoryUse(5)
  %x = load i32, ptr %p
  ret void
}
";

#[track_caller]
fn check(edits: &[(&str, &str)], expected: Expect) {
    let dump = edits.iter().fold(DUMP.to_owned(), |dump, (old, new)| {
        assert!(dump.contains(old), "{old}");
        dump.replace(old, new)
    });
    expected.assert_eq(&of_dump(&dump, None));
    assert_eq!(of_dump(&dump.replace('\n', "\r\n"), None), of_dump(&dump, None));
}

#[test]
fn numbers_and_the_order_of_inputs_are_no_difference() {
    check(&[], expect![""]);
    check(&[("Use(5)", "Use(9)")], expect![""]);
    check(&[("Use(5)", "Use(5) MayAlias")], expect![""]);
}

#[test]
fn an_answer_of_any_printer_may_skip_a_writer() {
    check(
        &[("Use(5)", "Use(7)")],
        expect![
            "dump:16:8: error: MemoryUse(7) skips the store on line 9, which writes its memory"
        ],
    );
    check(
        &[("Use(5)", "Use(9) - clobbered by liveOnEntry")],
        expect![
            "dump:16:8: error: MemoryUse(9), clobbered by liveOnEntry, skips the store on line 5, which writes its memory"
        ],
    );
    check(
        &[("Def(7)", "Def(7)->liveOnEntry")],
        expect![
            "dump:9:3: error: 2 = MemoryDef(7)->liveOnEntry skips the store on line 5, which writes its memory"
        ],
    );
    check(&[("Def(5)", "Def(5)->liveOnEntry")], expect![""]);
}

#[test]
fn defs_and_inputs_must_name_the_nearest_write() {
    check(
        &[("Def(5)", "Def(7)")],
        expect![
            "dump:14:3: error: 9 = MemoryDef(7) skips the MemoryPhi on line 11: a MemoryDef names the nearest write, whatever that may alias"
        ],
    );
    check(
        &[("{a,},2}", "{a,},7}")],
        expect![
            "dump:11:1: error: the phi's input {a,},7} skips the store on line 9, the last write on that edge"
        ],
    );
    check(
        &[("{entry,7}", "{entry,2}")],
        expect![
            "dump:11:1: error: the phi's input {entry,2} names the store on line 9, which does not dominate that edge"
        ],
    );
    check(
        &[("Use(5)", "Use(4)")],
        expect!["dump:16:8: error: MemoryUse(4) names 4, and no access has that number"],
    );
}

#[test]
fn a_phi_has_an_input_for_each_edge() {
    check(
        &[(",{entry,7}", "")],
        expect!["dump:11:1: error: 5 = MemoryPhi({a,},2}) has no input from the block on line 3"],
    );
    check(
        &[("{entry,7}", "{gone,7}")],
        expect![
            "dump:11:1: error: the phi's input {gone,7} comes from no predecessor of this block"
        ],
    );
}

#[test]
fn a_lost_access_is_one_difference() {
    let phi = ("; 5 = MemoryPhi({a,},2},{entry,7})\n", "");
    check(
        &[phi],
        expect![
            "dump:11:1: error: different writes meet here, and without a MemoryPhi the accesses below miss some of them"
        ],
    );
    check(
        &[phi, ("(5)", "(7)")],
        expect![
            "dump:11:1: error: different writes meet here, and without a MemoryPhi the accesses below miss some of them"
        ],
    );
    check(
        &[("; 2 = MemoryDef(7)\n", "")],
        expect![
            "dump:8:3: error: this store has no MemoryDef, though a fresh MemorySSA gives it one"
        ],
    );
    check(
        &[("; MemoryUse(5)\n", "")],
        expect!["dump:15:8: error: this load reads memory, and has no MemoryUse"],
    );
    check(
        &[("  ret", "; MemoryUse(9)\n  ret")],
        expect![
            "dump:18:3: error: an annotation here belongs to no instruction that touches memory"
        ],
    );
}

/// A store, a store to other memory, and a load whose annotation has this operand.
fn skipping(store: &str, load: &str, operand: &str) -> String {
    format!(
        "MemorySSA for function: f\ndefine void @f(ptr %p, ptr %q) {{\n  %a = alloca i8\n\
         ; 1 = MemoryDef(liveOnEntry)\n  store i8 0, ptr %a\n; 2 = MemoryDef(1)\n  store i32 0, ptr {store}\n\
         ; MemoryUse({operand})\n  %x = load i32, ptr {load}\n  ret void\n}}\n"
    )
}

#[test]
fn alone_a_dump_is_blamed_only_for_what_no_module_could_explain() {
    let alone = |store, load, operand| of_dump(&skipping(store, load, operand), None);
    expect!["dump:9:8: error: MemoryUse(1) skips the store on line 7, which may write its memory"]
        .assert_eq(&alone("%p", "%q", "1"));
    assert_eq!(alone("%p, !tbaa !0", "%q, !tbaa !1", "1"), "");
    assert_eq!(alone("@g", "@h", "1"), "");
    expect!["dump:9:8: error: MemoryUse(1) skips the store on line 7, which writes its memory"]
        .assert_eq(&alone("%p, !tbaa !0", "%p, !tbaa !1", "1"));
    expect!["dump:9:8: warning: MemoryUse(liveOnEntry) skips the store on line 7, which writes its memory, unless the module makes that constant"].assert_eq(&alone("@g", "@g", "liveOnEntry"));
    assert_eq!(alone("%p", "%p, !invariant.load !0", "liveOnEntry"), "");
}

#[test]
fn the_module_decides_whatever_numbers_its_metadata_has() {
    let dump = skipping("%p, !tbaa !0", "%q, !tbaa !1", "liveOnEntry");
    let module = |tag: &str| {
        let function = skipping("%p, !tbaa !1", &format!("%q, !tbaa {tag}"), "1");
        function.split_once('\n').unwrap().1.to_owned()
            + "!0 = !{!\"root\"}\n!1 = !{!3, !3, i64 0}\n!2 = !{!4, !4, i64 0}\n\
               !3 = !{!\"int\", !0, i64 0}\n!4 = !{!\"float\", !0, i64 0}\n"
    };
    assert_eq!(of_dump(&dump, Some(&module("!2"))), "");
    expect!["dump:9:8: error: MemoryUse(liveOnEntry) skips the store on line 7, which may write its memory"].assert_eq(&of_dump(&dump, Some(&module("!1"))));
    expect!["dump:9:8: note: MemoryUse(1) is less precise than a fresh MemorySSA, which names liveOnEntry. That can keep EarlyCSE from reusing a value, and LICM from hoisting"]
        .assert_eq(&of_dump(&dump.replace("Use(liveOnEntry)", "Use(1)"), Some(&module("!2"))));
    expect!["dump:7:3: error: module has other code here. Name the module that the same run of `opt` wrote, with the printer as the last pass"].assert_eq(&of_dump(&dump, Some(&module("!2").replace("i32 0", "i32 1"))));
}

#[test]
fn a_call_may_lack_its_access_unless_the_module_says_that_it_writes() {
    let function = "define void @f() {\n  call void @g()\n  ret void\n}\n";
    let dump = format!("MemorySSA for function: f\n{function}");
    let module = |effects| format!("{function}declare void @g() memory({effects})\n");
    assert_eq!(of_dump(&dump, None), "");
    assert_eq!(of_dump(&dump, Some(&module("none"))), "");
    expect!["dump:3:3: error: this call has no MemoryDef, though a fresh MemorySSA gives it one"]
        .assert_eq(&of_dump(&dump, Some(&module("write"))));
}

#[test]
fn a_use_at_its_nearest_write_is_noted_only_where_most_were_optimized() {
    let notes = |operands: [&str; 3]| {
        let loads = operands.map(|it| format!("; MemoryUse({it})\n  load i8, ptr %p\n")).concat();
        let dump = format!(
            "define void @f(ptr %p, ptr noalias %q) {{\n; 1 = MemoryDef(liveOnEntry)\n  \
             store i8 0, ptr %q\n{loads}  ret void\n}}\n"
        );
        of_dump(&dump, None).matches("is less precise").count()
    };
    assert_eq!(notes(["1", "1", "1"]), 0);
    assert_eq!(notes(["1", "1", "liveOnEntry"]), 0);
    assert_eq!(notes(["1", "liveOnEntry", "liveOnEntry"]), 1);
}

const MODULE: &str = "define void @f(ptr noalias %p, ptr %q, ptr %r, i1 %c) {
entry:
  store i32 1, ptr %p
  store i32 2, ptr %q
  br i1 %c, label %then, label %join
then:
  br label %join
join:
  store i32 3, ptr %r
  %x = load i32, ptr %p
  ret void
}
";

#[track_caller]
fn check_modules(old: &str, new: &str, expected: Expect) {
    let [a, b] = [MODULE.to_owned(), MODULE.replace(old, new)].map(Document::new);
    let [a, b] = [DiffInput { name: "a", document: &a }, DiffInput { name: "b", document: &b }];
    let both = format!("{}\n{}", shown(&diff_modules(a, b)), shown(&diff_modules(b, a)));
    expected.assert_eq(both.trim());
}

#[test]
fn one_change_to_a_module_is_one_difference() {
    check_modules(
        "entry:\n",
        "entry:\n  store i8 0, ptr %r\n",
        expect![[r#"
        b:3:3: note: added: 1 = MemoryDef(liveOnEntry), `store i8 0, ptr %r`
        b:3:3: note: removed: 1 = MemoryDef(liveOnEntry), `store i8 0, ptr %r`"#]],
    );
    check_modules(
        "then:\n",
        "then:\n  store i8 0, ptr %p\n",
        expect![[r#"
        b:7:3: note: added: 3 = MemoryDef(2), `store i8 0, ptr %p`
        b:11:8: note: changed: MemoryUse(5) (from line 9) was MemoryUse(1) (from line 3), at a:10
        b:7:3: note: removed: 3 = MemoryDef(2), `store i8 0, ptr %p`
        a:10:8: note: changed: MemoryUse(1) (from line 3) was MemoryUse(5) (from line 9), at b:11"#]],
    );
    check_modules(
        "noalias ",
        "",
        expect![[r#"
        b:10:8: note: changed: MemoryUse(3) (from line 9) was MemoryUse(1) (from line 3), at a:10
        a:10:8: note: changed: MemoryUse(1) (from line 3) was MemoryUse(3) (from line 9), at b:10"#]],
    );
    check_modules(
        "  store i32 2, ptr %q\n  br i1 %c, label %then, label %join\nthen:\n",
        "  br i1 %c, label %then, label %join\nthen:\n  store i32 2, ptr %q\n",
        expect![[r#"
            b:6:3: note: moved: 2 = MemoryDef(1), `store i32 2, ptr %q`, from a:4
            a:4:3: note: moved: 2 = MemoryDef(1), `store i32 2, ptr %q`, from b:6"#]],
    );
    check_modules(
        "1, ptr %p\n  store i32 2, ptr %q",
        "2, ptr %q\n  store i32 1, ptr %p",
        expect![[r#"
            b:4:3: note: moved: 2 = MemoryDef(1), `store i32 1, ptr %p`, from a:3
            b:10:8: note: changed: MemoryUse(2) (from line 4) was MemoryUse(1) (from line 3), at a:10
            a:4:3: note: moved: 2 = MemoryDef(1), `store i32 2, ptr %q`, from b:3"#]],
    );
    check_modules(
        "@f",
        "@g",
        expect![[r#"
        b:1:13: note: added: the whole function
        a:1:13: note: removed: the whole function
        a:1:13: note: added: the whole function
        b:1:13: note: removed: the whole function"#]],
    );
    check_modules("then", "other", expect![""]);
}

#[test]
fn the_printer_follows_each_pass_within_its_function_adaptor() {
    let pipeline = "globalopt,function<eager-inv>(loop-mssa(licm<a;b>,loop-rotate),dse),verify\n";
    let lines = stages(pipeline).into_iter().map(|it| format!("{}: {}\n", it.pass, it.pipeline));
    expect![[r#"
        `globalopt` (pass 1): globalopt,function(print<memoryssa><no-ensure-optimized-uses>)
        `licm` (pass 2): globalopt,function<eager-inv>(loop-mssa(licm<a;b>),print<memoryssa><no-ensure-optimized-uses>)
        `loop-rotate` (pass 3): globalopt,function<eager-inv>(loop-mssa(licm<a;b>,loop-rotate),print<memoryssa><no-ensure-optimized-uses>)
        `dse` (pass 4): globalopt,function<eager-inv>(loop-mssa(licm<a;b>,loop-rotate),dse,print<memoryssa><no-ensure-optimized-uses>)
    "#]].assert_eq(&lines.collect::<String>());
}
