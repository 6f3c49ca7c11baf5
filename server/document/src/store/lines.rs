//! Between byte offsets, which features use, and the lines and columns that people and editors use.

use std::ops::Range;

use super::Document;

/// A line and a column, both counted from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

/// The unit of a column.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Encoding {
    Utf8,
    #[default]
    Utf16,
}

impl Encoding {
    fn width(self, character: char) -> usize {
        match self {
            Encoding::Utf8 => character.len_utf8(),
            Encoding::Utf16 => character.len_utf16(),
        }
    }
}

impl Document {
    /// The number, from 0, of the line that holds `offset`.
    pub fn line_number(&self, offset: usize) -> usize {
        self.slot_at(offset).map_or(0, |(before, slot)| {
            let starts = slot.chunk.line_starts();
            before.newlines + starts.partition_point(|&at| before.bytes + at as usize <= offset)
        })
    }

    /// A line without its line ending, or `None` past the last.
    pub fn line(&self, number: usize) -> Option<Range<usize>> {
        let start = self.line_start(number)?;
        let Some(next) = self.line_start(number + 1) else {
            return Some(start..self.len());
        };
        let has_return = self.text(start..next).ends_with("\r\n");
        Some(start..next - 1 - usize::from(has_return))
    }

    /// The line that holds `offset`, without its line ending.
    pub fn line_at(&self, offset: usize) -> Range<usize> {
        self.line(self.line_number(offset)).unwrap_or(offset..offset)
    }

    pub fn position(&self, offset: usize, encoding: Encoding) -> Position {
        let line = self.line_number(offset);
        let before = self.text(self.line_start(line).unwrap_or(offset)..offset);
        let column: usize = before.chars().map(|character| encoding.width(character)).sum();
        Position { line: line as u32, column: column as u32 }
    }

    /// A position past the end of its line or of the document means that end, and one inside a
    /// character means the character's start.
    pub fn offset(&self, position: Position, encoding: Encoding) -> usize {
        let Some(line) = self.line(position.line as usize) else {
            return self.len();
        };
        let mut column = 0;
        for (offset, character) in self.text(line.clone()).char_indices() {
            column += encoding.width(character);
            if column > position.column as usize {
                return line.start + offset;
            }
        }
        line.end
    }

    fn line_start(&self, number: usize) -> Option<usize> {
        if number == 0 {
            return Some(0);
        }
        let (before, slot) = self.slots.seek(|_, end| end.newlines >= number)?;
        Some(before.bytes + slot.chunk.line_starts()[number - before.newlines - 1] as usize)
    }
}
