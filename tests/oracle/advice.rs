//! No remedy breaks a program, and no verdict is false. Each file's comment has its right answer.

use std::fs;

use serde_json::Value;

use crate::fixtures;
use crate::folder::Folder;

/// The remedies of each file, as their titles start. Any other file has none.
const REMEDIES: [(&str, &[&str]); 20] = [
    ("array-member.c", &["compile with `-Xclang -new-struct-path-tbaa`"]),
    ("byte-member.cpp", &["write `HexWriter::emit(…) __restrict`"]),
    ("callback-parameter.c", &["declare `s` `restrict`", "declare `o` `restrict`"]),
    ("causes.cpp", &["declare `table`", "declare `out`", "declare `first`", "declare `outer`"]),
    ("errno-sqrt.c", &["compile with `-fno-math-errno`", "declare `p` `restrict`"]),
    (
        "kept-flags.cpp",
        &[
            "compile with `-fno-math",
            "compile with `-fstrict-vtable",
            "compile with `-Xclang",
            "declare `p`",
        ],
    ),
    ("inlined-branch.rs", &["pass `seed` as `&` in", "pass `out` as `&mut` in"]),
    ("kept-method.cpp", &["write `Image::brighten(…) __restrict`"]),
    ("kept-reference.rs", &["pass `k` as `&` in place of `*const`"]),
    ("kept-restrict.c", &["declare `b` `restrict`"]),
    ("no-math-errno-file-reads-errno.c", &["declare `n` `restrict`"]),
    ("profiled.c", &["declare `b` `restrict`", "declare `k` `restrict`", "declare `o` `restrict`"]),
    ("reborrowed-raw.rs", &["pass `left` as `&mut`", "pass `right` as `&mut`"]),
    ("ref-qualified-method.cpp", &["write `A::run(…) __restrict`", "declare `out` `__restrict`"]),
    (
        "restrict-declaration-too.cpp",
        &[
            "write `F::print(…) __restrict` in both its declaration (restrict-declaration-too.cpp:4) \
           and its definition (restrict-declaration-too.cpp:5)",
        ],
    ),
    ("restrict-seen-by-template.cpp", &["declare `k` `__restrict`"]),
    ("rust-const-pointer-as-mut.rs", &["pass `k` as `&` in place of `*const`"]),
    ("split-loop-writes-it.c", &["declare `s` `restrict`"]),
    ("vector-member.cpp", &["write `Image::brighten(…) __restrict`"]),
    ("virtual-in-loop.cpp", &["compile with `-fstrict-vtable-pointers`"]),
];

/// What each file may keep in locals. No other file may keep anything.
const KEPT: [(&str, &str); 19] = [
    ("accumulate-through-pointer.c", "keep `*total` in a local and store it back"),
    ("array-member.c", "keep `r->fill` in a local,"),
    ("byte-member.cpp", "keep `this->cursor` in a local and store it back"),
    ("callback-parameter.c", "keep `s->n` and `s->k` in locals,"),
    ("copy-to-local-zero-trips.c", "keep `*k` in a local,"),
    ("false-guard.c", "keep `f->n` and `f->v` in locals,"),
    ("grow-must-write.c", "keep `l.used` and `l.room` in locals and store `l.used` back"),
    ("kept-flags.cpp", "keep `r->fill` in a local,"),
    ("kept-method.cpp", "keep `this->pixels.size()`, `this->pixels.data()` and `this->gain` in"),
    ("kept-restrict.c", "keep `b->len`, `b->data` and `b->bias` in locals,"),
    ("profiled.c", "keep `*k` in a local,"),
    ("profiled.c", "keep `b->k` and `b->d` in locals,"),
    ("profiled.c", "keep `b->n`, `b->k` and `b->d` in locals,"),
    ("pure-error-function.c", "keep `ms->end` in a local, if nothing else changes or frees it"),
    ("ref-qualified-method.cpp", "keep `this->n` and `this->k` in locals,"),
    ("restrict-constructor.cpp", "keep `this->n` and `this->out` in locals,"),
    ("restrict-seen-by-template.cpp", "keep `*k` in a local,"),
    (
        "split-loop-writes-it.c",
        "keep `s->io` and `s->io->room` in locals and store `s->io->room` back",
    ),
    ("vector-member.cpp", "keep `this->pixels.size()`, `this->pixels.data()` and `this->gain` in"),
];

struct Case {
    name: String,
    text: String,
    folder: Folder,
}

impl Case {
    fn new(path: &str) -> Case {
        let (name, text) = (path.rsplit('/').next().unwrap().to_owned(), fixtures::read(path));
        Case { folder: Folder::new(&[(&name, &text)]), name, text }
    }

    fn loops(&self) -> Value {
        self.folder.json(&format!("loops {} --all", self.name))
    }

    /// Those of `loops`, and of `why` on the lines that the file asks about. Each comes once.
    fn remedies(&self) -> Vec<Value> {
        let mut answers = self.loops()["loops"].as_array().unwrap().clone();
        if answers.is_empty() {
            let marked = self.text.lines().position(|it| it.ends_with(" HERE")).map(|it| it + 1);
            let named = self.text.split_once("why THIS:").map(|it| it.1.lines().next().unwrap());
            let lines = marked.map(|it| it.to_string()).into_iter().chain(named.map(str::to_owned));
            let runs = lines
                .map(|it| self.folder.memssa(&format!("why {}:{it} --format json", self.name)));
            answers.extend(runs.filter_map(|it| serde_json::from_str(&it.stdout).ok()));
        }
        let mut remedies: Vec<Value> = Vec::new();
        for remedy in answers.iter().flat_map(|it| it["remedies"].as_array().unwrap()) {
            let is_same =
                |it: &Value| it["title"] == remedy["title"] && it["edits"] == remedy["edits"];
            if !remedies.iter().any(is_same) {
                remedies.push(remedy.clone());
            }
        }
        remedies
    }

    /// The exit status and the output. `None` for a file without `main`, which is only compiled.
    fn build_and_run(&self, flags: &str) -> Option<(i32, String)> {
        let is_program = self.text.contains(" main(");
        let other = self.text.lines().find_map(|it| it.strip_prefix("// Link with: "));
        self.folder.write("other.c", other.unwrap_or_default());
        let line = match (self.name.rsplit('.').next().unwrap(), is_program) {
            ("c", true) => "clang-22 -O2 other.c -lm",
            ("cpp", true) => "clang++-22 -O2",
            ("rs", true) => "rustc -O --edition=2024",
            ("rs", false) => "rustc --edition=2024 --crate-type=lib --emit=metadata",
            _ => "clang-22 -fsyntax-only",
        };
        let mut words = line.split(' ').chain(flags.split_whitespace());
        let mut compiler = self.folder.command(words.next().unwrap());
        let built = self.folder.run(compiler.args(words).args([&self.name, "-o", "program"]));
        assert_eq!(built.status, 0, "{}: {}", self.name, built.stderr);
        let run = is_program.then(|| self.folder.run(&mut self.folder.command("./program")))?;
        Some((run.status, run.stdout))
    }

    /// Each load's name and state.
    fn states(&self) -> Vec<String> {
        let report = self.loops();
        let loads = report["loops"].as_array().unwrap().iter();
        let loads = loads.flat_map(|it| it["loads"].as_array().unwrap());
        let word = |it: &Value| it.as_str().unwrap_or_default().to_owned();
        loads.map(|it| format!("{} {}", word(&it["name"]), word(&it["state"]))).collect()
    }

    fn text(&self) -> String {
        self.folder.memssa(&format!("loops {} --trials 0", self.name)).stdout
    }
}

/// Returns how many remedies were applied to a program that then ran.
fn apply_every_remedy(folder: &str) -> usize {
    let mut applied = 0;
    for entry in fs::read_dir(fixtures::path(folder)).unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        if ![".c", ".cpp", ".rs"].iter().any(|it| name.ends_with(it)) {
            continue;
        }
        let case = Case::new(&format!("{folder}/{name}"));
        let remedies = case.remedies();
        let titles = Vec::from_iter(remedies.iter().map(|it| it["title"].as_str().unwrap()));
        let expected = REMEDIES.iter().find(|it| it.0 == name).map_or(&[][..], |it| it.1);
        let kept = KEPT.iter().filter(|it| it.0 == name).map(|it| it.1);
        let expected = Vec::from_iter(expected.iter().copied().chain(kept));
        let is_offered = |start: &&str| titles.iter().any(|it| it.starts_with(start));
        let is_expected = |title: &&str| expected.iter().any(|it| title.starts_with(it));
        assert!(
            expected.iter().all(is_offered) && titles.iter().all(is_expected),
            "{name}: {titles:#?}"
        );
        let before = (!remedies.is_empty()).then(|| case.build_and_run("")).flatten();
        for (remedy, title) in remedies.iter().zip(titles) {
            let flags =
                title.strip_prefix("compile with `").map(|it| it.split('`').next().unwrap());
            if flags.is_none() {
                case.folder.follow(remedy);
            }
            assert_eq!(case.build_and_run(flags.unwrap_or_default()), before, "{name}: {title}");
            case.folder.write(&name, &case.text);
            applied += usize::from(before.is_some());
        }
    }
    applied
}

#[test]
fn every_remedy_for_the_treacherous_programs_keeps_their_output() {
    assert!(apply_every_remedy("advice") >= 6);
}

#[test]
fn every_remedy_for_the_reported_situations_keeps_their_output() {
    assert!(apply_every_remedy("source") >= 1);
}

#[test]
fn ir_gets_no_restrict_for_a_function_whose_calls_were_inlined() {
    let advises = |second: &str| {
        let text = fixtures::read("advice/restrict-equal-arguments-inlined.c");
        let folder = Folder::new(&[("a.c", &text.replace("normalise(a, a, 3 + argc)", second))]);
        folder.memssa("loops a.c --trials 0 --save-ir a.ll");
        folder.memssa("loops a.ll").stdout.contains("restrict")
    };
    assert_eq!([advises("normalise(a, a, 3 + argc)"), advises("")], [false, true]);
}

#[test]
fn a_load_is_updated_if_any_part_of_its_loop_writes_it() {
    for (name, load) in [
        ("split-loop-writes-it.c", "s->io->room"),
        ("unswitched-loop-writes-it.c", "*limit"),
        ("copy-to-local-scanf-getopt.c", "x"),
        ("copy-to-local-scanf-getopt.c", "optarg"),
    ] {
        let mut states = Case::new(&format!("advice/{name}")).states();
        states.retain(|it| it.starts_with(&format!("{load} ")));
        assert!(
            !states.is_empty() && states.iter().all(|it| it.ends_with(" updated")),
            "{states:?}"
        );
    }
}

#[test]
fn a_cause_is_named_only_if_it_applies() {
    for (name, said, unsaid) in [
        (
            "false-guard.c",
            "LLVM takes the call to `mark` (false-guard.c:11) for a writer",
            "branch",
        ),
        ("pure-c99-inline-body.c", "The call to `next_id`", "not in this file"),
        ("collector-barrier.c", "LLVM has only its declaration", "threads"),
        ("ref-qualified-method.cpp", ": A::run: ", "run &"),
    ] {
        let text = Case::new(&format!("advice/{name}")).text();
        assert!(text.contains(said) && !text.contains(unsaid), "{text}");
    }
}

#[test]
fn each_language_is_answered_in_its_own_words() {
    let why = |name: &str| {
        let case = Case::new(&format!("languages/{name}"));
        let line = 1 + case.text.lines().position(|it| it.ends_with("; HERE")).unwrap();
        case.folder.memssa(&format!("why {name}:{line}")).stdout
    };
    let zig = why("zig-no-tbaa.ll");
    assert!(zig.starts_with("`self.cells.ptr`") && !zig.contains("restrict"), "{zig}");
    assert!(zig.contains("write `noalias self`") && zig.contains("3 loads leave"), "{zig}");
    let julia = why("julia-matrix-size-raw.ll");
    assert!(julia.contains("(julia-matrix-size.jl:7) is reloaded"), "{julia}");
    assert!(julia.contains("The store to") && !julia.contains("restrict"), "{julia}");
}
