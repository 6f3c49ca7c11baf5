//! The library functions that LLVM knows by name.
//!
//! A name is trusted only if the prototype fits, the target has the function, and neither the call
//! nor the caller opts out. It gives sizes, and freshness to `operator new`, but never effects.

use ir_grammar::{Function, FunctionFlags, ParameterFlags, Type, ValueId};

use super::{argument_flags, call_flags};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Library {
    /// `memcmp`, `bcmp`, `memchr`.
    Search,
    /// `__memcpy_chk`, `__memset_chk`.
    Checked,
    /// `memccpy`.
    CopyUntil,
    /// `strncpy`.
    CopyPadded,
    /// `strcpy`, `strcat`, `strncat`.
    CopyString,
    /// `memset_pattern4` and its like, with the size of the pattern.
    FillPattern(u64),
    /// `operator new`, `__kmpc_alloc_shared`.
    New,
    /// `strdup`, `strndup`.
    Duplicate,
}

/// The callee's name, unless the call or the caller says that it is no library function.
fn builtin_name(function: &Function, call: ValueId) -> Option<&str> {
    function.call(call).filter(|site| site.matches_callee)?;
    let name = function.global(function.callee(call)?)?.name.text()?;
    let flags = call_flags(function, call);
    let caller = &function.prototype.attributes;
    let opts_out = flags.contains(FunctionFlags::NOBUILTIN)
        && !flags.contains(FunctionFlags::BUILTIN)
        || caller.flags.contains(FunctionFlags::NO_BUILTINS)
        || caller.disabled_builtins.iter().any(|disabled| disabled == name);
    (!opts_out).then_some(name)
}

/// Whether the result is an object of just the size asked for. `allocsize` alone gives a least size.
pub(crate) fn allocates_exactly(function: &Function, call: ValueId) -> bool {
    let is_allocator = |name: &str| {
        matches!(name, "malloc" | "calloc" | "realloc" | "aligned_alloc")
            || ["__rust_alloc", "__rust_alloc_zeroed", "__rust_realloc"]
                .iter()
                .any(|it| name.ends_with(it))
    };
    builtin_name(function, call).is_some_and(is_allocator)
        || library_function(function, call) == Some(Library::New)
}

pub(super) fn is_operator_delete(name: &str) -> bool {
    ["_Zdl", "_Zda", "??3@", "??_V@"].iter().any(|it| name.starts_with(it))
}

/// Whether LLVM knows the call to free its first argument. `free` is known by its attributes.
pub(crate) fn only_frees(function: &Function, call: ValueId) -> bool {
    let is_marked =
        argument_flags(function, call, 0).iter().any(|it| it.contains(ParameterFlags::ALLOCPTR));
    function[call].ty == Type::Void
        && (is_marked || builtin_name(function, call).is_some_and(is_operator_delete))
}

/// Whether the call is sure to end the life of the object that its first argument points to.
pub fn surely_frees(function: &Function, call: ValueId) -> bool {
    let name = builtin_name(function, call);
    let is_marked = call_flags(function, call).contains(FunctionFlags::FREES);
    is_marked && (only_frees(function, call) || name == Some("free"))
        || only_frees(function, call) && name.is_some_and(is_operator_delete)
}

/// Whether no program may count on the callee to synchronise, whatever locks it takes inside.
pub(super) fn is_unsynchronised(function: &Function, call: ValueId) -> bool {
    const NAMES: [&str; 30] = [
        "bcopy",
        "bzero",
        "free",
        "frexp",
        "frexpf",
        "frexpl",
        "memalign",
        "memcpy",
        "memmove",
        "mempcpy",
        "memset",
        "modf",
        "modff",
        "modfl",
        "posix_memalign",
        "remquo",
        "remquof",
        "remquol",
        "sincos",
        "sincosf",
        "sincosl",
        "stpcpy",
        "stpncpy",
        "strlcat",
        "strlcpy",
        "valloc",
        "wcscpy",
        "wmemcpy",
        "wmemmove",
        "wmemset",
    ];
    let is_listed = |name: &str| NAMES.contains(&name) || is_operator_delete(name);
    builtin_name(function, call).is_some_and(is_listed)
        || allocates_exactly(function, call)
        || library_function(function, call).is_some()
}

pub(crate) fn library_function(function: &Function, call: ValueId) -> Option<Library> {
    let (library, prototype) = look_up(function, builtin_name(function, call)?)?;
    let signature = &function.callee_prototype(call)?.signature;
    let types = [&signature.result].into_iter().chain(&signature.parameters);
    let fits = prototype.len() == signature.parameters.len() + 1
        && prototype.bytes().zip(types).all(|(letter, ty)| fits(function, letter, ty));
    fits.then_some(library)
}

/// A prototype is a letter for the result, then one for each parameter: see [`fits`].
fn look_up(function: &Function, name: &str) -> Option<(Library, String)> {
    let triple = &function.triple;
    let is_gpu = triple.is_amdgpu() || triple.is_nvptx();
    let (library, prototype) = match name {
        "__kmpc_alloc_shared" if is_gpu => (Library::New, "pz"),
        _ if is_gpu => return None,
        "memcmp" => (Library::Search, "ippz"),
        "bcmp" if triple.has("linux") || triple.has("freebsd") => (Library::Search, "ippz"),
        "memchr" => (Library::Search, "ppiz"),
        "__memcpy_chk" => (Library::Checked, "pppzz"),
        "__memset_chk" => (Library::Checked, "ppizz"),
        "memccpy" => (Library::CopyUntil, "pppiz"),
        "strncpy" => (Library::CopyPadded, "pppz"),
        "strcpy" | "strcat" => (Library::CopyString, "ppp"),
        "strncat" => (Library::CopyString, "pppz"),
        "memset_pattern4" if triple.is_darwin() => (Library::FillPattern(4), "vppz"),
        "memset_pattern8" if triple.is_darwin() => (Library::FillPattern(8), "vppz"),
        "memset_pattern16" if triple.is_darwin() => (Library::FillPattern(16), "vppz"),
        "strdup" | "__strdup" => (Library::Duplicate, "pp"),
        "strndup" | "__strndup" => (Library::Duplicate, "ppz"),
        _ => return Some((Library::New, itanium_new(name).or_else(|| microsoft_new(name))?)),
    };
    Some((library, prototype.to_owned()))
}

fn itanium_new(name: &str) -> Option<String> {
    let rest = name.strip_prefix("_Znw").or_else(|| name.strip_prefix("_Zna"))?;
    let (size, mut rest) = match rest.split_at_checked(1)? {
        ("m", rest) => ('l', rest),
        ("j", rest) => ('i', rest),
        _ => return None,
    };
    let mut prototype = String::from_iter(['p', size]);
    for (mangled, letter) in
        [("St11align_val_t", size), ("RKSt9nothrow_t", 'p'), ("12__hot_cold_t", 'b')]
    {
        if let Some(after) = rest.strip_prefix(mangled) {
            prototype.push(letter);
            rest = after;
        }
    }
    rest.is_empty().then_some(prototype)
}

fn microsoft_new(name: &str) -> Option<String> {
    let prototype = match name.strip_prefix("??2@YAP").or_else(|| name.strip_prefix("??_U@YAP"))? {
        "AXI@Z" => "pi",
        "AXIABUnothrow_t@std@@@Z" => "pip",
        "EAX_K@Z" => "pl",
        "EAX_KAEBUnothrow_t@std@@@Z" => "plp",
        _ => return None,
    };
    Some(prototype.to_owned())
}

fn fits(function: &Function, letter: u8, ty: &Type) -> bool {
    let int = 8 * function.triple.int_size() as u32;
    match (letter, ty) {
        (b'v', Type::Void) | (b'p', Type::Pointer(_)) | (b'b', Type::Integer(8)) => true,
        (b'i', &Type::Integer(width)) => width == int,
        (b'l', &Type::Integer(width)) => width >= int,
        (b'z', &Type::Integer(width)) => width == function.layout.index_width(0),
        _ => false,
    }
}
