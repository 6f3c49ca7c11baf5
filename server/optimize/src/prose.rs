//! Moves and refusals in words.

use ir_grammar::{Function, Kind, Span, ValueId};
use memssa_analysis::motion::{Action, Attempt, Landmark, Refusal};
use memssa_document::markup::Inline;
use memssa_document::{FunctionView, Markup};
use memssa_explain::obstacle_words;

/// Speaks of the instructions of `moved`, by their places in the text of `function`.
#[derive(Clone, Copy)]
pub(super) struct Prose<'a> {
    pub(super) function: &'a FunctionView<'a>,
    pub(super) moved: &'a Function,
}

impl Prose<'_> {
    /// Such as "hoist `%x` out of the loop at `%body`".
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
            Action::RemoveCopy => return "drop the copy, which brings no new bytes".to_owned(),
            Action::BuildInPlace => ("build the copy's result in place".to_owned(), "at"),
            Action::FillCopy => ("turn the copy into a memset".to_owned(), "like that on"),
            Action::ForwardCopy => ("forward the copy's source".to_owned(), "from"),
            Action::PassOriginal => ("pass the original by value".to_owned(), "from"),
            Action::MergeLocals => return "merge the two locals of the copy".to_owned(),
            Action::MakeDisjoint => return "make the memmove a memcpy".to_owned(),
            Action::Promote => ("keep its memory in a register in the loop".to_owned(), "at"),
            Action::RemoveStore => ("remove the store as dead".to_owned(), "by"),
            Action::RemoveRedundantStore => ("remove the store as redundant".to_owned(), "after"),
            Action::FoldStore => ("remove the store by folding it into that".to_owned(), "on"),
            Action::ShortenStore => {
                ("shorten the store to the bytes that are read".to_owned(), "before")
            }
        };
        landmark.map_or(words.clone(), |landmark| format!("{words} {preposition} {landmark}"))
    }

    /// Such as "line 12 may write its memory (`captured`)". It calls `subject` "it".
    pub(super) fn reason(self, refusal: Refusal, subject: Option<ValueId>) -> Vec<Inline> {
        let blocker = match Some(refusal.blocker) == subject {
            true => "it".into(),
            false => self.link(refusal.blocker),
        };
        [vec![blocker, " ".into()], obstacle_words(refusal.obstacle)].concat()
    }

    pub(super) fn plain_reason(self, refusal: Refusal, subject: Option<ValueId>) -> String {
        let mut text = Markup::default();
        text.paragraph(self.reason(refusal, subject));
        text.to_string()
    }

    fn subject(self, instruction: ValueId) -> String {
        let source = &self.moved.source.values[instruction];
        match (&source.name, &self.moved[instruction].kind) {
            (Some(name), _) => format!("`%{name}`"),
            (None, _) if !source.opcode.is_empty() => {
                format!("the {}", self.function.text(source.opcode))
            }
            (None, Kind::Call(_)) => "the call".to_owned(),
            (None, _) => "the store".to_owned(),
        }
    }

    /// The branch of a new preheader has no line, so the label of its loop stands in.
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

pub(super) fn capitalized(text: &str) -> String {
    let mut characters = text.chars();
    characters.next().into_iter().flat_map(char::to_uppercase).chain(characters).collect()
}
