//! What one body does itself, with its calls left open.

use ir_grammar::{
    Arena, BlockId, CallForm, CaptureComponents, Function, FunctionFlags, GlobalKind, Kind,
    MetadataId, ModRef, ParameterFlags, ValueId,
};
use rustc_hash::FxHashMap;

use super::types::{FinishedTypes, Types};
use super::{Base, Callee, Ending, Touch, TouchKind, declared_touches};
use crate::alias::{
    AliasAnalysis, ArgumentEscape, Beyond, LentArgument, Location, Offsets, Options,
};
use crate::cfg::Flow;
use crate::semantics::{Class, argument_attributes, calls_setjmp, jobs};

/// Two sketches are equal if no caller can tell their bodies apart.
#[derive(PartialEq)]
pub struct Sketch {
    pub(super) actions: Vec<Action>,
    /// What becomes of each parameter.
    pub(super) parameters: Vec<PointerUses>,
    /// The `byval` parameters. The call reads what it copies, and the body sees only the copy.
    pub(super) copied: Vec<usize>,
    pub(super) returned: Pointer,
    pub(super) types: FinishedTypes,
}

/// An instruction that may touch memory, or any call. An editor keeps thousands, so its lists have
/// no spare room.
pub(super) struct Action {
    pub(super) instruction: ValueId,
    /// What it does by its own text. A [`Base::Parameter`] is a position among `operands`.
    pub(super) touches: Box<[Touch]>,
    pub(super) operands: Box<[Pointer]>,
    pub(super) callee: Option<Callee>,
    pub(super) loans: Box<[LentArgument]>,
    /// How this function may end after the action has returned, and after it has unwound.
    pub(super) endings: [Ending; 2],
    /// What becomes of a call's result.
    pub(super) result: PointerUses,
    pub(super) is_allocation: bool,
}

/// An edit elsewhere in the body renumbers the instruction, which is nothing to a caller.
impl PartialEq for Action {
    fn eq(&self, other: &Self) -> bool {
        let Self {
            instruction: _,
            touches,
            operands,
            callee,
            loans,
            endings,
            result,
            is_allocation,
        } = self;
        (touches, operands, callee) == (&other.touches, &other.operands, &other.callee)
            && (loans, endings, result, is_allocation)
                == (&other.loans, &other.endings, &other.result, &other.is_allocation)
    }
}

/// Where a pointer may point. The function's own stack is left out.
pub(super) type Pointer = Box<[(Root, Offsets)]>;

#[derive(Clone, PartialEq)]
pub(super) enum Root {
    Known(Base),
    /// The result of the action at this position.
    Result(usize),
}

/// Where a pointer goes.
#[derive(Clone, PartialEq)]
pub(super) struct PointerUses {
    /// Apart from the calls in `passed`.
    pub(super) escape: ArgumentEscape,
    /// The position of an action and of its operand, and what the attributes let that call keep.
    pub(super) passed: Vec<(usize, usize, CaptureComponents)>,
}

impl PointerUses {
    const NOWHERE: Self = Self { escape: ArgumentEscape::HARMLESS, passed: Vec::new() };
}

impl ArgumentEscape {
    pub(super) fn keep(&mut self, kept: CaptureComponents, ending: Ending) {
        self.kept_on_unwinding |= kept;
        if ending == Ending::Returning {
            self.kept |= kept;
        }
    }
}

impl Sketch {
    /// The function must be valid IR. `None` if its body proves nothing: one without a `ret` may be
    /// a stand-in, `naked` assembly uses its arguments unseen, and a coroutine's body runs at other
    /// times than its call.
    pub fn of(function: &Function, flow: &Flow) -> Option<Self> {
        // A `longjmp` leads back to a `setjmp` from anywhere.
        let abrupt = if calls_setjmp(function) { Ending::Returning } else { Ending::Unwinding };
        let endings = endings(function, flow, abrupt)?;
        let flags = function.prototype.attributes.flags;
        let is_unread = |it| Class::of(function, it) == Class::Unknown;
        if flags.intersects(FunctionFlags::PRESPLITCOROUTINE | FunctionFlags::NAKED)
            || function.instructions().any(is_unread)
        {
            return None;
        }
        let is_action =
            |&it: &ValueId| !matches!(Class::of(function, it), Class::Scalar | Class::Inert);
        let blocks = flow.dominators().reverse_postorder().iter();
        let instructions = blocks.flat_map(|&block| &function.blocks[block].instructions).copied();
        let instructions = Vec::from_iter(instructions.filter(is_action));
        let mut types = Types::default();
        let mut sketcher = Sketcher {
            function,
            alias: AliasAnalysis::new(function, flow, Options::OURS),
            beyond: Beyond::default(),
            endings,
            abrupt,
            positions: instructions.iter().copied().zip(0..).collect(),
            tags: types.import_tags_of(function),
        };
        let actions = instructions.iter().map(|&it| sketcher.action(it)).collect();
        let parameters = function.arguments.iter().map(|&it| sketcher.pointer_uses(it)).collect();
        let returns = function.instructions().filter(|&it| function[it].kind == Kind::Return);
        let results = returns.flat_map(|it| function.operands(it));
        let returned = results.flat_map(|&result| sketcher.result(result)).collect();
        let copied =
            (0..function.arguments.len()).filter(|&it| is_copy(function, function.arguments[it]));
        Some(Self {
            actions,
            parameters,
            copied: copied.collect(),
            returned,
            types: types.finish(),
        })
    }

    /// Each with whether the function may still return, and is not on its way to a panic.
    pub(super) fn callees(&self) -> impl Iterator<Item = (&Callee, bool)> {
        let actions = self.actions.iter();
        actions
            .filter_map(|it| Some((it.callee.as_ref()?, it.endings.contains(&Ending::Returning))))
    }
}

fn is_copy(function: &Function, value: ValueId) -> bool {
    argument_attributes(function, value).is_some_and(|it| it.flags.contains(ParameterFlags::BYVAL))
}

/// How the function may end after each block. `None` if it cannot return.
fn endings(function: &Function, flow: &Flow, abrupt: Ending) -> Option<Arena<BlockId, Ending>> {
    let returns = function.instructions().filter(|&it| function[it].kind == Kind::Return);
    let mut pending = Vec::from_iter(returns.filter_map(|it| function[it].block));
    pending.first()?;
    let mut endings = Arena::filled(function.blocks.len(), abrupt);
    while let Some(block) = pending.pop() {
        if std::mem::replace(&mut endings[block], Ending::Returning) != Ending::Returning {
            pending.extend(flow.cfg().predecessors(block));
        }
    }
    Some(endings)
}

struct Sketcher<'a> {
    function: &'a Function,
    alias: AliasAnalysis<'a>,
    beyond: Beyond<'a>,
    endings: Arena<BlockId, Ending>,
    /// How the function ends once a call has not returned.
    abrupt: Ending,
    /// The position of each action.
    positions: FxHashMap<ValueId, usize>,
    tags: FxHashMap<MetadataId, MetadataId>,
}

impl Sketcher<'_> {
    fn action(&mut self, instruction: ValueId) -> Action {
        let function = self.function;
        let call = function.call(instruction);
        let (mut touches, operands) = match call {
            Some(_) => {
                let count = function.operands(instruction).len() - 1;
                (declared_touches(function, instruction), &function.operands(instruction)[..count])
            }
            None => (self.own_touches(instruction), function.operands(instruction)),
        };
        touches
            .iter_mut()
            .for_each(|it| it.tag = it.tag.and_then(|tag| self.tags.get(&tag).copied()));
        let callee = Callee::of(function, instruction);
        let is_needed = |position| {
            callee.is_some() || touches.iter().any(|it| it.base == Base::Parameter(position))
        };
        let operands = operands.iter().enumerate().map(|(position, &operand)| {
            let is_pointer = function[operand].ty.is_pointer() && is_needed(position);
            if is_pointer { self.pointer(operand) } else { Pointer::default() }
        });
        let operands = operands.collect();
        let endings = match (call.map(|call| call.form), function.targets(instruction)) {
            (Some(CallForm::Invoke), &[normal, pad]) => [self.endings[normal], self.endings[pad]],
            _ => [self.ending(instruction), self.abrupt],
        };
        let result =
            if callee.is_some() { self.pointer_uses(instruction) } else { PointerUses::NOWHERE };
        let is_allocation = self.alias.is_local_object(instruction);
        let loans = if callee.is_some() { self.alias.loans(instruction) } else { Vec::new() };
        let (touches, loans) = (touches.into(), loans.into());
        Action { instruction, touches, operands, callee, loans, endings, result, is_allocation }
    }

    fn own_touches(&self, instruction: ValueId) -> Vec<Touch> {
        let function = self.function;
        let (access, elsewhere) = match Class::of(function, instruction) {
            _ if jobs::synchronises(function, instruction) => {
                (ModRef::all(), Some(TouchKind::Synchronise))
            }
            Class::Load(_) => (ModRef::READ, None),
            Class::Store(_) => (ModRef::WRITE, None),
            Class::Update(_) => (ModRef::all(), None),
            Class::Scalar | Class::Inert | Class::CatchSwitch => (ModRef::empty(), None),
            Class::VaArg | Class::Fence | Class::Catch | Class::Call(_) | Class::Unknown => {
                (ModRef::all(), Some(TouchKind::Unknown))
            }
        };
        let is_load = matches!(function[instruction].kind, Kind::Load(_));
        let mut touches = Vec::new();
        if let Some(location) = Location::of(function, instruction) {
            let position = usize::from(matches!(function[instruction].kind, Kind::Store(_)));
            let (bytes, tag) = (Offsets::of(&location), location.type_tag());
            let own = |access| Touch {
                bytes,
                tag,
                ..Touch::anywhere(access, TouchKind::Access, Base::Parameter(position))
            };
            touches.extend(if is_load { ModRef::READ } else { access }.iter().map(own));
        }
        let others = elsewhere.into_iter().flat_map(|act| access.iter().map(move |it| (it, act)));
        touches.extend(others.map(|(access, act)| Touch::anywhere(access, act, Base::Elsewhere)));
        touches
    }

    fn ending(&self, instruction: ValueId) -> Ending {
        self.function[instruction].block.map_or(Ending::Returning, |block| self.endings[block])
    }

    fn result(&mut self, value: ValueId) -> Pointer {
        match self.function[value].ty.is_pointer() {
            true => self.pointer(value),
            false => Box::new([(Root::Known(Base::Elsewhere), Offsets::ANY)]),
        }
    }

    fn pointer(&mut self, pointer: ValueId) -> Pointer {
        match self.beyond.origins(&mut self.alias, pointer) {
            Some(origins) => origins
                .list
                .iter()
                .filter_map(|it| Some((self.root(it.root)?, it.offsets)))
                .collect(),
            None => {
                let arguments =
                    self.function.arguments.iter().filter(|&&it| self.function[it].ty.is_pointer());
                let roots =
                    arguments.filter_map(|&it| self.root(it)).chain([Root::Known(Base::Elsewhere)]);
                roots.map(|root| (root, Offsets::ANY)).collect()
            }
        }
    }

    /// `None` for memory that no caller can see.
    fn root(&self, value: ValueId) -> Option<Root> {
        let function = self.function;
        Some(Root::Known(match function[value].kind {
            Kind::Alloca { .. } => return None,
            Kind::Null if self.alias.is_null(value) => return None,
            Kind::Argument(_) if is_copy(function, value) => return None,
            Kind::Argument(position) => Base::Parameter(position as usize),
            Kind::Global(global)
                if let global = &function.globals[global]
                    && matches!(global.kind, GlobalKind::Variable(_) | GlobalKind::Function(_)) =>
            {
                Base::Global(global.name.clone())
            }
            Kind::Call(_) if let Some(&position) = self.positions.get(&value) => {
                return Some(Root::Result(position));
            }
            _ => Base::Elsewhere,
        }))
    }

    fn pointer_uses(&self, source: ValueId) -> PointerUses {
        let (function, mut pointer_uses) = (self.function, PointerUses::NOWHERE);
        let is_traced = function[source].ty.is_pointer() || function.call(source).is_some();
        let is_complete = !is_traced
            || self.alias.trace_uses(source, |user, operand, kept| {
                let kept = kept & CaptureComponents::PROVENANCE;
                pointer_uses.escape.is_returned |= function[user].kind == Kind::Return;
                match self.positions.get(&user).filter(|_| function.call(user).is_some()) {
                    _ if kept.is_empty() => {}
                    Some(&action) => pointer_uses.passed.push((action, operand, kept)),
                    None => pointer_uses.escape.keep(kept, self.ending(user)),
                }
                false
            });
        if !is_complete {
            pointer_uses.escape.keep(CaptureComponents::PROVENANCE, Ending::Returning);
            pointer_uses.escape.is_returned = true;
        }
        pointer_uses
    }
}
