//! The answer in words: ours with its reason, and then LLVM's.

use ir_grammar::{Kind, ParameterFlags, ValueId};
use memssa_analysis::alias::{Missing, Rule};
use memssa_analysis::explain::{Memory, Operand, Pair, Relation};
use memssa_document::Markup;
use memssa_document::markup::{Inline, capitalized, code, compose, phrase, series, words};

use super::{Answer, Standing};
use crate::Prose;

impl Answer<'_> {
    pub(super) fn text(&self) -> Markup {
        let Pair { ours, across_iterations, .. } = self.pair;
        let mut text = Markup::default();
        let reason = self.reason().map(|it| compose(": {}", [it])).unwrap_or_default();
        text.paragraph(capitalized(compose("{}{}.", [self.verdict(), reason])));
        if !across_iterations.relation.implies(ours.relation) {
            text.append(words(" That holds within one iteration, and not from one to another."));
        }
        let unsized_pointers = self.operands.into_iter().zip(self.pair.memory).filter_map(|it| {
            let (Operand::Pointer(pointer), Some(Memory { size: None, .. })) = it else {
                return None;
            };
            Some(vec![self.function.value(pointer)])
        });
        if let names @ [_, ..] = &Vec::from_iter(unsized_pointers)[..] {
            let note = " No load or store gives {} a size, so any bytes around it count.";
            text.append(compose(note, [series(names.to_vec(), "or")]));
        }
        let result =
            compose("{}, by the rule {}", [words(ours.relation.name()), code(ours.rule.name())]);
        let result = if matches!(ours.rule, Rule::Unknown(_)) {
            words(ours.relation.name())
        } else {
            result
        };
        text.paragraph(self.judgement(result));
        text
    }

    fn verdict(&self) -> Vec<Inline> {
        let mut names = self.operands.map(|operand| match operand {
            Operand::Access(instruction) => Prose::new(self.function).cite(instruction),
            Operand::Pointer(pointer) => vec![self.function.value(pointer)],
        });
        // A call is the subject of its sentence.
        if self.pair.memory[1].is_none() {
            names.reverse();
        }
        let template = match self.pair.ours.relation {
            Relation::NoAlias => "{} and {} do not alias",
            Relation::MayAlias => "{} and {} may alias",
            Relation::PartialAlias => "{} and {} overlap",
            Relation::MustAlias => "{} and {} start at the same address",
            Relation::NoModRef => "{} neither reads nor writes the memory of {}",
            Relation::Ref => "{} may read the memory of {}, and does not write it",
            Relation::Mod => "{} may write the memory of {}, and does not read it",
            Relation::ModRef => "{} may read and write the memory of {}",
        };
        compose(template, names)
    }

    /// `ours` is our result with its rule.
    fn judgement(&self, ours: Vec<Inline>) -> Vec<Inline> {
        let (llvm, release) = (self.pair.llvm, words(self.function.ir().llvm.to_string()));
        let judgement = match self.standing() {
            Standing::Agrees => return compose("{}. {} agrees.", [ours, release]),
            Standing::Imprecise => words("which is safe but imprecise."),
            Standing::GaveUp => compose("having given up at its {}.", [code(llvm.rule.name())]),
            Standing::Unsound => {
                let flaw = self.pair.flaw.map(|it| phrase(it.description(), []));
                compose("which is unsound. {}", [flaw.unwrap_or_default()])
            }
            Standing::Unjudged if self.function.has_errors() => {
                words("but the function has errors.")
            }
            Standing::Unjudged => words("which we could neither confirm nor refute."),
        };
        compose("{}. {} answers {}, {}", [ours, release, words(llvm.relation.name()), judgement])
    }

    /// `None` where the rule's name says all that there is to say.
    pub(super) fn reason(&self) -> Option<Vec<Inline>> {
        let value = |it| vec![self.function.value(it)];
        let both = || Some([self.pair.memory[0]?, self.pair.memory[1]?]);
        Some(match self.pair.ours.rule {
            Rule::DisjointOffsets | Rule::OverlappingOffsets => self.byte_ranges()?,
            Rule::DistinctObjects | Rule::ArgumentVsLocal => {
                compose("one points into {}, the other into {}", both()?.map(|it| self.object(it)))
            }
            Rule::NotCaptured => {
                let private = self.pair.memory.into_iter().flatten().find(|it| it.is_private)?;
                compose("the address of {} never escapes", [self.object(private)])
            }
            Rule::Unknown(Missing::Identity(first, second)) => {
                let mut objects = [first, second];
                objects.sort_by_key(|&it| Some(it) != self.pair.memory[0].map(|it| it.object));
                compose(
                    "nothing says that {} and {} point into different objects",
                    objects.map(|it| self.origin(it)),
                )
            }
            Rule::Unknown(Missing::Offset(object) | Missing::Invariance(object)) => {
                compose("both go through {}, at offsets that may overlap", [value(object)])
            }
            Rule::Reachable(object) => compose("other code may reach {}", [value(object)]),
            Rule::Captured { object, by } => {
                compose("{} escapes at {}", [value(object), Prose::new(self.function).place(by)])
            }
            rule => compose(general_reason(rule)?, []),
        })
    }

    /// As the source names it, which depends on the place.
    fn origin(&self, object: ValueId) -> Vec<Inline> {
        match self.operands {
            [Operand::Access(at), _] | [_, Operand::Access(at)] => {
                Prose::new(self.function).origin(object, at)
            }
            [Operand::Pointer(_), Operand::Pointer(_)] => vec![self.function.value(object)],
        }
    }

    /// Counted from the lower of the two.
    fn byte_ranges(&self) -> Option<Vec<Inline>> {
        let distance = i128::from(self.pair.distance?);
        let range = |index: usize, start: i128| {
            let size = self.pair.memory[index]?.size?.fixed()?;
            Some(words(format!("[{start},{})", start + i128::from(size))))
        };
        let ranges = [range(0, (-distance).max(0))?, range(1, distance.max(0))?];
        Some(compose("they are the bytes {} and {} from one base", ranges))
    }

    fn object(&self, Memory { object, is_private, .. }: Memory) -> Vec<Inline> {
        let ir = self.function.ir();
        let is_copy = |index: u32| {
            let parameter = ir.prototype.parameters.get(index as usize);
            parameter.is_some_and(|it| it.flags.contains(ParameterFlags::BYVAL))
        };
        let template = match ir[object].kind {
            Kind::Global(_) => "the global {}",
            Kind::Alloca { .. } => "the local {}",
            Kind::Argument(index) if is_copy(index) => "the `byval` argument {}",
            Kind::Argument(_) if is_private => "the `noalias` argument {}",
            Kind::Argument(_) => "the argument {}",
            Kind::Call(_) if is_private => "the allocation {}",
            _ => "{}",
        };
        phrase(template, [self.function.value(object)])
    }
}

/// What a rule says of any two operands. `docs/rules.md` has an example of each.
fn general_reason(rule: Rule) -> Option<&'static str> {
    Some(match rule {
        Rule::UnescapedGlobal => "one is an internal variable whose address is never taken",
        Rule::GlobalUntouched => "no function that the call can reach writes the internal variable",
        Rule::OwnedAllocations => "each allocation is held by an internal variable of its own",
        Rule::ZeroSize => "one of them has no bytes",
        Rule::UndefPointer => "one address is `undef` or `poison`",
        Rule::NullPointer => "one address is null, which is no object",
        Rule::ObjectTooSmall => "one does not fit in the other's object",
        Rule::SeparateStorage => "an `assume` says that their storage is separate",
        Rule::DistinctBases => "their bases point into different objects",
        Rule::BeforeObjectStart => "an `inbounds` base would have to lie before the other's object",
        Rule::VscaleOffset => "their offsets, in multiples of `vscale`, leave room",
        Rule::NuwOffset => "a `nuw` offset only moves up, past the other",
        Rule::StrideGap => "their offsets differ modulo their strides",
        Rule::IndexRange => "the index cannot reach that far",
        Rule::NonzeroIndex => "the index is known not to be zero",
        Rule::UnequalIndices => "the indices are known to differ",
        Rule::WrappedDifference => "the indices differ by a constant, even if they wrap",
        Rule::NoaliasScope => "`!noalias` on one names the other's `!alias.scope`",
        Rule::TbaaTypes => "by TBAA, neither type can be or contain the other",
        Rule::TbaaFields => "by TBAA, they are different fields",
        Rule::AddressSpaces => "the target keeps their address spaces apart",
        Rule::SamePointer => "they use one pointer",
        Rule::SameOffset => "they have equal offsets from one base",
        Rule::WholeObject => "one covers the whole object",
        Rule::SelectPairs => "two selects on one condition choose alike",
        Rule::SelectArms => "that holds for both arms of a select",
        Rule::PhiPairs => "two phis of one block choose alike",
        Rule::PhiInputs => "that holds for every input of a phi",
        Rule::RecursivePhi => "a pointer that steps stays in its object",
        Rule::DistinctOrigins => "whatever they may derive from is apart",
        Rule::CapturedLater => "the object escapes only later",
        Rule::NotKeptByCallee => "no callee keeps the object's address",
        Rule::FixedAddresses => "both addresses are constants, and far enough apart",
        Rule::Induction => "one index starts above the other, and only grows",
        Rule::CallEffects => "the callee's attributes say so",
        Rule::ArgumentMemory => {
            "it keeps to its arguments, and those that it writes through point elsewhere"
        }
        Rule::PassedToCall(_) => "one of its arguments may point there",
        Rule::CalleeBody => "that follows from a callee's body",
        Rule::EquivalentBody => "that follows from a `linkonce_odr` body",
        Rule::Errno => "it may set `errno`, and nothing says that this is not `errno`",
        Rule::Synchronises => "it lacks `nosync`, so other threads' accesses may happen there",
        _ => return None,
    })
}
