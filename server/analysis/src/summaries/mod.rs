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
mod touch;
mod types;

use std::collections::VecDeque;
use std::sync::Arc;

use ir_grammar::{
    CallForm, Function, FunctionFlags, Identifier, Linkage, MetadataId, ModRef, ValueId,
};
use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use self::attributes::declared_touches;
pub(crate) use self::callees::CalleesOf;
pub use self::sketch::Sketch;
use self::solve::{Source, Summary};
pub(crate) use self::touch::{Base, Ending, Touch, TouchKind};
use self::types::Types;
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

/// The summaries of what one function calls, at any depth.
#[derive(Default)]
pub struct Summaries {
    known: FxHashMap<Identifier, Result<usize, Opacity>>,
    bodies: Vec<Body>,
    types: Types,
    /// The TBAA tags of the calling function, in terms of `types`.
    own_tags: FxHashMap<MetadataId, MetadataId>,
}

struct Body {
    name: Identifier,
    sketch: Arc<Sketch>,
    is_equivalent: bool,
    /// `None` until it is solved, and if that fails.
    summary: Option<Summary>,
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

impl Summaries {
    /// Reads at most `budget` bytes of bodies, the nearest first. What is read depends on nothing
    /// but the function and the budget.
    pub fn new(function: &Function, flow: &Flow, module: &dyn Bodies, mut budget: usize) -> Self {
        let returns =
            |&call: &ValueId| !call_flags(function, call).contains(FunctionFlags::NORETURN);
        let mut calls = Vec::from_iter(function.instructions().filter(returns));
        calls.retain(|&it| function.call(it).is_some());
        calls.sort_by_key(|&call| {
            function[call].block.and_then(|it| flow.loops().innermost(it)).is_none()
        });
        let mut pending: VecDeque<_> =
            calls.into_iter().filter_map(|call| Callee::of(function, call)).collect();

        let mut summaries = Self::default();
        while let Some(callee) = pending.pop_front() {
            if summaries.known.contains_key(&callee.name) {
                continue;
            }
            let index = read(&callee, module, &mut budget).map(|sketch| {
                pending.extend(sketch.callees().cloned());
                let is_equivalent = callee.linkage == Linkage::Equivalent;
                let name = callee.name.clone();
                summaries.bodies.push(Body { name, sketch, is_equivalent, summary: None });
                summaries.bodies.len() - 1
            });
            summaries.known.insert(callee.name, index);
        }
        if !summaries.bodies.is_empty() {
            summaries.solve();
            summaries.own_tags = summaries.types.import_tags_of(function);
        }
        summaries
    }

    /// Why the summaries say nothing of a call. `None` if they do.
    pub fn opacity(&self, function: &Function, call: ValueId) -> Option<Opacity> {
        self.find(Callee::of(function, call).as_ref()).err()
    }

    /// Whether the module has a body for the callee, though it may prove nothing.
    pub(crate) fn is_defined(&self, name: &Identifier) -> bool {
        self.known.get(name).is_some_and(|&found| found != Err(Opacity::Declared))
    }

    fn find(&self, callee: Option<&Callee>) -> Result<(usize, &Summary), Opacity> {
        let name = &callee.ok_or(Opacity::Indirect)?.name;
        let index = self.known.get(name).copied().unwrap_or(Err(Opacity::Unusable))?;
        Ok((index, self.bodies[index].summary.as_ref().ok_or(Opacity::PastBudget)?))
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
        self.own_tags.get(&own).is_some_and(|&own| self.types.are_apart(tag, own))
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
        let Ok((callee, _)) = self.find(Callee::of(function, call).as_ref()) else {
            return Vec::new();
        };
        let (mut sites, mut seen) = (Vec::new(), FxHashSet::default());
        for position in positions {
            let mut pending = VecDeque::from([(callee, position)]);
            while let Some((index, position)) = pending.pop_front().filter(|_| sites.len() < limit)
            {
                let Body { name, summary, .. } = &self.bodies[index];
                let sources = summary.as_ref().filter(|_| seen.insert((index, position)));
                for &source in sources.into_iter().flat_map(|it| &it.sources[position]) {
                    match source {
                        Source::Callee { index, position } => pending.push_back((index, position)),
                        Source::Own(instruction) => {
                            let site = Site { function: name.clone(), instruction };
                            let is_wanted = sites.len() < limit && !sites.contains(&site);
                            sites.extend(is_wanted.then_some(site));
                        }
                    }
                }
            }
        }
        sites
    }

    /// The instructions by which a call may write before it returns, at most `limit`.
    pub fn writes(&self, function: &Function, call: ValueId, limit: usize) -> Vec<Site> {
        let touches = self.touches(function, call).map_or(&[][..], |(touches, _)| touches);
        let is_write = |it: &Touch| it.access == ModRef::WRITE && it.ending == Ending::Returning;
        self.sites(function, call, (0..touches.len()).filter(|&it| is_write(&touches[it])), limit)
    }
}

fn read(callee: &Callee, module: &dyn Bodies, budget: &mut usize) -> Result<Arc<Sketch>, Opacity> {
    let size = module.size(&callee.name).ok_or(Opacity::Declared)?;
    let is_final = match callee.linkage {
        Linkage::Local | Linkage::Equivalent => true,
        Linkage::External => callee.is_dso_local || !module.allows_interposition(),
        _ => false,
    };
    if !is_final {
        return Err(Opacity::Replaceable);
    }
    *budget = budget.checked_sub(size).ok_or(Opacity::PastBudget)?;
    module.sketch(&callee.name).ok_or(Opacity::Unusable)
}
