//! Where the functions of C and POSIX leave their results. They may write more than this.

use ir_grammar::{Function, GlobalKind, Kind, Type, ValueId};

use super::jobs::c_name;

/// The arguments that a call is there to write through, each with the bytes that it is given.
pub(crate) fn buffers(function: &Function, call: ValueId) -> Vec<(ValueId, u64)> {
    let arguments = function.call_arguments(call);
    // The positions of the outputs, and of the numbers whose product is their size.
    let (outputs, factors): (_, &[usize]) = match c_name(function, call).unwrap_or_default() {
        "scanf" => (1..usize::MAX, &[]),
        "fscanf" | "sscanf" => (2..usize::MAX, &[]),
        "read" | "pread" | "recv" | "recvfrom" | "readlink" => (1..2, &[2]),
        "fread" | "fread_unlocked" => (0..1, &[1, 2]),
        "fgets" | "getcwd" | "gethostname" | "getrandom" | "snprintf" | "vsnprintf"
        | "strftime" => (0..1, &[1]),
        "strncpy" | "memcpy" | "memmove" | "memset" => (0..1, &[2]),
        "sprintf" | "vsprintf" | "asprintf" | "strcpy" | "stpcpy" | "strcat" | "strsep"
        | "time" | "gettimeofday" | "wait" | "pipe" | "rand_r" | "mbtowc" | "mbrtowc"
        | "posix_memalign" => (0..1, &[]),
        "getline" | "getdelim" => (0..2, &[]),
        "strtol" | "strtoll" | "strtoul" | "strtoull" | "strtod" | "strtof" | "strtold"
        | "frexp" | "frexpf" | "modf" | "modff" | "stat" | "fstat" | "lstat" | "clock_gettime"
        | "getrusage" | "gmtime_r" | "localtime_r" | "waitpid" => (1..2, &[]),
        "sincos" | "sincosf" | "accept" => (1..3, &[]),
        "strtok_r" => (2..3, &[]),
        "getopt_long" | "getopt_long_only" => (4..5, &[]),
        _ => return Vec::new(),
    };
    let factor =
        |&position: &usize| u64::try_from(function.integer(*arguments.get(position)?)?).ok();
    let stated = factors.iter().map(factor).reduce(|a, b| a?.checked_mul(b?)).flatten();
    let outputs = arguments.iter().take(outputs.end).skip(outputs.start);
    outputs.map(|&it| (it, stated.or_else(|| whole_output(function, it)).unwrap_or(1))).collect()
}

/// The size of a variable that can only be meant as a whole: a string, or a struct of the library.
fn whole_output(function: &Function, pointer: ValueId) -> Option<u64> {
    let ty = match (&function[pointer].kind, function.global(pointer).map(|it| &it.kind)) {
        (Kind::Alloca { allocated, .. }, _) => allocated,
        (_, Some(GlobalKind::Variable(variable))) => &variable.ty,
        _ => return None,
    };
    let is_whole = match ty {
        Type::Array(array) => array.element == Type::Integer(8),
        Type::Named(name) => matches!(
            name.text()?.strip_prefix("struct.")?,
            "stat" | "timespec" | "timeval" | "tm" | "rusage"
        ),
        _ => false,
    };
    function.layout.alloc_size(ty)?.fixed().filter(|_| is_whole)
}

/// Whether the call is there to set this variable of the library.
pub(crate) fn sets_global(function: &Function, call: ValueId, global: ValueId) -> bool {
    let variable = function.global(global).and_then(|it| it.name.text());
    matches!(
        variable.zip(c_name(function, call)),
        Some(("optarg" | "optind" | "optopt", "getopt" | "getopt_long" | "getopt_long_only"))
            | Some(("environ", "setenv" | "putenv" | "unsetenv"))
            | Some(("timezone" | "daylight" | "tzname", "tzset"))
    )
}
