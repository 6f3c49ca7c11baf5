//! Why a Def is a writer: the facts that an explanation puts into words.

use ir_grammar::{AttachmentKind, Function, Kind, ModRef, ParameterFlags, ValueId};

use super::{Certainty, Dependence, Explainer};
use crate::alias::{Iterations, Limit, Location, Rule};
use crate::semantics::{base_and_offset, jobs, tbaa};
use crate::summaries::{Base, Opacity, Site, Touch, TouchKind};

/// The places inside callees that are listed for one call.
const MOST_SITES: usize = 32;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reason {
    Allocates,
    StartsLifetime,
    EndsLifetime,
    /// It is sure to write all of the memory, or some.
    Overwrites(Certainty),
    /// It aims at the memory, but only on some paths, if a comparison succeeds, or with a size that
    /// is not known.
    Sometimes,
    /// The two pointers may point into one object. Each is given by its origins, if those are known.
    Pointers {
        written: Vec<ValueId>,
        read: Vec<ValueId>,
        types: Types,
    },
    /// Both point into `object`, at indices that may be equal.
    Indices {
        object: ValueId,
        written: Option<ValueId>,
        read: Option<ValueId>,
        types: Types,
    },
    /// The callee's body has a store to this very memory.
    CalleeWrites,
    /// It stores by the same access path, through a pointer that was loaded again.
    SameField,
    /// It calls a function of the C library that leaves its output there.
    LibraryWrites,
    /// The memory is where the call puts its result.
    Returns,
    Frees,
    /// The callee's body has stores that could not be kept apart from the memory.
    CalleeMayWrite,
    /// Code that we do not see may write it. That is the callee itself if it has an opacity, and
    /// otherwise something that the callee calls.
    UnknownCode {
        opacity: Option<Opacity>,
        reach: Reach,
    },
    Errno,
    /// Other threads' writes may become visible.
    Synchronises,
    /// Nothing says that the call does not wait for another thread.
    MaySynchronise,
    Volatile,
    /// It counts as a write to all memory.
    Fence,
    RestoresStack,
    ReturnsTwice,
    Unreadable,
    /// The access in question is a call, which may touch what a plain write does in this way.
    Touched(Option<Reach>),
    Limit(Limit),
}

/// How a callee gets at the memory.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reach {
    /// Others may hold pointers into any of these origins.
    Shared(Vec<ValueId>),
    Escaped {
        object: ValueId,
        by: ValueId,
    },
    Argument(ValueId),
}

/// Why TBAA does not keep two accesses apart.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Types {
    Untagged,
    UntaggedWrite,
    UntaggedRead,
    /// A character type may alias any other.
    CharacterWrite,
    CharacterRead,
    Same(String),
    /// The read's tag names its struct, and the write's names only the same scalar type.
    NoStructPath(String),
    Related {
        written: String,
        read: String,
    },
}

/// A reason, with the instructions inside callees that it is about.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Derivation {
    pub reason: Reason,
    /// The most telling first.
    pub via: Vec<Site>,
}

impl Derivation {
    /// Why `dependence`, between these two instructions, holds.
    pub fn of(
        explainer: &mut Explainer<'_>,
        dependence: &Dependence,
        writer: ValueId,
        reader: ValueId,
    ) -> Self {
        let mut via = Vec::new();
        let reason = explainer.reason(dependence, writer, reader, &mut via);
        Self { reason, via }
    }
}

impl Reason {
    /// Whether the program really writes the memory there, if only on some paths.
    pub fn is_real(&self) -> bool {
        matches!(
            self,
            Self::Allocates
                | Self::StartsLifetime
                | Self::EndsLifetime
                | Self::Overwrites(_)
                | Self::Sometimes
                | Self::CalleeWrites
                | Self::SameField
                | Self::LibraryWrites
                | Self::Returns
                | Self::Frees
        )
    }

    /// Whether the access has to stay behind it, wherever the two point.
    pub fn orders(&self) -> bool {
        matches!(self, Self::Synchronises | Self::Volatile | Self::Fence | Self::ReturnsTwice)
    }
}

impl Explainer<'_> {
    fn reason(
        &mut self,
        dependence: &Dependence,
        writer: ValueId,
        reader: ValueId,
        via: &mut Vec<Site>,
    ) -> Reason {
        let function = self.function;
        let read = Location::of(function, reader);
        let is_call = function.call(writer).is_some();
        let by_callee =
            read.filter(|_| is_call).and_then(|read| self.callee_reason(writer, reader, read, via));
        match (dependence.certainty, dependence.rule, function.intrinsic(writer)) {
            (_, Rule::FreshAllocation, _) => Reason::Allocates,
            (Certainty::Must | Certainty::Partial, _, Some("lifetime.start")) => {
                Reason::StartsLifetime
            }
            (Certainty::Must | Certainty::Partial, _, Some("lifetime.end")) => Reason::EndsLifetime,
            (certainty @ (Certainty::Must | Certainty::Partial), ..) => {
                Reason::Overwrites(certainty)
            }
            (_, Rule::Volatile | Rule::VolatileState, _) => Reason::Volatile,
            (_, Rule::StackRestore, _) => Reason::RestoresStack,
            (_, Rule::ReturnsTwice, _) => Reason::ReturnsTwice,
            (_, Rule::Unreadable, _) => Reason::Unreadable,
            _ if jobs::synchronises(function, writer) => Reason::Synchronises,
            (_, Rule::AtomicOrdering, _) if !is_call => Reason::Synchronises,
            (_, Rule::Fence, _) => Reason::Fence,
            _ if read.is_some_and(|it| self.returns_into(writer, it)) => Reason::Returns,
            _ if read.is_some_and(|it| self.library_writes(writer, it)) => Reason::LibraryWrites,
            _ if let Some(reason) = by_callee => reason,
            (_, Rule::Limit(limit), _) => Reason::Limit(limit),
            _ if read.is_none() && (is_call || function.call(reader).is_none()) => {
                Reason::Touched(None)
            }
            (_, Rule::PassedToCall(position), _) if read.is_none() => {
                Reason::Touched(Some(Reach::Argument(function.operands(reader)[position as usize])))
            }
            (_, Rule::Reachable(_) | Rule::Captured { .. }, _) if read.is_none() => {
                Reason::Touched(Some(self.reach(reader, writer)))
            }
            _ if read.is_none() => Reason::Touched(None),
            (_, Rule::Errno, _) => Reason::Errno,
            (_, Rule::Synchronises, _) => Reason::MaySynchronise,
            (_, Rule::PassedToCall(position), _) => {
                let operand = function.operands(writer)[position as usize];
                match function.intrinsic(writer) {
                    Some(_) if function[operand].ty.is_pointer() => {
                        self.address_reason(operand, writer, reader)
                    }
                    Some(_) | None => self.unknown_code(writer, Reach::Argument(operand)),
                }
            }
            _ if is_call => {
                let reach = self.reach(writer, reader);
                self.unknown_code(writer, reach)
            }
            (_, Rule::Unknown(_), _) if self.stores_by_same_path(writer, reader) => {
                Reason::SameField
            }
            (_, Rule::Unknown(_), _) if let Some(pointer) = function.pointer_operand(writer) => {
                self.address_reason(pointer, writer, reader)
            }
            // The rule is one by which the addresses overlap.
            _ => Reason::Sometimes,
        }
    }

    /// Whether the memory lies in what a call's `sret` argument points to.
    pub(super) fn returns_into(&self, call: ValueId, read: Location) -> bool {
        let function = self.function;
        let parameters = function.call(call).map_or(&[][..], |it| &it.parameters[..]);
        parameters.iter().zip(function.call_arguments(call)).any(|(parameter, &argument)| {
            let result = parameter.pointee.as_ref();
            let size = result.and_then(|it| function.layout.store_size(it)?.fixed());
            parameter.flags.contains(ParameterFlags::SRET)
                && base_and_offset(function, argument).0
                    == base_and_offset(function, read.pointer).0
                && size.is_some_and(|size| {
                    let [start, at] =
                        [argument, read.pointer].map(|it| base_and_offset(function, it).1);
                    at.checked_sub(start)
                        .and_then(|it| u64::try_from(it).ok())
                        .is_some_and(|it| it < size)
                })
        })
    }

    /// What the callee's body shows. `None` if there is none.
    fn callee_reason(
        &mut self,
        call: ValueId,
        reader: ValueId,
        read: Location,
        via: &mut Vec<Site>,
    ) -> Option<Reason> {
        let function = self.function;
        let mut call_query = self.call_query(call, read, ModRef::WRITE, Iterations::Across)?;
        call_query.sees_unwinding = self.may_follow_unwinding(call, reader);
        let mut conflicts: Vec<(bool, TouchKind, usize)> = Vec::new();
        for (position, touch) in call_query.touches.iter().enumerate() {
            if self.misses(&call_query, touch).is_none() {
                conflicts.push((!self.hits(&call_query, touch), touch.act, position));
            }
        }
        // A store that may hit tells less than code that may do anything, and `errno` the least.
        conflicts.sort_by_key(|&(is_vague, act, position)| {
            let is_errno = call_query.touches[position].base == Base::Errno;
            (is_vague, is_vague && is_errno, is_vague && act <= TouchKind::Free, act, position)
        });
        let &(is_vague, act, position) = conflicts.first()?;
        if call_query.body.is_none() {
            return (!is_vague && act == TouchKind::Free).then_some(Reason::Frees);
        }
        let positions = conflicts.iter().map(|&(.., position)| position);
        *via = self.summaries_for(call)?.sites(function, call, positions, MOST_SITES);
        let Touch { base, .. } = &call_query.touches[position];
        Some(match act {
            TouchKind::Access if !is_vague => Reason::CalleeWrites,
            TouchKind::Free if !is_vague => Reason::Frees,
            TouchKind::Access | TouchKind::Free => Reason::CalleeMayWrite,
            TouchKind::Synchronise => Reason::Synchronises,
            TouchKind::Unknown if *base == Base::Errno => Reason::Errno,
            TouchKind::PastBudget | TouchKind::Unknown => Reason::UnknownCode {
                opacity: (act == TouchKind::PastBudget).then_some(Opacity::PastBudget),
                reach: self.reach(call, reader),
            },
        })
    }

    fn unknown_code(&self, call: ValueId, reach: Reach) -> Reason {
        let function = self.function;
        let is_named = function.callee_prototype(call).is_some();
        let opacity = match self.summaries_for(call) {
            Some(summaries) => summaries.opacity(function, call),
            None => Some(if is_named { Opacity::Declared } else { Opacity::Indirect }),
        };
        Reason::UnknownCode { opacity, reach }
    }

    fn reach(&mut self, call: ValueId, access: ValueId) -> Reach {
        let roots =
            self.function.pointer_operand(access).map(|it| self.roots(it)).unwrap_or_default();
        if let [object] = roots[..]
            && self.alias.is_local_object(object)
            && let Some(by) = self.beyond.telling_capture(&self.alias, object, call)
        {
            return Reach::Escaped { object, by };
        }
        Reach::Shared(roots)
    }

    fn address_reason(&mut self, written: ValueId, writer: ValueId, reader: ValueId) -> Reason {
        let function = self.function;
        let Some(read) = function.pointer_operand(reader) else { return Reason::Touched(None) };
        let types = types(function, writer, reader);
        let (written_roots, read_roots) = (self.roots(written), self.roots(read));
        let object = match written_roots[..] {
            [object] if read_roots == [object] => object,
            _ => {
                // Through another pointer, a plain `int` is rightly taken for any `int`.
                let types =
                    if let Types::NoStructPath(name) = types { Types::Same(name) } else { types };
                return Reason::Pointers { written: written_roots, read: read_roots, types };
            }
        };
        let [ours, theirs] = [written, read].map(|pointer| self.alias.indices(pointer));
        let own = |own: &[ValueId], other: &[ValueId]| {
            own.iter().find(|it| !other.contains(it)).or(own.first()).copied()
        };
        Reason::Indices { object, written: own(&ours, &theirs), read: own(&theirs, &ours), types }
    }

    /// The origins of a pointer but for null, or none if they are too many.
    pub(super) fn roots(&mut self, pointer: ValueId) -> Vec<ValueId> {
        let origins = self.beyond.origins(&mut self.alias, pointer).unwrap_or_default();
        origins
            .list
            .iter()
            .map(|it| it.root)
            .filter(|&root| self.function[root].kind != Kind::Null)
            .collect()
    }
}

fn types(function: &Function, writer: ValueId, reader: ValueId) -> Types {
    let tag = |access| {
        tbaa::tag(&function.metadata, function.attached_node(access, AttachmentKind::Tbaa)?)
    };
    let (written, read) = match (tag(writer), tag(reader)) {
        (Some(written), Some(read)) => (written, read),
        (Some(_), None) => return Types::UntaggedRead,
        (None, Some(_)) => return Types::UntaggedWrite,
        (None, None) => return Types::Untagged,
    };
    let [written_name, read_name] =
        [written, read].map(|it| it.access.name().unwrap_or_default().to_owned());
    const CHARACTER: &str = "omnipotent char";
    if written_name == CHARACTER {
        Types::CharacterWrite
    } else if read_name == CHARACTER {
        Types::CharacterRead
    } else if written.access != read.access {
        Types::Related { written: written_name, read: read_name }
    } else if written.base == written.access && read.base != read.access {
        Types::NoStructPath(read_name)
    } else {
        Types::Same(read_name)
    }
}
