//! A user's tree, which must stay as it is.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use memssa_toolchain::{Compiled, Error, Options, Trial, Unit, plan};

pub(crate) struct Project {
    pub(crate) root: PathBuf,
    /// Every file and folder as the test has made it.
    contents: BTreeMap<PathBuf, Vec<u8>>,
    /// Outside this repository, whose own Cargo workspace would count.
    _folder: tempfile::TempDir,
}

impl Project {
    /// `$ROOT` in a file stands for the project's folder, whose name is an awkward one.
    pub(crate) fn new(files: &[(&str, &str)]) -> Project {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap().join("my $(projé)");
        for (name, text) in files {
            let path = root.join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text.replace("$ROOT", root.to_str().unwrap())).unwrap();
        }
        Project { contents: contents(&root), root, _folder: folder }
    }

    pub(crate) fn plan_with(&self, name: &str, options: &Options) -> Vec<Result<Unit, Error>> {
        plan(&[self.root.join(name)], options)
    }

    pub(crate) fn plan(&self, name: &str, flags: &[&str]) -> Vec<Result<Unit, Error>> {
        let flags = flags.iter().map(|flag| flag.to_string()).collect();
        self.plan_with(name, &Options { flags, ..Options::default() })
    }

    #[track_caller]
    pub(crate) fn unit(&self, name: &str, flags: &[&str]) -> Result<Unit, Error> {
        let [unit] = self.plan(name, flags).try_into().unwrap();
        unit
    }

    #[track_caller]
    pub(crate) fn compile(&self, name: &str, flags: &[&str]) -> Result<Compiled, Error> {
        self.unit(name, flags)?.compile()
    }

    /// The sources of the units of a folder, from the project's root.
    pub(crate) fn sources(&self, name: &str) -> Vec<String> {
        let units = self.plan(name, &[]).into_iter().map(Result::unwrap);
        let name =
            |unit: Unit| unit.source().strip_prefix(&self.root).unwrap().display().to_string();
        units.map(name).collect()
    }

    /// A trial in which one file has `old` replaced by `new`.
    pub(crate) fn edit(&self, name: &str, old: &str, new: &str) -> Trial {
        let path = self.root.join(name);
        let text = fs::read_to_string(&path).unwrap().replace(old, new);
        Trial { files: vec![(path, text.into())], ..Trial::default() }
    }

    /// Whether the debug information names this file of the project.
    pub(crate) fn is_named_in(&self, name: &str, ir: &str) -> bool {
        let ir = ir.replace(r"\C3\A9", "é");
        let files = ir.lines().filter(|line| line.contains("!DIFile("));
        let mut paths = files.map(|line| {
            let strings = Vec::from_iter(line.split('"'));
            Path::new(strings[3]).join(strings[1])
        });
        paths.any(|path| path.canonicalize().is_ok_and(|it| it == self.root.join(name)))
    }
}

impl Drop for Project {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            assert_eq!(contents(&self.root), self.contents, "the user's tree has changed");
        }
    }
}

fn contents(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let mut found = BTreeMap::new();
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            found.extend(contents(&path));
        }
        found.insert(path.clone(), fs::read(path).unwrap_or_default());
    }
    found
}
