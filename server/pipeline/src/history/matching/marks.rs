//! What an instruction can be known by in another dump, where all numbers are different.

use std::hash::{BuildHasher, Hash};
use std::mem::discriminant;

use ir_grammar::{Arena, AttachmentKind, Function, Identifier, Kind, ValueId};
use memssa_analysis::semantics::base_and_offset;
use memssa_document::FunctionView;
use memssa_source::Nodes;
use rustc_hash::{FxBuildHasher, FxHashMap};

/// How far the operands of an address are followed.
pub(super) const DEPTH: usize = 4;
/// Also ends a cycle of `inlinedAt`.
const DEEPEST_INLINING: usize = 256;

/// Each is a hash.
#[derive(Clone, Copy, Default)]
pub(crate) struct InstructionHashes {
    /// The opcode, and a call's callee.
    pub(crate) operation: u64,
    /// The line and column, and those of each call into which it was inlined.
    pub location: Option<u64>,
    /// Equal in two dumps unless a pass has touched the instruction.
    pub(super) token: u64,
    /// The token, with what a store stores or a call is given.
    pub(super) content: u64,
}

pub(super) fn hash(value: impl Hash) -> u64 {
    FxBuildHasher.hash_one(value)
}

impl InstructionHashes {
    pub(crate) fn of_all(function: &FunctionView<'_>) -> Arena<ValueId, InstructionHashes> {
        let ir = function.ir();
        let mut locations = Locations { nodes: Nodes::of(function), known: FxHashMap::default() };
        let mut marks = Arena::filled(ir.values.len(), InstructionHashes::default());
        for instruction in ir.instructions() {
            let number = ir.attachment(instruction, AttachmentKind::Debug).and_then(|it| it.number);
            let location = number.and_then(|it| locations.get(it, DEEPEST_INLINING));
            let operation = operation(ir, instruction);
            // With a location, the address need only tell apart the accesses of one macro. It
            // then survives what passes do to its base.
            let address = ir.pointer_operand(instruction).map(|pointer| {
                let (base, offset) = base_and_offset(ir, pointer);
                let is_object = matches!(ir[base].kind, Kind::Global(_) | Kind::Alloca { .. });
                (offset, (is_object || location.is_none()).then(|| shape(function, base, DEPTH)))
            });
            let name = name(ir, instruction);
            let is_bare = location.is_none() && name.is_none() && address.is_none();
            let operands = is_bare.then(|| shape(function, instruction, 1));
            let token = hash((operation, &ir[instruction].ty, location, name, address, operands));
            let is_write = matches!(ir[instruction].kind, Kind::Store(_) | Kind::Call(_));
            let given = ir.operands(instruction).iter().filter(|_| is_write);
            let content =
                given.fold(token, |above, &it| hash((above, &ir[it].ty, shape(function, it, 2))));
            marks[instruction] = InstructionHashes { operation, location, token, content };
        }
        marks
    }
}

/// `None` for a number, which any pass may change.
pub(super) fn name(ir: &Function, value: ValueId) -> Option<&str> {
    ir.source.values[value].name.as_ref().and_then(Identifier::text)
}

pub(super) fn operation(ir: &Function, value: ValueId) -> u64 {
    let kind = &ir[value].kind;
    let callee = ir.callee(value).and_then(|it| ir.global(it)).map(|it| &it.name);
    let is_arithmetic = matches!(kind, Kind::Binary(_) | Kind::Cast(_));
    hash((discriminant(kind), is_arithmetic.then_some(kind), callee))
}

/// How a value is computed, down to `depth`. It says nothing of places.
pub(super) fn shape(function: &FunctionView<'_>, value: ValueId, depth: usize) -> u64 {
    let ir = function.ir();
    let (base, offset) = base_and_offset(ir, value);
    let own = match &ir[base].kind {
        // Dead arguments get removed, so a name is the better mark.
        Kind::Argument(position) => name(ir, base).map_or(hash(position), hash),
        Kind::Global(global) => hash(&ir.globals[*global].name),
        Kind::Integer(integer) => hash(integer),
        Kind::Alloca { allocated, .. } => hash((allocated, name(ir, base))),
        Kind::Phi | Kind::Call(_) => hash((operation(ir, base), &ir[base].ty, name(ir, base))),
        _ => ir
            .operands(base)
            .iter()
            .filter(|_| depth > 0)
            .take(4)
            .fold(hash((operation(ir, base), &ir[base].ty)), |above, &operand| {
                hash((above, shape(function, operand, depth - 1)))
            }),
    };
    hash((own, offset))
}

struct Locations<'a> {
    nodes: Nodes<'a>,
    known: FxHashMap<u32, Option<u64>>,
}

impl Locations<'_> {
    /// `None` for line 0, which a pass gives to what it has merged or moved.
    fn get(&mut self, number: u32, depth: usize) -> Option<u64> {
        if let Some(&known) = self.known.get(&number) {
            return known;
        }
        let node = self.nodes.read_once(number).filter(|it| it.line > 0 && depth > 0);
        let location = node.map(|node| {
            hash((node.line, node.column, node.inlined_at.map(|it| self.get(it, depth - 1))))
        });
        self.known.insert(number, location);
        location
    }
}
