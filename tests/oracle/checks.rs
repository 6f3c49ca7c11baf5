//! What `update-checks` writes, judged by `opt-22` and `FileCheck-22`.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use fastrand::Rng;

use crate::fixtures;
use crate::tools::{MEMSSA, Printed, output, programs, run};

/// Whether each `RUN` line succeeds, as lit would run it.
fn passes(test: &str) -> Result<(), String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, test).unwrap();
    let definition = test.lines().find_map(|line| line.split_once("DEFINE: %{check} ="));
    for (_, command) in test.lines().filter_map(|line| line.split_once("RUN:")) {
        let command = command.replace("%{check}", definition.unwrap_or_default().1);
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

/// The updated test, which passes and needs no further update, or else the refusal.
#[track_caller]
fn update(name: &str, test: &str) -> Result<Printed, String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, test).unwrap();
    let ran = output(MEMSSA, &["update-checks", file.path().to_str().unwrap()], "");
    let (updated, stderr) =
        (fs::read_to_string(&file).unwrap(), String::from_utf8(ran.stderr).unwrap());
    if !ran.status.success() {
        assert_eq!((ran.status.code(), updated.as_str()), (Some(1), test), "{name}");
        return Err(stderr);
    }
    passes(&updated).unwrap_or_else(|failure| panic!("{name}: {failure}\n{updated}"));
    assert_eq!(run(MEMSSA, &["update-checks", "-"], &updated).stdout, updated, "{name}");
    Ok(Printed { stdout: updated, stderr })
}

#[track_caller]
fn check(name: &str, test: &str) -> String {
    update(name, test).unwrap_or_else(|refusal| panic!("{name}: {refusal}\n{test}")).stdout
}

fn printed_by_opt(test: &str) -> String {
    run("opt-22", &["-passes=print<memoryssa>", "-disable-output"], test).stderr
}

fn accepts(test: &str, printed: &str) -> bool {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, test).unwrap();
    output("FileCheck-22", &[file.path().to_str().unwrap()], printed).status.success()
}

fn keeps_every_line(old: &str, new: &str) -> bool {
    let mut lines = new.lines();
    old.lines().all(|line| lines.any(|it| it == line))
}

const RUN: &str = "; RUN: opt -passes='print<memoryssa>' -disable-output %s 2>&1 | FileCheck %s\n";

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
fn a_test_that_passes_loses_nothing() {
    for name in ["not-changes-range", "not-keeps-lost-variable", "numbered-gap", "silent-losses"] {
        let test = fixtures::read(&format!("checks/{name}.ll"));
        let Printed { stdout, stderr } = update(name, &test).unwrap();
        assert!(keeps_every_line(&test, &stdout) && stderr.is_empty(), "{stdout}{stderr}");
        assert!(
            !accepts(&stdout, &printed_by_opt(&test).replace("MemoryUse(", "MemoryUse(9")),
            "{name}"
        );
    }
}

#[test]
fn a_negative_check_guards_what_it_did() {
    let test = fixtures::read("checks/not-changes-range.ll");
    let wrong =
        printed_by_opt(&test).replace("  ret", "; 2 = MemoryDef(1)\n  fence acquire\n  ret");
    assert!(!accepts(&test, &wrong));
    assert!(!accepts(&check("fresh", &test), &wrong));
    assert!(!accepts(
        &check("outdated", &test.replace("Use(1)", "Use(7)").replace("-LABEL", "")),
        &wrong
    ));
}

#[test]
fn a_command_that_shares_the_prefix_through_a_substitution_is_seen() {
    let test = fixtures::read("checks/define-substitution.ll");
    passes(&test).unwrap();
    assert!(update("shared", &test).err().unwrap().contains("other prefixes than `CHECK`"));
    check(
        "alone",
        &test.replace("-passes=instcombine -S %s", "-passes='print<memoryssa>' -S %s 2>&1"),
    );
}

const MODULE: &str = "\
@g = global i32 0
define i32 @first(ptr noalias %p, ptr %q, i1 %c) {
  store i32 1, ptr %q
  br i1 %c, label %5, label %join
5:
  store i32 2, ptr %p, align 4
  %7 = add i32 1,2
  br label %join
join:
  %v = load i32, ptr %p
  load i32, ptr @g
  ret i32 %v
}
define void @second(i32* %p) {
entry:
  %v = load i32, i32* %p
  %r = tail call i32 @first(ptr @g, ptr %p, i1 true)
  store i32 %r, i32* %p
  ret void
}
";

/// Checks of some of the lines, in the ways that people write them.
fn random_checks(printed: &str, random: &mut Rng) -> Vec<String> {
    let (mut checks, mut follows) = (Vec::new(), false);
    for line in printed.lines() {
        let line = line.split("; preds").next().unwrap().trim();
        if line.is_empty() || random.bool() {
            follows = false;
            if random.u8(..3) == 0 {
                checks.push("; CHECK-NOT: forbidden\n".to_owned());
            }
            continue;
        }
        let suffix = match random.bool() {
            true if line.starts_with("define") => "-LABEL",
            true if follows => "-NEXT",
            _ => "",
        };
        let pattern = match random.u8(..3) {
            0 if suffix.is_empty() => line.replacen("1 =", "[[N:[0-9]+]] =", 1),
            1 => line.replacen("i32", "{{i.*}}", 1),
            _ => line.to_owned(),
        };
        checks.push(format!("; CHECK{suffix}: {pattern}\n"));
        follows = true;
    }
    checks
}

#[test]
fn whatever_failed_a_random_test_fails_it_after_an_update() {
    let (printed, mut judged) = (printed_by_opt(MODULE), 0);
    for seed in 0..programs() / 15 {
        let mut random = Rng::with_seed(seed);
        let checks = random_checks(&printed, &mut random);
        let mut lines = Vec::from_iter(MODULE.split_inclusive('\n'));
        let mut places = Vec::from_iter(checks.iter().map(|_| random.usize(..=lines.len())));
        places.sort_unstable();
        places.iter().zip(&checks).rev().for_each(|(&place, check)| lines.insert(place, check));
        let test = RUN.to_owned() + &lines.concat();
        if accepts(&test, &printed) {
            let updated = check(&format!("seed {seed}"), &test);
            assert!(keeps_every_line(&test, &updated), "seed {seed}\n{updated}");
            for _ in 0..4 {
                let mut wrong = Vec::from_iter(printed.split_inclusive('\n'));
                wrong.insert(random.usize(..wrong.len()), "forbidden\n");
                let wrong = wrong.concat();
                if !accepts(&test, &wrong) {
                    assert!(!accepts(&updated, &wrong), "seed {seed}\n{updated}\n{wrong}");
                    judged += 1;
                }
            }
        }
        // A new store outdates the checks, and the test must pass again unless it is refused.
        _ = update(
            &format!("seed {seed}"),
            &test.replace("  store i32 1", "  store i8 0, ptr %p\n  store i32 1"),
        );
    }
    assert!(judged > 0);
}

#[test]
fn our_own_checks_follow_any_edit() {
    let test = check("first", &(RUN.to_owned() + MODULE));
    let edits = [
        ("  store i32 1, ptr %q\n", ""),
        ("  load i32, ptr @g\n", "  fence acquire\n"),
        ("  %v = load i32, i32* %p\n", ""),
        ("  %v = load i32, ptr %p\n", "  store i8 0, ptr %p\n  %v = load i32, ptr %q\n"),
        ("void @second", "void @7"),
    ];
    for (old, new) in edits {
        let expected = check(old, &(RUN.to_owned() + &MODULE.replace(old, new)));
        assert_eq!(check(old, &test.replace(old, new)), expected);
    }
}

#[test]
fn a_block_of_checks_from_an_old_llvm_keeps_its_chain() {
    let test = "declare void @g()\ndefine void @f(i8* %p) {\n; CHECK-LABEL: @f(\n\
        ; CHECK-NEXT: 1 = MemoryDef(liveOnEntry)\n; CHECK-NEXT: store i8 0, i8* %p\n\
        ; CHECK-NEXT: MemoryUse(1) MayAlias\n; CHECK-NEXT: call void @g() #\n; CHECK-NEXT: ret void\n\
        store i8 0, i8* %p\ncall void @g() readonly\nret void\n}\n";
    let expected =
        test.replace(" MayAlias", "").replace("NEXT: store i8 0, i8* ", "NEXT: store {{.*}}");
    assert_eq!(check("chain", &(RUN.to_owned() + test)), RUN.to_owned() + &expected);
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
            let (name, passed) = (path.display().to_string(), passes(&test).is_ok());
            match update(&name, &test) {
                Ok(Printed { stdout, .. }) => {
                    assert!(!passed || keeps_every_line(&test, &stdout), "{name}");
                    count += 1;
                }
                Err(refusal) => assert!(!passed, "{refusal}"),
            }
        }
    }
    println!("{count} tests pass");
    assert!(count > 0);
}

#[test]
fn opt_runs_the_pipeline_of_a_test() {
    let test = |flag| {
        format!(
            "; RUN: opt -passes='dse,print<memoryssa>' {flag} %s 2>&1 | FileCheck %s
define i32 @f(ptr %p) {{
; CHECK: 1 = MemoryDef(liveOnEntry)
  store i32 1, ptr %p
  store i32 2, ptr %p
; CHECK: MemoryUse(1)
; CHECK-NEXT: %v = load
  %v = load i32, ptr %p
  ret i32 %v
}}
"
        )
    };
    let with_opt = ["update-checks", "--opt", "opt-22", "-"];
    assert!(update("without", &test("-S")).err().unwrap().contains("--opt"));
    let updated = run(MEMSSA, &with_opt, &test("-S")).stdout;
    assert!(updated.contains("; CHECK: MemoryUse(2)\n"), "{updated}");
    passes(&updated).unwrap();
    assert_eq!(run(MEMSSA, &with_opt, &updated).stdout, updated);
    for flag in ["-o out.ll", "-load-pass-plugin=a.so", "-pass-remarks-output=out.yaml"] {
        assert_eq!(output(MEMSSA, &with_opt, &test(flag)).status.code(), Some(1), "{flag}");
    }
}
