//! A copy in words: what can be made of it, who wrote its source, and what stops the rest.

use ir_grammar::ValueId;
use memssa_analysis::explain::{Certainty, Reason};
use memssa_analysis::motion::{Action, CopyVerdict, Obstacle, Refusal};
use memssa_analysis::semantics::Transfer;
use memssa_document::Markup;
use memssa_document::markup::{Inline, compose, words};

use super::Prose;
use super::nouns::sentence;
use super::obstacles::obstacle_words;
use super::stores::strong;
use crate::explanation::{CopyExplanation, Side};

impl Prose<'_, '_> {
    pub(crate) fn copy_move(
        &self,
        explanation: &CopyExplanation,
        subject: Vec<Inline>,
    ) -> Option<Vec<Inline>> {
        let (copy, found) = (explanation.transfer, explanation.legal_move()?);
        let origin = self.cite(found.origin);
        let (verdict, cause) = match found.action {
            Action::RemoveCopy if found.origin == copy.call => {
                ("can go", words("it changes no byte"))
            }
            Action::RemoveCopy => ("can go", words("its source is undefined")),
            Action::BuildInPlace => {
                ("can go", compose("{} can write the destination itself", [origin]))
            }
            Action::MergeLocals => {
                let [source, destination] =
                    [copy.source, copy.destination].map(|it| self.origin(it, copy.call));
                ("can go", compose("{} and {} can be one variable", [source, destination]))
            }
            Action::FillCopy => (
                "can be a memset",
                compose("all that is defined of its source is from {}", [origin]),
            ),
            Action::MakeDisjoint => ("can be a memcpy", words("its two sides cannot overlap")),
            _ if found.removes => {
                ("can go", compose("it copies back what {} took from there", [origin]))
            }
            _ => (
                "can read the original",
                compose("its source comes from {}, whose own source is unchanged", [origin]),
            ),
        };
        Some(sentence(compose("{} {}: {}", [subject, strong(verdict), cause])))
    }

    /// What can be done at the copy's reader, if that rests on the copy.
    pub(super) fn reader_move(&self, copy: &CopyExplanation) -> Option<Vec<Inline>> {
        let (reader, action) = copy.reader_move?;
        let template = match action {
            Action::BuildInPlace => {
                " But the two can be one copy, straight to the destination of {}."
            }
            _ => " But {} can take this copy's source instead.",
        };
        Some(compose(template, [self.place(reader)]))
    }

    /// The source's writers, and then what stops each move.
    pub(super) fn add_copy(&self, copy: &CopyExplanation, text: &mut Markup) {
        let Transfer { call, source, .. } = copy.transfer;
        let name = self.pointee(source, call).unwrap_or_else(|| self.pointer(source, call));
        text.paragraph(sentence(compose(
            "Its source, {}, {}",
            [name, self.contents(&copy.source)],
        )));
        let Some(CopyVerdict::Stays(refusals)) = &copy.verdict else { return };
        refusals
            .iter()
            .filter_map(|&(action, refusal)| self.copy_refusal(call, action, refusal))
            .for_each(|line| text.bullet(line));
    }

    pub(super) fn add_destination(&self, copy: &CopyExplanation, text: &mut Markup) {
        let Transfer { call, destination, .. } = copy.transfer;
        let name =
            self.pointee(destination, call).unwrap_or_else(|| self.pointer(destination, call));
        text.paragraph(sentence(compose(
            "Until then its destination, {}, {}",
            [name, self.contents(&copy.destination)],
        )));
    }

    /// Such as "is wholly written by the store (line 6)".
    fn contents(&self, side: &Side) -> Vec<Inline> {
        let writers = Vec::from_iter(
            side.writers.iter().filter(|it| it.derivation.reason != Reason::StartsLifetime),
        );
        let is_as_found = side.reaches_entry && !side.is_local;
        let mut text = match writers[..] {
            _ if !side.is_complete => return words("has more writers than the search could list"),
            [] if is_as_found => return words("is as the function found it"),
            [] => return words("is undefined"),
            [only] => {
                let is_sure = !side.reaches_entry && side.writers.len() == 1;
                let template = match only.dependence.certainty {
                    Certainty::Must if only.derivation.reason == Reason::Allocates => {
                        "is fresh from {}"
                    }
                    Certainty::Must if is_sure => "is wholly written by {}",
                    Certainty::Must => "is wholly written by {}, if that runs",
                    Certainty::Partial => "is partly written by {}",
                    Certainty::May => "may be written by {}",
                };
                compose(template, [self.cite(only.instruction)])
            }
            _ => {
                let is_certain = writers.iter().all(|it| it.dependence.certainty != Certainty::May);
                let instructions = Vec::from_iter(writers.iter().map(|it| it.instruction));
                let kind = if is_certain { "writers" } else { "possible writers" };
                compose(
                    "has {} ({})",
                    [words(format!("{} {kind}", writers.len())), self.places(&instructions)],
                )
            }
        };
        if is_as_found {
            text.extend(words(", and may be as the function found it"));
        }
        text
    }

    /// `None` where the source's writers say it all.
    fn copy_refusal(&self, copy: ValueId, action: Action, refusal: Refusal) -> Option<Vec<Inline>> {
        if matches!(refusal.obstacle, Obstacle::SourceUnwritten | Obstacle::NoCopy) {
            return None;
        }
        let wish = match action {
            Action::BuildInPlace => "be built in place",
            Action::FillCopy => "be a memset",
            Action::ForwardCopy => "read the original",
            Action::MergeLocals => "have its two variables merged",
            Action::MakeDisjoint => "be a memcpy",
            _ => "go",
        };
        let who = if refusal.blocker == copy { words("it") } else { self.cite(refusal.blocker) };
        Some(sentence(compose(
            "It cannot {}: {} {}",
            [words(wish), who, obstacle_words(refusal.obstacle)],
        )))
    }
}
