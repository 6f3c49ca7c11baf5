//! From a changed function back to text, as the few patches that turn the old text into the new.
//!
//! An instruction that stayed is patched in place. One that moved takes the comment at the end of
//! its line along, and lands below the instruction or label that now precedes it. All else stays.

mod fresh;
mod names;
mod spelling;

use std::borrow::Cow;
use std::ops::Range;

use ir_grammar::{BlockId, Function, Id, Span, ValueId};
use memssa_analysis::motion::Editor;
use memssa_document::FunctionView;

pub(super) use self::fresh::declarations;
use self::names::Names;
pub(super) use self::names::Numbers;
use self::spelling::Speller;

/// A range of the function's text, and what replaces it.
pub(super) type Patch = (Range<usize>, String);

/// The patches are in order, and do not touch.
pub(super) fn patches(
    function: &FunctionView<'_>,
    editor: &Editor,
    numbers: Numbers,
) -> Vec<Patch> {
    let (text, old, new) = (function.item.text(), function.ir(), editor.function());
    let layout = layout(old, new);
    let names = Names::new(&function.parsed, editor, &layout, numbers);
    let mut writer = Writer {
        speller: Speller::new(text, &function.parsed, editor, names),
        editor,
        newline: newline(text),
        anchor: old.source.header.end as usize,
        indent: "  ",
        patches: Vec::new(),
    };
    for block in layout {
        writer.label(function, block);
        writer.instructions(block);
    }
    for instruction in old.instructions() {
        let is_gone = new[instruction].block.is_none();
        if is_gone || editor.was_placed(instruction) {
            writer.delete(old.source.values[instruction].span, is_gone);
        }
    }
    let Writer { speller, mut patches, .. } = writer;
    patches.extend(old.source.records.iter().flat_map(|&record| speller.renames(record)));
    patches.sort_by_key(|(range, _)| (range.start, range.end));
    patches.dedup_by(|(later, addition), (range, replacement)| {
        let touches = later.start <= range.end;
        if touches {
            range.end = range.end.max(later.end);
            replacement.push_str(addition);
        }
        touches
    });
    patches
}

pub(super) fn newline(text: &str) -> &'static str {
    let is_crlf = text.find('\n').is_some_and(|end| text[..end].ends_with('\r'));
    if is_crlf { "\r\n" } else { "\n" }
}

/// The changed function, with its blocks named as [`patches`] would write them.
pub(super) fn relabelled<'a>(
    function: &FunctionView<'_>,
    editor: &'a Editor,
    numbers: Numbers,
) -> Cow<'a, Function> {
    let mut new = Cow::Borrowed(editor.function());
    let layout = layout(function.ir(), &new);
    let names = Names::new(&function.parsed, editor, &layout, numbers);
    for block in layout {
        if *names.block(block) != new.blocks[block].name {
            new.to_mut().blocks[block].name = names.block(block).clone();
        }
    }
    new
}

/// The blocks in text order. A new block is a preheader, and stands just above its header.
fn layout(old: &Function, new: &Function) -> Vec<BlockId> {
    let mut layout: Vec<_> = new.blocks.ids().collect();
    layout.sort_by_key(|&block| match old.blocks.get(block) {
        Some(_) => (block, true),
        None => (new.successors(block)[0], false),
    });
    layout
}

/// A range of `text`, with the patches inside it.
pub(super) fn apply(text: &str, range: Range<usize>, patches: &[Patch]) -> String {
    let (mut patched, mut start) = (String::new(), range.start);
    for (range, replacement) in patches {
        patched.extend([&text[start..range.start], replacement]);
        start = range.end;
    }
    patched + &text[start..range.end]
}

struct Writer<'a> {
    speller: Speller<'a>,
    editor: &'a Editor,
    newline: &'static str,
    /// The end of the last label or instruction that stays.
    anchor: usize,
    indent: &'a str,
    patches: Vec<Patch>,
}

impl<'a> Writer<'a> {
    fn label(&mut self, function: &FunctionView<'_>, block: BlockId) {
        const PREDECESSORS: &str = "; preds = ";
        let Speller { old, .. } = self.speller;
        let Some(&label) = old.source.labels.get(block) else {
            return self.insert(&format!("{}{}:", self.newline, self.speller.names.block(block)));
        };
        let last = old.blocks[block].instructions.last();
        self.indent =
            last.and_then(|&it| self.indent_of(old.source.values[it].span)).unwrap_or("  ");
        if label.is_empty() {
            return;
        }
        self.anchor = label.end as usize;
        self.patches.extend(self.speller.renames(label));

        // LLVM's list of predecessors is the one comment that would go stale.
        let before = function.flow().cfg().predecessors(block);
        let after = self.editor.flow().cfg().predecessors(block);
        let is_renamed = |&from: &BlockId| *self.speller.names.block(from) != old.blocks[from].name;
        if (before != after || before.iter().any(is_renamed))
            && let Some(comment) = self.comment_after(self.anchor)
            && let Some(list) = comment.trim_start().strip_prefix(PREDECESSORS)
        {
            let end = self.anchor + comment.len();
            let names: Vec<_> = after.iter().rev().map(|&from| self.speller.block(from)).collect();
            self.patches.push((end - list.len()..end, names.join(", ")));
        }
    }

    fn instructions(&mut self, block: BlockId) {
        let Speller { old, new, .. } = self.speller;
        for &instruction in &new.blocks[block].instructions {
            if self.editor.was_placed(instruction) {
                let (spelled, comment) =
                    (self.speller.instruction(instruction), self.comment_of(instruction));
                self.insert(&format!("{}{spelled}{comment}", self.indent));
            } else {
                let span = old.source.values[instruction].span;
                self.anchor = span.end as usize;
                match self.speller.original(instruction) {
                    Some(_) => self.patches.extend(self.speller.patches(instruction, instruction)),
                    None => {
                        self.patches.push((span.range(), self.speller.instruction(instruction)))
                    }
                }
            }
        }
    }

    /// The comment that moves with an instruction. A copy has none.
    fn comment_of(&self, instruction: ValueId) -> &'a str {
        let old = self.speller.old;
        let span =
            (instruction.index() < old.values.len()).then(|| old.source.values[instruction].span);
        let span = span.filter(|&span| self.indent_of(span).is_some());
        span.and_then(|span| self.comment_after(span.end as usize)).unwrap_or_default()
    }

    /// Adds a line below the anchor.
    fn insert(&mut self, line: &str) {
        let Self { anchor, newline, .. } = *self;
        let comment = self.comment_after(anchor);
        // More code follows on the anchor's line, and one break before it is enough.
        if let Some((last, text)) = self.patches.last_mut().filter(|_| comment.is_none())
            && *last == (anchor..anchor)
            && text.ends_with(newline)
        {
            return text.extend([line, newline]);
        }
        self.patches.push(match comment {
            Some(comment) => {
                (anchor + comment.len()..anchor + comment.len(), format!("{newline}{line}"))
            }
            None => (anchor..anchor, format!("{newline}{line}{newline}")),
        });
    }

    fn delete(&mut self, span: Span, keeps_comment: bool) {
        let Range { start, end } = span.range();
        let range = match self.indent_of(span).zip(self.comment_after(end)) {
            Some((_, comment)) if keeps_comment && comment.contains(';') => {
                start..end + comment.len() - comment.trim_start().len()
            }
            Some((indent, comment)) => {
                let above = &self.speller.text[..start - indent.len() - 1];
                above.strip_suffix('\r').unwrap_or(above).len()..end + comment.len()
            }
            None => start..end,
        };
        self.patches.push((range, String::new()));
    }

    /// What precedes a span on its line, if that is blank.
    fn indent_of(&self, span: Span) -> Option<&'a str> {
        let before = &self.speller.text[..span.start as usize];
        let above = before.trim_end_matches([' ', '\t']);
        above.ends_with('\n').then(|| &before[above.len()..])
    }

    /// The rest of the line, if that is blank or a comment.
    fn comment_after(&self, offset: usize) -> Option<&'a str> {
        let rest = &self.speller.text[offset..];
        let is_last = rest.trim_start_matches([' ', '\t']).starts_with([';', '\r', '\n']);
        is_last.then(|| rest.split(['\r', '\n']).next().unwrap_or_default())
    }
}
