//! What a body may do, with all that it calls.

use ir_grammar::ValueId;

use super::{Base, Touch};
use crate::alias::{ArgumentEscape, Intent, LentArgument, Offsets, ProofBasis};

#[derive(Clone, PartialEq)]
pub(super) struct Summary {
    /// In the order of [`Touch::rank`].
    pub(super) touches: Vec<Touch>,
    /// Where each touch comes from.
    pub(super) sources: Vec<Vec<Source>>,
    pub(super) parameters: Vec<ArgumentEscape>,
    /// The parameters that the result derives from, if it can be nothing else.
    pub(super) returned: Option<Vec<(usize, Offsets)>>,
    pub(super) ground: ProofBasis,
}

impl Summary {
    /// Whether a touch through a loaded pointer may be one of a lent argument.
    pub(super) fn may_reload(&self, loan: LentArgument, touch: &Touch) -> bool {
        // A variadic function loads its further arguments.
        let escape = self.parameters.get(loan.position);
        touch.base == Base::Elsewhere
            && loan.access.contains(touch.access)
            && escape.is_none_or(|it| Intent::of(touch.access).is_allowed_by(it.kept_on_unwinding))
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Source {
    Own(ValueId),
    /// The touch at `position` of the body at `index`.
    Callee {
        index: usize,
        position: usize,
    },
}
