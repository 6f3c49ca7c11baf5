//! An editing session with the language server, over standard input and output.

use std::thread::sleep;
use std::time::Duration;

use serde_json::{Value, json};

use crate::client::{Client, URI, open_message, range};
use crate::{RUNS, peak_memory, percentile, row, timed};

const SCREEN: u32 = 60;
const TIMED_EDITS: usize = 500;
const FURTHER_EDITS: usize = 10_000;

/// A line's number and text.
type Line<'a> = (u32, &'a str);

pub(crate) fn measure(text: &str, baseline: Duration) {
    let lines = |start: &str| -> Vec<Line<'_>> {
        (0..).zip(text.lines()).filter(|(_, line)| line.starts_with(start)).collect()
    };
    let stores = lines("  store ");
    let mut random = fastrand::Rng::with_seed(0);
    let mut pick = |lines: &[Line<'_>]| lines[random.usize(..lines.len())].0;
    let first = pick(&stores);

    let open = open_message(text, 0).to_string();
    let start = || {
        let mut client = Client::start();
        client.send_body(open.as_bytes());
        assert_ne!(hints_around(&mut client, first), json!([]));
        client
    };
    let mut client = Client::spawn();
    let starts = (0..RUNS).map(|_| {
        let mut started = None;
        let time = timed(|| started = Some(start()));
        client = started.unwrap();
        time
    });
    row("start, open, first hints", percentile(starts.collect(), 50), baseline);

    let mut hovers = Vec::new();
    let check = timed(|| {
        while client.count_received("textDocument/publishDiagnostics") == 0 {
            hovers.push(timed(|| {
                assert_ne!(client.request_at("textDocument/hover", first, 3), Value::Null)
            }));
            sleep(Duration::from_millis(10));
        }
    });
    row("then all diagnostics, in the background", check, baseline);
    row("hover meanwhile, 95th percentile", percentile(hovers, 95), baseline);

    let (mut edits, mut hovers, mut definitions) = (Vec::new(), Vec::new(), Vec::new());
    for _ in 0..TIMED_EDITS {
        let line = pick(&stores);
        let store = stores[stores.partition_point(|it| it.0 < line)].1;
        edits.push(timed(|| {
            client.edit((line, 0), (line, 0), &format!("{store}\n"));
            assert_ne!(hints_around(&mut client, line), json!([]));
        }));
        let mut ask =
            |method| timed(|| assert_ne!(client.request_at(method, line, 3), Value::Null));
        hovers.push(ask("textDocument/hover"));
        definitions.push(ask("textDocument/definition"));
        client.edit((line, 0), (line + 1, 0), "");
    }
    row("edit beside a store to hints, median", percentile(edits.clone(), 50), baseline);
    row("the same, 95th percentile", percentile(edits, 95), baseline);
    row("hover, 95th percentile", percentile(hovers, 95), baseline);
    row("definition, 95th percentile", percentile(definitions, 95), baseline);

    let places = [stores.clone(), lines("attributes "), lines("!")];
    let mut keystroke = |client: &mut Client, place: &[Line<'_>], count: usize| {
        let line = pick(place);
        let time = timed(|| {
            client.edit((line, 4), (line, 4), ["{", "\"", "x"][count % 3]);
            hints_around(client, line);
        });
        client.edit((line, 4), (line, 5), "");
        time
    };
    for (name, place) in ["an attribute group", "metadata"].iter().zip(&places[1..]) {
        if !place.is_empty() {
            let times =
                (0..TIMED_EDITS).map(|count| keystroke(&mut client, place, count)).collect();
            row(
                &format!("keystroke in {name} to hints, 95th percentile"),
                percentile(times, 95),
                baseline,
            );
        }
    }

    let memory = |measure: &str, client: &mut Client| {
        client.diagnostics();
        let peak = peak_memory(client);
        println!("| {measure} | {:.0} MB | {:.1} × file |", peak / 1e6, peak / text.len() as f64);
    };
    memory("peak memory so far", &mut client);
    // Each keystroke is taken back, which makes two edits.
    for half in 1..=2 {
        for count in 0..FURTHER_EDITS / 4 {
            keystroke(&mut client, &stores, count);
        }
        memory(&format!("after {} further edits", half * FURTHER_EDITS / 2), &mut client);
    }
}

pub(crate) fn hints_around(client: &mut Client, line: u32) -> Value {
    let top = line.saturating_sub(SCREEN / 2);
    let params = json!({"textDocument": {"uri": URI}, "range": range((top, 0), (top + SCREEN, 0))});
    client.request("textDocument/inlayHint", params)
}
