//! The answer for programs. `docs/json.md` describes each field.

use memssa_analysis::explain::{Memory, Operand, PairResult};
use memssa_document::markup::plain;
use memssa_source::{SourceFrame, access_name, own_frame};
use serde::Serialize;

use super::{Answer, Standing};
use crate::{AccessLine, place};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Json {
    version: u32,
    function: Option<String>,
    operands: [Side; 2],
    llvm: Outcome,
    ours: Outcome,
    across_iterations: Outcome,
    reason: Option<String>,
    distance: Option<i64>,
    standing: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    flaw: Option<&'static str>,
}

#[derive(Serialize)]
struct Side {
    #[serde(flatten)]
    place: Option<AccessLine>,
    source: Option<SourceFrame>,
    name: Option<String>,
    pointer: Option<String>,
    size: Option<u64>,
}

#[derive(Serialize)]
struct Outcome {
    result: &'static str,
    rule: &'static str,
}

impl From<PairResult> for Outcome {
    fn from(PairResult { relation, rule }: PairResult) -> Outcome {
        Outcome { result: relation.name(), rule: rule.name() }
    }
}

impl Answer<'_> {
    pub(super) fn json(&self) -> String {
        let pair = self.pair;
        let json = Json {
            version: 1,
            function: self.function.ir().name.as_ref().map(ToString::to_string),
            operands: [0, 1].map(|index| self.side(self.operands[index], pair.memory[index])),
            llvm: pair.llvm.into(),
            ours: pair.ours.into(),
            across_iterations: pair.across_iterations.into(),
            reason: self.reason().map(plain),
            distance: pair.distance,
            standing: match self.standing() {
                Standing::Agrees => "agrees",
                Standing::Imprecise => "imprecise",
                Standing::GaveUp => "gave-up",
                Standing::Unsound => "unsound",
                Standing::Unjudged => "unjudged",
            },
            flaw: pair.flaw.map(|flaw| flaw.name()),
        };
        serde_json::to_string(&json).expect("no key or value can fail to serialise")
    }

    fn side(&self, operand: Operand, memory: Option<Memory>) -> Side {
        let function = self.function;
        let (instruction, name) = match operand {
            Operand::Access(it) => (Some(it), access_name(function, it)),
            Operand::Pointer(_) => (None, None),
        };
        Side {
            place: instruction
                .and_then(|it| function.ssa().access(it))
                .map(|it| place(function, it)),
            source: instruction.and_then(|it| own_frame(function, it)),
            name: name.map(|it| it.expression),
            pointer: memory.map(|it| function.value_name(it.pointer)),
            size: memory.and_then(|it| it.size?.fixed()),
        }
    }
}
