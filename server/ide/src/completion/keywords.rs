//! The keywords that are offered, with the meanings of those that bear on memory.

use super::{Completion, CompletionKind};

#[derive(Clone, Copy)]
pub(super) struct Keywords {
    kind: CompletionKind,
    /// Offered first, each with its meaning.
    explained: &'static [(&'static str, &'static str)],
    /// Separated by spaces.
    others: &'static str,
}

impl Keywords {
    pub(super) fn completions(self) -> impl Iterator<Item = Completion> {
        let explained = self.explained.iter().map(|&(word, meaning)| (word, Some(meaning)));
        let others = self.others.split_whitespace().map(|word| (word, None));
        explained.chain(others).map(move |(word, meaning)| Completion {
            text: word.to_owned(),
            kind: self.kind,
            detail: meaning.map(str::to_owned),
        })
    }
}

const fn opcodes(others: &'static str) -> Keywords {
    Keywords { kind: CompletionKind::Opcode, explained: &[], others }
}

const fn attributes(
    explained: &'static [(&'static str, &'static str)],
    others: &'static str,
) -> Keywords {
    Keywords { kind: CompletionKind::Attribute, explained, others }
}

/// Instructions without a result, and those whose result is often left unnamed.
pub(super) const STATEMENTS: Keywords = opcodes(
    "store br ret switch unreachable fence load atomicrmw cmpxchg resume indirectbr catchret \
     cleanupret",
);

pub(super) const CALLS: Keywords = opcodes("call invoke callbr tail musttail notail");

pub(super) const EXPRESSIONS: Keywords = opcodes(
    "load getelementptr alloca phi select icmp fcmp add sub mul udiv sdiv urem srem shl lshr ashr \
     and or xor fneg fadd fsub fmul fdiv frem trunc zext sext fptrunc fpext fptoui fptosi uitofp \
     sitofp ptrtoint ptrtoaddr inttoptr bitcast addrspacecast freeze atomicrmw cmpxchg va_arg \
     extractvalue insertvalue extractelement insertelement shufflevector landingpad catchswitch \
     catchpad cleanuppad",
);

pub(super) const FUNCTION_ATTRIBUTES: Keywords = attributes(
    &[
        ("memory", "the memory that it may read or write"),
        ("nounwind", "raises no exception"),
        ("willreturn", "comes back to its caller, if only by unwinding"),
        ("nosync", "does not synchronize with other threads"),
        ("nofree", "frees no memory that existed before the call"),
        ("speculatable", "has no effects and no undefined behaviour"),
        ("mustprogress", "ends, or has an effect that can be observed"),
        ("noreturn", "never returns normally"),
        ("nocallback", "calls nothing in its caller's module"),
        ("norecurse", "never calls itself, directly or not"),
    ],
    "allockind allocsize alignstack alwaysinline builtin cold convergent hot inlinehint minsize \
     naked nobuiltin noduplicate noimplicitfloat noinline nomerge nonlazybind noredzone \
     null_pointer_is_valid optnone optsize presplitcoroutine returns_twice safestack \
     sanitize_address sanitize_memory sanitize_thread ssp sspreq sspstrong strictfp uwtable \
     vscale_range",
);

/// Those of parameters alone.
pub(super) const PARAMETER_ATTRIBUTES: Keywords = attributes(
    &[
        ("captures", "what of the pointer may outlive the call"),
        ("readonly", "nothing is written through it"),
        ("writeonly", "nothing is read through it"),
        ("readnone", "nothing is read or written through it"),
        ("writable", "its dereferenceable bytes can be written"),
        ("initializes", "these bytes are written before they are read"),
        ("dead_on_unwind", "the caller does not read its memory after an exception"),
        ("dead_on_return", "the caller does not read its memory after the call"),
        ("byval", "the callee gets a copy of its memory"),
        ("sret", "the result is stored there"),
        ("returned", "the function returns this argument"),
    ],
    "nofree byref inalloca preallocated elementtype immarg nest allocalign allocptr swiftself \
     swiftasync swifterror",
);

/// Those of parameters and results.
pub(super) const VALUE_ATTRIBUTES: Keywords = attributes(
    &[
        ("noalias", "no unrelated pointer reaches the memory that is written"),
        ("dereferenceable", "this many bytes can be read"),
        ("dereferenceable_or_null", "null, or this many bytes can be read"),
        ("nonnull", "is not null"),
        ("noundef", "has no undefined or poison bits"),
    ],
    "align range nofpclass zeroext signext inreg",
);

/// Inside `memory(...)`.
pub(super) const EFFECTS: Keywords = attributes(&[], "none read write readwrite");

pub(super) const KINDS_OF_MEMORY: Keywords = attributes(
    &[
        ("argmem:", "what the pointer arguments point into"),
        ("inaccessiblemem:", "what the module cannot reach"),
        ("errnomem:", "errno"),
    ],
    "",
);

/// Inside `captures(...)`.
pub(super) const CAPTURES: Keywords =
    attributes(&[], "none address address_is_null provenance read_provenance ret:");
