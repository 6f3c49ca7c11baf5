//! What a translation unit shows against a promise.
//!
//! Inlining destroys the evidence of calls. So where there is a compiler, it is asked for the IR that
//! no pass has run on. Where there is none, a function that was inlined gets no promise.

use std::sync::{Arc, OnceLock};

use ir_grammar::{Function, Identifier, Kind, Name, Type, ValueId};
use memssa_analysis::semantics::base_and_offset;
use memssa_document::{Document, FunctionView};
use memssa_source::{Declaration, Language, Macros, macros, subprogram_number};

use super::change::Flag;
use super::recompile::Compiler;

/// The symbols by which the C libraries give out `errno`, and their functions that read it.
const ERRNO_READERS: &str = "errno __errno_location __errno __error ___errno _errno \
    perror err verr warn vwarn syslog";

#[derive(Default)]
pub struct TranslationUnit<'a> {
    compiler: Option<&'a dyn Compiler>,
    before_passes: OnceLock<Option<Document>>,
    macros: OnceLock<Arc<Macros>>,
}

impl<'a> TranslationUnit<'a> {
    pub fn new(compiler: Option<&'a dyn Compiler>) -> Self {
        Self { compiler, ..Self::default() }
    }

    pub(super) fn has_compiler(&self) -> bool {
        self.compiler.is_some()
    }

    pub(crate) fn before_passes(&self) -> Option<&Document> {
        let compile = || self.compiler?.compile_without_passes().ok().map(Document::new);
        self.before_passes.get_or_init(compile).as_ref()
    }

    /// `None` if the compiler has not told them, since some are always predefined.
    pub(super) fn macros(&self) -> Option<Arc<Macros>> {
        let read = || Arc::new(self.before_passes().map(macros).unwrap_or_default());
        Some(self.macros.get_or_init(read).clone()).filter(|it| !it.is_empty())
    }

    /// A promise that is made `in_source` binds the inlined copies of the function too.
    pub(super) fn allows_noalias(
        &self,
        function: &FunctionView<'_>,
        argument: usize,
        in_source: bool,
    ) -> bool {
        let allows = |function: &FunctionView<'_>, argument| {
            function.has_other_access(argument) == Some(false)
                && !(in_source
                    && subprogram_number(function)
                        .is_some_and(|it| function.has_inlined_copies(it)))
        };
        if !self.has_compiler() {
            return allows(function, argument);
        }
        self.original(function, argument).is_some_and(|(it, argument)| {
            allows(&it, argument) && !is_passed_by_reference(&it, argument)
        })
    }

    /// The function and its argument before any pass, which may drop an argument.
    fn original(
        &self,
        function: &FunctionView<'_>,
        argument: usize,
    ) -> Option<(FunctionView<'_>, usize)> {
        let original = self.before_passes()?.function_named(function.ir().name.as_ref()?)?;
        let name = Declaration::of(function)?.parameters.into_iter().nth(argument)??.name;
        let parameters = Declaration::of(&original)?.parameters;
        let position =
            parameters.iter().position(|it| it.as_ref().is_some_and(|it| it.name == name));
        Some((original, position?))
    }

    pub(super) fn allows(&self, function: &FunctionView<'_>, flag: Flag) -> bool {
        let original = || self.before_passes()?.function_named(function.ir().name.as_ref()?);
        let original = if self.has_compiler() { original() } else { None };
        if self.has_compiler() && original.is_none() {
            return false;
        }
        let part = original.as_ref().unwrap_or(function).item.part();
        let mut bodies = part.document.definitions_in(part.range()).map(FunctionView::transient);
        match flag {
            Flag::NoMathErrno => ERRNO_READERS.split_whitespace().all(|symbol| {
                part.lookup(&Name::Global(Identifier::from_spelling(symbol))).is_none()
            }),
            Flag::StrictVtablePointers => !bodies.any(|it| constructs_in_place(&it)),
            Flag::StructPathTbaa => !bodies.any(|it| leaves_an_array(it.ir())),
        }
    }
}

/// Whether a C++ parameter itself is handed to a call, where a template would see its `__restrict`.
fn is_passed_by_reference(function: &FunctionView<'_>, argument: usize) -> bool {
    let ir = function.ir();
    let variable = ir.instructions().find_map(|it| match (&ir[it].kind, ir.operands(it)) {
        (Kind::Store(_), &[value, variable]) if ir.arguments.get(argument) == Some(&value) => {
            Some(variable)
        }
        _ => None,
    });
    let passes = |call| ir.call_arguments(call).iter().any(|&it| Some(it) == variable);
    Language::of(function) == Language::Cxx && ir.instructions().any(passes)
}

/// Whether a function makes a polymorphic object in memory that it was given, as placement `new` does.
fn constructs_in_place(function: &FunctionView<'_>) -> bool {
    let ir = function.ir();
    let names_a_vtable = |it: &Function| {
        it.globals.values().any(|it| it.name.text().is_some_and(|it| it.starts_with("_ZTV")))
    };
    let is_constructor = |name: &Identifier| {
        let is_destructor = |it: &str| ["D0Ev", "D1Ev", "D2Ev"].iter().any(|end| it.ends_with(end));
        !name.text().is_some_and(is_destructor)
            && function.definition_of(name).is_some_and(|it| names_a_vtable(it.ir()))
    };
    // A constructor passes its own `this` to those of its bases.
    !names_a_vtable(ir)
        && ir.instructions().any(|call| {
            let object = ir.call_arguments(call).first().map(|&it| base_and_offset(ir, it).0);
            let callee = ir.callee(call).and_then(|it| ir.global(it));
            let is_new = |it: ValueId| matches!(ir[it].kind, Kind::Alloca { .. } | Kind::Call(_));
            object.is_some_and(|it| !is_new(it))
                && callee.is_some_and(|it| is_constructor(&it.name))
        })
}

/// Whether an array is accessed at a constant index that lies outside it.
fn leaves_an_array(ir: &Function) -> bool {
    ir.instructions().filter_map(|it| ir.pointer_operand(it)).any(|address| {
        match (&ir[address].kind, ir.operands(address)) {
            (Kind::GetElementPtr { source: Type::Array(array) }, &[_, _, index]) => {
                ir.integer(index).is_some_and(|it| !(0..array.length.into()).contains(&it))
            }
            _ => false,
        }
    })
}
