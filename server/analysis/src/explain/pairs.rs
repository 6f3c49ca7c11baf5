//! Two given accesses or pointers against each other, as `opt -passes=aa-eval` asks about them.

use ir_grammar::{Function, Kind, ModRef, TypeSize, ValueId};

use super::Explainer;
use crate::alias::{
    AliasAnalysis, Flaw, Iterations, Location, Options, Overlap, Query, Rule, Size,
};

/// One side of the question.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    /// A memory instruction, with its metadata.
    Access(ValueId),
    /// A pointer has no metadata, and the size of the widest load or store through it.
    Pointer(ValueId),
}

/// LLVM's `AliasResult`, or for a call its `ModRefInfo`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    NoAlias,
    MayAlias,
    PartialAlias,
    MustAlias,
    NoModRef,
    Ref,
    Mod,
    ModRef,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PairResult {
    pub relation: Relation,
    pub rule: Rule,
}

/// The memory of an operand that is no call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Memory {
    pub pointer: ValueId,
    /// The underlying object, as far as it can be followed.
    pub object: ValueId,
    /// Whether nothing else points into the object until it is captured.
    pub is_private: bool,
    pub size: Option<TypeSize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pair {
    /// In the order of the operands.
    pub memory: [Option<Memory>; 2],
    pub llvm: PairResult,
    /// Like LLVM's, for two executions with no back edge between them.
    pub ours: PairResult,
    /// Ours for any two executions.
    pub across_iterations: PairResult,
    /// What makes LLVM claim more than we can prove.
    pub flaw: Option<Flaw>,
    /// How far the second pointer lies past the first, if that is a constant.
    pub distance: Option<i64>,
}

#[derive(Clone, Copy)]
enum Question {
    Locations(Location, Location),
    Call { call: ValueId, access: ValueId, location: Location },
}

impl Pair {
    /// `None` unless each operand has an address, or one is a call and the other an access with one.
    pub fn of(explainer: &mut Explainer<'_>, operands: [Operand; 2]) -> Option<Pair> {
        let Explainer { function, flow, .. } = *explainer;
        let sides = operands.map(|it| it.locate(function));
        let question = Question::of(function, operands, sides)?;
        let with = |options| {
            question.ask(&mut AliasAnalysis::new(function, flow, options), Iterations::Same)
        };
        let llvm = with(Options::LLVM);
        let [ours, across_iterations] =
            [Iterations::Same, Iterations::Across].map(|at| explainer.rule_on(question, at));
        let is_to_blame = |&flaw: &Flaw| {
            !ours.relation.implies(llvm.relation)
                && with(Options::with_flaw(flaw)).relation.implies(llvm.relation)
        };
        let flaw = Flaw::IN_ALIAS_RULES.iter().copied().find(is_to_blame);
        let memory = sides.map(|side| {
            let Location { pointer, size, .. } = side?.location;
            let object = explainer.alias.underlying_object(pointer);
            let is_private = explainer.alias.is_local_object(object);
            Some(Memory { pointer, object, is_private, size: size.exact() })
        });
        let distance = memory[0].zip(memory[1]).and_then(|(first, second)| {
            explainer.alias.distance(first.pointer, second.pointer, Iterations::Same)
        });
        Some(Pair { memory, llvm, ours, across_iterations, flaw, distance })
    }
}

impl Relation {
    fn of(reads: bool, writes: bool) -> Self {
        match (reads, writes) {
            (false, false) => Self::NoModRef,
            (true, false) => Self::Ref,
            (false, true) => Self::Mod,
            (true, true) => Self::ModRef,
        }
    }

    /// Whether it claims all that `other` does.
    pub fn implies(self, other: Relation) -> bool {
        use Relation::{MayAlias, Mod, ModRef, MustAlias, NoModRef, PartialAlias, Ref};
        self == other
            || matches!(
                (self, other),
                (_, MayAlias | ModRef) | (MustAlias, PartialAlias) | (NoModRef, Ref | Mod)
            )
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::NoAlias => "NoAlias",
            Self::MayAlias => "MayAlias",
            Self::PartialAlias => "PartialAlias",
            Self::MustAlias => "MustAlias",
            Self::NoModRef => "NoModRef",
            Self::Ref => "Ref",
            Self::Mod => "Mod",
            Self::ModRef => "ModRef",
        }
    }
}

#[derive(Clone, Copy)]
struct Side {
    location: Location,
    /// The access that gives the location its size.
    access: Option<ValueId>,
}

impl Operand {
    fn locate(self, function: &Function) -> Option<Side> {
        let pointer = match self {
            Operand::Access(access) => {
                return Some(Side {
                    location: Location::of(function, access)?,
                    access: Some(access),
                });
            }
            Operand::Pointer(pointer) => pointer,
        };
        let accesses = function.instructions().filter_map(|access| {
            if !matches!(function[access].kind, Kind::Load(_) | Kind::Store(_)) {
                return None;
            }
            let location = Location::of(function, access).filter(|it| it.pointer == pointer)?;
            Some((access, location.size.exact()?))
        });
        // Of equals the last is taken, which in this order is the first in the text.
        let widest = accesses.rev().max_by_key(|(_, size)| (size.is_scalable, size.bytes));
        let mut location = Location::around(pointer);
        location.size = widest.map_or(Size::Anywhere, |(_, size)| Size::Exact(size));
        Some(Side { location, access: widest.map(|(access, _)| access) })
    }
}

impl Question {
    fn of(
        function: &Function,
        operands: [Operand; 2],
        sides: [Option<Side>; 2],
    ) -> Option<Question> {
        match (operands, sides) {
            (_, [Some(first), Some(second)]) => {
                // LLVM's rules are not quite symmetric. `aa-eval` puts a load before a store, and
                // otherwise the later one first.
                let rank = |operand: Operand, side: Side| {
                    let is_load = match operand {
                        Operand::Access(it) => matches!(function[it].kind, Kind::Load(_)),
                        Operand::Pointer(_) => false,
                    };
                    (is_load, side.access.map(|it| function.source.values[it].span))
                };
                Some(match rank(operands[0], first) >= rank(operands[1], second) {
                    true => Question::Locations(first.location, second.location),
                    false => Question::Locations(second.location, first.location),
                })
            }
            ([Operand::Access(call), Operand::Access(access)], [None, Some(side)])
            | ([Operand::Access(access), Operand::Access(call)], [Some(side), None]) => function
                .call(call)
                .map(|_| Question::Call { call, access, location: side.location }),
            (_, [None, _] | [_, None]) => None,
        }
    }

    /// By the rules that LLVM has too.
    fn ask(self, alias: &mut AliasAnalysis<'_>, at: Iterations) -> PairResult {
        match self {
            Question::Locations(first, second) => {
                let answer = alias.alias(&first, &second, at);
                let relation = match answer.overlap {
                    Overlap::No => Relation::NoAlias,
                    Overlap::May => Relation::MayAlias,
                    Overlap::Partial => Relation::PartialAlias,
                    Overlap::Must => Relation::MustAlias,
                };
                PairResult { relation, rule: answer.rule }
            }
            Question::Call { call, location, .. } => {
                let effect = alias.mod_ref(call, &location, at);
                let [reads, writes] =
                    [ModRef::READ, ModRef::WRITE].map(|it| effect.access.contains(it));
                PairResult { relation: Relation::of(reads, writes), rule: effect.rule }
            }
        }
    }
}

impl Explainer<'_> {
    fn rule_on(&mut self, question: Question, at: Iterations) -> PairResult {
        self.alias.forget_questions();
        let ruling = question.ask(&mut self.alias, at);
        let refined = match (question, ruling.relation) {
            (Question::Locations(first, second), Relation::MayAlias) => {
                let rule = self.beyond.separate(&mut self.alias, &first, &second, at.into());
                rule.map(|rule| PairResult { relation: Relation::NoAlias, rule })
            }
            (Question::Call { call, access, location }, relation) => {
                let verdict = self.clobbers(call, &Query::of(self.function, access), at.into());
                let writes = matches!(relation, Relation::Mod | Relation::ModRef);
                let reads = matches!(relation, Relation::Ref | Relation::ModRef);
                let unwritten = Some(verdict.rule).filter(|_| writes && !verdict.clobbers);
                let unread =
                    self.check_unread(&location, call, at).ok().flatten().filter(|_| reads);
                let relation =
                    Relation::of(reads && unread.is_none(), writes && unwritten.is_none());
                unwritten.or(unread).map(|rule| PairResult { relation, rule })
            }
            (Question::Locations(..), _) => None,
        };
        refined.unwrap_or(ruling)
    }
}
