//! What a user can write to be rid of a load, in the language of the compile unit.
//!
//! A remedy is offered only if it can be written there, and if nothing in the file contradicts it.

use ir_grammar::{GlobalId, GlobalKind, Kind, MemoryEffects, Type, ValueId};
use memssa_analysis::explain::{Certainty, Explainer, Promise};
use memssa_analysis::internal::{Cure, Hold, InLoop, Reach, Reason, Types};

use super::{Explanation, Related, SourceEdit};
use crate::base::debug_info::Language;
use crate::base::function::FunctionView;
use crate::base::names::{Declared, Role, RootKind, SourceName, global_name};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Remedy {
    pub(crate) change: Change,
    /// The loads that would go.
    pub(crate) removes: Vec<ValueId>,
    /// How many more would lose their writers, and stay behind a branch or a call.
    pub(crate) guarded: usize,
    /// Whether `removes` was found by trying the change on the IR.
    pub(crate) is_tested: bool,
    /// If the compiler has tried it too: the edits that it was given.
    pub(crate) recompiled: Option<Vec<SourceEdit>>,
}

/// What a remedy was tried on. The better proof is the greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Test {
    Ir,
    Compiler,
}

impl Test {
    /// As JSON names it.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Ir => "ir",
            Self::Compiler => "compiler",
        }
    }
}

impl Remedy {
    pub(crate) fn test(&self) -> Option<Test> {
        let test = if self.recompiled.is_some() { Test::Compiler } else { Test::Ir };
        self.is_tested.then_some(test)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Change {
    Restrict {
        parameter: String,
    },
    /// `__restrict` on a method, for `this`.
    RestrictThis {
        method: String,
    },
    /// Where clang would refuse or drop `restrict`: the pointers as parameters of their own.
    RestrictParameters,
    /// Rust gives `noalias` only to a parameter.
    InnerFunction {
        reference: String,
    },
    /// Without an expression where ours could not be typed, though the user has written one.
    CopyToLocal {
        expression: Option<String>,
        is_proved: bool,
    },
    /// For a load that only its guard holds.
    LoadEarly {
        expression: Option<String>,
    },
    /// For a value that the loop updates.
    KeepInLocal {
        expression: Option<String>,
    },
    /// The buffer and length of a container, as locals or as a slice.
    Borrow {
        container: String,
    },
    RangeFor {
        container: String,
    },
    /// Instead of pushing one element at a time.
    Extend {
        container: String,
    },
    StaticConst {
        variable: String,
    },
    Pure {
        callees: Vec<GlobalId>,
    },
    Flag(Flag),
    /// For IR that has no source.
    Attributes(Vec<Promise>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Flag {
    NoMathErrno,
    StrictVtablePointers,
    StructPathTbaa,
}

impl Flag {
    pub(crate) fn arguments(self) -> &'static [&'static str] {
        match self {
            Self::NoMathErrno => &["-fno-math-errno"],
            Self::StrictVtablePointers => &["-fstrict-vtable-pointers"],
            Self::StructPathTbaa => &["-Xclang", "-new-struct-path-tbaa"],
        }
    }
}

impl Change {
    /// As JSON names it.
    pub(crate) fn kind(&self) -> &'static str {
        match self {
            Self::Restrict { .. } | Self::RestrictThis { .. } => "restrict",
            Self::RestrictParameters | Self::InnerFunction { .. } => "parameters",
            Self::CopyToLocal { .. }
            | Self::LoadEarly { .. }
            | Self::KeepInLocal { .. }
            | Self::Borrow { .. } => "local",
            Self::RangeFor { .. } | Self::Extend { .. } => "iterate",
            Self::StaticConst { .. } => "const",
            Self::Pure { .. } | Self::Attributes(_) => "attribute",
            Self::Flag(_) => "flag",
        }
    }
}

/// The tested ones first.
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
    if adviser.is_users_code() && !adviser.obstacles().any(|it| it.account.reason.orders()) {
        let (load, name) = (explanation.instruction, &explanation.name.clone().unwrap_or_default());
        let (changes, removes) = match &explanation.in_loop {
            _ if !matches!(function.ir()[load].kind, Kind::Load(_)) => return remedies,
            Some(in_loop) => {
                let is_shared =
                    in_loop.hold == Hold::Updated && in_loop.is_read_by_callee(explainer, load);
                (adviser.rewrites(in_loop, name, is_shared), in_loop.copies(explainer, load))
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
    remedies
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

    /// Changes to the loop itself. `is_shared`: one of its callees reads the memory.
    fn rewrites(&self, in_loop: &InLoop, name: &SourceName, is_shared: bool) -> Vec<Change> {
        let reasons = || self.obstacles().map(|it| &it.account.reason);
        let container = name
            .container
            .as_ref()
            .filter(|_| matches!(name.role, Role::Data | Role::Length | Role::Capacity));
        let mut changes = Vec::new();
        match (in_loop.hold, container) {
            (Hold::Varies(_) | Hold::Unknown, _) => {}
            (Hold::Free, _) => {
                let expression = self.expression(name).filter(|_| self.holds_for_llvm(in_loop));
                changes.extend(
                    expression
                        .map(|expression| Change::CopyToLocal { expression, is_proved: true }),
                );
            }
            _ if matches!(name.role, Role::VtablePointer | Role::VtableSlot) => {
                let is_called = reasons().all(|it| !it.is_real()) && self.language == Language::Cxx;
                changes.extend(is_called.then_some(Change::Flag(Flag::StrictVtablePointers)));
            }
            (Hold::Updated, _)
                if self.language == Language::Rust && self.obstacles().any(|it| self.grows(it)) =>
            {
                let variable =
                    name.root.as_ref().filter(|it| it.kind == RootKind::Local).map(|it| &it.name);
                let container = name.container.as_ref().map(|it| &it.expression).or(variable);
                changes.extend(container.cloned().map(|container| Change::Extend { container }));
            }
            (Hold::Updated, Some(_)) => {}
            (Hold::Updated, None) => {
                let is_plain = |it: &Related| {
                    it.account.reason == Reason::Overwrites(Certainty::Must)
                        && matches!(self.function.ir()[it.instruction].kind, Kind::Store(_))
                };
                let mut updates = self.obstacles().filter(|it| it.account.reason.is_real());
                let expression =
                    self.expression(name).filter(|_| !is_shared && updates.all(is_plain));
                changes.extend(expression.map(|expression| Change::KeepInLocal { expression }));
            }
            (Hold::Blocked | Hold::Follows(_) | Hold::Guarded(_), Some(container))
                if name.role != Role::Capacity =>
            {
                let container = || container.expression.clone();
                changes.extend(
                    self.is_loops_bound(in_loop, name)
                        .then(|| Change::RangeFor { container: container() }),
                );
                changes.push(Change::Borrow { container: container() });
            }
            (Hold::Blocked | Hold::Follows(_) | Hold::Guarded(_), _) => {
                let is_guarded = matches!(in_loop.hold, Hold::Guarded(_));
                changes.extend(self.expression(name).map(|expression| match is_guarded {
                    true => Change::LoadEarly { expression },
                    false => Change::CopyToLocal { expression, is_proved: false },
                }));
                let is_array = |it: &Reason| {
                    matches!(it, Reason::Indices { types: Types::NoStructPath(_), .. })
                };
                let are_arrays =
                    self.is_c_family() && reasons().next().is_some() && reasons().all(is_array);
                changes.extend(are_arrays.then_some(Change::Flag(Flag::StructPathTbaa)));
            }
        }
        changes
    }

    /// `None` if the user could not write the load elsewhere, as with a library's inner field.
    fn expression(&self, name: &SourceName) -> Option<Option<String>> {
        let frames = self.function.frames(self.explanation.instruction);
        let is_written_by_user = frames.0.first().is_some_and(|it| !it.is_in_library());
        (name.is_typeable || is_written_by_user)
            .then(|| name.is_typeable.then(|| name.expression.clone()))
    }

    /// Whether LLVM sees a writer in the loop. If not, LICM will hoist the load unaided.
    fn holds_for_llvm(&self, in_loop: &InLoop) -> bool {
        let function = self.function;
        let answer = function.defining_access(self.explanation.access);
        answer.is_some_and(|it| {
            function.flow().loops().contains(in_loop.id, function.ssa().block(it))
        })
    }

    fn grows(&self, writer: &Related) -> bool {
        let ir = self.function.ir();
        let callee = ir.callee(writer.instruction).and_then(|it| ir.global(it));
        callee.is_some_and(|it| global_name(&it.name).ends_with("::grow_one"))
    }

    /// Whether a C++ loop's own line asks for the container's size.
    fn is_loops_bound(&self, in_loop: &InLoop, name: &SourceName) -> bool {
        let function = self.function;
        let start = function.loop_source(function.flow().loops().header(in_loop.id));
        let own = function.own_frame(self.explanation.instruction);
        self.language == Language::Cxx
            && name.container.as_ref().is_some_and(|it| it.type_name != "std::string")
            && start
                .zip(own)
                .is_some_and(|(start, own)| (start.line, start.file) == (own.line, own.file))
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
