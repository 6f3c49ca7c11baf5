//! Callgrind's format, of which cachegrind's is a part.

use memssa_explain::LineCosts;
use rustc_hash::FxHashMap;

const NO_PROFILE: &str = "this is no profile that memssa reads. Name the output of callgrind or \
    cachegrind, a perf.data, or a .profdata";

/// Adds the first event of each line, and returns the instructions and memory accesses of them all.
pub(crate) fn add_callgrind(text: &str, costs: &mut LineCosts) -> Result<[u64; 2], String> {
    let (mut files, mut functions) = (Names::default(), Names::default());
    let (mut events, mut positions) = (Vec::new(), vec!["line"]);
    let (mut home, mut file, mut function) = ("", "", "");
    let (mut line, mut is_call, mut totals) = (0, false, [0u64; 2]);
    for (number, row) in text.lines().enumerate() {
        if let Some(names) = row.strip_prefix("events:") {
            events = names.split_whitespace().collect();
        } else if let Some(names) = row.strip_prefix("positions:") {
            positions = names.split_whitespace().collect();
        } else if row.starts_with(|it: char| it.is_ascii_digit() || "+-*".contains(it))
            && !events.is_empty()
        {
            let malformed = || format!("line {} of the profile is malformed", number + 1);
            let mut words = row.split_whitespace();
            for (&kind, word) in positions.iter().zip(&mut words) {
                if kind == "line" {
                    line = next_line(line, word).ok_or_else(malformed)?;
                }
            }
            // After a call stands all that the callee cost.
            if std::mem::take(&mut is_call) {
                continue;
            }
            for (position, (&event, word)) in events.iter().zip(words).enumerate() {
                let cost = if word == "." { 0 } else { word.parse().map_err(|_| malformed())? };
                if position == 0 {
                    costs.add(function, file, line, cost);
                }
                match event {
                    "Ir" => totals[0] = totals[0].saturating_add(cost),
                    "Dr" | "Dw" => totals[1] = totals[1].saturating_add(cost),
                    _ => {}
                }
            }
        } else if let Some((key, value)) = row.split_once('=') {
            match key {
                "fl" => (home, file) = (files.resolve(value), files.resolve(value)),
                "fi" | "fe" => file = files.resolve(value),
                "fn" => (function, file) = (functions.resolve(value), home),
                "cfi" | "cfl" | "jfi" => _ = files.resolve(value),
                "cfn" | "jfn" => _ = functions.resolve(value),
                "calls" => is_call = true,
                _ => {}
            }
        }
    }
    if events.is_empty() { Err(NO_PROFILE.to_owned()) } else { Ok(totals) }
}

fn next_line(last: u32, word: &str) -> Option<u32> {
    match word.as_bytes()[0] {
        b'*' => Some(last),
        b'+' | b'-' => last.checked_add_signed(word.parse().ok()?),
        _ => word.parse().ok(),
    }
}

/// `(7) name` gives a name a number, and `(7)` stands for it from then on.
#[derive(Default)]
struct Names<'a>(FxHashMap<u32, &'a str>);

impl<'a> Names<'a> {
    fn resolve(&mut self, value: &'a str) -> &'a str {
        let parts = value.strip_prefix('(').and_then(|it| it.split_once(')'));
        match parts.and_then(|(number, name)| Some((number.parse().ok()?, name.trim()))) {
            Some((number, name)) => self.0.entry(number).or_insert(name),
            None => value,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{LineCosts, add_callgrind};

    #[test]
    fn a_call_costs_its_caller_nothing_and_names_and_lines_are_compressed() {
        let text = "positions: instr line\nevents: Ir Dr Dw\nfl=(1) a.c\nfn=(1) f\n0x10 5 10 2 1\n\
                    cfi=(2) b.h\ncfn=(2) g\ncalls=1 0x20 9\n+2 +1 900 90\n+1 * 4\nfi=(2)\n+3 -4 6 1\n";
        let (mut costs, mut expected) = (LineCosts::default(), LineCosts::default());
        assert_eq!(add_callgrind(text, &mut costs), Ok([20, 4]));
        for (file, line, cost) in [("a.c", 5, 10), ("a.c", 6, 4), ("b.h", 2, 6)] {
            expected.add("f", file, line, cost);
        }
        assert_eq!(costs, expected);
    }

    #[test]
    fn other_text_is_refused() {
        let error = |text| add_callgrind(text, &mut LineCosts::default()).unwrap_err();
        assert!(error("int main() {}\n1 2\n").starts_with("this is no profile"));
        assert_eq!(error("events: Ir\n-1 2\n"), "line 2 of the profile is malformed");
    }
}
