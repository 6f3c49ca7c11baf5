//! How far the compiling is, on standard error.

use std::env;
use std::io::{self, IsTerminal, Write};

use memssa_document::markup::printable;

/// So many characters of a step's name fit on any terminal's line.
const LONGEST: usize = 60;

#[derive(Clone, Copy)]
pub(super) enum Progress {
    /// On a terminal, each step takes the place of the last.
    InPlace,
    Lines,
    Silent,
}

impl Progress {
    pub(super) fn new(has_many_files: bool) -> Progress {
        if io::stderr().is_terminal() && env::var_os("TERM").is_none_or(|it| it != "dumb") {
            Progress::InPlace
        } else if has_many_files {
            Progress::Lines
        } else {
            Progress::Silent
        }
    }

    pub(super) fn show(self, done: usize, total: usize, step: &str) {
        // There is nowhere to say that standard error is closed.
        _ = match self {
            Progress::InPlace if done < total => {
                write!(io::stderr(), "\r\x1b[K[{done}/{total}] {step:.LONGEST$}")
            }
            Progress::Lines if done > 0 => writeln!(io::stderr(), "[{done}/{total}] {step}"),
            Progress::InPlace | Progress::Lines | Progress::Silent => Ok(()),
        };
    }

    /// Names a step that has no number.
    pub(super) fn step(self, step: &str) {
        let step = printable(step);
        _ = match self {
            Progress::InPlace => write!(io::stderr(), "\r\x1b[K{step:.LONGEST$}"),
            Progress::Lines => writeln!(io::stderr(), "{step}"),
            Progress::Silent => Ok(()),
        };
    }

    /// Makes room for other text.
    pub(super) fn clear(self) {
        if let Progress::InPlace = self {
            _ = write!(io::stderr(), "\r\x1b[K");
        }
    }
}
