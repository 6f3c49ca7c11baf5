//! The graph of a large function, in an editor's panel and as a page, and the page of a whole file.

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};

use crate::client::{Client, at};
use crate::editor::hints_around;
use crate::{RUNS, baseline_time, command_time, median, milliseconds, percentile, run, timed};

const SELECTIONS: usize = 100;
const LOOPS: [usize; 2] = [20, 200];
const CASES: [usize; 2] = [149, 1490];

pub(crate) fn measure(files: &[PathBuf]) {
    measure_largest_functions(files);
    measure_pages(files);
}

fn measure_pages(files: &[PathBuf]) {
    println!("\n| The page of | Compared with | That | `memssa graph` | Times as long |");
    println!("|---|---|--:|--:|--:|");
    let row = |name: &str, other: &str, times: Vec<_>| {
        let [baseline, page] = <[_; 2]>::from(times.into_iter().unzip()).map(median);
        let (times, ratio) = ([baseline, page].map(milliseconds), page.div_duration_f64(baseline));
        println!("| {name} | {other} | {} | {ratio:.1} |", times.join(" | "));
    };
    for file in files {
        let times = (0..RUNS).map(|_| (baseline_time(file), command_time(&["graph"], file)));
        row(&format!("`{}`", file.file_name().unwrap().display()), "the baseline", times.collect());
    }
    let compare = |what: &str, counts: [usize; 2], module: fn(usize) -> String| {
        let [few, many] = counts.map(|count| {
            let file = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("graph-{count}.ll"));
            std::fs::write(&file, module(count)).unwrap();
            file
        });
        let times =
            (0..RUNS).map(|_| (command_time(&["graph"], &few), command_time(&["graph"], &many)));
        let [other, name] = counts.map(|count| format!("{count} {what}"));
        row(&name, &other, times.collect());
    };
    compare("loops in a row", LOOPS, loops_in_a_row);
    compare("cases of an interpreter", CASES, interpreter);
}

/// A `switch` in a loop, where each case's store is a writer of every case's load.
fn interpreter(cases: usize) -> String {
    let label = |it| format!("    i32 {it}, label %case{it}\n");
    let case = |it| {
        format!(
            "case{it}:
  %p{it} = getelementptr inbounds i64, ptr %locals, i64 {it}
  %v{it} = load i64, ptr %p{it}
  store i64 %v{it}, ptr %top
  br label %next\n"
        )
    };
    format!(
        "define void @run(ptr %code, ptr %locals, ptr %top) {{
  br label %next
next:
  %op = load i32, ptr %code
  switch i32 %op, label %end [\n{}  ]\n{}end:\n  ret void\n}}\n",
        String::from_iter((0..cases).map(label)),
        String::from_iter((0..cases).map(case)),
    )
}

/// Each is `for (i = 0; i < *n; i++) a[i] += b[i]`, so each store is a writer of all later loads.
fn loops_in_a_row(count: usize) -> String {
    let one = |it: usize| {
        format!(
            "start{it}:
  br label %head{it}
head{it}:
  %i{it} = phi i64 [ 0, %start{it} ], [ %j{it}, %body{it} ]
  %n{it} = load i64, ptr %n
  %c{it} = icmp slt i64 %i{it}, %n{it}
  br i1 %c{it}, label %body{it}, label %start{next}
body{it}:
  %p{it} = getelementptr inbounds i64, ptr %a, i64 %i{it}
  %q{it} = getelementptr inbounds i64, ptr %b, i64 %i{it}
  %x{it} = load i64, ptr %p{it}
  %y{it} = load i64, ptr %q{it}
  %z{it} = add i64 %x{it}, %y{it}
  store i64 %z{it}, ptr %p{it}
  %j{it} = add nsw i64 %i{it}, 1
  br label %head{it}\n",
            next = it + 1
        )
    };
    let loops = String::from_iter((0..count).map(one));
    format!("define void @f(ptr %a, ptr %b, ptr %n) {{\n{loops}start{count}:\n  ret void\n}}\n")
}

fn measure_largest_functions(files: &[PathBuf]) {
    println!("\n| File | Blocks | Baseline | Picture | Hints meanwhile | Selection | Page |");
    println!("|---|--:|--:|--:|--:|--:|--:|");
    for file in files {
        let text = std::fs::read_to_string(file).unwrap();
        let lines: Vec<(u32, &str)> = (0..).zip(text.lines()).collect();
        let items = lines.chunk_by(|_, (_, line)| !line.starts_with("define "));
        let function = items.max_by_key(|item| blocks(item)).unwrap();
        let start = function[0].0;

        let mut client = Client::start();
        client.open(&text);
        client.diagnostics();
        let (mut pictures, mut hints, mut id) = (Vec::new(), Vec::new(), Value::Null);
        for _ in 0..RUNS {
            // An edit makes the server analyse the function again.
            client.edit((start + 1, 0), (start + 1, 0), " ");
            pictures.push(timed(|| {
                let request = client.ask("memssa/graph", at(start, 0));
                hints.push(timed(|| _ = hints_around(&mut client, start)));
                id = client.response(&request)["result"]["id"].take();
            }));
        }

        let is_access = |line: &str| line.starts_with("  store ") || line.contains(" = load ");
        let accesses = Vec::from_iter(function.iter().filter(|(_, line)| is_access(line)));
        let mut random = fastrand::Rng::with_seed(0);
        let select = |_| {
            let mut params = at(random.choice(&accesses).unwrap().0, 0);
            (params["select"], params["known"]) = (json!([params["position"]]), id.clone());
            timed(|| assert!(client.request("memssa/graph", params)["selection"].is_object()))
        };
        let selection = percentile((0..SELECTIONS).map(select).collect(), 95);

        let mut page = Command::new(env!("CARGO_BIN_EXE_memssa"));
        page.arg("graph").arg(file).arg(format!("--focus={}", start + 1));
        let times = (0..RUNS).map(|_| (baseline_time(file), run(&mut page)));
        let [baseline, page] = <[_; 2]>::from(times.unzip()).map(median);
        let times = [baseline, median(pictures), median(hints), selection, page].map(milliseconds);
        let name = file.file_name().unwrap().display();
        println!("| `{name}` | {} | {} |", blocks(function), times.join(" | "));
    }
}

/// LLVM puts an empty line between the blocks of a function.
fn blocks(item: &[(u32, &str)]) -> usize {
    let end = item.iter().position(|&(_, line)| line == "}");
    end.map_or(0, |end| 1 + item[..end].iter().filter(|(_, line)| line.is_empty()).count())
}
