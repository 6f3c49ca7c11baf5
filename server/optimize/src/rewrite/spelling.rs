//! The new text of one instruction: its old text, patched only where it changed.

use std::cell::OnceCell;

use ir_grammar::{
    BlockId, Flags, Function, Id, Kind, Mention, Parsed, Span, Target, Type, ValueId, tokens_in,
};
use memssa_analysis::motion::Editor;
use rustc_hash::{FxHashMap, FxHashSet};

use super::names::Names;
use super::{Patch, apply};
use crate::written::{self, is_flag, operand_span, operand_tokens, written_type, written_values};

pub(super) struct Speller<'a> {
    pub(super) text: &'a str,
    pub(super) old: &'a Function,
    pub(super) new: &'a Function,
    pub(super) names: Names<'a>,
    pub(super) editor: &'a Editor,
    mentions: &'a [Mention],
    /// Each old instruction, by where it starts.
    originals: FxHashMap<u32, ValueId>,
    /// Where a store or a phi spells each constant with each type. One constant may stand for
    /// casts to several typed pointers.
    constants: OnceCell<FxHashMap<(ValueId, String), Span>>,
}

impl<'a> Speller<'a> {
    pub(super) fn new(
        text: &'a str,
        parsed: &'a Parsed<Function>,
        editor: &'a Editor,
        names: Names<'a>,
    ) -> Self {
        let (old, new, mentions) = (&parsed.value, editor.function(), &parsed.mentions);
        let originals =
            old.instructions().map(|it| (old.source.values[it].span.start, it)).collect();
        Self { text, old, new, names, editor, mentions, originals, constants: OnceCell::new() }
    }

    /// The old instruction that this is, or is a copy of.
    pub(super) fn original(&self, instruction: ValueId) -> Option<ValueId> {
        self.model(instruction).filter(|_| !self.new.source.values[instruction].opcode.is_empty())
    }

    /// The original, or the old instruction after which a new one was made.
    pub(super) fn model(&self, instruction: ValueId) -> Option<ValueId> {
        let span = self.new.source.values[instruction].span;
        self.originals.get(&span.start).copied().filter(|_| !span.is_empty())
    }

    /// The whole text of an instruction that is new or has moved.
    pub(super) fn instruction(&self, instruction: ValueId) -> String {
        let name = self.names.get(Target::Value(instruction));
        let result = name.map(|name| format!("%{name} = ")).unwrap_or_default();
        let Some(original) = self.original(instruction) else {
            return result + &self.fresh(instruction);
        };
        let source = &self.old.source.values[original];
        let spelled = apply(self.text, source.span.range(), &self.patches(instruction, original));
        if source.span.start == source.opcode.start { result + &spelled } else { spelled }
    }

    /// What turns the text of `original` into that of `instruction`, in order.
    pub(super) fn patches(&self, instruction: ValueId, original: ValueId) -> Vec<Patch> {
        let (before, after) = (&self.old[original], &self.new[instruction]);
        let source = &self.old.source.values[original];
        let attachments = self.old.attachments(original);

        let kept = self.new.attachments(instruction);
        let dropped = attachments.iter().filter(|old| kept.iter().all(|it| it.span != old.span));
        let mut patches: Vec<_> = dropped.map(|it| (it.span.range(), String::new())).collect();
        if before.flags != after.flags {
            patches.push(self.flags(original, after.flags));
        }
        if let Kind::Load(access) | Kind::Store(access) = after.kind
            && before.kind != after.kind
        {
            patches.push(self.alignment(original, access.align));
        }
        if let (Kind::Store(_), &[value, _]) = (&after.kind, self.new.operands(instruction))
            && value != self.editor.replacement(self.old.operands(original)[0])
        {
            let written = written_values(self.text, self.old, original);
            patches.extend(written.first().map(|old| (old.range(), self.value(value, original))));
        }
        if let Kind::Alloca { align, .. } = after.kind
            && before.kind != after.kind
        {
            patches.push(self.alloca_alignment(original, align));
        }
        patches.extend(self.arguments(instruction, original));
        if self.old.targets(original) != self.new.targets(instruction) {
            match after.kind {
                Kind::Phi => patches.push(self.phi(instruction, original)),
                _ => patches.extend(self.retarget(instruction, original)),
            }
        }

        let mut renames = self.renames(source.span);
        renames.retain(|(name, _)| !patches.iter().any(|(range, _)| range.contains(&name.start)));
        patches.extend(renames);
        patches.sort_by_key(|(range, _)| (range.start, range.end));
        patches
    }

    /// Follows the names in a span that are renumbered, or that stand for a replaced value.
    pub(super) fn renames(&self, span: Span) -> Vec<Patch> {
        let rename = |mention: &Mention| {
            let spelling = match mention.target {
                Target::Value(old) if self.editor.replacement(old) != old => {
                    self.value(self.editor.replacement(old), old)
                }
                local if !self.names.is_changed(local) => return None,
                local @ Target::Block(_) if mention.is_definition => {
                    self.names.get(local)?.to_string()
                }
                local => format!("%{}", self.names.get(local)?),
            };
            Some((mention.span.range(), spelling))
        };
        self.mentions_in(span).filter_map(rename).collect()
    }

    fn mentions_in(&self, span: Span) -> impl Iterator<Item = &Mention> {
        let first = self.mentions.partition_point(|mention| mention.span.start < span.start);
        self.mentions[first..].iter().take_while(move |mention| mention.span.end <= span.end)
    }

    /// A value in a place that has the type of the old instruction `model`.
    pub(super) fn value(&self, value: ValueId, model: ValueId) -> String {
        if let Some(name) = self.names.get(Target::Value(value)) {
            return format!("%{name}");
        }
        let typed = self
            .constants
            .get_or_init(|| self.find_constants())
            .get(&(value, self.type_words(model)));
        let span = typed.copied().unwrap_or(self.new.source.values[value].span);
        match self.new.integer(value) {
            _ if !span.is_empty() => self.renamed(span),
            Some(number) if self.new[value].ty == Type::Integer(1) => (number != 0).to_string(),
            Some(number) => number.to_string(),
            None => "undef".to_owned(),
        }
    }

    /// A span of the old text, with today's names.
    pub(super) fn renamed(&self, span: Span) -> String {
        apply(self.text, span.range(), &self.renames(span))
    }

    /// Replaces the local names that a call no longer passes.
    fn arguments(&self, call: ValueId, original: ValueId) -> Vec<Patch> {
        let (before, after) = (self.old.call_arguments(original), self.new.call_arguments(call));
        let changed =
            (0..before.len()).filter(|&it| after[it] != self.editor.replacement(before[it]));
        let patch = |index: usize| {
            let old = Target::Value(before[index]);
            let earlier = before[..index].iter().filter(|&&it| it == before[index]).count();
            let is_callee = self.old.callee(original) == Some(before[index]);
            let mentions = self.mentions_in(operand_span(self.old, original));
            let mention =
                mentions.filter(|it| it.target == old).nth(earlier + usize::from(is_callee))?;
            Some((mention.span.range(), self.value(after[index], original)))
        };
        changed.filter_map(patch).collect()
    }

    fn find_constants(&self) -> FxHashMap<(ValueId, String), Span> {
        let Self { text, old, .. } = *self;
        let mut constants = FxHashMap::default();
        for user in
            old.instructions().filter(|&it| matches!(old[it].kind, Kind::Store(_) | Kind::Phi))
        {
            let values = old.operands(user).iter().zip(written_values(text, old, user));
            for (&value, span) in values.filter(|&(&value, _)| old.is_constant(value)) {
                constants.entry((value, self.type_words(user))).or_insert(span);
            }
        }
        constants
    }

    fn type_words(&self, original: ValueId) -> String {
        written::type_words(self.text, self.old, original).unwrap_or_default()
    }

    pub(super) fn block(&self, block: BlockId) -> String {
        format!("%{}", self.names.block(block))
    }

    pub(super) fn incoming(&self, phi: ValueId, model: ValueId) -> String {
        let entry =
            |(value, block)| format!("[ {}, {} ]", self.value(value, model), self.block(block));
        self.new.incoming(phi).map(entry).collect::<Vec<_>>().join(", ")
    }

    /// Replaces all that follows the type.
    fn phi(&self, phi: ValueId, original: ValueId) -> Patch {
        let operands = operand_span(self.old, original);
        let start = written_type(self.text, self.old, original).map_or(operands.start, |ty| ty.end);
        (start as usize..operands.end as usize, format!(" {}", self.incoming(phi, original)))
    }

    /// Points a terminator's labels at the preheaders that now lie on its edges.
    fn retarget(&self, terminator: ValueId, original: ValueId) -> impl Iterator<Item = Patch> {
        let pairs = self.old.targets(original).iter().zip(self.new.targets(terminator));
        let diverted: FxHashMap<_, _> = (pairs
            .filter(|(_, new)| new.index() >= self.old.blocks.len()))
        .map(|(&old, &new)| (Target::Block(old), new))
        .collect();
        let span = self.old.source.values[original].span;
        // A `blockaddress` names a block too, but not after the word `label`.
        let tokens = tokens_in(self.text, span);
        let labels =
            tokens.clone().zip(tokens.skip(1)).filter(|(word, _)| word.is_word(self.text, "label"));
        let labels: FxHashSet<_> = labels.map(|(_, name)| name.span.start).collect();
        self.mentions_in(span).filter_map(move |mention| {
            let preheader =
                diverted.get(&mention.target).filter(|_| labels.contains(&mention.span.start))?;
            Some((mention.span.range(), self.block(*preheader)))
        })
    }

    /// Replaces the flags that follow the opcode.
    fn flags(&self, original: ValueId, mut flags: Flags) -> Patch {
        let start = operand_span(self.old, original).start as usize;
        let written =
            operand_tokens(self.text, self.old, original).take_while(|&it| is_flag(self.text, it));
        let end = written.last().map_or(start, |last| last.span.end as usize);
        flags.set(Flags::NUSW, flags.contains(Flags::NUSW) && !flags.contains(Flags::INBOUNDS));
        let words = flags.iter_names().map(|(name, _)| format!(" {}", name.to_lowercase()));
        (start..end, words.collect())
    }

    /// The alignment of a load or store follows its second comma, if it is written.
    fn alignment(&self, original: ValueId, align: u64) -> Patch {
        let end = operand_span(self.old, original).end as usize;
        (self.commas(original).nth(1).unwrap_or(end)..end, format!(", align {align}"))
    }

    /// That of an alloca comes last, but for an address space.
    fn alloca_alignment(&self, original: ValueId, align: u64) -> Patch {
        let tokens = Vec::from_iter(operand_tokens(self.text, self.old, original));
        let clause = |word: &str| {
            let mut pairs = tokens.windows(2);
            let pair =
                pairs.find(|it| it[0].is_punctuation(b',') && it[1].is_word(self.text, word));
            pair.map(|pair| pair[0].span.start as usize)
        };
        let end = clause("addrspace").unwrap_or(operand_span(self.old, original).end as usize);
        (clause("align").unwrap_or(end)..end, format!(", align {align}"))
    }

    /// Where the commas between an instruction's operands stand.
    pub(super) fn commas(&self, original: ValueId) -> impl Iterator<Item = usize> {
        let commas =
            operand_tokens(self.text, self.old, original).filter(|it| it.is_punctuation(b','));
        commas.map(|comma| comma.span.start as usize)
    }
}
