//! The output formats. All text from the user's file passes through [`Escaped`] on its way in.

pub(super) mod dot;
pub(super) mod html;
mod legend;
mod links;
pub(super) mod page;
pub(super) mod svg;

use std::fmt::{self, Display, Write};

/// Displays as text in HTML, in SVG and in DOT's HTML-like labels.
struct Escaped<'a>(&'a str);

impl Display for Escaped<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|character| match character {
            '&' => out.write_str("&amp;"),
            '<' => out.write_str("&lt;"),
            '>' => out.write_str("&gt;"),
            '"' => out.write_str("&quot;"),
            _ => out.write_char(character),
        })
    }
}

const LIGHT_THEME: &str = include_str!("../page/light.css");

/// Each `--name` of the light theme with its value, for formats whose readers know no variables.
fn palette() -> impl Iterator<Item = (&'static str, &'static str)> {
    let declarations = LIGHT_THEME.lines().filter_map(|line| line.trim().strip_suffix(';'));
    declarations.filter_map(|declaration| declaration.split_once(": "))
}
