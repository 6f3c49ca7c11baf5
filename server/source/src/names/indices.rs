//! The source expression of an index: `i`, `p + 1`, `s->strstart & mask`.

use ir_grammar::{Binary, Kind, ValueId};
use memssa_analysis::semantics::{Sum, Term};

use super::lvalue::{Lvalue, UNKNOWN};
use super::members::has_index_at;
use super::namer::{Namer, Query};
use crate::debug_info::{Shape, SourceType};

/// A longer index hides the array that it belongs to.
const LONGEST_INDEX: usize = 32;
const DEEPEST_OPERATION: u32 = 3;

pub(super) struct Integer {
    pub(super) text: String,
    binding: Binding,
}

/// How tightly an expression's outermost operator binds.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Binding {
    Bitwise,
    Sum,
    Product,
    Atom,
}

impl Integer {
    fn atom(text: String) -> Integer {
        Integer { text, binding: Binding::Atom }
    }

    fn within(self, least: Binding) -> String {
        if self.binding < least { format!("({})", self.text) } else { self.text }
    }

    fn joined(self, operator: &str, binding: Binding, right: Integer) -> Integer {
        // Few readers know the order of the bitwise operators, and the languages differ.
        let (least_left, least_right) = match binding {
            Binding::Sum => (Binding::Sum, Binding::Product),
            Binding::Product => (Binding::Product, Binding::Atom),
            Binding::Bitwise | Binding::Atom => (Binding::Atom, Binding::Atom),
        };
        let text = format!("{} {operator} {}", self.within(least_left), right.within(least_right));
        Integer { text, binding }
    }

    fn plus(self, constant: i64) -> Integer {
        let magnitude = Integer::atom(constant.unsigned_abs().to_string());
        match constant {
            0 => self,
            1.. => self.joined("+", Binding::Sum, magnitude),
            _ => self.joined("-", Binding::Sum, magnitude),
        }
    }

    fn times(self, factor: i64) -> Integer {
        match factor {
            1 => self,
            _ => Integer::atom(factor.to_string()).joined("*", Binding::Product, self),
        }
    }
}

impl<'a> Namer<'a> {
    /// Splits a query into an index of elements of `size` bytes, which is `None` if it is 0, and
    /// what is wanted of that element.
    pub(super) fn index(
        &self,
        mut query: Query,
        size: i64,
        element: Option<SourceType<'a>>,
    ) -> (Option<String>, Query) {
        let constant = query.offset.div_euclid(size);
        query.offset = query.offset.rem_euclid(size);
        let (mut outer, mut is_known) = (Vec::new(), true);
        for term in std::mem::take(&mut query.terms) {
            let term = if term.scale % size == 0 { term } else { self.with_factor(term) };
            if term.scale % size == 0 {
                outer.push(term);
            } else if element.is_some_and(|it| has_index_at(it, query.offset, Some(term.scale))) {
                query.terms.push(term);
            } else {
                // A count of bytes, such as the difference of two pointers.
                is_known = false;
            }
        }
        let text = match &outer[..] {
            _ if !is_known => None,
            [] => return ((constant != 0).then(|| constant.to_string()), query),
            &[Term { index, scale }] if scale == size => {
                index.and_then(|it| self.integer(it, constant))
            }
            terms => {
                let product = |it: &Term| Some(self.integer(it.index?, 0)?.times(it.scale / size));
                let products: Option<Vec<_>> = terms.iter().map(product).collect();
                let sum = |sum: Integer, next| sum.joined("+", Binding::Sum, next);
                products.and_then(|it| it.into_iter().reduce(sum)).map(|it| it.plus(constant))
            }
        };
        let text = text.map(|it| it.text).filter(|it| it.len() <= LONGEST_INDEX);
        (Some(text.unwrap_or_else(|| UNKNOWN.to_owned())), query)
    }

    /// Moves the constant factor of an index into its scale.
    fn with_factor(&self, term: Term) -> Term {
        let ir = self.function.ir();
        let scaled = || {
            let Sum { base, constant: 0 } = Sum::of(ir, term.index?) else { return None };
            let scale = term.scale.checked_mul(self.factor(base)?)?;
            Some(Term { index: Some(ir.operands(base)[0]), scale })
        };
        scaled().unwrap_or(term)
    }

    /// The constant by which a value multiplies its first operand.
    fn factor(&self, value: ValueId) -> Option<i64> {
        let ir = self.function.ir();
        let right = || i64::try_from(ir.integer(ir.operands(value)[1])?).ok();
        match ir[value].kind {
            Kind::Binary(Binary::Mul) => right(),
            Kind::Binary(Binary::Shl) => {
                right().filter(|it| (0..31).contains(it)).map(|it| 1 << it)
            }
            _ => None,
        }
    }

    /// The name of `value + constant`.
    pub(super) fn integer(&self, value: ValueId, constant: i64) -> Option<Integer> {
        self.operand(value, constant, 0)
    }

    fn operand(&self, value: ValueId, constant: i64, depth: u32) -> Option<Integer> {
        self.spend()?;
        let ir = self.function.ir();
        let Sum { base, constant } = Sum::of(ir, value).plus(constant);
        if let Some(integer) = ir.integer(base) {
            return Some(Integer::atom(integer.checked_add(constant.into())?.to_string()));
        }
        let size = i64::from(ir[base].ty.integer_width()? / 8);
        let variables =
            self.bindings(base).into_iter().filter(|it| !it.is_address && it.is_visible);
        let variables = variables.filter_map(|binding| {
            let variable = self.value_of(&binding, size).filter(|it| it.name.is_typeable)?;
            // The counter of a Rust range is a step ahead of the loop's variable.
            let is_field = variable.text().contains('.');
            if !variable.ty.is_none_or(|it| it.shape() == Shape::Scalar) {
                return None;
            }
            let held = binding.before_step.filter(|&it| it == constant).unwrap_or(binding.constant);
            Some((constant.wrapping_sub(held), is_field, self.as_index(variable)))
        });
        match variables.min_by_key(|(rest, is_field, _)| (rest.unsigned_abs(), *is_field)) {
            Some((rest, _, name)) if rest == 0 || rest == constant => Some(name.plus(rest)),
            nearest => (self.computed(base, depth).map(|it| it.plus(constant)))
                .or(nearest.map(|(rest, _, name)| name.plus(rest))),
        }
    }

    /// Rust indexes only with a `usize`.
    fn as_index(&self, integer: Lvalue<'a>) -> Integer {
        match self.is_rust() && integer.ty.is_some_and(|it| it.name() != "usize") {
            true => {
                Integer { text: format!("{} as usize", integer.text()), binding: Binding::Product }
            }
            false => Integer::atom(integer.name.expression),
        }
    }

    /// Whether another line has stored to a load's address since. The access's own line may, as in
    /// `buffer[s->used++]`.
    fn is_stale(&self, load: ValueId) -> bool {
        let ir = self.function.ir();
        let address = |access| ir.pointer_operand(access).map(|it| Sum::of(ir, it));
        let line =
            |access| self.nodes.own_location(self.nodes.location(ir, access)).map(|it| it.line);
        let after = ir.instructions().skip_while(|&it| it != load);
        let position = |value: ValueId| ir.source.values[value].span.start;
        after.take_while(|&it| position(it) < position(self.at)).any(|it| {
            matches!(ir[it].kind, Kind::Store(_))
                && address(it) == address(load)
                && line(it) != line(self.at)
        })
    }

    fn computed(&self, value: ValueId, depth: u32) -> Option<Integer> {
        let ir = self.function.ir();
        let operand = |index: usize| self.operand(ir.operands(value)[index], 0, depth + 1);
        let (operator, binding) = match ir[value].kind {
            Kind::Load(_) => {
                let (address, query) = Query::of_access(self.function, value)?;
                let place = self.place_at(address, query)?;
                let is_exact = place.rank() == 0 && place.name.is_typeable && !self.is_stale(value);
                return is_exact.then(|| self.as_index(place));
            }
            Kind::Argument(_) | Kind::Phi => return self.integer_by_name(value).map(Integer::atom),
            _ if depth >= DEEPEST_OPERATION => return None,
            _ if let Some(factor) = self.factor(value) => return Some(operand(0)?.times(factor)),
            Kind::Binary(Binary::Sub) if ir.integer(ir.operands(value)[0]) == Some(0) => {
                let text = format!("-{}", operand(1)?.within(Binding::Atom));
                return Some(Integer { text, binding: Binding::Sum });
            }
            Kind::Binary(Binary::Add) => ("+", Binding::Sum),
            Kind::Binary(Binary::Sub) => ("-", Binding::Sum),
            Kind::Binary(Binary::Mul) => ("*", Binding::Product),
            Kind::Binary(Binary::UDiv | Binary::SDiv) => ("/", Binding::Product),
            Kind::Binary(Binary::URem | Binary::SRem) => ("%", Binding::Product),
            Kind::Binary(Binary::And) => ("&", Binding::Bitwise),
            Kind::Binary(Binary::Shl) => ("<<", Binding::Bitwise),
            Kind::Binary(Binary::LShr | Binary::AShr) => (">>", Binding::Bitwise),
            _ => return None,
        };
        // The optimizer orders the operands as it likes.
        let written_at = |index: usize| {
            let value = Sum::of(ir, ir.operands(value)[index]).base;
            self.nodes.location(ir, value).map(|it| (it.line, it.column))
        };
        let is_swapped = matches!(operator, "+" | "*" | "&")
            && written_at(1).is_some_and(|second| Some(second) < written_at(0));
        let (left, right) = if is_swapped { (1, 0) } else { (0, 1) };
        Some(operand(left)?.joined(operator, binding, operand(right)?))
    }
}
