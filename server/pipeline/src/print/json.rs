//! The accesses of a function as JSON. An access is named by its number, and `liveOnEntry` by 0.

use memssa_analysis::mssa::{Access, AccessId, Mode};
use memssa_document::FunctionView;
use serde::Serialize;

/// What stands before, between and after the functions.
pub(super) const FRAME: [&str; 3] = ["{\"version\":1,\"functions\":[\n", ",\n", "\n]}\n"];

#[derive(Serialize)]
struct FunctionRecord<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    part: Option<&'a str>,
    name: Option<String>,
    line: usize,
    accesses: Vec<AccessRecord>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct AccessRecord {
    line: usize,
    kind: &'static str,
    access: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    number: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    defining_access: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    clobber: Option<u32>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    incoming: Vec<EdgeRecord>,
}

#[derive(Serialize)]
struct EdgeRecord {
    block: String,
    access: u32,
}

pub(super) fn render(function: &FunctionView<'_>, mode: Mode) -> String {
    let (ssa, clobbers) = (function.ssa(), function.clobbers(mode));
    let line = |access| function.item.document.line_number(function.access_range(access).start) + 1;
    let number = |access| ssa.number(access).unwrap_or(0);
    let accesses = ssa.accesses().map(|access| AccessRecord {
        line: line(access),
        kind: match ssa[access] {
            Access::Use { .. } => "use",
            Access::Phi { .. } => "phi",
            Access::Def { .. } | Access::LiveOnEntry => "def",
        },
        access: function.printer(mode).access(access).to_string(),
        number: ssa.number(access),
        defining_access: clobbers.operand(ssa, access).map(number),
        clobber: clobbers.get(access).filter(|_| mode == Mode::Walker).map(|it| number(it.access)),
        incoming: Vec::from_iter(ssa[access].incoming().iter().map(|&(block, access)| {
            EdgeRecord {
                block: function.ir().blocks[block].name.to_string(),
                access: number(access),
            }
        })),
    });
    let record = FunctionRecord {
        part: super::heading(function.item).map(|(_, title)| title),
        name: function.ir().name.as_ref().map(ToString::to_string),
        line: line(AccessId::LIVE_ON_ENTRY),
        accesses: accesses.collect(),
    };
    serde_json::to_string(&record).expect("strings and numbers always serialize")
}
