//! Scraps of IR for tests.

use ir_grammar::{BlockId, Function, TextModule};

/// The first definition of a module without errors.
pub(crate) fn parse(text: &str) -> Function {
    let (_, parsed) = TextModule::new(text).functions().next().expect("a definition");
    assert_eq!(parsed.diagnostics, [], "{text}");
    parsed.value
}

pub(crate) fn block(function: &Function, name: &str) -> BlockId {
    function.blocks.iter().find(|(_, block)| block.name.to_string() == name).expect(name).0
}
