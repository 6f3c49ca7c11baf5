//! Which unit holds a header or a module. Only the compiler can tell, so it is asked.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::options::HasCode;
use crate::error::Result;
use crate::job::Compiled;
use crate::unit::Unit;

/// How many units that read a file are compiled in search of one that has code of it.
const MOST_HOLDERS: usize = 4;

/// What is known so far, by the units' sources.
#[derive(Default)]
pub(crate) struct Holders {
    files: FxHashMap<PathBuf, Result<FxHashSet<PathBuf>>>,
    compiled: FxHashMap<PathBuf, Result<Arc<Compiled>>>,
}

impl Holders {
    /// The first candidate with code of `file`, which is canonical, or else the first that reads it.
    /// If none does, one that failed might have, and its error is the answer.
    pub(crate) fn choose(
        &mut self,
        file: &Path,
        candidates: impl Iterator<Item = Result<Unit>>,
        has_code: Option<HasCode>,
    ) -> Result<Option<Unit>> {
        let (mut holders, mut failure) = (Vec::new(), None);
        for candidate in candidates {
            match candidate.and_then(|unit| self.examine(unit, file)) {
                Ok(Some((unit, compiled))) => {
                    if has_code.is_none_or(|has_code| has_code(&compiled.ir, file)) {
                        return Ok(Some(Unit { compiled: Some(compiled), ..unit }));
                    }
                    holders.push(Unit { compiled: Some(compiled), ..unit });
                }
                Ok(None) => {}
                Err(error) => _ = failure.get_or_insert(error),
            }
            if holders.len() == MOST_HOLDERS {
                break;
            }
        }
        holders.into_iter().next().map(Ok).or(failure.map(Err)).transpose()
    }

    /// `None` if the unit does not read `file`.
    fn examine(&mut self, unit: Unit, file: &Path) -> Result<Option<(Unit, Arc<Compiled>)>> {
        let mut compile = || {
            let entry = self.compiled.entry(unit.source.clone());
            entry.or_insert_with(|| unit.compile().map(Arc::new)).clone()
        };
        let files = self.files.entry(unit.source.clone()).or_insert_with(|| {
            let files = unit.preprocess().unwrap_or_else(|| Ok(compile()?.dependencies.clone()))?;
            Ok(files.iter().flat_map(dunce::canonicalize).collect())
        });
        if !files.as_ref().map_err(Clone::clone)?.contains(file) {
            return Ok(None);
        }
        let compiled = compile()?;
        Ok(Some((unit, compiled)))
    }
}
