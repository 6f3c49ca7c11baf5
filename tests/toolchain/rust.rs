use memssa_toolchain::{ErrorKind, Trial};

use crate::project::Project;

const PACKAGE: [(&str, &str); 10] = [
    (
        "Cargo.toml",
        "workspace.members = ['other']\n[package]\nname = 'my-app'\nedition = '2021'\n[features]\nmore = []\n\
         [dependencies]\nhelper.path = 'helper'\n[profile.release]\nlto = true\n",
    ),
    (".cargo/config.toml", "build.target-dir = 'built'\nbuild.build-dir = 'between'\n"),
    ("src/lib.rs", "pub mod inner;\n"),
    (
        "src/inner.rs",
        "pub fn f(p: &u32) -> u32 { helper::add(*p + 100 + cfg!(feature = \"more\") as u32) }",
    ),
    ("src/main.rs", "fn main() { println!(\"{}\", my_app::inner::f(&1)) }\n"),
    ("examples/demo.rs", "fn main() {}\n"),
    ("other/Cargo.toml", "[package]\nname = 'other'\nedition = '2021'\n"),
    ("other/src/lib.rs", ""),
    ("helper/Cargo.toml", "[package]\nname = 'helper'\nedition = '2021'\n"),
    ("helper/src/lib.rs", "#[inline]\npub fn add(n: u32) -> u32 { n + 10 }\n"),
];

#[test]
fn a_lone_file_keeps_its_small_functions_and_takes_trials() {
    let project = Project::new(&[
        ("my-lib.rs", "mod inner;\npub fn small(p: &u32) -> u32 { inner::next(p) }\n"),
        ("inner.rs", "pub fn next(p: &u32) -> u32 { *p + 11 }\n"),
        ("program.rs", "fn main() { println!(\"kept\") }\n"),
    ]);
    let unit = project.unit("my-lib.rs", &[]).unwrap();
    let compiled = unit.compile().unwrap();
    assert!(compiled.ir.contains(", 11, !dbg") && compiled.command.contains("-Copt-level=3"));
    let edited = unit.compile_with(&project.edit("inner.rs", "11", "12")).unwrap().ir;
    assert!(edited.contains(", 12, !dbg") && project.is_named_in("inner.rs", &edited));

    let error = unit.compile_with(&project.edit("inner.rs", "11", "x")).unwrap_err();
    assert!(
        error.message.contains(&format!("--> {}/inner.rs:1", project.root.display())),
        "{error}"
    );
    assert!(project.compile("program.rs", &["-o", "out"]).unwrap().ir.contains("c\"kept"));
    let unoptimised = project.compile("my-lib.rs", &["-C", "opt-level=0"]).unwrap_err();
    assert_eq!(unoptimised.kind, ErrorKind::WrongCall);
}

#[test]
fn a_file_or_a_folder_stands_for_its_cargo_targets() {
    let project = Project::new(&PACKAGE);
    let mut all = project.sources("");
    all.sort();
    assert_eq!(all, ["helper/src/lib.rs", "other/src/lib.rs", "src/lib.rs", "src/main.rs"]);
    for (named, root) in [
        ("helper", "helper/src/lib.rs"),
        ("src/inner.rs", "src/lib.rs"),
        ("src/main.rs", "src/main.rs"),
        ("examples/demo.rs", "examples/demo.rs"),
    ] {
        assert_eq!(project.sources(named), [root]);
    }
}

#[test]
fn a_package_is_built_for_release_and_no_trial_outlasts_its_run() {
    let project = Project::new(&PACKAGE);
    let unit = project.unit("src/inner.rs", &[]).unwrap();
    let adds = |trial: &Trial, sum: u32| {
        let compiled = unit.compile_with(trial).unwrap();
        assert!(compiled.ir.contains(&format!(", {sum}, !dbg")), "{sum} in {}", compiled.ir);
        assert!(compiled.command.contains("cargo rustc --release") && compiled.notes.is_empty());
        assert!(project.is_named_in("src/inner.rs", &compiled.ir));
        assert!(project.is_named_in("helper/src/lib.rs", &compiled.ir));
        assert!(!compiled.ir.contains("target/package"));
    };
    adds(&Trial::default(), 110);
    adds(&project.edit("src/inner.rs", "100", "200"), 210);
    adds(&project.edit("helper/src/lib.rs", "10", "20"), 120);
    project.compile("other", &[]).unwrap();
    adds(&Trial::default(), 110);
    adds(&Trial { flags: vec!["--features=more".to_owned()], ..Trial::default() }, 111);

    let error = unit.compile_with(&project.edit("src/inner.rs", "100", "x")).unwrap_err();
    assert!(error.message.contains("\nsrc/inner.rs:1:"), "{error}");
    adds(&Trial::default(), 110);
}

#[test]
fn a_package_that_is_of_no_use_says_why() {
    let manifest = "[workspace]\n[package]\nname = 'slow'\n[profile.release]\nopt-level = 0\n";
    let project = Project::new(&[
        ("slow/Cargo.toml", manifest),
        ("slow/Cargo.lock", "# Out of date.\nversion = 4\n"),
        ("slow/src/lib.rs", ""),
        ("broken/Cargo.toml", "[package"),
    ]);
    assert!(project.compile("slow", &[]).unwrap().notes[0].contains("unoptimised"));
    assert!(project.compile("broken", &[]).unwrap_err().message.contains("Mend the package's"));
}
