//! Why a Def is a writer.

use ir_grammar::{AttachmentKind, GlobalKind, Kind, ParameterFlags, ValueId};
use memssa_analysis::explain::{Certainty, Reach, Reason, Types};
use memssa_analysis::summaries::Opacity;
use memssa_document::markup::{Inline, code, compose, words};
use memssa_source::{Declaration, Language, access_name};

use super::Prose;
use super::nouns::sentence;
use crate::Related;

const UNSEEN: &str =
    "it cannot be seen into, and its attributes leave a change to this memory open";

impl Prose<'_, '_> {
    /// Whole sentences, which call the writer "it". `related` is the writer or the reader.
    pub fn reason(&self, related: &Related, writer: ValueId, reader: ValueId) -> Vec<Inline> {
        let mut text = sentence(self.clause(related, writer, reader));
        if let Some(rule) = related.dependence.lapsed_rule {
            text.extend(compose(
                " Only within one iteration are they apart, by {}.",
                [code(rule.name())],
            ));
        }
        if related.dependence.certainty == Certainty::May {
            text.extend(self.lacking(writer, reader).unwrap_or_default());
        }
        text
    }

    pub(super) fn clause(
        &self,
        related: &Related,
        writer: ValueId,
        reader: ValueId,
    ) -> Vec<Inline> {
        let inside = || related.derivation.via.first().and_then(|site| self.cite_site(site));
        let with_site = |template, otherwise: &str| {
            inside().map_or(words(otherwise), |site| compose(template, [site]))
        };
        match &related.derivation.reason {
            Reason::Allocates => words("it allocates the memory"),
            Reason::StartsLifetime => words("the memory's life begins there, with no value"),
            Reason::EndsLifetime => words("the memory's life ends there"),
            Reason::Overwrites(Certainty::Must) => words("it writes these very bytes"),
            Reason::Overwrites(Certainty::Partial | Certainty::May) => {
                words("it writes some of these bytes")
            }
            Reason::Sometimes if matches!(self.function.ir()[writer].kind, Kind::CmpXchg(_)) => {
                words("it writes here if its comparison succeeds")
            }
            Reason::Sometimes => {
                words("it writes here on some paths, or with a size that is not known")
            }
            Reason::Pointers { written, read, types } => self.with_types(
                self.pointers((written, writer), (read, reader)),
                types,
                [writer, reader],
            ),
            Reason::Indices { object, written, read, types } => self.with_types(
                self.indices(*object, (*written, writer), (*read, reader)),
                types,
                [writer, reader],
            ),
            Reason::CalleeWrites => {
                with_site("it really writes this, by {}", "it really writes this")
            }
            Reason::SameField => words("it writes the same field, through a pointer loaded again"),
            Reason::LibraryWrites => words("it is there to write this"),
            Reason::Returns => words("it returns its result there"),
            Reason::Frees => with_site("it frees the memory, by {}", "it frees the memory"),
            Reason::CalleeMayWrite => {
                with_site("inside it, {} may be to the same memory", "its body may write it")
            }
            Reason::UnknownCode { opacity, reach } => {
                let unseen = match opacity {
                    Some(opacity) => words(opacity_words(*opacity)),
                    None => with_site(
                        "it leads to {}, which cannot be seen into",
                        "it calls code that cannot be seen",
                    ),
                };
                compose("{}, and {}", [unseen, self.reach(reach, writer, reader)])
            }
            // Rust code has no pointer to `errno`, so LLVM's own excuse would only mislead.
            Reason::Errno if self.language == Language::Rust => words(UNSEEN),
            Reason::Errno => {
                compose("it may set `errno`, and nothing says that this is not `errno`", [])
            }
            Reason::Synchronises => with_site(
                "it synchronises, by {}, so other threads' writes become visible",
                "it synchronises, so other threads' writes become visible there",
            ),
            Reason::MaySynchronise => words(UNSEEN),
            Reason::Volatile => words("both are volatile, so they stay in order"),
            Reason::Fence => words("it counts as a write to all memory"),
            Reason::RestoresStack => compose("it may free the dynamic `alloca`", []),
            Reason::ReturnsTwice => words("the call may return again, after later writes"),
            Reason::Unreadable => words("it could not be read, so it may write anything"),
            Reason::Touched(reach) => match reach {
                Some(Reach::Argument(operand)) => compose(
                    "this call may touch what its argument {} points to",
                    [self.pointer(*operand, reader)],
                ),
                Some(Reach::Escaped { object, by }) => compose(
                    "this call may touch {}, which escapes at {}",
                    [self.origin(*object, writer), self.place(*by)],
                ),
                Some(Reach::Shared(_)) | None => words("this call may touch what it writes"),
            },
            Reason::Limit(limit) => {
                compose("even our own search ran into its {}", [code(limit.name())])
            }
        }
    }

    fn pointers(
        &self,
        (written, writer): (&[ValueId], ValueId),
        (read, reader): (&[ValueId], ValueId),
    ) -> Vec<Inline> {
        let names = [self.origins(written, writer), self.origins(read, reader)];
        let are_objects = |origins: &[ValueId]| {
            !origins.is_empty() && origins.iter().all(|&it| self.is_object(it))
        };
        match (written, read) {
            _ if names[0] == names[1] => {
                let [name, _] = names;
                compose("both go through {} at offsets that may be equal", [name])
            }
            (&[first], &[second])
                if self.is_plain_argument(first) && self.is_plain_argument(second) =>
            {
                let [written, read] = names;
                let written = self.parameter(first).unwrap_or(written);
                let read = self.parameter(second).unwrap_or(read);
                let names = if first < second { [written, read] } else { [read, written] };
                match self.language {
                    Language::Unknown | Language::Other => {
                        compose("{} and {} are both arguments without `noalias`", names)
                    }
                    _ => compose("nothing says that the parameters {} and {} point apart", names),
                }
            }
            _ if !written.iter().any(|&it| self.is_object(it))
                && let Some(object) = shared(read, |it| {
                    self.buffer(it, reader).or_else(|| self.pointee(it, reader))
                }) =>
            {
                let [name, _] = names;
                match shared(written, |it| self.buffer(it, writer)) {
                    Some(buffer) if buffer.ends_with(&object) => {
                        compose("{} may lie inside {} itself", [buffer, object])
                    }
                    Some(buffer) => compose("{} may overlap {}", [buffer, object]),
                    None => compose("{} may point into {}", [name, object]),
                }
            }
            _ if are_objects(read) => compose("{} may point into {}", names),
            _ if are_objects(written) => {
                let [written, read] = names;
                compose("{} may point into {}", [read, written])
            }
            _ => compose("{} may point into the same object as {}", names),
        }
    }

    /// As the function declares it. Code that was inlined there has other names for it.
    fn parameter(&self, argument: ValueId) -> Option<Vec<Inline>> {
        let Kind::Argument(index) = self.function.ir()[argument].kind else { return None };
        let declaration = Declaration::of(self.function)?;
        Some(code(&declaration.parameters.get(index as usize)?.as_ref()?.name))
    }

    fn is_plain_argument(&self, value: ValueId) -> bool {
        let ir = self.function.ir();
        let Kind::Argument(index) = ir[value].kind else { return false };
        let own = ParameterFlags::NOALIAS | ParameterFlags::BYVAL;
        ir.prototype.parameters.get(index as usize).is_some_and(|it| !it.flags.intersects(own))
    }

    fn indices(
        &self,
        object: ValueId,
        (written, writer): (Option<ValueId>, ValueId),
        (read, reader): (Option<ValueId>, ValueId),
    ) -> Vec<Inline> {
        let shared = match self.is_object(object) {
            true => compose("both are in {}", [self.origin(object, reader)]),
            false => compose("both go through {}", [self.origin(object, reader)]),
        };
        let [written_name, read_name] = [(written, writer), (read, reader)]
            .map(|(index, at)| index.and_then(|index| self.integer(index, at)));
        let doubt = match (written, read, written_name, read_name) {
            (None, None, ..) => words("their offsets or sizes are not known"),
            (_, _, Some(name), _) if written == read => {
                compose("the index {} has had other values before", [name])
            }
            _ if written == read => words("the index has had other values before"),
            (_, _, Some(written), Some(read)) => {
                compose("nothing keeps the indices {} and {} apart", [written, read])
            }
            (Some(_), Some(_), ..) => words("nothing keeps their indices apart"),
            (_, _, Some(name), None) | (_, _, None, Some(name)) => {
                compose("nothing bounds the index {}", [name])
            }
            (_, _, None, None) => words("nothing bounds the index"),
        };
        compose("{}, and {}", [shared, doubt])
    }

    /// Adds why TBAA does not decide, where that tells something.
    fn with_types(
        &self,
        addresses: Vec<Inline>,
        types: &Types,
        [writer, reader]: [ValueId; 2],
    ) -> Vec<Inline> {
        match types {
            Types::Untagged => addresses,
            Types::CharacterWrite if self.is_byte(writer) => {
                compose("a byte (`char`) store may alias any type, and {}", [addresses])
            }
            Types::CharacterWrite => {
                compose("it is tagged `char`, which may alias any type, and {}", [addresses])
            }
            Types::CharacterRead if self.is_byte(reader) => {
                compose("{}; a `char` load may see any type", [addresses])
            }
            Types::CharacterRead => {
                compose("{}; this access is tagged `char`, which aliases any type", [addresses])
            }
            Types::UntaggedWrite => compose("{}; it has no TBAA tag", [addresses]),
            Types::UntaggedRead => compose("{}; this access has no TBAA tag", [addresses]),
            Types::Same(name) => compose("{}; both have TBAA type {}", [addresses, code(name)]),
            Types::NoStructPath(name) => {
                compose("{}; its tag is plain {}, without a struct path", [addresses, code(name)])
            }
            Types::Related { written, read } => {
                compose("{}; TBAA lets {} alias {}", [addresses, code(written), code(read)])
            }
        }
    }

    /// clang also tags a union's members `char`.
    fn is_byte(&self, access: ValueId) -> bool {
        let ir = self.function.ir();
        let is_load = matches!(ir[access].kind, Kind::Load(_));
        let value = if is_load { Some(&access) } else { ir.operands(access).first() };
        let is_narrow = || value.is_some_and(|&it| ir[it].ty.integer_width() == Some(8));
        access_name(self.function, access).map_or_else(is_narrow, |it| it.is_byte)
    }

    fn reach(&self, reach: &Reach, call: ValueId, reader: ValueId) -> Vec<Inline> {
        match reach {
            Reach::Escaped { object, by } if *by == call => {
                compose("it is given {}", [self.origin(*object, reader)])
            }
            Reach::Escaped { object, by } => {
                compose("{} escapes at {}", [self.origin(*object, reader), self.place(*by)])
            }
            Reach::Argument(operand) => {
                compose("it may write through {}", [self.pointer(*operand, call)])
            }
            Reach::Shared(origins) if origins[..] == [call] => words("it returns the pointer"),
            Reach::Shared(origins)
                if !origins.is_empty() && origins.iter().all(|&it| self.is_object(it)) =>
            {
                compose("it may write {}", [self.origins(origins, reader)])
            }
            Reach::Shared(origins) => {
                let object =
                    if let [origin] = origins[..] { self.pointee(origin, reader) } else { None };
                let anything = || compose("what {} points to", [self.origins(origins, reader)]);
                compose("it may write {}", [object.unwrap_or_else(anything)])
            }
        }
    }

    /// A sentence on what the file lacks, if that might have kept the two apart.
    pub(super) fn lacking(&self, writer: ValueId, reader: ValueId) -> Option<Vec<Inline>> {
        let (function, ir) = (self.function, self.function.ir());
        let partners = [
            (AttachmentKind::Tbaa, AttachmentKind::Tbaa),
            (AttachmentKind::AliasScope, AttachmentKind::NoAlias),
            (AttachmentKind::NoAlias, AttachmentKind::AliasScope),
        ];
        let metadata = partners.into_iter().find_map(|(written, read)| {
            let tags = [ir.attachment(writer, written)?, ir.attachment(reader, read)?];
            let tag = tags
                .into_iter()
                .find(|tag| tag.node.is_some_and(|it| ir.metadata[it].is_incomplete))?;
            Some(Inline::Code(function.text(tag.span).trim_start_matches(',').trim().to_owned()))
        });
        let mut callees = [writer, reader].into_iter().filter_map(|call| ir.callee(call));
        let declaration = callees
            .find(|&callee| ir.global(callee).is_some_and(|it| it.kind == GlobalKind::Missing));
        let group = [writer, reader].into_iter().find_map(|call| {
            let declared = ir.callee_prototype(call).and_then(|it| it.attributes.groups.first());
            let number = ir.call(call)?.attributes.groups.first().or(declared)?;
            Some(Inline::Code(format!("#{number}")))
        });
        let missing = metadata.or(declaration.map(|callee| function.value(callee))).or(group)?;
        Some(compose(
            " What defines {} is missing from the file; with it, the answer may be better.",
            [vec![missing]],
        ))
    }
}

/// The one name that all these origins have.
fn shared(
    origins: &[ValueId],
    name: impl Fn(ValueId) -> Option<Vec<Inline>>,
) -> Option<Vec<Inline>> {
    let first = name(*origins.first()?)?;
    origins[1..].iter().all(|&it| name(it).as_ref() == Some(&first)).then_some(first)
}

fn opacity_words(opacity: Opacity) -> &'static str {
    match opacity {
        Opacity::Declared => "LLVM has only its declaration",
        Opacity::Indirect => "it may run any code",
        Opacity::Replaceable => "another definition may replace the one here",
        Opacity::Unusable => "its body here proves nothing",
        Opacity::PastBudget => "its code is past the limit for reading callees",
    }
}
