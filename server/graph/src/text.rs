//! Text from the user's file, made to fit a box.

use memssa_document::markup::{Inline, plain};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// The width in a monospace font.
pub(super) fn columns(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { text.width() }
}

/// One line that XML can hold, with each run of blanks as one space.
pub(super) fn one_line(text: &str) -> String {
    let is_blank =
        |it: char| it.is_whitespace() || it.is_control() || matches!(it, '\u{fffe}' | '\u{ffff}');
    let mut line = String::with_capacity(text.len());
    for word in text.split(is_blank).filter(|word| !word.is_empty()) {
        line += if line.is_empty() { "" } else { " " };
        line += word;
    }
    line
}

/// Prose for a row, whose font cannot set code apart.
pub(super) fn unmarked(inlines: Vec<Inline>) -> String {
    let as_text =
        |inline| if let Inline::Code(text) = inline { Inline::Text(text) } else { inline };
    one_line(&plain(inlines.into_iter().map(as_text).collect()))
}

pub(super) fn cut_end(text: &str, most: usize) -> String {
    if columns(text) <= most {
        return text.to_owned();
    }
    let start: String = fitting(text.chars(), most - 1).collect();
    format!("{}…", start.trim_end_matches('…'))
}

/// For names, which compilers tell apart by their ends: `for.body.i.i23`.
pub(super) fn cut_middle(text: &str, most: usize) -> String {
    if columns(text) <= most {
        return text.to_owned();
    }
    let end: Vec<char> = fitting(text.chars().rev(), most / 2).collect();
    fitting(text.chars(), (most - 1) / 2).chain(['…']).chain(end.into_iter().rev()).collect()
}

fn fitting(characters: impl Iterator<Item = char>, most: usize) -> impl Iterator<Item = char> {
    characters.scan(0, move |used, character| {
        *used += character.width().unwrap_or(0);
        (*used <= most).then_some(character)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cuts_count_columns() {
        assert_eq!(cut_end("abcdef", 6), "abcdef");
        assert_eq!(cut_end("abcdefg", 6), "abcde…");
        assert_eq!(cut_end("abcd…fg", 6), "abcd…");
        assert_eq!(cut_end("日本語です", 6), "日本…");
        assert_eq!(cut_middle("for.body.i.i23", 9), "for.….i23");
        assert_eq!(one_line(" a\r\n\t b\0c "), "a b c");
    }
}
