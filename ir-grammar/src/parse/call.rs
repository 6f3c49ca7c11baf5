//! `call`, `invoke` and `callbr`.

use super::attributes::Before;
use super::{Parser, Result};
use crate::lexer::TokenKind;
use crate::link::Draft;
use crate::{Bundle, Call, CallForm, Kind, Span, Type};

impl Parser<'_, '_> {
    /// From the first word to just before the attachments.
    pub(super) fn call(&mut self, opcode: &mut Span) -> Result<Draft> {
        let word = self.word();
        let form = match word {
            "tail" => CallForm::Tail,
            "musttail" => CallForm::MustTail,
            "invoke" => CallForm::Invoke,
            "callbr" => CallForm::CallBranch,
            _ => CallForm::Plain,
        };
        self.bump();
        if word.ends_with("tail") {
            self.expect_word("call")?;
            opcode.end = self.previous_end;
        }
        let mut call = Box::new(Call { form, ..Call::default() });
        let mut draft = Draft::new(Kind::Unknown, Type::Void);
        draft.flags = self.flags()?;
        self.calling_convention()?;
        call.result = self.parameter_attributes(Before::Type)?;
        self.address_space()?;
        draft.ty = self.ty()?;
        if let Type::Function(signature) = draft.ty {
            draft.ty = signature.result.clone();
            call.signature = Some(signature);
        }
        self.locals.declares_scope = self.spelling(self.token).ends_with("noalias.scope.decl");
        let callee = self.value(&Type::Unknown)?;
        self.arguments(&mut call, &mut draft)?;
        call.attributes = self.function_attributes(false)?;
        if self.eat(b'[') {
            self.list(b']', |parser| parser.bundle(&mut call, &mut draft))?;
        }
        if let CallForm::Invoke | CallForm::CallBranch = form {
            self.expect_word("to")?;
            draft.targets.push(self.label()?);
        }
        if form == CallForm::Invoke {
            self.expect_word("unwind")?;
            draft.targets.push(self.label()?);
        } else if form == CallForm::CallBranch {
            self.labels(&mut draft)?;
        }
        draft.operands.push(callee);
        self.linker.link_call(&mut call, &draft);
        draft.kind = Kind::Call(call);
        Ok(draft)
    }

    fn arguments(&mut self, call: &mut Call, draft: &mut Draft) -> Result<()> {
        self.expect(b'(')?;
        self.list(b')', |parser| {
            // A `musttail` call may pass on its caller's variable arguments.
            if parser.eat_kind(TokenKind::Ellipsis).is_none() {
                let ty = parser.ty()?;
                call.parameters.push(match ty {
                    Type::Metadata => Default::default(),
                    _ => parser.parameter_attributes(Before::Value)?,
                });
                draft.operands.push(parser.value(&ty)?);
            }
            Ok(())
        })
    }

    fn bundle(&mut self, call: &mut Call, draft: &mut Draft) -> Result<()> {
        let tag = self.string()?.into();
        let first = draft.operands.len();
        self.expect(b'(')?;
        self.list(b')', |parser| parser.typed_value().map(|value| draft.operands.push(value)))?;
        call.bundles.push(Bundle { tag, operands: first..draft.operands.len() });
        Ok(())
    }
}
