//! A function's name as its author would say it: `Image::brighten`, `Vec::push`.
//!
//! The demanglers give text and no tree, so the path is read back from their text.

use ir_grammar::Identifier;

use super::{LONGEST_NAME, shorten};
use crate::demangle::demangle_path;

/// Namespaces by which the C++ libraries tell their versions apart. Nobody writes them.
const INLINE_NAMESPACES: [&str; 4] = ["__cxx11", "__1", "__ndk1", "_V2"];

const LAMBDA: &str = "{lambda}";
const CLOSURE: &str = "{closure}";

/// The short name of a mangled symbol, or else the symbol with its `@`.
pub fn global_name(name: &Identifier) -> String {
    let short = name.text().and_then(demangle_path).map(|path| last_segments(&path));
    short.unwrap_or_else(|| shorten(&format!("@{name}"), LONGEST_NAME))
}

/// The short name of a mangled symbol. Any other name is the author's own already.
pub fn short_name(symbol: &str) -> String {
    demangle_path(symbol).map_or_else(|| symbol.to_owned(), |path| last_segments(&path))
}

/// A function with its type or module. A closure has the function that holds it too.
fn last_segments(path: &str) -> String {
    let segments = segments(path);
    let closures = segments.iter().rev().take_while(|&&it| it == LAMBDA || it == CLOSURE).count();
    let short = segments[segments.len().saturating_sub(2 + closures)..].join("::");
    if short.is_empty() { path.to_owned() } else { short }
}

/// The names along a C++ or Rust path, without generic arguments and parameters.
pub(super) fn segments(path: &str) -> Vec<&str> {
    let mut segments = Vec::new();
    let mut rest = path;
    while !rest.is_empty() {
        if let Some(operator) = operator(rest) {
            // A lambda is called through this operator, which its author never wrote.
            segments.extend((segments.last() != Some(&LAMBDA)).then_some(operator));
            rest = &rest[operator.len()..];
        } else {
            let segment = &rest[..find_outside_brackets(rest, "::").unwrap_or(rest.len())];
            segments.extend(segment_name(segment, rest.len() == path.len()));
        }
        rest = find_outside_brackets(rest, "::").map_or("", |end| &rest[end + 2..]);
    }
    segments
}

fn segment_name(segment: &str, is_first: bool) -> Option<&str> {
    if let Some(inside) = segment.strip_prefix('<').and_then(|it| it.strip_suffix('>')) {
        return match inside.strip_prefix("impl ") {
            Some(inside) => {
                let ty = find_outside_brackets(inside, " for ").map(|at| &inside[at + 5..]);
                type_name(ty.unwrap_or(inside))
            }
            None if is_first => {
                type_name(&inside[..find_outside_brackets(inside, " as ").unwrap_or(inside.len())])
            }
            // The generic arguments of the segment before.
            None => None,
        };
    }
    if segment.starts_with("{lambda") || segment.starts_with("$_") {
        return Some(LAMBDA);
    }
    if segment.starts_with("{{closure") || segment.starts_with("{closure") {
        return Some(CLOSURE);
    }
    // What the compiler made, such as `{vtable(Sink)}`, has no shorter name.
    let end = segment.find(['<', '(', '[', ' ']).filter(|_| !segment.starts_with('{'));
    let name = &segment[..end.unwrap_or(segment.len())];
    (!name.is_empty() && !INLINE_NAMESPACES.contains(&name)).then_some(name)
}

/// What a Rust author calls the type of an `impl`: `Vec` for `&mut alloc::vec::Vec<T>`.
fn type_name(mut ty: &str) -> Option<&str> {
    const PREFIXES: [&str; 5] = ["&", "*const ", "*", "mut ", "dyn "];
    while let Some(rest) = PREFIXES.iter().find_map(|prefix| ty.strip_prefix(prefix)) {
        ty = rest;
    }
    Some(match ty.chars().next()? {
        '[' if find_outside_brackets(&ty[1..], ";").is_some() => "array",
        '[' => "slice",
        '(' => "tuple",
        _ => ty.split(['<', '(', ' ']).next()?.rsplit("::").next().filter(|it| !it.is_empty())?,
    })
}

/// The C++ operator with which `path` starts. Its signs are no brackets.
fn operator(path: &str) -> Option<&str> {
    let signs = path.strip_prefix("operator")?;
    let length = match signs.chars().next()? {
        '(' | '[' if signs[1..].starts_with([')', ']']) => 2,
        // `operator new`, or a conversion.
        ' ' => signs.find(['(', '<']).unwrap_or(signs.len()),
        _ => {
            const WITH_ANGLE: [&str; 5] = ["<=>", "<<=", "<<", "<=", "<"];
            let end = signs.find(|it| !"+-*/%^&|~!=>,".contains(it)).unwrap_or(signs.len());
            WITH_ANGLE.iter().find(|&it| signs.starts_with(it)).map_or(end, |it| it.len())
        }
    };
    (length > 0).then(|| &path[.."operator".len() + length])
}

pub fn find_outside_brackets(text: &str, needle: &str) -> Option<usize> {
    let mut open = Vec::new();
    let bytes = text.as_bytes();
    for (index, &byte) in bytes.iter().enumerate() {
        if open.is_empty() && bytes[index..].starts_with(needle.as_bytes()) {
            return Some(index);
        }
        match (byte, open.last()) {
            (b'(' | b'[' | b'{', _) => open.push(byte),
            (b')' | b']' | b'}', _) => while open.pop() == Some(b'<') {},
            // Within other brackets it may be a comparison, and nothing there is wanted anyway.
            (b'<', None | Some(b'<')) => open.push(byte),
            (b'>', Some(b'<')) if bytes[index - 1] != b'-' => _ = open.pop(),
            _ => {}
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_symbol_is_named_as_its_author_would() {
        for (symbol, expected) in [
            ("deflate", "deflate"),
            ("_ZN5Image8brightenEv", "Image::brighten"),
            ("_ZNSt6vectorIiSaIiEE9push_backEOi", "vector::push_back"),
            ("_ZN2ns4swapIiEEvRT_S2_", "ns::swap"),
            ("_ZNSt7__cxx119to_stringEi", "std::to_string"),
            ("_ZN12_GLOBAL__N_14stepB5cxx11Ev", "step"),
            ("_ZNK1AIiEclEPFviE", "A::operator()"),
            ("_ZNSolsEi", "ostream::operator<<"),
            ("_ZNK3MapltERKS_", "Map::operator<"),
            ("_ZdlPvm", "operator delete"),
            ("_ZN3MapD2Ev", "Map::~Map"),
            ("_ZZN3Map4sortEvENKUliE_clEi", "Map::sort::{lambda}"),
            ("_ZN9operators3addEv", "operators::add"),
            ("_ZN5alloc3vec16Vec$LT$T$C$A$GT$4push17h0123456789abcdefE", "Vec::push"),
        ] {
            assert_eq!(short_name(symbol), expected);
        }
    }

    #[test]
    fn a_rust_method_is_named_by_its_type() {
        for (path, expected) in [
            ("<alloc::vec::Vec<T> as core::ops::Drop>::drop", "Vec::drop"),
            ("<lz::Decoder<fn() -> a::B>>::decode::<u8>", "Decoder::decode"),
            ("core::ptr::drop_in_place<fn() -> a::B>", "ptr::drop_in_place"),
            ("core::slice::<impl [T]>::len", "slice::len"),
            ("a::<impl core::ops::Index<I> for [T; N]>::index", "array::index"),
            ("<&mut lz::Reader as std::io::Read>::read", "Reader::read"),
            ("lz::Decoder::decode::{{closure}}", "Decoder::decode::{closure}"),
        ] {
            assert_eq!(last_segments(path), expected);
        }
    }

    #[test]
    fn only_a_name_that_is_not_mangled_is_cut() {
        let long = "a".repeat(100);
        let name = |symbol: &str| global_name(&Identifier::from_spelling(symbol));
        assert_eq!(name(&format!("_ZN1A100{long}Ev")), format!("A::{long}"));
        assert_eq!(name(&long).chars().count(), LONGEST_NAME);
    }
}
