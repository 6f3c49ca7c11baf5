//! What differs between two versions of a document, found without visiting what they share.

use ir_grammar::{ItemKind, Name};
use rustc_hash::FxHashSet;

use super::{ChunkKey, Document, Slot};

pub(crate) struct Changes {
    pub(crate) removed: Vec<ChunkKey>,
    pub(crate) added: Vec<ChunkKey>,
    /// The names that came, went, moved to another chunk, or mean something else now.
    /// `None` if the parts are divided differently, which may affect any name.
    pub(crate) names: Option<FxHashSet<Name>>,
}

impl Document {
    pub(crate) fn changes_since(&self, old: &Document) -> Changes {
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
            slots.flat_map(|slot| self.changed_names(old, slot)).cloned().collect()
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
    ) -> impl Iterator<Item = &'a Name> {
        let (before, after) = (old.part_of(slot.key), self.part_of(slot.key));
        let names = slot.chunk.entries.iter().filter_map(|entry| entry.name.as_ref());
        names.filter(move |name| match (before.lookup(name), after.lookup(name)) {
            (Some(before), Some(after)) => {
                before.slot.key != after.slot.key
                    || before.text() != after.text() && before.parsed() != after.parsed()
            }
            _ => true,
        })
    }
}
