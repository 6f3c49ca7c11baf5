//! What becomes of a location as LLVM's walker crosses a MemoryPhi.
//!
//! An address computed in the phi's block is rewritten in terms of the predecessor, if the result
//! simplifies or is already computed somewhere. Then, unless the address is the same in every
//! iteration of any loop, its size is forgotten.

use std::cell::OnceCell;

use ir_grammar::{Binary, BlockId, Cast, Function, Kind, Type, ValueId};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::alias::{Location, Size, strip_casts};
use crate::cfg::Flow;
use crate::semantics::forward_offset;

/// The most instructions opened for one address. It bounds the recursion.
const STEP_LIMIT: u32 = 128;

/// A phi with more operands than this is looked up by table.
const SCANNED_OPERANDS: usize = 32;

/// A translated value. Folding makes constants that the function may not hold.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Term {
    Value(ValueId),
    /// Sign-extended.
    Integer {
        width: u32,
        value: i64,
    },
    /// A constant pointer plus so many bytes.
    Offset(ValueId, u32),
}

impl Term {
    fn integer(width: u32, value: i64) -> Option<Self> {
        let spare = 64u32.checked_sub(width).filter(|&spare| spare < 64)?;
        Some(Self::Integer { width, value: value << spare >> spare })
    }

    fn address(self) -> Option<(ValueId, u32)> {
        match self {
            Self::Value(pointer) => Some((pointer, 0)),
            Self::Offset(base, bytes) => Some((base, bytes)),
            Self::Integer { .. } => None,
        }
    }

    fn is_zero(self) -> bool {
        matches!(self, Self::Integer { value: 0, .. })
    }
}

type ByOperands = FxHashMap<(Term, Term), SmallVec<[ValueId; 2]>>;

pub(crate) struct Translator<'a> {
    function: &'a Function,
    flow: &'a Flow,
    /// The values that a translation may arrive at, by their first and last operands.
    existing: OnceCell<ByOperands>,
    wide_phis: FxHashMap<ValueId, FxHashMap<BlockId, ValueId>>,
}

/// The edge that is being crossed, backwards.
struct Edge {
    block: BlockId,
    from: BlockId,
    steps_left: u32,
    /// LLVM may arrive at a value with stronger flags, or with another provenance. We may not.
    is_exact: bool,
}

impl<'a> Translator<'a> {
    pub(crate) fn new(function: &'a Function, flow: &'a Flow) -> Self {
        Self { function, flow, existing: OnceCell::new(), wide_phis: FxHashMap::default() }
    }

    /// The location at the end of `from`, for one at the start of its successor `block`.
    pub(super) fn cross(
        &mut self,
        mut location: Location,
        block: BlockId,
        from: BlockId,
    ) -> Location {
        let edge = Edge { block, from, steps_left: STEP_LIMIT, is_exact: false };
        if let Some(address) = self.translate_pointer(location.pointer, edge) {
            (location.pointer, location.offset) = address;
        }
        if location.size != Size::Anywhere && !is_invariant(self.function, location.pointer) {
            location.size = Size::Anywhere;
        }
        location
    }

    /// A value that is, at the end of `from`, just what a pointer defined in `block` will be.
    pub(crate) fn cross_exactly(
        &mut self,
        pointer: ValueId,
        block: BlockId,
        from: BlockId,
    ) -> Option<ValueId> {
        let edge = Edge { block, from, steps_left: STEP_LIMIT, is_exact: true };
        self.translate_pointer(pointer, edge)
            .filter(|address| address.1 == 0)
            .map(|address| address.0)
    }

    fn translate_pointer(&mut self, pointer: ValueId, mut edge: Edge) -> Option<(ValueId, u32)> {
        if self.function[pointer].block != Some(edge.block)
            || !self.flow.dominators().is_reachable(edge.from)
        {
            return None;
        }
        let address = self.translate(pointer, &mut edge)?.address()?;
        self.is_available(address.0, edge.from).then_some(address)
    }

    fn translate(&mut self, value: ValueId, edge: &mut Edge) -> Option<Term> {
        let function = self.function;
        if function[value].block != Some(edge.block) {
            return Some(self.term(value));
        }
        if function[value].kind == Kind::Phi {
            return self.incoming(value, edge.from).map(|incoming| self.term(incoming));
        }
        if !is_translatable(function, value) {
            return None;
        }
        edge.steps_left = edge.steps_left.checked_sub(1)?;
        let operands = function.operands(value).iter();
        let mut terms: SmallVec<[Term; 4]> =
            operands.map(|&operand| self.translate(operand, edge)).collect::<Option<_>>()?;
        let simplified = match function[value].kind {
            Kind::Binary(_) | Kind::Cast(_)
                if edge.is_exact && matches!(terms[0], Term::Value(_)) =>
            {
                None
            }
            Kind::Binary(_) => self.simplify_add(&mut terms),
            _ if self.has_operands(value, &terms) => Some(Term::Value(value)),
            Kind::Cast(cast) => self.simplify_cast(cast, terms[0], &function[value].ty),
            _ => self.simplify_offset(&terms),
        };
        let unchanged = || self.has_operands(value, &terms).then_some(Term::Value(value));
        let simplified = simplified.or_else(unchanged);
        simplified
            .or_else(|| self.find(value, &terms, edge))
            .or_else(|| self.fold_offset(value, &terms))
    }

    fn incoming(&mut self, phi: ValueId, from: BlockId) -> Option<ValueId> {
        let mut incoming = self.function.incoming(phi).map(|(value, block)| (block, value));
        if self.function.operands(phi).len() <= SCANNED_OPERANDS {
            return incoming.find(|&(block, _)| block == from).map(|(_, value)| value);
        }
        self.wide_phis.entry(phi).or_insert_with(|| incoming.collect()).get(&from).copied()
    }

    /// Folds `(x + a) + b` into `x + (a + b)` in place, and returns the sum if it needs no `add`.
    fn simplify_add(&self, terms: &mut [Term]) -> Option<Term> {
        let sum = |left, right| match (left, right) {
            (Term::Integer { width, value }, Term::Integer { value: other, .. }) => {
                Term::integer(width, value.wrapping_add(other))
            }
            _ => None,
        };
        if let Some(&[inner, constant]) = self.operands_of(terms[0], &Kind::Binary(Binary::Add))
            && let Some(merged) = sum(self.term(constant), terms[1])
        {
            terms.copy_from_slice(&[self.term(inner), merged]);
        }
        if terms[1].is_zero() || self.is_undefined(terms[0]) {
            return Some(terms[0]);
        }
        match self.operands_of(terms[0], &Kind::Binary(Binary::Sub)) {
            Some(&[whole, part]) if self.term(part) == terms[1] => Some(self.term(whole)),
            _ => sum(terms[0], terms[1]),
        }
    }

    fn simplify_cast(&self, cast: Cast, operand: Term, ty: &Type) -> Option<Term> {
        let source = match operand {
            Term::Value(source) => source,
            Term::Offset(..) => return (cast == Cast::BitCast).then_some(operand),
            Term::Integer { width, value } => {
                let value = match cast {
                    Cast::ZExt => value & (u64::MAX >> (64 - width)) as i64,
                    Cast::SExt | Cast::Trunc | Cast::BitCast => value,
                    _ => return None,
                };
                return Term::integer(ty.integer_width()?, value);
            }
        };
        let original = match (cast, &self.function[source].kind) {
            (Cast::BitCast, _) if self.function[source].ty == *ty => source,
            (Cast::Trunc, Kind::Cast(Cast::ZExt | Cast::SExt))
            | (Cast::IntToPtr, Kind::Cast(Cast::PtrToInt))
            | (Cast::PtrToInt, Kind::Cast(Cast::IntToPtr))
            | (Cast::AddrSpaceCast, Kind::Cast(Cast::AddrSpaceCast))
            | (Cast::BitCast, Kind::Cast(Cast::BitCast)) => self.function.operands(source)[0],
            _ => return None,
        };
        (self.function[original].ty == *ty).then(|| self.term(original))
    }

    fn simplify_offset(&self, terms: &[Term]) -> Option<Term> {
        let (&base, indices) = terms.split_first()?;
        (self.is_undefined(base) || indices.iter().all(|index| index.is_zero())).then_some(base)
    }

    /// A GEP of constants is a constant.
    fn fold_offset(&self, gep: ValueId, terms: &[Term]) -> Option<Term> {
        let (base, start) = terms[0].address().filter(|it| self.function.is_constant(it.0))?;
        let indices = terms[1..].iter().map(|term| match *term {
            Term::Integer { value, .. } => Some(value.into()),
            _ => None,
        });
        let bytes = forward_offset(self.function, gep, indices)?;
        Some(Term::Offset(base, start.checked_add(bytes.try_into().ok()?)?))
    }

    /// A value like `model` but with these operands. LLVM meets the last in the text first.
    fn find(&self, model: ValueId, terms: &[Term], edge: &Edge) -> Option<Term> {
        let function = self.function;
        let existing = self.existing.get_or_init(|| {
            let mut existing: FxHashMap<_, SmallVec<_>> = FxHashMap::default();
            for value in function.values.ids().filter(|&value| is_translatable(function, value)) {
                let operands = function.operands(value);
                let key = (self.term(operands[0]), self.term(operands[operands.len() - 1]));
                existing.entry(key).or_default().push(value);
            }
            existing
        });
        let matches = existing.get(&(terms[0], terms[terms.len() - 1]))?.iter().filter(|&&value| {
            function[value].kind == function[model].kind
                && function[value].ty == function[model].ty
                && self.has_operands(value, terms)
                && self.is_available(value, edge.from)
                && (!edge.is_exact || function[model].flags.contains(function[value].flags))
        });
        let place =
            |&&value: &&ValueId| (function[value].block, self.flow.position(function, value));
        matches.max_by_key(place).copied().map(Term::Value)
    }

    fn term(&self, value: ValueId) -> Term {
        let integer = self.function.integer(value).and_then(|integer| {
            Term::integer(self.function[value].ty.integer_width()?, integer as i64)
        });
        integer.unwrap_or(Term::Value(value))
    }

    fn operands_of(&self, term: Term, kind: &Kind) -> Option<&'a [ValueId]> {
        let Term::Value(value) = term else { return None };
        (self.function[value].kind == *kind).then(|| self.function.operands(value))
    }

    fn has_operands(&self, value: ValueId, terms: &[Term]) -> bool {
        let operands = self.function.operands(value).iter();
        operands.map(|&operand| self.term(operand)).eq(terms.iter().copied())
    }

    fn is_undefined(&self, term: Term) -> bool {
        matches!(term, Term::Value(it) if matches!(self.function[it].kind, Kind::Undef | Kind::Poison))
    }

    fn is_available(&self, value: ValueId, at: BlockId) -> bool {
        self.function[value].block.is_none_or(|block| self.flow.dominators().dominates(block, at))
    }
}

fn is_translatable(function: &Function, value: ValueId) -> bool {
    match function[value].kind {
        Kind::GetElementPtr { .. } | Kind::Cast(_) => true,
        Kind::Binary(Binary::Add) => function.integer(function.operands(value)[1]).is_some(),
        _ => false,
    }
}

/// LLVM's quick test that a pointer is the same in every iteration of any loop.
fn is_invariant(function: &Function, pointer: ValueId) -> bool {
    let is_fixed = |value: ValueId| {
        function[value].block.is_none() || matches!(function[value].kind, Kind::Alloca { .. })
    };
    let pointer = strip_casts(function, pointer);
    match (&function[pointer].kind, function.operands(pointer)) {
        _ if function[pointer].block == Some(function.entry()) => true,
        (Kind::GetElementPtr { .. }, [base, indices @ ..]) => {
            indices.iter().all(|&index| function.integer(index).is_some())
                && is_fixed(strip_casts(function, *base))
        }
        _ => is_fixed(pointer),
    }
}
