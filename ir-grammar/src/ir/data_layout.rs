//! The `target datalayout` string.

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
        if matches!(letter, "e" | "E" | "m" | "n" | "S" | "F" | "s") {
            return Some(());
        }
        let mut fields = rest.split(':');
        // A pointer's flags come before its address space, and its name after.
        let first = fields.next()?.trim_start_matches(['u', 'e']).split('(').next()?;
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

    pub(crate) fn pointer(&self, space: u32) -> PointerLayout {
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
