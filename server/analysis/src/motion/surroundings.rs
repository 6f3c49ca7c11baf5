//! What a caller may tell the passes, besides the function.
//!
//! Old IR says more in its text than LLVM 22 keeps of it. A move has to leave that text valid too.

use ir_grammar::{Function, ValueId};
use rustc_hash::FxHashMap;

use crate::cancel::Cancellation;
use crate::summaries::SummarySource;

#[derive(Clone, Default)]
pub struct Surroundings<'a> {
    /// Without them, a callee is known by its attributes alone.
    pub summaries: Option<&'a dyn SummarySource>,
    /// Once it is set, every move that is still to be planned is refused.
    pub cancellation: Cancellation,
    /// The type that each instruction spells, by where the instruction starts. One stands for
    /// another only if these are equal, which keeps `i8*` and `i32*` apart.
    pub written_types: FxHashMap<u32, String>,
    /// Then no move may change the address of an access, or make a GEP or a call.
    pub has_typed_pointers: bool,
    /// Each instruction that another names without having it as an operand, with that user.
    pub hidden_uses: Vec<(ValueId, ValueId)>,
}

impl Surroundings<'_> {
    pub(super) fn written_type(&self, function: &Function, instruction: ValueId) -> Option<&str> {
        let start = function.source.values[instruction].span.start;
        self.written_types.get(&start).map(String::as_str)
    }
}
