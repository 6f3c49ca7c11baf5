//! A place in a file, as the user names it.

use std::fmt::Display;
use std::num::NonZeroU32;
use std::path::Path;

use ir_grammar::{Identifier, Name};
use memssa_document::FunctionView;
use memssa_document::markup::printable;
use memssa_explain::Question;

use super::input::Input;
use super::{Failure, Status};

/// `FILE:LINE` or `FILE:LINE:COLUMN`.
#[derive(Clone)]
pub(super) struct FileLine {
    pub(super) file: String,
    pub(super) line: NonZeroU32,
    pub(super) column: Option<NonZeroU32>,
}

impl FileLine {
    pub(super) fn parse(text: &str) -> Result<FileLine, &'static str> {
        let place = FileLine::parse_line(text)?;
        Ok(match FileLine::parse_line(&place.file) {
            Ok(outer) => FileLine { column: Some(place.line), ..outer },
            Err(_) => place,
        })
    }

    pub(super) fn parse_line(text: &str) -> Result<FileLine, &'static str> {
        let place = text.rsplit_once(':').and_then(|(file, line)| {
            Some(FileLine { file: file.to_owned(), line: line.parse().ok()?, column: None })
        });
        place.ok_or("expected a file, a colon and a line counted from 1, as in `brighten.ll:35`")
    }

    pub(super) fn in_source(&self) -> Question<'_> {
        Question::Source {
            file: &self.file,
            line: self.line.get(),
            column: self.column.map(NonZeroU32::get),
        }
    }
}

/// `FILE:LINE` or `FILE:@FUNCTION:%VALUE`.
pub(super) struct IrPlace {
    file: String,
    spot: Spot,
}

enum Spot {
    /// Counted from 0.
    Line(usize),
    /// An instruction or a label.
    Name { function: Identifier, local: Identifier },
}

impl IrPlace {
    pub(super) fn parse(text: &str) -> Result<IrPlace, Failure> {
        if let Some((file, names)) = text.rsplit_once(":@")
            && let Some((function, local)) = names.split_once(":%")
        {
            let [function, local] = [function, local].map(Identifier::from_spelling);
            return Ok(IrPlace { file: file.to_owned(), spot: Spot::Name { function, local } });
        }
        let place = FileLine::parse_line(text).map_err(|cause| refusal(text, cause))?;
        Ok(IrPlace { file: place.file, spot: Spot::Line(place.line.get() as usize - 1) })
    }

    pub(super) fn path(&self) -> &Path {
        Path::new(&self.file)
    }

    /// Counted from 0. In a log, it is in the first dump that has the names.
    pub(super) fn line(&self, input: &Input) -> Result<usize, Failure> {
        let (function, local) = match &self.spot {
            Spot::Line(line) => return Ok(*line),
            Spot::Name { function, local } => (function, local),
        };
        let (document, name) = (&input.document, Name::Global(function.clone()));
        let definitions = document.definitions_in(0..document.len());
        let mut named = definitions.filter(|it| it.name() == Some(&name)).peekable();
        if named.peek().is_none() {
            input.require_function(function.text())?;
            return Err(refusal(&input.name, format!("`{name}` is not defined")));
        }
        let offset = named.find_map(|it| offset_of(&FunctionView::transient(it), local));
        let missing =
            || refusal(&input.name, format!("`{name}` has no instruction or label `%{local}`"));
        offset.map(|it| document.line_number(it)).ok_or_else(missing)
    }
}

fn offset_of(function: &FunctionView<'_>, local: &Identifier) -> Option<usize> {
    let ir = function.ir();
    let mut values = ir.instructions().map(|it| &ir.source.values[it]);
    let value = values.find(|it| it.name.as_ref() == Some(local)).map(|it| it.span);
    let label =
        || ir.blocks.ids().find(|&it| ir.blocks[it].name == *local).map(|it| ir.source.labels[it]);
    Some(function.locate(value.or_else(label)?).start)
}

pub(super) fn refusal(place: &str, cause: impl Display) -> Failure {
    Failure::Message(Status::WrongCall, printable(&format!("{place}: error: {cause}")))
}
