//! The output formats. All text from the user's file passes through [`Escaped`] on its way in.

pub(super) mod dot;
pub(super) mod html;
mod legend;
mod links;
pub(super) mod page;
mod shapes;
pub(super) mod svg;

use std::fmt::{self, Display};

/// Displays as text in HTML, in SVG and in DOT's HTML-like labels.
struct Escaped<'a>(&'a str);

impl Display for Escaped<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut rest = self.0;
        while let Some(at) = rest.bytes().position(|byte| b"&<>\"".contains(&byte)) {
            out.write_str(&rest[..at])?;
            out.write_str(match rest.as_bytes()[at] {
                b'&' => "&amp;",
                b'<' => "&lt;",
                b'>' => "&gt;",
                _ => "&quot;",
            })?;
            rest = &rest[at + 1..];
        }
        out.write_str(rest)
    }
}

const LIGHT_THEME: &str = include_str!("../page/light.css");

/// Each `--name` of the light theme with its value, for formats whose readers know no variables.
fn palette() -> impl Iterator<Item = (&'static str, &'static str)> {
    let declarations = LIGHT_THEME.lines().filter_map(|line| line.trim().strip_suffix(';'));
    declarations.filter_map(|declaration| declaration.split_once(": "))
}
