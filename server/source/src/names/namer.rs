//! One search for a name, and the frames in whose words it is tried.

use std::cell::{Cell, RefCell};
use std::ptr;

use ir_grammar::{DebugNode, MetadataId, ValueId};
use memssa_analysis::semantics::Term;
use memssa_document::{FunctionView, short_name};

use super::SourceName;
use super::lvalue::{Lvalue, UNKNOWN};
use crate::debug_info::{Binding, Language, Nodes, Scope, Shape, Variables, loop_location};

/// How many values one attempt may look at. It bounds the depth of the recursion too.
const FUEL: u32 = 160;
/// How many of the frames into which the user's own was inlined are tried.
const MOST_OUTER_FRAMES: usize = 6;

/// Which bytes are wanted, counted from the pointer or the place at hand.
#[derive(Clone, Debug, Default)]
pub(super) struct Query {
    pub(super) offset: i64,
    pub(super) terms: Vec<Term>,
    /// `None` for the whole of the outermost object that starts there, unless `is_range`.
    pub(super) size: Option<i64>,
    /// The length is only known when the program runs.
    pub(super) is_range: bool,
    /// A `memcpy` or its like, which means a whole struct rather than its only field.
    pub(super) is_block: bool,
    /// The bytes are a pointer, which is followed next.
    pub(super) is_followed: bool,
    pub(super) tag: Option<MetadataId>,
    /// The pointer that the access itself uses.
    pub(super) address: Option<ValueId>,
    /// The pointer at which the search has arrived.
    pub(super) base: Option<ValueId>,
}

impl Query {
    pub(super) fn is_at_start(&self) -> bool {
        self.offset == 0 && self.terms.is_empty()
    }

    pub(super) fn moved(mut self, bytes: i64) -> Query {
        self.offset = self.offset.wrapping_add(bytes);
        self
    }
}

/// What an attempt may start a name with. Each allows what those before it do.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Roots {
    Visible,
    /// A variable of the frame outside its scope, as in its own initializer.
    Declared,
    /// A temporary, or what a call returned.
    Unnamed,
}

pub(super) struct Namer<'a> {
    pub(super) function: &'a FunctionView<'a>,
    pub(super) nodes: &'a Nodes<'a>,
    pub(super) language: Language,
    pub(super) at: ValueId,
    /// `None` without debug metadata.
    pub(super) scope: Option<Scope<'a>>,
    pub(super) roots: Roots,
    /// Then the user's frame is the library's own, and may name its private fields.
    pub(super) is_in_library: bool,
    /// The phis whose operands are being named.
    pub(super) open_phis: RefCell<Vec<ValueId>>,
    fuel: Cell<u32>,
}

impl<'a> Namer<'a> {
    /// For the user's own frame.
    pub(super) fn new(function: &'a FunctionView<'a>, nodes: &'a Nodes<'a>, at: ValueId) -> Self {
        let own = || crate::debug_info::subprogram(function);
        // What was hoisted out of an inner loop has lost its place, but still lies in the outer one.
        let innermost = nodes.location(function.ir(), at).or_else(|| {
            // Without debug information, the search for the loop's place would be in vain.
            own()?;
            let loops = function.flow().loops();
            loop_location(function, loops.header(loops.innermost(function.ir()[at].block?)?))
        });
        let location = nodes.own_location(innermost).or(nodes.inlining(innermost).last());
        let subprogram = location.map_or_else(own, |it| nodes.subprogram(it));
        Namer {
            function,
            nodes,
            language: Language::of(function),
            at,
            scope: subprogram.map(|subprogram| Scope { location, subprogram }),
            roots: Roots::Visible,
            is_in_library: subprogram.is_some_and(|it| nodes.is_in_library(it)),
            open_phis: RefCell::default(),
            fuel: Cell::new(FUEL),
        }
    }

    /// The first name that `search` finds: in the user's own frame, then in those that call it.
    pub(super) fn run(
        function: &FunctionView<'_>,
        at: ValueId,
        search: impl for<'b> Fn(&Namer<'b>) -> Option<Lvalue<'b>>,
        is_byte: bool,
    ) -> Option<SourceName> {
        let nodes = Nodes::of(function);
        let mut namer = Namer::new(function, &nodes, at);
        let own = namer.scope;
        let mut attempts = vec![(own, Roots::Visible), (own, Roots::Declared)];
        let callers = nodes.inlining(own.and_then(|it| it.location)).skip(1);
        let callers = callers.filter(|it| namer.is_in_library || !nodes.is_in_library(it));
        for location in callers.take(MOST_OUTER_FRAMES) {
            let subprogram = nodes.subprogram(location);
            let scope = subprogram.map(|subprogram| Scope { location: Some(location), subprogram });
            attempts.push((scope, Roots::Declared));
        }
        attempts.push((own, Roots::Unnamed));
        attempts.into_iter().find_map(|(scope, roots)| {
            (namer.scope, namer.roots, namer.fuel) = (scope, roots, Cell::new(FUEL));
            let place = search(&namer)?;
            let is_byte = is_byte && place.ty.is_none_or(|it| it.is_byte() || place.is_vague());
            let name = SourceName { is_byte, ..namer.finish(place) };
            let caller = scope.zip(own).filter(|(it, own)| !is_same_frame(*it, *own));
            Some(match caller.and_then(|(it, _)| function_name(it.subprogram)) {
                Some(caller) => SourceName {
                    description: Some(format!("{name} in `{caller}`")),
                    is_typeable: false,
                    ..name
                },
                None => name,
            })
        })
    }

    pub(super) fn finish(&self, place: Lvalue<'a>) -> SourceName {
        let description =
            place.container_of_some_element().map(|it| format!("an element of `{it}`"));
        // `let x = ...` would move what is not `Copy`, and `auto x = ...` takes an array's address.
        let is_copied = place.ty.is_none_or(|ty| match ty.shape() {
            Shape::Scalar => true,
            Shape::Array => false,
            Shape::Record => !self.is_rust(),
            Shape::Pointer | Shape::Reference => {
                !["&mut ", "alloc::boxed::"].iter().any(|it| ty.full_name().starts_with(it))
            }
        });
        let mut name = place.name;
        name.description = name.description.or(description);
        name.c_type =
            place.ty.filter(|_| self.language == Language::C).and_then(|it| it.c_spelling());
        name.is_typeable &= is_copied && !name.expression.contains(UNKNOWN);
        name
    }

    /// Whether the attempt may look at one more value.
    pub(super) fn spend(&self) -> Option<()> {
        self.fuel.set(self.fuel.get().checked_sub(1)?);
        Some(())
    }

    /// The variables on `base` that this attempt may use, the last declared first.
    pub(super) fn bindings(&self, base: ValueId) -> Vec<Binding<'a>> {
        let Some(scope) = self.scope else { return Vec::new() };
        let variables =
            Variables { function: self.function, nodes: self.nodes, scope, at: self.at };
        let mut bindings = variables.on(base);
        bindings.retain(|it| it.is_visible || self.roots > Roots::Visible);
        // Out of scope, a reference is most likely a macro's, and the variable itself says more.
        if bindings.iter().any(|it| it.is_address) {
            bindings.retain(|it| it.is_visible || it.is_address);
        }
        bindings.sort_by_key(|it| (!it.is_visible, std::cmp::Reverse(it.variable.line)));
        bindings
    }

    /// The name of the function that the user's frame calls on the way to the instruction.
    pub(super) fn called(&self) -> Option<&'a str> {
        let innermost = self.nodes.location(self.function.ir(), self.at);
        let (own, inner) = (self.nodes.own_location(innermost)?, self.nodes.inlining(innermost));
        let callee = inner.take_while(|&it| !ptr::eq(it, own)).last()?;
        self.nodes.subprogram(callee)?.name.as_deref()?.split('<').next()
    }

    pub(super) fn is_rust(&self) -> bool {
        self.language == Language::Rust
    }
}

fn is_same_frame(first: Scope<'_>, second: Scope<'_>) -> bool {
    first.location.map(ptr::from_ref) == second.location.map(ptr::from_ref)
}

fn function_name(subprogram: &DebugNode) -> Option<String> {
    let symbol = subprogram.linkage_name.as_ref().or(subprogram.name.as_ref())?;
    let name = short_name(symbol).replace(|it: char| it == '`' || it.is_control(), " ");
    // It may stand several times in one answer, so its class or module is left out.
    Some(
        name.split_once("::")
            .filter(|it| !it.1.starts_with('{'))
            .map_or(&*name, |it| it.1)
            .to_owned(),
    )
}
