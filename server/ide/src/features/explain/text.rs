//! The explanation for people: the verdict first, then the writers, the fixes and LLVM's answer.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use ir_grammar::{Kind, Linkage, ValueId};
use memssa_analysis::alias::{Missing, Rule};
use memssa_analysis::explain::{
    Certainty, Dependence, Explainer, Fix, Iteration, Readers, SEARCH_LIMIT, Standing, Writers,
};
use memssa_analysis::mssa::{AccessId, Cause, Mode};

use super::reasons::Pair;
use crate::Markup;
use crate::base::function::FunctionView;
use crate::base::markup::{Inline, phrase};
use crate::base::names::count;
use crate::features::motion::describe_hoisting;

/// What a glance takes in.
const WRITERS_AT_A_GLANCE: usize = 3;
const FIXES_AT_A_GLANCE: usize = 2;
/// Each fix is tested on the whole function, which a hover cannot wait for above so many values.
const LARGEST_FIXED_AT_A_GLANCE: usize = 4000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Length {
    /// A glance without fixes and hoisting, whose trials each take the whole function.
    Brief,
    Glance,
    Whole,
}

impl Length {
    fn shown(self, at_a_glance: usize) -> usize {
        if self == Length::Whole { usize::MAX } else { at_a_glance }
    }
}

impl FunctionView<'_> {
    pub(crate) fn explanation(
        &self,
        access: AccessId,
        instruction: ValueId,
        length: Length,
    ) -> Markup {
        let mut explainer = self.explainer();
        let writers = explainer.writers(access);
        self.explain_writers(&mut explainer, access, instruction, &writers, length)
    }

    pub(crate) fn explain_writers(
        &self,
        explainer: &mut Explainer<'_>,
        access: AccessId,
        instruction: ValueId,
        writers: &Writers,
        length: Length,
    ) -> Markup {
        let standing =
            self.llvm_answer(access).map_or(Standing::Agrees, |it| explainer.standing(access, it));
        let is_quick = match length {
            Length::Brief => false,
            Length::Glance => self.ir().values.len() <= LARGEST_FIXED_AT_A_GLANCE,
            Length::Whole => true,
        };
        let fixes = if is_quick { self.fixes(explainer, access) } else { Vec::new() };

        let mut text = Markup::default();
        let mut heading = vec![Inline::Strong(self.spell(access))];
        if length == Length::Whole {
            let line = format!(" on line {}, ", self.line_of(access));
            heading.extend([line.into(), Inline::Code(self.quote(instruction))]);
        }
        heading.extend(self.source_note(instruction));
        text.paragraph(heading);
        text.paragraph(self.verdict(access, instruction, writers));
        if standing != Standing::Agrees {
            text.paragraph(self.describe_standing(standing));
        }
        self.list_writers(instruction, writers, length, &mut text);
        if length == Length::Whole && !self.ssa()[access].is_use() {
            self.list_readers(&explainer.readers(access), &mut text);
        }
        self.list_fixes(&fixes, length, &mut text);
        if length != Length::Brief {
            describe_hoisting(self, instruction, &mut text);
        }
        self.describe_llvm(access, standing, writers, &mut text);
        text
    }

    fn verdict(&self, access: AccessId, instruction: ValueId, writers: &Writers) -> Vec<Inline> {
        if let Some(rule) = writers.constant {
            return phrase(
                "{}: the memory never changes ({}).",
                [Inline::Strong("No writer".into()), rule_name(rule)],
            );
        }
        if !self.flow().dominators().is_reachable(self.ssa().block(access)) {
            return phrase(
                "{}: this code cannot be reached.",
                [Inline::Strong("No writer".into())],
            );
        }
        let is_store = matches!(self.ir()[instruction].kind, Kind::Store(_));
        let verb = Inline::from(if is_store { "overwrite" } else { "see" });
        let number = Inline::Strong(count(writers.writers.len(), "writer"));
        match (writers.is_complete, writers.writers.len(), writers.reaches_entry) {
            (false, ..) => phrase(
                "At least {}. The search is incomplete: it stopped after {} steps.",
                [number, SEARCH_LIMIT.to_string().into()],
            ),
            (_, 0, _) => phrase(
                "{}: it can only {} memory as the function found it.",
                [Inline::Strong("No writer".into()), verb],
            ),
            (.., true) => {
                phrase("{}. It may also {} memory as the function found it.", [number, verb])
            }
            (.., false) => phrase("{}.", [number]),
        }
    }

    fn list_writers(&self, reader: ValueId, writers: &Writers, length: Length, text: &mut Markup) {
        let shown = length.shown(WRITERS_AT_A_GLANCE);
        for dependence in writers.writers.iter().take(shown) {
            let Some(writer) = self.ssa()[dependence.access].instruction() else { continue };
            let reason = Pair { function: self, writer, reader }.reason(dependence);
            text.bullet([self.dependence(dependence), vec![Inline::Break], reason].concat());
        }
        if let Some(more @ 1..) = writers.writers.len().checked_sub(shown) {
            let words = [more.to_string().into(), Inline::Code("memssa why".to_owned())];
            text.bullet(phrase("and {} more: see {}, or the call hierarchy in an editor", words));
        }
        let mut by_rule: BTreeMap<&str, usize> = BTreeMap::new();
        writers.passed.iter().for_each(|(_, rule)| *by_rule.entry(rule.name()).or_default() += 1);
        let mut by_rule = Vec::from_iter(by_rule);
        by_rule.sort_by_key(|&(_, number)| Reverse(number));
        let groups = by_rule.iter().map(|&(rule, number)| {
            vec![format!("{number} by ").into(), Inline::Code(rule.to_owned())]
        });
        if !by_rule.is_empty() {
            let total = phrase("Passed {}: ", [count(writers.passed.len(), "write").into()]);
            text.paragraph(
                [total, Vec::from_iter(groups).join(&Inline::from(", ")), vec![".".into()]]
                    .concat(),
            );
        }
    }

    fn list_readers(&self, readers: &Readers, text: &mut Markup) {
        let number = Inline::Strong(count(readers.readers.len(), "reader"));
        text.paragraph(match readers.is_complete {
            true => phrase("{} in this function.", [number]),
            false => phrase("At least {}. The search is incomplete.", [number]),
        });
        readers.readers.iter().for_each(|reader| text.bullet(self.dependence(reader)));
    }

    fn dependence(&self, dependence: &Dependence) -> Vec<Inline> {
        let instruction = self.ssa()[dependence.access].instruction();
        let source = Vec::from_iter(instruction.and_then(|it| self.source_note(it)));
        [vec![Inline::Strong(label(dependence)), ": ".into()], self.cite(dependence.access), source]
            .concat()
    }

    fn list_fixes(&self, fixes: &[Fix], length: Length, text: &mut Markup) {
        if !fixes.is_empty() {
            let heading = Inline::Strong(
                if fixes.len() == 1 { "Tested fix" } else { "Tested fixes" }.to_owned(),
            );
            text.paragraph(phrase("{}, if the program keeps the promise:", [heading]));
        }
        fixes
            .iter()
            .take(length.shown(FIXES_AT_A_GLANCE))
            .for_each(|fix| text.bullet(self.describe_fix(fix)));
    }

    fn describe_llvm(
        &self,
        access: AccessId,
        standing: Standing,
        writers: &Writers,
        text: &mut Markup,
    ) -> Option<()> {
        let (defining, clobber) =
            (self.defining_access(access)?, self.clobbers(Mode::Walker).get(access)?);
        let mut words = match standing {
            Standing::Agrees => [self.describe_standing(standing), vec![" The ".into()]].concat(),
            _ => vec!["LLVM's ".into()],
        };
        if clobber.access == defining {
            words.push("defining access and clobber is ".into());
        } else {
            words.extend(phrase("defining access is {}, and its clobber ", [self.link(defining)]));
        }
        words.extend(self.cite(clobber.access));
        words.extend(match clobber.cause {
            Cause::Clobbered { def, rule } if def != clobber.access => {
                phrase(", because of {} (rule {}).", [self.link(def), rule_name(rule)])
            }
            Cause::Clobbered { rule, .. } | Cause::Constant(rule) => {
                phrase(" (rule {}).", [rule_name(rule)])
            }
            Cause::OutOfBudget { .. } => phrase(", where it reached its check limit.", []),
            Cause::InvariantGroup { .. } => phrase(", by `!invariant.group`.", []),
            _ => phrase(".", []),
        });
        if writers.writers.iter().any(|writer| self.hangs_on_internal_global(writer.rule)) {
            let analyses = " That is with `basic-aa`, `scoped-noalias-aa` and `tbaa`. At `-O2`, `globals-aa` may know more of an internal global.";
            words.extend(phrase(analyses, []));
        }
        text.paragraph(words);
        Some(())
    }

    fn hangs_on_internal_global(&self, rule: Rule) -> bool {
        let is_internal =
            |object| self.ir().global(object).is_some_and(|it| it.linkage == Linkage::Local);
        match rule {
            Rule::Reachable(object) => is_internal(object),
            Rule::Unknown(Missing::Identity(first, second)) => {
                is_internal(first) || is_internal(second)
            }
            _ => false,
        }
    }

    fn source_note(&self, instruction: ValueId) -> Option<Inline> {
        Some(format!(" ({})", self.describe_source(instruction)?).into())
    }
}

/// Such as "may, earlier iteration".
pub(super) fn label(dependence: &Dependence) -> String {
    let iteration =
        if dependence.iteration == Iteration::Earlier { ", earlier iteration" } else { "" };
    format!("{}{iteration}", certainty_name(dependence.certainty))
}

pub(super) fn certainty_name(certainty: Certainty) -> &'static str {
    match certainty {
        Certainty::Must => "must",
        Certainty::Partial => "partial",
        Certainty::May => "may",
    }
}

fn rule_name(rule: Rule) -> Inline {
    Inline::Code(rule.name().to_owned())
}
