//! Whether an instruction may run elsewhere, whatever writes its memory. `explain` and `motion` both
//! ask here, so that an answer and a move cannot disagree.

pub(crate) mod refusal;
pub(crate) mod safety;
pub(crate) mod shape;
pub(crate) mod speculation;
