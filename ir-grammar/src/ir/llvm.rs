//! Which release of LLVM gives a module its meaning.

use std::fmt;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Llvm {
    #[default]
    V22 = 22,
    V23 = 23,
}

impl Llvm {
    pub fn with_number(number: u32) -> Option<Llvm> {
        [Llvm::V22, Llvm::V23].into_iter().find(|&it| it as u32 == number)
    }
}

impl fmt::Display for Llvm {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "LLVM {}", *self as u32)
    }
}
