//! Working an explanation out.

use std::cmp::Reverse;
use std::mem::discriminant;

use ir_grammar::ValueId;
use memssa_analysis::alias::Rule;
use memssa_analysis::explain::{
    AttributeFix, Blocker, Dependence, Derivation, Explainer, LoopRead, LoopStore, Reason, Removal,
    Standing, Types,
};
use memssa_analysis::mssa::{AccessId, Clobber, Mode};
use memssa_analysis::summaries::SummarySource;
use memssa_document::FunctionView;
use memssa_source::{access_name, split_off_defs};
use rustc_hash::FxHashSet;

use super::dumped::Dumped;
use super::explanation::{
    Cause, CopyExplanation, Depth, Explanation, LlvmAnswer, MOST_CALLEE_WRITES, Readers, Related,
};
use super::globals_aa::WithGlobalsAa;
use super::{Prose, TranslationUnit, suggest};
impl Explanation {
    /// `None` for a MemoryPhi. An explainer can serve any number of explanations.
    pub fn of(
        function: &FunctionView<'_>,
        explainer: &mut Explainer<'_>,
        access: AccessId,
        depth: Depth,
    ) -> Option<Self> {
        Self::within(&TranslationUnit::default(), function, explainer, access, depth)
    }

    /// With a compiler in `unit`, some remedies are left for it to test.
    pub fn within(
        unit: &TranslationUnit<'_>,
        function: &FunctionView<'_>,
        explainer: &mut Explainer<'_>,
        access: AccessId,
        depth: Depth,
    ) -> Option<Self> {
        let instruction = function.ssa()[access].instruction()?;
        let mut in_loop = LoopRead::of(explainer, access);
        let split_off_writer = (in_loop.as_mut().filter(|it| it.verdict.is_stuck()))
            .and_then(|it| it.widen(explainer, instruction, &split_off_defs(function, it.id)));
        let mut found = match depth {
            Depth::Loop => Default::default(),
            Depth::Writers | Depth::Remedies | Depth::Whole => explainer.writers(access),
        };
        let steps = explainer.steps_spent();
        let mut writers = Vec::new();
        match in_loop {
            Some(in_loop) if depth == Depth::Loop => {
                found.is_complete = true;
                for Blocker { dependence, alike } in in_loop.blockers(explainer, instruction) {
                    let writer = Related::writer(function, explainer, dependence, instruction);
                    writers.extend(writer.map(|it| Related { is_blocker: true, alike, ..it }));
                }
            }
            _ => {
                let blockers = in_loop.map_or(Vec::new(), |it| it.writers(explainer, instruction));
                let blockers = FxHashSet::from_iter(blockers);
                for &dependence in &found.writers {
                    let writer = Related::writer(function, explainer, dependence, instruction);
                    writers.extend(writer.map(|it| Related {
                        is_blocker: blockers.contains(&it.instruction),
                        ..it
                    }));
                }
            }
        }
        // Text with errors, or MemorySSA with a doubtful fact, may lack a reader.
        let is_sound = !function.has_errors() && !function.ir().globals_facts.is_doubtful;
        let removal = if is_sound { Removal::of(explainer, instruction) } else { None };
        let mut explanation = Self {
            loop_store: removal.as_ref().and_then(|_| LoopStore::of(explainer, instruction)),
            copy: CopyExplanation::of(function, explainer, instruction, removal.as_ref()),
            removal,
            access,
            instruction,
            name: access_name(function, instruction),
            lives_one_iteration: (in_loop.as_ref())
                .is_some_and(|it| it.renews_object(explainer, instruction)),
            in_loop,
            split_off_writer,
            causes: group(&writers),
            writers,
            passed: found.passed,
            constant: found.constant,
            reaches_entry: found.reaches_entry,
            // With a doubtful fact, MemorySSA itself may lack a Def.
            is_complete: found.is_complete && !function.ir().globals_facts.is_doubtful,
            steps,
            readers: None,
            attribute_fixes: Vec::new(),
            remedies: Vec::new(),
            fixes: Vec::new(),
            annotations: Vec::new(),
            llvm: None,
            dumped: None,
        };
        // Where we see no writer in a loop, the cause may be one that LLVM sees.
        if depth != Depth::Loop || explanation.writers.is_empty() {
            explanation.llvm = explanation.judge(function, explainer, depth);
            let fresh = explanation.llvm.as_ref().map(|it| it.clobber.access);
            explanation.dumped = Dumped::of(function, access, fresh);
        }
        if depth != Depth::Writers && !function.has_errors() {
            explanation.attribute_fixes = explanation.try_attributes(function, explainer);
            explanation.remedies = suggest(&Prose::new(function), explainer, &explanation, unit);
        }
        if depth == Depth::Whole {
            explanation.find_annotations(function, explainer);
            explanation.fixes = crate::fixes::fixes(function, explainer, access);
            explanation.readers = Some(explanation.find_readers(function, explainer));
        }
        Some(explanation)
    }

    pub fn blockers(&self) -> impl Iterator<Item = &Related> + Clone {
        self.writers.iter().filter(|writer| writer.is_blocker)
    }

    /// A Def of the loop that is no writer, though LLVM takes it for one, and the rule that it lacks.
    pub(crate) fn mistaken_writer(&self, function: &FunctionView<'_>) -> Option<(ValueId, Rule)> {
        let Standing::Imprecise { passed, rule } = self.llvm.as_ref()?.standing else {
            return None;
        };
        let (ssa, in_loop) = (function.ssa(), self.in_loop.as_ref()?);
        let is_inside = function.flow().loops().contains(in_loop.id, ssa.block(passed));
        Some((ssa[passed].instruction().filter(|_| is_inside)?, rule))
    }

    /// Each is tried on a copy of the function, so a hover does not wait for them.
    pub(crate) fn find_annotations(
        &mut self,
        function: &FunctionView<'_>,
        explainer: &mut Explainer<'_>,
    ) {
        if !function.has_errors() {
            let passed = Vec::from_iter(self.passed.iter().map(|it| it.0));
            let limit = function.item.document.settings.check_limit;
            self.annotations = explainer.rests_on(self.access, &passed, limit);
        }
    }

    fn judge(
        &self,
        function: &FunctionView<'_>,
        explainer: &mut Explainer<'_>,
        depth: Depth,
    ) -> Option<LlvmAnswer> {
        let clobber = llvm_answer(function, self.access)?;
        let is_limited = |it: &Related| matches!(it.dependence.rule, Rule::Limit(_));
        let standing = match explainer.standing(self.access, clobber) {
            _ if function.has_errors() => Standing::Unjudged,
            Standing::Agrees if !self.is_complete || self.writers.iter().any(is_limited) => {
                Standing::Unjudged
            }
            standing => standing,
        };
        let callee_writes = match standing {
            Standing::Imprecise { passed, rule: Rule::CalleeBody | Rule::EquivalentBody } => {
                let call = function.ssa()[passed].instruction()?;
                function.summaries().writes(function.ir(), call, MOST_CALLEE_WRITES)
            }
            _ => Vec::new(),
        };
        // It reads the whole module, and the report on loops does not tell of it.
        let with_globals_aa = (depth != Depth::Loop)
            .then(|| WithGlobalsAa::of(function, self.access, clobber, standing))
            .flatten();
        Some(LlvmAnswer { clobber, standing, callee_writes, with_globals_aa })
    }

    fn try_attributes(
        &self,
        function: &FunctionView<'_>,
        explainer: &mut Explainer<'_>,
    ) -> Vec<AttributeFix> {
        // In a loop a fix is judged by the loop, so LLVM's answers need not be worked out.
        let answer = match self.in_loop {
            Some(_) => Some(AccessId::LIVE_ON_ENTRY),
            None => self.llvm.as_ref().map(|it| it.clobber.access),
        };
        let limit = function.item.document.settings.check_limit;
        answer.map_or(Vec::new(), |answer| AttributeFix::all(explainer, self.access, answer, limit))
    }

    fn find_readers(&self, function: &FunctionView<'_>, explainer: &mut Explainer<'_>) -> Readers {
        let readers = explainer.readers(self.access);
        let relate = |&dependence: &Dependence| {
            let instruction = function.ssa()[dependence.access].instruction()?;
            let derivation = Derivation::of(explainer, &dependence, self.instruction, instruction);
            Some(Related { dependence, instruction, derivation, is_blocker: false, alike: None })
        };
        Readers {
            list: readers.readers.iter().filter_map(relate).collect(),
            is_complete: readers.is_complete,
        }
    }
}

impl Related {
    pub(super) fn writer(
        function: &FunctionView<'_>,
        explainer: &mut Explainer<'_>,
        dependence: Dependence,
        reader: ValueId,
    ) -> Option<Related> {
        let instruction = function.ssa()[dependence.access].instruction()?;
        let derivation = Derivation::of(explainer, &dependence, instruction, reader);
        Some(Related { dependence, instruction, derivation, is_blocker: false, alike: None })
    }
}

pub(super) fn group(writers: &[Related]) -> Vec<Cause> {
    let key = |writer: &Related| {
        let reason = &writer.derivation.reason;
        let is_byte = matches!(reason, Reason::Pointers { types: Types::CharacterWrite, .. });
        let kind = if *reason == Reason::Sometimes {
            &Reason::Overwrites(writer.dependence.certainty)
        } else {
            reason
        };
        (writer.is_blocker, discriminant(kind), is_byte)
    };
    let mut causes: Vec<Cause> = Vec::new();
    for (position, writer) in writers.iter().enumerate() {
        match causes.iter_mut().find(|cause| key(&writers[cause.writers[0]]) == key(writer)) {
            Some(cause) => cause.writers.push(position),
            None => causes.push(Cause { writers: vec![position], is_blocker: writer.is_blocker }),
        }
    }
    // Outside a loop the nearest cause tells the most, so the order stays as it is there.
    causes.sort_by_key(|cause| {
        let reason = &writers[cause.writers[0]].derivation.reason;
        let is_marker = matches!(reason, Reason::StartsLifetime | Reason::EndsLifetime);
        let weight =
            (!is_marker, reason.is_real(), reason.orders(), cause.instructions(writers).count());
        Reverse(cause.is_blocker.then_some(weight))
    });
    causes
}

pub fn llvm_answer(function: &FunctionView<'_>, access: AccessId) -> Option<Clobber> {
    let mode = if function.ssa()[access].is_use() { Mode::Optimized } else { Mode::Walker };
    function.clobbers(mode).get(access)
}
