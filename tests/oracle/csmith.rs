//! Csmith's programs judge writers and moves on what a compiler makes of C.
//!
//! A copy of each module prints the address of every access. A byte's writer, to a load, is the
//! instruction of the load's own activation during which that byte was last written.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt::Write;
use std::process::Command;

use ir_grammar::{Function, Kind, TextModule, Type, ValueId};
use memssa_document::Document;
use memssa_explain::{Depth, Explanation};
use rayon::prelude::*;

use crate::motion::{PASSES, execute, optimize};
use crate::tools::{self, run};

/// A program that has not ended after so many events is left out. Some of Csmith's never end.
const TRACER: &str = r#"
@trace.format = constant [15 x i8] c"%c %d %lu %lu\0A\00"
@trace.left = global i32 200000
declare void @exit(i32)
define void @trace(i32 %event, i32 %line, ptr %address, i64 %bytes) {
  call i32 (ptr, ...) @printf(ptr @trace.format, i32 %event, i32 %line, ptr %address, i64 %bytes)
  %left = atomicrmw sub ptr @trace.left, i32 1 monotonic
  %is_spent = icmp eq i32 %left, 0
  br i1 %is_spent, label %stop, label %return
stop:
  call void @exit(i32 0)
  unreachable
return:
  ret void
}
"#;

/// The program of a seed with its locals in registers, and after `-O2`.
fn modules(seed: usize) -> [String; 2] {
    // Csmith leaves a file where it runs.
    let folder = tempfile::tempdir().unwrap();
    let arguments = format!("--seed {seed} --no-argc --max-funcs 6 --max-array-len-per-dim 5");
    let csmith = Command::new("csmith").args(arguments.split(' ')).current_dir(&folder).output();
    let source = String::from_utf8(csmith.expect("cannot start csmith").stdout).unwrap();
    let clang = "-xc - -w -I/usr/include/csmith -O2 -Xclang -disable-llvm-passes -S -emit-llvm -o-";
    let raw = run("clang-22", &Vec::from_iter(clang.split(' ')), &source).stdout;
    ["function(sroa,simplifycfg,loop-simplify,loop(loop-rotate))", "default<O2>"]
        .map(|passes| run("opt-22", &["-S", &format!("-passes={passes}")], &raw).stdout)
}

/// The event that an instruction prints before it runs, with an address and a size.
fn event(function: &Function, text: &str, instruction: ValueId) -> Option<(u8, String, String)> {
    let spell = |value: ValueId| match &function.source.values[value] {
        source if function.is_constant(value) => text[source.span.range()].to_owned(),
        source => format!("%{}", source.name.as_ref().unwrap()),
    };
    let size = |ty: &Type| function.layout.store_size(ty).unwrap().bytes.to_string();
    let nothing = |event| (event, "null".to_owned(), "0".to_owned());
    let name = function.intrinsic(instruction);
    Some(match (&function[instruction].kind, function.operands(instruction)) {
        (Kind::Load(_), &[pointer]) => (b'L', spell(pointer), size(&function[instruction].ty)),
        (Kind::Store(_), &[value, pointer]) => (b'W', spell(pointer), size(&function[value].ty)),
        (Kind::Call(_), &[pointer, _, bytes, ..])
            if name.is_some_and(|it| it.starts_with("mem")) =>
        {
            (b'W', spell(pointer), spell(bytes))
        }
        (Kind::Call(_), &[object, _]) if name == Some("lifetime.start") => {
            let Kind::Alloca { allocated, .. } = &function[object].kind else { unreachable!() };
            (b'W', spell(object), size(allocated))
        }
        (Kind::Call(_), _) if name.is_none() => nothing(b'W'),
        (Kind::Return, _) => nothing(b'R'),
        _ => return None,
    })
}

fn with_tracing(module: &str) -> String {
    let mut calls = BTreeMap::<usize, String>::new();
    let starts = Vec::from_iter(module.match_indices('\n').map(|(at, _)| at + 1));
    for (text, parsed) in TextModule::new(module).functions() {
        let (function, offset) = (parsed.value, text.as_ptr().addr() - module.as_ptr().addr());
        let entry =
            function.instructions().next().map(|it| (it, (b'E', "null".into(), "0".into())));
        let events =
            function.instructions().filter_map(|it| Some((it, event(&function, text, it)?)));
        for (instruction, (event, address, bytes)) in entry.into_iter().chain(events) {
            let start = offset + function.source.values[instruction].span.start as usize;
            let line = 1 + starts.partition_point(|&it| it <= start);
            let arguments = format!("i32 {event}, i32 {line}, ptr {address}, i64 {bytes}");
            writeln!(calls.entry(line).or_default(), "  call void @trace({arguments})").unwrap();
        }
    }
    let lines = module.lines().zip(1..);
    let lines = lines.map(|(text, line)| calls.remove(&line).unwrap_or_default() + text + "\n");
    String::from_iter(lines) + TRACER
}

/// For the line of each load that ran, the lines of the writers that it saw. 0 is the entry.
/// `None` if the program did not end.
fn observe(module: &str) -> Option<BTreeMap<u64, BTreeSet<u64>>> {
    let output = execute(&with_tracing(module));
    if !output.contains("checksum = ") {
        return None;
    }
    let mut loads = BTreeMap::<_, BTreeSet<_>>::new();
    let mut written_at = HashMap::new();
    // For each activation, the times at which its stores and calls started, and their lines.
    let mut stack: Vec<Vec<(usize, u64)>> = Vec::new();
    for (time, event) in output.lines().filter(|it| !it.starts_with("checksum")).enumerate() {
        let numbers = Vec::from_iter(event[2..].split(' ').map(|it| it.parse::<u64>().unwrap()));
        let (line, bytes) = (numbers[0], numbers[1]..numbers[1] + numbers[2]);
        match &event[..1] {
            "E" => stack.push(Vec::new()),
            "R" => _ = stack.pop(),
            "W" => {
                stack.last_mut().unwrap().push((time, line));
                written_at.extend(bytes.map(|byte| (byte, time)));
            }
            _ => {
                let steps = stack.last().unwrap();
                let writer = |byte| {
                    let time = written_at.get(&byte)?;
                    Some(steps[..steps.partition_point(|(start, _)| start <= time)].last()?.1)
                };
                loads.entry(line).or_default().extend(bytes.map(|byte| writer(byte).unwrap_or(0)));
            }
        }
    }
    Some(loads)
}

/// Returns how many loads were judged, and how many moves. `None` if the program does not end.
fn check(seed: usize) -> Option<[usize; 2]> {
    let mut counts = [0; 2];
    for module in modules(seed) {
        let keep = || tools::keep(&format!("csmith-{seed}.ll"), &module);
        let (loads, document) = (observe(&module)?, Document::new(module.clone()));
        for (&line, seen) in &loads {
            // The rest of `why`'s answer is tried on copies of these vast functions, for minutes.
            let offset = document.nearest_code(document.line(line as usize - 1).unwrap().start);
            let function = document.function_at(offset).unwrap().thorough();
            let (access, explainer) =
                (function.access_at(offset).unwrap(), &mut function.explainer());
            let answer = Explanation::of(&function, explainer, access, Depth::Writers).unwrap();
            let is_listed = |&writer: &u64| match writer as usize {
                0 => answer.reaches_entry,
                line => {
                    answer.writers.iter().any(|it| function.line_of(it.dependence.access) == line)
                }
            };
            assert!(seen.iter().all(is_listed), "{}:{line} saw the lines {seen:?}", keep());
        }
        let moved = optimize(&module, &PASSES);
        assert!(execute(&module) == execute(&moved.stdout), "a move changes {}", keep());
        counts = [counts[0] + loads.len(), counts[1] + moved.stderr.matches(" note: ").count()];
    }
    Some(counts)
}

#[test]
fn no_writer_is_missed_and_no_move_changes_the_checksum() {
    let (wanted, mut tried, mut counts) = (tools::csmith_programs(), 0, Vec::new());
    while counts.len() < wanted {
        let seeds = tried..tried + wanted - counts.len();
        tried = seeds.end;
        assert!(tried < 4 * wanted + 20, "hardly any program ends");
        counts.par_extend(seeds.into_par_iter().filter_map(check));
    }
    let [loads, moves] = [0, 1].map(|index| counts.iter().map(|it| it[index]).sum::<usize>());
    println!("{wanted} programs of {tried} ended: {loads} loads, {moves} moves");
    assert!(loads > 20 * wanted && moves > 5 * wanted);
}
