//! Which of a loop's loads the source could make once, into a local.

use ir_grammar::{Kind, ValueId};
use memssa_analysis::locals::{Accessor, WrittenLoop};
use memssa_document::FunctionView;
use memssa_source::{Language, SourceName, access_name, loop_owner, loop_source, loop_text};
use rustc_hash::FxHashMap;

use super::change::{Change, Kept, KeptKind, Locals, Position, Remedy};
use super::evidence::TranslationUnit;
use crate::source_loops::{SourceLoad, SourceLoop};

/// One remedy for all of `loads` that can be kept. Only the compiler can test it.
pub(crate) fn suggest_locals(
    unit: &TranslationUnit<'_>,
    function: &FunctionView<'_>,
    region: &SourceLoop,
    loads: &[&SourceLoad],
) -> Option<Remedy> {
    let (start, language) = (region.start.as_ref()?, Language::of(function));
    if loads.is_empty() || start.is_in_library() || !matches!(language, Language::C | Language::Cxx)
    {
        return None;
    }
    let owner = loop_owner(function, *region.loops.first()?)?;
    let original = unit.before_passes()?.function_named(&owner).filter(|it| !it.has_errors())?;
    let (ir, flow) = (original.ir(), original.flow());
    let is_meant =
        |&id: &_| loop_source(&original, flow.loops().header(id)).as_ref() == Some(start);
    let [id] = Vec::from_iter(flow.loops().ids().filter(is_meant))[..] else { return None };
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
    let locals = original.with_points_to(|points_to| {
        let instructions = text.iter().map(|it| it.0).collect();
        let written = WrittenLoop { function: ir, flow, points_to, id, instructions };
        let keeper = Keeper { original: &original, written, places };
        Locals {
            file: start.path(),
            is_cxx: language == Language::Cxx,
            start: (start.line, start.column),
            values: keeper.values(function, loads),
            jumps: keeper.places_of(keeper.written.jumps()),
            has_signed_test: keeper.written.has_signed_test(),
            taken_names: ir
                .globals
                .values()
                .filter_map(|it| Some(it.name.text()?.to_owned()))
                .collect(),
        }
    })?;
    if locals.values.is_empty() {
        return None;
    }
    Some(Remedy {
        title: locals.title(),
        change: Change::Locals(locals),
        removes: loads.iter().map(|it| it.first()).collect(),
        guarded: 0,
        tested: None,
        edits: Vec::new(),
        vectorizes: false,
        measured: None,
    })
}

struct Keeper<'a> {
    original: &'a FunctionView<'a>,
    written: WrittenLoop<'a>,
    places: FxHashMap<ValueId, Position>,
}

impl Keeper<'_> {
    /// In the order of the source.
    fn values(&self, function: &FunctionView<'_>, loads: &[&SourceLoad]) -> Vec<Kept> {
        let stuck = loads.iter().filter_map(|it| Some((access_name(function, it.first())?, *it)));
        let stuck = Vec::from_iter(stuck);
        let (mut values, mut tried) = (Vec::new(), Vec::new());
        for &sample in &self.written.instructions {
            let candidates = match self.written.function[sample].kind {
                Kind::Load(_) => self.field(sample, &stuck),
                _ => self.container(sample, &stuck),
            };
            for candidate in candidates.into_iter().flatten() {
                let key = (candidate.expression.clone(), candidate.kind);
                // An index could change, though its element is the same in the IR.
                if !tried.contains(&key) && !candidate.expression.contains('[') {
                    tried.push(key);
                    values.extend(self.keep(candidate));
                }
            }
        }
        values
    }

    fn field(&self, load: ValueId, stuck: &[(SourceName, &SourceLoad)]) -> Option<Vec<Candidate>> {
        let name = access_name(self.original, load).filter(|it| it.is_typeable)?;
        stuck.iter().find(|it| it.0.exact() == Some(&name.expression))?;
        let SourceName { expression, c_type, .. } = name;
        Some(vec![Candidate { sample: load, expression, c_type, kind: KeptKind::Invariant }])
    }

    /// The optimizer shares loads between `size()` and `[]`, so one stuck load stands for both.
    fn container(
        &self,
        call: ValueId,
        stuck: &[(SourceName, &SourceLoad)],
    ) -> Option<Vec<Candidate>> {
        let is_accessor =
            |&it: &ValueId| self.written.accessor(it).is_some() && self.written.has_path(it);
        let place = Some(call).filter(is_accessor).map(|it| self.places[&it])?;
        let here = stuck
            .iter()
            .filter(|it| it.1.source.as_ref().is_some_and(|it| (it.line, it.column) == place));
        let expression = here.filter_map(|it| it.0.container.as_ref()).next()?.expression.clone();
        let siblings = self.written.instructions.iter().copied().filter(is_accessor);
        let siblings = siblings.filter(|&it| self.written.is_same_object(call, it)).map(|it| {
            let is_size = self.written.accessor(it) == Some(Accessor::Size);
            let kind = if is_size { KeptKind::Size } else { KeptKind::Data };
            Candidate { sample: it, expression: expression.clone(), c_type: None, kind }
        });
        Some(siblings.collect())
    }

    fn keep(&self, candidate: Candidate) -> Option<Kept> {
        let Candidate { sample, expression, c_type, kind } = candidate;
        let keeping = self.written.keep(sample)?;
        Some(Kept {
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
