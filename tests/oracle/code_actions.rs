//! A code action plans for one instruction alone, which the passes never do. It too keeps what a
//! program does.

use std::collections::BTreeSet;

use memssa_document::Document;

use crate::random_program::{self, Style};
use crate::tools::run;

const BATCH: u64 = 100;
const BATCHES: u64 = 2;

fn execute(module: &str) -> String {
    run("lli-22", &["-O0"], module).stdout
}

/// Makes one move in each function that has any, as a user would by a code action.
fn move_once(module: &str, random: &mut fastrand::Rng, titles: &mut BTreeSet<String>) -> String {
    let document = Document::new(module.to_owned());
    let starts = module.match_indices("\ndefine ").map(|(start, _)| start);
    let mut moved = module.to_owned();
    for start in starts.collect::<Vec<_>>().into_iter().rev() {
        let body = module[start..].split("\n}").next().unwrap();
        let opcodes = [" load ", " store ", " call void @llvm.memcpy", " call void @llvm.memmove"];
        let accesses = opcodes.into_iter().flat_map(|opcode| body.match_indices(opcode));
        let mut offsets: Vec<_> = accesses.map(|(offset, _)| start + offset + 1).collect();
        random.shuffle(&mut offsets);
        let legal = |offset| {
            let mut moves = memssa_optimize::moves(&document, offset);
            random.shuffle(&mut moves);
            moves.into_iter().find_map(|it| Some((it.pass, it.title, it.edits.ok()?)))
        };
        if let Some((pass, title, edits)) = offsets.into_iter().take(8).find_map(legal) {
            titles.insert(format!("{}: {}", pass.name(), title.split(' ').next().unwrap()));
            edits.into_iter().rev().for_each(|(range, text)| moved.replace_range(range, &text));
        }
    }
    moved
}

#[test]
fn single_moves_keep_what_programs_print() {
    let (mut random, mut titles) = (fastrand::Rng::with_seed(0), BTreeSet::new());
    for batch in 0..BATCHES {
        let module = random_program::module(batch * BATCH..(batch + 1) * BATCH, Style::Free);
        let module = run("opt-22", &["-S", "-passes=strip"], &module).stdout;
        let moved =
            (0..4).fold(module.clone(), |text, _| move_once(&text, &mut random, &mut titles));
        run("opt-22", &["-passes=verify", "-disable-output"], &moved);
        assert!(execute(&module) == execute(&moved), "batch {batch}");
    }
    assert!(titles.len() >= 12, "{titles:?}");
}
