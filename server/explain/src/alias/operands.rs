//! The accesses and pointers that a user means by a line or a name.

use std::fmt;
use std::num::NonZeroUsize;
use std::str::FromStr;

use ir_grammar::{Identifier, ValueId};
use memssa_analysis::explain::Operand;
use memssa_document::{Document, FunctionView, global_name};

use crate::WhyError;
use crate::why::subject_on;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum AliasOperand {
    /// Counted from 0.
    Line(usize),
    Local(Identifier),
    Global(Identifier),
}

impl FromStr for AliasOperand {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.split_at_checked(1) {
            Some(("%", name)) if !name.is_empty() => {
                Ok(Self::Local(Identifier::from_spelling(name)))
            }
            Some(("@", name)) if !name.is_empty() => {
                Ok(Self::Global(Identifier::from_spelling(name)))
            }
            Some(_) | None => match text.parse::<NonZeroUsize>() {
                Ok(line) => Ok(Self::Line(line.get() - 1)),
                Err(_) => Err("expected a line counted from 1, a %value or a @global"),
            },
        }
    }
}

impl fmt::Display for AliasOperand {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Line(line) => write!(out, "line {}", line + 1),
            Self::Local(name) => write!(out, "`%{name}`"),
            Self::Global(name) => write!(out, "`@{name}`"),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum AliasError {
    /// The line, counted from 0, has no access.
    Line(usize, WhyError),
    /// The line is not in the function that was named, or in that of the other line.
    Elsewhere(usize, String),
    NotInFunction(AliasOperand, String),
    NoFunction,
    /// The first two that have both names.
    SeveralFunctions([String; 2]),
    NoPointer(AliasOperand),
    NoAddress,
}

impl AliasError {
    /// The line that is at fault, counted from 0.
    pub fn line(&self) -> Option<usize> {
        if let Self::Line(line, _) | Self::Elsewhere(line, _) = self { Some(*line) } else { None }
    }
}

impl fmt::Display for AliasError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Line(_, error) => error.fmt(out),
            Self::Elsewhere(_, function) => write!(out, "this line is not in `{function}`"),
            Self::NotInFunction(name, function) => write!(out, "`{function}` has no {name}"),
            Self::NoFunction => write!(out, "no function has both of these values"),
            Self::SeveralFunctions([first, second]) => write!(
                out,
                "these values are in `{first}` and in `{second}`; choose a function with \
                 --function, or give a line"
            ),
            Self::NoPointer(name) => write!(out, "{name} is no pointer, and no memory access"),
            Self::NoAddress => write!(
                out,
                "a call or a fence has no one address. A call can be compared with the line of a \
                 load or a store; `memssa why` explains the rest"
            ),
        }
    }
}

impl std::error::Error for AliasError {}

pub(super) fn resolve<'a>(
    document: &'a Document,
    operands: &[AliasOperand; 2],
    function: Option<&str>,
) -> Result<(FunctionView<'a>, [Operand; 2]), AliasError> {
    let line = operands.iter().find_map(|operand| match operand {
        AliasOperand::Line(line) => Some(*line),
        AliasOperand::Local(_) | AliasOperand::Global(_) => None,
    });
    let function = match line {
        Some(line) => function_of_line(document, line, function)?,
        None => function_with(document, operands, function)?,
    };
    let [first, second] = operands.each_ref().map(|it| operand(&function, it));
    Ok((function, [first?, second?]))
}

fn function_of_line<'a>(
    document: &'a Document,
    line: usize,
    name: Option<&str>,
) -> Result<FunctionView<'a>, AliasError> {
    let (function, _) = subject_on(document, line).map_err(|it| AliasError::Line(line, it))?;
    let is_named =
        |name| document.definitions_named(Some(name)).any(|it| it.range() == function.item.range());
    match name {
        Some(name) if !is_named(name) => Err(AliasError::Elsewhere(line, name.to_owned())),
        Some(_) | None => Ok(function),
    }
}

fn function_with<'a>(
    document: &'a Document,
    operands: &[AliasOperand; 2],
    name: Option<&str>,
) -> Result<FunctionView<'a>, AliasError> {
    let definitions = Vec::from_iter(document.definitions_named(name));
    if let [only] = definitions[..] {
        return Ok(FunctionView::new(only));
    }
    let functions = definitions.into_iter().map(FunctionView::transient);
    let mut found =
        functions.filter(|function| operands.iter().all(|it| value(function, it).is_some()));
    match (found.next(), found.next()) {
        (None, _) => Err(AliasError::NoFunction),
        (Some(only), None) => Ok(only),
        (Some(first), Some(second)) => {
            Err(AliasError::SeveralFunctions([first, second].map(|it| name_of(&it))))
        }
    }
}

fn operand(function: &FunctionView<'_>, wanted: &AliasOperand) -> Result<Operand, AliasError> {
    if let &AliasOperand::Line(line) = wanted {
        let refuse = |error| AliasError::Line(line, error);
        let (own, access) = subject_on(function.item.document, line).map_err(refuse)?;
        if own.item.range() != function.item.range() {
            return Err(AliasError::Elsewhere(line, name_of(function)));
        }
        return own.ssa()[access].instruction().map(Operand::Access).ok_or(refuse(WhyError::Phi));
    }
    match value(function, wanted) {
        Some(value) if function.ir()[value].ty.is_pointer() => Ok(Operand::Pointer(value)),
        Some(value) if function.ssa().access(value).is_some() => Ok(Operand::Access(value)),
        Some(_) => Err(AliasError::NoPointer(wanted.clone())),
        None => Err(AliasError::NotInFunction(wanted.clone(), name_of(function))),
    }
}

fn value(function: &FunctionView<'_>, wanted: &AliasOperand) -> Option<ValueId> {
    let ir = function.ir();
    ir.values.ids().find(|&value| match (wanted, ir.global(value)) {
        (AliasOperand::Local(name), None) => ir.source.values[value].name.as_ref() == Some(name),
        (AliasOperand::Global(name), Some(global)) => global.name == *name,
        (AliasOperand::Line(_) | AliasOperand::Local(_) | AliasOperand::Global(_), _) => false,
    })
}

fn name_of(function: &FunctionView<'_>) -> String {
    function.ir().name.as_ref().map(global_name).unwrap_or_default()
}
