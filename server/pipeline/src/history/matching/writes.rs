//! What has become of the accesses that a pass has chosen among, rewritten or merged.

use ir_grammar::{Function, Kind, ValueId};
use memssa_analysis::alias::underlying_object;
use memssa_analysis::semantics::{base_and_offset, fixed_size};
use rustc_hash::FxHashSet;

use super::marks::{DEPTH, hash};
use super::{MOST_CANDIDATES, Matching};

/// The bytes of a load or a store, or of one side of a `memcpy`, `memmove` or `memset`.
#[derive(Clone, Copy)]
struct Bytes {
    base: ValueId,
    start: i128,
    /// `None` if the length is no constant.
    end: Option<i128>,
}

impl Bytes {
    fn written_by(ir: &Function, it: ValueId) -> Option<Bytes> {
        let pointer = match ir[it].kind {
            Kind::Store(_) => ir.pointer_operand(it),
            _ => memory_intrinsic(ir, it).and(ir.call_arguments(it).first().copied()),
        };
        Some(Bytes::at(ir, pointer?, it))
    }

    fn read_by(ir: &Function, it: ValueId) -> Option<Bytes> {
        let pointer = match (&ir[it].kind, memory_intrinsic(ir, it)) {
            (Kind::Load(_), _) => ir.pointer_operand(it),
            (_, Some("memcpy" | "memmove")) => ir.call_arguments(it).get(1).copied(),
            _ => None,
        };
        Some(Bytes::at(ir, pointer?, it))
    }

    fn at(ir: &Function, pointer: ValueId, access: ValueId) -> Bytes {
        let (base, start) = base_and_offset(ir, pointer);
        let end = fixed_size(ir, access).map(|size| i128::from(start) + i128::from(size));
        Bytes { base, start: start.into(), end }
    }

    /// If the bases are one.
    fn covers(self, other: Bytes) -> bool {
        self.start <= other.start
            && self.end.zip(other.end).is_some_and(|(own, other)| other <= own)
    }
}

fn memory_intrinsic(ir: &Function, call: ValueId) -> Option<&str> {
    ir.intrinsic(call).filter(|it| matches!(*it, "memcpy" | "memmove" | "memset"))
}

impl Matching<'_, '_> {
    /// Whether an access that was kept has another size, or a copy another source.
    pub(crate) fn is_rewritten(&self, old: ValueId, new: ValueId) -> bool {
        let (before, after) = (self.old.ir(), self.new.ir());
        if Bytes::written_by(before, old).or(Bytes::read_by(before, old)).is_none() {
            return false;
        }
        let sizes = fixed_size(before, old).zip(fixed_size(after, new));
        let sources = Bytes::read_by(before, old).zip(Bytes::read_by(after, new));
        let has_other_source = |(was, is): (Bytes, Bytes)| {
            let origin = self.backward[underlying_object(after, is.base)];
            let was = underlying_object(before, was.base);
            let is_paired = |it| self.kept(it).is_some();
            matches!(before[was].kind, Kind::Alloca { .. }) && is_paired(was) && origin != Some(was)
        };
        sizes.is_some_and(|(was, is)| was != is)
            || memory_intrinsic(before, old).is_some() && sources.is_some_and(has_other_source)
    }

    /// For the stores whose address is computed in a new way, or whose object became one with another.
    pub(super) fn pair_stores_by_value(&mut self) {
        let groups = self.groups(|version, it| {
            let (ir, marks) = (version.ir(), version.marks[it]);
            let value =
                ir.operands(it).first().filter(|_| matches!(ir[it].kind, Kind::Store(_)))?;
            Some(hash((marks.location, &ir[*value].ty)))
        });
        for [mut old, mut new] in groups {
            old.truncate(MOST_CANDIDATES);
            new.truncate(MOST_CANDIDATES);
            for heir in new {
                let mut fits = old.iter().copied().filter(|&it| {
                    self.forward[it].is_none()
                        && self.have_same_value(it, heir)
                        && self.may_have_same_object(it, heir)
                        && self.is_in_heir_of_block(it, heir)
                });
                let Some(first) = fits.next() else { continue };
                if let Some(rival) = fits.next() {
                    self.unsure.insert(heir);
                    self.passed_over.insert(rival);
                }
                self.pair(first, heir);
            }
        }
    }

    /// Of two writes to one address, the diff may have kept the wrong one. The right one has the
    /// value. If both have it and nothing stands between them, it is most likely the later.
    pub(super) fn settle_twins(&mut self) {
        let ir = self.old.ir();
        for block in ir.blocks.values() {
            let accesses = block.instructions.iter().copied().filter(|&it| self.old.is_access(it));
            let accesses = Vec::from_iter(accesses);
            for (index, &gone) in accesses.iter().enumerate() {
                if self.forward[gone].is_some() || Bytes::written_by(ir, gone).is_none() {
                    continue;
                }
                let above = self.first_kept(accesses[..index].iter().rev());
                let below = self.first_kept(accesses[index + 1..].iter());
                for (twin, heir) in above.into_iter().chain(below) {
                    if self.forward[gone].is_none() && self.is_same_write(gone, heir) {
                        self.choose_between(gone, twin, heir);
                    }
                }
            }
        }
    }

    fn first_kept<'i>(&self, old: impl Iterator<Item = &'i ValueId>) -> Option<(ValueId, ValueId)> {
        old.take(MOST_CANDIDATES).find_map(|&it| Some((it, self.kept(it)?)))
    }

    fn choose_between(&mut self, gone: ValueId, twin: ValueId, heir: ValueId) {
        let is_tie = self.is_same_write(twin, heir);
        if is_tie {
            self.passed_over.extend([gone, twin]);
        }
        if !is_tie || self.old.dominates(twin, gone) {
            self.unpair(twin);
            self.pair(gone, heir);
        }
    }

    fn is_same_write(&self, old: ValueId, new: ValueId) -> bool {
        let (was, is) = (self.old.marks[old], self.new.marks[new]);
        (was.operation, was.location) == (is.operation, is.location)
            && self.have_same_address(old, new)
            && self.have_same_value(old, new)
    }

    /// The first operand of a store, and the destination of a call.
    fn have_same_value(&self, old: ValueId, new: ValueId) -> bool {
        let (before, after) = (self.old.ir(), self.new.ir());
        let values = before.operands(old).first().zip(after.operands(new).first());
        values.is_some_and(|(&old, &new)| {
            before[old].ty == after[new].ty && self.are_alike(old, new, DEPTH)
        })
    }

    fn may_have_same_object(&self, old: ValueId, new: ValueId) -> bool {
        let (before, after) = (self.old.ir(), self.new.ir());
        let bytes = Bytes::written_by(before, old).zip(Bytes::written_by(after, new));
        // Many stores have one constant, so that says less.
        let is_computed = before[before.operands(old)[0]].block.is_some();
        bytes.is_some_and(|(was, is)| {
            let has_gone = |it| before[it].block.is_some() && self.kept(it).is_none();
            let (old, new) =
                (underlying_object(before, was.base), underlying_object(after, is.base));
            has_gone(old) || (is_computed || has_gone(was.base)) && self.are_alike(old, new, DEPTH)
        })
    }

    fn is_in_heir_of_block(&self, old: ValueId, new: ValueId) -> bool {
        let block = &self.old.ir().blocks[self.old.block(old)];
        let mut heirs = block.instructions.iter().rev().filter_map(|&it| self.kept(it));
        heirs.any(|it| self.new.block(it) == self.new.block(new))
    }

    pub(super) fn find_successors(&mut self) {
        let is_changed = |&new: &ValueId| match self.backward[new] {
            Some(old) => self.is_rewritten(old, new) || self.has_new_constant(old, new),
            None => self.origin(new).is_none(),
        };
        let changed =
            Vec::from_iter(self.new.accesses().filter(is_changed).take(16 * MOST_CANDIDATES));
        let gone =
            Vec::from_iter(self.old.accesses().filter(|&it| self.heirs(it).next().is_none()));
        let mut taken = FxHashSet::default();
        // An access that is rewritten by itself is no merger of the dead ones that it overwrites.
        for is_whole in [true, false] {
            for &old in gone.iter().rev() {
                let fits = |&&new: &&ValueId| match is_whole {
                    true => !taken.contains(&new) && self.is_new_form(old, new),
                    false => !taken.contains(&new) && self.has_absorbed(old, new),
                };
                let mut fits = changed.iter().rev().filter(fits).copied();
                let Some(new) = fits.next().filter(|_| self.successor(old).is_none()) else {
                    continue;
                };
                if fits.next().is_some() {
                    self.passed_over.insert(old);
                }
                self.successors.insert(old, new);
                if self.backward[new].is_none() {
                    self.originals.insert(new, old);
                }
                if is_whole && fixed_size(self.old.ir(), old) >= fixed_size(self.new.ir(), new) {
                    taken.insert(new);
                }
            }
        }
    }

    /// As DSE leaves a store into which it has merged a later one.
    fn has_new_constant(&self, old: ValueId, new: ValueId) -> bool {
        stores_integer(self.old.ir(), old)
            && stores_integer(self.new.ir(), new)
            && !self.have_same_value(old, new)
    }

    /// Whether a fresh write has the destination of an old one, or a part of it, or fills what its loop did.
    fn is_new_form(&self, old: ValueId, new: ValueId) -> bool {
        let (before, after) = (self.old.ir(), self.new.ir());
        let bytes = Bytes::written_by(before, old).zip(Bytes::written_by(after, new));
        let Some((was, is)) = bytes.filter(|_| self.backward[new].is_none()) else { return false };
        let is_intrinsic = |ir, it| memory_intrinsic(ir, it).is_some();
        if !self.is_in_heir_of_block(old, new) {
            let objects = (underlying_object(before, was.base), underlying_object(after, is.base));
            return is_intrinsic(after, new)
                && self.old.loop_of(old).is_some_and(|id| self.old.is_in(id, was.base))
                && self.old.marks[old].location == self.new.marks[new].location
                && self.are_alike(objects.0, objects.1, DEPTH);
        }
        self.are_alike(was.base, is.base, DEPTH)
            && ((was.start, was.end) == (is.start, is.end)
                || is_intrinsic(before, old) && is_intrinsic(after, new) && was.covers(is))
    }

    /// Whether a new or changed access has taken over the bytes of an old one.
    fn has_absorbed(&self, old: ValueId, new: ValueId) -> bool {
        let (before, after) = (self.old.ir(), self.new.ir());
        let is_load = matches!(before[old].kind, Kind::Load(_));
        let bytes = if is_load { Bytes::read_by } else { Bytes::written_by };
        let Some((was, is)) = bytes(before, old).zip(bytes(after, new)) else { return false };
        let had_them = |origin| {
            let is_merger = self.has_new_constant(origin, new)
                && stores_integer(before, old)
                && self.old.dominates(origin, old);
            !is_merger
                && bytes(before, origin).is_some_and(|it| it.base == was.base && it.covers(was))
        };
        is.covers(was)
            && !(is_load && after[new].ty == before[old].ty)
            && self.are_alike(was.base, is.base, DEPTH)
            && !self.backward[new].is_some_and(had_them)
            && self.is_in_heir_of_block(old, new)
    }
}

fn stores_integer(ir: &Function, store: ValueId) -> bool {
    matches!(ir[store].kind, Kind::Store(_))
        && matches!(ir[ir.operands(store)[0]].kind, Kind::Integer(_))
}
