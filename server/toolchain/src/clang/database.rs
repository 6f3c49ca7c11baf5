//! A `compile_commands.json`, and the command that it has for a file.

use std::fs;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::flags::{self, Flag, FlagSource};
use super::precompiled;
use crate::installed;
use crate::language::Language;

/// How many `@file`s one command may read. It also ends a circle of them.
const MOST_RESPONSE_FILES: usize = 64;
const LARGEST_RESPONSE_FILE: u64 = 4 << 20;

pub struct Database {
    pub(super) entries: Vec<Entry>,
}

#[derive(Clone, Debug, Deserialize)]
pub(super) struct Entry {
    pub(super) directory: PathBuf,
    /// As the command names it, from `directory`.
    pub(super) file: PathBuf,
    arguments: Option<Vec<String>>,
    command: Option<String>,
}

/// An entry's command, as far as it is of use to clang.
pub(super) struct Command {
    /// The compiler, if it is a clang that is installed. No other program of a database is run.
    pub(super) clang: Option<PathBuf>,
    pub(super) flags: Vec<Flag>,
}

impl Database {
    /// Reads the contents of a database that lies in `folder`.
    pub fn parse(bytes: &[u8], folder: &Path) -> Result<Database, serde_json::Error> {
        let text = String::from_utf8_lossy(bytes);
        let mut entries: Vec<Entry> = serde_json::from_str(text.trim_start_matches('\u{feff}'))?;
        entries.iter_mut().for_each(|entry| entry.directory = folder.join(&entry.directory));
        Ok(Database { entries })
    }

    /// For each entry, the flags that clang would get from it, or why there are none. A flag's words
    /// are joined by spaces.
    pub fn flags(&self) -> impl Iterator<Item = Result<Vec<String>, String>> {
        let spell = |flag: &Flag| Vec::from_iter(flag.words()).join(" ");
        self.entries.iter().map(move |entry| Ok(entry.command()?.flags.iter().map(spell).collect()))
    }
}

impl Entry {
    pub(super) fn source(&self) -> PathBuf {
        self.directory.join(&self.file)
    }

    /// The precompiled header that it makes, if it makes one.
    pub(super) fn precompiled_header(&self) -> Option<PathBuf> {
        // Splitting every command of a large database would take long.
        if self.command.as_ref().is_some_and(|it| !it.contains(".pch") && !it.contains(".gch")) {
            return None;
        }
        let words = self.words()?;
        let output = words.iter().skip_while(|word| *word != "-o").nth(1)?;
        Some(self.directory.join(output)).filter(|it| precompiled::is_output(it))
    }

    fn words(&self) -> Option<Vec<String>> {
        self.arguments.clone().or_else(|| split(self.command.as_ref()?))
    }

    /// An error goes on a sentence that starts with the database's name.
    pub(super) fn command(&self) -> Result<Command, String> {
        let words = self.words().ok_or("has no command for it that can be read. Make it again")?;
        // Launchers such as `ccache` stand before the compiler, and the source may stand after it.
        let before_flags = words.iter().take_while(|word| !word.starts_with(['-', '@']));
        let programs = before_flags.take_while(|word| Language::of(word.as_ref()).is_none());
        let is_msvc = |word: &String| matches!(&*stem(word.as_ref()), "cl" | "clang-cl");
        if programs.clone().any(is_msvc) {
            return Err("has flags for MSVC. Give clang's after `--`".to_owned());
        }
        // What follows is for a shell.
        let is_operator =
            |word: &str| word.trim_start_matches('2').starts_with(['>', '<', '|', '&', ';']);
        let arguments = words[programs.clone().count()..].iter().take_while(|it| !is_operator(it));
        let mut arguments = self.expand_response_files(&Vec::from_iter(arguments.cloned()))?;
        arguments.retain(|word| self.directory.join(word) != self.source());
        let compiler = Path::new(programs.last().map_or("", String::as_str));
        let mut flags = implied_flags(&stem(compiler));
        flags.extend(flags::select(&arguments, FlagSource::Database));
        Ok(Command { clang: self.installed_clang(compiler), flags })
    }

    fn expand_response_files(&self, words: &[String]) -> Result<Vec<String>, String> {
        let (mut expanded, mut files) = (Vec::new(), 0);
        let mut pending = Vec::from_iter(words.iter().rev().cloned());
        while let Some(word) = pending.pop() {
            let Some(name) = word.strip_prefix('@') else {
                expanded.push(word);
                continue;
            };
            files += 1;
            let path = self.directory.join(name);
            let is_small = |it: fs::Metadata| it.is_file() && it.len() <= LARGEST_RESPONSE_FILE;
            let text = (files <= MOST_RESPONSE_FILES && path.metadata().is_ok_and(is_small))
                .then(|| fs::read_to_string(&path).ok());
            // CMake writes this one only during the build. We find the modules ourselves.
            if name.ends_with(".modmap") && !path.exists() {
                continue;
            }
            let inner = text.flatten().and_then(|text| split(&text)).ok_or_else(|| {
                format!(
                    "takes flags from {}, which cannot be read. Build the project once, or give \
                     the flags after `--`",
                    path.display()
                )
            })?;
            pending.extend(inner.into_iter().rev());
        }
        Ok(expanded)
    }

    fn installed_clang(&self, compiler: &Path) -> Option<PathBuf> {
        let name = stem(compiler);
        let version = name.strip_prefix("clang")?.trim_start_matches("++");
        if !version.bytes().all(|byte| byte == b'-' || byte.is_ascii_digit()) {
            return None;
        }
        if compiler.components().count() > 1 {
            return Some(self.directory.join(compiler)).filter(|path| path.is_file());
        }
        let is_on_path = installed::versions(&name).iter().any(|(version, _)| version.is_none());
        is_on_path.then(|| compiler.to_owned())
    }
}

/// Splits as a shell would, and expands nothing.
fn split(command: &str) -> Option<Vec<String>> {
    if cfg!(windows) {
        // There a backslash escapes only a quote.
        return shlex::split(&command.replace('\\', r"\\").replace(r#"\\""#, r#"\""#));
    }
    shlex::split(&command.replace("\r\n", "\n"))
}

/// A program's name without its folder and `.exe`.
fn stem(program: &Path) -> String {
    let name = program.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    name.trim_end_matches(".exe").to_owned()
}

/// What a compiler's name says: `arm-none-eabi-g++-13` compiles C++, for another machine.
fn implied_flags(compiler: &str) -> Vec<Flag> {
    let name = compiler.trim_end_matches(|it: char| it.is_ascii_digit() || matches!(it, '-' | '.'));
    let target = name.rsplit_once('-').filter(|(target, driver)| {
        matches!(*driver, "gcc" | "g++" | "cc" | "c++" | "clang" | "clang++")
            && (target.contains('-') || *target == "avr")
    });
    let target = target.map(|(target, _)| Flag::new(format!("--target={target}")));
    name.ends_with("++").then(|| Flag::new("--driver-mode=g++")).into_iter().chain(target).collect()
}
