//! From an address back to where it starts: a variable, a global, or a pointer that was loaded.

use std::collections::BTreeMap;

use ir_grammar::{DebugNode, Kind, ParameterFlags, ValueId};
use memssa_analysis::semantics::{Sum, Term, gep_offsets};
use memssa_document::short_name;
use rustc_hash::FxHashMap;

use super::lvalue::Lvalue;
use super::members::is_closure;
use super::namer::{Namer, Query, Roots};
use super::spelling::value_name;
use super::{Declared, Role, Root, RootKind};
use crate::debug_info::{Binding, Shape, SourceType, identifier};

/// How many phis and other values may flow into one phi.
const MOST_MERGED: usize = 96;

/// The functions behind the macro `errno` in glibc and musl, Apple's libc, Bionic and Windows.
const ERRNO_FUNCTIONS: [&str; 4] = ["__errno_location", "__error", "__errno", "_errno"];

impl<'a> Namer<'a> {
    /// The best name for the bytes that `query` wants of `pointer`.
    pub(super) fn place_at(&self, mut pointer: ValueId, mut query: Query) -> Option<Lvalue<'a>> {
        let ir = self.function.ir();
        query.address.get_or_insert(pointer);
        let mut best = None;
        while self.spend().is_some() {
            let Sum { base, constant } = Sum::of(ir, pointer);
            query = Query { base: Some(base), ..query.moved(constant) };
            let places = self.bindings(base).into_iter().filter_map(|it| self.through(&it, &query));
            best = better(best, places.min_by_key(|it| (it.rank(), it.text().len())));
            if best.as_ref().is_some_and(|it| it.rank() == 0) {
                break;
            }
            let Some((offset, terms)) = gep_offsets(ir, base) else {
                return better(best, self.origin(base, query));
            };
            let terms = terms.into_iter().map(|(index, scale)| Term { index: Some(index), scale });
            query.terms.splice(0..0, terms);
            (pointer, query) = (ir.operands(base)[0], query.moved(offset));
        }
        best
    }

    fn through(&self, binding: &Binding<'a>, query: &Query) -> Option<Lvalue<'a>> {
        if binding.is_address {
            let query = query.clone().moved(binding.constant.wrapping_neg());
            let bytes = &binding.bytes;
            let is_inside =
                (0..bytes.end.saturating_sub(bytes.start)).contains(&query.offset.try_into().ok()?);
            let query = query.moved(bytes.start as i64);
            let variable = self.variable(binding)?;
            let is_inside = is_inside && variable.ty?.size().is_none_or(|it| query.offset < it);
            return is_inside.then(|| self.select(variable, query));
        }
        let constant = binding.before_step.filter(|&it| it == query.offset);
        let constant = constant.unwrap_or(binding.constant);
        let mut pointer = self.value_of(binding, self.word())?;
        // `end[-3]` is right, but the author more likely wrote `start[5]`.
        pointer.is_roundabout |= constant > query.offset && query.terms.is_empty();
        self.follow(pointer, query.clone().moved(constant.wrapping_neg()))
    }

    /// The variable, or the field of it, that holds a value of `size` bytes.
    pub(super) fn value_of(&self, binding: &Binding<'a>, size: i64) -> Option<Lvalue<'a>> {
        let variable = self.variable(binding)?;
        if variable.ty?.shape() == Shape::Scalar {
            return (binding.bytes.start == 0).then_some(variable);
        }
        let offset = binding.bytes.start as i64;
        let query = Query { offset, size: Some(size), is_followed: true, ..Query::default() };
        Some(self.select(variable, query))
    }

    /// The size of a pointer.
    pub(super) fn word(&self) -> i64 {
        (self.function.ir().layout.index_width(0) / 8).into()
    }

    fn variable(&self, binding: &Binding<'a>) -> Option<Lvalue<'a>> {
        let root = self.root(binding.variable)?;
        let mut place = Lvalue::root(root, Some(SourceType::of(self.nodes, binding.variable)?));
        place.name.is_typeable = binding.is_visible;
        Some(place)
    }

    /// The name of a pointer that no GEP has made.
    fn origin(&self, base: ValueId, query: Query) -> Option<Lvalue<'a>> {
        let ir = self.function.ir();
        match ir[base].kind {
            Kind::Load(_) => self.follow(self.loaded(base)?, query),
            Kind::Global(_) => Some(self.select(self.global(base)?, query)),
            Kind::Phi | Kind::Select => self.merged(base, query),
            Kind::Call(_) => self.returned(base, query),
            Kind::Alloca { .. } | Kind::Argument(_) => match self.environment(base) {
                Some(closure) => self.follow(closure, query),
                None => self.by_value_name(base, query).or_else(|| self.temporary(base)),
            },
            _ => None,
        }
    }

    /// The parameter through which a Rust closure reaches its captures. It has no variable, and
    /// rustc calls it `_1` for as long as LLVM has not taken it apart.
    fn environment(&self, argument: ValueId) -> Option<Lvalue<'a>> {
        let own = self.scope.filter(|it| it.location.is_none_or(|it| it.inlined_at.is_none()))?;
        let ty = SourceType::first_parameter_of(self.nodes, own.subprogram)?;
        let ir = self.function.ir();
        (matches!(ir[argument].kind, Kind::Argument(_))
            && value_name(ir, argument) == Some("_1")
            && ty.target().is_some_and(is_closure))
        .then(|| Lvalue::root(Root::untyped("closure".to_owned(), RootKind::Local), Some(ty)))
    }

    /// The place from which a load reads a pointer.
    fn loaded(&self, load: ValueId) -> Option<Lvalue<'a>> {
        let (address, query) = Query::of_access(self.function, load)?;
        self.place_at(address, Query { is_followed: true, ..query })
    }

    fn global(&self, value: ValueId) -> Option<Lvalue<'a>> {
        let symbol = &self.function.ir().global(value)?.name;
        if let Some(variable) = self.nodes.global_variable(symbol) {
            let root = Root { kind: RootKind::Global, ..self.root(variable)? };
            return Some(Lvalue::root(root, SourceType::of(self.nodes, variable)));
        }
        // What a compiler makes up has a dot: `.str`, `switch.table.f`.
        let name = short_name(symbol.text()?);
        let is_written = name.chars().all(|it| it.is_alphanumeric() || matches!(it, '_' | ':'))
            && !name.starts_with("alloc_");
        is_written.then(|| Lvalue::root(Root::untyped(name, RootKind::Global), None))
    }

    fn temporary(&self, base: ValueId) -> Option<Lvalue<'a>> {
        let ir = self.function.ir();
        if self.roots != Roots::Unnamed || self.function.records().is_empty() {
            return None;
        }
        let noun = match ir[base].kind {
            Kind::Argument(index) => {
                let attributes = ir.prototype.parameters.get(index as usize)?;
                let is_result = !attributes.flags.contains(ParameterFlags::BYVAL);
                attributes
                    .pointee
                    .as_ref()
                    .filter(|_| is_result)
                    .map(|_| "the function's result")?
            }
            _ => "a temporary",
        };
        Some(Lvalue::unnamed(format!("({noun})"), noun.to_owned()))
    }

    /// A phi or a select has a name if all that flows into it has the same.
    fn merged(&self, phi: ValueId, mut query: Query) -> Option<Lvalue<'a>> {
        if self.open_phis.borrow().contains(&phi) {
            return None;
        }
        let (sources, step) = self.sources(phi)?;
        query.terms.extend((step != 0).then_some(Term { index: None, scale: step }));
        self.open_phis.borrow_mut().push(phi);
        let name = |source: &Sum| self.place_at(source.base, query.clone().moved(source.constant));
        let places: Option<Vec<_>> = sources.iter().map(name).collect();
        self.open_phis.borrow_mut().pop();
        let places = places?;
        agreed(places.clone()).or_else(|| either(places).filter(|_| self.roots == Roots::Unnamed))
    }

    /// The values that flow into a phi, and a number of bytes that divides every step on the way.
    fn sources(&self, phi: ValueId) -> Option<(Vec<Sum>, i64)> {
        let ir = self.function.ir();
        let (mut sources, mut step) = (Vec::new(), 0);
        let mut constants = FxHashMap::default();
        let mut pending = vec![Sum { base: phi, constant: 0 }];
        while let Some(sum @ Sum { base, constant }) = pending.pop() {
            if let Some(earlier) = constants.get(&base) {
                step = common_divisor(step, constant.wrapping_sub(*earlier));
                continue;
            }
            constants.insert(base, constant);
            if constants.len() > MOST_MERGED {
                return None;
            }
            let before = |&value: &ValueId| Sum::of(ir, value).plus(constant);
            let operands = ir.operands(base);
            match (&ir[base].kind, gep_offsets(ir, base)) {
                (Kind::Phi, _) => pending.extend(operands.iter().map(before)),
                (Kind::Select, _) => pending.extend(operands[1..].iter().map(before)),
                (_, Some((offset, terms))) => {
                    step = terms.iter().fold(step, |step, it| common_divisor(step, it.1));
                    pending.push(before(&operands[0]).plus(offset));
                }
                // These are never accessed. An empty `Vec` points at a small integer.
                (Kind::Null | Kind::Undef | Kind::Poison | Kind::Integer(_), _) => {}
                _ => sources.push(sum),
            }
        }
        Some((sources, step))
    }

    fn returned(&self, call: ValueId, query: Query) -> Option<Lvalue<'a>> {
        let ir = self.function.ir();
        if let Some("threadlocal.address" | "launder.invariant.group" | "strip.invariant.group") =
            ir.intrinsic(call)
        {
            return self.place_at(*ir.call_arguments(call).first()?, query);
        }
        let symbol = ir.global(ir.callee(call)?).and_then(|it| it.name.text());
        if symbol.is_some_and(|it| ERRNO_FUNCTIONS.contains(&it)) {
            let root = Root::untyped("errno".to_owned(), RootKind::Global);
            return Some(Lvalue::root(root, None).with_role(Role::Errno));
        }
        let stored = self.stored(call).and_then(|place| self.follow(place, query));
        stored.or_else(|| {
            if self.roots != Roots::Unnamed {
                return None;
            }
            let callee = short_name(symbol?).replace(|it: char| it == '`' || it.is_control(), " ");
            Some(Lvalue::unnamed(format!("*{callee}(…)"), format!("memory from `{callee}`")))
        })
    }

    /// A container that grows keeps its new buffer in a register too.
    fn stored(&self, buffer: ValueId) -> Option<Lvalue<'a>> {
        let ir = self.function.ir();
        if !ir.call(buffer)?.result.flags.contains(ParameterFlags::NOALIAS) {
            return None;
        }
        let stores = self.function.addresses().stores(Sum { base: buffer, constant: 0 });
        stores.iter().find_map(|&store| self.loaded(store).filter(|it| it.lead.is_some()))
    }

    /// A pointer itself, rather than what it leads to.
    pub(super) fn pointer(&self, value: ValueId) -> Option<Lvalue<'a>> {
        let ir = self.function.ir();
        let Sum { base, constant } = Sum::of(ir, value);
        let bindings = self.bindings(base);
        let holders = bindings.iter().filter(|it| !it.is_address && it.constant == constant);
        let is_pointer = |place: &Lvalue<'a>| {
            !place.is_vague() && place.ty.is_none_or(|it| it.shape() != Shape::Reference)
        };
        let mut held = holders.filter_map(|it| self.value_of(it, self.word())).find(is_pointer);
        if held.is_none() && constant == 0 {
            held = match ir[base].kind {
                Kind::Load(_) => self.loaded(base).filter(is_pointer),
                _ => self.argument_by_name(base).filter(|it| {
                    it.name.root.as_ref().is_some_and(|root| root.declared == Declared::Unknown)
                }),
            };
        }
        held.or_else(|| {
            let mut place = self.place_at(value, Query::default())?;
            if place.is_vague() {
                let description = format!("a pointer to {}", place.name);
                return Some(place.described(description));
            }
            let expression = match place.text().strip_prefix('*') {
                Some(pointer) => pointer.to_owned(),
                None => format!("&{}", place.text()),
            };
            place.name.indirections = place.name.indirections.saturating_sub(1);
            Some(place.spelled(expression, None))
        })
    }

    pub(super) fn root(&self, variable: &'a DebugNode) -> Option<Root> {
        // Such as the `__begin1` of a range-for.
        let name = identifier(variable).filter(|it| self.is_in_library || !it.starts_with("__"))?;
        Some(Root::new(name, variable, SourceType::of(self.nodes, variable), self.language))
    }
}

/// The first, unless the second says more.
fn better<'a>(first: Option<Lvalue<'a>>, second: Option<Lvalue<'a>>) -> Option<Lvalue<'a>> {
    first.into_iter().chain(second).min_by_key(Lvalue::rank)
}

/// The name that several places share.
fn agreed(mut places: Vec<Lvalue<'_>>) -> Option<Lvalue<'_>> {
    let last = places.pop()?;
    if places.iter().all(|it| it.name.to_string() == last.name.to_string()) {
        return Some(last);
    }
    // The end of a vector and its new buffer both lead to its elements.
    let container = last.name.container.clone()?;
    places.push(last);
    let is_behind = |it: &Lvalue<'_>| it.name.container.as_ref() == Some(&container);
    let is_element = |it: &Lvalue<'_>| it.text().starts_with(&format!("{}[", container.expression));
    if !places.iter().all(|it| is_behind(it) && is_element(it)) {
        return None;
    }
    let description = format!("memory in an element of `{}`", container.expression);
    let expression = format!("{}[…]", container.expression);
    Some(places.pop()?.spelled(expression, None).vague(description))
}

/// The two names that several places have between them.
fn either(places: Vec<Lvalue<'_>>) -> Option<Lvalue<'_>> {
    let names = BTreeMap::from_iter(places.iter().map(|it| (it.name.to_string(), it.text())));
    let [(first, first_text), (second, second_text)] = Vec::from_iter(names).try_into().ok()?;
    Some(Lvalue::unnamed(format!("{first_text} or {second_text}"), format!("{first} or {second}")))
}

fn common_divisor(first: i64, second: i64) -> i64 {
    let (mut first, mut second) = (first.unsigned_abs(), second.unsigned_abs());
    while second != 0 {
        (first, second) = (second, first % second);
    }
    first.try_into().unwrap_or(1)
}
