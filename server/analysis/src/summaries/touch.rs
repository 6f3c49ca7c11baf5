//! One thing that a function may do to memory, in terms that its caller understands.

use ir_grammar::{Identifier, MetadataId, ModRef};

use super::types::Types;
use crate::alias::Offsets;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Base {
    Parameter(usize),
    Global(Identifier),
    /// Memory that was allocated during the call.
    Fresh,
    Errno,
    /// Whatever a loaded pointer can reach: any memory but the caller's uncaptured objects.
    Elsewhere,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum TouchKind {
    /// An instruction that is there to see: a load, a store, a `memcpy`.
    Access,
    Free,
    /// An atomic, a fence, a lock or a barrier, at which other threads' writes may become visible.
    Synchronise,
    /// Code that was not read, for the budget was spent.
    PastBudget,
    /// Code that the module does not show.
    Unknown,
}

/// How the function may end, once it has made a touch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Ending {
    Returning,
    /// It can only unwind, stop the program or run for ever, as on the way to a panic.
    Unwinding,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Touch {
    /// Reading or writing, never both.
    pub(crate) access: ModRef,
    pub(crate) act: TouchKind,
    pub(crate) ending: Ending,
    pub(crate) base: Base,
    pub(crate) bytes: Offsets,
    /// A TBAA tag.
    pub(crate) tag: Option<MetadataId>,
}

impl Touch {
    /// Of any bytes and any type, on the way to a return.
    pub(super) fn anywhere(access: ModRef, act: TouchKind, base: Base) -> Self {
        Self { access, act, ending: Ending::Returning, base, bytes: Offsets::ANY, tag: None }
    }

    /// The same touch, through a pointer at `offsets` from `base`.
    pub(super) fn through(&self, base: &Base, offsets: Offsets) -> Self {
        let has_start = matches!(base, Base::Parameter(_) | Base::Global(_));
        let bytes = if has_start { offsets.plus(self.bytes) } else { Offsets::ANY };
        Self { base: base.clone(), bytes, ..*self }
    }

    /// A fixed order, with the writes that tell the most first.
    pub(super) fn rank(&self, types: &Types) -> impl Ord + use<> {
        let Self { access, act, ending, ref base, bytes, tag } = *self;
        (
            access != ModRef::WRITE,
            ending,
            act,
            base.clone(),
            bytes,
            tag.map(|it| (types.fingerprint(it), it)),
        )
    }
}
