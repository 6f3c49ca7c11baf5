//! The new accesses that a pass has copied from old ones: by unrolling, rotating or unswitching a
//! loop, by threading a jump, or to make a load redundant.

use ir_grammar::{Kind, Type, ValueId};
use rustc_hash::FxHashMap;

use super::marks::{DEPTH, hash, name, shape};
use super::{MOST_CANDIDATES, Matching};
use crate::history::version::Version;

impl Matching<'_, '_> {
    pub(super) fn find_copies(&mut self) {
        let key = |version: &Version<'_>, it: ValueId| {
            hash((version.marks[it].operation, version.marks[it].location))
        };
        let mut by_key: FxHashMap<u64, Vec<ValueId>> = FxHashMap::default();
        self.old.accesses().for_each(|it| by_key.entry(key(self.old, it)).or_default().push(it));
        let has_inlined = self.old.accesses().any(|it| {
            let ir = self.old.ir();
            ir.call(it).is_some() && ir.intrinsic(it).is_none() && self.forward[it].is_none()
        });
        let mut turns: FxHashMap<ValueId, usize> = FxHashMap::default();
        for copy in Vec::from_iter(self.new.accesses().filter(|&it| self.backward[it].is_none())) {
            let same_key = by_key.get(&key(self.new, copy)).map_or(&[][..], Vec::as_slice);
            let (fits, is_sure) = match self.new.marks[copy].location {
                Some(_) => (self.fits_by_location(same_key, copy), true),
                // An inlined access may look just like one that was there before.
                None if has_inlined => continue,
                None => self.fits_without_location(same_key, copy),
            };
            let Some(&first) = fits.first() else { continue };
            // A region is copied as a whole, so its equal accesses come in turns.
            let turn = turns.entry(first).or_default();
            let original = fits[*turn % fits.len()];
            *turn += 1;
            self.originals.insert(copy, original);
            self.copies.entry(original).or_default().push(copy);
            if !is_sure || fits.len() > 1 {
                self.unsure.insert(copy);
            }
        }
    }

    fn fits_by_location(&self, candidates: &[ValueId], copy: ValueId) -> Vec<ValueId> {
        let mut fits = Vec::from_iter(candidates.iter().copied().take(4 * MOST_CANDIDATES));
        let has_same_offset = |it| self.old.offset(it) == self.new.offset(copy);
        // A vectorized loop and its scalar remainder are unrolled each for itself.
        let is_vector =
            |version: &Version<'_>, it: ValueId| matches!(version.ir()[it].ty, Type::Vector(_));
        narrow(&mut fits, |it| is_vector(self.old, it) == is_vector(self.new, copy));
        // The accesses of a macro are different ones, though they have one location.
        if fits.len() > 1 {
            fits.retain(|&it| has_same_offset(it));
        }
        narrow(&mut fits, |it| self.feeds_replacement(it, copy));
        narrow(&mut fits, |it| self.is_named_after(it, copy));
        narrow(&mut fits, |it| self.have_same_address(it, copy));
        narrow(&mut fits, |it| self.is_in_block_named_after(it, copy));
        fits
    }

    /// With whether more than their likeness speaks for them.
    fn fits_without_location(&self, candidates: &[ValueId], copy: ValueId) -> (Vec<ValueId>, bool) {
        let address = |version: &Version<'_>, it| {
            version.ir().pointer_operand(it).map(|pointer| shape(version, pointer, DEPTH))
        };
        let wanted = address(self.new, copy);
        let mut fits = Vec::from_iter(candidates.iter().copied().take(16 * MOST_CANDIDATES));
        let is_shown = |it| self.is_named_after(it, copy) || self.feeds_replacement(it, copy);
        fits.retain(|&it| {
            self.old.ir()[it].ty == self.new.ir()[copy].ty
                && (self.is_named_after(it, copy)
                    || self.have_same_address(it, copy)
                    || wanted.is_some() && address(self.old, it) == wanted)
        });
        narrow(&mut fits, is_shown);
        let is_sure = fits.first().is_some_and(|&it| is_shown(it));
        (fits, is_sure)
    }

    /// Whether the users of `old` now have a phi of `copy`.
    fn feeds_replacement(&self, old: ValueId, copy: ValueId) -> bool {
        let ir = self.new.ir();
        let phi = self.replacement(old).filter(|&it| ir[it].kind == Kind::Phi);
        phi.is_some_and(|phi| ir.operands(phi).contains(&copy))
    }

    fn is_named_after(&self, old: ValueId, copy: ValueId) -> bool {
        extends(name(self.old.ir(), old), name(self.new.ir(), copy))
    }

    fn is_in_block_named_after(&self, old: ValueId, copy: ValueId) -> bool {
        let [old, new] = [(self.old, old), (self.new, copy)]
            .map(|(version, it)| version.ir().blocks[version.block(it)].name.text());
        extends(old, new)
    }
}

/// Passes name a copy of `%x` such as `%x.us` or `%x.1`.
fn extends(old: Option<&str>, new: Option<&str>) -> bool {
    let suffix = old.zip(new).and_then(|(old, new)| new.strip_prefix(old)?.strip_prefix('.'));
    suffix.is_some_and(|it| !it.contains('.'))
}

/// Keeps those that pass the test, unless none does.
fn narrow(candidates: &mut Vec<ValueId>, test: impl Fn(ValueId) -> bool) {
    if candidates.len() > 1 && candidates.iter().any(|&it| test(it)) {
        candidates.retain(|&it| test(it));
    }
}
