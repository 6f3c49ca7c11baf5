//! How time and memory grow when the input grows tenfold.

use std::path::Path;

use serde_json::{Value, json};

use crate::client::Client;
use crate::editor::hints_around;
use crate::{RUNS, peak_memory, percentile, print_time};

/// In instructions.
const SIZES: [usize; 2] = [10_000, 100_000];

type Shape = fn(usize) -> String;

const SHAPES: [(&str, Shape); 5] = [
    ("functions of 10 instructions", functions),
    ("one straight block", |size| function("f", &straight(size))),
    ("loop nests 50 deep, one after another", |size| loop_nests(size, 50)),
    ("one loop nest", |size| loop_nests(size, size / 5)),
    ("one switch", switch),
];

pub(crate) fn measure() {
    println!(
        "\n| 10,000 and 100,000 instructions | `memssa print` | Growth | Server's peak | Growth |"
    );
    println!("|---|--:|--:|--:|--:|");
    for (name, shape) in SHAPES {
        let [(small_time, small_peak), (time, peak)] = SIZES.map(|size| cost(&shape(size)));
        println!(
            "| {name} | {small_time:.0} and {time:.0} ms | {:.1} | {small_peak:.0} and {peak:.0} MB | {:.1} |",
            time / small_time,
            peak / small_peak,
        );
    }
}

/// Milliseconds to print, and the megabytes that the server needs for hints, a hover and diagnostics.
fn cost(text: &str) -> (f64, f64) {
    let file = Path::new(env!("CARGO_TARGET_TMPDIR")).join("scaling.ll");
    std::fs::write(&file, text).unwrap();
    let time = percentile((0..RUNS).map(|_| print_time(&file)).collect(), 50);
    let mut client = Client::with_text(text);
    assert_ne!(hints_around(&mut client, 0), json!([]));
    assert_ne!(client.request_at("textDocument/hover", 1, 3), Value::Null);
    client.diagnostics();
    (time.as_secs_f64() * 1e3, peak_memory(&client) / 1e6)
}

fn function(name: &str, body: &str) -> String {
    let header = format!("define void @{name}(ptr noalias %p, ptr noalias %q, i1 %c, i32 %x)");
    format!("{header} {{\n  store i32 0, ptr %q\n{body}  ret void\n}}\n")
}

/// Three instructions: a load that has to look past every store, and a store to a place of its own.
fn accesses(id: usize) -> String {
    format!(
        "  %v{id} = load i32, ptr %q\n  %a{id} = getelementptr i32, ptr %p, i64 {id}\n  store i32 %v{id}, ptr %a{id}\n"
    )
}

fn straight(size: usize) -> String {
    (0..size / 3).map(accesses).collect()
}

fn functions(size: usize) -> String {
    let calling = |id: usize| {
        let call = format!("  call void @f{}(ptr %q, ptr %p, i1 %c, i32 %x)\n", id / 2);
        function(&format!("f{id}"), &(straight(7) + &call + "  fence release\n"))
    };
    (0..size / 10).map(calling).collect()
}

fn loop_nests(size: usize, depth: usize) -> String {
    let mut body = String::new();
    for first in (0..size / 5).step_by(depth) {
        for id in first..first + depth {
            body += &format!("  br label %head{id}\nhead{id}:\n{}", accesses(id));
        }
        for id in (first..first + depth).rev() {
            body += &format!("  br i1 %c, label %head{id}, label %exit{id}\nexit{id}:\n");
        }
    }
    function("f", &body)
}

fn switch(size: usize) -> String {
    let cases = 0..size / 4;
    let table: String =
        cases.clone().map(|id| format!("    i32 {id}, label %case{id}\n")).collect();
    let arms: String =
        cases.map(|id| format!("case{id}:\n{}  br label %join\n", accesses(id))).collect();
    let join = "join:\n  %last = load i32, ptr %q\n";
    function("f", &format!("  switch i32 %x, label %join [\n{table}  ]\n{arms}{join}"))
}
