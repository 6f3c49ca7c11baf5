//! The manual's `console` blocks, run as they are written. `UPDATE_EXPECT=1` rewrites their output.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use crate::fixtures;
use crate::tools::MEMSSA;

fn shell(command: &str, folder: &Path) -> String {
    let (ours, path) =
        (Path::new(MEMSSA).parent().unwrap().to_owned(), env::var_os("PATH").unwrap());
    let path = env::join_paths([ours].into_iter().chain(env::split_paths(&path))).unwrap();
    // The binary that `cargo run` would build is the one under test.
    let command = command.replace("cargo run -q -- ", "memssa ") + " 2>&1";
    let output = Command::new("sh")
        .args(["-c", &command])
        .env("PATH", path)
        .env("MEMSSA_CLANG", "clang-22")
        .current_dir(folder)
        .output()
        .unwrap();
    let printed = String::from_utf8(output.stdout).unwrap();
    assert!(output.status.success(), "{command}\n{printed}");
    printed
}

/// Runs the page's commands in an empty folder, into which the examples named are copied.
fn check(page: &str, copies: &[(&str, &str)]) {
    let folder = tempfile::tempdir().unwrap();
    for (example, place) in copies {
        let place = folder.path().join(place);
        fs::create_dir_all(&place).unwrap();
        let example = fixtures::path("../../docs/examples").join(example);
        fs::copy(&example, place.join(example.file_name().unwrap())).unwrap();
    }
    let page = format!("../../{page}");
    let (mut remade, mut is_console) = (String::new(), false);
    for line in fixtures::read(&page).lines() {
        let command = line.strip_prefix("$ ").filter(|_| is_console);
        if !is_console || command.is_some() || line == "```" {
            remade += &format!("{line}\n");
        }
        remade.extend(command.map(|command| shell(command, folder.path())));
        is_console = line == "```console" || is_console && line != "```";
    }
    assert!(remade.contains("```console\n$ "));
    expect_test::expect_file![fixtures::path(&page)].assert_eq(&remade);
}

#[test]
fn the_tutorial_shows_what_its_commands_print() {
    check("docs/tutorial.md", &[("brighten.c", ".")]);
}

#[test]
fn the_page_on_motion_shows_what_its_commands_print() {
    check("docs/motion.md", &[("scale.ll", ".")]);
}

#[test]
fn the_readme_shows_what_its_commands_print() {
    check("README.md", &[("dump.ll", "docs/examples")]);
}

#[test]
fn the_page_on_the_pipeline_shows_what_its_commands_print() {
    let source = "../../tests/fixtures/source/inferred-callee.c";
    check("docs/pipeline.md", &[(source, "."), ("test.ll", ".")]);
}

#[test]
fn the_page_on_dumps_shows_what_its_commands_print() {
    check("docs/dumps.md", &[("dump.ll", ".")]);
}
