//! The new text of one instruction: its old text, patched only where it changed.

use std::ops::Range;

use ir_grammar::{BlockId, Flags, Function, Id, Kind, Mention, Parsed, Span, Target, ValueId};
use memssa_analysis::motion::Editor;
use rustc_hash::FxHashMap;

use super::names::Names;
use super::{Patch, apply};

pub(super) struct Speller<'a> {
    pub(super) text: &'a str,
    pub(super) old: &'a Function,
    pub(super) new: &'a Function,
    pub(super) names: Names<'a>,
    editor: &'a Editor,
    mentions: &'a [Mention],
    /// Each old instruction, by where it starts.
    originals: FxHashMap<u32, ValueId>,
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
        Self { text, old, new, names, editor, mentions, originals }
    }

    /// The old instruction that this is, or is a copy of.
    pub(super) fn original(&self, instruction: ValueId) -> Option<ValueId> {
        let span = self.new.source.values[instruction].span;
        self.originals.get(&span.start).copied().filter(|_| !span.is_empty())
    }

    /// The whole text of an instruction that is new or has moved.
    pub(super) fn instruction(&self, instruction: ValueId) -> String {
        let name = self.names.get(Target::Value(instruction));
        let result = name.map(|name| format!("%{name} = ")).unwrap_or_default();
        let Some(original) = self.original(instruction) else {
            return match self.new[instruction].kind {
                Kind::Phi => format!(
                    "{result}phi {} {}",
                    self.new[instruction].ty,
                    self.incoming(instruction)
                ),
                _ => format!("br label {}", self.block(self.new.targets(instruction)[0])),
            };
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
        let operands = source.opcode.end as usize
            ..attachments.first().map_or(source.span.end, |it| it.span.start) as usize;

        let kept = self.new.attachments(instruction);
        let dropped = attachments.iter().filter(|old| kept.iter().all(|it| it.span != old.span));
        let mut patches: Vec<_> = dropped.map(|it| (it.span.range(), String::new())).collect();
        if before.flags != after.flags {
            patches.push(self.flags(operands.start, after.flags));
        }
        if let Kind::Load(access) | Kind::Store(access) = after.kind
            && before.kind != after.kind
        {
            patches.push(self.alignment(operands.clone(), access.align));
        }
        if let (Kind::Store(_), &[value, _]) = (&after.kind, self.new.operands(instruction))
            && value != self.editor.replacement(self.old.operands(original)[0])
        {
            let end = self.top_level(operands.clone(), ',').next().unwrap_or(operands.end);
            patches.push((
                operands.start..end,
                format!(" {} {}", self.new[value].ty, self.value(value)),
            ));
        }
        if self.old.targets(original) != self.new.targets(instruction) {
            match after.kind {
                Kind::Phi => patches.push(self.phi(instruction, operands)),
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
                    self.value(self.editor.replacement(old))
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

    fn value(&self, value: ValueId) -> String {
        match self.names.get(Target::Value(value)) {
            Some(name) => format!("%{name}"),
            None => {
                let span = self.old.source.values[value].span;
                apply(self.text, span.range(), &self.renames(span))
            }
        }
    }

    pub(super) fn block(&self, block: BlockId) -> String {
        format!("%{}", self.names.block(block))
    }

    fn incoming(&self, phi: ValueId) -> String {
        let entry = |(value, block)| format!("[ {}, {} ]", self.value(value), self.block(block));
        self.new.incoming(phi).map(entry).collect::<Vec<_>>().join(", ")
    }

    fn phi(&self, phi: ValueId, operands: Range<usize>) -> Patch {
        // The type may open with a bracket too, but the first entry is the last before a comma.
        let comma = self.top_level(operands.clone(), ',').next().unwrap_or(operands.end);
        let first = self.top_level(operands.start..comma, '[').last().unwrap_or(operands.start);
        (first..operands.end, self.incoming(phi))
    }

    /// Points a terminator's labels at the preheaders that now lie on its edges.
    fn retarget(&self, terminator: ValueId, original: ValueId) -> impl Iterator<Item = Patch> {
        let pairs = self.old.targets(original).iter().zip(self.new.targets(terminator));
        let diverted: FxHashMap<_, _> = (pairs
            .filter(|(_, new)| new.index() >= self.old.blocks.len()))
        .map(|(&old, &new)| (Target::Block(old), new))
        .collect();
        self.mentions_in(self.old.source.values[original].span).filter_map(move |mention| {
            let is_address = self.text[..mention.span.start as usize].trim_end().ends_with(',');
            let preheader = diverted.get(&mention.target).filter(|_| !is_address)?;
            Some((mention.span.range(), self.block(*preheader)))
        })
    }

    /// Replaces the flags that follow the opcode.
    fn flags(&self, start: usize, mut flags: Flags) -> Patch {
        let mut rest = &self.text[start..];
        while let Some((word, _)) =
            rest.trim_start().split_once(|it: char| !it.is_ascii_alphanumeric())
            && Flags::from_name(&word.to_uppercase()).is_some()
        {
            rest = &rest.trim_start()[word.len()..];
        }
        flags.set(Flags::NUSW, flags.contains(Flags::NUSW) && !flags.contains(Flags::INBOUNDS));
        let words = flags.iter_names().map(|(name, _)| format!(" {}", name.to_lowercase()));
        (start..self.text.len() - rest.len(), words.collect())
    }

    /// The alignment of a load or store follows its second comma, if it is written.
    fn alignment(&self, operands: Range<usize>, align: u64) -> Patch {
        let start = self.top_level(operands.clone(), ',').nth(1).unwrap_or(operands.end);
        (start..operands.end, format!(", align {align}"))
    }

    /// Where `wanted` stands outside brackets, strings and comments.
    fn top_level(&self, range: Range<usize>, wanted: char) -> impl Iterator<Item = usize> {
        let (mut depth, mut skipped) = (0, 0);
        let text = &self.text[range.clone()];
        text.char_indices().filter_map(move |(index, character)| {
            let is_found = index >= skipped && depth == 0 && character == wanted;
            let past = |end: &str| {
                text[index + 1..].find(end).map_or(text.len(), |it| index + 1 + it + end.len())
            };
            match character {
                _ if index < skipped => {}
                '"' => skipped = past("\""),
                ';' => skipped = past("\n"),
                '/' => skipped = past("*/"),
                '(' | '[' | '{' | '<' => depth += 1,
                ')' | ']' | '}' | '>' => depth -= 1,
                _ => {}
            }
            is_found.then_some(range.start + index)
        })
    }
}
