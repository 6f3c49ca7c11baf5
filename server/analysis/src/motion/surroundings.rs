//! What a caller may tell the passes, besides the function.

use crate::cancel::Cancellation;

#[derive(Clone, Debug, Default)]
pub struct Surroundings {
    /// Once it is set, every move that is still to be planned is refused.
    pub cancellation: Cancellation,
}
