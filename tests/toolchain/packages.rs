//! Cargo packages as people set them up. If `cargo build` passes, so do we.

use crate::project::Project;

const LOOP: &str = "#[inline(never)] pub unsafe fn add(v: *mut i32, k: *const i32, n: usize) { \
                    for i in 0..n { *v.add(i) += *k; } }\n";

fn manifest(name: &str, rest: &str) -> String {
    format!("[package]\nname = '{name}'\nedition = '2021'\n{rest}\n")
}

/// A library with a stuck load, and more `files`.
fn package(rest: &str, files: &[(&str, &str)]) -> Project {
    Project::new(&[&[("Cargo.toml", &*manifest("p", rest)), ("src/lib.rs", LOOP)], files].concat())
}

#[test]
fn a_build_script_sees_plain_files_and_writes_only_into_a_copy() {
    let script = r#"use std::fs; fn main() {
        assert!(fs::read_dir("src").unwrap().all(|it| it.unwrap().file_type().unwrap().is_file()));
        fs::write("include/gen.h", "new").unwrap();
        fs::copy("loop.txt", "src/made.rs").unwrap();
        println!("cargo:rerun-if-changed=loop.txt");
    }"#;
    let files = [
        ("build.rs", script),
        ("include/gen.h", "old"),
        ("loop.txt", LOOP),
        ("src/lib.rs", "pub mod made;"),
    ];
    let project = package("", &files);
    // The second time, the script does not run.
    project.finds("loops .", "src/made.rs:1:");
    project.finds("loops .", "src/made.rs:1:");
}

#[test]
fn a_module_in_the_build_scripts_folder_is_analysed() {
    let script = r#"fn main() { std::fs::copy("loop.txt", std::env::var("OUT_DIR").unwrap() + "/made.rs").unwrap(); }"#;
    let library = r#"include!(concat!(env!("OUT_DIR"), "/made.rs"));"#;
    let project = package("", &[("build.rs", script), ("loop.txt", LOOP), ("src/lib.rs", library)]);
    let report = project.succeeds("loops src/lib.rs").stdout;
    assert!(
        report.contains("made.rs:1:") && report.ends_with("\n1 stuck load in 1 loop.\n"),
        "{report}"
    );
}

#[test]
fn a_build_script_finds_its_repository() {
    let script = r#"fn main() {
        let package = std::env::current_dir().unwrap();
        std::fs::read(package.parent().unwrap().join("VERSION")).unwrap();
        let git = std::process::Command::new("git").args(["describe", "--always", "--dirty"]).status();
        assert!(git.unwrap().success());
    }"#;
    Project::new(&[
        ("VERSION", "1"),
        ("p/Cargo.toml", &manifest("p", "")),
        ("p/build.rs", script),
        ("p/src/lib.rs", LOOP),
    ])
    .after("git init && git add . && git -c user.name=a -c user.email=a@a commit -m a")
    .finds("loops p", "p/src/lib.rs:1:");
}

#[test]
fn paths_may_leave_the_package() {
    let library = "pub mod inner; pub const A: &str = include_str!(\"../notes/a.txt\");";
    let project = Project::new(&[
        ("p/Cargo.toml", &manifest("p", "[lib]\npath = '../shared/lib.rs'")),
        ("shared/lib.rs", library),
        ("elsewhere/mod.rs", LOOP),
        ("notes/a.txt", ""),
    ])
    .after("ln -s ../elsewhere shared/inner");
    project.finds("loops p", "elsewhere/mod.rs:1:");
    project.finds("loops p", "elsewhere/mod.rs:1:");
}

#[test]
fn a_dependency_may_have_an_absolute_path() {
    let project = Project::new(&[
        ("Cargo.toml", "[workspace]\nmembers = ['a', 'b']\nresolver = '2'\n"),
        ("a/Cargo.toml", &manifest("a", "[dependencies]\nb = { path = '$ROOT/b' }")),
        ("a/src/lib.rs", LOOP),
        ("b/Cargo.toml", &manifest("b", "")),
        ("b/src/lib.rs", ""),
    ]);
    project.finds("loops a", "a/src/lib.rs:1:");
    assert_eq!(project.dependencies("a"), ["a/src/lib.rs", "b/src/lib.rs"]);
}

#[test]
fn a_module_stands_for_the_target_that_holds_it() {
    let main = "mod cli; use std::hint::black_box as b; fn main() { unsafe { cli::add(b(&mut 1), b(&2), b(1)) } }";
    let files = [
        ("src/lib.rs", "pub fn one() {}"),
        ("src/main.rs", main),
        ("src/cli.rs", LOOP),
        ("src/orphan.rs", LOOP),
    ];
    let project = package("", &files);
    project.finds("loops src/cli.rs", "src/cli.rs:1:");
    project.refuses("loops src/orphan.rs", 2, "no target of its Cargo package holds this file");
}

#[test]
fn rustflags_apply_but_leave_the_debug_information() {
    let source = format!("#[cfg(mine)] {LOOP}");
    let flags = "--cfg mine -C debuginfo=0 -Ccodegen-units=4 --remap-path-prefix src=gone";
    package("", &[("src/lib.rs", &source)])
        .with_variable("RUSTFLAGS", flags)
        .finds("loops .", "src/lib.rs:1:");
    let config = format!("[target.'cfg(all())']\nrustflags = '{flags}'\n");
    package("", &[("src/lib.rs", &source), (".cargo/config.toml", &config)])
        .finds("loops .", "src/lib.rs:1:");
}

#[test]
fn a_profile_of_the_package_may_be_named() {
    let project = package("[profile.dist]\ninherits = 'release'\nlto = 'fat'\nstrip = true", &[]);
    let run = project.finds("loops . -- --profile dist", "src/lib.rs:1:");
    assert_eq!(run.stdout, project.succeeds("loops . -- --release").stdout);
}

#[test]
fn the_users_bootstrap_variable_still_counts() {
    let files =
        [("b/Cargo.toml", &*manifest("b", "")), ("b/src/lib.rs", "#![feature(never_type)]")];
    for allowed in ["1", "b"] {
        package("[dependencies]\nb.path = 'b'", &files)
            .with_variable("RUSTC_BOOTSTRAP", allowed)
            .finds("loops .", "src/lib.rs:1:");
    }
}

/// sccache's server keeps the folder of the call that started it, for all later builds.
#[test]
fn a_wrapper_of_the_compiler_gets_a_temporary_folder_that_lasts() {
    let wrapper = "#!/bin/sh\necho \"$TMPDIR\" >>\"$XDG_CACHE_HOME/seen\"\nexec \"$@\"\n";
    let project =
        package("", &[("wrap", wrapper), (".cargo/config.toml", "build.rustc-wrapper = './wrap'")]);
    let project = project.after("chmod +x wrap");
    project.finds("loops .", "src/lib.rs:1:");
    project.after("test \"$(sort -u \"$XDG_CACHE_HOME/seen\")\" = \"$TMPDIR\"");
}

#[test]
fn a_generic_function_without_code_is_said_not_to_be_analysed() {
    let source =
        "pub fn total<R: std::io::Read>(r: &mut R, rows: &mut Vec<Vec<u8>>, k: usize, n: usize) {
        for i in 0..n { let mut b = [0]; let _ = r.read(&mut b); rows[k][i] = b[0]; }
    }
    pub fn other(x: u32) -> u32 { x + 1 }\n";
    let gap = "`total` (a.rs:1) has no code here, and was not analysed: a generic";
    let project = Project::new(&[("a.rs", source)]);
    let report = project.succeeds("loops a.rs").stdout;
    assert!(report.contains(gap) && !report.contains("No load is stuck"), "{report}");
    project.refuses("loops a.rs --function total", 2, gap);
    project.refuses("why a.rs:2", 2, gap);

    let user = "pub fn user(r: &mut std::fs::File, rows: &mut Vec<Vec<u8>>, n: usize) { total(r, rows, n, n) }";
    let report =
        Project::new(&[("a.rs", &(source.to_owned() + user))]).succeeds("loops a.rs").stdout;
    assert!(report.starts_with("a.rs:2:") && !report.contains("not analysed"), "{report}");
}
