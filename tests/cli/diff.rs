use expect_test::expect;
use serde_json::{Value, json};

use crate::{memssa, temporary_file};

const WRONG: &str = include_str!("../fixtures/dumps/dump-wrong-annotation.ll");
const STALE: &str = include_str!("../fixtures/dumps/stale-trivial-phi-dump.ll");
const MODULE: &str = include_str!("../fixtures/dumps/stale-trivial-phi.ll");

#[test]
fn diff_and_check_flag_a_wrong_annotation() {
    let message = "<stdin>:6:8: error: MemoryUse(liveOnEntry) skips the store on line 4, which writes its memory\n";
    let run = memssa(&["diff", "-"], WRONG);
    let summary = "1 difference in 1 of 1 function. Numbering is ignored.\n";
    assert_eq!((run.status, run.stdout), (1, format!("{message}{summary}")));
    let run = memssa(&["check", "-"], WRONG);
    assert_eq!((run.status, run.stderr.as_str()), (1, message));

    let right = WRONG.replace("Use(liveOnEntry)", "Use(1)");
    for command in ["diff", "check"] {
        let run = memssa(&[command, "-"], &right);
        assert_eq!((run.status, run.stdout.as_str()), (0, ""));
    }
}

#[test]
fn why_speaks_of_what_the_dump_says() {
    let why = |dump: &str, line: u32, flags: &[&str]| {
        let place = format!("{}:{line}", temporary_file("diff-why.ll", dump));
        memssa(&[&["why", &place], flags].concat(), "").stdout
    };
    let right =
        WRONG.replace("Use(liveOnEntry)", "Use(1)").replace("; 1 =", "; 8 =").replace("(1)", "(8)");
    let answers = [
        why(WRONG, 6, &[]),
        why(WRONG, 4, &["--all"]),
        why(STALE, 20, &[]),
        why(STALE, 17, &[]),
        why(&right, 6, &[]),
    ];
    expect![[r#"
        The dump is wrong: MemoryUse(liveOnEntry) skips the store on line 4, which writes its memory.
        The dump says 1 = MemoryDef(liveOnEntry), but it is wrong on line 6: MemoryUse(liveOnEntry) skips the store on line 4, which writes its memory.
        The dump says 3 = MemoryDef(4)->4, and nothing here contradicts that. `--all` lists 1 writer.
        A fresh MemorySSA has no phi here: both inputs are 1. It can keep EarlyCSE and DSE from removing an access below.
        The dump says MemoryUse(8). LLVM 22 agrees with memssa's writers."#]].assert_eq(&answers.each_ref().map(|it| it.lines().last().unwrap()).join("\n"));
    let found: Value = serde_json::from_str(&why(WRONG, 6, &["--format", "json"])).unwrap();
    assert_eq!(
        json!([found["access"], found["standing"]]),
        json!(["MemoryUse(liveOnEntry)", "unjudged"])
    );
}

#[test]
fn a_needless_phi_is_a_note() {
    let run = memssa(&["diff", "-", "--format", "json"], STALE);
    let found: Value = serde_json::from_str(&run.stdout).unwrap();
    let (function, difference) = (&found["functions"][0], &found["functions"][0]["differences"][0]);
    assert_eq!(
        json!([
            run.status,
            found["version"],
            function["name"],
            difference["line"],
            difference["kind"],
            difference["severity"]
        ]),
        json!([1, 1, "settle", 17, "extra-phi", "note"])
    );
    assert_eq!(memssa(&["check", "-"], STALE).status, 0);
}

#[test]
fn trouble_has_status_2() {
    let module = temporary_file("diff-module.ll", MODULE);
    let broken = WRONG.replace("ret i32", "ret");
    for (arguments, input, cause) in [
        (&["diff", "-"][..], MODULE, "no annotations"),
        (&["diff", "-"], "", "empty"),
        (&["diff", "-"], &broken, "<stdin>:7:"),
        (&["diff", "-", &module], STALE, "has other code here"),
        (&["diff", "-", &module], WRONG, "does not define this function"),
        (&["diff", &module, "--passes", "dse", "--opt", "no-such-opt"], "", "no-such-opt"),
    ] {
        let run = memssa(arguments, input);
        assert_eq!((run.status, run.stdout.as_str()), (2, ""), "{arguments:?}");
        assert!(run.stderr.contains(cause), "{}", run.stderr);
    }
}
