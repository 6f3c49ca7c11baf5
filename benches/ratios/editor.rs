//! An editing session with the language server, over standard input and output.

use std::path::Path;
use std::thread::sleep;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::client::{Client, URI, open_message, range};
use crate::{RUNS, baseline_time, median, megabytes, milliseconds, peak_memory, percentile, timed};

const SCREEN: u32 = 60;
const TIMED_EDITS: usize = 500;
const FURTHER_EDITS: usize = 10_000;

/// A line's number and text.
type Line<'a> = (u32, &'a str);

struct Session<'a> {
    text: &'a str,
    stores: Vec<Line<'a>>,
    /// Loads and stores.
    accesses: Vec<Line<'a>>,
    baseline: Duration,
    client: Client,
    random: fastrand::Rng,
}

pub(crate) fn measure(file: &Path) {
    let text = &std::fs::read_to_string(file).unwrap();
    let stores = lines_with(text, |line| line.starts_with("  store "));
    let accesses = lines_with(text, |line| opcode_column(line).is_some());
    assert!(!stores.is_empty(), "{}: there is no store to edit beside", file.display());
    let baseline = median((0..RUNS).map(|_| baseline_time(file)).collect());
    let random = fastrand::Rng::with_seed(0);
    let client = Client::start();
    let mut session = Session { text, stores, accesses, baseline, client, random };

    let name = file.file_name().unwrap().display();
    println!("\n| Editing `{name}` | Figure | Ratio |\n|---|--:|--:|");
    session.open();
    session.edit_bodies();
    session.look_around();
    session.edit_items("an attribute group", "attributes ");
    session.edit_items("metadata", "!");
    session.survey();
    session.edit_on();
}

impl Session<'_> {
    fn open(&mut self) {
        let store @ (line, _) = *self.random.choice(&self.stores).unwrap();
        let open = open_message(self.text, 0).to_string();
        let mut start = || {
            _ = self.client.child.kill();
            _ = self.client.child.wait();
            timed(|| {
                self.client = Client::start();
                self.client.send_body(open.as_bytes());
                assert_ne!(hints_around(&mut self.client, line), json!([]));
            })
        };
        let starts = (0..RUNS).map(|_| start()).collect();
        self.row("Start, open, first hints", median(starts));
        self.hover_during_check(store);
    }

    /// The first diagnostics may be published ahead of the rest, so the last publication counts.
    fn hover_during_check(&mut self, access: Line<'_>) {
        let start = Instant::now();
        let (mut hovers, mut meanwhile) = (Vec::new(), Vec::new());
        let (mut publications, mut check) = (0, Duration::ZERO);
        while publications == 0 || start.elapsed() < check + 2 * self.baseline {
            hovers.push(self.ask("textDocument/hover", access));
            let received = self.client.count_received("textDocument/publishDiagnostics");
            if received > publications {
                (publications, check) = (received, start.elapsed());
                meanwhile.append(&mut hovers);
            }
            sleep(Duration::from_millis(5));
        }
        self.row("Then all diagnostics, in the background", check);
        self.row("Hover meanwhile, 95th percentile", percentile(meanwhile, 95));
    }

    fn edit_bodies(&mut self) {
        let mut edits = Vec::new();
        for _ in 0..TIMED_EDITS {
            let &(line, store) = self.random.choice(&self.stores).unwrap();
            edits.push(timed(|| {
                self.client.edit((line, 0), (line, 0), &format!("{store}\n"));
                assert_ne!(hints_around(&mut self.client, line), json!([]));
            }));
            self.client.edit((line, 0), (line + 1, 0), "");
        }
        self.row("Edit beside a store to hints, median", median(edits.clone()));
        self.row("The same, 95th percentile", percentile(edits, 95));
    }

    /// The first question about a load or store whose hints are on the screen.
    fn look_around(&mut self) {
        let [mut on_loads, mut on_stores, mut definitions, mut actions] = [const { Vec::new() }; 4];
        self.client.diagnostics();
        for _ in 0..TIMED_EDITS {
            let access @ (line, text) = *self.random.choice(&self.accesses).unwrap();
            hints_around(&mut self.client, line);
            let hovers = if text.starts_with("  store ") { &mut on_stores } else { &mut on_loads };
            hovers.push(self.ask("textDocument/hover", access));
            definitions.push(self.ask("textDocument/definition", access));
            let cursor = (line, opcode_column(text).unwrap());
            let params = json!({
                "textDocument": {"uri": URI},
                "range": range(cursor, cursor),
                "context": {"diagnostics": []},
            });
            actions.push(timed(|| _ = self.client.request("textDocument/codeAction", params)));
        }
        for (access, hovers) in [("load", on_loads), ("store", on_stores)] {
            self.row(&format!("Hover on a {access}, median"), median(hovers.clone()));
            self.row("The same, 95th percentile", percentile(hovers, 95));
        }
        self.row("Definition, 95th percentile", percentile(definitions, 95));
        self.row("Code actions, 95th percentile", percentile(actions, 95));
    }

    /// What an editor asks about the whole file once the typing pauses.
    fn survey(&mut self) {
        let stores = self.stores.clone();
        let mut once = || {
            self.keystroke(&stores);
            timed(|| {
                for method in ["documentSymbol", "foldingRange", "codeLens"] {
                    let params = json!({"textDocument": {"uri": URI}});
                    self.client.request(&format!("textDocument/{method}"), params);
                }
            })
        };
        let times = (0..RUNS).map(|_| once()).collect();
        self.row("Outline, folds and lenses after an edit", median(times));
    }

    fn edit_items(&mut self, what: &str, prefix: &str) {
        let lines = lines_with(self.text, |line| line.starts_with(prefix));
        if !lines.is_empty() {
            let times = (0..TIMED_EDITS).map(|_| self.keystroke(&lines)).collect();
            self.row(&format!("Keystroke in {what}, 95th percentile"), percentile(times, 95));
        }
    }

    fn edit_on(&mut self) {
        self.memory_row("Peak memory so far");
        let stores = self.stores.clone();
        for half in 1..=2 {
            // Each keystroke is taken back, which makes two edits.
            (0..FURTHER_EDITS / 4).for_each(|_| _ = self.keystroke(&stores));
            self.memory_row(&format!("After {} further edits", half * FURTHER_EDITS / 2));
        }
    }

    /// The time from a character that breaks one of `lines` to the hints around it.
    fn keystroke(&mut self, lines: &[Line<'_>]) -> Duration {
        let (line, text) = *self.random.choice(lines).unwrap();
        let column = self.random.u32(..=text.encode_utf16().count() as u32);
        let typed = self.random.choice(["{", "\"", "x"]).unwrap();
        let time = timed(|| {
            self.client.edit((line, column), (line, column), typed);
            hints_around(&mut self.client, line);
        });
        self.client.edit((line, column), (line, column + 1), "");
        time
    }

    fn ask(&mut self, method: &str, (line, text): Line<'_>) -> Duration {
        let column = opcode_column(text).unwrap();
        timed(|| assert_ne!(self.client.request_at(method, line, column), Value::Null))
    }

    fn row(&self, measure: &str, time: Duration) {
        let ratio = self.baseline.div_duration_f64(time);
        println!(
            "| {measure} | {} | 1/{ratio:.*} |",
            milliseconds(time),
            usize::from(ratio < 100.0)
        );
    }

    fn memory_row(&mut self, measure: &str) {
        self.client.diagnostics();
        let peak = peak_memory(&self.client);
        let ratio = peak as f64 / self.text.len() as f64;
        println!("| {measure} | {} | {ratio:.1} × file |", megabytes(peak));
    }
}

fn lines_with(text: &str, is_wanted: impl Fn(&str) -> bool) -> Vec<Line<'_>> {
    (0..).zip(text.lines()).filter(|(_, line)| is_wanted(line)).collect()
}

/// A column inside the opcode, if the line is a load or a store.
fn opcode_column(line: &str) -> Option<u32> {
    let load = || line.find(" = load ").filter(|_| line.starts_with("  %")).map(|at| at + 4);
    line.starts_with("  store ").then_some(3).or_else(load).map(|column| column as u32)
}

pub(crate) fn hints_around(client: &mut Client, line: u32) -> Value {
    let top = line.saturating_sub(SCREEN / 2);
    let params = json!({"textDocument": {"uri": URI}, "range": range((top, 0), (top + SCREEN, 0))});
    client.request("textDocument/inlayHint", params)
}
