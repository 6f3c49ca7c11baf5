//! A function's addresses by their bases, for names that have no debug information to go by.

use ir_grammar::{AttachmentKind, Function, Kind, MetadataId, ValueId};
use memssa_analysis::semantics::{Sum, gep_offsets};
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Default)]
pub struct Addresses {
    /// Each list is in the order of the text.
    geps: FxHashMap<Sum, Vec<ValueId>>,
    /// The bases of the loads and stores that are not at offset 0.
    with_offsets: FxHashSet<ValueId>,
    /// The TBAA tags of those at a constant offset.
    tags: FxHashMap<ValueId, FxHashSet<MetadataId>>,
    /// By the pointer that they store.
    stores: FxHashMap<Sum, Vec<ValueId>>,
}

impl Addresses {
    pub(crate) fn new(ir: &Function) -> Addresses {
        let mut all = Addresses::default();
        for instruction in ir.instructions() {
            if let Kind::GetElementPtr { .. } = ir[instruction].kind {
                all.geps.entry(Sum::of(ir, instruction)).or_default().push(instruction);
            }
            if let (Kind::Store(_), &[value, _]) = (&ir[instruction].kind, ir.operands(instruction))
                && ir[value].ty.is_pointer()
            {
                all.stores.entry(Sum::of(ir, value)).or_default().push(instruction);
            }
            let Some(pointer) = ir.pointer_operand(instruction) else { continue };
            let Sum { base, constant } = Sum::of(ir, pointer);
            all.with_offsets.extend((constant != 0).then_some(base));
            all.with_offsets
                .extend(gep_offsets(ir, base).map(|_| Sum::of(ir, ir.operands(base)[0]).base));
            if let Some(tag) = ir.attached_node(instruction, AttachmentKind::Tbaa) {
                all.tags.entry(base).or_default().insert(tag);
            }
        }
        all
    }

    /// The GEPs that give this address.
    pub fn geps(&self, address: Sum) -> &[ValueId] {
        self.geps.get(&address).map_or(&[], Vec::as_slice)
    }

    /// The stores that put this address into memory.
    pub fn stores(&self, address: Sum) -> &[ValueId] {
        self.stores.get(&address).map_or(&[], Vec::as_slice)
    }

    /// Whether a load or a store from `base` is at another offset than 0, or at a variable one.
    pub fn has_offsets(&self, base: ValueId) -> bool {
        self.with_offsets.contains(&base)
    }

    /// The TBAA tags of the loads and stores at constant offsets from `base`, in no order.
    pub fn tags(&self, base: ValueId) -> impl Iterator<Item = MetadataId> {
        self.tags.get(&base).into_iter().flatten().copied()
    }
}
