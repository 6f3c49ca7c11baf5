//! What well-known functions are for. This never proves that a call does less than its attributes
//! say. It keeps us from advising a promise that the function could not keep.

use ir_grammar::{
    Function, FunctionFlags, MemoryEffects, MemoryKind, ModRef, Ordering, ParameterFlags, Type,
    ValueId,
};

use super::library::is_operator_delete;
use super::{Library, call_effects, call_flags, library_function, ordering};

/// The functions of C and POSIX that write through a pointer or to state that a program can see.
const WRITING: &str = "\
accept accept4 aio_read asctime_r asprintf bcopy bzero clock_gettime confstr ctime_r epoll_wait
explicit_bzero fclose fcntl fflush fgetc fgetpos fgets fgetws fprintf fputc fputs fread fread_unlocked
frexp frexpf frexpl fscanf fseek fstat fstatat fwrite getaddrinfo getc getcwd getdelim getentropy
gethostname getline getopt getopt_long getpeername getrandom getrlimit getrusage gets getsockname
getsockopt gettimeofday gmtime_r iconv inet_ntop inet_pton ioctl localtime_r longjmp lstat mbrtowc
mbsrtowcs mbstowcs mbtowc memccpy memcpy memmove mempcpy memset memset_s mkdtemp mkstemp mktime mmap
modf modff modfl mremap munmap nanosleep pipe pipe2 poll posix_memalign ppoll pread preadv printf
pselect putc putchar puts qsort qsort_r rand_r read readdir readdir_r readlink readv realpath recv
recvfrom recvmsg remquo remquof remquol scanf select setjmp sigaction sigaddset sigemptyset sigfillset
sigprocmask sincos sincosf sincosl snprintf socketpair sprintf sscanf stat statfs stpcpy stpncpy
strcat strcpy strerror_r strftime strlcat strlcpy strncat strncpy strptime strsep strtod strtof
strtoimax strtok strtok_r strtol strtold strtoll strtoul strtoull strtoumax strxfrm swab swprintf
syscall time times uname ungetc vasprintf vfprintf vfscanf vprintf vscanf vsnprintf vsprintf vsscanf
wait wait4 waitpid wcrtomb wcscat wcscpy wcsncpy wcstombs wctomb wmemcpy wmemmove wmemset write";

/// How the symbols of run-time and standard libraries start. Users cannot change those.
const LIBRARIES: [&str; 12] = [
    "__",
    "_ZNSt",
    "_ZNKSt",
    "_ZSt",
    "_ZNSo",
    "_ZNSi",
    "_ZN4core",
    "_ZN3std",
    "_ZN5alloc",
    "_Zn",
    "_Zd",
    "_gfortran",
];

/// How the names of the systems' locks and barriers start.
const SYNCHRONISING: [&str; 17] = [
    "pthread_",
    "sem_",
    "mtx_",
    "cnd_",
    "thrd_",
    "call_once",
    "__atomic_",
    "__sync_",
    "__cxa_guard_",
    "__kmpc_",
    "GOMP_",
    "omp_set_",
    "omp_unset_",
    "EnterCriticalSection",
    "LeaveCriticalSection",
    "AcquireSRWLock",
    "WaitFor",
];
const LOCK_WORDS: [&str; 9] = [
    "mutex",
    "spinlock",
    "spin_lock",
    "rwlock",
    "futex",
    "barrier",
    "condition_variable",
    "condvar",
    "semaphore",
];

fn callee_name(function: &Function, call: ValueId) -> Option<&str> {
    function.global(function.callee(call)?)?.name.text()
}

/// The callee as C spells it. Headers redirect `scanf` to `__isoc99_scanf`, and `stat` to `stat64`.
pub(super) fn c_name(function: &Function, call: ValueId) -> Option<&str> {
    let name = callee_name(function, call)?.trim_start_matches(['\u{1}', '_']);
    let plain = ["isoc99_", "isoc23_"].iter().find_map(|it| name.strip_prefix(it));
    Some(plain.unwrap_or(name).trim_end_matches("64"))
}

/// Whether the callee belongs to a standard library, or frees or synchronises.
pub(crate) fn has_known_job(function: &Function, call: ValueId) -> bool {
    c_name(function, call).is_some_and(|name| WRITING.split_ascii_whitespace().any(|it| it == name))
        || callee_name(function, call)
            .is_some_and(|name| LIBRARIES.iter().any(|it| name.starts_with(it)))
        || library_function(function, call).is_some()
        || frees(function, call)
        || synchronises(function, call)
        || is_named_like_a_lock(function, call)
}

/// Whether the callee's job is to free what its first argument points to.
pub(crate) fn frees(function: &Function, call: ValueId) -> bool {
    let first = function.callee_prototype(call).and_then(|it| it.parameters.first());
    first.is_some_and(|it| it.flags.contains(ParameterFlags::ALLOCPTR))
        || callee_name(function, call)
            .is_some_and(|name| matches!(name, "free" | "realloc") || is_operator_delete(name))
}

/// Whether the call is `operator new`, which LLVM too takes to touch only what it returns.
pub(crate) fn only_allocates(function: &Function, call: ValueId) -> bool {
    library_function(function, call) == Some(Library::New)
}

/// Whether the callee takes only numbers, returns a float, and writes nothing but `errno`.
pub(crate) fn is_mathematical(function: &Function, call: ValueId) -> bool {
    call_effects(function, call) == MemoryEffects::only(MemoryKind::Errno, ModRef::WRITE)
        && matches!(function[call].ty, Type::Float(_))
}

/// Whether the instruction is there to order memory between threads: an atomic that is not relaxed,
/// a fence, a lock or a barrier. Any other call may do so too, for all that we know.
pub(crate) fn synchronises(function: &Function, instruction: ValueId) -> bool {
    let Some(call) = function.call(instruction) else {
        return ordering(function, instruction) > Ordering::Monotonic;
    };
    let flags = call_flags(function, instruction);
    let is_lock = |name: &str| SYNCHRONISING.iter().any(|it| name.starts_with(it));
    !flags.contains(FunctionFlags::NOSYNC)
        && call_effects(function, instruction).overall().contains(ModRef::WRITE)
        && (flags.contains(FunctionFlags::CONVERGENT)
            || call.intrinsic.is_none() && callee_name(function, instruction).is_some_and(is_lock))
}

/// A name proves nothing, as a garbage collector's `barrier` shows. It is enough to withhold advice.
pub(crate) fn is_named_like_a_lock(function: &Function, call: ValueId) -> bool {
    let name = callee_name(function, call).unwrap_or_default().to_ascii_lowercase();
    let mut words = name.split(|it: char| !it.is_ascii_alphabetic());
    LOCK_WORDS.iter().any(|it| name.contains(it))
        || words.any(|word| matches!(word, "lock" | "unlock" | "lockev" | "unlockev"))
}
