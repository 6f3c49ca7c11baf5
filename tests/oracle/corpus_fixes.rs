//! Every fix that is offered for a real file leaves it valid, for the LLVM that wrote it.
//!
//! `MEMSSA_CORPORA` names the folders, as `PATH` does. `MEMSSA_LOADS` says how many loads of each
//! file are asked about.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::{Path, PathBuf};

use memssa_document::Document;
use rayon::prelude::*;

use crate::tools;

/// Ranges as pairs, so that they can be sorted.
type Fix = Vec<(usize, usize, String)>;

fn files_in(path: &Path) -> Vec<PathBuf> {
    match path.is_dir() {
        true => path.read_dir().unwrap().flat_map(|it| files_in(&it.unwrap().path())).collect(),
        false => Vec::from_iter(path.extension().is_some_and(|it| it == "ll").then(|| path.into())),
    }
}

fn offered_fixes(text: &str, document: &Document, most_loads: usize) -> BTreeSet<Fix> {
    let loads = Vec::from_iter(text.match_indices("= load ").map(|(offset, _)| offset + 2));
    let sample = loads.iter().step_by(loads.len().div_ceil(most_loads).max(1));
    let edit = |(Range { start, end }, new)| (start, end, new);
    let fixes = sample.flat_map(|&offset| memssa_explain::quick_fixes(document, offset));
    fixes.map(|fix| fix.edits.into_iter().map(edit).collect()).collect()
}

/// To verify a large file takes seconds, so fixes that share no line are made together. Two that
/// add an attribute group would give it the same number.
fn batches(fixes: &BTreeSet<Fix>, document: &Document) -> Vec<Fix> {
    const NEW_GROUP: u32 = u32::MAX;
    let mut batches: Vec<(BTreeSet<u32>, Fix)> = Vec::new();
    for fix in fixes {
        let mut claims =
            BTreeSet::from_iter(fix.iter().map(|it| document.line_number(it.0) as u32));
        claims.extend(fix.iter().any(|it| it.2.contains("attributes #")).then_some(NEW_GROUP));
        match batches.iter_mut().find(|(claimed, _)| claimed.is_disjoint(&claims)) {
            Some((claimed, edits)) => {
                claimed.extend(claims);
                edits.extend_from_slice(fix);
            }
            None => batches.push((claims, fix.clone())),
        }
    }
    batches.into_iter().map(|(_, edits)| edits).collect()
}

/// Returns how many fixes opt 22 has judged, and how many LLVM 14.
fn check(path: &Path, most_loads: usize) -> [usize; 2] {
    let text = String::from_utf8_lossy(&std::fs::read(path).unwrap()).into_owned();
    let document = Document::new(text.clone());
    let fixes = offered_fixes(&text, &document, most_loads);
    let judges: [(_, &[_]); 2] =
        [("opt-22", &["-passes=verify", "-disable-output"]), ("llvm-as-14", &["-disable-output"])];
    judges.map(|(judge, arguments)| {
        if fixes.is_empty() || !tools::output(judge, arguments, &text).status.success() {
            return 0;
        }
        for mut edits in batches(&fixes, &document) {
            edits.sort();
            let (mut fixed, mut copied) = (String::new(), 0);
            for (start, end, new) in &edits {
                fixed.extend([&text[copied..*start], new]);
                copied = *end;
            }
            let verdict = tools::output(judge, arguments, &(fixed + &text[copied..]));
            let complaint = String::from_utf8_lossy(&verdict.stderr);
            assert!(verdict.status.success(), "{}: {judge}: {complaint}", path.display());
        }
        fixes.len()
    })
}

#[test]
#[ignore = "`.ci/run motion` runs it, once the corpora are built"]
fn every_offered_fix_is_valid() {
    let folders = std::env::var_os("MEMSSA_CORPORA").expect("MEMSSA_CORPORA names no folders");
    let most_loads = std::env::var("MEMSSA_LOADS").map_or(60, |count| count.parse().unwrap());
    let files = Vec::from_iter(std::env::split_paths(&folders).flat_map(|it| files_in(&it)));
    let counts: Vec<_> = files.par_iter().with_max_len(1).map(|it| check(it, most_loads)).collect();
    let [new, old] = [0, 1].map(|judge| counts.iter().map(|it| it[judge]).sum::<usize>());
    println!("{} files: {new} fixes pass opt-22, and {old} llvm-as-14", files.len());
    assert!(new > 0 && old > 0);
}
