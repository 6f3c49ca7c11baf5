//! LLVM's answer, and how it stands.

use ir_grammar::ValueId;
use memssa_analysis::alias::{Limit, Rule};
use memssa_analysis::explain::Standing;
use memssa_analysis::mssa::{AccessId, Cause};
use memssa_analysis::summaries::Site;
use memssa_document::markup::{Inline, code, compose, phrase, series, words};
use memssa_source::access_name;

use super::Prose;
use crate::explanation::MOST_CALLEE_WRITES;
use crate::{Explanation, LlvmAnswer};

/// The things that a callee writes are named if they are no more than these.
const MOST_NAMED_WRITES: usize = 3;

fn strong(text: &str) -> Vec<Inline> {
    vec![Inline::Strong(text.to_owned())]
}

/// Whether LLVM lacks a rule, whatever its limits.
fn is_ours(rule: Rule) -> bool {
    matches!(
        rule,
        Rule::CalleeBody
            | Rule::EquivalentBody
            | Rule::NotKeptByCallee
            | Rule::CapturedLater
            | Rule::DistinctOrigins
            | Rule::Induction
            | Rule::FixedAddresses
    )
}

impl Prose<'_, '_> {
    /// A link to an access by a short name. A phi's own spelling may fill lines.
    pub(super) fn clobber(&self, clobber: AccessId) -> Vec<Inline> {
        let function = self.function;
        let offset = function.access_range(clobber).start;
        match function.ssa().number(clobber) {
            Some(number) if function.ssa()[clobber].is_phi() => {
                let dumped = function.annotation(clobber).map(|it| function.text(it.number));
                let number = dumped.map_or(number.to_string(), str::to_owned);
                vec![Inline::Link { text: format!("{number} = MemoryPhi"), offset }]
            }
            Some(_) => compose(
                "{} on line {}",
                [vec![function.link(clobber)], words(function.line_of(clobber).to_string())],
            ),
            None => vec![function.link(clobber)],
        }
    }

    /// Such as "LLVM 22 agrees: MemoryUse(1), clobbered by 1 = MemoryDef(3) on line 34."
    pub(super) fn llvm(&self, explanation: &Explanation) -> Option<Vec<Inline>> {
        if explanation.dumped.is_some() {
            return self.dump(explanation);
        }
        let answer = explanation.llvm.as_ref()?;
        let own = words(self.function.spell(explanation.access));
        let own = match answer.clobber.access {
            AccessId::LIVE_ON_ENTRY if self.function.ssa()[explanation.access].is_use() => own,
            clobber => compose("{}, clobbered by {}", [own, self.clobber(clobber)]),
        };
        let mut text = match answer.standing {
            Standing::Agrees => {
                compose("{}: {}.", [strong(&format!("{} agrees", self.function.ir().llvm)), own])
            }
            _ => compose(
                "{}: {}. {}",
                [
                    words(self.function.ir().llvm.to_string()),
                    own,
                    self.judgement(explanation, answer, "That"),
                ],
            ),
        };
        text.extend(
            self.with_globals_aa(explanation)
                .or_else(|| self.globals_aa_unread(explanation))
                .unwrap_or_default(),
        );
        Some(text)
    }

    /// `subject` is how the sentence refers to the answer.
    pub(super) fn judgement(
        &self,
        explanation: &Explanation,
        answer: &LlvmAnswer,
        subject: &str,
    ) -> Vec<Inline> {
        match answer.standing {
            Standing::Agrees => compose(
                "{} with memssa's writers.",
                [strong(&format!("{} agrees", self.function.ir().llvm))],
            ),
            Standing::Imprecise { passed, rule } => {
                let Some(instruction) = self.function.ssa()[passed].instruction() else {
                    return Vec::new();
                };
                let lack = if let Cause::Clobbered { rule: Rule::Limit(limit), .. } =
                    answer.clobber.cause
                    && !is_ours(rule)
                {
                    words(format!("LLVM stopped at its limit of {}", self.limit(limit)))
                } else {
                    self.lack(instruction, rule, &answer.callee_writes)
                };
                compose(
                    "{} is safe but {}: {} is no writer. {}.",
                    [words(subject), strong("imprecise"), self.cite(instruction), lack],
                )
            }
            Standing::GaveUp { .. } | Standing::Unsound { .. } => {
                self.fault(answer.standing).unwrap_or_default()
            }
            Standing::Unjudged => compose(
                "{} is {}: {}.",
                [words(subject), strong("unjudged"), self.doubt(explanation, answer)],
            ),
        }
    }

    /// `None` unless LLVM gave up or is unsound. It names no line, since a diagnostic outlives edits
    /// above its function.
    pub fn fault(&self, standing: Standing) -> Option<Vec<Inline>> {
        let link = |access| match self.function.ssa()[access].is_phi() {
            true => self.clobber(access),
            false => vec![self.function.link(access)],
        };
        match standing {
            Standing::GaveUp { limit, truth } => Some(compose(
                "{} at its limit of {}. The true clobber is {}.",
                [
                    strong(&format!("{} gave up", self.function.ir().llvm)),
                    words(self.limit(limit)),
                    link(truth),
                ],
            )),
            Standing::Unsound { flaw, writer } => Some(compose(
                "{}: it skips {}. {}",
                [
                    strong(&format!("{}'s answer is unsound", self.function.ir().llvm)),
                    link(writer),
                    phrase(flaw.description(), []),
                ],
            )),
            _ => None,
        }
    }

    /// What we know of a passed write, and LLVM does not.
    pub fn lack(&self, passed: ValueId, rule: Rule, callee_writes: &[Site]) -> Vec<Inline> {
        let ir = self.function.ir();
        let callee = ir.callee(passed).and_then(|it| ir.global(it));
        let is_defined = callee.is_some_and(|it| self.callee(&it.name).is_some());
        match rule {
            Rule::CalleeBody if !is_defined => {
                words("A callee's body keeps the two apart, and LLVM does not look inside")
            }
            Rule::CalleeBody => compose(
                "{}, and LLVM does not look inside",
                [self.writes_only(passed, callee_writes)],
            ),
            Rule::EquivalentBody if is_defined => compose(
                "{}, going by a `linkonce_odr` body, which LLVM may not trust",
                [self.writes_only(passed, callee_writes)],
            ),
            Rule::EquivalentBody => {
                compose("A `linkonce_odr` body, which LLVM may not trust, keeps the two apart", [])
            }
            Rule::NotKeptByCallee => {
                words("No callee keeps the object's address, and LLVM does not look inside them")
            }
            Rule::CapturedLater => {
                words("The object escapes only later, and MemorySSA ignores the order of captures")
            }
            Rule::DistinctOrigins => {
                words("The pointers have different origins, which LLVM loses on the way")
            }
            Rule::FixedAddresses => {
                words("The addresses are different constants, and LLVM does not compare those")
            }
            Rule::Induction => words(
                "One index starts above the other and only grows, and LLVM does not reason by induction",
            ),
            rule => compose(
                "The rule {} keeps the two apart, and LLVM's walker does not apply it there",
                [code(rule.name())],
            ),
        }
    }

    fn writes_only(&self, call: ValueId, sites: &[Site]) -> Vec<Inline> {
        let mut written: Vec<Vec<Inline>> = Vec::new();
        for site in sites {
            let callee = self.callee(&site.function);
            let name = callee.as_ref().and_then(|callee| {
                let name = access_name(callee, site.instruction);
                let is_plain =
                    name.is_some() || callee.ir().pointer_operand(site.instruction).is_some();
                is_plain.then(|| Prose::new(callee).memory(site.instruction, name.as_ref()))
            });
            match name {
                Some(name) if written.contains(&name) => {}
                Some(name)
                    if written.len() < MOST_NAMED_WRITES && sites.len() < MOST_CALLEE_WRITES =>
                {
                    written.push(name)
                }
                _ => return compose("{} writes only other memory", [self.callee_name(call)]),
            }
        }
        match written.is_empty() {
            true => {
                compose("{} returns without writing its caller's memory", [self.callee_name(call)])
            }
            false => compose("{} writes only {}", [self.callee_name(call), series(written, "and")]),
        }
    }

    fn doubt(&self, explanation: &Explanation, answer: &LlvmAnswer) -> Vec<Inline> {
        let stopped = |limit| words(format!("LLVM stopped at its limit of {}", self.limit(limit)));
        match answer.clobber.cause {
            _ if self.function.has_errors() => words("the function has errors"),
            _ if !explanation.is_complete => words("our search is incomplete"),
            Cause::OutOfBudget { .. } => stopped(Limit::Checks),
            Cause::Clobbered { rule: Rule::Limit(limit), .. } => stopped(limit),
            Cause::InvariantGroup { .. } => compose("it rests on `!invariant.group`", []),
            Cause::Fence => words("a fence is its own clobber"),
            _ => words("we could neither confirm nor refute it"),
        }
    }

    pub fn limit(&self, limit: Limit) -> String {
        match limit {
            Limit::Checks => {
                return format!("{} steps", self.function.item.document.settings.check_limit);
            }
            Limit::SearchDepth => "10 steps from a pointer to its object",
            Limit::Uses => "100 uses of a local",
            Limit::Nesting => "512 nested alias queries",
            Limit::NestedPhis => "one phi within another",
            Limit::LoopSearch => "32 blocks searched for a loop",
        }
        .to_owned()
    }
}
