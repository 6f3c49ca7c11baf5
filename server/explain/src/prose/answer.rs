//! The short answer: the verdict, the causes, the remedies, and LLVM's answer.

use memssa_analysis::explain::{HoistVerdict, LoopRead, Removal};
use memssa_document::markup::{Inline, capitalized, compose, plain, words};
use memssa_document::{Markup, count};
use memssa_source::Language;

use super::Prose;
use crate::{Cause, Explanation};

/// A further cause is told only while the text has fewer words than this.
const WORDS_BEFORE_MORE: usize = 45;
pub const MOST_REMEDIES: usize = 2;
const MOST_READERS: usize = 3;

impl Explanation {
    /// The causes that bear on the verdict: for an address that a loop does not change, the loop's.
    pub(crate) fn telling_causes(&self) -> impl Iterator<Item = &Cause> + Clone {
        let is_about_loop = self.in_loop.as_ref().is_some_and(|it| {
            !matches!(it.verdict, HoistVerdict::Varies(_) | HoistVerdict::Unknown)
        });
        // What a write overwrites has no bearing on what becomes of it.
        let causes = if self.removal.is_some() { &[] } else { &self.causes[..] };
        causes.iter().filter(move |cause| cause.is_blocker || !is_about_loop)
    }
}

impl Prose<'_, '_> {
    /// For a terminal.
    pub fn short(&self, explanation: &Explanation) -> Markup {
        let mut text = Markup::default();
        text.paragraph(self.verdict(explanation));
        let told = self.add_causes(explanation, usize::MAX, &mut text);
        if !matches!(explanation.removal, Some(Removal::Dead { .. })) {
            if let Some(copy) = &explanation.copy {
                self.add_copy(copy, &mut text);
                self.add_destination(copy, &mut text);
            }
            self.add_readers(explanation, &mut text);
        }
        self.add_remedies(explanation, MOST_REMEDIES, &mut text);
        // One who reads the source is told of an annotation only if it lies.
        let mut annotations = self.annotations(&explanation.annotations);
        annotations.retain(|it| it.objection.is_some() || self.language == Language::Unknown);
        if let Some(line) = self.rests_on(&annotations, false) {
            text.paragraph(line);
        }
        let mut last = self.llvm(explanation).unwrap_or_default();
        if explanation.removal.is_some() && plain(last.clone()).starts_with("LLVM") {
            last.insert(0, "As to its writers, ".into());
        }
        let total = explanation.writers.len();
        if total > told {
            last.extend(compose(" `--all` lists {}.", [words(count(total, "writer"))]));
        }
        text.paragraph(last);
        text
    }

    /// For an editor, which shows about ten lines at first: one cause, and then the remedies.
    pub fn glance(&self, explanation: &Explanation) -> Markup {
        let mut text = Markup::default();
        let mut heading = vec![Inline::Strong(self.function.spell(explanation.access))];
        if let Some(answer) = explanation.llvm.as_ref().filter(|_| explanation.dumped.is_none()) {
            heading.extend(compose(", clobbered by {}", [self.clobber(answer.clobber.access)]));
        }
        text.paragraph([heading, words(". "), self.verdict(explanation)].concat());
        let told = self.add_causes(explanation, 1, &mut text);
        if let Some(more @ 1..) = explanation.writers.len().checked_sub(told) {
            let label = if explanation.removal.is_some() {
                count(more, "writer") + " before it"
            } else if told == 0 {
                count(more, "writer") + " elsewhere"
            } else {
                format!("And {more} more")
            };
            text.append(compose(" {}.", [self.all_writers(explanation, label)]));
        }
        if let Some(copy) = &explanation.copy {
            self.add_copy(copy, &mut text);
        }
        self.add_remedies(explanation, MOST_REMEDIES, &mut text);
        if let Some(dump) = self.dump(explanation) {
            text.paragraph(dump);
        } else if let Some(answer) = &explanation.llvm {
            text.paragraph(self.judgement(explanation, answer, "LLVM's answer"));
            text.append(self.with_globals_aa(explanation).unwrap_or_default());
        }
        text
    }

    /// The verdict, the causes and nothing else, for a mark in the source.
    pub fn findings(&self, explanation: &Explanation) -> Markup {
        let mut text = Markup::default();
        text.paragraph(self.verdict(explanation));
        if self.add_causes(explanation, usize::MAX, &mut text) == 0
            && let Some(mistake) = self.mistake(explanation)
        {
            text.bullet(mistake);
        }
        text
    }

    /// Returns how many writers they stand for.
    fn add_causes(&self, explanation: &Explanation, most: usize, text: &mut Markup) -> usize {
        let mut told = 0;
        for (index, cause) in explanation.telling_causes().take(most).enumerate() {
            if index > 0 && text.words() >= WORDS_BEFORE_MORE {
                break;
            }
            told += cause.writers.len();
            let line = self.cause(explanation, cause);
            if most == 1 { text.paragraph(line) } else { text.bullet(line) }
        }
        told
    }

    fn add_readers(&self, explanation: &Explanation, text: &mut Markup) -> Option<()> {
        let readers = explanation
            .readers
            .as_ref()
            .filter(|_| !self.function.ssa()[explanation.access].is_use())?;
        let mut places = Vec::from_iter(
            readers.list.iter().take(MOST_READERS).map(|it| self.place(it.instruction)),
        );
        places.dedup_by_key(|it| plain(it.clone()));
        places.extend((readers.list.len() > MOST_READERS).then(|| words("…")));
        let places =
            (!places.is_empty()).then(|| compose(" ({})", [places.join(&Inline::from(", "))]));
        text.paragraph(
            [self.reader_count(readers), places.unwrap_or_default(), words(".")].concat(),
        );
        Some(())
    }

    pub(super) fn add_remedies(&self, explanation: &Explanation, most: usize, text: &mut Markup) {
        let is_in_loop = explanation.in_loop.as_ref().is_some_and(LoopRead::has_invariant_address);
        let lines = explanation.remedies.iter().take(most).map(|it| it.words(is_in_loop));
        if let Some(mut line) = remedy_paragraph(lines) {
            line.extend(
                self.futile(explanation)
                    .into_iter()
                    .flat_map(|it| [vec![Inline::Line], it].concat()),
            );
            text.paragraph(line);
        } else if let Some(futile) = self.futile(explanation) {
            text.paragraph(futile);
        }
    }
}

/// `None` if there is no remedy.
pub fn remedy_paragraph(mut remedies: impl Iterator<Item = Vec<Inline>>) -> Option<Vec<Inline>> {
    let mut text =
        compose("{}: {}.", [vec![Inline::Strong("Remedy".to_owned())], remedies.next()?]);
    for other in remedies {
        text.extend([Inline::Line].into_iter().chain(capitalized(compose("or {}.", [other]))));
    }
    Some(text)
}
