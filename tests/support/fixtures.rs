//! The IR in `tests/fixtures`.
//!
//! A `.twins` file holds scraps, each after a line `;--- RULE`. `«a|b»` makes two modules of one:
//! with `a` the rule decides the instruction `%v`, and with `b` it must not.

use std::fs;
use std::path::{Path, PathBuf};

pub(crate) struct Twins {
    pub(crate) rule: String,
    pub(crate) fires: String,
    pub(crate) twin: String,
}

pub(crate) fn path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/fixtures").join(name)
}

pub(crate) fn read(name: &str) -> String {
    fs::read_to_string(path(name)).unwrap().replace("\r\n", "\n")
}

fn names(folder: &str, extension: &str) -> Vec<String> {
    let entries = fs::read_dir(path(folder)).unwrap().map(|it| it.unwrap().file_name());
    let mut names: Vec<_> = entries.map(|it| format!("{folder}/{}", it.display())).collect();
    names.retain(|name| name.ends_with(extension));
    names.sort();
    names
}

pub(crate) fn twins() -> Vec<Twins> {
    let prelude = read("rules/prelude.ll");
    let all: String = names("rules", ".twins").iter().map(|name| read(name)).collect();
    let scraps = all.split(";--- ").skip(1).map(|scrap| scrap.split_once('\n').unwrap());
    let twins = scraps.map(|(rule, text)| Twins {
        rule: rule.to_owned(),
        fires: choose(text, 0) + &prelude,
        twin: choose(text, 1) + &prelude,
    });
    twins.collect()
}

fn choose(text: &str, side: usize) -> String {
    let runs = text.split(['«', '»']).enumerate();
    runs.map(|(index, run)| if index % 2 == 0 { run } else { run.split('|').nth(side).unwrap() })
        .collect()
}

/// The annotations of every fixture, by default and from the walker, as `print` gives them.
pub(crate) fn transcript(print: impl Fn(&str, bool) -> String) -> String {
    let twins = twins()
        .into_iter()
        .flat_map(|it| [(it.rule.clone(), it.fires), (it.rule + ", twin", it.twin)]);
    let files = [names("cases", ".ll"), names("unsound", ".ll"), names("walker", ".ll")].concat();
    let mut transcript = String::new();
    for (name, module) in twins.chain(files.into_iter().map(|name| (name.clone(), read(&name)))) {
        transcript += &format!("{name}\n");
        for is_walker in [false, true] {
            let printed = print(&module, is_walker);
            let annotations = printed.lines().filter_map(|line| line.strip_prefix("; "));
            let accesses =
                annotations.filter(|it| it.starts_with("MemoryUse(") || it.contains(" = Memory"));
            transcript += &format!("    {}\n", Vec::from_iter(accesses).join("; "));
        }
    }
    transcript
}
