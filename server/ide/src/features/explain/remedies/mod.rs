//! What a user can write to be rid of a load, in the language of the compile unit.
//!
//! A remedy is offered only if it can be written there, and if nothing in the file contradicts it.

mod change;
mod rewrites;

use ir_grammar::{GlobalId, GlobalKind, Kind, MemoryEffects, Type, ValueId};
use memssa_analysis::explain::{Explainer, Promise};
use memssa_analysis::internal::{Cure, Hold, Reach, Reason};

pub(crate) use self::change::{Change, Flag, Local, Remedy, Test};
use super::{Explanation, Related};
use crate::base::debug_info::Language;
use crate::base::function::FunctionView;
use crate::base::names::{Declared, RootKind, SourceName};

/// The best first.
pub(super) fn suggest(
    function: &FunctionView<'_>,
    explainer: &mut Explainer<'_>,
    explanation: &Explanation,
) -> Vec<Remedy> {
    let adviser = Adviser { function, explanation, language: function.language() };
    let cures = explanation.cures.iter();
    let mut remedies = Vec::from_iter(cures.filter_map(|cure| adviser.in_source(cure)));
    // A flag changes no code, and promises the least.
    remedies.sort_by_key(|it| !matches!(it.change, Change::Flag(_)));
    remedies.dedup_by(|next, kept| {
        [next, kept].iter().all(|it| matches!(it.change, Change::InnerFunction { .. }))
    });
    let alternatives = split_off_alternatives(&mut remedies);
    if adviser.is_users_code() && !adviser.obstacles().any(|it| it.account.reason.orders()) {
        let (load, name) = (explanation.instruction, &explanation.name.clone().unwrap_or_default());
        let (changes, removes) = match &explanation.in_loop {
            _ if !matches!(function.ir()[load].kind, Kind::Load(_)) => {
                return [remedies, alternatives].concat();
            }
            Some(in_loop) => {
                (adviser.rewrites(explainer, in_loop), in_loop.copies(explainer, load))
            }
            None => (Vec::from_iter(adviser.static_const(name)), vec![load]),
        };
        let restricts = (remedies.is_empty() && adviser.needs_parameters())
            .then_some(Change::RestrictParameters);
        let untested = |change| Remedy {
            change,
            removes: removes.clone(),
            guarded: 0,
            is_tested: false,
            recompiled: None,
        };
        remedies.extend(changes.into_iter().chain(restricts).map(untested));
    }
    remedies.extend(explanation.cures.iter().find_map(|cure| adviser.read_only(cure)));
    [remedies, alternatives].concat()
}

/// Those that are of the first one's kind and gain no more, such as `restrict` on the other
/// pointer. A short answer has better use for their room.
fn split_off_alternatives(remedies: &mut Vec<Remedy>) -> Vec<Remedy> {
    let Some(first) = remedies.first().cloned() else { return Vec::new() };
    let is_alternative = |other: &mut Remedy| {
        other.change.kind() == first.change.kind()
            && other.removes.iter().all(|load| first.removes.contains(load))
    };
    remedies.extract_if(1.., is_alternative).collect()
}

struct Adviser<'a> {
    function: &'a FunctionView<'a>,
    explanation: &'a Explanation,
    language: Language,
}

impl Adviser<'_> {
    fn is_c_family(&self) -> bool {
        matches!(self.language, Language::C | Language::Cxx | Language::Cuda)
    }

    fn has_source(&self) -> bool {
        !matches!(self.language, Language::Unknown | Language::Other)
    }

    fn is_users_code(&self) -> bool {
        let frame = self.function.own_frame(self.explanation.instruction);
        // Code that was merged from several lines has no place of its own.
        self.has_source()
            && frame
                .or_else(|| self.function.definition_source())
                .is_some_and(|it| !it.is_in_library())
    }

    /// The writers that stand in the way.
    fn obstacles(&self) -> impl Iterator<Item = &Related> + Clone {
        let is_in_loop = self.explanation.in_loop.is_some();
        self.explanation.writers.iter().filter(move |it| it.is_blocker || !is_in_loop)
    }

    /// A cure, as the source would say it.
    fn in_source(&self, cure: &Cure) -> Option<Remedy> {
        let goes = cure.removes.contains(&self.explanation.instruction);
        let change = match cure.promises[..] {
            _ if !goes && (self.has_source() || self.explanation.in_loop.is_some()) => return None,
            _ if !self.has_source() => Change::Attributes(cure.promises.clone()),
            [Promise::NoAlias { argument }] => self.restrict(argument)?,
            _ => self.about_callees(&cure.promises)?,
        };
        Some(Remedy {
            change,
            removes: cure.removes.clone(),
            guarded: cure.guarded.len(),
            is_tested: true,
            recompiled: None,
        })
    }

    fn restrict(&self, argument: usize) -> Option<Change> {
        let declaration = self.function.declaration().filter(|it| !it.source.is_in_library())?;
        let parameter = declaration.parameters.get(argument)?.as_ref()?;
        let root = &parameter.root;
        match self.language {
            Language::Rust => (root.declared != Declared::SharedBorrow
                && root.declared != Declared::Aggregate)
                .then(|| Change::InnerFunction { reference: root.name.clone() }),
            _ if !parameter.takes_restrict => None,
            _ if root.kind == RootKind::This => {
                Some(Change::RestrictThis { method: declaration.name })
            }
            _ => Some(Change::Restrict { parameter: root.name.clone() }),
        }
    }

    /// `pure` promises more than any narrower `memory(...)`, and is senseless without a result.
    fn about_callees(&self, promises: &[Promise]) -> Option<Change> {
        let ir = self.function.ir();
        let effects = promises.iter().map(|promise| match *promise {
            Promise::Memory { callee, effects } => Some((callee, effects)),
            _ => None,
        });
        let effects: Vec<(GlobalId, MemoryEffects)> =
            effects.collect::<Option<_>>().filter(|_| self.is_c_family())?;
        let is_errno = |it: &Related| it.account.reason == Reason::Errno;
        if effects.iter().all(|it| it.1 == MemoryEffects::NONE) && self.obstacles().any(is_errno) {
            return Some(Change::Flag(Flag::NoMathErrno));
        }
        let is_users_function = |&(callee, _): &(GlobalId, MemoryEffects)| {
            let global = &ir.globals[callee];
            let has_result = matches!(&global.kind, GlobalKind::Function(it) if it.signature.result != Type::Void);
            has_result && !self.function.is_library_function(&global.name)
        };
        effects
            .iter()
            .all(is_users_function)
            .then(|| Change::Pure { callees: effects.iter().map(|it| it.0).collect() })
    }

    /// GVN, unlike MemorySSA, minds that a local escapes only with the call itself. So `readonly`
    /// is enough for it, where the hint needs `captures(none)` too.
    fn read_only(&self, cure: &Cure) -> Option<Remedy> {
        let [Promise::CapturesNone { callee, parameter }, promise] = cure.promises[..] else {
            return None;
        };
        let mut doubts = self.obstacles().filter(|it| !it.account.reason.is_real());
        let call = doubts.next().filter(|_| doubts.next().is_none())?.instruction;
        let (ir, loops) = (self.function.ir(), self.function.flow().loops());
        let is_own_capture = matches!(&self.obstacles().find(|it| it.instruction == call)?.account.reason,
            Reason::UnknownCode { reach: Reach::Escaped { by, .. }, .. } if *by == call);
        let is_only_call =
            ir.instructions().filter(|&it| ir.callee(it) == ir.callee(call)).count() == 1;
        (promise == Promise::ReadOnly { callee, parameter }
            && is_own_capture
            && is_only_call
            && loops.innermost(ir[call].block?).is_none()
            && !cure.removes.is_empty())
        .then(|| Remedy {
            change: Change::Attributes(vec![promise]),
            removes: cure.removes.clone(),
            guarded: 0,
            is_tested: true,
            recompiled: None,
        })
    }

    /// For a local that is only ever given a constant, and then passed to a call.
    fn static_const(&self, name: &SourceName) -> Option<Change> {
        let ir = self.function.ir();
        let (real, doubts): (Vec<&Related>, Vec<_>) =
            self.obstacles().partition(|it| it.account.reason.is_real());
        let [store] = real[..] else { return None };
        let &[value, pointer] = ir.operands(store.instruction) else { return None };
        let is_call = |it: &&Related| matches!(it.account.reason, Reason::UnknownCode { .. });
        (self.is_c_family()
            && name.indirections == 0
            && name.is_typeable
            && matches!((&ir[store.instruction].kind, &ir[pointer].kind), (Kind::Store(_), Kind::Alloca { allocated, .. }) if *allocated == ir[value].ty)
            && ir.is_constant(value)
            && !doubts.is_empty()
            && doubts.iter().all(is_call))
        .then(|| Change::StaticConst { variable: name.expression.clone() })
    }

    /// Whether only stores through other pointers block a load through a pointer that is a
    /// member, where `restrict` has no effect.
    fn needs_parameters(&self) -> bool {
        let ir = self.function.ir();
        let is_member = |origin: ValueId| match ir[origin].kind {
            Kind::Argument(argument) => self.restrict(argument as usize).is_none(),
            _ => matches!(ir[origin].kind, Kind::Load(_)),
        };
        let is_member_pair = |writer: &Related| match &writer.account.reason {
            Reason::Pointers { written, read, .. } => {
                matches!((&written[..], &read[..]), (&[_], &[read]) if is_member(read))
            }
            _ => false,
        };
        let is_reloaded = match &self.explanation.in_loop {
            Some(in_loop) => in_loop.hold == Hold::Blocked,
            None => self.explanation.cures.iter().any(|it| !it.removes.is_empty()),
        };
        self.is_c_family()
            && is_reloaded
            && self.obstacles().next().is_some()
            && self.obstacles().all(is_member_pair)
    }
}
