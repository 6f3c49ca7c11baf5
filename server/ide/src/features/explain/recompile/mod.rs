//! Remedies proved by the compiler: a change is made in a copy of the source, and the loads of the
//! new IR are counted.

mod qualifiers;
mod tally;

use std::path::{Path, PathBuf};

use ir_grammar::GlobalId;
use rayon::prelude::*;
use serde::Serialize;

use self::qualifiers::Qualifier;
pub(crate) use self::tally::Tally;
use super::{Change, Explanation, LoadCopy, Remedy};
use crate::base::function::FunctionView;
use crate::{Document, SourceFrame};

/// The compilations for one answer of `why`.
const MOST_TRIALS: usize = 4;

/// Whatever made the IR in question.
pub trait Compiler: Sync {
    fn read(&self, file: &Path) -> Option<Vec<u8>>;

    /// The IR with further flags, and with other contents in some files.
    fn compile(&self, flags: &[&str], files: Vec<(PathBuf, Vec<u8>)>) -> Result<String, NoIr>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoIr {
    /// The change does not compile, so it is no remedy.
    Rejected,
    /// Nothing was learnt about the change.
    Untried,
}

/// A change that a compiler can try.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Experiment {
    flags: &'static [&'static str],
    /// Each with the function whose declaration gets it.
    qualifiers: Vec<(SourceFrame, Qualifier)>,
}

/// Text to insert into a source file. Lines and columns count from 1, and columns count bytes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub(crate) struct SourceEdit {
    file: String,
    line: u32,
    column: u32,
    /// How many bytes it replaces. The field makes it an edit like those of IR.
    length: u32,
    text: String,
}

pub(crate) struct Recompiled {
    document: Document,
    pub(crate) edits: Vec<SourceEdit>,
}

impl Experiment {
    /// `None` for a change that takes more than a word, or whose place is not known.
    #[deny(clippy::wildcard_enum_match_arm)]
    pub(crate) fn of(function: &FunctionView<'_>, change: &Change) -> Option<Experiment> {
        let own = |qualifier| Some(vec![(function.definition_source()?, qualifier)]);
        let pure = |&callee: &GlobalId| {
            Some((function.callee_source(&function.ir().globals[callee].name)?, Qualifier::Pure))
        };
        let qualifiers = match change {
            Change::Flag(flag) => {
                return Some(Experiment { flags: flag.arguments(), qualifiers: Vec::new() });
            }
            Change::Restrict { parameter } => {
                let keyword = function.restrict_keyword();
                own(Qualifier::Restrict { parameter: parameter.clone(), keyword })
            }
            // clang wants it in the class too.
            Change::RestrictThis { .. } => {
                let places = [Some(function.definition_source()?), function.member_source()];
                Some(places.into_iter().flatten().map(|it| (it, Qualifier::RestrictThis)).collect())
            }
            Change::Pure { callees } => callees.iter().map(pure).collect(),
            Change::RestrictParameters
            | Change::InnerFunction { .. }
            | Change::CopyToLocal { .. }
            | Change::LoadEarly { .. }
            | Change::KeepInLocal { .. }
            | Change::Borrow { .. }
            | Change::RangeFor { .. }
            | Change::Extend { .. }
            | Change::StaticConst { .. }
            | Change::Attributes(_) => None,
        };
        Some(Experiment { flags: &[], qualifiers: qualifiers? })
    }

    pub(crate) fn run(&self, compiler: &dyn Compiler) -> Result<Recompiled, NoIr> {
        let mut paths = Vec::from_iter(self.qualifiers.iter().map(|(it, _)| it.path()));
        paths.sort();
        paths.dedup();
        let (mut files, mut edits) = (Vec::new(), Vec::new());
        for path in paths {
            let mut text = compiler.read(&path).ok_or(NoIr::Untried)?;
            let own = self.qualifiers.iter().filter(|(function, _)| function.path() == path);
            let insertions = own.map(|(function, qualifier)| {
                qualifier.insertion(&text, function.line, function.function.as_deref()?)
            });
            let mut insertions = insertions.collect::<Option<Vec<_>>>().ok_or(NoIr::Untried)?;
            insertions.sort();
            insertions.dedup();
            // From the end, so that the earlier places stay true.
            for (offset, inserted) in insertions.into_iter().rev() {
                edits.push(SourceEdit::new(&path, &text[..offset], &inserted));
                text.splice(offset..offset, inserted.into_bytes());
            }
            files.push((path, text));
        }
        edits.reverse();
        Ok(Recompiled { document: Document::new(compiler.compile(self.flags, files)?), edits })
    }
}

impl SourceEdit {
    fn new(file: &Path, before: &[u8], text: &str) -> SourceEdit {
        let lines = || before.rsplit(|&byte| byte == b'\n');
        SourceEdit {
            file: file.to_string_lossy().into_owned(),
            line: lines().count() as u32,
            column: lines().next().unwrap_or_default().len() as u32 + 1,
            length: 0,
            text: text.to_owned(),
        }
    }
}

/// Tries the first remedies of a load, and drops those that leave it where it is.
pub(super) fn prove(
    function: &FunctionView<'_>,
    explanation: &mut Explanation,
    compiler: &dyn Compiler,
) {
    let is_in_loop = explanation.in_loop.is_some();
    let is_alike = |it: &LoadCopy| if is_in_loop { it.is_stuck() } else { it.in_loop.is_none() };
    let regions = function.census(&mut function.explainer(), is_alike);
    let Some((region, asked)) = regions.iter().find_map(|region| {
        let is_asked = |copy: &LoadCopy| copy.access == explanation.access;
        Some((region, region.loads.iter().position(|it| it.copies.iter().any(is_asked))?))
    }) else {
        return;
    };
    let tally = Tally::of(function, region);
    let experiments = explanation.remedies.iter().enumerate().filter_map(|(position, remedy)| {
        Some((position, Experiment::of(function, &remedy.change)?))
    });
    let outcomes: Vec<_> = Vec::from_iter(experiments.take(MOST_TRIALS))
        .into_par_iter()
        .map(|(position, experiment)| {
            let judge = |it: Recompiled| Ok((tally.gone(&it, &[asked])?, it.edits));
            (position, experiment.run(compiler).and_then(judge))
        })
        .collect();
    for (position, outcome) in outcomes.into_iter().rev() {
        match outcome {
            Ok((gone, edits)) if gone.contains(&asked) => {
                let remedy = &mut explanation.remedies[position];
                let removes = gone.iter().map(|&it| region.loads[it].copies[0].instruction);
                *remedy = Remedy {
                    change: remedy.change.clone(),
                    removes: removes.collect(),
                    guarded: 0,
                    is_tested: true,
                    recompiled: Some(edits),
                };
            }
            Ok(_) | Err(NoIr::Rejected) => _ = explanation.remedies.remove(position),
            Err(NoIr::Untried) => {}
        }
    }
    explanation.remedies.sort_by_key(|it| it.recompiled.is_none());
}
