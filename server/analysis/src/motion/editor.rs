//! A function that is being changed, with its control flow and MemorySSA kept current.

use std::sync::OnceLock;

use ir_grammar::{BlockId, Function, Identifier, Kind, Type, ValueId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::new_instruction::NewInstruction;
use super::shape;
use crate::cfg::Flow;
use crate::mssa::{CHECK_LIMIT, Clobbers, MemorySsa, Mode};
use crate::semantics::{self, AccessKind};

/// Where an instruction can be put.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Point {
    Before(ValueId),
    After(ValueId),
    /// After the block's phis and, for any other instruction, its exception pad.
    Start(BlockId),
    /// Before the block's terminator.
    End(BlockId),
    /// At the end of the preheader of the loop with this header, which is made if it is missing.
    Preheader(BlockId),
}

/// Its own operations do as they are told. Only [`Editor::apply`] and [`Editor::run`] are
/// known to keep the function's meaning.
#[derive(Clone, Debug)]
pub struct Editor {
    function: Function,
    flow: Flow,
    ssa: MemorySsa,
    clobbers: OnceLock<Clobbers>,
    placed: FxHashSet<ValueId>,
    replacements: FxHashMap<ValueId, ValueId>,
    /// Filled once a move needs a constant.
    constants: FxHashMap<(Kind, Type), ValueId>,
}

impl Editor {
    pub fn new(function: Function) -> Self {
        let flow = Flow::new(&function);
        let ssa = MemorySsa::new(&function, &flow);
        let (clobbers, placed, replacements, constants) = Default::default();
        Self { function, flow, ssa, clobbers, placed, replacements, constants }
    }

    /// Values and blocks keep their ids. A new block is a preheader.
    pub fn function(&self) -> &Function {
        &self.function
    }

    pub fn flow(&self) -> &Flow {
        &self.flow
    }

    /// New accesses take the next free number, so this does not print like a rebuilt graph.
    pub fn ssa(&self) -> &MemorySsa {
        &self.ssa
    }

    /// The walker's answers. Any change drops them all, those of Defs too: the walker has a budget,
    /// so even a Def that touches other memory can change an answer.
    pub fn clobbers(&self) -> &Clobbers {
        let Self { function, flow, ssa, .. } = self;
        self.clobbers.get_or_init(|| Clobbers::new(function, flow, ssa, Mode::Walker, CHECK_LIMIT))
    }

    /// For every change, so that no clobber outlives one.
    pub(super) fn function_mut(&mut self) -> &mut Function {
        self.clobbers.take();
        &mut self.function
    }

    /// Whether the instruction is new, or was ever moved.
    pub fn was_placed(&self, instruction: ValueId) -> bool {
        self.placed.contains(&instruction)
    }

    /// What now stands for a value: itself, unless it was replaced.
    pub fn replacement(&self, value: ValueId) -> ValueId {
        resolve(&self.replacements, value)
    }

    /// `point` must not be relative to the instruction itself.
    pub(crate) fn move_to(&mut self, instruction: ValueId, point: Point) {
        self.detach(instruction);
        let (block, index) = self.locate(instruction, point);
        self.function.blocks[block].instructions.insert(index, instruction);
        self.function.values[instruction].block = Some(block);
        self.flow.place(&self.function, block, index);
        self.ssa.place(&self.function, &self.flow, instruction);
        self.placed.insert(instruction);
    }

    pub(crate) fn copy_to(&mut self, instruction: ValueId, point: Point) -> ValueId {
        let copy = self.function.copy_instruction(instruction);
        self.move_to(copy, point);
        copy
    }

    /// The instruction must have no users.
    pub(crate) fn remove(&mut self, instruction: ValueId) {
        self.detach(instruction);
        self.ssa.remove(&self.flow, instruction);
        self.function.erase(instruction);
    }

    /// Removes each first instruction and gives its users the second value, in one sweep.
    pub(crate) fn replace(&mut self, pairs: &[(ValueId, ValueId)]) {
        if !pairs.is_empty() {
            for &(old, new) in pairs {
                // Resolved now, so that a long run of copies makes no long chain.
                self.replacements.insert(old, self.replacement(new));
            }
            let function = &self.function;
            let is_redirected = |&call: &ValueId| {
                function.callee(call).is_some_and(|it| self.replacements.contains_key(&it))
            };
            let calls: Vec<_> = function.instructions().filter(is_redirected).collect();
            self.function.replace_uses(|value| resolve(&self.replacements, value));
            // A callee that has become known may only read, or touch no memory at all.
            for call in calls {
                let kind = semantics::access_kind(&self.function, call);
                if kind != Some(AccessKind::Def) {
                    self.ssa.remove(&self.flow, call);
                    self.ssa.place(&self.function, &self.flow, call);
                }
            }
            pairs.iter().for_each(|&(old, _)| self.remove(old));
        }
    }

    /// The one value of `incoming`, or else a new phi of them in `block`, typed like `model`.
    pub(super) fn join(
        &mut self,
        block: BlockId,
        incoming: &[(ValueId, BlockId)],
        name: Identifier,
        model: ValueId,
    ) -> ValueId {
        let first = incoming[0].0;
        if incoming.iter().all(|&(value, _)| value == first) {
            return first;
        }
        let phi = self.build(&NewInstruction::Phi(Vec::new()), model, name, &[]);
        self.function.set_incoming(phi, incoming);
        self.move_to(phi, Point::Start(block));
        phi
    }

    /// Equal constants keep having one id.
    pub(super) fn constant(&mut self, kind: Kind, ty: &Type) -> ValueId {
        let function = &mut self.function;
        if self.constants.is_empty() {
            let simple = function.values.ids().map(|id| (id, &function[id]));
            let simple = simple.filter(|(_, it)| matches!(it.kind, Kind::Integer(_) | Kind::Undef));
            self.constants =
                simple.map(|(id, it)| ((it.kind.clone(), it.ty.clone()), id)).collect();
        }
        let known = self.constants.entry((kind.clone(), ty.clone()));
        *known.or_insert_with(|| function.add_instruction(kind, ty.clone(), None))
    }

    /// Leads the edges that enter each of these loops through a new block.
    /// All are made at once, since the dominator tree is computed afresh.
    pub(super) fn add_preheaders(&mut self, headers: &[BlockId]) {
        if headers.is_empty() {
            return;
        }
        let splits: Vec<_> = headers.iter().map(|&it| (it, self.divert_entries(it))).collect();
        self.flow = Flow::new(&self.function);
        self.ssa.split_edges(&self.function, &self.flow, &splits);
        for (header, preheader) in splits {
            for index in 0..self.phi_count(header) {
                let phi = self.function.blocks[header].instructions[index];
                let entries = self.flow.cfg().predecessors(preheader);
                let is_entering =
                    |(_, from): &(ValueId, BlockId)| entries.binary_search(from).is_ok();
                let first = self.function.incoming(phi).take_while(|it| !is_entering(it)).count();
                let (entering, mut kept): (Vec<_>, Vec<_>) =
                    self.function.incoming(phi).partition(is_entering);
                let name = self.function.source.values[phi].name.as_ref();
                let value = self.join(preheader, &entering, derive(name, "ph"), phi);
                kept.insert(first, (value, preheader));
                self.function.set_incoming(phi, &kept);
            }
        }
    }

    fn divert_entries(&mut self, header: BlockId) -> BlockId {
        self.clobbers.take();
        let function = &mut self.function;
        let preheader =
            function.add_block(derive(Some(&function.blocks[header].name), "preheader"));
        let branch = function.add_instruction(Kind::Branch, Type::Void, None);
        function.set_targets(branch, [header]);
        function.values[branch].block = Some(preheader);
        function.blocks[preheader].instructions.push(branch);
        self.placed.insert(branch);
        for from in shape::loop_entries(&self.flow, header) {
            let terminator = shape::terminator(function, from);
            let divert = |&target| if target == header { preheader } else { target };
            let targets: Vec<_> = function.targets(terminator).iter().map(divert).collect();
            function.set_targets(terminator, targets);
        }
        preheader
    }

    fn detach(&mut self, instruction: ValueId) {
        let position = self.flow.position(&self.function, instruction);
        if let Some((block, index)) =
            self.function_mut().values[instruction].block.take().zip(position)
        {
            self.function.blocks[block].instructions.remove(index);
        }
    }

    fn locate(&self, instruction: ValueId, point: Point) -> (BlockId, usize) {
        match point {
            Point::Before(anchor) | Point::After(anchor) => {
                let place =
                    self.function[anchor].block.zip(self.flow.position(&self.function, anchor));
                let (block, index) = place.expect("a point is beside an instruction");
                (block, index + usize::from(point == Point::After(anchor)))
            }
            Point::Start(block) => {
                let is_phi = self.function[instruction].kind == Kind::Phi;
                let is_pad = !is_phi && shape::is_pad(&self.function, block);
                (block, self.phi_count(block) + usize::from(is_pad))
            }
            Point::End(block) => (block, self.function.blocks[block].instructions.len() - 1),
            Point::Preheader(header) => {
                let preheader = self.flow.dominators().immediate_dominator(header);
                self.locate(instruction, Point::End(preheader.expect("a loop has an entry")))
            }
        }
    }

    fn phi_count(&self, block: BlockId) -> usize {
        let instructions = self.function.blocks[block].instructions.iter();
        instructions.take_while(|&&it| self.function[it].kind == Kind::Phi).count()
    }
}

fn resolve(replacements: &FxHashMap<ValueId, ValueId>, value: ValueId) -> ValueId {
    std::iter::successors(Some(value), |old| replacements.get(old).copied()).last().unwrap_or(value)
}

/// A name to suggest for something new. Whoever writes the text makes it unique. It is never a
/// number, which would shift all later ones.
pub(super) fn derive(model: Option<&Identifier>, suffix: &str) -> Identifier {
    let stem = model.and_then(Identifier::text);
    Identifier::Text(stem.map_or(suffix.into(), |stem| format!("{stem}.{suffix}").into()))
}
