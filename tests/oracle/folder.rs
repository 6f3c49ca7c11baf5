//! A folder of sources, and `memssa` run in it.

use std::fs;
use std::process::Command;

use serde_json::Value;

use crate::fixtures;
use crate::tools::MEMSSA;

/// A user's folder, outside this repository and its Cargo workspace.
pub(crate) struct Folder {
    pub(crate) root: tempfile::TempDir,
    cache: tempfile::TempDir,
}

pub(crate) struct Run {
    pub(crate) status: i32,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Folder {
    pub(crate) fn new(files: &[(&str, &str)]) -> Folder {
        let [root, cache] = [(); 2].map(|()| tempfile::tempdir().unwrap());
        let folder = Folder { root, cache };
        files.iter().for_each(|(name, text)| folder.write(name, text));
        folder
    }

    pub(crate) fn of_case(name: &str) -> Folder {
        Folder::new(&[(name, &fixtures::read(&format!("source/{name}")))])
    }

    pub(crate) fn write(&self, name: &str, text: &str) {
        let path = self.root.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    pub(crate) fn run(&self, command: &mut Command) -> Run {
        let output = command.current_dir(&self.root).output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(String::from_utf8);
        let status = output.status.code().unwrap();
        Run { status, stdout: stdout.unwrap(), stderr: stderr.unwrap() }
    }

    pub(crate) fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.env("MEMSSA_CLANG", "clang-22").env("XDG_CACHE_HOME", self.cache.path());
        command.env_remove("NO_COLOR").env_remove("CLICOLOR_FORCE").env("TERM", "xterm");
        command
    }

    pub(crate) fn memssa(&self, line: &str) -> Run {
        self.run(self.command(MEMSSA).args(line.split(' ')))
    }

    #[track_caller]
    pub(crate) fn json(&self, line: &str) -> Value {
        let run = self.memssa(&line.replacen(' ', " --format json ", 1));
        assert_eq!(run.status, 0, "{}", run.stderr);
        serde_json::from_str(&run.stdout).unwrap()
    }

    /// Makes a remedy's edits, as an editor would.
    pub(crate) fn follow(&self, remedy: &Value) {
        for edit in remedy["edits"].as_array().unwrap().iter().rev() {
            let [line, column, length] =
                ["line", "column", "length"].map(|it| edit[it].as_u64().unwrap() as usize);
            let file = edit["file"].as_str().unwrap();
            let mut text = fs::read_to_string(file).unwrap();
            let above: usize = text.split_inclusive('\n').take(line - 1).map(str::len).sum();
            let start = above + column - 1;
            text.replace_range(start..start + length, edit["text"].as_str().unwrap());
            fs::write(file, text).unwrap();
        }
    }
}
