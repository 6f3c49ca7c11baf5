//! A legal move as a list of steps, and how the steps are carried out.

use ir_grammar::{Attachment, AttachmentKind, BlockId, Kind, ValueId};

use super::editor::derive;
use super::{Editor, Point, shape};

/// Valid only for the function as it was when the move was planned.
#[derive(Clone, Debug)]
pub struct Move {
    pub(super) steps: Vec<Step>,
    pub(super) landmark: Landmark,
}

/// What best explains a move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Landmark {
    /// The header of the loop that is left, the block that branches, or the join.
    Block(BlockId),
    /// The source of a load's value, or what makes a store dead.
    Instruction(ValueId),
}

impl Move {
    pub fn landmark(&self) -> Landmark {
        self.landmark
    }
}

#[derive(Clone, Debug)]
pub(super) enum Step {
    Move(ValueId, Point),
    /// To the preheader of the loop with this header, which is made if it is missing.
    Hoist(ValueId, BlockId),
    Copy(ValueId, Point),
    Remove(ValueId),
    Replace {
        old: ValueId,
        new: ValueId,
    },
    /// `kept` stands for `twin` too, and promises only what both did.
    Merge {
        kept: ValueId,
        twin: ValueId,
    },
    /// The store gets a phi of these values, in `block`.
    JoinValues {
        store: ValueId,
        block: BlockId,
        incoming: Vec<(ValueId, BlockId)>,
    },
    Forget(ValueId, Promises),
}

/// Metadata that a move can make untrue.
#[derive(Clone, Copy, Debug)]
pub(super) enum Promises {
    /// All of it, for it may have held only under a guard.
    All,
    /// Alias scopes, which hold only after their declaration.
    Scopes,
    /// Facts about the loaded value that this other load does not share.
    NotSharedBy(ValueId),
}

impl Editor {
    /// Carries out moves that were planned together.
    pub fn apply<'a>(&mut self, moves: impl IntoIterator<Item = &'a Move>) {
        let steps: Vec<_> = moves.into_iter().flat_map(|planned| &planned.steps).collect();
        let mut headers: Vec<_> = (steps.iter())
            .filter_map(|step| if let Step::Hoist(_, header) = step { Some(*header) } else { None })
            .collect();
        headers.sort_unstable();
        headers.dedup();
        headers.retain(|&header| shape::preheader(self.function(), self.flow(), header).is_none());
        self.add_preheaders(&headers);

        let mut replaced = Vec::new();
        for step in steps {
            match *step {
                Step::Move(instruction, point) => self.move_to(instruction, point),
                Step::Hoist(instruction, header) => {
                    let preheader = self.flow().dominators().immediate_dominator(header);
                    self.move_to(instruction, Point::End(preheader.expect("a loop has an entry")));
                }
                Step::Copy(instruction, point) => _ = self.copy_to(instruction, point),
                Step::Remove(instruction) => self.remove(instruction),
                Step::Replace { old, new } => replaced.push((old, new)),
                Step::Merge { kept, twin } => {
                    self.weaken(kept, twin);
                    replaced.push((twin, kept));
                }
                Step::JoinValues { store, block, ref incoming } => {
                    let model = self.function().source.values[incoming[0].0].name.as_ref();
                    let name = derive(model, "sink");
                    let value = self.join(block, incoming, name, store);
                    self.function_mut().operands_mut(store)[0] = value;
                }
                Step::Forget(instruction, promises) => self.forget(instruction, promises),
            }
        }
        self.replace(&replaced);
        debug_assert_eq!(self.ssa().verify(self.function(), self.flow()), Ok(()));
    }

    fn weaken(&mut self, kept: ValueId, twin: ValueId) {
        let function = self.function_mut();
        let (kind, flags) = (function[twin].kind.clone(), function[twin].flags);
        function.values[kept].flags &= flags;
        if let (Kind::Load(ours), Kind::Load(theirs)) | (Kind::Store(ours), Kind::Store(theirs)) =
            (&mut function.values[kept].kind, kind)
        {
            ours.align = ours.align.min(theirs.align);
        }
        let theirs = function.attachments(twin).to_vec();
        function.retain_attachments(kept, |ours| is_shared(ours, &theirs));
    }

    fn forget(&mut self, instruction: ValueId, promises: Promises) {
        use AttachmentKind::{AliasScope, Align, Debug, NoAlias, NonNull, Other, Range};
        let function = self.function_mut();
        match promises {
            Promises::All => function.retain_attachments(instruction, |it| it.kind == Debug),
            Promises::Scopes => {
                function
                    .retain_attachments(instruction, |it| !matches!(it.kind, AliasScope | NoAlias));
            }
            Promises::NotSharedBy(other) => {
                let theirs = function.attachments(other).to_vec();
                function.retain_attachments(instruction, |ours| {
                    !matches!(ours.kind, Range | NonNull | Align | Other)
                        || is_shared(ours, &theirs)
                });
            }
        }
    }
}

/// A source location promises nothing. Metadata that we do not read is never known to be shared.
fn is_shared(ours: &Attachment, theirs: &[Attachment]) -> bool {
    let is_same = |other: &Attachment| (other.kind, other.node) == (ours.kind, ours.node);
    ours.kind == AttachmentKind::Debug || ours.node.is_some() && theirs.iter().any(is_same)
}
