//! The writes that an access may see. A certain, covering write hides those above it.

use ir_grammar::{Kind, TypeSize, ValueId};
use rustc_hash::FxHashMap;

use super::Explainer;
use super::search::{State, Step};
use crate::alias::{Answer, Iterations, Overlap, Query, Rule};
use crate::mssa::AccessId;

/// Whether a write, where it is the last on the path, is sure to have written the memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    /// All of it.
    Must,
    /// Some of it.
    Partial,
    May,
}

/// Of the loops around the reader.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Iteration {
    /// This one, and perhaps earlier ones too; or there is no loop.
    Same,
    Earlier,
}

/// A writer of the access in question, or a reader.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dependence {
    pub access: AccessId,
    pub certainty: Certainty,
    pub iteration: Iteration,
    pub rule: Rule,
    /// Where `rule` says that a call writes through an operand: why that may be the memory.
    pub operand_rule: Option<Rule>,
    /// The rule that keeps the two apart within one iteration, and does not hold across.
    pub lapsed_rule: Option<Rule>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Writers {
    /// Those of the same iteration first, and otherwise the nearest.
    pub writers: Vec<Dependence>,
    /// The Defs on the way that are no writers, each with the rule that says so.
    pub passed: Vec<(AccessId, Rule)>,
    /// Why there is nothing to search for, if the access loads memory that never changes.
    pub constant: Option<Rule>,
    /// Whether the access may see memory as the function found it.
    pub reaches_entry: bool,
    /// If not, the search ran into its limit, and any other Def may be a writer too.
    pub is_complete: bool,
}

/// The result of [`Explainer::writer_below`].
pub(crate) struct NearestWriter {
    pub(crate) writer: Option<(ValueId, Rule)>,
    pub(crate) is_complete: bool,
    pub(crate) steps: u32,
}

/// What the asker knows of a Def without the alias rules.
pub(crate) enum Screen {
    Examine,
    /// It is no writer.
    Pass,
    /// It is no writer, and hides all that is above it.
    EndPath,
}

/// What a Def is to the access, on some paths.
#[derive(Clone, Copy)]
pub(super) enum Finding {
    Passed(Rule, Iteration),
    Writes(Dependence),
}

/// What is known of one Def, over all the paths that have met it. The iterations are kept apart
/// until the end, or a miss in this one would be forgotten beside a write in an earlier one.
#[derive(Clone, Copy, Default)]
pub(super) struct Findings {
    same: Option<Finding>,
    earlier: Option<Finding>,
}

impl Findings {
    pub(super) fn add(&mut self, finding: Finding) {
        let (Finding::Passed(_, iteration) | Finding::Writes(Dependence { iteration, .. })) =
            finding;
        let known = match iteration {
            Iteration::Same => &mut self.same,
            Iteration::Earlier => &mut self.earlier,
        };
        *known = Some(known.map_or(finding, |known| known.and(finding)));
    }

    /// Whether no other path can change the sum.
    pub(super) fn is_final(&self) -> bool {
        matches!(self.same, Some(Finding::Writes(Dependence { certainty: Certainty::May, .. })))
    }

    pub(super) fn sum(self) -> Option<Finding> {
        self.same.into_iter().chain(self.earlier).reduce(Finding::and)
    }
}

impl Finding {
    fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::Passed(rule, first), Self::Passed(_, second)) => {
                Self::Passed(rule, first.max(second))
            }
            (Self::Passed(_, missed), Self::Writes(writer))
            | (Self::Writes(writer), Self::Passed(_, missed)) => {
                // To miss the memory in this iteration does not put an earlier one in doubt.
                let is_certain = missed < writer.iteration;
                let certainty = if is_certain { writer.certainty } else { Certainty::May };
                Self::Writes(Dependence { certainty, ..writer })
            }
            (Self::Writes(first), Self::Writes(second)) if first.iteration != second.iteration => {
                Self::Writes(if first.iteration == Iteration::Same { first } else { second })
            }
            (Self::Writes(first), Self::Writes(second)) => {
                Self::Writes(if first.certainty >= second.certainty { first } else { second })
            }
        }
    }
}

impl Explainer<'_> {
    /// For a Def, these are the writes that it may read or overwrite.
    pub fn writers(&mut self, access: AccessId) -> Writers {
        let load = self.ssa[access].instruction().filter(|_| self.ssa[access].is_use());
        if let constant @ Some(_) = load.and_then(|load| self.alias.is_constant_load(load)) {
            return Writers {
                constant,
                reaches_entry: true,
                is_complete: true,
                ..Writers::default()
            };
        }
        match self.ssa[access].instruction() {
            Some(instruction) => self.writers_for(Query::of(self.function, instruction)),
            None => Writers { is_complete: true, ..Writers::default() },
        }
    }

    /// The writers of the bytes that a call touches through one argument, such as a copy's source.
    pub fn writers_of_argument(&mut self, call: ValueId, index: usize) -> Writers {
        let location = Some(self.alias.operand_location(call, index));
        self.writers_for(Query { instruction: call, location })
    }

    fn writers_for(&mut self, query: Query) -> Writers {
        self.steps_left = self.search_limit;
        let mut places = FxHashMap::default();
        let mut findings: Vec<(AccessId, Findings)> = Vec::new();
        let outcome =
            self.search_for(query, AccessId::LIVE_ON_ENTRY, |this, def, instruction, state| {
                let (finding, step) = this.examine(def, instruction, state);
                let place = *places.entry(def).or_insert_with(|| {
                    findings.push((def, Findings::default()));
                    findings.len() - 1
                });
                findings[place].1.add(finding);
                step
            });
        let (mut writers, mut passed) = (Vec::new(), Vec::new());
        for (def, finding) in findings.into_iter().filter_map(|(def, it)| Some((def, it.sum()?))) {
            match finding {
                Finding::Passed(rule, _) => passed.push((def, rule)),
                Finding::Writes(writer) => writers.push(writer),
            }
        }
        writers.sort_by_key(|writer| writer.iteration);
        let (reaches_entry, is_complete) = (outcome.reaches_entry, outcome.is_complete);
        Writers { writers, passed, constant: None, reaches_entry, is_complete }
    }

    /// Searches for a writer that may run after the last time that `ceiling` did, and stops at the
    /// first. `ceiling` must dominate the access. What only a replaceable body spares counts too.
    pub(crate) fn writer_below(
        &mut self,
        query: Query,
        ceiling: AccessId,
        limit: u32,
        screen: impl Fn(ValueId) -> Screen,
    ) -> NearestWriter {
        self.steps_left = limit;
        let mut writer = None;
        let outcome = self.search_for(query, ceiling, |this, def, instruction, state| {
            match screen(instruction) {
                Screen::Examine => {}
                Screen::Pass => return Step::Continue,
                Screen::EndPath => return Step::EndPath,
            }
            match this.examine(def, instruction, state).0 {
                Finding::Writes(Dependence { rule, .. })
                | Finding::Passed(rule @ Rule::EquivalentBody, _) => {
                    writer = Some((instruction, rule))
                }
                Finding::Passed(..) => return Step::Continue,
            }
            Step::EndSearch
        });
        NearestWriter { writer, is_complete: outcome.is_complete, steps: limit - self.steps_left }
    }

    /// What a Def is to the query on one path, and whether that path goes on.
    pub(super) fn examine(
        &mut self,
        def: AccessId,
        instruction: ValueId,
        state: &State,
    ) -> (Finding, Step) {
        let mut writer = Dependence {
            access: def,
            certainty: Certainty::Must,
            iteration: self.iteration(state),
            rule: Rule::FreshAllocation,
            operand_rule: None,
            lapsed_rule: None,
        };
        if self.allocates(instruction, state) {
            return (Finding::Writes(writer), Step::EndPath);
        }
        let verdict = self.clobbers(instruction, &state.query, state.apart);
        if !verdict.clobbers {
            return (Finding::Passed(verdict.rule, writer.iteration), Step::Continue);
        }
        (writer.certainty, writer.rule) =
            self.certainty(instruction, state).unwrap_or((Certainty::May, verdict.rule));
        if let Rule::PassedToCall(_) = writer.rule {
            writer.operand_rule = verdict.answer.map(|answer| answer.rule);
        }
        if state.apart.scopes != Iterations::Same {
            let within = self.may_write(instruction, state.query.instruction, Iterations::Same);
            let is_lapsed = !within.clobbers && writer.iteration == Iteration::Earlier;
            writer.lapsed_rule = is_lapsed.then_some(within.rule);
        }
        let step = if writer.certainty == Certainty::Must { Step::EndPath } else { Step::Continue };
        (Finding::Writes(writer), step)
    }

    /// Whether the path ends at this Def. Cheaper than [`Self::examine`], which agrees.
    pub(super) fn hides(&mut self, instruction: ValueId, state: &State) -> bool {
        self.allocates(instruction, state)
            || matches!(self.certainty(instruction, state), Some((Certainty::Must, _)))
                && self.alias.clobbers(instruction, &state.query, state.apart).clobbers
    }

    /// A call such as `calloc` gives its object its first contents, though it counts as no write.
    fn allocates(&mut self, instruction: ValueId, state: &State) -> bool {
        matches!(self.function[instruction].kind, Kind::Call(_))
            && self.alias.is_local_object(instruction)
            && state
                .query
                .location
                .is_some_and(|it| self.alias.underlying_object(it.pointer) == instruction)
            && !self.alias.may_vary(instruction, state.apart.values)
    }

    /// `None` unless the Def is sure to write some of the memory.
    pub(super) fn certainty(
        &mut self,
        instruction: ValueId,
        state: &State,
    ) -> Option<(Certainty, Rule)> {
        let wanted = state.query.location?;
        let (size, written) = (wanted.size.exact()?, self.alias.certain_write(instruction)?);
        let answer = self.alias.overlap(&written, &wanted, state.apart);
        let certainty = match answer.overlap {
            Overlap::No | Overlap::May => return None,
            _ if covers(written.size.exact()?, size, answer) => Certainty::Must,
            _ => Certainty::Partial,
        };
        Some((certainty, answer.rule))
    }

    /// A back edge of a loop that the access is not in leads to no earlier iteration of its own.
    fn iteration(&self, state: &State) -> Iteration {
        let (Iterations::Around(header), Some(block)) =
            (state.apart.scopes, self.function[state.query.instruction].block)
        else {
            return Iteration::Same;
        };
        let loops = self.flow.loops();
        let is_inside = match loops.innermost(header).filter(|&it| loops.header(it) == header) {
            Some(natural) => loops.contains(natural, block),
            None => self.flow.cycles().share_cycle(header, block),
        };
        if is_inside { Iteration::Earlier } else { Iteration::Same }
    }
}

fn covers(written: TypeSize, wanted: TypeSize, answer: Answer) -> bool {
    let start = match (answer.overlap, answer.offset) {
        (Overlap::Must, _) => Some(0),
        _ if answer.rule == Rule::WholeObject => {
            return written.fixed() >= wanted.fixed() && !wanted.is_scalable;
        }
        (_, offset) => offset.and_then(|offset| u64::try_from(offset).ok()),
    };
    (written.is_scalable || !wanted.is_scalable)
        && start.is_some_and(|start| start.saturating_add(wanted.bytes) <= written.bytes)
}
