//! A log of LLVM's passes on some functions.
//!
//! `-print-changed` prints the module twice for every pass on every loop, which takes thirty times as
//! long as compiling. So one compilation numbers the passes, and a second dumps the module only after
//! those that matter. The dumps are put together as `-print-changed` would have written them.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::fs;
use std::path::PathBuf;

use crate::cleanup::Scratch;
use crate::error::{Error, Result};
use crate::job::Compiled;
use crate::process::into_text;
use crate::unit::{Compiler, Trial, Unit};

/// Of all dumps on the disk together.
const MOST_BYTES: usize = 2 << 30;
/// Their numbers have to fit a command line.
const MOST_DUMPS: usize = 4000;

/// A compilation, with each pass that ran in it.
pub struct Schedule {
    pub compiled: Compiled,
    /// The first has the number 1. It is empty if this LLVM does not number them.
    passes: Vec<Pass>,
}

struct Pass {
    name: String,
    /// `[module]`, `(f, g)`, `f` or `loop %x in function f`.
    unit: String,
}

/// What is to be logged.
pub struct Logged<'a> {
    pub symbols: &'a [String],
    /// Whether the passes on the loop with this header, in this function, are of no interest.
    pub is_other_loop: &'a dyn Fn(&str, &str) -> bool,
    /// Before any pass.
    pub module_size: usize,
}

impl Pass {
    fn parse(line: &str) -> Option<Pass> {
        let (name, unit) =
            line.strip_prefix(" Running pass ")?.split_once(' ')?.1.split_once(" on ")?;
        Some(Pass { name: name.to_owned(), unit: unit.to_owned() })
    }

    /// The header of its loop, and the function.
    fn on_loop(&self) -> Option<(&str, &str)> {
        self.unit.strip_prefix("loop %")?.split_once(" in function ")
    }

    fn on_component(&self) -> Option<&str> {
        self.unit.strip_prefix('(')?.strip_suffix(')')
    }

    fn may_change(&self, symbols: &[String]) -> bool {
        let functions = self.on_loop().map(|it| it.1).or(self.on_component()).unwrap_or(&self.unit);
        self.unit == "[module]"
            || functions.split(", ").any(|name| symbols.iter().any(|it| it == name))
    }
}

impl Unit {
    pub fn schedule(&self) -> Result<Schedule> {
        let Ok(compiled) = self.run(&Trial::default(), &["-print-pass-numbers".to_owned()]) else {
            return Ok(Schedule { compiled: self.compile()?, passes: Vec::new() });
        };
        Ok(Schedule {
            passes: compiled.remarks.lines().filter_map(Pass::parse).collect(),
            compiled,
        })
    }

    /// The whole module, after each pass that changes it and that ran on one of the functions.
    pub fn log_passes(&self, schedule: &Schedule, logged: &Logged<'_>) -> Result<String> {
        let log = self.log(schedule, logged)?;
        let Compiler::Cargo(target) = &self.compiler else { return Ok(log) };
        target.restore(&log).map_err(Error::io(&self.source))
    }

    fn log(&self, schedule: &Schedule, logged: &Logged<'_>) -> Result<String> {
        let Schedule { passes, compiled } = schedule;
        let is_own = |it: &Pass| it.may_change(logged.symbols);
        let is_other =
            |it: &Pass| it.on_loop().is_some_and(|it| (logged.is_other_loop)(it.0, it.1));
        // LLVM crashes on `-print-after-pass-number`, so each dump is taken before the next pass. The
        // last pass on other loops has one, or their changes would seem to be the next pass's.
        let pairs = passes.windows(2).zip(2..);
        let wanted = pairs.filter(|(it, _)| is_own(&it[0]) && !it.iter().all(is_other));
        let numbers = Vec::from_iter([1].into_iter().chain(wanted.map(|it| it.1)));
        let bytes = numbers.len() * logged.module_size.max(compiled.ir.len());
        if !passes.is_empty() && numbers.len() <= MOST_DUMPS && bytes <= MOST_BYTES {
            let folder = Scratch::new().map_err(Error::io(&self.source))?;
            // An older LLVM takes only one number.
            if let Some(dumps) = self.dump_before(&numbers, &folder) {
                return join(passes, logged.symbols, &dumps).map_err(Error::io(&self.source));
            }
        }
        let filter = format!("-filter-print-funcs={}", logged.symbols.join(","));
        let options = ["-print-changed".into(), "-print-module-scope".into(), filter];
        let mut log = self.run(&Trial::default(), &options)?.remarks;
        log.drain(..log.find("*** IR ").unwrap_or(log.len()));
        Ok(log)
    }

    /// The file for each number.
    fn dump_before(&self, numbers: &[usize], folder: &Scratch) -> Option<BTreeMap<usize, PathBuf>> {
        let list = Vec::from_iter(numbers.iter().map(usize::to_string)).join(",");
        let options = [
            format!("-print-before-pass-number={list}"),
            format!("-ir-dump-directory={}", folder.path().display()),
            "-print-module-scope".to_owned(),
        ];
        self.run(&Trial::default(), &options).ok()?;
        let files = fs::read_dir(folder.path()).ok()?.flatten();
        let dumps = BTreeMap::from_iter(files.filter_map(|it| {
            Some((it.file_name().to_str()?.split('-').next()?.parse().ok()?, it.path()))
        }));
        dumps.keys().eq(numbers).then_some(dumps)
    }
}

fn join(
    passes: &[Pass],
    symbols: &[String],
    dumps: &BTreeMap<usize, PathBuf>,
) -> std::io::Result<String> {
    // The first line is LLVM's own banner.
    let read = |path| {
        let mut text = into_text(fs::read(path)?);
        text.drain(..text.find('\n').map_or(0, |it| it + 1));
        std::io::Result::Ok(text)
    };
    let mut last = read(&dumps[&1])?;
    let mut log = format!("*** IR Dump At Start ***\n{last}");
    for (pass @ Pass { name, unit }, next) in passes.iter().zip(2..) {
        let banner = format!("*** IR Dump After {name} on {unit}");
        _ = match dumps.get(&next).map(read).transpose()? {
            Some(module) if module == last => {
                writeln!(log, "{banner} omitted because no change ***")
            }
            Some(module) => {
                last = module;
                write!(log, "{banner} ***\n{last}")
            }
            None if pass.may_change(symbols) => writeln!(log, "{banner} ***"),
            // Such a pass may give a callee its attributes.
            None if pass.on_component().is_some() => writeln!(log, "{banner} filtered out ***"),
            None => Ok(()),
        };
    }
    Ok(log)
}
