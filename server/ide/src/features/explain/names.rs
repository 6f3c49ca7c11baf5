//! Accesses and values, as an explanation names them.

use ir_grammar::{Identifier, Kind, Span, ValueId};
use memssa_analysis::mssa::{AccessId, Mode};

use crate::base::demangle::demangle;
use crate::base::function::FunctionView;
use crate::base::markup::Inline;

const LONGEST_QUOTE: usize = 100;
const LONGEST_NAME: usize = 60;

impl FunctionView<'_> {
    /// An access as in its hint.
    pub(crate) fn spell(&self, access: AccessId) -> String {
        shorten(&self.printer(Mode::Optimized).access(access).to_string(), LONGEST_QUOTE)
    }

    /// A link to an access, followed by its line and its instruction.
    pub(crate) fn cite(&self, access: AccessId) -> Vec<Inline> {
        let mut inlines = vec![self.link(access)];
        if access != AccessId::LIVE_ON_ENTRY {
            inlines.push(format!(" on line {}", self.line_of(access)).into());
        }
        if let Some(instruction) = self.ssa()[access].instruction() {
            inlines.extend([", ".into(), Inline::Code(self.quote(instruction))]);
        }
        inlines
    }

    pub(super) fn link(&self, access: AccessId) -> Inline {
        Inline::Link { text: self.spell(access), offset: self.access_range(access).start }
    }

    /// Counted from 1.
    pub(super) fn line_of(&self, access: AccessId) -> usize {
        self.item.document.line_number(self.access_range(access).start) + 1
    }

    /// An instruction without its alignment and metadata. A call, whose attributes would fill the
    /// line, has only its callee and arguments.
    pub(super) fn quote(&self, instruction: ValueId) -> String {
        let ir = self.ir();
        let source = &ir.source.values[instruction];
        if let Some(callee) = ir.callee(instruction) {
            let arguments = ir.call_arguments(instruction).iter().map(|&it| self.value_name(it));
            let result = source.name.as_ref().map(|name| format!("%{name} = ")).unwrap_or_default();
            let (opcode, callee) = (self.text(source.opcode), self.value_name(callee));
            let text =
                format!("{result}{opcode} {callee}({})", Vec::from_iter(arguments).join(", "));
            return shorten(&text, LONGEST_QUOTE);
        }
        let attachments = ir.attachments(instruction).iter().filter(|it| !it.span.is_empty());
        let end = attachments.map(|it| it.span.start).min().unwrap_or(source.span.end);
        let words = self.text(Span { start: source.span.start, end }).split_whitespace();
        let text = Vec::from_iter(words).join(" ");
        let aligned =
            text.rsplit_once(", align ").filter(|(_, bytes)| bytes.parse::<u64>().is_ok());
        shorten(aligned.map_or(&text, |(text, _)| text), LONGEST_QUOTE)
    }

    pub(super) fn value(&self, value: ValueId) -> Inline {
        Inline::Code(self.value_name(value))
    }

    fn value_name(&self, value: ValueId) -> String {
        let source = &self.ir().source.values[value];
        match (self.ir().global(value), &source.name, &self.ir()[value].kind) {
            (Some(global), ..) => global_name(&global.name),
            (_, Some(name), _) => shorten(&format!("%{name}"), LONGEST_NAME),
            (.., Kind::InlineAssembly { .. }) => "asm".to_owned(),
            _ => shorten(self.text(source.span), LONGEST_NAME),
        }
    }
}

/// Demangled, and then without the parameters' types.
pub(super) fn global_name(name: &Identifier) -> String {
    let demangled =
        name.text().and_then(demangle).map(|name| abbreviate(without_parameters(&name)));
    demangled.unwrap_or_else(|| shorten(&format!("@{name}"), LONGEST_NAME))
}

/// A long name of the source language loses its generic arguments before anything else.
pub(super) fn abbreviate(name: &str) -> String {
    if name.len() <= LONGEST_NAME {
        return name.to_owned();
    }
    let (mut short, mut depth) = (String::new(), 0);
    for character in name.chars() {
        match character {
            '<' if depth > 0 => depth += 1,
            '>' if depth > 0 => depth -= 1,
            _ if depth > 0 => {}
            '<' if short.ends_with(char::is_alphanumeric) && !short.ends_with("operator") => {
                short += "<…>";
                depth = 1;
            }
            _ => short.push(character),
        }
    }
    shorten(&short, LONGEST_NAME)
}

fn without_parameters(name: &str) -> &str {
    let mut depth = 0;
    let opens = |character| {
        depth += i32::from(character == ')') - i32::from(character == '(');
        depth == 0
    };
    let unqualified = name.trim_end_matches('&').trim_end().trim_end_matches(" const");
    let start = unqualified.ends_with(')').then(|| unqualified.rfind(opens)).flatten();
    start.map_or(name, |start| &name[..start])
}

/// Cuts out the middle, since the end of a long name tells the most.
fn shorten(text: &str, longest: usize) -> String {
    let starts: Vec<usize> = text.char_indices().map(|(start, _)| start).collect();
    if starts.len() <= longest {
        return text.to_owned();
    }
    format!("{}…{}", &text[..starts[longest / 2]], &text[starts[starts.len() - longest / 2 + 1]..])
}

pub(super) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_name_keeps_its_ends() {
        let name = |symbol| global_name(&Identifier::from_spelling(symbol));
        let append = "_ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE9_M_appendEPKcm";
        assert_eq!(name(append), "std::__cxx11::basic_string<…>::_M_append");
        assert_eq!(name("_ZNK1AIiEclEPFviE"), "A<int>::operator()");
        let long = "é".repeat(100);
        assert_eq!(name(&long).chars().count(), LONGEST_NAME);
    }
}
