//! What `update-checks` writes, judged by `opt-22` and `FileCheck-22`.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use crate::fixtures;
use crate::tools::{MEMSSA, output, run};

/// Whether each `RUN` line succeeds, as lit would run it.
fn passes(test: &str) -> Result<(), String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, test).unwrap();
    for (_, command) in test.lines().filter_map(|line| line.split_once("RUN:")) {
        let command = command.replace(" opt ", " opt-22 ").replace("FileCheck", "FileCheck-22");
        let command = command.replace("%s", "\"$0\"");
        let mut shell = Command::new("bash");
        let ran = shell.args(["-o", "pipefail", "-c", &command]).arg(file.path()).output().unwrap();
        if !ran.status.success() {
            return Err(format!("{command}\n{}", String::from_utf8_lossy(&ran.stderr)));
        }
    }
    Ok(())
}

#[track_caller]
fn check(name: &str, test: &str) -> String {
    let updated = run(MEMSSA, &["update-checks", "-"], test).stdout;
    passes(&updated).unwrap_or_else(|failure| panic!("{name}: {failure}"));
    assert_eq!(run(MEMSSA, &["update-checks", "-"], &updated).stdout, updated, "{name}");
    updated
}

const RUNS: &str = "\
; RUN: opt -passes='print<memoryssa>' -disable-output %s 2>&1 | FileCheck %s --check-prefixes=ALL,FULL
; RUN: opt -aa-pipeline=basic-aa -passes='print<memoryssa>' -S < %s 2>&1 | FileCheck %s --check-prefixes=ALL,BASIC
; RUN: opt -passes='print<memoryssa-walker>' -disable-output %s 2>&1 | FileCheck %s -check-prefix WALKER
; RUN: opt -p='print<memoryssa><no-ensure-optimized-uses>' -o /dev/null %s 2>&1 | FileCheck %s --check-prefix=NEAR
";

#[test]
fn the_checks_pass_and_a_wrong_one_fails() {
    let brighten =
        check("brighten", &(RUNS.to_owned() + &fixtures::read("../../docs/examples/brighten.ll")));
    let typed = "define void @f(ptr %p, ptr %q) {\nstore i32 0, ptr %p, !tbaa !3\nload float, ptr %q, !tbaa !4\n\
        ret void\n}\n!0 = !{!\"root\"}\n!1 = !{!\"int\", !0}\n!2 = !{!\"float\", !0}\n\
        !3 = !{!1, !1, i64 0}\n!4 = !{!2, !2, i64 0}\n";
    assert!(check("typed", &(RUNS.to_owned() + typed)).contains("; BASIC: MemoryUse(1)"));
    assert!(passes(&brighten.replacen("; ALL: 1 = ", "; ALL: 9 = ", 1)).is_err());
    let pipeline = "; RUN: opt -passes='require<globals-aa>,function(print<memoryssa>)' -S %s 2>&1 \
        | FileCheck %s --check-prefixes=ALL,GLOBALS\n";
    let global = [RUNS, pipeline, &fixtures::read("cases/globals-aa-in-pipeline.ll")].concat();
    assert!(check("global", &global).contains("; GLOBALS: MemoryUse("));
    check("awkward", &(RUNS.to_owned() + &fixtures::read("cases/awkward-syntax.ll")));
    let odd = "declare i32 @\"[[g\"()\ndefine void @\"{{{f}}\"(ptr %\"[[p]]\") { \"{e\": br label %l\n\
        l: %x$ = tail call i32 @\"[[g\"() store i8 255, ptr %\"[[p]]\" br label %l }";
    check("odd names", &(RUNS.to_owned() + odd));
}

#[test]
fn a_check_does_not_match_its_own_echo() {
    let name = "text/check-line-echo.ll";
    let printed = run(MEMSSA, &["print", "-"], &fixtures::read(name)).stdout;
    let verdict = output("FileCheck-22", &[fixtures::path(name).to_str().unwrap()], &printed);
    assert_eq!(verdict.status.code(), Some(1));
}

#[test]
#[ignore = "needs LLVM_TESTS, a folder of LLVM's own tests"]
fn llvms_own_tests_pass_once_they_are_updated() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let folder = root.join(env::var_os("LLVM_TESTS").unwrap()).join("MemorySSA");
    let only_prints =
        |line: &str| line.contains("-passes='print<memoryssa") && line.contains("| FileCheck");
    let mut count = 0;
    for path in fs::read_dir(folder).unwrap().map(|it| it.unwrap().path()) {
        let test = fs::read_to_string(&path).unwrap();
        let runs = Vec::from_iter(test.lines().filter(|line| line.contains("RUN:")));
        if !runs.is_empty() && runs.into_iter().all(only_prints) {
            check(&path.display().to_string(), &test);
            count += 1;
        }
    }
    println!("{count} tests pass");
    assert!(count > 0);
}
