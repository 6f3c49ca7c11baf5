//! The `target datalayout` string.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

/// LLVM's address spaces have 24 bits, so this one is free to mark those that stand for a name.
const NAMED_SPACE: u32 = 1 << 31;

/// What stands for `addrspace("name")` in an item, which is read without the module's layout.
pub(crate) fn named_space(name: &str) -> u32 {
    NAMED_SPACE | FxBuildHasher.hash_one(name) as u32
}

pub(crate) fn is_named_space(space: u32) -> bool {
    space & NAMED_SPACE != 0
}

/// The sizes and alignments of a target's scalars.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DataLayout {
    /// Each is a width in bits and an alignment in bytes, sorted by width.
    integers: Vec<(u32, u64)>,
    preferred_integers: Vec<(u32, u64)>,
    floats: Vec<(u32, u64)>,
    vectors: Vec<(u32, u64)>,
    /// Address space 0 comes first, and stands for those not listed.
    pointers: Vec<PointerLayout>,
    /// Each [`named_space`] that the layout defines, with its number.
    named_spaces: Vec<(u32, u32)>,
    pub(crate) is_big_endian: Option<bool>,
    pub(crate) aggregate_align: u64,
    pub(crate) preferred_aggregate_align: u64,
    pub(crate) alloca_space: u32,
    pub(crate) program_space: u32,
    pub(crate) global_space: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct PointerLayout {
    space: u32,
    pub(crate) width: u32,
    pub(crate) index_width: u32,
    pub(crate) align: u64,
}

impl Default for DataLayout {
    fn default() -> Self {
        Self {
            integers: vec![(1, 1), (8, 1), (16, 2), (32, 4), (64, 4)],
            preferred_integers: vec![(64, 8)],
            floats: vec![(16, 2), (32, 4), (64, 8), (128, 16)],
            vectors: vec![(64, 8), (128, 16)],
            pointers: vec![PointerLayout { space: 0, width: 64, index_width: 64, align: 8 }],
            named_spaces: Vec::new(),
            is_big_endian: None,
            aggregate_align: 1,
            preferred_aggregate_align: 8,
            alloca_space: 0,
            program_space: 0,
            global_space: 0,
        }
    }
}

impl DataLayout {
    /// The layout, and the specifications in it that could not be read.
    pub(crate) fn parse(text: &str) -> (Self, Vec<&str>) {
        let mut layout = Self::default();
        let specifications = text.split('-').filter(|specification| !specification.is_empty());
        let unread = specifications.filter(|text| layout.apply(text).is_none()).collect();
        (layout, unread)
    }

    fn apply(&mut self, specification: &str) -> Option<()> {
        let (letter, rest) = specification.split_at_checked(1)?;
        if matches!(letter, "e" | "E") {
            self.is_big_endian = Some(letter == "E");
        }
        if matches!(letter, "e" | "E" | "m" | "n" | "S" | "F" | "s") {
            return Some(());
        }
        let mut fields = rest.split(':');
        // A pointer's flags come before its address space, and its name after.
        let first = fields.next()?.trim_start_matches(['u', 'e']);
        let (first, name) = first.split_once('(').unwrap_or((first, ""));
        let first: u32 = if first.is_empty() { 0 } else { first.parse().ok()? };
        let numbers: Vec<u32> = fields.map(|field| field.parse().ok()).collect::<Option<_>>()?;
        let align = |index: usize| {
            let bytes = u64::from(*numbers.get(index)? / 8).max(1);
            bytes.is_power_of_two().then_some(bytes)
        };
        match letter {
            "i" => {
                set(&mut self.integers, first, align(0)?);
                set(&mut self.preferred_integers, first, align(1).or(align(0))?);
            }
            "f" => set(&mut self.floats, first, align(0)?),
            "v" => set(&mut self.vectors, first, align(0)?),
            "a" => {
                self.aggregate_align = align(0)?;
                self.preferred_aggregate_align = align(1).or(align(0))?;
            }
            "A" => self.alloca_space = first,
            "P" => self.program_space = first,
            "G" => self.global_space = first,
            "p" => {
                let width = *numbers.first()?;
                let index_width = *numbers.get(3).unwrap_or(&width);
                if !(1..=width).contains(&index_width) {
                    return None;
                }
                self.named_spaces.extend(name.strip_suffix(')').map(|it| (named_space(it), first)));
                let pointer = PointerLayout { space: first, width, index_width, align: align(1)? };
                match self.pointers.iter_mut().find(|known| known.space == first) {
                    Some(known) => *known = pointer,
                    None => self.pointers.push(pointer),
                }
            }
            _ => return None,
        }
        Some(())
    }

    /// The number of `space`, which may be a [`named_space`]. `None` if nothing has that name.
    pub(crate) fn space_number(&self, space: u32) -> Option<u32> {
        if !is_named_space(space) {
            return Some(space);
        }
        let letters =
            [("A", self.alloca_space), ("P", self.program_space), ("G", self.global_space)];
        let letters = letters.map(|(letter, number)| (named_space(letter), number));
        letters.iter().chain(&self.named_spaces).find(|it| it.0 == space).map(|it| it.1)
    }

    pub(crate) fn pointer(&self, space: u32) -> PointerLayout {
        let space = self.space_number(space).unwrap_or(0);
        *self.pointers.iter().find(|pointer| pointer.space == space).unwrap_or(&self.pointers[0])
    }

    /// That of the next wider listed integer, or else of the widest.
    pub(crate) fn integer_align(&self, width: u32) -> u64 {
        let wider = self.integers.iter().find(|(listed, _)| *listed >= width);
        wider.or(self.integers.last()).map_or(1, |(_, align)| *align)
    }

    pub(crate) fn preferred_integer_align(&self, width: u32) -> u64 {
        let wider = self.integers.iter().find(|(listed, _)| *listed >= width);
        let Some(&(width, align)) = wider.or(self.integers.last()) else { return 1 };
        self.preferred_integers
            .iter()
            .find(|(listed, _)| *listed == width)
            .map_or(align, |found| found.1)
    }

    pub(crate) fn float_align(&self, width: u32) -> u64 {
        listed_or_natural(&self.floats, width.into())
    }

    pub(crate) fn vector_align(&self, width: u64) -> u64 {
        listed_or_natural(&self.vectors, width)
    }
}

fn set(table: &mut Vec<(u32, u64)>, width: u32, align: u64) {
    match table.binary_search_by_key(&width, |(listed, _)| *listed) {
        Ok(index) => table[index].1 = align,
        Err(index) => table.insert(index, (width, align)),
    }
}

fn listed_or_natural(table: &[(u32, u64)], width: u64) -> u64 {
    let listed = table.iter().find(|(listed, _)| u64::from(*listed) == width);
    listed.map_or_else(|| width.div_ceil(8).next_power_of_two(), |(_, align)| *align)
}
