use memssa_toolchain::{ErrorKind, Options, Trial, Unit, on_all_cores};
use serde_json::json;

use crate::project::Project;

const ANSWER: &str = "#ifndef N\n#define N 1\n#endif\nint answer(void) { int n = N; return n; }\n";

/// A database in `build`, with a command for each file of `src`.
fn database(commands: &[(&str, &str)]) -> String {
    let entries = commands.iter().map(|(file, command)| {
        let file = format!("../src/{file}");
        json!({"directory": "$ROOT/build", "command": format!("{command} -c {file}"), "file": file})
    });
    json!(Vec::from_iter(entries)).to_string()
}

fn built_by(command: &str) -> Project {
    let database = database(&[("a.c", command)]);
    Project::new(&[
        ("src/a.c", ANSWER),
        ("src/unlisted.c", ANSWER),
        ("build/compile_commands.json", &database),
    ])
}

#[test]
fn flags_come_from_the_user_else_the_database_else_are_o2() {
    let project = built_by("cc -O3 -DN=2");
    assert!(project.compile("src/a.c", &["-DN=3"]).unwrap().ir.contains("ret i32 3"));

    let listed = project.compile("src/a.c", &[]).unwrap();
    assert!(listed.ir.contains("ret i32 2") && listed.notes.is_empty());
    assert!(listed.command.contains(" -O3 -DN=2 ") && listed.command.ends_with(" ../src/a.c"));
    assert!(project.is_named_in("src/a.c", &listed.ir) && listed.ir.contains("!DILocalVariable"));

    let unlisted = project.compile("src/unlisted.c", &[]).unwrap();
    assert!(unlisted.ir.contains("ret i32 1") && unlisted.command.contains(" -O2 "));
    assert!(unlisted.notes[0].contains("compile_commands.json does not list it"));
}

#[test]
fn the_command_that_is_shown_gives_the_same_ir() {
    let project = built_by(r#"cc -O2 '-DN=sizeof "a b;$x"'"#);
    let compiled = project.compile("src/a.c", &[]).unwrap();
    let line = format!("{} -o -", compiled.command);
    let again = std::process::Command::new("sh").args(["-c", &line]).output().unwrap();
    assert_eq!(String::from_utf8(again.stdout).unwrap(), compiled.ir);
    assert!(compiled.ir.contains("ret i32 7"));
}

#[test]
fn nothing_is_written_whatever_the_database_holds() {
    let project = built_by(
        "clang-22 -O2 -o a.o -MD -MF a.d -MJ a.json -Wp,-MMD,b.d -save-temps=cwd -save-stats \
         -ftime-trace=t.json --coverage -gsplit-dwarf -fstack-usage -fsave-optimization-record \
         -foptimization-record-file=r.yaml --serialize-diagnostics a.dia -fproc-stat-report=p \
         -Xclang -dependency-file -Xclang c.d -Xclang -stats-file=s -fmodules \
         -fmodules-cache-path=m -mllvm -info-output-file=i -ftime-report > out ; touch ran",
    );
    assert!(project.compile("src/a.c", &[]).unwrap().ir.contains("ret i32 1"));
    assert!(project.compile("src/a.c", &["-o", "x.o", "-MD"]).unwrap().ir.contains("ret i32 1"));
}

#[test]
fn a_database_for_gcc_works() {
    let project = built_by(
        "/no/such/gcc -O2 -DN=4 -fconserve-stack -mindirect-branch=thunk-extern -Werror \
         -Wlogical-op -fno-var-tracking-assignments --param max-unroll-times=2 -fwrapv",
    );
    let unit = project.unit("src/a.c", &[]).unwrap();
    for compiled in [unit.compile().unwrap(), unit.compile().unwrap()] {
        assert!(compiled.ir.contains("ret i32 4") && compiled.command.contains("-fwrapv"));
        assert!(compiled.notes[0].contains("-fconserve-stack -mindirect-branch=thunk-extern"));
    }
}

#[test]
fn an_unoptimised_build_gets_advice() {
    let project = built_by("cc -O0 -g");
    let compiled = project.compile("src/a.c", &[]).unwrap();
    assert!(compiled.notes[0].contains("CMAKE_BUILD_TYPE") && !compiled.ir.contains("alloca"));
    assert!(project.compile("src/a.c", &["-O0"]).unwrap_err().message.contains("Use -O2"));
}

#[test]
fn each_failure_says_what_to_do() {
    let project = Project::new(&[
        ("broken.c", "#include <no-such.h>\n"),
        ("a.h", ""),
        ("empty/notes.txt", ""),
        ("damaged/a.c", ANSWER),
        ("damaged/compile_commands.json", "[{\"file\":"),
    ]);
    for (name, kind, words) in [
        ("broken.c", ErrorKind::Rejected, "broken.c:1:10: fatal error: 'no-such.h' file not found"),
        ("broken.c", ErrorKind::Rejected, "after `--`"),
        ("a.h", ErrorKind::Rejected, "no source file that compiles includes this header"),
        ("gone.c", ErrorKind::WrongCall, "No such file"),
        ("empty", ErrorKind::WrongCall, "nothing to compile"),
        ("damaged/a.c", ErrorKind::Rejected, "line 1 column 9. Make the database again"),
    ] {
        let error = project.compile(name, &[]).unwrap_err();
        assert!(error.kind == kind && error.message.contains(words), "{error}");
    }
    let options = Options { clang: Some("no-such-clang".into()), ..Options::default() };
    let error = project.plan_with("broken.c", &options).remove(0).unwrap().compile().unwrap_err();
    assert!(error.kind == ErrorKind::MissingProgram && error.message.contains("install it"));
}

#[test]
fn a_folder_is_what_its_database_lists_and_one_failure_stops_nothing() {
    let database = database(&[("a.c", "cc"), ("a.c", "cc -O2 -DN=5"), ("b.cpp", "c++ -O2")]);
    let project = Project::new(&[
        ("src/a.c", ANSWER),
        ("src/b.cpp", "broken"),
        ("src/unlisted.c", ANSWER),
        ("build/compile_commands.json", &database),
    ]);
    for folder in ["", "src", "build"] {
        assert_eq!(project.sources(folder), ["src/a.c", "src/b.cpp"]);
    }
    let units = Vec::from_iter(project.plan("", &[]).into_iter().map(Result::unwrap));
    let outcomes = on_all_cores(&units, Unit::compile, |_, _, _| {});
    assert!(outcomes[0].as_ref().unwrap().ir.contains("ret i32 5") && outcomes[1].is_err());

    let bare = Project::new(&[("b.c", ""), ("a/a.cc", ""), ("a/a.h", ""), (".git/c.c", "")]);
    assert_eq!(bare.sources(""), ["a/a.cc", "b.c"]);
}

#[test]
fn a_trial_edits_a_header_or_adds_a_flag_and_keeps_the_users_paths() {
    let project = Project::new(&[
        ("src/a.c", "#include \"../inc/a.h\"\nint f(int *p) { return N * next(p); }\n"),
        ("inc/a.h", "#pragma once\nstatic int next(int *p) { return *p + 11; }\n"),
    ]);
    let unit = project.unit("src/a.c", &["-DN=1"]).unwrap();
    let header = unit.compile_with(&project.edit("inc/a.h", "11", "12")).unwrap().ir;
    assert!(header.contains(", 12, !dbg") && project.is_named_in("inc/a.h", &header));
    let source = unit.compile_with(&project.edit("src/a.c", "N *", "2 +")).unwrap().ir;
    assert!(source.contains(", 13, !dbg") && project.is_named_in("src/a.c", &source));
    let flag = Trial { flags: vec!["-DN=0".to_owned()], ..Trial::default() };
    assert!(unit.compile_with(&flag).unwrap().ir.contains("ret i32 0"));
    assert!(unit.compile().unwrap().ir.contains(", 11, !dbg"));
}
