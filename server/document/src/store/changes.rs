//! What differs between two versions of a document, found without visiting what they share.

use ir_grammar::{ItemKind, Name};
use rustc_hash::FxHashSet;

use super::{ChunkKey, Document, Slot};

pub struct Changes {
    pub removed: Vec<ChunkKey>,
    pub added: Vec<ChunkKey>,
    /// `None` if the parts are divided differently, which may affect any name.
    pub names: Option<FxHashSet<(Name, Aspect)>>,
}

/// What can change about a module-level name.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Aspect {
    /// Whether it is defined, which matters to all that use it.
    Existence,
    /// What it is defined as, which matters to the functions that read it.
    Meaning,
    /// Which chunk defines it first, which matters to its other definitions.
    Place,
    /// What its body does, which matters to the callers whose checks have read that.
    Body,
}

impl Document {
    pub fn changes_since(&self, old: &Document) -> Changes {
        let [mut removed, mut added] = old.slots.unshared(&self.slots);
        removed.retain(|slot| !self.holds(slot));
        added.retain(|slot| !old.holds(slot));

        let keys = |slots: &[&Slot]| slots.iter().map(|slot| slot.key).collect();
        let banners = |slots: &[&Slot]| -> Vec<ChunkKey> {
            let is_banner = |slot: &&&Slot| slot.chunk.entries[0].kind == ItemKind::Banner;
            slots.iter().filter(is_banner).map(|slot| slot.key).collect()
        };
        let names = (banners(&removed) == banners(&added)).then(|| {
            let slots = removed.iter().chain(&added);
            slots.flat_map(|slot| self.changed_names(old, slot)).collect()
        });
        Changes { removed: keys(&removed), added: keys(&added), names }
    }

    fn holds(&self, slot: &Slot) -> bool {
        self.slot(slot.key).is_some_and(|own| own.has_same_text(slot))
    }

    fn changed_names<'a>(
        &'a self,
        old: &'a Document,
        slot: &'a Slot,
    ) -> impl Iterator<Item = (Name, Aspect)> {
        let (before, after) = (old.part_of(slot.key), self.part_of(slot.key));
        let names = slot.chunk.entries.iter().filter_map(|entry| entry.name.as_ref());
        names.flat_map(move |name| {
            let both = before.lookup(name).zip(after.lookup(name));
            let means_the_same = both.is_some_and(|(before, after)| {
                before.text() == after.text() || before.parsed() == after.parsed()
            });
            let has_stayed = both.is_some_and(|(before, after)| before.slot.key == after.slot.key);
            let changed = [
                both.is_none().then_some(Aspect::Existence),
                (!means_the_same).then_some(Aspect::Meaning),
                (!has_stayed).then_some(Aspect::Place),
            ];
            changed.into_iter().flatten().map(|aspect| (name.clone(), aspect))
        })
    }
}
