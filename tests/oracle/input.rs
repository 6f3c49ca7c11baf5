//! The forms in which LLVM's own tools hand out IR.

use std::path::Path;

use crate::tools::{MEMSSA, output, run};

const C: &str = "int g; void h(void);
    int sum(int *p, int n) { int s = 0; for (int i = 0; i < n; i++) g = s += p[i]; h(); return g; }";
const RUST: &str = "#[no_mangle] pub fn sum(p: &[i32], g: &mut i32) {
    let mut i = 0; while i < p.len() { *g += p[i]; i += 1; } }";
const MODULE: &str = include_str!("../../docs/examples/brighten.ll");

fn words(line: &str) -> Vec<&str> {
    line.split(' ').collect()
}

fn clang_log(clang: &str, flags: &str) -> String {
    let flags = flags.replace(' ', " -mllvm ");
    run(clang, &words(&format!("-O1 -S -xc - -o - -mllvm {flags}")), C).stderr
}

fn opt_log(flags: &str) -> String {
    run("opt-22", &words(&format!("-disable-output {flags}")), MODULE).stderr
}

fn rustc_log(flags: &str) -> String {
    let line = "- --crate-type=lib -O -Ccodegen-units=1 --emit=asm -o -";
    run("rustc", &[words(line), vec![&format!("-Cllvm-args={flags}")]].concat(), RUST).stderr
}

fn annotations(printed: &str) -> Vec<&str> {
    let lines = printed.lines();
    lines.filter(|line| line.starts_with("; ") && line.contains("Memory")).collect()
}

fn count_lines(text: &str, start: &str) -> usize {
    text.lines().filter(|line| line.starts_with(start)).count()
}

#[test]
fn each_module_of_a_log_gets_the_answers_of_opt() {
    for log in [
        clang_log("clang-22", "-print-changed -print-module-scope"),
        opt_log(
            "-passes=sroa,loop-mssa(licm),gvn -print-after-all -print-module-scope -debug-pass-manager",
        ),
    ] {
        let printed = run(MEMSSA, &["print", "-", "--unoptimized"], &log);
        assert_eq!((printed.stderr, run(MEMSSA, &["check", "-"], &log).stderr), Default::default());
        let mut expected = String::new();
        for dump in log.split("; ModuleID").skip(1) {
            let last_node = dump.rfind("\n!").unwrap() + 1;
            let module =
                &dump[dump.find('\n').unwrap()..last_node + dump[last_node..].find('\n').unwrap()];
            let flags = ["-disable-output", "-passes=print<memoryssa><no-ensure-optimized-uses>"];
            expected += &run("opt-22", &flags, module).stderr;
        }
        // A dump numbers its blocks as `opt` does.
        assert_eq!(annotations(&printed.stdout), annotations(&expected));
        assert!(annotations(&expected).len() > 20);
    }
}

#[test]
fn a_log_of_functions_gets_one_warning() {
    for log in [
        clang_log("clang-22", "-print-after-all"),
        clang_log("clang-22", "-print-changed"),
        clang_log("clang-14", "-print-after-all"),
        rustc_log("-print-after-all"),
        opt_log("-O1 -print-before=licm,sroa -print-pass-numbers"),
    ] {
        let printed = run(MEMSSA, &["print", "-"], &log);
        assert_eq!(printed.stderr, run(MEMSSA, &["check", "-"], &log).stderr);
        assert_eq!(count_lines(&printed.stdout, "MemorySSA for"), count_lines(&log, "define "));

        let dumps = || log.split("*** IR ").filter(|dump| !dump.contains("; ModuleID"));
        let loops = dumps().filter(|dump| dump.contains("\n; Loop:")).count();
        let functions = dumps().filter(|dump| dump.contains("\ndefine ")).count();
        assert!(loops > 0 && functions > 0);
        assert!(printed.stderr.contains("-print-module-scope"));
        assert_eq!(printed.stderr.lines().count(), 1);
    }
}

#[test]
fn why_answers_in_any_part_of_a_log() {
    let why = |flags: &str| {
        let log = opt_log(&format!("-passes=gvn,loop-mssa(licm),sroa -print-after-all{flags}"));
        let lines = (1..).zip(log.lines()).filter(|(_, line)| line.contains("i32, ptr %bias"));
        let answers = lines.map(|(line, _)| output(MEMSSA, &["why", &format!("-:{line}")], &log));
        Vec::from_iter(
            answers.map(|it| String::from_utf8([it.stdout, it.stderr].concat()).unwrap()),
        )
    };
    let whole = why(" -print-module-scope");
    assert!(whole.len() >= 3);
    for answer in whole {
        assert_eq!(answer.matches("\n- The store").count(), 2, "{answer}");
        assert!(answer.contains("TBAA type `int`"), "{answer}");
    }
    let cut = why("");
    for answer in [&cut[0], &cut[cut.len() - 1]] {
        assert!(answer.contains("1 more like it") && answer.contains("is missing"), "{answer}");
    }
    assert!(cut.iter().any(|it| it.contains("a loop without its function")), "{cut:?}");
}

#[test]
fn a_log_of_diffs_says_what_to_use_instead() {
    let messages =
        run(MEMSSA, &["check", "-"], &clang_log("clang-22", "-print-changed=diff")).stderr;
    assert_eq!(messages.lines().count(), 1);
    assert!(messages.lines().all(|line| line.contains("a diff cannot be analysed")), "{messages}");
}

#[test]
fn pasted_annotations_are_replaced_by_fresh_ones() {
    let pasted = opt_log("-passes=print<memoryssa-walker>");
    let printed = run(MEMSSA, &["print", "-", "--unoptimized"], &pasted);
    let whole = run(MEMSSA, &["print", "-", "--unoptimized"], MODULE);
    assert_eq!(annotations(&printed.stdout), annotations(&whole.stdout));
    assert_eq!(printed.stderr.lines().count(), count_lines(&pasted, "define "));
}

#[test]
fn a_module_without_metadata_and_groups_gets_one_warning() {
    let module = run("clang-22", &words("-O1 -g -S -emit-llvm -xc - -o -"), C).stdout;
    let is_kept =
        |line: &&str| !["!", ";", "attributes", "target"].iter().any(|it| line.starts_with(it));
    let filtered: String = module.split_inclusive('\n').filter(is_kept).collect();
    let printed = run(MEMSSA, &["print", "-"], &filtered);
    assert!(printed.stdout.contains("MemoryUse"));
    assert_eq!(printed.stderr.lines().count(), 1);
    assert!(printed.stderr.contains("Compiler Explorer's filters"), "{}", printed.stderr);
}

#[test]
fn bitcode_gives_the_answers_of_its_text() {
    let file = Path::new(env!("CARGO_TARGET_TMPDIR")).join("bitcode without extension");
    let file = file.to_str().unwrap();
    // Apple's targets put a wrapper around it.
    for target in ["x86_64-linux-gnu", "arm64-apple-macos"] {
        let flags = format!("-O1 -emit-llvm -xc - --target={target} -o");
        run("clang-22", &[words(&flags), vec![file, "-c"]].concat(), C);
        let text = run("llvm-dis-22", &[file, "-o", "-"], "").stdout;
        let printed = run(MEMSSA, &["print", file], "").stdout;
        assert!(printed.contains("MemoryUse"));
        assert_eq!(printed, run(MEMSSA, &["print", "-"], &text).stdout);
    }
    std::fs::write(file, &std::fs::read(file).unwrap()[..100]).unwrap();
    let refusal = output(MEMSSA, &["print", file], "");
    assert_eq!(refusal.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&refusal.stderr).contains("cannot read this bitcode"));
}

#[test]
fn assembly_is_known_on_any_target() {
    for target in
        ["x86_64-linux-gnu", "arm64-apple-macos", "x86_64-windows-msvc", "armv7-linux-gnueabi"]
    {
        let assembly =
            run("clang-22", &words(&format!("-S -xc - -o - --target={target}")), C).stdout;
        let message = String::from_utf8(output(MEMSSA, &["check", "-"], &assembly).stderr).unwrap();
        assert!(message.starts_with("<stdin>: error: this is assembly"), "{target}: {message}");
    }
}

/// Moves lines of a valid function about, which breaks dominance, phis and terminators.
#[test]
fn a_shuffled_function_is_wrong_exactly_when_llvm_says_so() {
    let lines: Vec<_> = MODULE.lines().collect();
    let body: Vec<_> = (0..lines.len()).filter(|&it| lines[it].starts_with("  ")).collect();
    let mut verdicts = [0, 0];
    for seed in 0..80 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut lines = lines.clone();
        let from = random.usize(..body.len());
        let to = from.saturating_add_signed(random.isize(-4..=4)).min(body.len() - 1);
        let moved = lines.remove(body[from]);
        lines.insert(body[to], moved);
        let text = lines.join("\n");
        let is_valid = output("opt-22", &["-disable-output"], &text).status.success();
        assert_eq!(
            output(MEMSSA, &["check", "-"], &text).status.success(),
            is_valid,
            "seed {seed}: {moved}"
        );
        verdicts[usize::from(is_valid)] += 1;
    }
    assert!(verdicts.iter().all(|&count| count > 10), "{verdicts:?}");
}
