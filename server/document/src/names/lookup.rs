//! The definitions that a user means by a name, as in `--function NAME`.

use ir_grammar::{Identifier, Name};

use super::functions::{segments, short_name};
use crate::demangle::{demangle, demangle_path};
use crate::store::{Document, ItemRef};

const MOST_NEAR_NAMES: usize = 5;
/// On the scale of `strsim::normalized_damerau_levenshtein`: a slip in every third letter.
const LEAST_SIMILARITY: f64 = 0.65;
/// Comparing two names takes the product of their lengths.
const LONGEST_COMPARED: usize = 256;

impl Document {
    /// Whether any part defines a function that `name` selects: its symbol, with or without the
    /// `@`; its demangled name; or the end of its path, such as `Image::brighten` or `brighten`.
    pub fn has_function(&self, name: &str) -> bool {
        self.definitions_named(Some(name)).next().is_some()
    }

    /// The short names of the few functions that are spelled most like `name`.
    pub fn functions_near(&self, name: &str) -> Vec<String> {
        let wanted = short_name(name.trim_start_matches('@')).to_lowercase();
        let wanted = segments(&wanted).last().copied().unwrap_or_default();
        let rate = |short: String| {
            let last = short.rsplit("::").next()?.to_lowercase();
            if last.len().max(wanted.len()) > LONGEST_COMPARED {
                return None;
            }
            let similarity = strsim::normalized_damerau_levenshtein(&last, wanted);
            let is_part = wanted.len() >= 3 && short.to_lowercase().contains(wanted);
            (similarity >= LEAST_SIMILARITY || is_part).then_some((similarity, short))
        };
        let names = self.definitions_in(0..self.len()).filter_map(symbol).map(short_name);
        let mut near = Vec::from_iter(names.filter_map(rate));
        near.sort_by(|a, b| b.0.total_cmp(&a.0).then_with(|| a.1.cmp(&b.1)));
        near.dedup();
        near.into_iter().take(MOST_NEAR_NAMES).map(|(_, name)| name).collect()
    }

    /// `None` means all. The most exact reading that selects anything wins, so `f` is only `@f`
    /// where there is one, and `Map::get(int)` is one overload.
    pub fn definitions_named(&self, wanted: Option<&str>) -> impl Iterator<Item = ItemRef<'_>> {
        let all = self.definitions_in(0..self.len());
        let Some(wanted) = wanted else { return Vec::from_iter(all).into_iter() };
        let all = Vec::from_iter(all);
        let readings = [has_symbol, has_demangled_name, has_path_ending];
        let mut selections = readings
            .iter()
            .map(|is_meant| Vec::from_iter(all.iter().copied().filter(|&it| is_meant(it, wanted))));
        selections.find(|it| !it.is_empty()).unwrap_or_default().into_iter()
    }
}

fn symbol(definition: ItemRef<'_>) -> Option<&str> {
    if let Name::Global(name) = definition.name()? { name.text() } else { None }
}

/// `wanted` is spelled as in the file, or raw as in `opt`'s header.
fn has_symbol(definition: ItemRef<'_>, wanted: &str) -> bool {
    let spelled = Identifier::from_spelling(wanted.strip_prefix('@').unwrap_or(wanted));
    symbol(definition) == Some(wanted) || definition.name() == Some(&Name::Global(spelled))
}

/// Demanglers differ in their spaces.
fn has_demangled_name(definition: ItemRef<'_>, wanted: &str) -> bool {
    let demangled = symbol(definition).and_then(demangle);
    demangled.is_some_and(|name| name.replace(' ', "") == wanted.replace(' ', ""))
}

/// Parameters and generic arguments are left out on both sides.
fn has_path_ending(definition: ItemRef<'_>, wanted: &str) -> bool {
    let (wanted, path) = (segments(wanted), symbol(definition).and_then(demangle_path));
    !wanted.is_empty() && path.is_some_and(|path| segments(&path).ends_with(&wanted))
}

#[cfg(test)]
mod tests {
    use super::*;

    const SYMBOLS: [&str; 6] = [
        "get",
        "_ZN2ns3Map3getEi",
        "_ZN2ns3Map3getEPKc",
        "_ZN5Image8brightenEv",
        "_ZN2lz16Decoder$LT$T$GT$6decode17h0123456789abcdefE",
        "deflate_fast",
    ];

    fn document() -> Document {
        Document::new(
            SYMBOLS.map(|it| format!("define void @{it}() {{\n  ret void\n}}\n")).concat(),
        )
    }

    #[test]
    fn the_most_exact_reading_of_a_name_wins() {
        let document = document();
        for (name, expected) in [
            ("get", &[0][..]),
            ("@_ZN2ns3Map3getEi", &[1]),
            ("ns::Map::get(char const *)", &[2]),
            ("Map::get", &[1, 2]),
            ("brighten", &[3]),
            ("Decoder::decode", &[4]),
            ("lz::Decoder<T>::decode", &[4]),
            ("age::brighten", &[]),
            ("", &[]),
        ] {
            let found = Vec::from_iter(document.definitions_named(Some(name)).filter_map(symbol));
            assert_eq!(found, Vec::from_iter(expected.iter().map(|&it| SYMBOLS[it])), "{name}");
        }
    }

    #[test]
    fn a_miss_has_near_names() {
        let document = document();
        assert_eq!(document.functions_near("Image::brigthen"), ["Image::brighten"]);
        assert_eq!(document.functions_near("Set::get"), ["Map::get", "get"]);
        assert_eq!(document.functions_near("deflate"), ["deflate_fast"]);
        assert_eq!(document.functions_near("zebra"), [""; 0]);
    }
}
