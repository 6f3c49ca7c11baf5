//! Values kept in locals: the edits as their author would write them, and random programs that must
//! behave the same with each.

use std::fmt::Write;
use std::{env, fs};

use expect_test::expect_file;
use fastrand::Rng;
use serde_json::Value;

use crate::fixtures;
use crate::folder::Folder;

/// Each comes once, the last in the file first.
fn all_edits_of(folder: &Folder, name: &str) -> Vec<Value> {
    let report = folder.json(&format!("loops {name} --all --trials 100"));
    let remedies = report["loops"]
        .as_array()
        .unwrap()
        .iter()
        .flat_map(|it| it["remedies"].as_array().unwrap());
    let mut remedies = Vec::from_iter(remedies.filter(|it| it["edits"][0].is_object()).cloned());
    remedies.sort_by_key(|it| std::cmp::Reverse(it["edits"][0]["line"].as_u64()));
    remedies.dedup_by_key(|it| it["edits"].clone());
    remedies
}

fn edits_of(folder: &Folder, name: &str) -> Vec<Value> {
    let mut remedies = all_edits_of(folder, name);
    remedies.retain(|it| it["kind"] == "locals");
    remedies
}

#[test]
fn the_edits_read_as_their_author_would_write_them() {
    for name in ["kept.c", "kept.cpp", "kept.rs"] {
        let folder = Folder::new(&[(name, &fixtures::read(&format!("tuning/{name}")))]);
        edits_of(&folder, name).iter().for_each(|it| folder.follow(it));
        let edited = fs::read_to_string(folder.root.path().join(name)).unwrap();
        expect_file![fixtures::path(&format!("tuning/{name}.edited"))].assert_eq(&edited);
    }
}

#[test]
fn what_cannot_be_shown_safe_is_refused() {
    for (name, loops) in [("refused.c", 10), ("refused.rs", 9)] {
        let folder = Folder::new(&[(name, &fixtures::read(&format!("tuning/{name}")))]);
        let report = folder.json(&format!("loops {name} --trials 0"));
        assert!(report["loops"].as_array().unwrap().len() >= loops, "{report}");
        assert_eq!(edits_of(&folder, name), [] as [Value; 0]);
    }
}

const PRELUDE: &str = "#include <stdio.h>
#include <stdlib.h>
struct state { unsigned char *out; unsigned at, sum, gain; int count; struct state *peer; unsigned low : 3, : 0, wide : 8; };
unsigned scale = 3, ticks;
#define BUMP(s) ((s)->sum += 7)
#define LEAVE_IF(c) do { if (c) return 9; } while (0)
#define CHANGE_AND(jump) if (change(s), t & 1) jump
#define CALLED __attribute__((noinline)) static
CALLED void see(struct state *s) { ticks = ticks * 3 + s->sum + s->at; }
CALLED void change(struct state *s) { s->sum ^= 5; s->gain++; }
CALLED void rescale(void) { scale += 2; }
CALLED unsigned mix(unsigned x) { return x * 2654435761u >> 7; }
CALLED struct state *make(int count) {
  struct state *s = calloc(1, sizeof *s);
  s->out = calloc(64, 1), s->gain = 5, s->count = count;
  return s;
}
static void finish(struct state *s, unsigned result) {
  printf(\"%u %u %u\", result, scale, ticks);
  if (!s) return;
  for (int i = 0; i < 64; i++) result = result * 31 + s->out[i];
  printf(\" %u %u %u %u\\n\", result, s->at, s->sum, s->gain);
  free(s->out), free(s);
}
";
const FUNCTIONS: usize = 3;

fn pick<'a>(rng: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[rng.usize(..choices.len())]
}

fn statement(rng: &mut Rng, depth: usize) -> String {
    let values =
        ["s->gain", "s->sum", "s->at", "scale", "*k", "i", "t", "mix(t)", "(s->low - 9 < 0)"];
    let value = format!("{} + {}", pick(rng, &values), pick(rng, &values));
    let test = format!("({value}) % {} == 1", rng.u32(2..9));
    match rng.u32(0..if depth < 2 { 19 } else { 12 }) {
        0..=2 => format!("s->out[s->at++ & 63] = {value};"),
        3 | 4 => format!("s->out[i & 63] ^= {value};"),
        5 | 6 => format!("s->sum += {value};"),
        7 => format!("t += {value};"),
        8 => format!(
            "if ({test}) {}",
            pick(
                rng,
                &[
                    "see(s);",
                    "change(s);",
                    "rescale();",
                    "{ CHANGE_AND(break); }",
                    "{ CHANGE_AND(continue); }",
                    "printf(\"%u \", s->sum);"
                ]
            )
        ),
        9 | 10 => format!(
            "if ({test}) {}",
            pick(rng, &["break;", "continue;", "return s->sum++;", "return t;", "goto out;"])
        ),
        11 => pick(
            rng,
            &[
                "BUMP(s);",
                "LEAVE_IF(t % 5 == 2);",
                "scale++;",
                "s->out[i & 63] = (s->wide += 77) >> 1;",
                "if (s->peer) t += s->peer->gain;",
            ],
        )
        .to_owned(),
        12..=15 => format!(
            "if ({test}) {{ {} }} else {}",
            statement(rng, depth + 1),
            statement(rng, depth + 1)
        ),
        16 => format!(
            "switch (t % 3) {{ case 0: {} break; default: {} }}",
            statement(rng, 2),
            statement(rng, 2)
        ),
        17 => format!("for (int j = 0; j < n % 3; j++) {}", statement(rng, 2)),
        _ => "if (maybe) t += *maybe;".to_owned(),
    }
}

/// No two pointers lead to one object, so it keeps the condition of every edit. Where a loop makes
/// no trip, the pointers that only its body follows are null.
fn program(seed: u64) -> String {
    let mut rng = Rng::with_seed(seed);
    let (mut text, mut main) = (PRELUDE.to_owned(), String::new());
    for number in 0..FUNCTIONS {
        let (head, tail) = *rng
            .choice(&[
                ("for (int i = 0; i < n; i++) {", "}"),
                ("for (unsigned i = 0; i < (unsigned)n; i++) {", "}"),
                ("for (int i = 1; i <= n; i++) {", "}"),
                ("for (i = 0; i < n; i++) {", "}"),
                ("for (i = 0; i < s->count; i++) {", "}"),
                ("for (; i < n && t != 77; i++) {", "}"),
                ("while (i++ < n) {", "}"),
                ("while (i < n) { i++;", "}"),
                ("while (s->count-- > 0) { i++;", "}"),
                ("if (n) for (;;) { t += s->gain; if (i++ >= n) return t;", "}"),
                ("if (n) do {", "} while (++i < n);"),
            ])
            .unwrap();
        let body =
            Vec::from_iter((0..rng.usize(2..6)).map(|_| statement(&mut rng, 0))).join("\n    ");
        _ = writeln!(
            text,
            "__attribute__((noinline)) unsigned f{number}(struct state *s, const unsigned *k, const unsigned *maybe, int n) {{\n  \
             unsigned t = 1;\n  int i = 0;\n  {head}\n    {body}\n  {tail}\n  t += i;\nout:\n  return t;\n}}"
        );
        let empty = if head.contains("s->count") { "make(0)" } else { "0" };
        _ = writeln!(main, "  s = {empty}, finish(s, f{number}(s, 0, 0, argc - 1));");
        for (trips, maybe) in [(1, "0"), (rng.u32(2..9), "&other"), (rng.u32(9..60), "0")] {
            _ = writeln!(
                main,
                "  s = make({trips}), finish(s, f{number}(s, &k, {maybe}, {trips} * argc));"
            );
        }
    }
    format!(
        "{text}int main(int argc, char **argv) {{\n  struct state *s;\n  unsigned k = {}, other = 4;\n{main}}}\n",
        rng.u32(0..50)
    )
}

fn behaviour(folder: &Folder, compiler: &str, level: &str) -> String {
    let flags = ["-w", level, "-fsanitize=address", "random.c", "-o", "random"];
    let built = folder.run(folder.command(compiler).args(flags));
    assert_eq!(built.status, 0, "{}", built.stderr);
    let run = folder.run(folder.command("./random").env("ASAN_OPTIONS", "detect_leaks=0"));
    assert_eq!(run.status, 0, "{}", run.stderr);
    run.stdout
}

#[test]
fn no_edit_changes_what_a_random_program_does() {
    let programs = env::var("MEMSSA_EDITED").map_or(6, |it| it.parse().unwrap());
    let (mut applied, mut stored_back, mut promised) = (0, 0, 0);
    for seed in 0..programs {
        let text = program(seed);
        let folder = Folder::new(&[("random.c", &text)]);
        let (locals, promises): (Vec<_>, Vec<_>) =
            all_edits_of(&folder, "random.c").into_iter().partition(|it| it["kind"] == "locals");
        applied += locals.len() as u64;
        stored_back +=
            locals.iter().filter(|it| it["title"].as_str().unwrap().contains(" back")).count()
                as u64;
        promised += promises.len();
        // Only an optimizer acts on `restrict`.
        for (remedies, compiler, level) in [(locals, "gcc", "-O0"), (promises, "clang-22", "-O2")] {
            let before = (!remedies.is_empty()).then(|| behaviour(&folder, compiler, level));
            for remedy in remedies {
                folder.follow(&remedy);
                let after = behaviour(&folder, compiler, level);
                assert_eq!(Some(after), before, "seed {seed}: {remedy}\n{text}");
                folder.write("random.c", &text);
            }
        }
    }
    println!("{promised} edits add `restrict`");
    println!("{applied} edits of {programs} programs, of which {stored_back} store a value back");
    assert!(applied >= programs && stored_back >= programs / 3 && promised > 0);
}
