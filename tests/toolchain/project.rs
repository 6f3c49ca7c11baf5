//! A user's tree, which must stay as it is.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use memssa_toolchain::{Compiled, Error, Options, Trial, Unit, plan};

pub(crate) struct Project {
    pub(crate) root: PathBuf,
    /// Every file and folder as the test has made it.
    contents: BTreeMap<PathBuf, Vec<u8>>,
    /// Outside this repository, whose own Cargo workspace would count.
    folder: tempfile::TempDir,
    variables: Vec<(&'static str, &'static str)>,
}

pub(crate) struct Run {
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Project {
    /// `$ROOT` in a file stands for the project's folder, whose name is an awkward one.
    pub(crate) fn new(files: &[(&str, &str)]) -> Project {
        Project::named("my $(projé)", files)
    }

    /// For build tools, which cannot bear such a name.
    pub(crate) fn plain(files: &[(&str, &str)]) -> Project {
        Project::named("project", files)
    }

    fn named(name: &str, files: &[(&str, &str)]) -> Project {
        let folder = tempfile::tempdir().unwrap();
        for own in ["cache", "temporary"] {
            fs::create_dir(folder.path().join(own)).unwrap();
        }
        let root = folder.path().canonicalize().unwrap().join(name);
        for (name, text) in files {
            let path = root.join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text.replace("$ROOT", root.to_str().unwrap())).unwrap();
        }
        Project { contents: contents(&root), root, folder, variables: Vec::new() }
    }

    /// Runs a line of the shell as the user, whose changes to the tree are wanted.
    #[track_caller]
    pub(crate) fn after(mut self, line: &str) -> Project {
        run(self.command("sh").args(["-c", line]), 0);
        self.contents = contents(&self.root);
        self
    }

    pub(crate) fn with_variable(mut self, name: &'static str, value: &'static str) -> Project {
        self.variables.push((name, value));
        self
    }

    pub(crate) fn cache(&self) -> PathBuf {
        self.folder.path().join("cache")
    }

    pub(crate) fn temporary_files(&self) -> usize {
        fs::read_dir(self.folder.path().join("temporary")).unwrap().count()
    }

    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.root).env("MEMSSA_CLANG", "clang-22");
        command
            .env("XDG_CACHE_HOME", self.cache())
            .env("TMPDIR", self.folder.path().join("temporary"));
        command.env_remove("CLICOLOR_FORCE").envs(self.variables.iter().copied());
        command
    }

    pub(crate) fn memssa(&self, line: &str) -> Command {
        let mut command = self.command(env!("CARGO_BIN_EXE_memssa"));
        command.args(line.split(' '));
        command
    }

    #[track_caller]
    pub(crate) fn succeeds(&self, line: &str) -> Run {
        let run = run(&mut self.memssa(line), 0);
        self.assert_untouched();
        run
    }

    /// The report starts with `heading`.
    #[track_caller]
    pub(crate) fn finds(&self, line: &str, heading: &str) -> Run {
        let run = self.succeeds(line);
        assert!(run.stdout.starts_with(heading), "{line}\n{}{}", run.stderr, run.stdout);
        run
    }

    #[track_caller]
    pub(crate) fn refuses(&self, line: &str, status: i32, cause: &str) -> Run {
        let run = run(&mut self.memssa(line), status);
        assert!(
            run.stderr.contains(cause) && run.stdout.is_empty(),
            "{line}\n{}{}",
            run.stderr,
            run.stdout
        );
        run
    }

    /// Those of the report on `name`, from the project's root.
    pub(crate) fn dependencies(&self, name: &str) -> Vec<String> {
        let report = self.succeeds(&format!("loops {name} --trials 0 --format json")).stdout;
        let report: serde_json::Value = serde_json::from_str(&report).unwrap();
        let paths =
            report["dependencies"].as_array().unwrap().iter().map(|it| it.as_str().unwrap());
        paths
            .map(|it| Path::new(it).strip_prefix(&self.root).unwrap().display().to_string())
            .collect()
    }

    fn assert_untouched(&self) {
        assert_eq!(contents(&self.root), self.contents, "the user's tree has changed");
        assert_eq!(self.temporary_files(), 0);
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
            self.assert_untouched();
        }
    }
}

#[track_caller]
fn run(command: &mut Command, status: i32) -> Run {
    let output = command.output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    assert_eq!(output.status.code(), Some(status), "{command:?}\n{stderr}{stdout}");
    Run { stdout, stderr }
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
