//! All that is known about one access, as one value. Text, JSON, hover, graph and the report on
//! loops only render it.

use std::cmp::Reverse;
use std::mem::discriminant;

use ir_grammar::ValueId;
use memssa_analysis::alias::Rule;
use memssa_analysis::explain::{Dependence, Explainer, Fix, Standing};
use memssa_analysis::internal::{
    Account, Cure, InLoop, Reason, Site, SummarySource, Types, steps_spent,
};
use memssa_analysis::mssa::{AccessId, Clobber, Mode};
use memssa_document::FunctionView;
use memssa_source::{SourceName, access_name, split_off_defs};

use super::globals_aa::WithGlobalsAa;
use super::{Prose, Remedy, TranslationUnit, suggest};

/// So many of a callee's writes are enough to say what it writes, or that it writes much.
pub(super) const MOST_CALLEE_WRITES: usize = 8;

pub struct Explanation {
    pub access: AccessId,
    pub instruction: ValueId,
    pub name: Option<SourceName>,
    /// For a read in a loop.
    pub in_loop: Option<InLoop>,
    /// What decides that verdict, if the optimizer has put it into another part of the source's loop.
    pub(crate) split_off_writer: Option<ValueId>,
    /// Whether it reads a variable that is declared in its loop, and so can never leave that.
    pub(crate) lives_one_iteration: bool,
    /// Those of the same iteration first, and otherwise the nearest.
    pub writers: Vec<Related>,
    /// Each writer is in exactly one. Those that hold the access in its loop come first.
    pub causes: Vec<Cause>,
    /// The Defs on the way that are no writers.
    pub passed: Vec<(AccessId, Rule)>,
    /// The rule by which the memory never changes.
    pub constant: Option<Rule>,
    pub reaches_entry: bool,
    /// If not, any other Def may be a writer too.
    pub is_complete: bool,
    /// The work that the search for writers took.
    pub steps: u32,
    pub readers: Option<Readers>,
    pub(crate) cures: Vec<Cure>,
    pub remedies: Vec<Remedy>,
    pub fixes: Vec<Fix>,
    /// `None` if it was not asked for, or the request was cancelled.
    pub llvm: Option<LlvmAnswer>,
}

/// A writer of the access, or a reader.
pub struct Related {
    pub dependence: Dependence,
    pub instruction: ValueId,
    pub account: Account,
    /// Whether it holds the access in its loop.
    pub is_blocker: bool,
}

pub struct Readers {
    pub list: Vec<Related>,
    pub is_complete: bool,
}

/// Writers that are writers for one kind of reason.
pub struct Cause {
    /// Positions among the explanation's writers. There is at least one.
    pub writers: Vec<usize>,
    pub is_blocker: bool,
}

pub struct LlvmAnswer {
    /// What LLVM's passes get: a Use's operand, or the walker's answer for a Def.
    pub clobber: Clobber,
    pub standing: Standing,
    /// Where LLVM stops for a call whose body spares the memory: some of what that body does write.
    pub callee_writes: Vec<Site>,
    /// `None` unless `globals-aa` is off and may change the answer.
    pub(crate) with_globals_aa: Option<WithGlobalsAa>,
}

/// How much is worked out. Each has all of the one before, but for `Loop`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Depth {
    /// The writers, their reasons, and LLVM's standing.
    Writers,
    Remedies,
    /// Only the writers that hold a load in its loop, and the remedies.
    Loop,
    /// Readers and fixes too, each of which takes the whole function.
    Whole,
}

impl Depth {
    /// For an answer that follows the pointer or the cursor.
    pub fn at_a_glance(function: &FunctionView<'_>) -> Depth {
        if function.is_small() { Depth::Remedies } else { Depth::Writers }
    }
}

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
        let mut in_loop = InLoop::of(explainer, access);
        let split_off_writer = (in_loop.as_mut().filter(|it| it.hold.is_stuck()))
            .and_then(|it| it.widen(explainer, instruction, &split_off_defs(function, it.id)));
        let mut found = match depth {
            Depth::Loop => Default::default(),
            Depth::Writers | Depth::Remedies | Depth::Whole => explainer.writers(access),
        };
        let steps = steps_spent(explainer);
        if let Some(in_loop) = in_loop.as_ref().filter(|_| depth == Depth::Loop) {
            (found.writers, found.is_complete) =
                (in_loop.dependences(explainer, instruction), true);
        }
        let relate = |&dependence: &Dependence| {
            let writer = function.ssa()[dependence.access].instruction()?;
            let account = Account::of(explainer, &dependence, writer, instruction);
            let is_blocker =
                in_loop.as_ref().is_some_and(|it| it.blockers.contains(&dependence.access));
            Some(Related { dependence, instruction: writer, account, is_blocker })
        };
        let writers = Vec::from_iter(found.writers.iter().filter_map(relate));
        let mut explanation = Self {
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
            cures: Vec::new(),
            remedies: Vec::new(),
            fixes: Vec::new(),
            llvm: None,
        };
        // Where we see no writer in a loop, the cause may be one that LLVM sees.
        if depth != Depth::Loop || explanation.writers.is_empty() {
            explanation.llvm = explanation.judge(function, explainer);
        }
        if depth != Depth::Writers && !function.has_errors() {
            explanation.cures = explanation.try_cures(function, explainer);
            explanation.remedies = suggest(&Prose::new(function), explainer, &explanation, unit);
        }
        if depth == Depth::Whole {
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

    fn judge(
        &self,
        function: &FunctionView<'_>,
        explainer: &mut Explainer<'_>,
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
        let with_globals_aa = WithGlobalsAa::of(function, self.access, clobber, standing);
        Some(LlvmAnswer { clobber, standing, callee_writes, with_globals_aa })
    }

    fn try_cures(&self, function: &FunctionView<'_>, explainer: &mut Explainer<'_>) -> Vec<Cure> {
        // In a loop a cure is judged by the loop, so LLVM's answers need not be worked out.
        let answer = match self.in_loop {
            Some(_) => Some(AccessId::LIVE_ON_ENTRY),
            None => self.llvm.as_ref().map(|it| it.clobber.access),
        };
        let limit = function.item.document.settings.check_limit;
        answer.map_or(Vec::new(), |answer| Cure::all(explainer, self.access, answer, limit))
    }

    fn find_readers(&self, function: &FunctionView<'_>, explainer: &mut Explainer<'_>) -> Readers {
        let readers = explainer.readers(self.access);
        let relate = |&dependence: &Dependence| {
            let instruction = function.ssa()[dependence.access].instruction()?;
            let account = Account::of(explainer, &dependence, self.instruction, instruction);
            Some(Related { dependence, instruction, account, is_blocker: false })
        };
        Readers {
            list: readers.readers.iter().filter_map(relate).collect(),
            is_complete: readers.is_complete,
        }
    }
}

pub fn llvm_answer(function: &FunctionView<'_>, access: AccessId) -> Option<Clobber> {
    let mode = if function.ssa()[access].is_use() { Mode::Optimized } else { Mode::Walker };
    function.clobbers(mode).get(access)
}

fn group(writers: &[Related]) -> Vec<Cause> {
    let key = |writer: &Related| {
        let reason = &writer.account.reason;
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
        let reason = &writers[cause.writers[0]].account.reason;
        let is_marker = matches!(reason, Reason::StartsLifetime | Reason::EndsLifetime);
        let weight = (!is_marker, reason.is_real(), reason.orders(), cause.writers.len());
        Reverse(cause.is_blocker.then_some(weight))
    });
    causes
}
