//! Input that is cut short or past a limit ends well, within 1 GB of memory.

#[path = "../support/exercise.rs"]
mod exercise;

use std::process::Command;
use std::{env, fs, thread};

use memssa_document::Document;

use self::exercise::exercise;
use crate::{memssa, temporary_file};

/// Runs the current test again in a process whose memory is capped, and `test` only there.
fn with_memory_cap(test: impl FnOnce()) {
    const MARK: &str = "MEMSSA_TEST_IS_CAPPED";
    if env::var_os(MARK).is_some() || !cfg!(target_os = "linux") {
        return test();
    }
    let output = Command::new("sh")
        .args(["-c", r#"ulimit -d 1000000 && exec "$0" --exact "$1""#])
        .arg(env::current_exe().unwrap())
        .arg(thread::current().name().unwrap())
        .envs([(MARK, "1"), ("RAYON_NUM_THREADS", "2")])
        .output()
        .unwrap();
    assert!(String::from_utf8_lossy(&output.stdout).contains("ok. 1 passed"), "{output:?}");
}

#[test]
fn every_truncation_of_the_examples_is_answered() {
    with_memory_cap(|| {
        let examples = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/examples"));
        let paths = examples.unwrap().map(|entry| entry.unwrap().path());
        let paths: Vec<_> =
            paths.filter(|it| it.extension().is_some_and(|it| it == "ll")).collect();
        assert!(!paths.is_empty());
        for text in paths.iter().map(|path| fs::read_to_string(path).unwrap()) {
            for (end, _) in text.char_indices() {
                exercise(&Document::new(text[..end].to_owned()), [end]);
            }
        }
    });
}

#[test]
fn a_million_nested_brackets_are_refused() {
    with_memory_cap(|| {
        for (start, bracket) in [
            ("%t = type ", "{"),
            ("!0 = ", "!{"),
            ("@g = global i8 ", "[i8 "),
            ("define void @f() {\n  alloca ", "[1 x "),
            ("define void @f() {\n  ret ", "i64 add ("),
        ] {
            let run = memssa(&["check", "-"], start.to_owned() + &bracket.repeat(1_000_000));
            assert_eq!(run.status, 1, "{bracket}");
            assert!(
                run.stderr.contains("nested more than 128 levels"),
                "{bracket}: {}",
                run.stderr
            );
        }
    });
}

#[test]
fn a_file_past_the_limit_of_size_is_refused_unread() {
    with_memory_cap(|| {
        let path = temporary_file("sparse.ll", "");
        fs::File::create(&path).unwrap().set_len((1 << 30) + 1).unwrap();
        let run = memssa(&["check", &path], "");
        fs::remove_file(path).unwrap();
        assert_eq!(run.status, 1);
        assert!(run.stderr.contains("larger than the limit of 1 GiB"), "{}", run.stderr);
    });
}
