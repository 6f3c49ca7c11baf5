//! Whether a writer is there to write the memory of a read, or only may. No move rests on this.

use ir_grammar::{Function, Kind, ModRef, ValueId};
use rustc_hash::FxHashSet;

use super::Explainer;
use super::search::State;
use crate::alias::{Iterations, Location, Overlap, Query};
use crate::semantics::{adds_same_offset, base_and_offset, outputs};
use crate::summaries::Opacity;

impl Explainer<'_> {
    /// Whether the text of `writer`, or of its callee, names the very memory of `read`: by its
    /// address, or by the same access path. The two may be anywhere in the function.
    pub fn writes_same_field(&mut self, writer: ValueId, read: ValueId) -> bool {
        let query = Query::of(self.function, read);
        let Some(location) = query.location else { return false };
        let state = State { query, apart: Iterations::Same.into() };
        if self.certainty(writer, &state).is_some() || self.stores_by_same_path(writer, read) {
            return true;
        }
        if let Some(written) = Location::of(self.function, writer) {
            let overlap = self.alias.alias(&written, &location, Iterations::Same).overlap;
            return !matches!(self.function[writer].kind, Kind::Load(_))
                && matches!(overlap, Overlap::Must | Overlap::Partial);
        }
        self.returns_into(writer, location)
            || self.library_writes(writer, location)
            || self.callee_aims_at(writer, location, ModRef::WRITE)
    }

    pub(super) fn stores_by_same_path(&self, writer: ValueId, read: ValueId) -> bool {
        let function = self.function;
        let pointers = function.pointer_operand(writer).zip(function.pointer_operand(read));
        !matches!(function[writer].kind, Kind::Load(_))
            && pointers.is_some_and(|(written, read)| have_same_path(function, written, read))
    }

    /// Whether the call is of a C library function that leaves its output in the location.
    pub(super) fn library_writes(&self, call: ValueId, location: Location) -> bool {
        let function = self.function;
        let (base, offset) = base_and_offset(function, location.pointer);
        let holds_location = |(pointer, bytes): (ValueId, u64)| {
            let (own_base, start) = base_and_offset(function, pointer);
            (start..start.saturating_add_unsigned(bytes)).contains(&offset)
                && have_same_path(function, own_base, base)
        };
        let is_output = outputs::sets_global(function, call, base)
            || outputs::buffers(function, call).into_iter().any(holds_location);
        // A program may have a `read` of its own.
        is_output
            && (self.summaries_for(call))
                .is_none_or(|it| it.opacity(function, call) == Some(Opacity::Declared))
    }

    pub(super) fn callee_aims_at(
        &mut self,
        call: ValueId,
        location: Location,
        access: ModRef,
    ) -> bool {
        let Some(mut call_query) = self.call_query(call, location, access, Iterations::Same) else {
            return false;
        };
        call_query.sees_unwinding = false;
        let mut touches = call_query.touches.iter();
        touches.any(|it| self.hits(&call_query, it) && self.misses(&call_query, it).is_none())
    }
}

/// Whether the source would spell two pointers alike, as `&s->io->room`, though each may load
/// `s->io` for itself. A phi has the path that all its inputs have.
pub(super) fn have_same_path(function: &Function, first: ValueId, second: ValueId) -> bool {
    const MOST_PAIRS: usize = 128;
    // Each pair is to be so many bytes apart.
    let (mut pending, mut seen) = (vec![(first, second, 0i64)], FxHashSet::default());
    while let Some((first, second, distance)) = pending.pop() {
        let [(first, ahead), (second, behind)] =
            [first, second].map(|it| base_and_offset(function, it));
        let distance = distance.wrapping_add(ahead).wrapping_sub(behind);
        if first == second && distance == 0 || !seen.insert((first, second, distance)) {
            continue;
        }
        let [ours, theirs] = [first, second].map(|it| function.operands(it));
        match (&function[first].kind, &function[second].kind) {
            _ if first == second || seen.len() > MOST_PAIRS => return false,
            (Kind::Phi, _) => pending.extend(ours.iter().map(|&it| (it, second, distance))),
            (_, Kind::Phi) => pending.extend(theirs.iter().map(|&it| (first, it, distance))),
            (Kind::Load(_), Kind::Load(_)) if distance == 0 => {
                pending.push((ours[0], theirs[0], 0))
            }
            _ if adds_same_offset(function, first, second) => {
                pending.push((ours[0], theirs[0], distance));
            }
            _ => return false,
        }
    }
    true
}
