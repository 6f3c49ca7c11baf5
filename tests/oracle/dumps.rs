//! `diff` is silent on what `opt` prints, and finds what is planted there.

use serde_json::Value;

use crate::random_program::{self, Style};
use crate::tools::{MEMSSA, Printed, keep, output, run};
use crate::{fixtures, random_flow};

const UNCHANGED: &str = "print<memoryssa><no-ensure-optimized-uses>";
const FAULTS: usize = 1000;

fn opt(module: &str, pipeline: &str) -> Printed {
    run("opt-22", &["-S", &format!("-passes=function({pipeline})")], module)
}

/// None stores to the constant. That is undefined, and a dump alone gets a warning for it.
fn flows(count: u64) -> String {
    let functions: String = (0..count).map(|seed| random_flow::function(seed, true)).collect();
    let lines = functions.split_inclusive('\n').map(|line| match line.contains("load") {
        true => line.to_owned(),
        false => line.replace("@fixed", "@c"),
    });
    lines.collect::<String>() + random_flow::DECLARATIONS
}

/// The differences of a dump, checked against the module in this file or alone.
fn differences(dump: &str, module: Option<&str>) -> Vec<Value> {
    let arguments = [&["diff", "--format", "json", "-"], module.as_slice()].concat();
    let output = output(MEMSSA, &arguments, dump);
    let found: Value = serde_json::from_slice(&output.stdout).unwrap();
    let functions = found["functions"].as_array().unwrap();
    assert_eq!(output.status.code(), Some(i32::from(!functions.is_empty())), "{output:?}");
    assert_eq!(found["compared"], dump.matches(" for function: ").count());
    functions.iter().flat_map(|it| it["differences"].as_array().unwrap().clone()).collect()
}

#[test]
fn a_fresh_dump_of_any_printer_has_no_difference() {
    for module in [flows(100), random_program::module(0..30, Style::Free)] {
        for printer in ["print<memoryssa>", UNCHANGED, "print<memoryssa-walker>"] {
            let Printed { stdout, stderr: dump } = opt(&module, printer);
            keep("fresh-dump.ll", &dump);
            for module in [None, Some(keep("fresh-module.ll", &stdout).as_str())] {
                assert_eq!(differences(&dump, module).first(), None, "{printer} with {module:?}");
            }
        }
    }
}

#[test]
fn a_preserved_dump_has_no_error() {
    let (module, mut notes) = (random_program::module(0..30, Style::Free), 0);
    let unswitch = "loop-mssa(simple-loop-unswitch<nontrivial>)";
    for passes in ["loop-mssa(licm)", "loop-mssa(loop-rotate)", unswitch, "dse", "memcpyopt"] {
        let Printed { stdout, stderr: dump } = opt(&module, &format!("{passes},{UNCHANGED}"));
        keep("preserved-dump.ll", &dump);
        for module in [None, Some(keep("preserved-module.ll", &stdout).as_str())] {
            for difference in differences(&dump, module) {
                assert_eq!(difference["severity"], "note", "{passes}: {difference}");
                notes += 1;
            }
        }
    }
    assert!(notes > 0, "no pass left a trace, so the dumps may be fresh ones");
}

#[test]
fn a_pipeline_is_checked_after_each_pass() {
    let module = fixtures::read("dumps/stale-trivial-phi.ll");
    let diff = |passes| {
        let output = output(MEMSSA, &["diff", "-", "--opt", "opt-22", "--passes", passes], &module);
        (output.status.code(), String::from_utf8(output.stdout).unwrap())
    };
    assert_eq!(diff("memcpyopt,loop-mssa(licm)"), (Some(0), String::new()));
    let (status, text) = diff("memcpyopt,dse,simplifycfg");
    assert_eq!(status, Some(1));
    assert!(text.contains("no phi here") && text.ends_with("after `dse` (pass 2).\n"), "{text}");
    assert_eq!(diff("no-such-pass").0, Some(2));
}

/// Of `; 3 = MemoryDef(2)`, the 3.
fn number(line: &str) -> Option<&str> {
    Some(line.strip_prefix("; ")?.split_once(" = Memory")?.0)
}

fn operand(line: &str) -> &str {
    line.split(['(', ')']).nth(1).unwrap()
}

/// The global or local that a plain load or store names.
fn object(line: &str) -> Option<&str> {
    let address = line.split(", ").find_map(|it| it.strip_prefix("ptr "))?;
    ["@a", "@b", "@c", "%local", "%field"].contains(&address).then_some(address)
}

/// Each fault changes a meaning, whatever may alias. Returns the index of the line to blame.
fn plant(lines: &mut Vec<String>, kind: usize, random: &mut fastrand::Rng) -> Option<usize> {
    let defining = |name: &str| lines.iter().position(|it| number(it) == Some(name));
    let holding =
        |word: &str| Vec::from_iter((0..lines.len()).filter(|&it| lines[it].contains(word)));
    match kind {
        // A load passes the store to its own address.
        0 => {
            let passable = holding("; MemoryUse(").into_iter().filter_map(|it| {
                let def = defining(operand(&lines[it]))?;
                let is_store = lines[def].contains("Def(") && lines[def + 1].contains("store");
                (is_store && object(&lines[def + 1])? == object(&lines[it + 1])?)
                    .then_some((it, def))
            });
            let (load, def) = random.choice(Vec::from_iter(passable))?;
            lines[load] = format!("; MemoryUse({})", operand(&lines[def]));
            Some(load + 1)
        }
        // A Def, or one input of a phi, names any other state.
        1 | 2 => {
            let line =
                random.choice(holding(if kind == 1 { "= MemoryDef(" } else { "= MemoryPhi(" }))?;
            let text = &lines[line];
            let ends = Vec::from_iter(text.match_indices(if kind == 1 { ')' } else { '}' }));
            let end = random.choice(ends)?.0;
            let start = text[..end].rfind(['(', ','])? + 1;
            let names = lines.iter().filter_map(|it| number(it)).chain(["liveOnEntry"]);
            let other =
                random.choice(Vec::from_iter(names.filter(|&it| it != &text[start..end])))?;
            lines[line] = format!("{}{other}{}", &text[..start], &text[end..]);
            Some(if kind == 1 { line + 1 } else { line - 1 })
        }
        // A phi goes, and its users take its first input.
        _ => {
            let line = random.choice(holding("= MemoryPhi("))?;
            let phi = lines.remove(line);
            let (lost, input) = (number(&phi)?, phi.split([',', '}']).nth(1)?);
            for line in lines.iter_mut().filter(|it| it.starts_with("; ")) {
                *line = line.replace(&format!("({lost})"), &format!("({input})"));
                *line = line.replace(&format!(",{lost}}}"), &format!(",{input}}}"));
            }
            Some(line - 1)
        }
    }
}

#[test]
fn every_planted_fault_is_found_at_its_line_and_nothing_else_is() {
    let printed = opt(&flows(2500), "unreachableblockelim,print<memoryssa>");
    let mut random = fastrand::Rng::with_seed(1);
    let (mut dump, mut planted) = (Vec::new(), Vec::new());
    for function in printed.stderr.split_inclusive("\n}\n") {
        let mut lines = Vec::from_iter(function.lines().map(str::to_owned));
        if planted.len() < FAULTS
            && let Some(line) = plant(&mut lines, planted.len() % 4, &mut random)
        {
            planted.push(dump.len() + line + 1);
            dump.extend(lines);
        }
    }
    assert_eq!(planted.len(), FAULTS);
    let dump = dump.join("\n") + "\n";
    let path = keep("planted-dump.ll", &dump);
    for module in [None, Some(keep("planted-module.ll", &printed.stdout).as_str())] {
        let found = differences(&dump, module);
        for (difference, line) in found.iter().zip(&planted) {
            assert_eq!(difference["line"], *line, "{path} with {module:?}: {difference}");
            assert!(
                difference["severity"] != "note" || difference["kind"] == "missing-phi",
                "{difference}"
            );
        }
        assert_eq!(found.len(), FAULTS);
    }
}
