//! Why an access depends on what it does: its writers and their reasons, LLVM's standing, tested
//! fixes, and the lines of the user's source.

mod fixes;
mod json;
mod promises;
mod reasons;
mod relations;
mod standing;
#[cfg(test)]
mod tests;
mod text;

use std::fmt;

use memssa_analysis::explain::Explainer;
use memssa_analysis::mssa::{AccessId, Clobber, Mode};

pub use self::fixes::QuickFix;
pub use self::relations::AccessEntry;
pub(crate) use self::text::Length;
use crate::Document;
use crate::base::function::FunctionView;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum WhyFormat {
    Text,
    Json,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum WhyError {
    NoSuchLine,
    NoAccess,
    Phi,
}

impl fmt::Display for WhyError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::NoSuchLine => "the file has no such line",
            Self::NoAccess => "this line has no memory access: name a load, a store or a call",
            Self::Phi => "a MemoryPhi has no address of its own: name a load, a store or a call",
        })
    }
}

impl std::error::Error for WhyError {}

impl Document {
    /// The whole explanation of the first memory instruction on a line, counted from 0.
    pub fn why(&self, line: usize, format: WhyFormat) -> Result<String, WhyError> {
        let line = self.line(line).ok_or(WhyError::NoSuchLine)?;
        let code = self.nearest_code(line.start);
        let function = self.function_at(code).ok_or(WhyError::NoAccess)?;
        let on_line = function.ssa().accesses().find_map(|access| {
            let instruction = function.ssa()[access].instruction()?;
            let range = function.locate(function.ir().source.values[instruction].span);
            (range.start < line.end && line.start < range.end).then_some((access, instruction))
        });
        let (access, instruction) = on_line.ok_or_else(|| match function.access_at(code) {
            Some(_) => WhyError::Phi,
            None => WhyError::NoAccess,
        })?;
        Ok(match format {
            WhyFormat::Text => function.explanation(access, instruction, Length::Whole).to_string(),
            WhyFormat::Json => json::explanation(&function, access),
        })
    }
}

impl FunctionView<'_> {
    pub(crate) fn explainer(&self) -> Explainer<'_> {
        Explainer::new(self.ir(), self.flow(), self.ssa())
    }

    /// The answer that LLVM's passes get: for a Use its operand, and for a Def the walker's.
    fn llvm_answer(&self, access: AccessId) -> Option<Clobber> {
        let mode = if self.ssa()[access].is_use() { Mode::Optimized } else { Mode::Walker };
        self.clobbers(mode).get(access)
    }
}
