//! From a run to a measured patch: profiles, trials in a copy, and what the compiler vectorizes.

use std::collections::BTreeMap;
use std::fs;

use serde_json::Value;

use crate::fixtures;
use crate::folder::{Folder, Run};
use crate::tools::MEMSSA;

/// Debian's valgrind reads no later version.
const FILTERS: &str = "clang++-22 -O2 -gdwarf-4 filters.cpp -o filters";
const BUILD: &str = "clang-22 -O2 -gdwarf-4 main.c loop.c -o main";

const LOOP: &str = "struct buf { unsigned char *data; long len; };
void fill(struct buf *b) {
  for (long i = 0; i < b->len; i++)
    b->data[i] = 0;
}
";

/// `loop.c` cannot show that with an argument the buffer is its own length. `ending` then sees a
/// `b.len` that the edit changes.
fn two_files(ending: &str) -> Folder {
    let main = format!(
        "#include <stdio.h>\n#include <stdlib.h>\n#include <unistd.h>
struct buf {{ unsigned char *data; long len; }};
void fill(struct buf *);
int main(int argc, char **argv) {{
  struct buf big = {{malloc(1 << 18), 1 << 18}};
  fill(&big);
  struct {{ struct buf b; long after; }} s = {{{{(unsigned char *)&s.b.len, 16}}, 7}};
  if (argc > 1) fill(&s.b);
  int differs = s.after != 7;
  {ending}
}}\n"
    );
    Folder::new(&[("main.c", &main), ("loop.c", LOOP)])
}

fn filters() -> Folder {
    Folder::new(&[("filters.cpp", &fixtures::read("tuning/filters.cpp"))])
}

fn shell(folder: &Folder, line: &str) -> String {
    let run = folder.run(folder.command("sh").args(["-c", line]));
    assert_eq!(run.status, 0, "{line}: {}", run.stderr);
    run.stdout
}

fn tune(folder: &Folder, build: &str, run: &str, more: &[&str]) -> Run {
    folder
        .run(folder.command(MEMSSA).args(["loops", ".", "--build", build, "--run", run]).args(more))
}

fn files(folder: &Folder) -> BTreeMap<String, Vec<u8>> {
    let entries = fs::read_dir(&folder.root).unwrap().map(Result::unwrap);
    entries
        .map(|it| (it.file_name().into_string().unwrap(), fs::read(it.path()).unwrap()))
        .collect()
}

fn loop_of<'a>(report: &'a Value, function: &str) -> &'a Value {
    let loops = report["loops"].as_array().unwrap();
    loops.iter().find(|it| it["source"]["function"] == function).unwrap()
}

#[test]
fn the_filters_get_a_measured_patch_and_the_tree_stays_as_it_is() {
    let folder = filters();
    shell(&folder, FILTERS);
    let (before, unseen) = (files(&folder), shell(&folder, "./filters 900 invert"));
    let run = tune(&folder, FILTERS, "./filters 3", &["--patch", "gain.diff", "--format", "json"]);
    assert_eq!(run.status, 0, "{}", run.stderr);
    let mut after = files(&folder);
    let patch = String::from_utf8(after.remove("gain.diff").unwrap()).unwrap();
    assert!(after == before);

    let report: Value = serde_json::from_str(&run.stdout).unwrap();
    let ratio = |it: &Value| it[1].as_f64().unwrap() / it[0].as_f64().unwrap();
    assert!(ratio(&report["measured"]["instructions"]) < 0.45, "{}", report["measured"]);
    let brighten = &report["loops"][0];
    assert_eq!(brighten["source"]["function"], "Image::brighten");
    assert_eq!(brighten["vectorized"], false);
    assert_eq!(brighten["remedies"][0]["tested"], "run");
    assert_eq!(brighten["remedies"][0]["vectorizes"], true);
    let add = &loop_of(&report, "Histogram::add")["remedies"][0]["measured"];
    assert!(ratio(&add["memoryAccesses"]) < 0.95 && ratio(&add["instructions"]) > 0.99, "{add}");
    assert_eq!(loop_of(&report, "Image::invert")["share"], 0.0);
    let smear = loop_of(&report, "smear");
    assert_eq!(smear["rejected"][0], "if you keep `*weight` in a local, the output changes");
    assert_eq!(smear["remedies"], Value::Array(Vec::new()));
    let headings =
        patch.lines().filter_map(|it| it.strip_prefix("# filters.cpp:")?.split(':').next());
    assert_eq!(Vec::from_iter(headings), ["19", "35"]);
    assert_eq!(
        shell(&folder, &format!("patch -s -p1 < gain.diff && {FILTERS} && ./filters 900 invert")),
        unseen
    );
}

#[test]
fn an_edit_that_changes_what_the_program_does_is_dropped() {
    for (ending, reason) in [
        ("printf(\"%d\", differs);", "the output changes"),
        ("fprintf(fopen(\"out\", \"w\"), \"%d\", differs);", "the file out changes"),
        ("if (differs) abort();", "the run fails"),
        ("while (differs) pause();", "the run hangs"),
    ] {
        let folder = two_files(ending);
        let run =
            tune(&folder, BUILD, "./main", &["--run", "./main overlap", "--patch", "gain.diff"]);
        assert!(
            run.stdout.contains(reason) && run.stdout.contains("Nothing is worth"),
            "{}{}",
            run.stdout,
            run.stderr
        );
        assert!(!run.stdout.contains("remedy:") && files(&folder)["gain.diff"].is_empty());
    }
}

#[test]
fn an_edit_that_the_source_speaks_against_is_measured_but_not_handed_over() {
    let source = format!(
        "{LOOP}static unsigned char big[1 << 18];
void (*volatile call)(struct buf *) = fill;
int main(int argc, char **argv) {{
  struct buf b = {{big, sizeof big}};
  if (argc > 1) b.data = (unsigned char *)&b.len;
  call(&b);
}}\n"
    );
    let folder = Folder::new(&[("main.c", &source)]);
    let run =
        tune(&folder, "clang-22 -O2 -gdwarf-4 main.c -o main", "./main", &["--patch", "gain.diff"]);
    assert!(
        run.stdout.contains("memory accesses, but the source does not rule out"),
        "{}",
        run.stdout
    );
    assert!(!run.stdout.contains("remedy:") && files(&folder)["gain.diff"].is_empty());
}

/// The diff for `a.c`, after the report's own command has applied it.
fn patched(source: &[u8]) -> String {
    let (folder, build) = (Folder::new(&[]), "clang-22 -O2 -gdwarf-4 a.c -o a");
    fs::write(folder.root.path().join("a.c"), source).unwrap();
    let before = shell(&folder, &format!("{build} && ./a unseen"));
    let run = tune(&folder, build, "./a", &["--patch", "my gain.diff"]);
    let apply = run.stdout.split("Apply it with `").nth(1).expect(&run.stdout).split('`').next();
    let line = format!("{} -s && {build} && ./a unseen", apply.unwrap());
    assert_eq!(shell(&folder, &line), before);
    String::from_utf8_lossy(&files(&folder)["my gain.diff"]).into_owned()
}

#[test]
fn restrict_takes_the_place_of_locals_that_a_macro_keeps_from_their_gain() {
    let diff = patched(
        b"#include <stdio.h>
struct grid { int width, stride, *cells; }; /* Ma\xdfe, in Latin-1 */
#define AT(g, x, y) g->cells[y * g->stride + x]
__attribute__((noinline)) void lift(struct grid *g, int y) {
  for (int x = 0; x < g->width; x++) AT(g, x, y) += 3;
}
static int cells[200000];
int main(int argc, char **argv) {
  struct grid g = {90000 / argc, 90000, cells};
  lift(&g, 1);
  printf(\"%d %d\", cells[90007], cells[170000]);
}\n",
    );
    assert!(diff.contains("*restrict g") && !diff.contains("const int width"), "{diff}");
}

#[test]
fn an_outer_loop_takes_the_values_of_its_inner_one_along() {
    let diff = patched(
        b"#include <stdio.h>
struct writer { unsigned char *out; unsigned long at, bits; int count; };
__attribute__((noinline)) void pack(struct writer *w, int n) {
  for (int i = 0; i < n; i++) {
    w->bits |= (unsigned long)(i & 63) << w->count;
    w->count += 6 + i % 5;
    while (w->count >= 8) {
      w->out[w->at++] = w->bits;
      w->bits >>= 8;
      w->count -= 8;
    }
  }
}
static unsigned char out[200000];
int main(int argc, char **argv) {
  struct writer w = {out};
  pack(argc > 1 ? 0 : &w, 50000 * (2 - argc));
  pack(&w, 77 * argc);
  printf(\"%lu %lu %d\", w.at, w.bits, out[99]);
}\n",
    );
    assert!(diff.find("at = w->at;").unwrap() < diff.rfind("for (int i").unwrap(), "{diff}");
}

#[test]
fn an_access_without_a_place_is_not_given_a_line_of_the_source() {
    let source = "struct text { char *bytes; long length; };
void escape(struct text *t, const char *s, int n) {
  for (int i = 0; i < n; i++) {
    if (s[i] == 34) { t->bytes[t->length++] = 92; t->bytes[t->length++] = 34; }
    else t->bytes[t->length++] = s[i];
  }
}\n";
    let report = Folder::new(&[("a.c", source)]).memssa("loops a.c --all --trials 0").stdout;
    let lines = report.lines().filter_map(|it| it.strip_prefix("a.c:")?.split(':').next());
    assert!(lines.map(|it| it.parse::<u32>().unwrap()).max().unwrap() <= 5, "{report}");
    assert!(report.contains("(IR line "), "{report}");
}

#[test]
fn a_rust_loop_gets_a_slice_and_the_vectorizers_reason() {
    let source = "#[inline(never)]
fn bump(rows: &mut [Vec<u32>], y: usize, n: usize) {
    for x in 0..n {
        rows[y][x] += 3;
    }
}
fn main() {
    let n = std::env::args().count();
    let mut rows = vec![vec![1; 4000 * n]; 9 * n];
    (0..200).for_each(|y| bump(&mut rows, y % 9, 4000 * n));
    bump(&mut rows, 99, n / 99);
    println!(\"{}\", rows[3][5]);
}\n";
    let (folder, build) = (Folder::new(&[("main.rs", source)]), "rustc -Copt-level=3 -g main.rs");
    let run = tune(&folder, build, "./main", &["--patch", "gain.diff", "--format", "json"]);
    let bump = &serde_json::from_str::<Value>(&run.stdout).unwrap()["loops"][0];
    assert!(bump["notVectorizedBecause"].as_str().unwrap().contains("dependent memory"), "{bump}");
    assert_eq!(bump["remedies"][0]["tested"], "run");
    assert_eq!(bump["remedies"][0]["vectorizes"], true);
    assert_eq!(shell(&folder, &format!("patch -s -p1 < gain.diff && {build} && ./main 2")), "67\n");
}

#[test]
fn a_check_judges_a_program_whose_runs_differ() {
    let folder =
        two_files("printf(\"%d\", getpid()), fprintf(fopen(\"out\", \"w\"), \"%d\", differs);");
    let run = tune(&folder, BUILD, "./main", &[]);
    assert!(run.status == 1 && run.stderr.contains("`--check CMD`"), "{}", run.stderr);
    let checked = |line| tune(&folder, BUILD, line, &["--check", "grep -q 0 out"]).stdout;
    assert!(checked("./main").contains("The check passes"));
    assert!(checked("./main overlap").contains("the check fails"));
}

#[test]
fn what_goes_wrong_before_any_edit_says_what_to_do() {
    let folder = two_files("");
    let absolute = format!("{}/main", folder.root.path().display());
    for (build, line, said) in [
        ("echo no rule >&2; false", "./main", "must configure too\nno rule"),
        (BUILD, "exit 3", "`exit 3` fails before any edit (exit status: 3)"),
        ("clang-22 -O2 main.c loop.c -o main", "./main", "build it with `-g`"),
        (BUILD, &absolute, "Name it by a relative path"),
    ] {
        let run = tune(&folder, build, line, &[]);
        assert!(run.status != 0 && run.stderr.contains(said), "{}", run.stderr);
    }
    let call = ["loops", ".", "--build", "true", "--run", "true"];
    let run = folder.run(folder.command(MEMSSA).args(call).env("PATH", ""));
    assert!(run.status == 2 && run.stderr.contains("apt install valgrind"), "{}", run.stderr);
}

#[test]
fn each_kind_of_profile_ranks_the_loops() {
    let loops = "void rare(char *o, int *n) { for (int i = 0; i < *n; i++) for (int j = 0; j < *n; j++) o[j] ^= i; }\n\
                 void hot(char *o, int *n) {\n for (int i = 0; i < *n; i++) o[i] += 3;\n}\n";
    let main = "void hot(char *, int *); char o[9999]; int n = 9999;\n\
                int main(void) { for (int i = 0; i < 500; i++) hot(o, &n); }\n";
    let folder = Folder::new(&[("loop.c", loops), ("main.c", main)]);
    let text = folder.memssa("loops loop.c").stdout;
    assert!(text.starts_with("loop.c:1:") && text.contains("The order is a guess"), "{text}");
    shell(&folder, BUILD);
    for line in [
        "valgrind --tool=callgrind --callgrind-out-file=profile ./main",
        "valgrind --tool=cachegrind --cachegrind-out-file=profile ./main",
        "clang-22 -O2 -fprofile-instr-generate main.c loop.c -o counted && ./counted && \
         llvm-profdata-22 merge default.profraw -o profile",
    ] {
        shell(&folder, line);
        let run = folder.memssa("loops loop.c --profile profile");
        assert!(run.stdout.starts_with("loop.c:3:2: hot:"), "{line}: {}{}", run.stdout, run.stderr);
        assert!(
            run.stdout.ends_with(" never ran.\n") && !run.stdout.contains("rare"),
            "{}",
            run.stdout
        );
    }
    assert!(folder.memssa("loops loop.c --profile main.c").stderr.contains("this is no profile"));
}

#[test]
fn an_outer_loop_does_not_get_the_share_of_its_inner_one() {
    let source = "void f(char *o, int *n) {\n for (int i = 0; i < *n; i++)\n  for (int j = 0; j < *n; j++)\n   o[j] ^= i;\n}\n";
    let profile = "events: Ir\nfl=a.c\nfn=f\n2 10\n3 40\n4 50\n";
    let report = Folder::new(&[("a.c", source), ("run", profile)])
        .json("loops a.c --profile run --trials 0");
    let shares = report["loops"].as_array().unwrap().iter().map(|it| it["share"].as_f64().unwrap());
    assert_eq!(Vec::from_iter(shares), [0.9, 0.1]);
}

#[test]
fn an_inlined_line_is_split_among_its_loops_by_their_other_lines() {
    let each = " for (int i = 0; i < *n; i++) bump(o + i);\n";
    let source = format!(
        "static void bump(char *o) {{ ++*o; }}\nvoid f(char *o, int *n) {{\n{each}{each}}}\n"
    );
    let profile = "events: Ir\nfl=a.c\nfn=f\n1 50\n3 45\n4 5\n";
    let report = Folder::new(&[("a.c", &source), ("run", profile)])
        .json("loops a.c --profile run --trials 0");
    let shares = report["loops"].as_array().unwrap().iter().map(|it| it["share"].as_f64().unwrap());
    assert_eq!(Vec::from_iter(shares.map(|it| (it * 10.0).round())), [9.0, 1.0]);
}

#[test]
fn the_compilers_reason_not_to_vectorize_is_tied_to_our_cause() {
    let name = "conditional-self-assign.c";
    let folder = Folder::new(&[(name, &fixtures::read(&format!("tuning/{name}")))]);
    let text = folder
        .memssa(&format!("loops {name} -- -O3 --target=x86_64-linux-gnu -march=x86-64-v3"))
        .stdout;
    assert!(
        text.contains("no: \"unsafe dependent memory operations in loop\". The two arms"),
        "{text}"
    );
    assert!(!text.contains("remedy:"), "{text}");
}
