//! The files that `-o` names, for every command that has it.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::PathBuf;
use std::process::Command;

const MODULE: &str = "define void @f() {\n  ret void\n}\n";
const COMMANDS: [&str; 2] = ["optimize in.ll", "graph in.ll --format dot"];

struct Folder(PathBuf);

impl Folder {
    /// Holds `in.ll`.
    fn new(name: &str) -> Folder {
        let path = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join("output").join(name);
        _ = fs::remove_dir_all(&path);
        fs::create_dir_all(&path).unwrap();
        fs::write(path.join("in.ll"), MODULE).unwrap();
        Folder(path)
    }

    /// Runs a line of the shell, in which `memssa` is ours. Gives the status and standard error.
    fn shell(&self, line: &str) -> (i32, String) {
        let mut shell = Command::new("sh");
        shell.arg("-c").arg(format!("memssa() {{ \"$0\" \"$@\"; }}; {line}"));
        let run = shell.arg(env!("CARGO_BIN_EXE_memssa")).current_dir(&self.0).output().unwrap();
        (run.status.code().unwrap(), String::from_utf8(run.stderr).unwrap())
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.join(name)).unwrap()
    }

    fn mode(&self, name: &str) -> u32 {
        fs::metadata(self.0.join(name)).unwrap().permissions().mode() & 0o777
    }
}

#[test]
fn a_dangling_link_gets_its_target() {
    for command in COMMANDS {
        let folder = Folder::new("dangling");
        symlink("target", folder.0.join("link")).unwrap();
        let line = format!("umask 022; memssa {command} -o link && memssa {command} >expected");
        assert_eq!(folder.shell(&line), (0, String::new()));
        assert!(folder.0.join("link").is_symlink());
        assert_eq!(
            (folder.read("target"), folder.mode("target")),
            (folder.read("expected"), 0o644)
        );
    }
}

#[test]
fn an_old_file_is_replaced_whole_and_keeps_its_mode_and_its_links() {
    for command in COMMANDS {
        let folder = Folder::new("replaced");
        folder.shell("echo old >out; chmod 600 out; ln -s out link");
        let reader = File::open(folder.0.join("out")).unwrap();
        assert_eq!(folder.shell(&format!("memssa {command} -o link; memssa {command} >new")).0, 0);
        assert_eq!(std::io::read_to_string(reader).unwrap(), "old\n");
        assert_eq!((folder.read("out"), folder.mode("out")), (folder.read("new"), 0o600));
    }
}

#[test]
fn the_file_behind_standard_output_is_written_in_place() {
    for command in COMMANDS {
        let folder = Folder::new("stdout");
        let line = format!(
            "echo before >log; {{ memssa {command} -o /dev/stdout; echo after; }} >>log; \
             memssa {command} -o /dev/stdout | cat >piped"
        );
        assert_eq!(folder.shell(&line), (0, String::new()));
        assert_ne!(folder.read("piped"), "");
        assert_eq!(folder.read("log"), format!("before\n{}after\n", folder.read("piped")));
    }
}

#[test]
fn a_read_only_file_and_a_circle_of_links_are_refused() {
    for command in COMMANDS {
        let folder = Folder::new("refused");
        folder.shell("echo old >out; ln -s circle circle");
        fs::set_permissions(folder.0.join("out"), Permissions::from_mode(0o444)).unwrap();
        let refusal = |name| folder.shell(&format!("memssa {command} -o {name}"));
        assert_eq!(refusal("out"), (2, "out: error: the file is read-only\n".to_owned()));
        assert_eq!(refusal("circle"), (2, "circle: error: its links form a circle\n".to_owned()));
        assert_eq!(folder.read("out"), "old\n");
    }
}

#[test]
fn a_write_that_fails_leaves_the_old_file_and_nothing_else() {
    for command in COMMANDS {
        let folder = Folder::new("full");
        let line = format!("echo old >out; trap '' XFSZ; ulimit -f 0; memssa {command} -o out");
        assert_eq!(folder.shell(&line).0, 2);
        assert_eq!(folder.read("out"), "old\n");
        assert_eq!(fs::read_dir(&folder.0).unwrap().count(), 2);
    }
}

#[test]
fn an_input_is_not_replaced_by_another_kind_of_file() {
    let folder = Folder::new("input");
    let (status, message) = folder.shell("memssa graph in.ll --format dot -o ./in.ll");
    assert!(status == 2 && message.contains("this is the input"), "{message}");
    assert_eq!(folder.shell("memssa graph - --format dot -o in.ll <in.ll").0, 2);
    assert_eq!(folder.read("in.ll"), MODULE);

    let bitcode = b"BC\xC0\xDE and the rest";
    fs::write(folder.0.join("in.bc"), bitcode).unwrap();
    let (status, message) = folder.shell("ln -s in.bc link; memssa optimize in.bc -o link");
    assert!(status == 2 && message.contains("its bitcode would become text"), "{message}");
    assert_eq!(fs::read(folder.0.join("in.bc")).unwrap(), bitcode);
}

#[test]
fn every_name_of_a_file_gets_the_new_contents() {
    for command in COMMANDS {
        for old in ["echo old", "seq 9999"] {
            let folder = Folder::new("hard");
            let line =
                format!("{old} >out; ln out twin; memssa {command} -o out; memssa {command} >new");
            assert_eq!(folder.shell(&line), (0, String::new()));
            assert_eq!(
                [folder.read("out"), folder.read("twin")],
                ["new"; 2].map(|it| folder.read(it))
            );
        }
    }
}

#[test]
fn a_source_file_is_never_replaced() {
    for command in COMMANDS {
        let folder = Folder::new("source");
        let (status, message) = folder.shell(&format!("echo old >a.c; memssa {command} -o a.c"));
        assert!(status == 2 && message.contains("this is a source file"), "{message}");
        assert_eq!(folder.read("a.c"), "old\n");
    }
}
