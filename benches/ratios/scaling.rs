//! How time and memory grow when the input grows tenfold.

use std::path::Path;
use std::time::Duration;

use serde_json::{Value, json};

use crate::client::{Client, open_message};
use crate::editor::hints_around;
use crate::{RUNS, command_time, median, megabytes, milliseconds, peak_memory, timed};

/// In instructions.
const SIZES: [usize; 2] = [10_000, 100_000];

type Shape = fn(usize) -> String;

const SHAPES: [(&str, Shape); 5] = [
    ("Functions of 10", functions),
    ("One straight block", |size| function("f", &straight(size))),
    ("Loop nests 50 deep", |size| loop_nests(size, 50)),
    ("One loop nest", |size| loop_nests(size, size / 5)),
    ("One switch", switch),
];

pub(crate) fn measure() {
    println!("\n| 100,000 instructions | `print` | `check` | Open, hints | Hover | Peak memory |");
    println!("|---|--:|--:|--:|--:|--:|");
    for (name, shape) in SHAPES {
        let [(small_times, small_peak), (times, peak)] = SIZES.map(|size| cost(&shape(size)));
        print!("| {name} |");
        for (small, time) in small_times.into_iter().zip(times) {
            print!(" {} (×{:.1}) |", milliseconds(time), time.div_duration_f64(small));
        }
        println!(" {} (×{:.1}) |", megabytes(peak), peak as f64 / small_peak as f64);
    }
}

/// The four times of a row, and the server's peak memory once it has also made its diagnostics.
fn cost(text: &str) -> ([Duration; 4], u64) {
    let file = Path::new(env!("CARGO_TARGET_TMPDIR")).join("scaling.ll");
    std::fs::write(&file, text).unwrap();
    let [print, check] = ["print", "check"]
        .map(|command| median((0..RUNS).map(|_| command_time(&[command], &file)).collect()));

    let loads = (0..).zip(text.lines()).filter(|(_, line)| line.contains(" load "));
    let last_load = loads.last().unwrap().0;
    let open = open_message(text, 0).to_string();
    let mut client = Client::start();
    let mut session = || {
        client = Client::start();
        let hints = timed(|| {
            client.send_body(open.as_bytes());
            assert_ne!(hints_around(&mut client, last_load), json!([]));
        });
        let hover = timed(|| {
            assert_ne!(client.request_at("textDocument/hover", last_load, 12), Value::Null);
        });
        (hints, hover)
    };
    let [hints, hover] = <[_; 2]>::from((0..RUNS).map(|_| session()).unzip()).map(median);
    client.diagnostics();
    ([print, check, hints, hover], peak_memory(&client))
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
