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

use super::globals_aa::WithGlobalsAa;
use super::{Prose, Remedy, TranslationUnit, suggest};
use crate::base::function::FunctionView;
use crate::base::names::SourceName;

/// So many of a callee's writes are enough to say what it writes, or that it writes much.
pub(super) const MOST_CALLEE_WRITES: usize = 8;

pub(crate) struct Explanation {
    pub(crate) access: AccessId,
    pub(crate) instruction: ValueId,
    pub(crate) name: Option<SourceName>,
    /// For a read in a loop.
    pub(crate) in_loop: Option<InLoop>,
    /// What decides that verdict, if the optimizer has put it into another part of the source's loop.
    pub(crate) split_off_writer: Option<ValueId>,
    /// Whether it reads a variable that is declared in its loop, and so can never leave that.
    pub(crate) lives_one_iteration: bool,
    /// Those of the same iteration first, and otherwise the nearest.
    pub(crate) writers: Vec<Related>,
    /// Each writer is in exactly one. Those that hold the access in its loop come first.
    pub(crate) causes: Vec<Cause>,
    /// The Defs on the way that are no writers.
    pub(crate) passed: Vec<(AccessId, Rule)>,
    /// The rule by which the memory never changes.
    pub(crate) constant: Option<Rule>,
    pub(crate) reaches_entry: bool,
    /// If not, any other Def may be a writer too.
    pub(crate) is_complete: bool,
    /// The work that the search for writers took.
    pub(crate) steps: u32,
    pub(crate) readers: Option<Readers>,
    pub(crate) cures: Vec<Cure>,
    pub(crate) remedies: Vec<Remedy>,
    pub(crate) fixes: Vec<Fix>,
    /// `None` if it was not asked for, or the request was cancelled.
    pub(crate) llvm: Option<LlvmAnswer>,
}

/// A writer of the access, or a reader.
pub(crate) struct Related {
    pub(crate) dependence: Dependence,
    pub(crate) instruction: ValueId,
    pub(crate) account: Account,
    /// Whether it holds the access in its loop.
    pub(crate) is_blocker: bool,
}

pub(crate) struct Readers {
    pub(crate) list: Vec<Related>,
    pub(crate) is_complete: bool,
}

/// Writers that are writers for one kind of reason.
pub(crate) struct Cause {
    /// Positions among the explanation's writers. There is at least one.
    pub(crate) writers: Vec<usize>,
    pub(crate) is_blocker: bool,
}

pub(crate) struct LlvmAnswer {
    /// What LLVM's passes get: a Use's operand, or the walker's answer for a Def.
    pub(crate) clobber: Clobber,
    pub(crate) standing: Standing,
    /// Where LLVM stops for a call whose body spares the memory: some of what that body does write.
    pub(crate) callee_writes: Vec<Site>,
    /// `None` unless `globals-aa` is off and may change the answer.
    pub(crate) with_globals_aa: Option<WithGlobalsAa>,
}

/// How much is worked out. Each has all of the one before, but for `Loop`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Depth {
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
    pub(crate) fn at_a_glance(function: &FunctionView<'_>) -> Depth {
        if function.is_small() { Depth::Remedies } else { Depth::Writers }
    }
}

impl Explanation {
    /// `None` for a MemoryPhi. An explainer can serve any number of explanations.
    pub(crate) fn of(
        function: &FunctionView<'_>,
        explainer: &mut Explainer<'_>,
        access: AccessId,
        depth: Depth,
    ) -> Option<Self> {
        Self::within(&TranslationUnit::default(), function, explainer, access, depth)
    }

    /// With a compiler in `unit`, some remedies are left for it to test.
    pub(crate) fn within(
        unit: &TranslationUnit<'_>,
        function: &FunctionView<'_>,
        explainer: &mut Explainer<'_>,
        access: AccessId,
        depth: Depth,
    ) -> Option<Self> {
        let instruction = function.ssa()[access].instruction()?;
        let mut in_loop = InLoop::of(explainer, access);
        let split_off_writer = (in_loop.as_mut().filter(|it| it.hold.is_stuck()))
            .and_then(|it| it.widen(explainer, instruction, &function.split_off_defs(it.id)));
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
            name: function.access_name(instruction),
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
            explanation.fixes = function.fixes(explainer, access);
            explanation.readers = Some(explanation.find_readers(function, explainer));
        }
        Some(explanation)
    }

    pub(crate) fn blockers(&self) -> impl Iterator<Item = &Related> + Clone {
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
        let clobber = function.llvm_answer(self.access)?;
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

impl FunctionView<'_> {
    pub(crate) fn llvm_answer(&self, access: AccessId) -> Option<Clobber> {
        let mode = if self.ssa()[access].is_use() { Mode::Optimized } else { Mode::Walker };
        self.clobbers(mode).get(access)
    }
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
