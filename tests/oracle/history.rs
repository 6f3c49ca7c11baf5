//! `memssa history` on the logs that clang, rustc and `opt` really write.

use std::fs;

use expect_test::{Expect, expect};

use crate::fixtures;
use crate::folder::Folder;
use crate::tools::{MEMSSA, output, run};

#[track_caller]
fn check_source(place: &str, flags: &[&str], expected: Expect) {
    let place = fixtures::path("source").join(place);
    let arguments = [&["history", place.to_str().unwrap()], flags].concat();
    expected.assert_eq(&run(MEMSSA, &arguments, "").stdout);
}

fn log(module: &str, passes: &str, flags: &[&str]) -> String {
    let common = ["-passes", passes, "-print-module-scope", "-disable-output"];
    run("opt-22", &[&common, flags].concat(), module).stderr
}

/// The pass, the change and the words of each event of the last load of `@f`.
fn events(log: &str) -> Vec<[String; 3]> {
    let json = run(MEMSSA, &["history", "-", "--function", "f", "--format", "json"], log).stdout;
    let answer: serde_json::Value = serde_json::from_str(&json).unwrap();
    let events = answer["loads"].as_array().unwrap().last().unwrap()["events"].as_array().unwrap();
    let fields = ["pass", "change", "text"];
    events.iter().map(|it| fields.map(|field| it[field].as_str().unwrap().to_owned())).collect()
}

#[test]
fn a_call_blocks_a_load_until_its_attributes_are_inferred() {
    check_source(
        "inferred-callee.c:11",
        &[],
        expect![[r#"
            `*n` (inferred-callee.c:11:24) in `copy`
              at the start  blocked by the call to `put` (inferred-callee.c:12)
              InlinerPass   `put` gains `memory(argmem: write)`: no writer is left in its loop; LLVM's clobber is now `liveOnEntry`
              LICMPass      hoisted out of the loop at inferred-callee.c:11
        "#]],
    );
    check_source(
        "inferred-callee.c:11",
        &["--", "-O2", "-DWEAK"],
        expect![[r#"
        `*n` (inferred-callee.c:11:24) in `copy`
          at the start    blocked by the call to `put` (inferred-callee.c:12)
          LoopRotatePass  copied: there are 2 now, 1 outside its loop
    "#]],
    );
}

#[test]
fn a_static_global_is_hoisted_past_a_store() {
    check_source(
        "static-global.c:7",
        &[],
        expect![[r#"
        `base` (static-global.c:7:14) in `fill`
          at the start  blocked by the store to `out[i]` (static-global.c:7)
          GlobalsAA     kept apart from the store to `out[i]` (static-global.c:7) by `globals-aa`: no writer is left in its loop; LLVM's clobber is now `liveOnEntry`
          LICMPass      hoisted out of the loop at static-global.c:6
    "#]],
    );
}

/// The events themselves vary with rustc's release.
#[test]
fn a_line_of_rust_has_the_loads_that_were_inlined_there() {
    let place = fixtures::path("source").join("local-vec-push.rs:8");
    let text = run(MEMSSA, &["history", place.to_str().unwrap()], "").stdout;
    assert!(text.contains("the length of `out` (local-vec-push.rs:8:13) in `squares`"), "{text}");
    assert!(text.contains("inlined with the call to `Vec::push` on line 8"), "{text}");
}

#[test]
fn a_kept_log_gives_the_history_of_a_header_again() {
    let folder = tempfile::tempdir().unwrap();
    let [header, source, kept] =
        ["a.h", "a.c", "log.ll"].map(|it| folder.path().join(it).to_str().unwrap().to_owned());
    fs::write(&header, "static int get(int *p) {\n  return *p;\n}\n").unwrap();
    fs::write(&source, "#include \"a.h\"\nint f(int *p) { *p = 1; return get(p); }\n").unwrap();
    let at = format!("{header}:2");
    let first = run(MEMSSA, &["history", &source, "--at", &at, "--keep-log", &kept], "").stdout;
    assert!(first.contains("replaced by the value of the store to `*p` (a.c:2)"), "{first}");
    assert_eq!(run(MEMSSA, &["history", &kept, "--at", &at], "").stdout, first);

    let before = fs::read(&source).unwrap();
    let refused = output(MEMSSA, &["history", &format!("{source}:2"), "--keep-log", &source], "");
    assert_eq!((refused.status.code(), fs::read(&source).unwrap()), (Some(2), before));
}

#[test]
fn the_passes_on_other_loops_are_left_out_and_the_history_stays_the_same() {
    let each = |it| format!("  for (int i = 0; i < *n; i++) out[i] += *gain * {it};\n");
    let source = format!(
        "void f(int *restrict out, int *n, int *gain) {{\n{}}}\n",
        String::from_iter((2..6).map(each))
    );
    let folder = Folder::new(&[("a.c", &source)]);
    let options = "-mllvm -print-changed -mllvm -print-module-scope -fno-discard-value-names";
    let line = format!("clang-22 -O2 -g -S -emit-llvm {options} a.c 2>whole.log");
    assert_eq!(folder.run(folder.command("sh").args(["-c", &line])).status, 0);
    let changes = |call| {
        let history = folder.json(call);
        let events = history["loads"]
            .as_array()
            .unwrap()
            .iter()
            .flat_map(|it| it["events"].as_array().unwrap());
        Vec::from_iter(events.map(|it| format!("{} {}", it["pass"], it["change"])))
    };
    let own = changes("history a.c:4 --keep-log own.log");
    assert!(own.contains(&r#""LICMPass" "hoisted""#.to_owned()), "{own:?}");
    assert_eq!(own, changes("history whole.log --at a.c:4"));
    let size = |name| fs::metadata(folder.root.path().join(name)).unwrap().len();
    assert!(size("own.log") < size("whole.log"));
}

/// A loop that loads from `%p` after the instructions of `above`.
fn in_loop(above: &str) -> String {
    format!(
        "declare void @use(i32) memory(none) nounwind
        define void @f(ptr noalias align 4 dereferenceable(4) %p, ptr noalias %q, i1 %c) {{
        entry:
          br label %loop
        loop:
          {above}
          %v = load i32, ptr %p
          call void @use(i32 %v)
          br i1 %c, label %loop, label %end
        end:
          ret void
        }}"
    )
}

#[test]
fn every_kind_of_log_names_the_same_pass() {
    let passes = "sroa,loop-mssa(licm),instnamer,dce,gvn";
    for flag in ["-print-changed", "-print-after-all", "-print-before-all"] {
        let events = events(&log(&in_loop("store volatile i32 0, ptr %q"), passes, &[flag]));
        assert_eq!(events.len(), 2, "{flag}: {events:?}");
        assert_eq!(events[1][..2], ["LICMPass", "hoisted"], "{flag}");
    }
}

/// The history must blame `flag`, and with that raised LLVM must make the `change`.
#[track_caller]
fn check_limit(module: &str, passes: &str, flag: &str, change: &str) {
    let [_, left, text] = events(&log(module, passes, &["-print-changed"])).pop().unwrap();
    assert!(left == "left" && text.contains(&format!("`{flag}`")), "{left}: {text}");
    let raised = log(module, passes, &["-print-changed", &format!("{flag}=1000")]);
    assert_eq!(events(&raised).pop().unwrap()[1], change);
}

#[test]
fn the_limit_that_is_named_is_the_one_that_held_llvm_back() {
    let stores = "store volatile i32 0, ptr %q\n".repeat(120);
    check_limit(&in_loop(&stores), "loop-mssa(licm)", "-memssa-check-limit", "hoisted");
    let far = in_loop(&format!("store i32 1, ptr %p\n{stores}"));
    check_limit(&far, "gvn", "-memdep-block-scan-limit", "removed");
    let loads =
        (0..120).map(|it| format!("%l{it} = load i32, ptr %q\ncall void @use(i32 %l{it})\n"));
    let loads = String::from_iter(loads) + "store volatile i32 0, ptr %q";
    check_limit(&in_loop(&loads), "loop-mssa(licm)", "-licm-mssa-optimization-cap", "hoisted");
}
