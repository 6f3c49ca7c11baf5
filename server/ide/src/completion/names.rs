//! The names that a function and its module define.

use ir_grammar::{BlockId, Identifier, ItemKind, ValueId};
use memssa_document::{FunctionView, ItemRef, short_name};

use super::{Completion, CompletionKind};

/// The values whose definitions dominate `offset`, and then the module's types. Values of the type
/// `ty` come first, and the nearest first among them.
pub(super) fn operands(definition: ItemRef<'_>, offset: usize, ty: &str) -> Vec<Completion> {
    let function = FunctionView::new(definition);
    let (ir, here) = (function.ir(), block_at(&function, offset));
    let dominators = function.flow().dominators();
    let start = definition.range().start;
    let line_start = definition.document.line_at(offset).start;
    let is_in_scope = |&value: &ValueId| match ir[value].block {
        // A block that no branch leads to yet may use any value, but those below it are unlikely.
        Some(block) if block == here || !dominators.is_reachable(here) => {
            start + (ir.source.values[value].span.start as usize) < line_start
        }
        Some(block) => dominators.dominates(block, here),
        None => true,
    };
    let mut found = values(&function, is_in_scope);
    found.reverse();
    found.sort_by_key(|value| value.detail.as_deref() != Some(ty));
    found.extend(types(definition));
    found
}

/// What a phi may take depends on the block that follows it, which is not typed yet.
pub(super) fn all_values(definition: ItemRef<'_>) -> Vec<Completion> {
    values(&FunctionView::new(definition), |_| true)
}

fn values(function: &FunctionView<'_>, is_wanted: impl Fn(&ValueId) -> bool) -> Vec<Completion> {
    let ir = function.ir();
    let locals = ir.arguments.iter().copied().chain(ir.instructions()).filter(is_wanted);
    let named = locals.filter_map(|value| {
        let text = format!("%{}", ir.source.values[value].name.as_ref()?);
        Some(Completion {
            text,
            kind: CompletionKind::Value,
            detail: Some(ir[value].ty.to_string()),
        })
    });
    named.collect()
}

/// No branch may lead to the entry block.
pub(super) fn targets(definition: ItemRef<'_>) -> Vec<Completion> {
    let function = FunctionView::new(definition);
    function.ir().blocks.ids().skip(1).map(|block| label(&function, block)).collect()
}

/// The predecessors come first. The others may be about to get their branch.
pub(super) fn incoming_blocks(definition: ItemRef<'_>, offset: usize) -> Vec<Completion> {
    let function = FunctionView::new(definition);
    let predecessors = function.flow().cfg().predecessors(block_at(&function, offset));
    let mut blocks: Vec<_> = function.ir().blocks.ids().collect();
    blocks.sort_by_key(|block| !predecessors.contains(block));
    blocks.into_iter().map(|block| label(&function, block)).collect()
}

fn label(function: &FunctionView<'_>, block: BlockId) -> Completion {
    let text = format!("%{}", function.ir().blocks[block].name);
    Completion { text, kind: CompletionKind::Label, detail: None }
}

fn block_at(function: &FunctionView<'_>, offset: usize) -> BlockId {
    let cursor = (offset - function.item.range().start) as u32;
    let above = function.ir().source.labels.iter().rfind(|(_, label)| label.start <= cursor);
    above.map_or(function.ir().entry(), |(block, _)| block)
}

pub(super) fn types(item: ItemRef<'_>) -> Vec<Completion> {
    items(item, &[ItemKind::Type], CompletionKind::Type)
}

pub(super) fn globals(item: ItemRef<'_>) -> Vec<Completion> {
    let mut found = items(item, &[ItemKind::Global], CompletionKind::Global);
    let functions = [ItemKind::Definition, ItemKind::Declaration];
    found.extend(items(item, &functions, CompletionKind::Function));
    found
}

pub(super) fn attribute_groups(item: ItemRef<'_>) -> Vec<Completion> {
    items(item, &[ItemKind::AttributeGroup], CompletionKind::Attribute)
}

/// The items of these kinds in the module that holds `item`.
fn items(item: ItemRef<'_>, kinds: &[ItemKind], kind: CompletionKind) -> Vec<Completion> {
    let wanted =
        item.document.items_in(item.part().range()).filter(|it| kinds.contains(&it.kind()));
    let named = wanted.filter_map(|it| {
        let is_group = it.kind() == ItemKind::AttributeGroup;
        let contents = is_group.then(|| it.code().split_once('=')).flatten();
        let detail = contents.map(|(_, contents)| contents.trim().to_owned());
        Some(Completion { text: it.name()?.to_string(), kind, detail })
    });
    named.collect()
}

/// Demangling is slow, so it is done only for the items that are shown.
pub(super) fn add_short_name(completion: &mut Completion) {
    if let Some(spelling) = completion.text.strip_prefix('@')
        && let Some(symbol) = Identifier::from_spelling(spelling).text()
    {
        completion.detail = Some(short_name(symbol)).filter(|short| short != symbol);
    }
}
