//! Numbers for locations, since the walker asks about the same few over and over.

use std::num::NonZeroU32;

use rustc_hash::FxHashMap;

use crate::alias::Location;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct LocationId(NonZeroU32);

#[derive(Default)]
pub(super) struct Locations {
    ids: FxHashMap<Location, LocationId>,
    /// Comparing with it is far cheaper than hashing.
    last: Option<(Location, LocationId)>,
    count: u32,
}

impl Locations {
    pub(super) fn id(&mut self, location: &Location) -> LocationId {
        if let Some((last, id)) = &self.last
            && last == location
        {
            return *id;
        }
        let id = *self.ids.entry(*location).or_insert_with(|| {
            self.count += 1;
            LocationId(NonZeroU32::MIN.saturating_add(self.count))
        });
        self.last = Some((*location, id));
        id
    }

    /// No location will have an id that it had before.
    pub(super) fn renumber(&mut self) {
        *self = Self { count: self.count, ..Self::default() };
    }
}
