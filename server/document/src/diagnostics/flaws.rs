//! Words and places for what the verifier finds.

use ir_grammar::{Span, Target};
use memssa_analysis::verify::{Flaw, FlawKind};

use crate::function::FunctionView;

/// The place, the code and the message of a flaw's diagnostic.
pub(super) fn describe(function: &FunctionView<'_>, flaw: Flaw) -> (Span, &'static str, String) {
    let ir = function.ir();
    let source = &ir.source.values[flaw.instruction];
    let mention = |target| {
        let mentions = &function.parsed.mentions;
        let after = mentions.partition_point(|it| it.span.start < source.opcode.start);
        let inside = mentions[after..].iter().take_while(|it| it.span.end <= source.span.end);
        inside.filter(|it| it.target == target).last().map_or(source.opcode, |it| it.span)
    };
    match flaw.kind {
        FlawKind::NotDominated(value) => {
            let span = mention(Target::Value(value));
            let name = ir.source.values[value].name.as_ref();
            let name = name.map_or("an operand".to_owned(), |name| format!("`%{name}`"));
            (span, "dominance", format!("the definition of {name} does not dominate this use"))
        }
        FlawKind::BranchToEntry => {
            let message = "the entry block cannot have a predecessor".to_owned();
            (mention(Target::Block(ir.entry())), "entry-block", message)
        }
        FlawKind::LatePhi => {
            (source.opcode, "phi", "a phi must stand at the top of its block".to_owned())
        }
        FlawKind::PhiEntries { block, entries, edges } => {
            let name = &ir.blocks[block].name;
            let message = match (entries, edges) {
                (_, 0) => format!("`%{name}` is not a predecessor of this block"),
                (0, _) => format!("this phi has no entry for the predecessor `%{name}`"),
                _ => format!(
                    "this phi needs one entry for each edge from `%{name}`: {edges}, not {entries}"
                ),
            };
            (mention(Target::Block(block)), "phi", message)
        }
        FlawKind::PhiConflict(block) => {
            let message = format!("this phi has different values for `%{}`", ir.blocks[block].name);
            (mention(Target::Block(block)), "phi", message)
        } // `FlawKind` is open to additions. The lint above fails once this arm can be reached.
    }
}
