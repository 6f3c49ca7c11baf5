//! `memssa loops` and `memssa why` on source, with the real compilers.

use std::fs;

use expect_test::expect;
use serde_json::{Value, json};

use crate::fixtures;
use crate::folder::Folder;
use crate::tools::MEMSSA;

const BRIGHTEN: &str = include_str!("../../docs/examples/brighten.c");

/// Of the first loop: each remedy's kind, its test, and how many loads it removes.
fn remedies(report: &Value) -> Value {
    let remedies = report["loops"][0]["remedies"].as_array().unwrap().iter();
    remedies
        .map(|it| json!([it["kind"], it["tested"], it["removes"].as_array().unwrap().len()]))
        .collect()
}

#[test]
fn one_command_gives_the_loads_their_cause_and_a_recompiled_remedy() {
    let folder = Folder::new(&[("brighten.c", BRIGHTEN)]);
    let run = folder.memssa("loops brighten.c");
    expect![[r#"
        brighten.c: note: compiled with `clang-22 -O2 -g -fstandalone-debug -fno-discard-value-names -w -S -emit-llvm brighten.c`
        brighten.c:3:3: brighten: 3 stuck loads
          loads: `b->data`, `b->bias` and `b->len`
          cause: The store to `b->data[i]` (brighten.c:5): a byte (`char`) store may alias any type, and `b->data` may point into `*b`.
          vectorized: no: "Cannot vectorize uncountable loop". Its test reads `b->len` again in each iteration.
          remedy: declare `b` `restrict`, if no other pointer reaches its memory: 3 loads leave the loop (recompiled)

        3 stuck loads in 1 loop.
    "#]].assert_eq(&(run.stderr + &run.stdout));
    assert_eq!(fs::read_dir(&folder.root).unwrap().count(), 1);
}

#[test]
fn following_a_recompiled_remedy_removes_its_loads() {
    let saved_on_windows = format!("\u{feff}{}", BRIGHTEN.replace('\n', "\r\n"));
    let on_one_line = BRIGHTEN.replace('\n', " ");
    for (name, text, kind, loads) in [
        ("a.c", saved_on_windows.as_str(), "restrict", 3),
        ("a.c", &on_one_line, "restrict", 3),
        ("a.cpp", &fixtures::read("source/vector-member.cpp"), "restrict", 3),
    ] {
        let folder = Folder::new(&[(name, text)]);
        let before = folder.json(&format!("loops {name}"));
        let position = (remedies(&before).as_array().unwrap().iter())
            .position(|it| *it == json!([kind, "compiler", loads]))
            .unwrap_or_else(|| panic!("{before:#}"));
        folder.follow(&before["loops"][0]["remedies"][position]);
        assert_eq!(folder.json(&format!("loops {name}"))["loops"], json!([]), "{text}");
    }
}

#[test]
fn old_c_gets_a_keyword_that_it_knows() {
    let run = Folder::new(&[("a.c", BRIGHTEN)]).memssa("loops a.c -- -std=gnu89");
    assert!(run.stdout.contains("`b` `__restrict`") && run.stdout.contains("(recompiled)"));
}

#[test]
fn a_flag_is_recompiled_too() {
    let folder = Folder::of_case("errno-sqrt.c");
    assert_eq!(remedies(&folder.json("loops errno-sqrt.c"))[0], json!(["flag", "compiler", 1]));
    assert_eq!(folder.json("loops errno-sqrt.c -- -fno-math-errno")["loops"], json!([]));
}

#[test]
fn a_remedy_that_gains_nothing_is_dropped_unless_no_trial_is_left_for_it() {
    let folder = Folder::new(&[("a.c", BRIGHTEN)]);
    let restricts = |flags: &str| {
        let all = remedies(&folder.json(&format!("loops a.c {flags}")));
        Value::from_iter(all.as_array().unwrap().iter().filter(|it| it[0] == "restrict").cloned())
    };
    assert_eq!(restricts("-- -O2"), json!([["restrict", "compiler", 3]]));
    assert_eq!(restricts("--trials 0"), json!([["restrict", "ir", 3]]));
    // The keyword then vanishes, or does not compile.
    assert_eq!(restricts("-- -Drestrict="), json!([]));
    assert_eq!(restricts("-- -Drestrict=+"), json!([]));
}

#[test]
fn a_count_of_iterations_is_that_of_llvm_cov() {
    let folder = Folder::of_case("profiled.c");
    let run = |line: &str| {
        let words = Vec::from_iter(line.split(' '));
        let run = folder.run(folder.command(words[0]).args(&words[1..]));
        assert_eq!(run.status, 0, "{line}: {}", run.stderr);
        run.stdout
    };
    run("clang-22 -O2 -fprofile-instr-generate -fcoverage-mapping profiled.c -o profiled");
    run("./profiled");
    run("llvm-profdata-22 merge default.profraw -o p.profdata");
    let coverage = run("llvm-cov-22 export profiled -instr-profile p.profdata -format lcov");
    // For each loop with a count, how far that is from the count of its body's line.
    let errors = |report: Value| {
        let loops = report["loops"].as_array().unwrap().iter();
        Vec::from_iter(loops.filter_map(|each| {
            let body = format!("DA:{},", each["source"]["line"].as_u64().unwrap() + 1);
            let counted: f64 =
                coverage.lines().find_map(|it| it.strip_prefix(&body))?.parse().ok()?;
            Some((each["iterations"].as_f64()? / counted - 1.0).abs())
        }))
    };
    let line = "loops profiled.c --trials 0 --save-ir p.ll -- -O2 -fprofile-instr-use=p.profdata";
    let from_source = errors(folder.json(line));
    assert!(from_source.len() >= 5 && from_source.iter().all(|&it| it == 0.0), "{from_source:?}");
    // The optimizer's weights are rounded.
    let from_ir = errors(folder.json("loops p.ll"));
    assert!(!from_ir.is_empty() && from_ir.iter().all(|&it| it < 0.03), "{from_ir:?}");
}

#[test]
fn why_compiles_and_tries_its_remedies() {
    let folder = Folder::of_case("vector-member.cpp");
    let run = folder.memssa("why vector-member.cpp:13:18");
    assert!(run.stdout.starts_with("`this->gain`"), "{}", run.stdout);
    assert!(run.stdout.contains("3 loads leave the loop (recompiled)"), "{}", run.stdout);
    assert!(run.stderr.contains("compiled with `clang-22 -O2 "), "{}", run.stderr);
    let run = folder.memssa("why vector-member.cpp:1");
    assert!(run.status == 2 && run.stderr.contains("no memory access from this line"));
}

#[test]
fn a_project_is_one_report_and_a_broken_file_stops_nothing() {
    let folder = Folder::new(&[
        ("src/a.c", "#include \"loop.h\"\nvoid a(struct buf *b, int *h) { brighten(b, h); }\n"),
        ("src/b.c", "#include \"loop.h\"\nvoid b(struct buf *b, int *h) { brighten(b, h); }\n"),
        ("src/broken.c", "mistake"),
        ("include/loop.h", &BRIGHTEN.replace("void ", "static void ")),
    ]);
    let entries = ["a", "b", "broken"].map(|name| {
        let command = format!("gcc -O2 -I../include -c ../src/{name}.c -o {name}.o");
        json!({"directory": ".", "file": format!("../src/{name}.c"), "command": command})
    });
    folder.write("build/compile_commands.json", &json!(entries).to_string());
    let run = folder.memssa("loops .");
    assert_eq!(run.status, 1);
    assert!(run.stderr.contains("[3/3] src/") && run.stderr.contains("src/broken.c: error: "));
    let heading = "include/loop.h:3:3: brighten: 3 stuck loads, in the first of 2 copies\n";
    assert!(run.stdout.starts_with(heading), "{}", run.stdout);
    let ending = "\n3 stuck loads in 1 loop.\n1 input has an error, and was not analysed.\n";
    assert!(run.stdout.ends_with(ending), "{}", run.stdout);

    // The heading's name selects the loop, though no function of that name is left.
    for (name, loops) in [("brighten", 2), ("a", 1)] {
        let report = folder.json(&format!("loops src/a.c src/b.c --trials 0 --function {name}"));
        assert_eq!(report["loops"].as_array().unwrap().len(), loops);
    }
    let run = folder.memssa("loops src/a.c --function righten");
    assert!(run.status == 2 && run.stderr.contains("no function named `righten`"));
}

#[test]
fn a_cargo_package_gets_its_report() {
    let source = "pub fn scale(rows: &mut Vec<Vec<u8>>, gain: &&u8) {
        for y in 0..rows.len() {
            for x in 0..rows[y].len() {
                rows[y][x] = rows[y][x].wrapping_mul(**gain);
            }
        }
    }";
    let manifest = "[package]\nname = 'scale'\nedition = '2021'\n";
    let run = Folder::new(&[("Cargo.toml", manifest), ("src/lib.rs", source)]).memssa("loops .");
    assert!(
        run.stdout.starts_with("src/lib.rs:3:") && run.stdout.contains("`rows[y]`"),
        "{}",
        run.stdout
    );
    assert!(run.stderr.contains("cargo rustc --release"), "{}", run.stderr);
}

#[test]
fn a_long_report_is_cut_to_two_screens() {
    let (types, function) = BRIGHTEN.split_once('\n').unwrap();
    let functions = (0..40).map(|it| function.replace("brighten", &format!("f{it}")));
    let folder = Folder::new(&[("a.c", &(types.to_owned() + &String::from_iter(functions)))]);
    let short = folder.memssa("loops a.c --trials 0").stdout;
    assert!(short.lines().count() < 80 && short.contains(" more. `--function NAME`"), "{short}");
    assert!(short.contains("\n120 stuck loads in 40 loops.\nThe order is a guess"), "{short}");
    let all = folder.memssa("loops a.c --trials 0 --all").stdout;
    assert_eq!(all.lines().filter(|it| it.starts_with("a.c:")).count(), 160);
}

#[cfg(target_os = "linux")]
#[test]
fn a_terminal_gets_the_source_underlined_and_in_colour_unless_that_is_refused() {
    let folder = Folder::new(&[("brighten.c", BRIGHTEN)]);
    let on_terminal = |no_color: &str| {
        let line = "\"$MEMSSA\" loops brighten.c 2>/dev/null";
        let mut script = folder.command("script");
        script.args(["-qec", line, "/dev/null"]).envs([("MEMSSA", MEMSSA), ("NO_COLOR", no_color)]);
        folder.run(&mut script).stdout.replace('\r', "")
    };
    assert!(on_terminal("").contains("\x1b["));
    expect![[r#"
        brighten.c:3:3: brighten: 3 stuck loads
          |
        3 |   for (long i = 0; i < b->len; i++) {
          |                           ^^^ `b->len`
        4 |     hist[b->data[i]]++;
          |             ^^^^ `b->data`
        5 |     b->data[i] += b->bias;
          |                --    ^^^^ `b->bias`
          |                |
          |                the store to `b->data[i]`
          |
          = loads: `b->data`, `b->bias` and `b->len`
          = cause: The store to `b->data[i]` (brighten.c:5): a byte (`char`) store may alias any type, and `b->data` may point into `*b`.
          = vectorized: no: "Cannot vectorize uncountable loop". Its test reads `b->len` again in each iteration.
          = remedy: declare `b` `restrict`, if no other pointer reaches its memory: 3 loads leave the loop (recompiled)

        3 stuck loads in 1 loop.
    "#]].assert_eq(&on_terminal("1"));
}
