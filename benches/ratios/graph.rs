//! The graph of a large function: in an editor's panel, and as a page.

use std::path::PathBuf;
use std::process::Command;

use serde_json::{Value, json};

use crate::client::{Client, at};
use crate::editor::hints_around;
use crate::{RUNS, baseline_time, median, milliseconds, percentile, run, timed};

const SELECTIONS: usize = 100;

pub(crate) fn measure(files: &[PathBuf]) {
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
