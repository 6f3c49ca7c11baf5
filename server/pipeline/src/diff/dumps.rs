//! A dump against a fresh MemorySSA: of its own text, or of the module that the same run wrote.

use ir_grammar::ValueId;
use memssa_analysis::dump::{Dump, Knowledge};
use memssa_document::{Document, DumpRemark, FunctionView, ItemRef};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::report::{Diff, DiffInput, FunctionDiff};

/// What is known of how a dump was made.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum DumpOrigin {
    Unknown,
    /// By a [`Stage`](super::Stage).
    Stage {
        has_globals_aa: bool,
    },
}

/// Whether any function has a printer's heading, or an annotation for each load and store.
pub fn is_dump(document: &Document) -> bool {
    document.definitions_in(0..document.len()).any(|it| has_dump(it, |dump| dump.is_whole))
}

fn has_dump(definition: ItemRef<'_>, is_enough: fn(&Dump) -> bool) -> bool {
    definition.is_printed()
        || memssa_document::holds_annotation(definition.text())
            && FunctionView::transient(definition).dump().is_some_and(|it| is_enough(&it))
}

pub fn diff_dump(dump: DiffInput<'_>, module: Option<DiffInput<'_>>, origin: DumpOrigin) -> Diff {
    let mut dumped = Vec::from_iter(definitions(dump).filter(|&it| has_dump(it, |_| true)));
    let whole = module.into_iter().flat_map(definitions).filter(|it| !it.is_printed());
    let whole = FxHashMap::from_iter(whole.map(|it| (it.name(), it)));
    if origin != DumpOrigin::Unknown {
        // The inliner visits a function again, and deletes one that nothing calls.
        let last = FxHashMap::from_iter(dumped.iter().map(|it| (it.name(), it.slot.key)));
        dumped.retain(|it| last[&it.name()] == it.slot.key && whole.contains_key(&it.name()));
    }
    let compare = |&definition: &ItemRef<'_>| {
        FunctionDiff::of(dump, definition, || {
            let function = dump.function(definition)?;
            let Some(module) = module else {
                return Ok(differences(dump, &function, None, origin));
            };
            let start = function.locate(function.ir().source.name).start;
            let Some(&twin) = whole.get(&definition.name()) else {
                return Err(
                    dump.trouble(start, &format!("{} does not define this function", module.name))
                );
            };
            let twin = module.function(twin)?;
            match first_mismatch(&function, &twin) {
                None => Ok(differences(dump, &function, Some(&twin), origin)),
                // A caller's passes can change a callee after its dump.
                Some(_) if origin != DumpOrigin::Unknown => {
                    Ok(differences(dump, &function, None, origin))
                }
                Some(offset) => {
                    let cause = "has other code here. Name the module that the same run of `opt` wrote, \
                        with the printer as the last pass";
                    Err(dump.trouble(offset, &format!("{} {cause}", module.name)))
                }
            }
        })
    };
    Diff::of(dumped.par_iter().with_max_len(4).map(compare).collect())
}

fn definitions(input: DiffInput<'_>) -> impl Iterator<Item = ItemRef<'_>> {
    input.document.definitions_in(0..input.document.len())
}

/// `twin` is the function in its module.
fn differences(
    input: DiffInput<'_>,
    function: &FunctionView<'_>,
    twin: Option<&FunctionView<'_>>,
    origin: DumpOrigin,
) -> FunctionDiff {
    let dump = function.dump().unwrap_or_default().into_owned();
    let dump = Dump { is_whole: true, may_be_optimized: origin == DumpOrigin::Unknown, ..dump };
    let knowledge = match twin.map(FunctionView::knowledge) {
        _ if origin == (DumpOrigin::Stage { has_globals_aa: true }) => Knowledge::BodyOnly,
        None => function.knowledge(),
        // A module without a layout has the default one.
        Some(Knowledge::NoLayout) => Knowledge::Module,
        Some(knowledge) => knowledge,
    };
    let comparison = twin.unwrap_or(function).compare(&dump, knowledge);
    let start = function.item.range().start;
    let entries = comparison.differences.into_iter().map(|difference| {
        input.entry(DumpRemark::new(function, &dump, difference).diagnostic(input.document, start))
    });
    let trouble = comparison.unchecked.map(|place| {
        let message = "the search for writers reached its limit: from here on, this function's \
            clobbers are not checked";
        input.trouble(function.locate(function.place_span(place)).start, message)
    });
    let lacks_module = knowledge < Knowledge::Module;
    FunctionDiff { lacks_module, trouble, ..FunctionDiff::with(entries.collect()) }
}

/// Where the dump's instructions are not the module's.
fn first_mismatch(dumped: &FunctionView<'_>, twin: &FunctionView<'_>) -> Option<usize> {
    let (own, other) = (dumped.ir(), twin.ir());
    let is_same = |one: ValueId, another: ValueId| {
        let texts = [
            dumped.text(own.source.values[one].span),
            twin.text(other.source.values[another].span),
        ];
        own[one].block == other[another].block
            && (without_numbers(texts[0]).eq(without_numbers(texts[1]))
                || dumped.abridge(one, str::to_owned) == twin.abridge(another, str::to_owned))
    };
    let mut others = other.instructions();
    let mismatch =
        own.instructions().find(|&it| !others.next().is_some_and(|other| is_same(it, other)));
    let span =
        mismatch.map(|it| own.source.values[it].opcode).or(others.next().map(|_| own.source.end));
    span.map(|it| dumped.locate(it).start)
}

/// A dump numbers its metadata and attribute groups anew in each function.
fn without_numbers(text: &str) -> impl Iterator<Item = u8> {
    let mut is_in_number = false;
    text.bytes().filter(move |&byte| {
        is_in_number = matches!(byte, b'!' | b'#') || is_in_number && byte.is_ascii_digit();
        !(is_in_number && byte.is_ascii_digit())
    })
}
