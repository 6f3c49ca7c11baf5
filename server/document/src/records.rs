//! A function's debug records, by value and by variable. It is made from the function's text alone.

use std::ops::Range;

use ir_grammar::{
    BlockId, DebugLocation, DebugOperand, DebugRecord, Function, Id, Kind, Parsed, Target, ValueId,
};
use memssa_analysis::semantics::Sum;
use rustc_hash::FxHashMap;

#[derive(Default)]
pub struct Records {
    /// In the order of the text.
    all: Vec<Record>,
    by_base: FxHashMap<ValueId, Vec<usize>>,
    by_variable: FxHashMap<u32, Vec<usize>>,
}

pub struct Record {
    /// Its offset in the function's text.
    pub position: u32,
    pub block: BlockId,
    pub variable: u32,
    pub location: u32,
    /// The bytes of the variable that are meant.
    pub bytes: Range<u64>,
    pub state: State,
}

#[derive(Clone, Copy)]
pub enum State {
    /// `written` is the value that the record names.
    Holds {
        sum: Sum,
        written: ValueId,
    },
    LivesAt(Sum),
    Lost,
    Other,
}

impl Records {
    pub(crate) fn new(text: &str, parsed: &Parsed<Function>) -> Records {
        let ir = &parsed.value;
        let calls = ir.instructions().filter(|&it| ir[it].kind == Kind::Dropped);
        let mut spans = Vec::from_iter(calls.map(|it| ir.source.values[it].span));
        spans.extend(&ir.source.records);
        spans.sort_unstable();
        let labels = Vec::from_iter(ir.source.labels.values().map(|it| it.start));
        let resolve = |operand: DebugOperand| {
            let index = parsed.mentions.binary_search_by_key(&operand.name, |it| it.span).ok()?;
            let Target::Value(value) = parsed.mentions[index].target else { return None };
            Some((Sum::of(ir, value).plus(operand.addend), value))
        };

        let mut records = Records::default();
        for span in spans {
            let Some(record) = DebugRecord::read(text, span) else { continue };
            let state = match record.place {
                DebugLocation::Value(value) => {
                    resolve(value).map(|(sum, written)| State::Holds { sum, written })
                }
                DebugLocation::Address(address) => resolve(address).map(|it| State::LivesAt(it.0)),
                DebugLocation::Lost => Some(State::Lost),
                DebugLocation::Other => None,
            };
            let memory = record.memory.and_then(resolve).map(|it| State::LivesAt(it.0));
            let block = labels.partition_point(|&start| start <= span.start).saturating_sub(1);
            for state in [state.unwrap_or(State::Other)].into_iter().chain(memory) {
                records.push(Record {
                    position: span.start,
                    block: BlockId::from_index(block),
                    variable: record.variable,
                    location: record.location,
                    bytes: record
                        .fragment
                        .as_ref()
                        .map_or(0..u64::MAX, |it| it.start / 8..it.end / 8),
                    state,
                });
            }
        }
        records
    }

    fn push(&mut self, record: Record) {
        if let State::Holds { sum, .. } | State::LivesAt(sum) = record.state {
            self.by_base.entry(sum.base).or_default().push(self.all.len());
        }
        self.by_variable.entry(record.variable).or_default().push(self.all.len());
        self.all.push(record);
    }

    /// Whether the function has at most line tables.
    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    /// The number of each variable that has a record, in any frame.
    pub fn variables(&self) -> impl Iterator<Item = u32> {
        self.by_variable.keys().copied()
    }

    /// The same for those that have `base` as their value or address at any time.
    pub fn variables_on(&self, base: ValueId) -> impl Iterator<Item = u32> {
        self.on(base).map(|record| record.variable)
    }

    pub fn on(&self, base: ValueId) -> impl Iterator<Item = &Record> {
        self.by_base.get(&base).into_iter().flatten().map(|&index| &self.all[index])
    }

    pub fn of(&self, variable: u32) -> impl Iterator<Item = &Record> {
        self.by_variable.get(&variable).into_iter().flatten().map(|&index| &self.all[index])
    }
}
