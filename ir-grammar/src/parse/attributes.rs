//! Attributes of functions, parameters and results. An attribute only ever promises more, so
//! leaving out an unknown one is safe.

use std::ops::Range;

use smallvec::{SmallVec, smallvec};

use super::opcode::Opcode;
use super::{Parser, Result};
use crate::lexer::TokenKind;
use crate::{
    CaptureComponents, Captures, FunctionAttributes, FunctionFlags, MemoryEffects, MemoryKind,
    ModRef, ParameterAttributes, ParameterFlags, Target,
};

fn function_flag(word: &str) -> Option<FunctionFlags> {
    Some(match word {
        "nounwind" => FunctionFlags::NOUNWIND,
        "willreturn" => FunctionFlags::WILLRETURN,
        "noreturn" => FunctionFlags::NORETURN,
        "speculatable" => FunctionFlags::SPECULATABLE,
        "convergent" => FunctionFlags::CONVERGENT,
        "returns_twice" => FunctionFlags::RETURNS_TWICE,
        "builtin" => FunctionFlags::BUILTIN,
        "nobuiltin" => FunctionFlags::NOBUILTIN,
        "null_pointer_is_valid" => FunctionFlags::NULL_POINTER_IS_VALID,
        "presplitcoroutine" => FunctionFlags::PRESPLITCOROUTINE,
        "sanitize_type" => FunctionFlags::SANITIZE_TYPE,
        "nofree" => FunctionFlags::NOFREE,
        "nosync" => FunctionFlags::NOSYNC,
        "nocallback" => FunctionFlags::NOCALLBACK,
        "naked" => FunctionFlags::NAKED,
        "nomerge" => FunctionFlags::NOMERGE,
        "noduplicate" => FunctionFlags::NODUPLICATE,
        "strictfp" => FunctionFlags::STRICTFP,
        "optnone" => FunctionFlags::OPTNONE,
        "mustprogress" => FunctionFlags::MUSTPROGRESS,
        _ if word.starts_with("sanitize_") => FunctionFlags::SANITIZE,
        "alwaysinline"
        | "cold"
        | "coro_elide_safe"
        | "hot"
        | "hybrid_patchable"
        | "inlinehint"
        | "jumptable"
        | "minsize"
        | "nocf_check"
        | "noimplicitfloat"
        | "noinline"
        | "nonlazybind"
        | "nooutline"
        | "noprofile"
        | "norecurse"
        | "noredzone"
        | "nosanitize_bounds"
        | "nosanitize_coverage"
        | "optdebug"
        | "optforfuzzing"
        | "optsize"
        | "preallocated"
        | "safestack"
        | "shadowcallstack"
        | "skipprofile"
        | "ssp"
        | "sspreq"
        | "sspstrong"
        | "uwtable"
        | "nodivergencesource"
        | "fn_ret_thunk_extern" => FunctionFlags::empty(),
        "coro_only_destroy_when_complete"
        | "disable_sanitizer_instrumentation"
        | "nocreateundeforpoison"
        | "speculative_load_hardening" => FunctionFlags::empty(),
        _ => return None,
    })
}

/// What a spelling from before `memory(...)` allows.
fn old_effects(word: &str) -> Option<MemoryEffects> {
    let arguments = MemoryEffects::only(MemoryKind::Argument, ModRef::all());
    let inaccessible = MemoryEffects::only(MemoryKind::Inaccessible, ModRef::all());
    Some(match word {
        "readnone" => MemoryEffects::NONE,
        "readonly" => MemoryEffects::everywhere(ModRef::READ),
        "writeonly" => MemoryEffects::everywhere(ModRef::WRITE),
        "argmemonly" => arguments,
        "inaccessiblememonly" => inaccessible,
        "inaccessiblemem_or_argmemonly" => arguments | inaccessible,
        _ => return None,
    })
}

/// The kinds of memory that a key of `memory(...)` stands for.
fn memory_kinds(key: &str) -> SmallVec<[MemoryKind; 2]> {
    if key == "target_mem" {
        return smallvec![MemoryKind::Target0, MemoryKind::Target1];
    }
    MemoryKind::LABELLED.iter().filter(|(_, name)| *name == key).map(|(kind, _)| *kind).collect()
}

fn parameter_flag(word: &str) -> Option<ParameterFlags> {
    Some(match word {
        "noundef" => ParameterFlags::NOUNDEF,
        "nonnull" => ParameterFlags::NONNULL,
        "noalias" => ParameterFlags::NOALIAS,
        "readonly" => ParameterFlags::READONLY,
        "writeonly" => ParameterFlags::WRITEONLY,
        "readnone" => ParameterFlags::READNONE,
        "returned" => ParameterFlags::RETURNED,
        "writable" => ParameterFlags::WRITABLE,
        "dead_on_unwind" => ParameterFlags::DEAD_ON_UNWIND,
        "swifterror" => ParameterFlags::SWIFTERROR,
        "allocptr" => ParameterFlags::ALLOCPTR,
        "zeroext" | "signext" | "noext" | "inreg" | "elementtype" | "nofree" | "nest"
        | "swiftself" | "swiftasync" | "immarg" | "nofpclass" | "alignstack" | "allocalign" => {
            ParameterFlags::empty()
        }
        _ => return None,
    })
}

/// Words that may follow a function's attributes.
fn ends_attributes(word: &str) -> bool {
    matches!(word, "to" | "section" | "partition" | "comdat" | "gc" | "prefix" | "prologue")
        || matches!(word, "personality" | "uselistorder" | "uselistorder_bb")
        || Opcode::from_word(word).is_some()
}

/// Where parameter attributes stand, which decides what an unknown word is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Before {
    Name,
    Type,
    Value,
}

impl Parser<'_, '_> {
    pub(super) fn function_attributes(&mut self, is_group: bool) -> Result<FunctionAttributes> {
        let mut attributes = FunctionAttributes::default();
        let mut old = None;
        loop {
            let word = self.word();
            if self.token.kind == TokenKind::AttributeGroup {
                let token = self.bump();
                self.mention(token.span, Target::Item);
                attributes.groups.extend(self.spelling(token)[1..].parse());
            } else if self.token.kind == TokenKind::String {
                self.string_attribute(&mut attributes)?;
            } else if word.is_empty() {
                break;
            } else if let Some(effects) = old_effects(word) {
                self.bump();
                old = Some(old.map_or(effects, |others| others & effects));
            } else if let Some(flag) = function_flag(word) {
                self.bump();
                self.skip_arguments()?;
                attributes.flags |= flag;
            } else if !self.valued_function_attribute(&mut attributes)? {
                if !is_group && (self.token.starts_line || ends_attributes(word)) {
                    break;
                }
                self.unknown_attribute()?;
                attributes.flags |= FunctionFlags::UNKNOWN;
            }
        }
        attributes.memory = old.or(attributes.memory);
        Ok(attributes)
    }

    fn string_attribute(&mut self, attributes: &mut FunctionAttributes) -> Result<()> {
        let key = self.string()?;
        let value = if self.eat(b'=') { self.string()? } else { "".into() };
        match (&*key, &*value) {
            ("no-builtins", _) => attributes.flags |= FunctionFlags::NO_BUILTINS,
            ("null-pointer-is-valid", "true") => {
                attributes.flags |= FunctionFlags::NULL_POINTER_IS_VALID;
            }
            _ => {
                attributes.disabled_builtins.extend(key.strip_prefix("no-builtin-").map(Into::into))
            }
        }
        Ok(())
    }

    fn valued_function_attribute(&mut self, attributes: &mut FunctionAttributes) -> Result<bool> {
        if self.eat_word("memory") {
            attributes.memory = Some(self.memory_effects()?);
        } else if self.eat_word("allocsize") {
            attributes.alloc_size = Some(self.one_or_two_numbers()?);
        } else if self.eat_word("allockind") {
            let kinds = self.parenthesized(Self::string)?;
            let has = |kind| kinds.split(',').any(|it| it == kind);
            attributes.flags.set(FunctionFlags::FREES, has("free"));
            attributes.flags.set(FunctionFlags::ZEROES, has("alloc") && has("zeroed"));
        } else if self.eat_word("vscale_range") {
            let (least, most) = self.one_or_two_numbers()?;
            attributes.vscale_range = Some((least, most.unwrap_or(least)));
        } else if self.eat_word("align") || self.eat_word("alignstack") {
            self.alignment()?;
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    fn one_or_two_numbers(&mut self) -> Result<(u32, Option<u32>)> {
        self.parenthesized(|parser| {
            Ok((parser.number()?, parser.eat(b',').then(|| parser.number()).transpose()?))
        })
    }

    /// What follows `align`: `8`, `(8)` or `=8`.
    pub(super) fn alignment(&mut self) -> Result<u64> {
        self.eat(b'=');
        let start = self.token.span.start;
        let align: u64 =
            if self.at(b'(') { self.parenthesized(Self::number)? } else { self.number()? };
        if !align.is_power_of_two() {
            return Err(self.fail(self.span_from(start), "an alignment must be a power of two"));
        }
        Ok(align)
    }

    fn memory_effects(&mut self) -> Result<MemoryEffects> {
        let (mut effects, mut unknown) = (MemoryEffects::NONE, MemoryEffects::NONE);
        self.expect(b'(')?;
        self.list(b')', |parser| {
            let Some(key) = parser.key() else {
                effects = MemoryEffects::everywhere(parser.mod_ref()?);
                return Ok(());
            };
            let kinds = memory_kinds(key);
            if kinds.is_empty() {
                parser.unknown_word("kind of memory", "taken to be any memory");
            } else {
                parser.bump();
            }
            parser.eat(b':');
            let effect = parser.mod_ref()?;
            if kinds.is_empty() {
                unknown = unknown | MemoryEffects::everywhere(effect);
            }
            effects = kinds.iter().fold(effects, |effects, &kind| effects.with(kind, effect));
            Ok(())
        })?;
        Ok(effects | unknown)
    }

    fn mod_ref(&mut self) -> Result<ModRef> {
        let effect = match self.word() {
            "none" => ModRef::empty(),
            "read" => ModRef::READ,
            "write" => ModRef::WRITE,
            "readwrite" => ModRef::all(),
            _ => return Err(self.expected("`none`, `read`, `write` or `readwrite`")),
        };
        self.bump();
        Ok(effect)
    }

    pub(super) fn parameter_attributes(&mut self, before: Before) -> Result<ParameterAttributes> {
        let mut attributes = ParameterAttributes::default();
        loop {
            let word = self.word();
            if self.token.kind == TokenKind::String {
                self.string_attribute(&mut FunctionAttributes::default())?;
            } else if word.is_empty() {
                return Ok(attributes);
            } else if let Some(flag) = parameter_flag(word) {
                self.bump();
                self.skip_arguments()?;
                attributes.flags |= flag;
            } else if !self.valued_parameter_attribute(word, &mut attributes)? {
                if !self.at_unknown_attribute(before) {
                    return Ok(attributes);
                }
                self.unknown_attribute()?;
            }
        }
    }

    /// Tells a new attribute from a misspelt type or value by whether one still follows.
    fn at_unknown_attribute(&self, before: Before) -> bool {
        let is_followed = || {
            let next = self.peek();
            let is_end = matches!(next.kind, TokenKind::Punctuation(b',' | b')') | TokenKind::End);
            !is_end
                && !next.starts_line
                && (before == Before::Value || next.kind != TokenKind::Global)
        };
        match before {
            Before::Name => !self.token.starts_line,
            Before::Type => {
                !self.starts_type(self.token) && self.word() != "addrspace" && is_followed()
            }
            Before::Value => !self.at_constant_word() && is_followed(),
        }
    }

    fn valued_parameter_attribute(
        &mut self,
        word: &str,
        attributes: &mut ParameterAttributes,
    ) -> Result<bool> {
        if self.eat_word("align") {
            attributes.align = self.alignment()?;
        } else if self.eat_word("dereferenceable") {
            attributes.dereferenceable = self.parenthesized(Self::number)?;
        } else if self.eat_word("dereferenceable_or_null") {
            attributes.dereferenceable_or_null = self.parenthesized(Self::number)?;
        } else if self.eat_word("nocapture") {
            attributes.captures = Captures::NONE;
        } else if self.eat_word("captures") {
            attributes.captures = self.captures()?;
        } else if self.eat_word("initializes") {
            attributes.flags |= ParameterFlags::INITIALIZES;
            attributes.initialized = self.byte_ranges()?.into();
        } else if self.eat_word("dead_on_return") {
            // With a size, it speaks only of the first bytes.
            attributes.flags.set(ParameterFlags::DEAD_ON_RETURN, !self.at(b'('));
            self.skip_arguments()?;
        } else if self.eat_word("range") {
            attributes.range = self.parenthesized(Self::range)?.map(Box::new);
        } else if matches!(word, "byval" | "sret" | "byref" | "inalloca" | "preallocated") {
            self.bump();
            attributes.flags |= match word {
                "byval" => ParameterFlags::BYVAL,
                "sret" => ParameterFlags::SRET,
                "inalloca" | "preallocated" => ParameterFlags::INALLOCA,
                _ => ParameterFlags::empty(),
            };
            attributes.pointee = self.at(b'(').then(|| self.parenthesized(Self::ty)).transpose()?;
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    fn range(&mut self) -> Result<Option<(i128, i128)>> {
        let ty = self.ty()?;
        let first = self.value(&ty)?;
        self.expect(b',')?;
        let end = self.value(&ty)?;
        Ok(self.linker.function.integer(first).zip(self.linker.function.integer(end)))
    }

    /// `((0, 4), (8, 12))`.
    fn byte_ranges(&mut self) -> Result<Vec<Range<i64>>> {
        let mut ranges = Vec::new();
        self.expect(b'(')?;
        self.list(b')', |parser| {
            parser.parenthesized(|parser| {
                let start = parser.number()?;
                parser.expect(b',')?;
                ranges.push(start..parser.number()?);
                Ok(())
            })
        })?;
        Ok(ranges)
    }

    fn captures(&mut self) -> Result<Captures> {
        let (mut other, mut result) = (CaptureComponents::empty(), None);
        self.expect(b'(')?;
        self.list(b')', |parser| {
            if parser.key() == Some("ret") {
                parser.bump();
                parser.eat(b':');
                result = Some(CaptureComponents::empty());
            }
            let component = CaptureComponents::from_word(parser.word());
            if component.is_none() && parser.token.kind == TokenKind::Word {
                parser.unknown_word("capture component", "taken to capture everything");
            } else {
                parser.expect_kind(TokenKind::Word, "a capture component")?;
            }
            *result.as_mut().unwrap_or(&mut other) |= component.unwrap_or(CaptureComponents::all());
            Ok(())
        })?;
        Ok(Captures { other, result: result.unwrap_or(other) })
    }

    pub(super) fn unknown_attribute(&mut self) -> Result<()> {
        self.unknown_word("attribute", "it is ignored");
        if self.eat(b'=') {
            self.bump();
        }
        self.skip_arguments()
    }
}
