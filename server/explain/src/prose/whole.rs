//! The long answer: every writer, every write that was passed, every reader and every fix.

use memssa_analysis::explain::{Certainty, Dependence, Iteration};
use memssa_analysis::mssa::{AccessId, Mode};
use memssa_document::markup::{Inline, code, compose, words};
use memssa_document::{Markup, count};
use memssa_source::describe_source;

use super::Prose;
use crate::{Explanation, Readers, Related};

impl Prose<'_, '_> {
    pub fn whole(&self, explanation: &Explanation) -> Markup {
        let (function, mut text) = (self.function, Markup::default());
        text.paragraph(self.verdict(explanation));
        text.paragraph(self.in_ir(explanation.access));
        if let Some(copy) = &explanation.copy {
            self.add_copy(copy, &mut text);
            self.add_destination(copy, &mut text);
        }
        for is_blocker in [true, false] {
            let causes = explanation.causes.iter().filter(|cause| cause.is_blocker == is_blocker);
            let writers = Vec::from_iter(
                causes.flat_map(|it| &it.writers).map(|&it| &explanation.writers[it]),
            );
            let kind = match (is_blocker, explanation.blockers().next()) {
                (true, _) => " in the loop",
                (false, Some(_)) => " besides",
                (false, None) => "",
            };
            if !writers.is_empty() {
                text.paragraph(words(format!("{}{kind}:", count(writers.len(), "writer"))));
            }
            writers.into_iter().for_each(|writer| text.bullet(self.writer(explanation, writer)));
        }
        if explanation.reaches_entry && !explanation.writers.is_empty() {
            text.bullet(words("memory as the function found it"));
        }
        if !explanation.passed.is_empty() {
            text.paragraph(words(format!("Passed {}:", count(explanation.passed.len(), "write"))));
        }
        for &(def, rule) in &explanation.passed {
            text.bullet(compose("{}: {}", [code(rule.name()), self.in_ir(def)]));
        }
        if let Some(readers) =
            explanation.readers.as_ref().filter(|_| !function.ssa()[explanation.access].is_use())
        {
            text.paragraph(compose("{}.", [self.reader_count(readers)]));
            readers.list.iter().for_each(|reader| text.bullet(self.related(&reader.dependence)));
        }
        self.add_remedies(explanation, usize::MAX, &mut text);
        if !explanation.fixes.is_empty() {
            text.paragraph(words("Tested on the IR, if the program keeps the promise:"));
        }
        explanation.fixes.iter().for_each(|fix| text.bullet(self.fix(fix)));
        if let Some(line) = self.rests_on(&self.annotations(&explanation.annotations), true) {
            text.paragraph(line);
        }
        let mut llvm = self.llvm(explanation).unwrap_or_default();
        let walked = function.clobbers(Mode::Walker).get(explanation.access).map(|it| it.access);
        if let Some(walked) = walked
            .filter(|_| explanation.dumped.is_none())
            .filter(|&it| explanation.llvm.as_ref().is_some_and(|own| own.clobber.access != it))
        {
            llvm.extend(compose(" Its walker answers {}.", [self.clobber(walked)]));
        }
        text.paragraph(llvm);
        text
    }

    fn writer(&self, explanation: &Explanation, writer: &Related) -> Vec<Inline> {
        let mut line = [self.related(&writer.dependence), vec![Inline::Break]].concat();
        line.extend(self.reason(writer, writer.instruction, explanation.instruction));
        for site in writer.derivation.via.iter().skip(1) {
            let name = self.function_name(&site.function);
            let place = self.cite_site(site).map(|it| compose("In {}, also {}.", [name, it]));
            line.extend(place.into_iter().flat_map(|place| [vec![Inline::Break], place].concat()));
        }
        line
    }

    fn related(&self, dependence: &Dependence) -> Vec<Inline> {
        compose("{}: {}", [vec![Inline::Strong(label(dependence))], self.in_ir(dependence.access)])
    }

    /// An access, its line in the IR, its instruction, and where in the source that comes from.
    fn in_ir(&self, access: AccessId) -> Vec<Inline> {
        let function = self.function;
        let source =
            function.ssa()[access].instruction().and_then(|it| describe_source(function, it));
        [function.cite(access), source.map(|it| words(format!(" ({it})"))).unwrap_or_default()]
            .concat()
    }

    pub(super) fn reader_count(&self, readers: &Readers) -> Vec<Inline> {
        let number = vec![Inline::Strong(count(readers.list.len(), "reader"))];
        match readers.is_complete {
            true => compose("It has {} in this function", [number]),
            false => compose("The search for readers is incomplete. It has at least {}", [number]),
        }
    }
}

/// Such as "may, earlier iteration".
pub(crate) fn label(dependence: &Dependence) -> String {
    let iteration =
        if dependence.iteration == Iteration::Earlier { ", earlier iteration" } else { "" };
    format!("{}{iteration}", certainty_name(dependence.certainty))
}

pub(crate) fn certainty_name(certainty: Certainty) -> &'static str {
    match certainty {
        Certainty::Must => "must",
        Certainty::Partial => "partial",
        Certainty::May => "may",
    }
}
