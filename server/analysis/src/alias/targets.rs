//! Address spaces on GPUs.
//!
//! There, most address spaces are separate memories, and a few are read-only. On any other target a
//! different address space proves nothing.

use std::iter::successors;

use ir_grammar::{Kind, Triple, ValueId};

use super::objects::{parent, strip};
use super::{AliasAnalysis, Rule};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Target {
    Amdgpu,
    Nvptx,
    Other,
}

impl Target {
    pub(super) fn of(triple: &Triple) -> Self {
        match triple {
            _ if triple.is_amdgpu() => Self::Amdgpu,
            _ if triple.is_nvptx() => Self::Nvptx,
            _ => Self::Other,
        }
    }
}

const GENERIC: u32 = 0;
/// AMDGPU's "local" and NVPTX's "shared".
const SHARED: u32 = 3;
const CONSTANT: u32 = 4;

mod amdgpu {
    pub(super) const REGION: u32 = 2;
    pub(super) const PRIVATE: u32 = 5;
    pub(super) const CONSTANT_32_BIT: u32 = 6;
    pub(super) const LAST: u32 = 9;
}

mod nvptx {
    pub(super) const SHARED_CLUSTER: u32 = 7;
    pub(super) const PARAMETER: u32 = 101;
    pub(super) const SEARCH_DEPTH: usize = 6;
}

impl AliasAnalysis<'_> {
    pub(super) fn are_apart_on_nvptx(&self, first: ValueId, second: ValueId) -> bool {
        self.target == Target::Nvptx
            && match sorted([first, second].map(|pointer| self.specific_space(pointer))) {
                [GENERIC, _] | [SHARED, nvptx::SHARED_CLUSTER] => false,
                [low, high] => low != high,
            }
    }

    pub(super) fn separate_on_amdgpu(&mut self, first: ValueId, second: ValueId) -> Option<Rule> {
        if self.target != Target::Amdgpu {
            return None;
        }
        let are_apart = match sorted([first, second].map(|pointer| self.space(pointer))) {
            [_, high] if high > amdgpu::LAST => false,
            [GENERIC, SHARED | amdgpu::PRIVATE] if self.space(first) == GENERIC => {
                self.is_from_host(first, second)
            }
            [GENERIC, SHARED | amdgpu::PRIVATE] => self.is_from_host(second, first),
            [low, high] if low == high => matches!(low, CONSTANT | amdgpu::CONSTANT_32_BIT),
            spaces => {
                spaces.iter().any(|&it| matches!(it, amdgpu::REGION | SHARED | amdgpu::PRIVATE))
            }
        };
        are_apart.then_some(Rule::AddressSpaces)
    }

    pub(super) fn is_in_constant_space(&mut self, pointer: ValueId) -> bool {
        match self.target {
            Target::Nvptx => matches!(self.specific_space(pointer), CONSTANT | nvptx::PARAMETER),
            Target::Amdgpu => [pointer, self.underlying_object(pointer)]
                .into_iter()
                .any(|it| matches!(self.space(it), CONSTANT | amdgpu::CONSTANT_32_BIT)),
            Target::Other => false,
        }
    }

    /// A generic pointer that the host prepared cannot point into a kernel's own memory.
    fn is_from_host(&mut self, generic: ValueId, other: ValueId) -> bool {
        let function = self.function;
        let [object, other] =
            [generic, other].map(|it| self.underlying_object(strip(function, it)));
        match function[object].kind {
            Kind::Load(_) => self.space(function.operands(object)[0]) == CONSTANT,
            Kind::Argument(_) => {
                function.prototype.is_kernel && object != other && self.is_identified(other)
            }
            _ => false,
        }
    }

    fn space(&self, pointer: ValueId) -> u32 {
        self.function[pointer].ty.address_space().unwrap_or(GENERIC)
    }

    /// The space of the pointer, or of one that it was cast from.
    fn specific_space(&self, pointer: ValueId) -> u32 {
        let line = successors(Some(pointer), |&it| parent(self.function, it));
        let mut spaces = line.take(nvptx::SEARCH_DEPTH + 1).map(|it| self.space(it));
        spaces.find(|&space| space != GENERIC).unwrap_or(GENERIC)
    }
}

fn sorted([first, second]: [u32; 2]) -> [u32; 2] {
    [first.min(second), first.max(second)]
}
