//! What each function may do, with all that it calls.
//!
//! Functions that call each other share one result. One call of code that may do anything makes
//! every function above it unknown.

use std::sync::Arc;

use ir_grammar::{
    FunctionAttributes, FunctionFlags, Global, GlobalKind, Identifier, Linkage, MemoryEffects,
    MemoryKind, ModRef, Prototype,
};
use petgraph::graph::DiGraph;
use roaring::RoaringBitmap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::usage::GlobalUses;
use super::{Definition, Variables};

#[derive(Clone, Default, PartialEq)]
pub(super) struct Reach {
    /// On any memory.
    pub(super) effect: ModRef,
    /// Of the unescaped variables. Plain sets would take the square of a large module's size.
    read: RoaringBitmap,
    written: RoaringBitmap,
    reads_all: bool,
    /// Whether LLVM has left out, or has trusted, a body that it should not have.
    pub(super) is_doubtful: bool,
}

impl Reach {
    pub(super) fn access(&self, variable: u32) -> ModRef {
        let mut access = ModRef::empty();
        access.set(ModRef::READ, self.reads_all || self.read.contains(variable));
        access.set(ModRef::WRITE, self.written.contains(variable));
        access
    }

    fn add(&mut self, other: &Self) {
        self.effect |= other.effect;
        self.read |= &other.read;
        self.written |= &other.written;
        self.reads_all |= other.reads_all;
        self.is_doubtful |= other.is_doubtful;
    }

    /// The variables that a body accesses by their names.
    fn named_by(definition: &Definition, variables: &Variables) -> Self {
        let mut reach = Self::default();
        for (name, GlobalUses { access, .. }) in &definition.usage.treatments {
            let Some(variable) = variables.get(name) else { continue };
            for (set, bit) in [(&mut reach.read, ModRef::READ), (&mut reach.written, ModRef::WRITE)]
            {
                if access.contains(bit) {
                    set.insert(variable.index);
                }
            }
        }
        reach
    }

    /// Of a function whose body is not read. One that `stays_out` neither calls into the module
    /// nor synchronises.
    fn of_attributes(attributes: &FunctionAttributes, stays_out: bool) -> Option<Self> {
        let effects = attributes.effects();
        let goes_past_arguments =
            effects.with(MemoryKind::Argument, ModRef::empty()) != MemoryEffects::NONE;
        let (effect, reads_all) = match effects.overall() {
            effect if !effect.contains(ModRef::WRITE) => {
                (effect, goes_past_arguments && !stays_out)
            }
            _ if stays_out => (ModRef::all(), goes_past_arguments),
            _ => return None,
        };
        Some(Self { effect, reads_all, ..Self::default() })
    }
}

type Reaches = FxHashMap<Identifier, Arc<Reach>>;

/// Of each function that is known, be it defined or only called.
pub(super) fn reaches(
    definitions: &[Definition],
    treatments: &FxHashMap<Identifier, GlobalUses>,
    variables: &Variables,
    allows_interposition: bool,
) -> Reaches {
    let numbers: FxHashMap<_, _> = definitions.iter().map(|it| &it.header.name).zip(0..).collect();
    let mut solver = Solver { variables, allows_interposition, reaches: Reaches::default() };
    let mut calls = vec![Vec::new(); definitions.len()];
    for (definition, calls) in definitions.iter().zip(&mut calls) {
        for callee in &definition.usage.callees {
            match numbers.get(&callee.name) {
                Some(&number) => calls.push(number),
                None => solver.record([&callee.name], solver.declaration(callee)),
            }
        }
    }
    let is_entry = |&number: &usize| {
        let Global { name, linkage, .. } = &*definitions[number].header;
        *linkage != Linkage::Local
            || treatments.get(name).is_some_and(|it| it.escapes || it.is_miscalled)
    };
    let preorder = preorder(&calls, (0..definitions.len()).filter(is_entry));

    let mut graph = DiGraph::<(), (), usize>::default();
    definitions.iter().for_each(|_| _ = graph.add_node(()));
    for (caller, callees) in calls.iter().enumerate() {
        graph.extend_with_edges(callees.iter().map(|&callee| (caller, callee)));
    }
    for component in petgraph::algo::kosaraju_scc(&graph) {
        let mut numbers = Vec::from_iter(component.iter().map(|it| it.index()));
        numbers.sort_by_key(|&it| preorder[it]);
        let members = Vec::from_iter(numbers.iter().map(|&it| &definitions[it]));
        if preorder[numbers[0]].is_some() {
            let reach = solver.component(&members);
            solver.record(members.iter().map(|it| &it.header.name), reach);
        } else {
            members.iter().for_each(|it| solver.record([&it.header.name], solver.uncalled(it)));
        }
    }
    solver.reaches
}

/// When a depth-first search meets each function, if it does.
fn preorder(
    calls: &[Vec<usize>],
    entries: impl DoubleEndedIterator<Item = usize>,
) -> Vec<Option<usize>> {
    let (mut numbers, mut count) = (vec![None; calls.len()], 0);
    let mut pending = Vec::from_iter(entries.rev());
    while let Some(function) = pending.pop() {
        if numbers[function].is_none() {
            numbers[function] = Some(count);
            count += 1;
            pending.extend(calls[function].iter().rev());
        }
    }
    numbers
}

struct Solver<'a> {
    variables: &'a Variables,
    allows_interposition: bool,
    reaches: Reaches,
}

impl Solver<'_> {
    fn record<'a>(
        &mut self,
        names: impl IntoIterator<Item = &'a Identifier>,
        reach: Option<Reach>,
    ) {
        if let Some(reach) = reach.map(Arc::new) {
            self.reaches.extend(names.into_iter().map(|name| (name.clone(), reach.clone())));
        }
    }

    /// LLVM judges the linkage and `optnone` of all `members` by the one that its search meets last.
    fn component(&self, members: &[&Definition]) -> Option<Reach> {
        let last = members.last().filter(|it| self.has_exact_body(it))?;
        if is_optnone(last) {
            let mut reach = Reach::of_attributes(&last.usage.attributes, false)?;
            reach.add(&Reach::named_by(last, self.variables));
            return Some(Reach { is_doubtful: members.len() > 1, ..reach });
        }
        let mut reach = Reach::default();
        let names = FxHashSet::from_iter(members.iter().map(|it| &it.header.name));
        for member in members {
            if member.usage.calls_unknown_code {
                return None;
            }
            for callee in member.usage.callees.iter().filter(|it| !names.contains(&it.name)) {
                reach.add(self.reaches.get(&callee.name)?);
            }
            reach.add(&Reach::named_by(member, self.variables));
            if !is_optnone(member) {
                reach.effect |= member.usage.effect;
            }
            reach.is_doubtful |= is_optnone(member) || !self.has_exact_body(member);
        }
        reach.read.optimize();
        reach.written.optimize();
        Some(reach)
    }

    /// LLVM never visits a function that nothing can call. If that accesses a variable, it has a
    /// record all the same, in which it has no effect on memory.
    fn uncalled(&self, definition: &Definition) -> Option<Reach> {
        let named = Reach::named_by(definition, self.variables);
        (named != Reach::default()).then_some(Reach { is_doubtful: true, ..named })
    }

    fn declaration(&self, callee: &Global) -> Option<Reach> {
        let GlobalKind::Function(Prototype { attributes, .. }) = &callee.kind else { return None };
        if !self.is_exact(callee) {
            return None;
        }
        let stays_out =
            attributes.flags.contains(FunctionFlags::NOSYNC | FunctionFlags::NOCALLBACK);
        Reach::of_attributes(attributes, stays_out)
    }

    fn has_exact_body(&self, Definition { header, usage }: &Definition) -> bool {
        self.is_exact(header) && !usage.attributes.flags.contains(FunctionFlags::NOBUILTIN)
    }

    /// Whether no other function can take this one's place.
    fn is_exact(&self, function: &Global) -> bool {
        function.linkage == Linkage::Local
            || function.linkage == Linkage::External
                && (function.is_dso_local || !self.allows_interposition)
    }
}

fn is_optnone(definition: &Definition) -> bool {
    definition.usage.attributes.flags.contains(FunctionFlags::OPTNONE)
}
