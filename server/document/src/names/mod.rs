//! What we call accesses, instructions, values and functions.

mod accesses;
mod functions;
mod instructions;
mod lookup;

pub use self::functions::{find_outside_brackets, global_name, short_name};

pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Cuts out the middle, since compilers tell their names apart by the end: `for.body.i.i23`.
pub(crate) fn shorten(text: &str, longest: usize) -> String {
    let starts: Vec<usize> = text.char_indices().map(|(start, _)| start).collect();
    if starts.len() <= longest {
        return text.to_owned();
    }
    format!("{}…{}", &text[..starts[longest / 2]], &text[starts[starts.len() - longest / 2 + 1]..])
}

const LONGEST_NAME: usize = 60;
