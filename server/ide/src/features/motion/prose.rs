//! Moves and refusals in words.

use ir_grammar::{Function, Span, ValueId};
use memssa_analysis::alias::{Missing, Rule};
use memssa_analysis::motion::{Action, Attempt, Hazard, Landmark, Obstacle, Refusal};

use crate::Markup;
use crate::base::function::FunctionView;
use crate::base::markup::Inline;

/// Speaks of the instructions of `moved`, by their places in the text of `function`.
#[derive(Clone, Copy)]
pub(super) struct Prose<'a> {
    pub(super) function: &'a FunctionView<'a>,
    pub(super) moved: &'a Function,
}

impl Prose<'_> {
    /// Such as "hoist `%x` out of the loop at `%body`".
    #[deny(clippy::wildcard_enum_match_arm)]
    pub(super) fn title(self, attempt: &Attempt) -> String {
        let subject = self.subject(attempt.instruction);
        let landmark = attempt.outcome.as_ref().ok().map(|planned| match planned.landmark() {
            Landmark::Block(block) => format!("`%{}`", self.moved.blocks[block].name),
            Landmark::Instruction(instruction) => self.line(instruction),
        });
        let (words, preposition) = match attempt.action {
            Action::Hoist => (format!("hoist {subject} out of the loop"), "at"),
            Action::Sink => (format!("sink {subject} out of the loop"), "at"),
            Action::HoistCommon => (format!("hoist {subject} from every arm of the branch"), "in"),
            Action::MergeStores => ("merge the stores of all arms in their join".to_owned(), "at"),
            Action::Forward => (format!("replace {subject} by a known value"), "from"),
            Action::RemoveStore => ("remove the store as dead".to_owned(), "by"),
            _ => (format!("move {subject}"), "at"),
        };
        landmark.map_or(words.clone(), |landmark| format!("{words} {preposition} {landmark}"))
    }

    /// Such as "line 12 may write its memory (`captured`)". It calls `subject` "it".
    pub(super) fn reason(self, refusal: Refusal, subject: Option<ValueId>) -> Vec<Inline> {
        let blocker = match Some(refusal.blocker) == subject {
            true => "it".into(),
            false => self.link(refusal.blocker),
        };
        let mut words = vec![blocker, " ".into(), predicate(refusal.obstacle).into()];
        match refusal.obstacle {
            Obstacle::Writes(rule) | Obstacle::Reads(rule) => {
                words.extend([" (".into(), ground(rule), ")".into()]);
            }
            Obstacle::Guards(hazard) => words.extend([", and ".into(), danger(hazard).into()]),
            _ => {}
        }
        words
    }

    pub(super) fn plain_reason(self, refusal: Refusal, subject: Option<ValueId>) -> String {
        let mut text = Markup::default();
        text.paragraph(self.reason(refusal, subject));
        text.to_string()
    }

    fn subject(self, instruction: ValueId) -> String {
        match &self.moved.source.values[instruction].name {
            Some(name) => format!("`%{name}`"),
            None => {
                format!("the {}", self.function.text(self.moved.source.values[instruction].opcode))
            }
        }
    }

    /// A new instruction has no line, so the label of its block, or of that preheader's loop, stands in.
    pub(super) fn span(self, instruction: ValueId) -> Span {
        let Function { source, .. } = self.moved;
        let own = source.values[instruction].span;
        let Some(block) = self.moved[instruction].block.filter(|_| own.is_empty()) else {
            return own;
        };
        let is_old = self.function.ir().blocks.get(block).is_some();
        source.labels[if is_old { block } else { self.moved.successors(block)[0] }]
    }

    fn offset(self, instruction: ValueId) -> usize {
        self.function.locate(self.span(instruction)).start
    }

    fn line(self, instruction: ValueId) -> String {
        format!("line {}", self.function.item.document.line_number(self.offset(instruction)) + 1)
    }

    fn link(self, instruction: ValueId) -> Inline {
        Inline::Link { text: self.line(instruction), offset: self.offset(instruction) }
    }
}

#[deny(clippy::wildcard_enum_match_arm)]
fn predicate(obstacle: Obstacle) -> &'static str {
    match obstacle {
        Obstacle::Writes(_) => "may write its memory",
        Obstacle::Reads(_) => "may read the stored value",
        Obstacle::Orders => "is atomic, and may pass memory between threads",
        Obstacle::Varies => "feeds it, and may change from one iteration to the next",
        Obstacle::Unavailable => "computes an operand, and cannot move with it",
        Obstacle::Guards(_) => "may keep it from running",
        Obstacle::MayNotContinue => "may unwind or never finish, and the memory could then be seen",
        Obstacle::Returns => "leaves the function with the stored value in place",
        Obstacle::UsedInLoop => "uses it inside the loop",
        Obstacle::NoPreheader => "enters the loop by an edge that cannot be split",
        Obstacle::NoExit => "has no exit to go to that only the loop leads to",
        Obstacle::NoTwin => "is in an arm that is not sure to do the same",
        Obstacle::NoSource => "follows no store or load that has its value",
        Obstacle::SomePaths => "stores there, but not on every path to it",
        Obstacle::OtherType => "stores another type there",
        Obstacle::VolatileOrAtomic => "is volatile or atomic",
        Obstacle::Convergent => "is convergent",
        Obstacle::SideEffects => "may write, unwind or never return",
        Obstacle::Pinned => "has a flag, attribute, bundle or type that may tie it to its place",
        Obstacle::Malformed => "is not valid IR, or not IR that memssa knows",
        Obstacle::Coroutine => "begins a coroutine that is not split yet",
        Obstacle::Limit => "is where the search reached its limit",
        Obstacle::Frees => "may free its memory first",
        Obstacle::Funclet => {
            "opens the funclet that it would sink into, where a call needs a bundle"
        }
        _ => "stands in the way",
    }
}

/// A rule's name, unless no rule applied: then what could not be proved.
fn ground(rule: Rule) -> Inline {
    match rule {
        Rule::Unknown(Missing::Identity(..)) => "not proved to be another object".into(),
        Rule::Unknown(Missing::Offset(_)) => "same base, not proved to be another offset".into(),
        Rule::Unknown(Missing::Invariance(_)) => {
            "same base, which changes between iterations".into()
        }
        _ => Inline::Code(rule.name().to_owned()),
    }
}

#[deny(clippy::wildcard_enum_match_arm)]
fn danger(hazard: Hazard) -> &'static str {
    match hazard {
        Hazard::NotDereferenceable => "the address is not known to be dereferenceable",
        Hazard::Misaligned => "the address is not known to be aligned",
        Hazard::Sanitized => "a sanitizer could report a needless load",
        Hazard::Division => "a division could trap",
        Hazard::Call => "the call is not known to be safe to speculate",
        Hazard::InventsWrite => "the move would invent a write",
        _ => "it is not safe to speculate",
    }
}

pub(super) fn capitalized(text: &str) -> String {
    let mut characters = text.chars();
    characters.next().into_iter().flat_map(char::to_uppercase).chain(characters).collect()
}
