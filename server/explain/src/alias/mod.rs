//! The question "may these two alias?", with LLVM's answer and ours.
//!
//! `operands` finds what the user means, and `text` and `json` render the answer.

mod json;
mod operands;
#[cfg(test)]
mod tests;
mod text;

use memssa_analysis::alias::Rule;
use memssa_analysis::explain::{Operand, Pair};
use memssa_document::{Document, FunctionView};

pub use self::operands::{AliasError, AliasOperand};
use crate::WhyFormat;

/// The answer, after a line of the function that it is about, counted from 0.
pub fn alias(
    document: &Document,
    operands: &[AliasOperand; 2],
    function: Option<&str>,
    format: WhyFormat,
) -> Result<(usize, String), AliasError> {
    let (function, operands) = operands::resolve(document, operands, function)?;
    let function = function.thorough();
    let pair = Pair::of(&mut function.explainer(), operands).ok_or(AliasError::NoAddress)?;
    let answer = Answer { function: &function, operands, pair };
    let rendered = match format {
        WhyFormat::Text => answer.text().to_string(),
        WhyFormat::Json => answer.json(),
    };
    Ok((document.line_number(function.locate(function.ir().source.name).start), rendered))
}

struct Answer<'a> {
    function: &'a FunctionView<'a>,
    operands: [Operand; 2],
    pair: Pair,
}

/// How LLVM's answer stands against ours, in the words of `why`.
#[derive(Clone, Copy)]
enum Standing {
    Agrees,
    Imprecise,
    GaveUp,
    Unsound,
    Unjudged,
}

impl Answer<'_> {
    fn standing(&self) -> Standing {
        let Pair { llvm, ours, flaw, .. } = self.pair;
        match ours.relation.implies(llvm.relation) {
            _ if self.function.has_errors() => Standing::Unjudged,
            true if ours.relation == llvm.relation => Standing::Agrees,
            true if matches!(llvm.rule, Rule::Limit(_)) => Standing::GaveUp,
            true => Standing::Imprecise,
            false if flaw.is_some() => Standing::Unsound,
            false => Standing::Unjudged,
        }
    }
}
