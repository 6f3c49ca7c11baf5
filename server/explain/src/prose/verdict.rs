//! The first sentence: whether the loop writes the memory, and what else holds the load.

use ir_grammar::{Kind, ValueId};
use memssa_analysis::explain::{Certainty, HoistVerdict, LoopRead, SEARCH_LIMIT};
use memssa_document::count;
use memssa_document::markup::{Inline, code, compose, words};
use memssa_source::access_name;

use super::Prose;
use super::nouns::sentence;
use super::obstacles::{hazard_words, obstacle_words};
use crate::Explanation;

impl Prose<'_, '_> {
    pub fn verdict(&self, explanation: &Explanation) -> Vec<Inline> {
        let function = self.function;
        let instruction = explanation.instruction;
        let copy = explanation.copy.as_ref();
        if let Some(text) = copy.and_then(|it| self.copy_move(it, self.cite(instruction))) {
            return text;
        }
        if let Some(removal) = &explanation.removal {
            let verdict = self.write_verdict(instruction, removal, explanation.loop_store);
            return [verdict, copy.and_then(|it| self.reader_move(it)).unwrap_or_default()]
                .concat();
        }
        let subject = match function.ir()[instruction].kind {
            Kind::Load(_) => compose(
                "{} ({})",
                [self.memory(instruction, explanation.name.as_ref()), self.place(instruction)],
            ),
            _ => self.cite(instruction),
        };
        let is_reachable =
            function.flow().dominators().is_reachable(function.ssa().block(explanation.access));
        let mut text = sentence(match (&explanation.in_loop, explanation.constant) {
            (Some(in_loop @ LoopRead { verdict: HoistVerdict::Guarded(..), .. }), _) => {
                self.verdict_in_loop(explanation, in_loop, subject)
            }
            (_, Some(rule)) => {
                compose("{} has no writer: it never changes ({})", [subject, code(rule.name())])
            }
            _ if !is_reachable => {
                compose("{} has no writer: this code cannot be reached", [subject])
            }
            (Some(in_loop), _) => self.verdict_in_loop(explanation, in_loop, subject),
            (None, _) => compose("{} has {}", [subject, self.tally(explanation)]),
        });
        if let Some(writer) = explanation.split_off_writer {
            text.extend([words(" "), self.split_off(writer)].concat());
        }
        if !explanation.is_complete {
            let steps = words(SEARCH_LIMIT.to_string());
            text.extend(compose(
                " The search stopped after {} steps, so the list of writers is incomplete.",
                [steps],
            ));
        }
        text
    }

    pub fn split_off(&self, writer: ValueId) -> Vec<Inline> {
        sentence(compose(
            "{} is in a part of the loop that the optimizer split off",
            [self.cite(writer)],
        ))
    }

    /// Why LLVM leaves a load in a loop that does not write it. `None` if it sees no writer either.
    pub fn mistake(&self, explanation: &Explanation) -> Option<Vec<Inline>> {
        let (writer, rule) = explanation.mistaken_writer(self.function)?;
        let lack = self.lack(writer, rule, &explanation.llvm.as_ref()?.callee_writes);
        Some(compose(
            "LLVM takes {} for a writer, though it is none. {}.",
            [self.cite(writer), lack],
        ))
    }

    fn verdict_in_loop(
        &self,
        explanation: &Explanation,
        in_loop: &LoopRead,
        subject: Vec<Inline>,
    ) -> Vec<Inline> {
        let the_loop = self.the_loop(in_loop.id);
        let strong = |text: &str| vec![Inline::Strong(text.to_owned())];
        match in_loop.verdict {
            HoistVerdict::Updated if explanation.lives_one_iteration => compose(
                "{} lives for one iteration of {}, which {} it",
                [subject, the_loop, strong("really updates")],
            ),
            HoistVerdict::Updated => compose(
                "{} is reloaded in {}, which {} it",
                [subject, the_loop, strong("really updates")],
            ),
            HoistVerdict::Blocked => compose(
                "{} is reloaded in {}, which {} it",
                [subject, the_loop, strong("may write")],
            ),
            HoistVerdict::Follows(feeder) => {
                let memory = self.memory(feeder, access_name(self.function, feeder).as_ref());
                let parts = [strong("Nothing"), the_loop, subject, memory, self.place(feeder)];
                compose(
                    "{} in {} writes {}, but its address comes from {} ({}), which the loop may write",
                    parts,
                )
            }
            HoistVerdict::Guarded(guard, hazard) if hazard.is_ignored_by_llvm() => compose(
                "{} in {} writes {}. Unlike LLVM, `memssa` would not move it above {}, since {}",
                [
                    strong("Nothing"),
                    the_loop,
                    subject,
                    self.cite(guard),
                    words(hazard_words(hazard)),
                ],
            ),
            HoistVerdict::Guarded(guard, hazard) => compose(
                "{} in {} writes {}. It stays behind {}, since {}",
                [
                    strong("Nothing"),
                    the_loop,
                    subject,
                    self.cite(guard),
                    words(hazard_words(hazard)),
                ],
            ),
            HoistVerdict::Pinned(refusal) => {
                let blocker = match refusal.blocker == explanation.instruction {
                    true => words("it"),
                    false => self.cite(refusal.blocker),
                };
                compose(
                    "{} in {} writes {}, but it cannot be hoisted: {} {}",
                    [
                        strong("Nothing"),
                        the_loop,
                        subject,
                        blocker,
                        obstacle_words(refusal.obstacle),
                    ],
                )
            }
            HoistVerdict::Free => compose(
                "{} in {} writes {}, and its address does not change",
                [strong("Nothing"), the_loop, subject],
            ),
            HoistVerdict::Varies(_) => compose(
                "{} has an address that varies in {}, and {}",
                [subject, the_loop, self.tally(explanation)],
            ),
            HoistVerdict::Unknown => compose("{} has {}", [subject, self.tally(explanation)]),
        }
    }

    /// Such as "3 writers, 1 of them certain".
    fn tally(&self, explanation: &Explanation) -> Vec<Inline> {
        let total = explanation.writers.len();
        let certain = explanation
            .writers
            .iter()
            .filter(|it| it.dependence.certainty != Certainty::May)
            .count();
        let is_store = matches!(self.function.ir()[explanation.instruction].kind, Kind::Store(_));
        let verb = words(if is_store { "overwrite" } else { "see" });
        let number = vec![Inline::Strong(match certain {
            _ if !explanation.is_complete => format!("at least {}", count(total, "writer")),
            _ if total == 0 => "no writer".to_owned(),
            0 => count(total, "possible writer"),
            _ if certain == total => count(total, "certain writer"),
            _ => format!("{total} writers, {certain} of them certain"),
        })];
        match (explanation.reaches_entry && explanation.is_complete, total) {
            (false, _) => number,
            (true, 0) => {
                compose("{}: it can only {} memory as the function found it", [number, verb])
            }
            (true, _) => {
                compose("{}. It may also {} memory as the function found it", [number, verb])
            }
        }
    }
}
