//! What only memssa's own crates need. It may change in any release.

use ir_grammar::BlockId;

pub use crate::alias::flaws::describe_flaw;
pub use crate::alias::objects::underlying_object;
pub use crate::cancel::Cancellation;
use crate::cfg::{LoopId, Loops};
pub use crate::explain::cures::Cure;
pub use crate::explain::holds::{Hold, InLoop};
pub use crate::explain::pairs::{Memory, Operand, Pair, Relation, Ruling};
pub use crate::explain::reasons::{Account, Reach, Reason, Types};
pub use crate::explain::standing::Meeting;
pub use crate::explain::{explainer_in, loop_steps_spent, steps_spent};
pub use crate::globals_aa::{Definition, Finding, GlobalsAa, Usage};
pub use crate::motion::editor::type_model;
pub use crate::mssa::clobbers::{clobbers_unless_cancelled, no_clobbers};
pub use crate::semantics::tbaa::{MetadataNode, TbaaTag, TbaaType};
pub use crate::semantics::{Sum, Term};
pub use crate::semantics::{base_and_offset, gep_offsets};
pub use crate::summaries::{Bodies, Opacity, Site, Sketch, Summaries, SummarySource};

/// With those of its inner loops.
pub fn loop_blocks(loops: &Loops, id: LoopId) -> &[BlockId] {
    loops.blocks(id)
}
