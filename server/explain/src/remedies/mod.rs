//! What a user can write to be rid of a load, in the language of the compile unit.
//!
//! A remedy is offered only if a test has shown its gain, if it can be typed as it is worded, and if
//! nothing in the translation unit contradicts its promise. Most loads have none.

mod borrows;
mod change;
mod evidence;
mod load_count;
mod locals;
mod recompile;

use ir_grammar::{Kind, MemoryEffects, ValueId};
use memssa_analysis::explain::{AttributeFix, Explainer, HoistVerdict, Promise, Reason, Types};
use memssa_analysis::semantics::base_and_offset;
use memssa_document::FunctionView;
use memssa_source::{
    Declaration, Declared, Language, Role, RootKind, definition_source, member_source,
    restrict_keyword,
};

pub use self::change::{
    Change, Flag, Kept, KeptKind, Locals, Measured, Position, Qualifier, Remedy, SourceEdit, Test,
};
pub use self::evidence::TranslationUnit;
pub use self::load_count::LoadCount;
pub(crate) use self::locals::{LocalsAdvice, suggest_locals};
pub use self::recompile::{Compiler, CompilerOutput, NoIr, Replacement, recompile};
use super::{Explanation, Prose};
use crate::edits::knows_memory_attribute;

/// The best first.
pub fn suggest(
    prose: &Prose<'_, '_>,
    explainer: &mut Explainer<'_>,
    explanation: &Explanation,
    unit: &TranslationUnit<'_>,
) -> Vec<Remedy> {
    let function = prose.function;
    let adviser = Adviser { function, explanation, language: Language::of(function), unit };
    let remedy = |change, removes, guarded, tested| {
        let title = prose.change(&change);
        Remedy { guarded, tested, ..Remedy::new(change, title, removes) }
    };
    let mut remedies = Vec::new();
    for attribute_fix in &explanation.attribute_fixes {
        let Some(change) = adviser.change_for(explainer, attribute_fix) else { continue };
        // Only rustc can tell whether the body and the callers will take a reference.
        let is_tested = !matches!(change, Change::Qualify(Qualifier::Reference { .. }, _));
        let tested = is_tested.then_some(Test::Ir);
        remedies.push(remedy(
            change,
            attribute_fix.removes.clone(),
            attribute_fix.guarded.len(),
            tested,
        ));
    }
    if let Some(flag) = adviser.flag_to_try() {
        remedies.push(remedy(Change::Flag(flag), vec![explanation.instruction], 0, None));
    }
    // A flag changes no code, and promises the least.
    remedies.sort_by_key(|it| !matches!(it.change, Change::Flag(_)));
    remedies
}

struct Adviser<'a> {
    function: &'a FunctionView<'a>,
    explanation: &'a Explanation,
    language: Language,
    unit: &'a TranslationUnit<'a>,
}

impl Adviser<'_> {
    /// Why each writer that stands in the way is one.
    fn reasons(&self) -> impl Iterator<Item = &Reason> {
        let is_in_loop = self.explanation.in_loop.is_some();
        let writers = self.explanation.writers.iter();
        writers.filter(move |it| it.is_blocker || !is_in_loop).map(|it| &it.derivation.reason)
    }

    /// A promise about a callee is no remedy: code that we cannot see may be there to write.
    fn change_for(
        &self,
        explainer: &mut Explainer<'_>,
        attribute_fix: &AttributeFix,
    ) -> Option<Change> {
        let is_known = !matches!(self.language, Language::Unknown | Language::Other);
        if !attribute_fix.removes.contains(&self.explanation.instruction) {
            return None;
        }
        let attributes = Change::Attributes(attribute_fix.promises.clone());
        if let [Promise::NoAlias { argument }] = attribute_fix.promises[..] {
            let change = if is_known { self.qualify(argument)? } else { attributes };
            let is_safe = !explainer
                .is_open_to_unknown_code(self.function.ir().arguments[argument])
                && self.unit.allows_noalias(self.function, argument, is_known);
            return is_safe.then_some(change);
        }
        let sets_no_errno =
            |it: &Promise| matches!(it, Promise::Memory { effects: MemoryEffects::NONE, .. });
        let is_about_errno = attribute_fix.promises.iter().all(sets_no_errno)
            && self.reasons().any(|it| *it == Reason::Errno)
            && self.unit.allows(self.function, Flag::NoMathErrno);
        match self.language {
            _ if !is_about_errno => None,
            language if language.is_c_family() => Some(Change::Flag(Flag::NoMathErrno)),
            _ => (!is_known && knows_memory_attribute(self.function)).then_some(attributes),
        }
    }

    fn qualify(&self, argument: usize) -> Option<Change> {
        let function = self.function;
        let declaration = Declaration::of(function).filter(|it| !it.source.is_in_library())?;
        let root = declaration.parameters.into_iter().nth(argument)??;
        let mut places = vec![definition_source(function)?];
        let parameter = root.name;
        let is_pointer =
            matches!(root.declared, Declared::Pointer | Declared::Reference | Declared::Unknown);
        let qualifier = match (self.language, root.declared) {
            (Language::Rust, Declared::RawPointer { is_mutable })
                if self.unit.has_compiler() && self.is_only_dereferenced(argument) =>
            {
                Qualifier::Reference { parameter, is_mutable }
            }
            (Language::Zig, Declared::Pointer) => {
                Qualifier::Restrict { parameter, keyword: "noalias" }
            }
            (language, _) if !language.is_c_family() || !is_pointer || root.is_restrict => {
                return None;
            }
            _ if root.kind != RootKind::This => {
                Qualifier::Restrict { parameter, keyword: restrict_keyword(function) }
            }
            _ if !takes_method_qualifiers(&declaration.name) => return None,
            _ => {
                // clang wants it in the class too, and line tables do not say where that is.
                places.insert(0, member_source(function)?);
                places.dedup_by_key(|it| (it.path(), it.line));
                Qualifier::RestrictThis
            }
        };
        Some(Change::Qualify(qualifier, places))
    }

    /// A reference covers one value, so it cannot stand for a pointer that is indexed or passed on.
    fn is_only_dereferenced(&self, argument: usize) -> bool {
        let ir = self.function.ir();
        let is_derived = |it: ValueId| base_and_offset(ir, it).0 == ir.arguments[argument];
        // A vectorized loop compares its pointers first.
        let is_harmless = |user| is_derived(user) || matches!(ir[user].kind, Kind::ICmp(_));
        ir.instructions().filter(|&user| !is_harmless(user)).all(|user| {
            let mut derived = ir.operands(user).iter().filter(|&&it| is_derived(it));
            derived.all(|&it| ir.pointer_operand(user) == Some(it))
        })
    }

    /// A flag that changes what the front end writes, so that only recompiling can test it.
    fn flag_to_try(&self) -> Option<Flag> {
        let Self { function, explanation, .. } = *self;
        if !self.unit.has_compiler()
            || !self.language.is_c_family()
            || !matches!(function.ir()[explanation.instruction].kind, Kind::Load(_))
            || !matches!(
                explanation.in_loop.as_ref()?.verdict,
                HoistVerdict::Blocked | HoistVerdict::Follows(_)
            )
            || self.reasons().any(|it| it.is_real() || it.orders())
        {
            return None;
        }
        let is_array =
            |it: &Reason| matches!(it, Reason::Indices { types: Types::NoStructPath(_), .. });
        let flag = match explanation.name.as_ref()?.role {
            Role::VtablePointer | Role::VtableSlot => Flag::StrictVtablePointers,
            _ if self.reasons().next().is_some() && self.reasons().all(is_array) => {
                Flag::StructPathTbaa
            }
            _ => return None,
        };
        self.unit.allows(function, flag).then_some(flag)
    }
}

/// A constructor, a destructor and a lambda take none.
fn takes_method_qualifiers(method: &str) -> bool {
    method.rsplit_once("::").is_some_and(|(class, name)| {
        !name.starts_with(['~', '{']) && class.rsplit("::").next() != Some(name)
    })
}
