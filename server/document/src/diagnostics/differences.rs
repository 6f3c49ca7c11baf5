//! Words for the ways in which a dump differs from a fresh MemorySSA.

use ir_grammar::{Kind, Span};
use memssa_analysis::dump::{Difference, Dump, Fault, Form, Operand, Place, Proof, Target};

use super::{Diagnostic, Severity};
use crate::function::FunctionView;
use crate::markup::Inline;
use crate::names::shorten;
use crate::store::Document;

const LONGEST_ANNOTATION: usize = 60;

/// A difference in words. It holds no line number, since a report outlives edits above its function.
#[derive(Clone, Debug)]
pub struct DumpRemark {
    span: Span,
    pub severity: Severity,
    pub code: &'static str,
    opening: String,
    /// The access whose line is named after the opening.
    cause: Option<Span>,
    ending: String,
}

impl DumpRemark {
    pub fn new(function: &FunctionView<'_>, dump: &Dump, difference: Difference) -> DumpRemark {
        let Difference { place, fault } = difference;
        let (opening, cause, ending) = Words { function, dump, place }.of(fault);
        let severity = match fault {
            Fault::SkipsWriter { proof: Proof::UnlessConstant, .. } => Severity::Warning,
            _ if fault.is_wrong() => Severity::Error,
            _ => Severity::Hint,
        };
        DumpRemark {
            span: function.place_span(place),
            severity,
            code: code(fault),
            opening,
            cause: cause.map(|it| function.place_span(it)),
            ending: ending.to_owned(),
        }
    }

    /// `start` is the offset of the function.
    pub fn diagnostic(&self, document: &Document, start: usize) -> Diagnostic {
        let locate = |span: Span| start + span.start as usize..start + span.end as usize;
        let (range, cause) = (locate(self.span), self.cause.map(locate));
        let line =
            cause.as_ref().map(|it| format!(" on line {}", document.line_number(it.start) + 1));
        let message = format!("{}{}{}", self.opening, line.unwrap_or_default(), self.ending);
        Diagnostic { range, severity: self.severity, code: self.code, message, cause }
    }

    /// The message, with a link for its line.
    pub fn inlines(&self, function: &FunctionView<'_>) -> Vec<Inline> {
        let link = self.cause.into_iter().flat_map(|cause| {
            let offset = function.locate(cause).start;
            let text = format!("line {}", function.item.document.line_number(offset) + 1);
            [" on ".into(), Inline::Link { text, offset }]
        });
        [self.opening.as_str().into()]
            .into_iter()
            .chain(link)
            .chain([self.ending.as_str().into()])
            .collect()
    }
}

fn code(fault: Fault) -> &'static str {
    match fault {
        Fault::SkipsWriter { .. } | Fault::SkipsNearest { .. } => "skips-writer",
        Fault::LessPrecise { .. } => "less-precise",
        Fault::ExtraPhi { .. } => "extra-phi",
        Fault::MissingPhi { .. } => "missing-phi",
        Fault::NoSuchAccess | Fault::NeedlessAccess => "added",
        Fault::LacksAccess { .. } => "removed",
        Fault::Dangling(_)
        | Fault::NotDominating(_)
        | Fault::NoSuchEdge(_)
        | Fault::MissingEdge(_) => "changed",
    }
}

struct Words<'f, 'a> {
    function: &'f FunctionView<'a>,
    dump: &'f Dump,
    place: Place,
}

impl Words<'_, '_> {
    /// The words before another access's line, that access, and the words after.
    fn of(&self, fault: Fault) -> (String, Option<Place>, &'static str) {
        let (own, noun) = (self.annotation(), self.noun(self.place));
        let form = self.dump.at(self.place).map(|it| it.form);
        let alone = |words: String| (words, None, "");
        match fault {
            Fault::SkipsWriter { answer, writer, proof } => {
                let ending = match proof {
                    Proof::Writes => ", which writes its memory",
                    Proof::MayWrite => ", which may write its memory",
                    Proof::UnlessConstant => {
                        ", which writes its memory, unless the module makes that constant"
                    }
                };
                (
                    format!("{} skips the {}", self.subject(answer), self.noun(writer)),
                    Some(writer),
                    ending,
                )
            }
            Fault::SkipsNearest { operand, nearest } => {
                let ending = match form {
                    Some(Form::Phi) => ", the last write on that edge",
                    _ => ": a MemoryDef names the nearest write, whatever that may alias",
                };
                (
                    format!("{} skips the {}", self.subject(operand), self.noun(nearest)),
                    Some(nearest),
                    ending,
                )
            }
            Fault::Dangling(operand) => alone(format!(
                "{} names {}, and no access has that number",
                self.subject(operand),
                self.quote(operand.span)
            )),
            Fault::NotDominating(operand) => {
                let (name, place) = self.cite(operand.target);
                let ending = match form {
                    Some(Form::Phi) => ", which does not dominate that edge",
                    _ => ", which does not dominate it",
                };
                (format!("{} names {name}", self.subject(operand)), place, ending)
            }
            Fault::NoSuchEdge(operand) => {
                alone(format!("{} comes from no predecessor of this block", self.subject(operand)))
            }
            Fault::MissingEdge(from) => {
                (format!("{own} has no input from the block"), Some(Place::label(from)), "")
            }
            Fault::MissingPhi { is_needed } => {
                let effect = match is_needed {
                    true => "the accesses below miss some of them",
                    false => "an access that a pass puts below can miss some of them",
                };
                alone(format!("different writes meet here, and without a MemoryPhi {effect}"))
            }
            Fault::LacksAccess { writes: true } => alone(format!(
                "this {noun} has no MemoryDef, though a fresh MemorySSA gives it one"
            )),
            Fault::LacksAccess { writes: false } => {
                alone(format!("this {noun} reads memory, and has no MemoryUse"))
            }
            Fault::NoSuchAccess => {
                alone("an annotation here belongs to no instruction that touches memory".to_owned())
            }
            Fault::NeedlessAccess => alone(format!(
                "{own} says more than this {noun} does. That can keep LICM, EarlyCSE and DSE from \
                 moving or removing accesses"
            )),
            Fault::ExtraPhi { state } => alone(format!(
                "a fresh MemorySSA has no phi here: {} {}. It can keep EarlyCSE and DSE from \
                 removing an access below",
                self.inputs(state),
                self.number(state)
            )),
            Fault::LessPrecise { answer, fresh } => {
                let (name, place) = self.cite(fresh);
                let ending = match form {
                    Some(Form::Use) => {
                        ". That can keep EarlyCSE from reusing a value, and LICM from hoisting"
                    }
                    _ => ". That can keep DSE and MemCpyOpt from removing a write",
                };
                let subject = self.subject(answer);
                (
                    format!("{subject} is less precise than a fresh MemorySSA, which names {name}"),
                    place,
                    ending,
                )
            }
        }
    }

    fn quote(&self, span: Span) -> String {
        shorten(self.function.text(span), LONGEST_ANNOTATION)
    }

    fn annotation(&self) -> String {
        self.dump.at(self.place).map(|it| self.quote(it.span)).unwrap_or_default()
    }

    /// The part of the annotation that holds an operand.
    fn subject(&self, operand: Operand) -> String {
        let (own, name) = (self.annotation(), self.quote(operand.span));
        let is_clobber = self.dump.at(self.place).is_some_and(|it| it.clobber == Some(operand));
        match operand.edge {
            Some((block, _)) => format!("the phi's input {{{},{name}}}", self.quote(block)),
            None if is_clobber => format!("{own}, clobbered by {name},"),
            None => own,
        }
    }

    fn noun(&self, place: Place) -> String {
        let ir = self.function.ir();
        match place.instruction(ir) {
            None => "MemoryPhi".to_owned(),
            Some(call) if matches!(ir[call].kind, Kind::Call(_)) => "call".to_owned(),
            Some(_) => self.quote(self.function.place_span(place)),
        }
    }

    fn cite(&self, target: Target) -> (String, Option<Place>) {
        match target {
            Target::Access(place) => (format!("the {}", self.noun(place)), Some(place)),
            _ => (self.number(target), None),
        }
    }

    /// In the dump's own numbering.
    fn number(&self, target: Target) -> String {
        let Target::Access(place) = target else { return "liveOnEntry".to_owned() };
        self.dump.at(place).map_or("a phi that is missing".to_owned(), |it| self.quote(it.number))
    }

    fn inputs(&self, state: Target) -> &'static str {
        let inputs = self.dump.at(self.place).map_or(&[][..], |it| &it.operands);
        match inputs.len() {
            2 if inputs.iter().all(|it| it.target == state) => "both inputs are",
            _ => "it is always",
        }
    }
}
