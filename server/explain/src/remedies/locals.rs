//! Which of a loop's loads and stores the source could make once, with a local in between.

use std::cmp::Reverse;

use ir_grammar::{Kind, ValueId};
use memssa_analysis::cfg::LoopId;
use memssa_analysis::locals::{Accessor, Unkept, WrittenLoop};
use memssa_document::FunctionView;
use memssa_document::markup::{code, compose, plain, words};
use memssa_source::{
    Language, SourceFrame, SourceName, access_name, loop_owner, loop_source, loop_text, own_frame,
};
use rustc_hash::FxHashMap;

use super::borrows::borrows;
use super::change::{Change, Kept, KeptKind, Locals, Position, Remedy};
use super::evidence::TranslationUnit;
use crate::Prose;
use crate::source_loops::{SourceLoad, SourceLoop};

#[derive(Default)]
pub(crate) struct LocalsAdvice {
    /// One for all that can be kept, and perhaps a doubted one for more. Only the compiler can test them.
    pub(crate) remedies: Vec<Remedy>,
    /// For each value that cannot be kept, why.
    pub(crate) obstacles: Vec<String>,
}

/// A doubted remedy is made only for a run, which can tell what it would gain or break.
pub(crate) fn suggest_locals(
    unit: &TranslationUnit<'_>,
    function: &FunctionView<'_>,
    region: &SourceLoop,
    accesses: &[&SourceLoad],
    has_run: bool,
) -> Option<LocalsAdvice> {
    region.start.as_ref().filter(|it| !it.is_in_library())?;
    let (all, obstacles) = match Language::of(function) {
        _ if accesses.is_empty() || !unit.has_compiler() => return None,
        Language::Rust => (vec![borrows(function, region)?], Vec::new()),
        Language::C | Language::Cxx => in_c(unit, function, region, accesses, has_run)?,
        _ => return None,
    };
    let is_load = |it: &ValueId| matches!(function.ir()[*it].kind, Kind::Load(_));
    let loads = Vec::from_iter(accesses.iter().map(|it| it.first()).filter(is_load));
    let remedy = |locals: Locals| {
        let title = locals.title();
        Remedy::new(Change::Locals(locals), title, loads.clone())
    };
    Some(LocalsAdvice { remedies: all.into_iter().map(remedy).collect(), obstacles })
}

fn in_c(
    unit: &TranslationUnit<'_>,
    function: &FunctionView<'_>,
    region: &SourceLoop,
    accesses: &[&SourceLoad],
    has_run: bool,
) -> Option<(Vec<Locals>, Vec<String>)> {
    let (owner, macros) = (loop_owner(function, *region.loops.first()?)?, unit.macros()?);
    let original = unit.before_passes()?.function_named(&owner).filter(|it| !it.has_errors())?;
    let (ir, flow) = (original.ir(), original.flow());
    let (id, start) = written_loop(&original, region.start.as_ref()?, accesses)?;
    let text = loop_text(&original, id);
    let places = FxHashMap::from_iter(text.iter().copied());
    // What has no place in the loop's text, such as an included line, could not be edited.
    let mut inside = flow.loops().blocks(id).iter().flat_map(|&it| &ir.blocks[it].instructions);
    let is_variable = |it: ValueId| matches!(ir[it].kind, Kind::Alloca { .. });
    if inside.any(|it| {
        !places.contains_key(it)
            && (ir.call(*it).is_some() && ir.intrinsic(*it).is_none()
                || ir.pointer_operand(*it).is_some_and(|it| !is_variable(it)))
    }) {
        return None;
    }
    // A run can tell whether it pays to take the values of inner loops along.
    let inner = region.loops.iter().filter(|_| has_run).flat_map(|&it| inner_loads(function, it));
    let stuck = accesses.iter().map(|it| it.first()).chain(inner);
    let stuck = stuck.filter_map(|it| Some((access_name(function, it)?, own_frame(function, it))));
    let stuck = Vec::from_iter(stuck);
    original.with_points_to(|points_to| {
        let instructions = text.iter().map(|it| it.0).collect();
        let written =
            WrittenLoop { function: ir, flow, points_to, id, instructions, ignores_ties: false };
        let mut keeper = Keeper { original: &original, written, places };
        let (values, refusals) = keeper.values(&stuck);
        let safe = Locals {
            jumps: keeper.places_of(keeper.written.jumps()),
            breaks: keeper.places_of(keeper.written.breaks()),
            has_signed_test: keeper.written.has_signed_test(),
            has_pure_test: keeper.written.test().is_some_and(|it| it.is_pure),
            may_end: keeper.written.may_end(),
            taken_names: ir
                .globals
                .values()
                .filter_map(|it| Some(it.name.text()?.to_owned()))
                .collect(),
            macros,
            ..Locals::new(&start, Language::of(function), values)
        };
        let mut all = vec![safe.clone()];
        if has_run {
            keeper.written.ignores_ties = true;
            let (values, _) = keeper.values(&stuck);
            let mut doubts =
                refusals.iter().filter(|it| values.iter().any(|own| own.expression == it.0));
            all.extend(doubts.next().map(|it| Locals {
                doubt: Some(keeper.obstacle(it)),
                values: values.clone(),
                ..safe
            }));
        }
        all.retain(|it| !it.values.is_empty());
        (all, refusals.iter().filter(|_| has_run).map(|it| keeper.obstacle(it)).collect())
    })
}

/// The loop that starts at `start`. A pass may drop the place of a `for (;;)`, which is then known
/// by its first statement, so else it is the innermost that holds this and the accesses.
fn written_loop(
    original: &FunctionView<'_>,
    start: &SourceFrame,
    accesses: &[&SourceLoad],
) -> Option<(LoopId, SourceFrame)> {
    let (loops, position) = (original.flow().loops(), |it: &SourceFrame| (it.line, it.column));
    let all = loops.ids().filter_map(|id| Some((id, loop_source(original, loops.header(id))?)));
    let mut above = Vec::from_iter(
        all.filter(|it| it.1.file == start.file && position(&it.1) <= position(start)),
    );
    above.sort_by_key(|it| Reverse(position(&it.1)));
    let last =
        accesses.iter().filter_map(|it| it.source.as_ref()).chain([start]).map(position).max();
    let holds_all = |id| loop_text(original, id).iter().any(|it| Some(it.1) >= last);
    let (id, own) = above.iter().find(|it| it.1 == *start || holds_all(it.0))?;
    // The loops of one macro share a place.
    above.iter().all(|it| it.0 == *id || it.1 != *own).then(|| (*id, own.clone()))
}

fn inner_loads(function: &FunctionView<'_>, id: LoopId) -> impl Iterator<Item = ValueId> {
    let (ir, loops) = (function.ir(), function.flow().loops());
    let blocks = loops.blocks(id).iter().filter(move |&&it| loops.innermost(it) != Some(id));
    let instructions = blocks.flat_map(|&it| &ir.blocks[it].instructions).copied();
    instructions.filter(|&it| matches!(ir[it].kind, Kind::Load(_)))
}

/// An access that the optimizer has left in the loop.
type Stuck = (SourceName, Option<SourceFrame>);

struct Keeper<'a> {
    original: &'a FunctionView<'a>,
    written: WrittenLoop<'a>,
    places: FxHashMap<ValueId, Position>,
}

impl Keeper<'_> {
    /// What can be kept and what cannot, in the order of the source.
    fn values(&self, stuck: &[Stuck]) -> (Vec<Kept>, Vec<(String, Unkept)>) {
        let (mut values, mut refusals, mut tried) = (Vec::new(), Vec::new(), Vec::new());
        for &sample in &self.written.instructions {
            let candidates = match self.written.function[sample].kind {
                Kind::Load(_) => self.field(sample, stuck),
                _ => self.container(sample, stuck),
            };
            for candidate in candidates.into_iter().flatten() {
                let key = (candidate.expression.clone(), candidate.kind);
                // An index could change, though its element is the same in the IR.
                if !tried.contains(&key) && !candidate.expression.contains('[') {
                    match self.keep(candidate) {
                        Ok(kept) => values.push(kept),
                        Err(Unkept::NoField) => {}
                        Err(unkept) => refusals.push((key.0.clone(), unkept)),
                    }
                    tried.push(key);
                }
            }
        }
        (values, refusals)
    }

    fn obstacle(&self, (expression, unkept): &(String, Unkept)) -> String {
        let value = code(expression);
        plain(match *unkept {
            Unkept::Touched(other) => {
                let other = Prose::new(self.original).cite(other);
                compose("the source does not rule out that {} touches {}", [other, value])
            }
            Unkept::Moved(other) => compose(
                "{} may change the address of {}",
                [Prose::new(self.original).cite(other), value],
            ),
            Unkept::Conditional => compose("the loop may end without reading {}", [value]),
            Unkept::NotPlain => words("the loop has a volatile or atomic access, or may `longjmp`"),
            Unkept::NoField => compose("{} is no field", [value]),
        })
    }

    fn field(&self, load: ValueId, stuck: &[Stuck]) -> Option<Vec<Candidate>> {
        let name = access_name(self.original, load).filter(|it| it.is_typeable)?;
        stuck.iter().find(|it| it.0.exact() == Some(&name.expression))?;
        let SourceName { expression, c_type, .. } = name;
        Some(vec![Candidate { sample: load, expression, c_type, kind: KeptKind::Invariant }])
    }

    /// The optimizer shares loads between `size()` and `[]`, so one stuck load stands for both.
    fn container(&self, call: ValueId, stuck: &[Stuck]) -> Option<Vec<Candidate>> {
        let is_accessor =
            |&it: &ValueId| self.written.accessor(it).is_some() && self.written.has_path(it);
        let place = Some(call).filter(is_accessor).map(|it| self.places[&it])?;
        let here =
            stuck.iter().filter(|it| it.1.as_ref().is_some_and(|it| (it.line, it.column) == place));
        let expression = here.filter_map(|it| it.0.container.as_ref()).next()?.expression.clone();
        let siblings = self.written.instructions.iter().copied().filter(is_accessor);
        let siblings = siblings.filter(|&it| self.written.is_same_object(call, it)).map(|it| {
            let is_size = self.written.accessor(it) == Some(Accessor::Size);
            let kind = if is_size { KeptKind::Size } else { KeptKind::Data };
            Candidate { sample: it, expression: expression.clone(), c_type: None, kind }
        });
        Some(siblings.collect())
    }

    fn keep(&self, candidate: Candidate) -> Result<Kept, Unkept> {
        let Candidate { sample, expression, c_type, kind } = candidate;
        let keeping = self.written.keep(sample)?;
        Ok(Kept {
            expression,
            kind: if keeping.is_updated { KeptKind::Updated } else { kind },
            c_type,
            accesses: self.places_of(keeping.accesses),
            observers: self.places_of(keeping.observers),
            needs_guard: keeping.needs_guard,
        })
    }

    fn places_of(&self, instructions: impl IntoIterator<Item = ValueId>) -> Vec<Position> {
        instructions.into_iter().map(|it| self.places[&it]).collect()
    }
}

/// An access before any pass, with the value that it reads.
struct Candidate {
    sample: ValueId,
    expression: String,
    c_type: Option<String>,
    kind: KeptKind,
}
