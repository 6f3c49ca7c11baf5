//! Whether the source may keep a value in a local for the length of a loop.
//!
//! It reads what clang writes before any pass. There a loop is the one that the user wrote, its
//! macros are expanded, and each use of a variable is a load. Two things are assumed, and are the
//! remedy's condition: pointers that the module never ties together are apart, and no other thread
//! touches the value. All else is shown, or the value is refused.

mod path;

use ir_grammar::{
    AttachmentKind, BlockId, Function, Kind, Linkage, ModRef, Ordering, Predicate, ValueId,
};
use rustc_hash::FxHashSet;

use self::path::AccessPath;
use crate::cfg::{Flow, LoopId};
use crate::points_to::PointsTo;
use crate::semantics::{argument_attributes, calls_setjmp, is_volatile, ordering};

pub struct WrittenLoop<'a> {
    pub function: &'a Function,
    pub flow: &'a Flow,
    pub points_to: &'a PointsTo,
    pub id: LoopId,
    /// All that its text holds, so also the first clause of a `for`, and what leads to a `return`.
    pub instructions: Vec<ValueId>,
    /// Takes all pointers to be apart. What is kept then is an experiment, and no advice.
    pub ignores_ties: bool,
}

/// Why a value cannot be kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unkept {
    /// It is a local already, or no variable and fields lead to it.
    NoField,
    /// The loop speaks to another thread, a device or a `longjmp`.
    NotPlain,
    Touched(ValueId),
    /// This instruction may change a pointer on the way to it.
    Moved(ValueId),
    /// The loop may end before it gets to the value, whose memory need not be there then.
    Conditional,
}

/// How one value can be kept.
pub struct Keeping {
    /// What the local can stand in for. If the loop updates the value, it must do so for all.
    pub accesses: Vec<ValueId>,
    pub is_updated: bool,
    /// The calls before which an updated value must be stored, and after which any must be read again.
    pub observers: Vec<ValueId>,
    /// Whether it may be read only once the loop's test has passed.
    pub needs_guard: bool,
}

pub struct Test {
    /// Where it leads if it passes.
    body: BlockId,
    /// Whether it can be made twice, unlike `n--`.
    pub is_pure: bool,
}

/// What a standard container is asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Accessor {
    Size,
    Element,
}

impl WrittenLoop<'_> {
    /// `sample` is an access of the value, or a call of an [`Accessor`].
    pub fn keep(&self, sample: ValueId) -> Result<Keeping, Unkept> {
        let function = self.function;
        let path = AccessPath::of(function, sample);
        let path = path.filter(|it| it.is_exact && !self.is_private(it)).ok_or(Unkept::NoField)?;
        if !self.is_plain() {
            return Err(Unkept::NotPlain);
        }
        let is_access = |&it: &ValueId| {
            self.accessor(it) == self.accessor(sample)
                && (self.accessor(it).is_some() || function.call(it).is_none())
                && AccessPath::of(function, it).is_some_and(|it| path.is_same(function, &it))
        };
        let (mut accesses, mut others): (Vec<_>, Vec<_>) =
            self.instructions.iter().copied().partition(is_access);
        let is_updated = accesses.iter().any(|&it| matches!(function[it].kind, Kind::Store(_)));
        if !is_updated {
            // The ways out of the loop go on reading memory, so they may do as they like.
            accesses.retain(|&it| self.is_inside(it));
            others.retain(|&it| self.is_inside(it) || self.is_before(it));
        }
        let conflict = if is_updated { ModRef::all() } else { ModRef::WRITE };
        let observers = self.touching(&others, &path, conflict);
        let can_be_told = |&call: &ValueId| {
            self.accessor(sample).is_none()
                && function.call(call).is_some()
                && !self.runs_in_every_iteration(call)
                && !self.points_to.may_free(function, call, path.pointer)
        };
        let all = [&others[..], &accesses].concat();
        let mut movers = path.prefixes().flat_map(|it| self.touching(&all, &it, ModRef::WRITE));
        let untold = observers.iter().copied().find(|it| !can_be_told(it));
        if let Some(unkept) =
            untold.map(Unkept::Touched).or_else(|| movers.next().map(Unkept::Moved))
        {
            return Err(unkept);
        }
        let covers = |&it: &ValueId| {
            function.call(it).is_none()
                && AccessPath::of(function, it).is_some_and(|it| path.is_covered_by(function, &it))
        };
        // To read a `bool` that was never set is undefined, so only its own load vouches for it.
        let must_be_set =
            accesses.iter().any(|&it| function.attachment(it, AttachmentKind::NoUndef).is_some());
        let (mut witnesses, mut stops) = (accesses.clone(), observers.clone());
        if must_be_set {
            stops.extend(
                witnesses.extract_if(.., |it| matches!(function[*it].kind, Kind::Store(_))),
            );
        } else {
            witnesses.extend(others.iter().copied().filter(covers));
        }
        let is_reached_from = |block| self.surely_reaches(block, &witnesses, &stops);
        let is_readable = !is_updated && !must_be_set && self.is_always_readable(&path);
        let needs_guard = !is_readable && !is_reached_from(self.flow.loops().header(self.id));
        if needs_guard && !self.test().is_some_and(|it| is_reached_from(it.body)) {
            return Err(Unkept::Conditional);
        }
        Ok(Keeping { accesses, is_updated, observers, needs_guard })
    }

    pub fn accessor(&self, call: ValueId) -> Option<Accessor> {
        let symbol = self.function.global(self.function.callee(call)?)?.name.text()?;
        let method = symbol.strip_prefix("_ZNSt").or_else(|| symbol.strip_prefix("_ZNKSt"))?;
        if method.ends_with("4sizeEv") {
            return Some(Accessor::Size);
        }
        // The index is a `size_t`.
        ["ixEm", "ixEj"].iter().any(|it| method.ends_with(it)).then_some(Accessor::Element)
    }

    /// Whether a call is made on a container that has a name.
    pub fn has_path(&self, call: ValueId) -> bool {
        AccessPath::of(self.function, call).is_some_and(|it| it.is_exact)
    }

    pub fn is_same_object(&self, call: ValueId, other: ValueId) -> bool {
        let [path, other] = [call, other].map(|it| AccessPath::of(self.function, it));
        path.zip(other).is_some_and(|(path, other)| path.is_same(self.function, &other))
    }

    /// The branches that may be a `return` or a `goto`. clang names all other targets `kind.part`.
    pub fn jumps(&self) -> impl Iterator<Item = ValueId> {
        self.instructions.iter().copied().filter(|&it| {
            match (&self.function[it].kind, self.function.targets(it)) {
                (Kind::Branch, &[target]) => {
                    let name = self.name_of(target);
                    !name.contains('.') || name.starts_with("cleanup")
                }
                (kind, _) => *kind == Kind::Return,
            }
        })
    }

    /// The branches that may be a `break` or a `continue`.
    pub fn breaks(&self) -> impl Iterator<Item = ValueId> {
        const OTHERS: [&str; 6] = ["if.", "cond.", "land.", "lor.", "sw.bb", "sw.default"];
        let is_break = |&it: &ValueId| {
            self.function[it].kind == Kind::Branch
                && self.function.targets(it).iter().any(|&it| !self.is_one_of(it, &OTHERS))
        };
        self.instructions.iter().copied().filter(is_break)
    }

    /// Whether control may go on below it. A `for (;;)` without a `break` has no block for that.
    pub fn may_end(&self) -> bool {
        let (loops, dominators) = (self.flow.loops(), self.flow.dominators());
        self.function.blocks.ids().any(|block| {
            self.is_one_of(block, &["for.end", "while.end", "do.end"])
                && !loops.contains(self.id, block)
                && dominators.dominates(loops.header(self.id), block)
        })
    }

    /// If the loop's test is one `<` of integers, whether that is signed.
    pub fn has_signed_test(&self) -> Option<bool> {
        let header = &self.function.blocks[self.flow.loops().header(self.id)];
        let test = *self.function.operands(*header.instructions.last()?).first()?;
        match self.function[test].kind {
            Kind::ICmp(Predicate::Slt) => Some(true),
            Kind::ICmp(Predicate::Ult) => Some(false),
            _ => None,
        }
    }

    /// Whether nothing in it speaks to another thread, a device or a `longjmp`.
    fn is_plain(&self) -> bool {
        let function = self.function;
        !calls_setjmp(function)
            && self.instructions.iter().all(|&it| match function[it].kind {
                Kind::IndirectBranch | Kind::VaArg | Kind::Unknown => false,
                Kind::Call(_) => !is_volatile(function, it),
                _ => !is_volatile(function, it) && ordering(function, it) == Ordering::NotAtomic,
            })
    }

    fn is_inside(&self, instruction: ValueId) -> bool {
        self.function[instruction].block.is_some_and(|it| self.flow.loops().contains(self.id, it))
    }

    fn runs_in_every_iteration(&self, instruction: ValueId) -> bool {
        let (flow, Some(block)) = (self.flow, self.function[instruction].block) else {
            return false;
        };
        let entries = flow.cfg().predecessors(flow.loops().header(self.id)).iter();
        let mut latches = entries.filter(|&&it| flow.loops().contains(self.id, it));
        latches.all(|&it| flow.dominators().dominates(block, it))
    }

    /// Whether it is part of the first clause of a `for`.
    fn is_before(&self, instruction: ValueId) -> bool {
        let (header, block) = (self.flow.loops().header(self.id), self.function[instruction].block);
        block.is_none_or(|it| !self.flow.dominators().dominates(header, it))
    }

    /// Those of `instructions` that may do some of `conflict` to the memory.
    fn touching(
        &self,
        instructions: &[ValueId],
        path: &AccessPath,
        conflict: ModRef,
    ) -> Vec<ValueId> {
        let function = self.function;
        let is_private = self.is_private(path);
        let touches = |&it: &ValueId| {
            let other = AccessPath::of(function, it);
            let is_apart = other.as_ref().is_some_and(|it| path.is_apart(function, it));
            let access = match function[it].kind {
                Kind::Load(_) => ModRef::READ,
                Kind::Store(_) => ModRef::WRITE,
                Kind::Call(_) if is_private || is_apart && self.accessor(it).is_some() => {
                    return !is_private && !self.points_to.is_self_contained(function, it);
                }
                Kind::Call(_) => {
                    return self.points_to.may_touch(function, it, path.pointer, conflict);
                }
                _ => return false,
            };
            let pointer = function.pointer_operand(it);
            let may_meet = |pointer| match self.ignores_ties {
                true => other.as_ref().is_some_and(|it| path.shares_object(function, it)),
                false => self.points_to.may_meet(function, path.pointer, pointer),
            };
            conflict.contains(access) && !is_apart && pointer.is_none_or(may_meet)
        };
        instructions.iter().copied().filter(touches).collect()
    }

    /// Whether it is a local whose address is never taken.
    fn is_private(&self, path: &AccessPath) -> bool {
        let function = self.function;
        let is_harmless = |user: ValueId| match (&function[user].kind, function.operands(user)) {
            (Kind::Load(_), _) => true,
            (Kind::Store(_), &[value, _]) => value != path.root,
            (_, operands) => {
                !operands.contains(&path.root)
                    || function.intrinsic(user).is_some_and(|it| it.starts_with("lifetime."))
            }
        };
        path.steps.is_empty()
            && matches!(function[path.root].kind, Kind::Alloca { .. })
            && function.instructions().all(is_harmless)
    }

    /// A global, or a part of `*this` or of a reference parameter.
    fn is_always_readable(&self, path: &AccessPath) -> bool {
        let function = self.function;
        if let Some(global) = function.global(path.root) {
            return path.steps.is_empty() && global.linkage != Linkage::ExternWeak;
        }
        let mut values = function.instructions().filter_map(|it| {
            match (&function[it].kind, function.operands(it)) {
                (Kind::Store(_), &[value, address]) if address == path.root => Some(value),
                _ => None,
            }
        });
        let (Some(value), None, 1) = (values.next(), values.next(), path.steps.len()) else {
            return false;
        };
        path.prefixes().all(|it| self.is_private(&it))
            && argument_attributes(function, value)
                .is_some_and(|it| path.bytes.end.unsigned_abs() <= it.dereferenceable)
    }

    /// Whether each way from `start` comes to one of `accesses` within the iteration, and before
    /// `stops` and any call that could make the memory valid or never return.
    fn surely_reaches(&self, start: BlockId, accesses: &[ValueId], stops: &[ValueId]) -> bool {
        let (function, loops) = (self.function, self.flow.loops());
        let is_stop = |&it: &ValueId| {
            stops.contains(&it)
                || function.call(it).is_some() && !self.points_to.is_self_contained(function, it)
        };
        let (mut pending, mut seen) = (vec![start], FxHashSet::from_iter([start]));
        while let Some(block) = pending.pop() {
            let mut instructions = function.blocks[block].instructions.iter();
            match instructions.find(|it| accesses.contains(it) || is_stop(it)) {
                Some(first) if accesses.contains(first) => continue,
                Some(_) => return false,
                None => {}
            }
            for &next in function.successors(block) {
                if next == loops.header(self.id) || !loops.contains(self.id, next) {
                    return false;
                }
                if seen.insert(next) {
                    pending.push(next);
                }
            }
        }
        true
    }

    /// That with which a `for` or a `while` starts.
    pub fn test(&self) -> Option<Test> {
        let function = self.function;
        let header = self.flow.loops().header(self.id);
        if !self.is_one_of(header, &["for.cond", "while.cond"]) {
            return None;
        }
        let has_effect = |&it: &ValueId| match function[it].kind {
            Kind::Store(_) => true,
            Kind::Call(_) => {
                self.accessor(it).is_none() && function.intrinsic(it) != Some("expect")
            }
            _ => false,
        };
        let (mut pending, mut seen, mut body) = (vec![header], FxHashSet::default(), None);
        let mut is_pure = true;
        while let Some(block) = pending.pop() {
            is_pure &= !function.blocks[block].instructions.iter().any(has_effect);
            for &next in function.successors(block) {
                if self.is_one_of(next, &["land.", "lor.", "cond."]) {
                    pending.extend(Some(next).filter(|&it| seen.insert(it)));
                } else if self.is_one_of(next, &["for.body", "while.body"]) {
                    body = Some(next);
                } else if self.flow.loops().contains(self.id, next) {
                    return None;
                }
            }
        }
        Some(Test { body: body?, is_pure })
    }

    fn is_one_of(&self, block: BlockId, kinds: &[&str]) -> bool {
        kinds.iter().any(|kind| self.name_of(block).starts_with(kind))
    }

    fn name_of(&self, block: BlockId) -> &str {
        self.function.blocks[block].name.text().unwrap_or_default()
    }
}
