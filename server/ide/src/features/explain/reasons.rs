//! Why a Def is a writer, in plain words with the user's own names.

use std::iter::successors;

use ir_grammar::{AttachmentKind, Cast, GlobalKind, Kind, ParameterFlags, ValueId};
use memssa_analysis::alias::{Missing, Rule};
use memssa_analysis::explain::{Certainty, Dependence};

use crate::base::function::FunctionView;
use crate::base::markup::{Inline, phrase};

/// One Def against the access in question.
pub(super) struct Pair<'a> {
    pub(super) function: &'a FunctionView<'a>,
    pub(super) writer: ValueId,
    pub(super) reader: ValueId,
}

impl Pair<'_> {
    /// Whole sentences.
    pub(super) fn reason(&self, dependence: &Dependence) -> Vec<Inline> {
        let mut words = match dependence.certainty {
            Certainty::May => self.doubt(dependence),
            certainty => self.certainty(certainty, dependence.rule),
        };
        words.push(".".into());
        if let Some(rule) = dependence.lapsed_rule {
            let rule = Inline::Code(rule.name().to_owned());
            words.extend(phrase(" Only within one iteration are they apart, by {}.", [rule]));
        }
        if dependence.certainty == Certainty::May {
            words.extend(self.lacking().unwrap_or_default());
        }
        words
    }

    fn certainty(&self, certainty: Certainty, rule: Rule) -> Vec<Inline> {
        let ir = self.function.ir();
        let written =
            ir.pointer_operand(self.writer).or(ir.call_arguments(self.writer).first().copied());
        let written = self.function.value(written.unwrap_or(self.writer));
        match (ir.intrinsic(self.writer), certainty, rule) {
            (.., Rule::FreshAllocation) => phrase("It allocates the memory", []),
            (Some("lifetime.start"), ..) => {
                phrase("The life of {} begins here, with no value", [written])
            }
            (Some("lifetime.end"), ..) => phrase("The life of {} ends here", [written]),
            (_, Certainty::Partial, _) => {
                phrase("What it writes at {} is only some of these bytes", [written])
            }
            (.., Rule::SamePointer) => phrase("It writes the same address, {}", [written]),
            _ => phrase("What it writes at {} covers these bytes", [written]),
        }
    }

    fn doubt(&self, dependence: &Dependence) -> Vec<Inline> {
        let (function, ir) = (self.function, self.function.ir());
        // A call against a plain write is judged by what the call may do to the memory written.
        let (call, may) = match ir.callee(self.writer) {
            Some(callee) => (self.writer, phrase("{} may write ", [function.value(callee)])),
            None => (self.reader, phrase("This call may touch ", [])),
        };
        let may = |what: Vec<Inline>| [may.clone(), what].concat();
        match dependence.rule {
            Rule::Unknown(missing) => [self.unproven(missing), self.types()].concat(),
            Rule::Reachable(object) if object == call => {
                may(phrase("the memory that it returns, {}", [function.value(object)]))
            }
            Rule::Reachable(object) => {
                let reaches =
                    phrase("any memory that it can reach, and {} is ", [function.value(object)]);
                may([reaches, self.origin(object)].concat())
            }
            Rule::Captured { object, by } => {
                let offset = function.locate(ir.source.values[by].opcode).start;
                let text = format!("line {}", function.item.document.line_number(offset) + 1);
                let words = [function.value(object), Inline::Link { text, offset }];
                let mut escape =
                    phrase("any memory that it can reach, and {} escapes on {}", words);
                if ir.source.values[by].span > ir.source.values[call].span {
                    escape.push(", which counts in the whole function".into());
                }
                may(escape)
            }
            Rule::PassedToCall(index) => {
                let operand = function.value(ir.operands(call)[index as usize]);
                let why = match dependence.operand_rule {
                    Some(Rule::Unknown(missing @ Missing::Identity(..))) => {
                        [phrase(". ", []), self.unproven(missing)].concat()
                    }
                    _ => phrase(", in the same object", []),
                };
                may([phrase("what its argument {} points to", [operand]), why].concat())
            }
            Rule::ReadByCall => phrase("This call may read what it writes", []),
            Rule::CallVsCall => may(phrase("memory that this call touches", [])),
            Rule::Errno => {
                may(phrase("`errno`, and nothing says that this memory is not `errno`", []))
            }
            Rule::AtomicOrdering => {
                phrase("Atomic ordering: another thread's writes may become visible here", [])
            }
            Rule::Volatile => phrase("Both are volatile, so they stay in order", []),
            Rule::Fence => phrase("It counts as a write to all memory", []),
            Rule::StackRestore => phrase("It may free the dynamic `alloca`", []),
            Rule::ReturnsTwice => phrase("The call may return again, after later writes", []),
            Rule::Unreadable => phrase("It could not be read, so it may write anything", []),
            Rule::Limit(limit) => phrase(
                "Even our own search ran into its {}",
                [Inline::Code(limit.name().to_owned())],
            ),
            // The addresses overlap, and yet the write is not certain.
            _ if matches!(ir[self.writer].kind, Kind::CmpXchg(_)) => {
                phrase("It writes here if its comparison succeeds", [])
            }
            _ if ir.call(self.reader).is_some() => phrase("This call may touch what it writes", []),
            _ => phrase("It writes here on some paths, or with a size that is not known", []),
        }
    }

    /// What would have kept two addresses apart.
    fn unproven(&self, missing: Missing) -> Vec<Inline> {
        let (function, ir) = (self.function, self.function.ir());
        match missing {
            Missing::Identity(first, second) => {
                let [first, second] = [first.min(second), first.max(second)];
                let names = [function.value(first), function.value(second)];
                let origins = [self.origin(first), self.origin(second)];
                if origins[0] == origins[1] && matches!(ir[first].kind, Kind::Argument(_)) {
                    return phrase("{} and {} are both arguments without `noalias`", names);
                }
                let ([first, second], [first_origin, second_origin]) = (names, origins);
                let first = [phrase("{}, ", [first]), first_origin];
                let second =
                    [phrase(", may point into the same object as {}, ", [second]), second_origin];
                [first, second].concat().concat()
            }
            Missing::Offset(object) => phrase(
                "Both have the base {}, and a variable index or size leaves it unproven that they differ",
                [function.value(object)],
            ),
            Missing::Invariance(object) => phrase(
                "Both have the base {}, which changes from one iteration to the next",
                [function.value(object)],
            ),
            _ => phrase("Nothing proves that the addresses differ", []),
        }
    }

    /// Where a pointer comes from, as a noun.
    fn origin(&self, object: ValueId) -> Vec<Inline> {
        let (function, ir) = (self.function, self.function.ir());
        let is_noalias = |index: u32| {
            let parameter = ir.prototype.parameters.get(index as usize);
            parameter.is_some_and(|it| {
                it.flags.intersects(ParameterFlags::NOALIAS | ParameterFlags::BYVAL)
            })
        };
        match ir[object].kind {
            Kind::Argument(index) if is_noalias(index) => phrase("a `noalias` argument", []),
            Kind::Argument(_) => phrase("an argument without `noalias`", []),
            Kind::Global(_) => phrase("a global", []),
            Kind::Alloca { .. } => phrase("a local", []),
            Kind::Load(_) => phrase(
                "a pointer loaded from {}",
                [function.value(self.base(ir.operands(object)[0]))],
            ),
            Kind::Call(_) if let Some(callee) = ir.callee(object) => {
                phrase("the result of {}", [function.value(callee)])
            }
            Kind::Phi => phrase("a phi", []),
            Kind::Select => phrase("a select", []),
            _ => phrase("a pointer of unknown origin", []),
        }
    }

    /// The user knows `%img`, and not the GEP of one of its fields.
    fn base(&self, pointer: ValueId) -> ValueId {
        let ir = self.function.ir();
        let parent = |&it: &ValueId| {
            matches!(ir[it].kind, Kind::GetElementPtr { .. } | Kind::Cast(Cast::BitCast))
                .then(|| ir.operands(it)[0])
        };
        // In unreachable code a GEP may be its own base.
        successors(Some(pointer), parent).take(ir.values.len()).last().unwrap_or(pointer)
    }

    /// Why TBAA did not decide, as the end of a sentence.
    fn types(&self) -> Vec<Inline> {
        let ir = self.function.ir();
        let is_tagged = |access| ir.attachment(access, AttachmentKind::Tbaa).is_some();
        match [self.writer, self.reader]
            .map(|access| (is_tagged(access), self.accessed_type(access)))
        {
            [(_, Some(written)), (_, Some(read))] if written == read => {
                phrase(", and both accesses have TBAA type {}", [read])
            }
            [(_, Some(written)), (_, Some(read))] => {
                phrase(", and TBAA lets {} alias {}", [written, read])
            }
            [(true, _), (false, _)] => phrase(", and this access has no TBAA tag", []),
            [(false, _), (true, _)] => phrase(", and that write has no TBAA tag", []),
            _ => Vec::new(),
        }
    }

    fn accessed_type(&self, access: ValueId) -> Option<Inline> {
        let ir = self.function.ir();
        let tag = &ir.metadata[ir.attached_node(access, AttachmentKind::Tbaa)?];
        let ty = &ir.metadata[tag.node(1).filter(|_| !tag.is_incomplete)?];
        Some(Inline::Code(ty.string(0).or(ty.string(2))?.to_owned()))
    }

    /// A sentence on what the file lacks, if that might have kept the two apart.
    fn lacking(&self) -> Option<Vec<Inline>> {
        let (function, ir) = (self.function, self.function.ir());
        let both = [self.writer, self.reader];
        let partners = [
            (AttachmentKind::Tbaa, AttachmentKind::Tbaa),
            (AttachmentKind::AliasScope, AttachmentKind::NoAlias),
            (AttachmentKind::NoAlias, AttachmentKind::AliasScope),
        ];
        let metadata = partners.into_iter().find_map(|(written, read)| {
            let tags = [ir.attachment(self.writer, written)?, ir.attachment(self.reader, read)?];
            let tag = tags
                .into_iter()
                .find(|tag| tag.node.is_some_and(|it| ir.metadata[it].is_incomplete))?;
            Some(Inline::Code(function.text(tag.span).trim_start_matches(',').trim().to_owned()))
        });
        let declaration = both.into_iter().filter_map(|call| ir.callee(call)).find(|&callee| {
            ir.global(callee).is_some_and(|global| global.kind == GlobalKind::Missing)
        });
        let group = both.into_iter().find_map(|call| {
            let declared = ir.callee_prototype(call).and_then(|it| it.attributes.groups.first());
            Some(Inline::Code(format!(
                "#{}",
                ir.call(call)?.attributes.groups.first().or(declared)?
            )))
        });
        let missing = metadata.or(declaration.map(|callee| function.value(callee))).or(group)?;
        Some(phrase(
            " What defines {} is missing from the file; with it, the answer may be better.",
            [missing],
        ))
    }
}
