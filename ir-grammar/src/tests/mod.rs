//! Each test is a scrap of IR, and what was read from it.

mod attributes;
mod instructions;
mod layout;
mod limits;
mod old_forms;
mod outline;
mod recovery;
mod spellings;
mod tokens;

use std::fmt::Write;

use expect_test::Expect;

use crate::{Function, Kind, Parsed, TextModule, ValueId};

/// The first definition of a module, with its text.
fn parse(module: &str) -> (&str, Parsed<Function>) {
    TextModule::new(module).functions().next().expect("a definition")
}

#[track_caller]
fn parse_clean(module: &str) -> Function {
    let (_, parsed) = parse(module);
    assert_eq!(parsed.diagnostics, [], "{module}");
    parsed.value
}

/// Lists each block and instruction of the first definition, and then its diagnostics.
fn check(module: &str, expected: Expect) {
    let (text, Parsed { value: function, diagnostics, .. }) = parse(module);
    let mut out = String::new();
    for block in function.blocks.values() {
        _ = writeln!(out, "{}:", block.name);
        for &instruction in &block.instructions {
            _ = writeln!(
                out,
                "  {} : {}",
                operation(&function, instruction),
                function[instruction].ty
            );
        }
    }
    for it in diagnostics {
        let line = text[..it.span.start as usize].matches('\n').count() + 1;
        _ = writeln!(out, "line {line} `{}` {:?}: {}", &text[it.span.range()], it.kind, it.message);
    }
    expected.assert_eq(&out);
}

fn operation(function: &Function, value: ValueId) -> String {
    let mut words = vec![match &function[value].kind {
        Kind::Load(it) => format!("Load({}, {:?})", it.align, it.ordering),
        Kind::Store(it) => format!("Store({}, {:?})", it.align, it.ordering),
        Kind::AtomicRmw(it) => format!("AtomicRmw({}, {:?})", it.align, it.ordering),
        Kind::CmpXchg(it) => format!("CmpXchg({}, {:?})", it.align, it.ordering),
        Kind::Alloca { allocated, align } => format!("Alloca({allocated}, {align})"),
        Kind::GetElementPtr { source } => format!("GetElementPtr({source})"),
        Kind::Call(call) => {
            let mismatch = if call.matches_callee { "" } else { "?" };
            format!("{:?}{mismatch}({})", call.form, call.intrinsic.unwrap_or_default())
        }
        kind => format!("{kind:?}"),
    }];
    words.extend(function[value].flags.iter_names().map(|(name, _)| name.to_lowercase()));
    words.extend(function.operands(value).iter().map(|&it| operand(function, it)));
    words
        .extend(function.targets(value).iter().map(|&it| format!("^{}", function.blocks[it].name)));
    words.join(" ")
}

fn operand(function: &Function, value: ValueId) -> String {
    if let Some(name) = &function.source.values[value].name {
        format!("%{name}")
    } else if let Some(global) = function.global(value) {
        format!("@{}", global.name)
    } else if let Some(integer) = function.integer(value) {
        integer.to_string()
    } else {
        format!("({})", operation(function, value))
    }
}
