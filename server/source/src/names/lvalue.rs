//! An expression that is being built, with its type, and how each language spells the next step.

use super::{Role, Root, SourceName};
use crate::debug_info::SourceType;

/// What stands for an index that has no name.
pub(super) const UNKNOWN: &str = "…";

#[derive(Clone, Default)]
pub(super) struct Lvalue<'a> {
    pub(super) name: SourceName,
    /// `None` if no metadata describes it.
    pub(super) ty: Option<SourceType<'a>>,
    /// What stands before a field's name: `p->` for `*p`.
    member_prefix: String,
    /// What stands before an index: `(*p)` for `*p`.
    index_prefix: String,
    /// Where the place leads, if it is a pointer within a library's type.
    pub(super) lead: Option<Lead<'a>>,
    /// Another name for the same memory would likely be nearer to the source.
    pub(super) is_roundabout: bool,
}

#[derive(Clone)]
pub(super) struct Lead<'a> {
    pub(super) kind: LeadKind,
    /// The container or smart pointer.
    pub(super) owner: Box<Lvalue<'a>>,
    pub(super) target: Option<SourceType<'a>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum LeadKind {
    /// To element 0.
    First,
    /// To some element.
    Some,
    /// To the one object that `*owner` names.
    Object,
    /// To a capture, which is named as the closure's body names it.
    Capture,
}

impl<'a> Lvalue<'a> {
    pub(super) fn root(root: Root, ty: Option<SourceType<'a>>) -> Lvalue<'a> {
        let expression = root.name.clone();
        let name = SourceName { root: Some(root), is_typeable: true, ..SourceName::default() };
        Lvalue { name, ..Lvalue::default() }.spelled(expression, ty)
    }

    /// Memory for which the source has no name.
    pub(super) fn unnamed(expression: String, description: String) -> Lvalue<'a> {
        Lvalue::default().spelled(expression, None).vague(description)
    }

    pub(super) fn text(&self) -> &str {
        &self.name.expression
    }

    /// The expression as the operand of `.`, `->` or `[]`.
    pub(super) fn operand(&self) -> String {
        if self.text().starts_with('*') { format!("({})", self.text()) } else { self.text().into() }
    }

    /// Goes on as `expression`, whose last operator is a postfix one.
    pub(super) fn spelled(self, expression: String, ty: Option<SourceType<'a>>) -> Lvalue<'a> {
        Lvalue {
            member_prefix: format!("{expression}."),
            index_prefix: expression.clone(),
            name: SourceName { expression, description: None, role: Role::Plain, ..self.name },
            ty,
            lead: None,
            ..self
        }
    }

    /// The same expression with another type: what a reference refers to, or a wrapper holds.
    pub(super) fn retyped(mut self, ty: Option<SourceType<'a>>) -> Lvalue<'a> {
        (self.name.description, self.lead) = (None, None);
        Lvalue { ty, ..self }
    }

    /// A field, or with `name` in the form `size()`, a method.
    pub(super) fn member(self, name: &str, ty: Option<SourceType<'a>>) -> Lvalue<'a> {
        let expression = format!("{}{name}", self.member_prefix);
        self.spelled(expression, ty)
    }

    pub(super) fn element(self, index: &str, ty: Option<SourceType<'a>>) -> Lvalue<'a> {
        let expression = format!("{}[{index}]", self.index_prefix);
        self.spelled(expression, ty).with_role(Role::Element)
    }

    /// `*p` in C and C++.
    pub(super) fn starred(self, ty: Option<SourceType<'a>>) -> Lvalue<'a> {
        let (expression, member_prefix) = (format!("*{}", self.text()), self.operand() + "->");
        let index_prefix = format!("({expression})");
        Lvalue { member_prefix, index_prefix, ..self.spelled(expression, ty) }
    }

    /// `p.*` in Zig, whose `.` sees through a pointer.
    pub(super) fn dotted(self, ty: Option<SourceType<'a>>) -> Lvalue<'a> {
        let (expression, member_prefix) =
            (format!("{}.*", self.text()), self.member_prefix.clone());
        Lvalue { member_prefix, ..self.spelled(expression, ty) }
    }

    /// `*p` for a Rust reference or box, which `.` and `[]` see through.
    pub(super) fn auto_dereferenced(self, ty: Option<SourceType<'a>>) -> Lvalue<'a> {
        let expression = format!("*{}", self.text());
        let (member_prefix, index_prefix) = (self.member_prefix.clone(), self.index_prefix.clone());
        Lvalue { member_prefix, index_prefix, ..self.spelled(expression, ty) }
    }

    /// `*pointer` for a raw pointer in Rust.
    pub(super) fn raw_target(self, pointer: &str, ty: Option<SourceType<'a>>) -> Lvalue<'a> {
        let mut place = self.spelled(format!("(*{pointer})"), ty);
        place.name.expression = format!("*{pointer}");
        place
    }

    /// Notes that the place is a pointer, which the next step follows.
    pub(super) fn followed(mut self) -> Lvalue<'a> {
        self.name.indirections += 1;
        self.name.pointer = Some(self.name.expression.clone());
        self
    }

    pub(super) fn with_role(mut self, role: Role) -> Lvalue<'a> {
        self.name.role = role;
        self
    }

    pub(super) fn untypeable(mut self) -> Lvalue<'a> {
        self.name.is_typeable = false;
        self
    }

    pub(super) fn described(mut self, description: String) -> Lvalue<'a> {
        self.name.description = Some(description);
        self
    }

    /// Ends the expression short of the memory that is meant.
    pub(super) fn vague(self, description: String) -> Lvalue<'a> {
        Lvalue { lead: None, ..self.described(description).untypeable().with_role(Role::Part) }
    }

    pub(super) fn part(self) -> Lvalue<'a> {
        let description = format!("part of `{}`", self.text());
        self.vague(description)
    }

    /// Whatever a pointer in this place leads to.
    pub(super) fn beyond(self) -> Lvalue<'a> {
        let description = match self.name.root {
            Some(_) => format!("memory reached through `{}`", self.without_star()),
            None if self.name.indirections > 1 => self.name.to_string(),
            None => format!("memory reached through {}", self.name),
        };
        self.vague(description)
    }

    fn without_star(&self) -> &str {
        self.text().trim_start_matches('*')
    }

    /// `v`, if this is `v[…]` for a container `v`.
    pub(super) fn container_of_some_element(&self) -> Option<&str> {
        let container = &self.name.container.as_ref()?.expression;
        let indexed = self.text().strip_suffix("[…]")?;
        (indexed == container || indexed == format!("({container})")).then_some(container)
    }

    pub(super) fn is_vague(&self) -> bool {
        self.name.role == Role::Part
    }

    /// Of two names for one address, the one with the lower rank says more. 0 is exact.
    pub(super) fn rank(&self) -> u8 {
        match self.is_vague() {
            true => 3,
            false if self.is_roundabout => 2,
            false => u8::from(self.text().contains(UNKNOWN)),
        }
    }
}
