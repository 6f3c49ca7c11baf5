//! Which release of LLVM answers. The corpus step has LLVM 22 and 23 judge the fixture.

use crate::memssa;

const MODULE: &str = include_str!("../fixtures/releases/llvm-23.ll");

/// The clobber of each function's last access.
fn clobbers(flags: &[&str], module: &str) -> Vec<String> {
    let printed = memssa(&[&["print", "--walker", "-"], flags].concat(), module).stdout;
    let last = |function: &str| {
        let (_, rest) = function.rsplit_once("clobbered by ").unwrap();
        rest.split_whitespace().next().unwrap().to_owned()
    };
    printed.split("for function").skip(1).map(last).collect()
}

fn expected(column: usize) -> Vec<&'static str> {
    let comments = MODULE.split("\ndefine").filter_map(|it| it.lines().last()?.strip_prefix("; "));
    comments.map(|it| it.split(' ').nth(column).unwrap()).collect()
}

#[test]
fn each_release_has_its_own_answers() {
    assert_eq!(clobbers(&[], MODULE), expected(0));
    assert_eq!(clobbers(&["--llvm", "23"], MODULE), expected(1));
}

#[test]
fn the_producer_decides_unless_the_user_does() {
    let by = |producer| format!("{MODULE}!llvm.ident = !{{!9}}\n!9 = !{{!\"{producer}\"}}\n");
    assert_eq!(clobbers(&[], &by("Debian clang version 23.1.3 (1)")), expected(1));
    assert_eq!(clobbers(&["--llvm", "22"], &by("clang version 23.1.3")), expected(0));
    assert_eq!(clobbers(&[], &by("clang version 14.0.6")), expected(0));
    assert_eq!(clobbers(&[], &by("Apple clang version 26.0.0")), expected(0));
}

#[test]
fn an_answer_names_its_release() {
    for release in ["22", "23"] {
        let run = memssa(&["why", "-:@fence:%v", "--llvm", release], MODULE);
        assert!(run.stdout.contains(&format!("\nLLVM {release}")), "{}", run.stdout);
    }
    let run = memssa(&["print", "-", "--llvm", "21"], MODULE);
    assert!(run.status == 2 && run.stderr.contains("expected 22 or 23"), "{}", run.stderr);
}
