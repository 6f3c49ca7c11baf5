use crate::{memssa, temporary_file};

#[test]
fn a_clean_file_gives_no_output() {
    let run = memssa(&["check", "-"], "define void @f() { ret void }\n");
    assert_eq!((run.status, run.stdout.as_str(), run.stderr.as_str()), (0, "", ""));
}

#[test]
fn errors_in_any_item_name_their_place() {
    let run = memssa(&["check", "-"], "define void @f() { ret void }\n!0 = !{!1}\n");
    assert_eq!((run.status, run.stderr.as_str()), (1, "<stdin>:2:8: error: `!1` is not defined\n"));
}

#[test]
fn a_warning_is_no_failure() {
    let run = memssa(&["check", "-"], "declare void @f() #0\nattributes #1 = { cold }\n");
    assert_eq!(
        (run.status, run.stderr.as_str()),
        (0, "<stdin>:1:19: warning: `#0` is not defined\n")
    );
}

#[test]
fn every_file_is_checked_and_the_worst_status_wins() {
    let broken = temporary_file("check-broken.ll", "@g = global ptr @h\n");
    let clean = temporary_file("check-clean.ll", "@g = global i8 0\n");
    assert_eq!(memssa(&["check", &broken, &clean], "").status, 1);

    let run = memssa(&["check", "no-such-file.ll", &broken], "");
    assert_eq!(run.status, 2);
    assert!(run.stderr.starts_with("no-such-file.ll: error: "), "{}", run.stderr);
    assert!(run.stderr.contains(&format!("{broken}:1:17: error: ")), "{}", run.stderr);
}

#[test]
fn rare_spellings_that_llvm_accepts_are_no_errors() {
    for text in [
        include_str!("../fixtures/text/block-comment.ll"),
        include_str!("../fixtures/text/comment-like-a-split.ll"),
        include_str!("../fixtures/text/empty-quoted-name.ll"),
        include_str!("../fixtures/text/named-address-space.ll"),
        include_str!("../fixtures/text/newline-before-equals.ll"),
        include_str!("../fixtures/text/space-before-colon.ll"),
    ] {
        let run = memssa(&["check", "-"], text);
        assert_eq!((run.status, run.stderr.as_str()), (0, ""), "{text}");
    }
}
