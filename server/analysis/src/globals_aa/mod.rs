//! LLVM's `globals-aa`: what a whole module shows about its internal variables and its functions.
//!
//! If the address of an internal variable is only ever loaded from and stored to, no other pointer
//! can point to it, and only the functions that name it can touch it. The call graph then says
//! which calls reach those.
//!
//! A [`Usage`] holds what one body contributes, and can be kept until that body is edited.
//! [`GlobalsAa`] joins them, and hands each function its [`GlobalsFacts`], which the rules in
//! `alias/globals.rs` read. All this has LLVM's limits, so it knows less than `summaries`.

mod call_graph;
mod finding;
mod usage;

use std::sync::Arc;

use ir_grammar::{Function, Global, GlobalId, GlobalKind, GlobalsFacts, Identifier};
use rustc_hash::FxHashMap;

use self::call_graph::{Reach, reaches};
pub use self::finding::Finding;
pub use self::usage::Usage;
use self::usage::{GlobalUses, owned_allocations};

pub struct Definition {
    pub header: Arc<Global>,
    pub usage: Arc<Usage>,
}

#[derive(PartialEq)]
pub struct GlobalsAa {
    variables: Variables,
    /// A function that is left out may do anything.
    functions: FxHashMap<Identifier, Arc<Reach>>,
}

/// The internal variables whose address is never taken.
type Variables = FxHashMap<Identifier, Variable>;

#[derive(PartialEq)]
struct Variable {
    /// Its place in a [`Reach`].
    index: u32,
    treatment: GlobalUses,
}

impl GlobalsAa {
    /// `definitions` are in the module's order. `initializers` has each global that the initializer
    /// of a variable, or an alias, names.
    pub fn new(
        definitions: &[Definition],
        initializers: impl IntoIterator<Item = Identifier>,
        allows_interposition: bool,
    ) -> Self {
        let mut treatments: FxHashMap<Identifier, GlobalUses> =
            initializers.into_iter().map(|name| (name, GlobalUses::ESCAPED)).collect();
        for (name, treatment) in definitions.iter().flat_map(|it| &it.usage.treatments) {
            treatments.entry(name.clone()).or_insert(GlobalUses::UNUSED).add(*treatment);
        }
        let mut variables = Variables::default();
        for name in definitions.iter().flat_map(|it| &it.usage.variables) {
            let (index, treatment) = (variables.len() as u32, treatments[name]);
            if !treatment.escapes {
                variables.entry(name.clone()).or_insert(Variable { index, treatment });
            }
        }
        let functions = reaches(definitions, &treatments, &variables, allows_interposition);
        Self { variables, functions }
    }

    /// `function` is one of the module's definitions. Facts that it has already make no difference.
    pub fn facts(&self, function: &Function) -> GlobalsFacts {
        let mut facts = GlobalsFacts::default();
        let find =
            |(id, global): (GlobalId, &Arc<Global>)| Some((id, self.variables.get(&global.name)?));
        let variables = Vec::from_iter(function.globals.iter().filter_map(find));
        for &(id, Variable { treatment, .. }) in &variables {
            facts.unescaped.insert(id);
            facts.owners.extend((!treatment.shares_pointee).then_some(id));
            facts.is_doubtful |= treatment.holds_own_address;
        }
        facts.allocations = owned_allocations(function, &facts.owners);
        for (callee, global) in function.globals.iter() {
            let (GlobalKind::Function(prototype), Some(reach)) =
                (&global.kind, self.functions.get(&global.name))
            else {
                continue;
            };
            if !reach.effect.contains(prototype.attributes.effects().overall()) {
                facts.effects.insert(callee, reach.effect);
                facts.is_doubtful |= reach.is_doubtful;
            }
            for &(id, variable) in &variables {
                facts.accesses.insert((callee, id), reach.access(variable.index));
                facts.is_doubtful |= reach.is_doubtful;
            }
        }
        facts
    }
}
