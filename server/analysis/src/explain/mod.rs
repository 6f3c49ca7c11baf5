//! What LLVM cannot say: every write that an access may see, how LLVM's answer stands against
//! those, and the promises that would free a load.
//!
//! These answers ask the same alias rules as LLVM's do, without its limits and flaws. None depends
//! on what was asked before it.

mod candidates;
mod fixes;
mod readers;
mod search;
mod standing;
#[cfg(test)]
mod tests;
mod writers;

use ir_grammar::Function;

pub use fixes::{Fix, Freed, Promise};
pub use readers::Readers;
pub use standing::Standing;
pub use writers::{Certainty, Dependence, Iteration, Writers};

use crate::alias::{AliasAnalysis, Options};
use crate::cfg::Flow;
use crate::mssa::{MemorySsa, Translator, Walker};

/// The accesses that one question may visit. LLVM's walker stops at a hundred.
pub const SEARCH_LIMIT: u32 = 250_000;

pub struct Explainer<'a> {
    function: &'a Function,
    flow: &'a Flow,
    ssa: &'a MemorySsa,
    alias: AliasAnalysis<'a>,
    translator: Translator<'a>,
    /// LLVM's walker with its limits lifted. Most functions never need it.
    lifted: Option<Walker<'a>>,
    steps_left: u32,
}

impl<'a> Explainer<'a> {
    pub fn new(function: &'a Function, flow: &'a Flow, ssa: &'a MemorySsa) -> Self {
        Self {
            function,
            flow,
            ssa,
            alias: AliasAnalysis::new(function, flow, Options::OURS),
            translator: Translator::new(function, flow),
            lifted: None,
            steps_left: SEARCH_LIMIT,
        }
    }

    /// The rules behind these answers, for questions about two given instructions.
    pub(crate) fn alias(&mut self) -> &mut AliasAnalysis<'a> {
        &mut self.alias
    }
}
