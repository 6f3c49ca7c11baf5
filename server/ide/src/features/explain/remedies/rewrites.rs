//! Remedies that rewrite the loop itself, and so need no promise to the compiler.

use std::ptr;

use ir_grammar::{BlockId, Kind, ValueId};
use memssa_analysis::explain::{Certainty, Explainer};
use memssa_analysis::internal::{Hold, InLoop, Reason, Types};

use super::{Adviser, Change, Flag, Local};
use crate::base::debug_info::{Language, Sum};
use crate::base::names::{Container, Role, RootKind, SourceName, Usage, global_name};
use crate::features::explain::Related;

impl Adviser<'_> {
    pub(super) fn rewrites(&self, explainer: &mut Explainer<'_>, in_loop: &InLoop) -> Vec<Change> {
        let (function, load) = (self.function, self.explanation.instruction);
        let header = function.flow().loops().header(in_loop.id);
        let name = &self.explanation.name.clone().unwrap_or_default();
        if matches!(in_loop.hold, Hold::Varies(_) | Hold::Unknown)
            || self.explanation.lives_one_iteration
            || name.role == Role::Element && self.is_unrolled(explainer, in_loop)
        {
            return Vec::new();
        }
        let outer = &function.name_before_loop(load, header).unwrap_or_default();
        let local = self.local(name, outer, header);
        let reasons = || self.obstacles().map(|it| &it.account.reason);
        let is_field = matches!(name.role, Role::Data | Role::Length | Role::Capacity);
        let container = name.container.as_ref().filter(|_| is_field);
        // The analysis may doubt what the source says outright.
        let is_updated = container.is_some_and(|it| it.usage == Usage::Appends)
            || self.obstacles().any(|it| self.assigns(it.instruction, name, header));
        let hold =
            if is_updated && in_loop.hold == Hold::Blocked { Hold::Updated } else { in_loop.hold };
        match (hold, container) {
            (Hold::Varies(_) | Hold::Unknown, _) => Vec::new(),
            (Hold::Free | Hold::Pinned(_), _) => {
                let local = local.filter(|_| self.holds_for_llvm(in_loop));
                Vec::from_iter(local.map(|value| Change::CopyToLocal { value, is_proved: true }))
            }
            _ if matches!(name.role, Role::VtablePointer | Role::VtableSlot) => {
                let is_called = reasons().all(|it| !it.is_real()) && self.language == Language::Cxx;
                Vec::from_iter(is_called.then_some(Change::Flag(Flag::StrictVtablePointers)))
            }
            (Hold::Updated, _)
                if self.language == Language::Rust && self.obstacles().any(|it| self.grows(it)) =>
            {
                let root = outer.root.as_ref().filter(|it| it.kind == RootKind::Local);
                let container = outer.container.as_ref().map(|it| &it.expression);
                let container = container.or(root.map(|it| &it.name)).cloned();
                Vec::from_iter(container.map(|container| Change::Extend { container }))
            }
            (Hold::Updated, Some(own)) => {
                let is_filled =
                    own.usage == Usage::Appends && matches!(own.type_name, "std::vector" | "Vec");
                let container = outer.container.as_ref().filter(|_| is_filled);
                Vec::from_iter(
                    container.map(|it| Change::Extend { container: it.expression.clone() }),
                )
            }
            (Hold::Updated, None) => {
                Vec::from_iter(local.and_then(|it| self.keep_in_local(explainer, in_loop, it)))
            }
            (Hold::Blocked | Hold::Follows(_) | Hold::Guarded(..), Some(own)) => {
                let is_resized = own.usage != Usage::Reads
                    || in_loop
                        .sharers(explainer, load)
                        .into_iter()
                        .any(|it| self.calls_library(it));
                match outer.container.as_ref().filter(|_| !is_resized) {
                    Some(container) => self.borrow(container, header),
                    None => Vec::new(),
                }
            }
            (Hold::Guarded(..), None) => {
                Vec::from_iter(local.map(|value| Change::LoadEarly { value }))
            }
            (Hold::Blocked | Hold::Follows(_), None) => {
                let is_array = |it: &Reason| {
                    matches!(it, Reason::Indices { types: Types::NoStructPath(_), .. })
                };
                let are_arrays =
                    self.is_c_family() && reasons().next().is_some() && reasons().all(is_array);
                let copy = local.map(|value| Change::CopyToLocal { value, is_proved: false });
                copy.into_iter()
                    .chain(are_arrays.then_some(Change::Flag(Flag::StructPathTbaa)))
                    .collect()
            }
        }
    }

    /// `None` if the user could not write the load elsewhere, as with a library's inner field.
    fn local(&self, name: &SourceName, outer: &SourceName, header: BlockId) -> Option<Local> {
        let (function, load) = (self.function, self.explanation.instruction);
        let nodes = function.nodes();
        let innermost = nodes.location(function.ir(), load);
        let is_written_by_user = innermost.is_some_and(|it| !nodes.is_in_library(it));
        let frames = nodes.own_location(innermost).zip(function.loop_location(header));
        let is_inlined = frames.is_some_and(|(own, start)| own.inlined_at != start.inlined_at);
        (name.is_typeable || outer.is_typeable || is_written_by_user).then(|| Local {
            expression: outer.is_typeable.then(|| outer.expression.clone()),
            reader: is_inlined.then(|| function.own_function(load)).flatten(),
        })
    }

    fn keep_in_local(
        &self,
        explainer: &mut Explainer<'_>,
        in_loop: &InLoop,
        value: Local,
    ) -> Option<Change> {
        let around = in_loop.sharers(explainer, self.explanation.instruction);
        let is_plain = |it: &Related| match it.account.reason {
            Reason::CalleeWrites => true,
            Reason::Overwrites(Certainty::Must) => {
                matches!(self.function.ir()[it.instruction].kind, Kind::Store(_))
            }
            _ => false,
        };
        let mut updates = self.obstacles().filter(|it| it.account.reason.is_real());
        let is_gain = !around.iter().any(|&call| in_loop.always_runs(explainer, call));
        (is_gain && updates.all(is_plain)).then_some(Change::KeepInLocal { value, around })
    }

    fn borrow(&self, container: &Container, header: BlockId) -> Vec<Change> {
        let function = self.function;
        let own = function.own_frame(self.explanation.instruction);
        // Then the loop's own line asks for the size.
        let is_bound = (function.loop_source(header).zip(own))
            .is_some_and(|(start, own)| (start.line, start.file) == (own.line, own.file));
        let iterates = is_bound && container.type_name == "std::vector";
        let container = || container.expression.clone();
        let range_for = iterates.then(|| Change::RangeFor { container: container() });
        range_for.into_iter().chain([Change::Borrow { container: container() }]).collect()
    }

    /// Whether the load is one of several elements that an unrolled inner loop reads in turn. A
    /// macro's loads share a location too, but not an array.
    fn is_unrolled(&self, explainer: &Explainer<'_>, in_loop: &InLoop) -> bool {
        let (ir, nodes, load) =
            (self.function.ir(), self.function.nodes(), self.explanation.instruction);
        let Some(location) = nodes.location(ir, load) else { return false };
        let address = |load| ir.pointer_operand(load).map(|it| Sum::of(ir, it));
        in_loop.instructions(explainer).any(|other| {
            matches!(ir[other].kind, Kind::Load(_))
                && nodes.location(ir, other).is_some_and(|it| ptr::eq(it, location))
                && (address(other).zip(address(load)))
                    .is_some_and(|(other, own)| other.base == own.base && other != own)
        })
    }

    /// Whether LLVM sees a writer in the loop. If not, LICM will hoist the load unaided.
    fn holds_for_llvm(&self, in_loop: &InLoop) -> bool {
        let function = self.function;
        let answer = function.defining_access(self.explanation.access);
        answer.is_some_and(|it| {
            function.flow().loops().contains(in_loop.id, function.ssa().block(it))
        })
    }

    /// Whether it is a store to the same expression, though perhaps through a reloaded pointer.
    fn assigns(&self, writer: ValueId, name: &SourceName, header: BlockId) -> bool {
        let (function, load) = (self.function, self.explanation.instruction);
        let frame = |it| function.nodes().location(function.ir(), it).map(|it| it.inlined_at);
        // An inlined function's `s` need not be its caller's.
        let outer = |it| function.name_before_loop(it, header).filter(|it| it.is_typeable);
        matches!(function.ir()[writer].kind, Kind::Store(_))
            && name.is_typeable
            && name.role == Role::Plain
            && function.access_name(writer).is_some_and(|it| it == *name)
            && (frame(writer) == frame(load)
                || outer(load).is_some_and(|it| Some(it) == outer(writer)))
    }

    fn calls_library(&self, call: ValueId) -> bool {
        let ir = self.function.ir();
        let callee = ir.callee(call).and_then(|it| ir.global(it));
        callee.is_some_and(|it| self.function.is_library_function(&it.name))
    }

    fn grows(&self, writer: &Related) -> bool {
        let ir = self.function.ir();
        let callee = ir.callee(writer.instruction).and_then(|it| ir.global(it));
        callee.is_some_and(|it| global_name(&it.name).ends_with("::grow_one"))
    }
}
