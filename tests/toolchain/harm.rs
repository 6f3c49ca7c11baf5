//! What must not come of a slip of the user's, a compiler that misbehaves, or an interrupt.

use std::os::unix::process::ExitStatusExt;
use std::process::Command;
use std::time::Duration;
use std::{fs, thread};

use crate::project::Project;

const SOURCE: &str = "#include \"table\"\nint f(int *p) { return *p; }\n";

/// With a script for clang, in which `$output` is the file that it should write.
fn compiled_by(script: &str) -> Project {
    let script = format!("#!/bin/sh\nfor output; do :; done\n{script}\n");
    let project = Project::new(&[("a.c", SOURCE), ("clang", &script)]).after("chmod +x clang");
    project.with_variable("MEMSSA_CLANG", "./clang")
}

#[test]
fn no_output_replaces_a_source_or_an_included_file() {
    let project = Project::new(&[("a.c", SOURCE), ("b.c", SOURCE), ("table", "\n")])
        .after("ln b.c linked && ln -s a.c pointer");
    for output in ["a.c", "b.c", "table", "linked", "pointer"] {
        project.refuses(&format!("loops --save-ir {output} b.c"), 2, "would replace it");
        project.refuses(&format!("history --keep-log {output} b.c:2"), 2, "would replace it");
    }
}

#[test]
fn a_compiler_that_gives_no_ir_gives_no_all_clear() {
    for (script, status, cause) in [
        ("", 1, "wrote no IR"),
        (": >\"$output\"", 1, "wrote no IR"),
        ("echo '; hello' >\"$output\"", 1, "something other than LLVM IR"),
        ("kill -KILL $$", 2, "A signal ended it"),
        ("exec clang-22 -S -emit-llvm -xc /dev/null -o /dev/full", 2, "Free some disk space"),
        ("echo 'a.c:1:2: error: No space left on device' >&2; exit 1", 1, "Mend the source"),
    ] {
        compiled_by(script).refuses("loops a.c", status, cause);
    }
    let run = Project::new(&[("a.cpp", "template <class T> void f(T) {}")]).succeeds("loops a.cpp");
    assert!(
        run.stdout.starts_with("a.cpp has no code here, and was not analysed"),
        "{}",
        run.stdout
    );
}

#[test]
fn a_flood_from_the_compiler_is_neither_stored_nor_repeated() {
    // The limit on files would end a flood that went to the disk.
    let project = compiled_by("ulimit -f 1; head -c 50000000 /dev/zero | tr '\\0' x >&2 && exit 1");
    let run = project.refuses("loops a.c", 1, "xxx");
    assert!(run.stderr.len() < 2000);
}

#[cfg(target_os = "linux")]
#[test]
fn a_signal_in_mid_compile_leaves_no_child_and_no_folder() {
    for signal in [2, 15] {
        let project =
            compiled_by("trap '' INT TERM; sleep 600 & echo $$ $! >\"$XDG_CACHE_HOME/ids\"; wait");
        let mut memssa = project.memssa("loops a.c").spawn().unwrap();
        let ids = || fs::read_to_string(project.cache().join("ids")).unwrap_or_default();
        soon(|| ids().ends_with('\n'));
        assert_eq!(project.temporary_files(), 1);
        let kill = format!("kill -{signal} {}", memssa.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        assert_eq!(memssa.wait().unwrap().signal(), Some(signal));
        assert_eq!(project.temporary_files(), 0);
        for id in ids().split_whitespace() {
            soon(|| {
                fs::read_to_string(format!("/proc/{id}/status"))
                    .map_or(true, |it| it.contains("zombie"))
            });
        }
    }
}

#[cfg(target_os = "linux")]
fn soon(has_happened: impl Fn() -> bool) {
    let mut tries = (0..3000).inspect(|_| thread::sleep(Duration::from_millis(10)));
    assert!(tries.any(|_| has_happened()), "it did not happen");
}
