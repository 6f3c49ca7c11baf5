//! What the functions that a module defines may do to their callers' memory.
//!
//! There are two stages. A [`Sketch`] says what one body does itself, and depends on no other body,
//! so it can be kept until that one is edited. [`Summaries`] join the sketches of all that a
//! function calls, bottom-up over the call graph's components. A callee without a body, or past the
//! budget, is known by its attributes.

mod attributes;
mod callees;
mod sketch;
mod solve;
mod summary;
mod table;
mod touch;
mod types;

use std::sync::{Arc, RwLock};

use ir_grammar::{
    CallForm, Function, FunctionFlags, Identifier, Linkage, MetadataId, ModRef, ValueId,
};
use rustc_hash::FxHashMap;

pub(crate) use self::attributes::declared_touches;
pub(crate) use self::callees::CalleesOf;
pub use self::sketch::Sketch;
use self::summary::Summary;
use self::table::{Readings, Table, read_all};
pub(crate) use self::touch::{Base, Ending, Touch, TouchKind};
use crate::alias::{LentArgument, ProofBasis};
use crate::cfg::Flow;
use crate::semantics::call_flags;

/// The definitions of a module.
pub trait Bodies {
    /// The bytes of text that reading a definition costs. `None` if the name is only declared.
    fn size(&self, name: &Identifier) -> Option<usize>;
    /// `None` if the body proves nothing: see [`Sketch::of`].
    fn sketch(&self, name: &Identifier) -> Option<Arc<Sketch>>;
    /// Whether the dynamic linker may put another definition in place of one that is not local.
    fn allows_interposition(&self) -> bool;
    /// Whether bodies may have been left out, since nobody waits for the answer.
    fn is_cancelled(&self) -> bool;
}

/// Makes a function's [`Summaries`] when they are first asked for. Many questions need none.
pub trait SummarySource: Sync {
    fn summaries(&self) -> &Summaries;
}

/// Why a callee has no summary.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Opacity {
    Declared,
    /// It is called through a pointer, or is assembly, or is called as another type than it has.
    Indirect,
    /// Another definition may take its place.
    Replaceable,
    /// Its body was cut out, is broken, or never returns.
    Unusable,
    PastBudget,
}

/// An instruction of a callee.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Site {
    pub function: Identifier,
    pub instruction: ValueId,
}

/// What the functions of one module have read, so that each body is summarised once.
#[derive(Clone, Default)]
pub struct SharedSummaries(Arc<RwLock<Table>>);

/// The summaries of what one function calls.
#[derive(Default)]
pub struct Summaries {
    table: SharedSummaries,
    /// Each with its index in the table.
    callees: FxHashMap<Identifier, Result<(usize, Arc<Summary>), Opacity>>,
    /// The TBAA tags of the calling function, in terms of the table.
    own_tags: FxHashMap<MetadataId, MetadataId>,
}

/// The function that a call names, with what its header says of other definitions.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Callee {
    name: Identifier,
    linkage: Linkage,
    is_dso_local: bool,
}

impl Callee {
    /// `None` unless the call runs just the body of a function, with the arguments that it expects.
    fn of(function: &Function, call: ValueId) -> Option<Self> {
        let site = function.call(call)?;
        let global = function.global(function.callee(call)?)?;
        let is_plain = site.matches_callee
            && site.intrinsic.is_none()
            && site.form != CallForm::CallBranch
            && site.bundles.iter().all(|bundle| bundle.tag == "funclet")
            && !call_flags(function, call).contains(FunctionFlags::RETURNS_TWICE);
        is_plain.then(|| Self {
            name: global.name.clone(),
            linkage: global.linkage,
            is_dso_local: global.is_dso_local,
        })
    }
}

/// Those that are called in a loop come first, in case the budget runs out.
fn callees(function: &Function, flow: &Flow) -> Vec<Callee> {
    let returns = |&call: &ValueId| {
        function.call(call).is_some()
            && !call_flags(function, call).contains(FunctionFlags::NORETURN)
    };
    let mut calls = Vec::from_iter(function.instructions().filter(returns));
    calls.sort_by_key(|&call| {
        function[call].block.and_then(|it| flow.loops().innermost(it)).is_none()
    });
    calls.into_iter().filter_map(|it| Callee::of(function, it)).collect()
}

impl Summaries {
    /// Reads at most `budget` bytes of bodies. What is read depends on nothing but the function and
    /// the budget. `shared` only spares work, and only if the budget leaves no body out.
    pub fn within(
        function: &Function,
        flow: &Flow,
        module: &dyn Bodies,
        budget: usize,
        shared: SharedSummaries,
    ) -> Self {
        let callees = callees(function, flow);
        let readings = read_all(&callees, module, budget, |_| false);
        let is_whole = readings.iter().all(|it| it.1.as_ref().err() != Some(&Opacity::PastBudget));
        let table = if is_whole { shared } else { SharedSummaries::default() };
        Self::new(function, &callees, module, readings, table).unwrap_or_default()
    }

    /// Reads all bodies that `shared` lacks.
    pub fn complete(
        function: &Function,
        flow: &Flow,
        module: &dyn Bodies,
        shared: SharedSummaries,
    ) -> Self {
        let callees = callees(function, flow);
        // Reading is most of the work, so other threads may go on meanwhile.
        let is_known = |name: &_| shared.0.read().is_ok_and(|it| it.known.contains_key(name));
        let readings = read_all(&callees, module, usize::MAX, is_known);
        Self::new(function, &callees, module, readings, shared).unwrap_or_default()
    }

    /// `None` if the request was cancelled, or a panic has left the table half solved.
    fn new(
        function: &Function,
        callees: &[Callee],
        module: &dyn Bodies,
        readings: Readings,
        shared: SharedSummaries,
    ) -> Option<Self> {
        if module.is_cancelled() {
            return None;
        }
        let mut table = shared.0.write().ok()?;
        table.add(readings);
        let find = |it: &Callee| table.find(Some(it)).map(|(index, it)| (index, it.clone()));
        let callees = FxHashMap::from_iter(callees.iter().map(|it| (it.name.clone(), find(it))));
        let mut own_tags = FxHashMap::default();
        if callees.values().any(Result::is_ok) {
            own_tags = table.types.import_tags_of(function);
        }
        Some(Self { table: shared.clone(), callees, own_tags })
    }

    /// Why the summaries say nothing of a call. `None` if they do.
    pub fn opacity(&self, function: &Function, call: ValueId) -> Option<Opacity> {
        self.find(Callee::of(function, call).as_ref()).err()
    }

    /// Whether the module has a body for the callee, though it may prove nothing.
    pub(crate) fn is_defined(&self, name: &Identifier) -> bool {
        self.callees.get(name).is_some_and(|found| !matches!(found, Err(Opacity::Declared)))
    }

    fn find(&self, callee: Option<&Callee>) -> Result<(usize, &Summary), Opacity> {
        let name = &callee.ok_or(Opacity::Indirect)?.name;
        let found = self.callees.get(name).ok_or(Opacity::Unusable)?;
        found.as_ref().map(|(index, summary)| (*index, &**summary)).map_err(|&it| it)
    }

    /// What a call may do, in terms of its arguments.
    pub(crate) fn touches(
        &self,
        function: &Function,
        call: ValueId,
    ) -> Option<(&[Touch], ProofBasis)> {
        let (_, summary) = self.find(Callee::of(function, call).as_ref()).ok()?;
        Some((&summary.touches, summary.ground))
    }

    /// Whether one of a call's [`touches`](Self::touches) may go through an argument that the
    /// callee has stored and loaded again.
    pub(crate) fn may_reload(
        &self,
        function: &Function,
        call: ValueId,
        loan: LentArgument,
        touch: &Touch,
    ) -> bool {
        let summary = self.find(Callee::of(function, call).as_ref());
        summary.is_ok_and(|(_, summary)| summary.may_reload(loan, touch))
    }

    /// Whether TBAA keeps the tag of a [`Touch`] apart from a tag of the calling function.
    pub(crate) fn is_other_type(&self, tag: MetadataId, own: MetadataId) -> bool {
        let are_apart = |&own| self.table.0.read().is_ok_and(|it| it.types.are_apart(tag, own));
        self.own_tags.get(&own).is_some_and(are_apart)
    }

    /// The instructions that make some of a call's [`touches`](Self::touches), given by their
    /// positions: at most `limit`, those of the first position first, and of those the nearest.
    pub(crate) fn sites(
        &self,
        function: &Function,
        call: ValueId,
        positions: impl IntoIterator<Item = usize>,
        limit: usize,
    ) -> Vec<Site> {
        match (self.find(Callee::of(function, call).as_ref()), self.table.0.read()) {
            (Ok((callee, _)), Ok(table)) => table.sites(callee, positions, limit),
            _ => Vec::new(),
        }
    }

    /// The instructions by which a call may write before it returns, at most `limit`.
    pub fn writes(&self, function: &Function, call: ValueId, limit: usize) -> Vec<Site> {
        let touches = self.touches(function, call).map_or(&[][..], |(touches, _)| touches);
        let is_write = |it: &Touch| it.access == ModRef::WRITE && it.ending == Ending::Returning;
        self.sites(function, call, (0..touches.len()).filter(|&it| is_write(&touches[it])), limit)
    }
}
