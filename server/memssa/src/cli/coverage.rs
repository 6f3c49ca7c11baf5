//! Which of the user's source has code in the IR. Of the rest, no answer may sound like an all-clear.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use memssa_document::Document;
use memssa_source::{compiled_functions, is_library_file};
use memssa_toolchain::{GenericFunction, Unit, generic_functions};

use super::terminal::shown;

/// How many generic functions a sentence names.
const MOST_NAMES: usize = 3;

#[derive(Default)]
pub(super) struct Coverage {
    /// For each file, by its canonical path, the lines on which a function with code starts.
    starts: BTreeMap<PathBuf, BTreeSet<u32>>,
    /// The files that were named, and of which their unit has no code.
    empty_files: BTreeSet<PathBuf>,
    /// Those of the Rust files that were asked about, with code or without.
    generics: BTreeMap<PathBuf, Vec<GenericFunction>>,
    /// Whether anything that was asked about has code.
    pub(super) has_code: bool,
}

impl Coverage {
    /// `dependencies` are canonical.
    pub(super) fn of(unit: &Unit, module: &Document, dependencies: &[PathBuf]) -> Coverage {
        let starts = function_starts(module);
        let source = dunce::canonicalize(unit.source()).unwrap_or_default();
        let has_own_code = starts.keys().any(|it| !is_library_file(module, &it.to_string_lossy()));
        // A unit's source stands for all of the unit.
        let has_code =
            |file: &PathBuf| if *file == source { has_own_code } else { starts.contains_key(file) };
        let named = unit.named_files();
        let is_whole = named.is_empty() || named.contains(&source);
        let is_asked = |file: &&PathBuf| {
            named.contains(file)
                || is_whole && source.parent().is_some_and(|it| file.starts_with(it))
        };
        let is_rust = |file: &&PathBuf| file.extension().is_some_and(|it| it == "rs");
        let rust_files = dependencies.iter().filter(is_rust).filter(is_asked);
        Coverage {
            empty_files: named.iter().filter(|it| !has_code(it)).cloned().collect(),
            generics: rust_files.map(|file| (file.clone(), generic_functions(file))).collect(),
            has_code: is_whole && has_code(&source) || named.iter().any(has_code),
            starts,
        }
    }

    /// One unit may use a generic function of another.
    pub(super) fn add(&mut self, other: Coverage) {
        for (file, lines) in other.starts {
            self.starts.entry(file).or_default().extend(lines);
        }
        self.empty_files.extend(other.empty_files);
        self.generics.extend(other.generics);
        self.has_code |= other.has_code;
    }

    /// A sentence for each thing that might have had a stuck load, and was not analysed.
    pub(super) fn gaps(&self) -> Vec<String> {
        let generics = self.unused_generics(|_, it| it.may_loop);
        let files = self
            .empty_files
            .iter()
            .filter(|it| generics.is_none() || !self.generics.contains_key(*it));
        let mut gaps = Vec::from_iter(files.map(|file| no_code(&shown(file))));
        gaps.extend(generics);
        if gaps.is_empty() && !self.has_code {
            gaps.push(no_code("The source"));
        }
        gaps
    }

    /// Why a line of a file, which is canonical, was not analysed.
    pub(super) fn gap_at(&self, file: &Path, line: u32) -> Option<String> {
        self.unused_generics(|own, it| own == file && it.lines.contains(&line))
            .or_else(|| Some(no_code(&shown(self.empty_files.get(file)?))))
    }

    /// Why the function of this name was not analysed.
    pub(super) fn gap_named(&self, name: &str) -> Option<String> {
        self.unused_generics(|_, it| name.rsplit("::").next() == Some(&it.name))
    }

    fn unused_generics(
        &self,
        is_wanted: impl Fn(&Path, &GenericFunction) -> bool,
    ) -> Option<String> {
        let mut names = Vec::new();
        for (file, functions) in &self.generics {
            for function in functions.iter().filter(|it| is_wanted(file, it)) {
                let starts = self.starts.get(file);
                if starts.is_none_or(|it| it.range(function.lines.clone()).next().is_none()) {
                    names.push(format!(
                        "`{}` ({}:{})",
                        function.name,
                        shown(file),
                        function.lines.start()
                    ));
                }
            }
        }
        if names.len() > MOST_NAMES + 1 {
            let rest = names.split_off(MOST_NAMES).len();
            names.push(format!("{rest} more"));
        }
        let last = names.pop()?;
        let subject = match names.join(", ") {
            others if others.is_empty() => format!("{last} has no code here, and was"),
            others => format!("{others} and {last} have no code here, and were"),
        };
        Some(format!(
            "{subject} not analysed: a generic, `async` or `#[inline]` function is compiled only \
             where it is used. Name a file that calls it"
        ))
    }
}

fn no_code(subject: &str) -> String {
    format!(
        "{subject} has no code here, and was not analysed: it defines no function, or only \
         templates, generic or inline functions that nothing uses"
    )
}

pub(super) fn has_code(ir: &str, file: &Path) -> bool {
    function_starts(&Document::new(ir.to_owned())).contains_key(file)
}

fn function_starts(module: &Document) -> BTreeMap<PathBuf, BTreeSet<u32>> {
    let mut spelled = BTreeMap::<_, Vec<_>>::new();
    for start in compiled_functions(module) {
        spelled.entry(start.path()).or_default().push(start.line);
    }
    let mut starts = BTreeMap::<_, BTreeSet<_>>::new();
    for (path, lines) in spelled {
        starts.entry(dunce::canonicalize(&path).unwrap_or(path)).or_default().extend(lines);
    }
    starts
}
