//! A legal move as a list of steps, and how the steps are carried out.

use ir_grammar::{Attachment, AttachmentKind, BlockId, Kind, ValueId};

use super::editor::derive;
use super::new_instruction::{NewInstruction, Operand};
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
    Copy(ValueId, Point),
    Remove(ValueId),
    Replace {
        old: ValueId,
        new: Operand,
    },
    /// If it has a result, that is named after its model's, with this suffix. The model must not
    /// be removed yet.
    Insert {
        new: NewInstruction,
        model: ValueId,
        suffix: &'static str,
        point: Point,
    },
    /// A store or a memory intrinsic becomes another, in its place.
    Rewrite(ValueId, NewInstruction),
    /// The value of a store, or an argument of a call that is no constant.
    SetOperand {
        instruction: ValueId,
        index: usize,
        new: Operand,
    },
    /// An alloca becomes at least so aligned.
    Align(ValueId, u64),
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
    /// All that keeps it apart from other accesses, or says that its memory does not change.
    Aliasing,
    /// Facts about the loaded value that this other load does not share.
    NotSharedBy(ValueId),
}

impl Editor {
    /// Carries out moves that were planned together.
    pub fn apply<'a>(&mut self, moves: impl IntoIterator<Item = &'a Move>) {
        let moves = Vec::from_iter(moves);
        let header = |step: &Step| match *step {
            Step::Move(_, Point::Preheader(header))
            | Step::Copy(_, Point::Preheader(header))
            | Step::Insert { point: Point::Preheader(header), .. } => Some(header),
            _ => None,
        };
        let mut headers = Vec::from_iter(moves.iter().flat_map(|it| &it.steps).filter_map(header));
        headers.sort_unstable();
        headers.dedup();
        headers.retain(|&header| shape::preheader(self.function(), self.flow(), header).is_none());
        self.add_preheaders(&headers);

        let mut replaced = Vec::new();
        for planned in moves {
            let mut inserted = Vec::new();
            for step in &planned.steps {
                self.take(step, &mut inserted, &mut replaced);
            }
            self.connect_phis(planned, &inserted);
        }
        self.replace(&replaced);
        debug_assert_eq!(self.ssa().verify(self.function(), self.flow()), Ok(()));
    }

    fn take(
        &mut self,
        step: &Step,
        inserted: &mut Vec<ValueId>,
        replaced: &mut Vec<(ValueId, ValueId)>,
    ) {
        match *step {
            Step::Move(instruction, point) => self.move_to(instruction, point),
            Step::Copy(instruction, point) => _ = self.copy_to(instruction, point),
            Step::Remove(instruction) => self.remove(instruction),
            Step::Replace { old, ref new } => replaced.push((old, self.value_of(new, inserted))),
            Step::Insert { ref new, model, suffix, point } => {
                let name = derive(self.function().source.values[model].name.as_ref(), suffix);
                let instruction = self.build(new, model, name, inserted);
                self.move_to(instruction, point);
                inserted.push(instruction);
            }
            Step::Rewrite(instruction, ref new) => self.rewrite(instruction, new, inserted),
            Step::SetOperand { instruction, index, ref new } => {
                let value = self.value_of(new, inserted);
                self.function_mut().operands_mut(instruction)[index] = value;
            }
            Step::Align(alloca, least) => {
                if let Kind::Alloca { align, .. } = &mut self.function_mut().values[alloca].kind {
                    *align = least.max(*align);
                }
            }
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

    /// New phis may name each other, so they get their operands once all of them exist.
    fn connect_phis(&mut self, planned: &Move, inserted: &[ValueId]) {
        let news = planned.steps.iter().filter_map(|step| match step {
            Step::Insert { new, .. } => Some(new),
            _ => None,
        });
        for (new, &phi) in news.zip(inserted) {
            let (NewInstruction::Phi(edges), Some(block)) = (new, self.function()[phi].block)
            else {
                continue;
            };
            let mut preheader = self.flow().dominators().immediate_dominator(block);
            let mut incoming = Vec::new();
            for (value, from) in edges {
                let is_diverted = !self.function().successors(*from).contains(&block);
                let from = if is_diverted { preheader.take() } else { Some(*from) };
                incoming.extend(from.map(|from| (self.value_of(value, inserted), from)));
            }
            self.function_mut().set_incoming(phi, &incoming);
        }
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
        use AttachmentKind::*;
        let function = self.function_mut();
        match promises {
            Promises::All => function.retain_attachments(instruction, |it| it.kind == Debug),
            Promises::Scopes => {
                function
                    .retain_attachments(instruction, |it| !matches!(it.kind, AliasScope | NoAlias));
            }
            Promises::Aliasing => function.retain_attachments(instruction, |it| {
                !matches!(
                    it.kind,
                    AliasScope | NoAlias | Tbaa | InvariantLoad | InvariantGroup | Other
                )
            }),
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
