//! What holds for the names of a file in every command.

use crate::{memssa, temporary_file};

fn function(symbol: &str, label: &str) -> String {
    format!(
        r#"define void @"{symbol}"(ptr %p, ptr %q) {{
  br label %"{label}"
"{label}":
  store i32 1, ptr %q, !tbaa !0 ; {label}
  %"v{label}" = load i32, ptr %p, !tbaa !0
  br label %"{label}"
}}
"#
    )
}

fn types(name: &str) -> String {
    format!("!0 = !{{!1, !1, i64 0}}\n!1 = !{{!\"{name}\", !2, i64 0}}\n!2 = !{{!\"root\"}}\n")
}

#[test]
fn every_command_takes_a_short_name_and_lists_the_near_ones() {
    let functions = ["_ZN5Image8brightenEv", "other"].map(|symbol| function(symbol, "loop"));
    let module = functions.concat() + &types("int");
    for command in [
        &["print", "-"][..],
        &["graph", "-", "--format=dot"],
        &["optimize", "-"],
        &["loops", "-"],
        &["alias", "-", "%p", "%q"],
    ] {
        let run = |name| memssa(&[command, &["--function", name]].concat(), &module);
        let exact = run("_ZN5Image8brightenEv");
        for name in ["Image::brighten", "brighten"] {
            let short = run(name);
            assert_eq!((short.status, &short.stdout), (0, &exact.stdout), "{command:?}");
        }
        let miss = run("brigthen");
        assert_eq!(miss.status, 2, "{command:?}");
        assert!(miss.stderr.contains("did you mean `Image::brighten`?"), "{}", miss.stderr);
    }
}

/// `script` gives the command a terminal.
#[cfg(target_os = "linux")]
#[test]
fn no_control_character_of_a_file_reaches_a_terminal() {
    // As IR escapes it, as it is, with the one-character form of `ESC [`, and bidirectional.
    let hostile = "\\1B[2J\\07 \u{1b}[2J\u{7} \u{9b}2J \u{202e} \\E2\\81\\A6";
    let broken = format!("define void @g() {{\n  call void @\"no{hostile}\"()\n  \u{1b}[2J\n}}\n");
    let module = function(hostile, hostile) + &types(hostile) + &broken;
    let file = temporary_file("control\u{1b}[2J\u{202e}.ll", module);
    for (command, status) in [
        ("print $FILE", 1),
        ("print $FILE --walker --format json", 1),
        ("print $FILE --function gg", 2),
        ("why $FILE:5", 0),
        ("why $FILE:5 --all", 0),
        ("why $FILE:5 --format json", 0),
        ("why $FILE:1", 2),
        ("alias $FILE 4 5", 0),
        ("alias $FILE 4 5 --format json", 0),
        ("alias $FILE 4 %gone", 2),
        ("loops $FILE --all", 1),
        ("loops $FILE --format json", 1),
        ("check $FILE", 1),
        ("print $FILE $FILE", 2),
        ("check $FILE.gone", 2),
        ("optimize $FILE --refusals", 1),
        ("optimize $FILE -o /dev/stdout", 1),
        ("graph $FILE --format dot", 2),
        ("graph $FILE --focus 5 --format dot", 0),
        ("graph $FILE --focus 5 --format svg", 0),
        ("graph $FILE -o $FILE", 2),
    ] {
        let line = format!("\"$MEMSSA\" {}", command.replace("$FILE", "\"$FILE\""));
        let mut script = std::process::Command::new("script");
        script.args(["--quiet", "--return", "--command", &line, "/dev/null"]);
        script
            .env("MEMSSA", env!("CARGO_BIN_EXE_memssa"))
            .env("FILE", &file)
            .env_remove("NO_COLOR");
        let output = script.output().unwrap();
        let shown = String::from_utf8(output.stdout).unwrap();
        assert_eq!(output.status.code(), Some(status), "{command}: {shown:?}");
        assert!(shown.len() > 20, "{command}: {shown:?}");
        // Our own colours are escapes too.
        let is_harmless = !shown.contains("\u{1b}[2J")
            && !shown.contains(['\u{7}', '\u{9b}', '\u{202e}', '\u{2066}']);
        assert!(is_harmless, "{command}: {shown:?}");
    }
}

#[test]
fn a_pipe_gets_the_ir_as_it_was() {
    let module = "define void @\"\u{1b}\"() {\n  ret void ; \u{7}\n}\n";
    assert_eq!(memssa(&["optimize", "-"], module).stdout, module);
}
