//! Terminators and exception pads.

use super::opcode::Opcode;
use super::{Parser, Result};
use crate::link::Draft;
use crate::{BlockId, Kind, Type, ValueId};

impl Parser<'_, '_> {
    /// The operands of a terminator or of an exception-handling pad.
    pub(super) fn control(&mut self, opcode: Opcode) -> Result<Draft> {
        let void = |kind| Draft::new(kind, Type::Void);
        Ok(match opcode {
            Opcode::Return => {
                let ty = self.ty()?;
                void(Kind::Return).with((ty != Type::Void).then(|| self.value(&ty)).transpose()?)
            }
            Opcode::Branch => {
                let mut draft = void(Kind::Branch);
                if self.word() != "label" {
                    draft.operands.push(self.typed_value()?);
                    self.expect(b',')?;
                    draft.targets.push(self.label()?);
                    self.expect(b',')?;
                }
                draft.targets.push(self.label()?);
                draft
            }
            Opcode::Switch => {
                let mut draft = void(Kind::Switch);
                self.case(&mut draft)?;
                self.expect(b'[')?;
                while !self.eat(b']') {
                    self.case(&mut draft)?;
                }
                draft
            }
            Opcode::IndirectBranch => {
                let mut draft = void(Kind::IndirectBranch).with([self.typed_value()?]);
                self.expect(b',')?;
                self.labels(&mut draft)?;
                draft
            }
            Opcode::Resume => void(Kind::Resume).with([self.typed_value()?]),
            Opcode::LandingPad => self.landing_pad()?,
            Opcode::CatchPad => self.funclet_pad(Kind::CatchPad)?,
            Opcode::CleanupPad => self.funclet_pad(Kind::CleanupPad)?,
            Opcode::CatchSwitch => {
                let mut draft =
                    Draft::new(Kind::CatchSwitch, Type::Token).with([self.pad("within")?]);
                self.labels(&mut draft)?;
                draft.targets.insert_many(0, self.unwind_label()?);
                draft
            }
            Opcode::CatchReturn => {
                let mut draft = void(Kind::CatchReturn).with([self.pad("from")?]);
                self.expect_word("to")?;
                draft.targets.push(self.label()?);
                draft
            }
            Opcode::CleanupReturn => {
                let mut draft = void(Kind::CleanupReturn).with([self.pad("from")?]);
                draft.targets.extend(self.unwind_label()?);
                draft
            }
            Opcode::Unreachable => void(Kind::Unreachable),
            _ => return Err(self.expected("the operands of a known instruction")),
        })
    }

    /// `type value, label %name`.
    fn case(&mut self, draft: &mut Draft) -> Result<()> {
        draft.operands.push(self.typed_value()?);
        self.expect(b',')?;
        draft.targets.push(self.label()?);
        Ok(())
    }

    /// `[label %a, label %b]`.
    pub(super) fn labels(&mut self, draft: &mut Draft) -> Result<()> {
        self.expect(b'[')?;
        self.list(b']', |parser| parser.label().map(|label| draft.targets.push(label)))
    }

    fn pad(&mut self, keyword: &str) -> Result<ValueId> {
        self.expect_word(keyword)?;
        self.value(&Type::Token)
    }

    fn unwind_label(&mut self) -> Result<Option<BlockId>> {
        self.expect_word("unwind")?;
        if self.eat_word("to") {
            return self.expect_word("caller").map(|()| None);
        }
        self.label().map(Some)
    }

    fn landing_pad(&mut self) -> Result<Draft> {
        let mut draft = Draft::new(Kind::LandingPad, self.ty()?);
        self.eat_word("cleanup");
        while self.eat_word("catch") || self.eat_word("filter") {
            draft.operands.push(self.typed_value()?);
        }
        Ok(draft)
    }

    fn funclet_pad(&mut self, kind: Kind) -> Result<Draft> {
        let mut draft = Draft::new(kind, Type::Token).with([self.pad("within")?]);
        self.expect(b'[')?;
        self.list(b']', |parser| parser.typed_value().map(|value| draft.operands.push(value)))?;
        Ok(draft)
    }
}
