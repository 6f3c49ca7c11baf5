//! A function whose comments are a dump of its MemorySSA.

use std::borrow::Cow;
use std::ops::Range;

use ir_grammar::{BannerKind, Module, Name, Span, Target as Mentioned};
use memssa_analysis::dump::{Annotation, Comparison, Difference, Dump, Knowledge, Place, Target};
use memssa_analysis::mssa::AccessId;

use crate::annotations;
use crate::function::FunctionView;
use crate::store::ItemRef;

impl ItemRef<'_> {
    /// Whether one of LLVM's MemorySSA printers heads it.
    pub fn is_printed(self) -> bool {
        let first = self.document.item_at(self.part().range().start);
        first.and_then(ItemRef::banner).is_some_and(|it| it.kind == BannerKind::MemorySsa)
    }
}

impl FunctionView<'_> {
    fn annotations(&self) -> &Dump {
        self.analysis.dump.get_or_init(|| annotations::read(self.item.text(), self.ir()))
    }

    /// `None` if it has no annotations, and no printer's heading either.
    pub fn dump(&self) -> Option<Cow<'_, Dump>> {
        let dump = self.annotations();
        if !dump.is_whole && self.item.is_printed() {
            return Some(Cow::Owned(Dump { is_whole: true, ..dump.clone() }));
        }
        (!dump.annotations.is_empty()).then_some(Cow::Borrowed(dump))
    }

    pub fn place(&self, access: AccessId) -> Place {
        match self.ssa()[access].instruction() {
            Some(instruction) => Place::of(self.ir(), self.flow(), instruction),
            None => Place::label(self.ssa().block(access)),
        }
    }

    /// The comment that an access has.
    pub fn annotation(&self, access: AccessId) -> Option<&Annotation> {
        let dump = self.annotations();
        if dump.annotations.is_empty() || access == AccessId::LIVE_ON_ENTRY {
            return None;
        }
        dump.at(self.place(access))
    }

    /// The phi that the dump gives the label at `offset`. A fresh MemorySSA may have none.
    pub fn dumped_phi_at(&self, offset: usize) -> Option<&Annotation> {
        self.annotations().at(Place::label(self.label_at(offset)?))
    }

    /// An opcode or a label.
    pub fn place_span(&self, place: Place) -> Span {
        let source = &self.ir().source;
        place
            .instruction(self.ir())
            .map_or(source.labels[place.block], |it| source.values[it].opcode)
    }

    /// Where the access is that a number of the dump names.
    pub fn target_range(&self, target: Target) -> Option<Range<usize>> {
        match target {
            Target::LiveOnEntry => Some(self.locate(self.ir().source.name)),
            Target::Access(place) => Some(self.locate(self.place_span(place))),
            Target::Unknown => None,
        }
    }

    /// What the number of the dump at `offset` names.
    pub fn number_at(&self, offset: usize) -> Option<Target> {
        let mut numbers = self.annotations().annotations.iter().flat_map(|it| {
            let names = it.names().map(|name| (name.span, name.target));
            names.chain([(it.number, Target::Access(it.place))])
        });
        numbers.find(|&(span, _)| self.touches(span, offset)).map(|it| it.1)
    }

    /// How the function's dump differs from a fresh MemorySSA. Broken text is not judged.
    pub fn dump_differences(&self) -> &[Difference] {
        self.dump_differences.get_or_init(|| {
            let dump = self.dump().filter(|_| !self.has_errors());
            dump.map(|it| self.compare(&it, self.knowledge()).differences).unwrap_or_default()
        })
    }

    /// `dump` may be that of the same function in another text.
    pub fn compare(&self, dump: &Dump, knowledge: Knowledge) -> Comparison {
        let document = self.item.document;
        let check_limit = document.settings.check_limit;
        dump.compare(self.ir(), self.flow(), knowledge, check_limit, &document.cancellation)
    }

    /// How much the function's own part holds of its module.
    pub fn knowledge(&self) -> Knowledge {
        let (part, text) = (self.item.part(), self.item.text());
        let mentions = self.parsed.mentions.iter().filter(|it| it.target == Mentioned::Item);
        if mentions.filter_map(|it| it.name(text)).any(|name| !part.defines(&name)) {
            return Knowledge::BodyOnly;
        }
        if part.item(&Name::DataLayout).is_some() { Knowledge::Module } else { Knowledge::NoLayout }
    }
}
