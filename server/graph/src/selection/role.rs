//! What one access is to the selected one.

use memssa_analysis::explain::{Certainty, Dependence, Iteration};
use memssa_analysis::mssa::AccessId;
use serde::Serialize;

/// A writer or a reader.
#[derive(Clone, Copy)]
pub(super) struct Relation {
    pub(super) access: AccessId,
    pub(super) certainty: Certainty,
    pub(super) iteration: Iteration,
}

impl From<&Dependence> for Relation {
    fn from(&Dependence { access, certainty, iteration, .. }: &Dependence) -> Relation {
        Relation { access, certainty, iteration }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Role {
    Clobber,
    /// The defining access, or an operand of a phi.
    Defining,
    Writer,
    Reader,
}
