//! What alias analysis answers. Each answer carries its rule.

use ir_grammar::ModRef;

use super::{Missing, Rule};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Overlap {
    No,
    May,
    /// They overlap, and may start at different addresses.
    Partial,
    /// They start at the same address. Their sizes may differ.
    Must,
}

/// About two locations.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Answer {
    pub(crate) overlap: Overlap,
    pub(crate) rule: Rule,
    /// Where the second starts, counted from the first, if one lies wholly inside the other.
    pub(crate) offset: Option<i32>,
}

impl Answer {
    /// A "may" from a rule that leaves the account of it to its caller.
    pub(super) const MAY: Self = Self::new(Overlap::May, Rule::Unknown(Missing::Knowledge));

    pub(super) const fn new(overlap: Overlap, rule: Rule) -> Self {
        Self { overlap, rule, offset: None }
    }

    pub(super) const fn no(rule: Rule) -> Self {
        Self::new(Overlap::No, rule)
    }

    pub(crate) fn is_no(self) -> bool {
        self.overlap == Overlap::No
    }

    pub(super) fn decided(self) -> Option<Self> {
        (self.overlap != Overlap::May).then_some(self)
    }

    pub(super) fn by(self, rule: Rule) -> Self {
        Self { rule, ..self }
    }

    /// The answer to the same question with its sides exchanged.
    pub(super) fn swapped(self) -> Self {
        Self { offset: self.offset.map(i32::wrapping_neg), ..self }
    }

    /// What holds if either answer may be the one that applies.
    pub(super) fn or(self, other: Self) -> Self {
        match (self.overlap, other.overlap) {
            _ if (self.overlap, self.offset) == (other.overlap, other.offset) => self,
            (Overlap::Must, Overlap::Partial) | (Overlap::Partial, Overlap::Must) => {
                Self::new(Overlap::Partial, self.rule)
            }
            _ => Self::MAY,
        }
    }
}

/// What an instruction may do to a location. The rule accounts for the write, or for its absence.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Effect {
    pub(crate) access: ModRef,
    pub(crate) rule: Rule,
    /// How the instruction's own location overlaps the one in question.
    pub(crate) answer: Option<Answer>,
}

impl Effect {
    pub(super) fn new(access: ModRef, rule: Rule) -> Self {
        Self { access, rule, answer: None }
    }

    pub(super) fn none(rule: Rule) -> Self {
        Self::new(ModRef::empty(), rule)
    }

    /// Both effects. The rule stays that of the first write, or else that of the first effect.
    pub(super) fn and(self, more: Self) -> Self {
        let adds_write = (more.access - self.access).contains(ModRef::WRITE);
        Self { access: self.access | more.access, ..if adds_write { more } else { self } }
    }

    /// Keeps only the `allowed` accesses. If that takes any away, `rule` is the reason.
    pub(super) fn limited_to(self, allowed: ModRef, rule: Rule) -> Self {
        let access = self.access & allowed;
        let keeps_reason = access == self.access || access.contains(ModRef::WRITE);
        Self { access, rule: if keeps_reason { self.rule } else { rule }, ..self }
    }

    pub(super) fn verdict(self, on: ModRef) -> Verdict {
        Verdict { clobbers: self.access.intersects(on), rule: self.rule, answer: self.answer }
    }
}

/// About two instructions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Verdict {
    pub(crate) clobbers: bool,
    pub(crate) rule: Rule,
    pub(crate) answer: Option<Answer>,
}

impl Verdict {
    pub(super) fn new(clobbers: bool, rule: Rule) -> Self {
        Self { clobbers, rule, answer: None }
    }
}
