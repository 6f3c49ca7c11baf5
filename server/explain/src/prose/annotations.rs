//! The annotations that an answer rests on, and those that the module contradicts.

use ir_grammar::{Captures, Name, ParameterFlags, Span, ValueId};
use memssa_analysis::explain::{Annotation, Contradiction};
use memssa_document::markup::{Inline, code, compose, series, words};

use super::Prose;
use super::nouns::sentence;
use crate::edits::no_capture_spelling;

/// The short answer names so many annotations.
const MOST_NAMED: usize = 3;

/// An annotation in words, and the line of the IR that has it, counted from 1.
#[derive(PartialEq)]
pub(crate) struct Cited {
    pub(crate) line: usize,
    pub(crate) words: Vec<Inline>,
    /// What the module itself says against it.
    pub(crate) objection: Option<Vec<Inline>>,
}

impl Prose<'_, '_> {
    /// Those that are contradicted come first. A callee's counts once for all its calls.
    pub(crate) fn annotations(&self, annotations: &[Annotation]) -> Vec<Cited> {
        let mut cited: Vec<Cited> = Vec::new();
        let own = if annotations.is_empty() {
            Vec::new()
        } else {
            self.function.explainer().contradictions()
        };
        for &annotation in annotations {
            let Some((offset, words)) = self.annotation(annotation) else { continue };
            let line = self.function.item.document.line_number(offset) + 1;
            let next = Cited { line, words, objection: self.objection(annotation, &own) };
            if !cited.contains(&next) {
                cited.push(next);
            }
        }
        cited.sort_by_key(|it| (it.objection.is_none(), it.line));
        cited
    }

    /// `None` if there is nothing to name.
    pub(super) fn rests_on(&self, cited: &[Cited], is_whole: bool) -> Option<Vec<Inline>> {
        let most = if is_whole { usize::MAX } else { MOST_NAMED };
        let name =
            |it: &Cited| compose("{} (line {})", [it.words.clone(), words(it.line.to_string())]);
        let mut names = Vec::from_iter(cited.iter().take(most).map(name));
        names.first()?;
        if cited.len() > most {
            names.push(words(format!("{} more", cited.len() - most)));
        }
        let mut text = compose("This answer rests on {}.", [series(names, "and")]);
        let mut objections = Vec::from_iter(cited.iter().filter_map(|it| it.objection.clone()));
        objections.dedup();
        text.extend(objections.into_iter().flat_map(|it| compose(" But {}.", [it])));
        Some(text)
    }

    /// Where it is in the document, and its words.
    fn annotation(&self, annotation: Annotation) -> Option<(usize, Vec<Inline>)> {
        let (function, ir) = (self.function, self.function.ir());
        let start = |span: Span| function.locate(span).start;
        let on = |attribute: &str, place| compose("{} on {}", [code(attribute), place]);
        let parameter = |call, position: usize| {
            compose(
                "parameter {} of {}",
                [words((position + 1).to_string()), self.callee_name(call)],
            )
        };
        let (call, is_at_call, words) = match annotation {
            Annotation::NoAlias { argument } => {
                let words = on("noalias", vec![function.value(argument)]);
                return Some((start(ir.source.values[argument].span), words));
            }
            Annotation::Metadata { instruction, kind } => {
                let span = ir.attachment(instruction, kind)?.span;
                return Some((
                    start(span),
                    code(function.text(span).trim_start_matches(',').trim()),
                ));
            }
            Annotation::Captures { call, position } => {
                let site = ir.call(call)?.parameters.get(position)?.captures;
                let declared = ir.callee_prototype(call).and_then(|it| it.parameters.get(position));
                let is_none = declared.map_or(site, |it| it.captures & site) == Captures::NONE;
                let attribute =
                    if is_none { no_capture_spelling(function) } else { "captures(…)" };
                (call, site != Captures::default(), on(attribute, parameter(call, position)))
            }
            Annotation::ReadOnly { call, position } => {
                let site = ir.call(call)?.parameters.get(position)?.flags;
                let declared = ir.callee_prototype(call).and_then(|it| it.parameters.get(position));
                let flags = declared.map_or(site, |it| it.flags | site);
                let (flag, attribute) = match flags.contains(ParameterFlags::READNONE) {
                    true => (ParameterFlags::READNONE, "readnone"),
                    false => (ParameterFlags::READONLY, "readonly"),
                };
                (call, site.contains(flag), on(attribute, parameter(call, position)))
            }
            Annotation::NoAliasResult { call } => {
                let result = compose("the result of {}", [self.callee_name(call)]);
                (
                    call,
                    ir.call(call)?.result.flags.contains(ParameterFlags::NOALIAS),
                    on("noalias", result),
                )
            }
            Annotation::Memory { call } => {
                let site = ir.call(call)?.attributes.memory;
                let effects = site.or_else(|| ir.callee_prototype(call)?.attributes.memory)?;
                (call, site.is_some(), on(&effects.to_string(), self.callee_name(call)))
            }
        };
        if is_at_call {
            return Some((start(ir.source.values[call].span), words));
        }
        let callee = Name::Global(ir.global(ir.callee(call)?)?.name.clone());
        Some((function.item.part().lookup(&callee)?.range().start, words))
    }

    /// `own` are the contradictions within this function.
    fn objection(&self, annotation: Annotation, own: &[Contradiction]) -> Option<Vec<Inline>> {
        let (function, ir) = (self.function, self.function.ir());
        match annotation {
            Annotation::Metadata { instruction, kind }
                if kind != ir_grammar::AttachmentKind::Tbaa =>
            {
                let is_about = |it: &&Contradiction| matches!(**it, Contradiction::Scopes { earlier, later } if [earlier, later].contains(&instruction));
                Some(self.contradiction(*own.iter().find(is_about)?, true).1)
            }
            Annotation::Captures { call, position } => {
                let callee = self.callee(&ir.global(ir.callee(call)?)?.name)?;
                let parameter = *callee.ir().arguments.get(position)?;
                let found = callee.explainer().contradictions().into_iter().find(
                    |it| matches!(*it, Contradiction::Captured { argument, .. } if argument == parameter),
                )?;
                Some(Prose::new(&callee).contradiction(found, true).1)
            }
            Annotation::NoAlias { argument } => function.direct_callers().find_map(|caller| {
                let found = caller.explainer().contradictions().into_iter().find(|it| {
                    let Contradiction::Aliased { call, positions } = *it else { return false };
                    let callee = caller.ir().callee(call).and_then(|it| caller.ir().global(it));
                    callee.map(|it| &it.name) == ir.name.as_ref()
                        && positions.iter().any(|&it| ir.arguments.get(it) == Some(&argument))
                })?;
                Some(Prose::new(&caller).contradiction(found, true).1)
            }),
            _ => None,
        }
    }

    /// The instruction to mark, and a clause. A diagnostic outlives edits above its function, so it
    /// has no `lines`.
    fn contradiction(&self, contradiction: Contradiction, lines: bool) -> (ValueId, Vec<Inline>) {
        let (function, ir) = (self.function, self.function.ir());
        let cite = |instruction| {
            let start = function.locate(ir.source.values[instruction].span).start;
            let line = function.item.document.line_number(start) + 1;
            let place = if lines { format!(" on line {line}") } else { String::new() };
            [code(function.quote(instruction)), words(place)].concat()
        };
        match contradiction {
            Contradiction::Captured { argument, store } => {
                let parts = [
                    cite(store),
                    vec![function.value(argument)],
                    code(no_capture_spelling(function)),
                ];
                (store, compose("{} keeps {}, although that is {}", parts))
            }
            Contradiction::Aliased { call, positions } => {
                let [first, second] = positions.map(|it| words((it + 1).to_string()));
                let pointer = vec![function.value(ir.call_arguments(call)[positions[0]])];
                let template = "{} passes {} as the `noalias` parameter {} and as parameter {}, and the callee writes it through one while it uses the other";
                (call, compose(template, [cite(call), pointer, first, second]))
            }
            Contradiction::Scopes { earlier, later } => {
                let template = "{} and {} access memory through the same pointer, although their `!alias.scope` and `!noalias` say that they never meet";
                (later, compose(template, [cite(earlier), cite(later)]))
            }
        }
    }

    /// The instruction to mark, and a sentence.
    pub(crate) fn warning(&self, contradiction: Contradiction) -> (ValueId, Vec<Inline>) {
        let (instruction, clause) = self.contradiction(contradiction, false);
        (instruction, sentence(clause))
    }
}
