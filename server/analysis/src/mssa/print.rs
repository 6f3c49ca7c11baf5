//! Annotations in LLVM's spelling.

use std::fmt::{self, Display};

use ir_grammar::{Function, Identifier};

use super::{Access, AccessId, Clobbers, MemorySsa, Mode};

/// A part of an annotation. It displays as its text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Piece<'a> {
    Text(&'static str),
    /// A number, or `liveOnEntry` for none.
    Access {
        access: AccessId,
        number: Option<u32>,
    },
    /// A phi's predecessor. Its name is raw, and can hold any character.
    Block(&'a Identifier),
}

impl Display for Piece<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Text(text) => out.write_str(text),
            Self::Access { number: Some(number), .. } => number.fmt(out),
            Self::Access { number: None, .. } => out.write_str("liveOnEntry"),
            Self::Block(Identifier::Text(name)) => out.write_str(name),
            Self::Block(Identifier::Number(number)) => write!(out, "%{number}"),
        }
    }
}

type Pieces<'a> = smallvec::SmallVec<[Piece<'a>; 12]>;

/// Spells accesses as the printer of the clobbers' [`Mode`] does.
#[derive(Clone, Copy, Debug)]
pub struct Printer<'a> {
    function: &'a Function,
    ssa: &'a MemorySsa,
    clobbers: &'a Clobbers,
}

impl<'a> Printer<'a> {
    pub fn new(function: &'a Function, ssa: &'a MemorySsa, clobbers: &'a Clobbers) -> Self {
        Self { function, ssa, clobbers }
    }

    /// The line above the function.
    pub fn header(self) -> String {
        let walker = if self.clobbers.mode() == Mode::Walker { " (walker)" } else { "" };
        let name = self.function.name.as_ref().and_then(Identifier::text).unwrap_or_default();
        format!("MemorySSA{walker} for function: {name}")
    }

    /// The access alone, such as `MemoryUse(3)`: without the walker's additions.
    pub fn pieces(self, access: AccessId) -> impl Iterator<Item = Piece<'a>> {
        let mut pieces = Pieces::new();
        self.spell(access, &mut pieces);
        pieces.into_iter()
    }

    /// [`Self::pieces`] as text.
    pub fn access(self, access: AccessId) -> impl Display {
        fmt::from_fn(move |out| self.pieces(access).try_for_each(|piece| piece.fmt(out)))
    }

    /// The whole line that LLVM prints, without the `; ` before it.
    pub fn annotation(self, access: AccessId) -> impl Display {
        fmt::from_fn(move |out| {
            let mut pieces = Pieces::new();
            self.spell_as_of(access, access, &mut pieces);
            if self.clobbers.mode() == Mode::Walker
                && let Some(clobber) = self.clobbers.get(access)
            {
                pieces.push(Piece::Text(" - clobbered by "));
                self.spell_as_of(clobber.access, access, &mut pieces);
            }
            pieces.iter().try_for_each(|piece| piece.fmt(out))
        })
    }

    /// The walker's printer asks as it goes, so a Def shows its answer only from its own line on.
    fn spell_as_of(self, access: AccessId, line: AccessId, pieces: &mut Pieces<'a>) {
        self.spell(access, pieces);
        if let Access::Def { .. } = self.ssa[access]
            && let Some(cached) = self.clobbers.cached(access).filter(|_| access <= line)
        {
            pieces.extend([Piece::Text("->"), self.name(cached)]);
        }
    }

    fn spell(self, access: AccessId, pieces: &mut Pieces<'a>) {
        let operand = self.clobbers.operand(self.ssa, access).map(|operand| self.name(operand));
        match &self.ssa[access] {
            Access::LiveOnEntry => return pieces.push(self.name(access)),
            Access::Use { .. } => pieces.push(Piece::Text("MemoryUse(")),
            Access::Def { .. } => pieces.extend([self.name(access), Piece::Text(" = MemoryDef(")]),
            Access::Phi { incoming } => {
                pieces.extend([self.name(access), Piece::Text(" = MemoryPhi(")]);
                for (index, &(from, operand)) in incoming.iter().enumerate() {
                    pieces.extend([
                        Piece::Text(if index == 0 { "{" } else { ",{" }),
                        Piece::Block(&self.function.blocks[from].name),
                        Piece::Text(","),
                        self.name(operand),
                        Piece::Text("}"),
                    ]);
                }
            }
        }
        pieces.extend(operand.into_iter().chain([Piece::Text(")")]));
    }

    fn name(self, access: AccessId) -> Piece<'a> {
        Piece::Access { access, number: self.ssa.number(access) }
    }
}
