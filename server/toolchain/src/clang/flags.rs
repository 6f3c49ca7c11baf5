//! Which flags of a build go to clang.
//!
//! A database may hold any compiler's flags, and many of them write files or load programs. So of
//! those we keep only the families that decide what the code means. Of the flags that the user
//! types we keep the others too, so that clang can say what is wrong with them.

/// Flags that say what the code means, and take a value: joined, or as the next word.
const MEANING_WITH_VALUE: &str = "-I -D -U -F -x -isystem -iquote -idirafter -include -imacros \
    -isysroot -iframework -iprefix -iwithprefix -iwithprefixbefore -ivfsoverlay -cxx-isystem \
    --sysroot -target -arch -resource-dir --gcc-toolchain --std --include --include-directory";

/// The starts of the other flags that say what the code means.
const MEANING: &str = "-O -f -m -std= -stdlib -nostdinc -nostdlibinc -nobuiltininc -pthread -ansi \
    -undef -trigraphs --target= --gcc-install-dir= --driver-mode= --cuda- --offload-arch= -nocuda \
    -nogpu -cl-";

/// Flags whose value, the next word, names an output or goes to another program.
const UNWANTED_WITH_VALUE: &str = "-o --output -MF -MT -MQ -MJ -dependency-file -dependency-dot \
    -serialize-diagnostics --serialize-diagnostics -serialize-diagnostic-file -index-store-path \
    -index-unit-output-path -gen-cdb-fragment-path -module-dependency-dir -dumpdir -dumpbase \
    -include-pch -load -plugin -add-plugin -Xlinker -Xassembler -Xanalyzer -aux-info --config \
    -fdebug-compilation-dir -fmodules-user-build-path -working-directory";

/// The starts of the flags that write files, load programs, ask for something other than optimised
/// IR, or change the debug information and the messages that we read.
const UNWANTED: &str = "-o --output -M -g -emit- -save- --save- --coverage -coverage --config \
    --analyze --precompile --write- -include-pch -ftest-coverage -fprofile-arcs -fcoverage- \
    -fprofile-note -ftime- -fstack-usage -fcallgraph-info -fdump- -fopt-info -fsave-optimization- \
    -foptimization-record- -fproc-stat- -fcrash-diagnostics -fmodules-cache-path -fmodule-output \
    -fmodule-mapper -fdeps- -fthin-link -fthinlto -flto -ffat-lto -fwhole-program -fembed-bitcode \
    -fvirtual-function-elimination -fplugin -fpass-plugin -fsyntax-only -fdriver-only -fixit \
    -fdebug- -ffile-prefix-map -ffile-compilation-dir -fdiagnostics- -fcolor-diagnostics \
    -fdiscard-value-names -fno-standalone-debug -flimit-debug-info -module- -fcas- -fdepscan";

const UNWANTED_EXACTLY: [&str; 5] = ["-c", "-S", "-E", "-", "--"];

/// An option of `-mllvm` with one of these in its name writes something.
const LLVM_OUTPUTS: &str = "file dir path output print dump dot view stats time remarks load";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Origin {
    User,
    Database,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Flag {
    pub(super) word: String,
    /// The next word, if it belongs to this one.
    value: Option<String>,
    /// Whether it goes past the driver, with `-Xclang` before each word.
    is_for_frontend: bool,
}

impl Flag {
    pub(super) fn new(word: impl Into<String>) -> Flag {
        Flag { word: word.into(), value: None, is_for_frontend: false }
    }

    pub(super) fn words(&self) -> impl Iterator<Item = &str> {
        let own = [Some(self.word.as_str()), self.value.as_deref()].into_iter().flatten();
        own.flat_map(|word| self.is_for_frontend.then_some("-Xclang").into_iter().chain([word]))
    }

    /// Whether an error about the command line, not about a place in the source, quotes this flag.
    pub(super) fn is_blamed_in(&self, complaint: &str) -> bool {
        let blames = |cause: &str| {
            let cause = cause.split("did you mean").next().unwrap_or(cause);
            let quotes = |text: &str| cause.contains(&format!("'{text}'"));
            let quotes_value = |(name, value)| {
                quotes(value)
                    && (quotes(&format!("{name}=")) || matches!(name, "-march" | "-mtune"))
            };
            quotes(&self.word) || self.word.split_once('=').is_some_and(quotes_value)
        };
        let errors = complaint.lines().filter_map(|line| line.split_once("error: "));
        errors.filter(|(place, _)| place.matches(':').count() <= 1).any(|(_, cause)| blames(cause))
    }

    fn is_wanted(&self, origin: Origin) -> bool {
        let word = self.word.as_str();
        let starts_with_one_of = |list: &str| list.split(' ').any(|start| word.starts_with(start));
        if word == "-mllvm" {
            let name = self.value.as_deref().and_then(|it| it.split('=').next()).unwrap_or("");
            let is_output = |part| LLVM_OUTPUTS.split(' ').any(|output| output == part);
            return name.starts_with('-') && !name.split('-').any(is_output);
        }
        let is_unwanted = starts_with_one_of(UNWANTED)
            || is_one_of(word, UNWANTED_WITH_VALUE)
            || UNWANTED_EXACTLY.contains(&word);
        let has_meaning = starts_with_one_of(MEANING) || starts_with_one_of(MEANING_WITH_VALUE);
        !is_unwanted && (has_meaning || origin == Origin::User)
    }
}

fn is_one_of(word: &str, list: &str) -> bool {
    list.split(' ').any(|member| member == word)
}

/// The flags among `words` that go to clang. The names of a database's inputs are not among them.
pub(super) fn select(words: &[String], origin: Origin) -> Vec<Flag> {
    let mut flags = Vec::new();
    let mut words = unwrap(words).into_iter();
    while let Some((word, is_for_frontend)) = words.next() {
        let takes_value = word == "-mllvm"
            || is_one_of(word, MEANING_WITH_VALUE)
            || is_one_of(word, UNWANTED_WITH_VALUE);
        let value = takes_value.then(|| words.next()).flatten().map(|(it, _)| it.to_owned());
        // Without its value it would take our next word, and clang reads flags from an `@file`.
        let is_unsafe = takes_value && value.as_ref().is_none_or(|it| it.starts_with('@'));
        let flag = Flag { word: word.to_owned(), value, is_for_frontend };
        if !is_unsafe && flag.is_wanted(origin) {
            flags.push(flag);
        }
    }
    flags
}

/// Takes out the words that `-Xclang`, `-Wp,` and their like pass on, each with whether it is for
/// the frontend.
fn unwrap(words: &[String]) -> Vec<(&str, bool)> {
    let mut bare = Vec::new();
    let mut words = words.iter().map(String::as_str);
    while let Some(word) = words.next() {
        if word == "-Xclang" {
            bare.extend(words.next().map(|inner| (inner, true)));
        } else if let Some(inner) = word.strip_prefix("-Xclang=") {
            bare.push((inner, true));
        } else if let Some(inner) = word.strip_prefix("-mllvm=") {
            bare.extend([("-mllvm", false), (inner, false)]);
        } else if let Some(list) = word.strip_prefix("-Wp,") {
            // `-Wp,-MD,file` names its output in a word of its own.
            bare.extend(
                list.split(',').take_while(|it| !it.starts_with("-M")).map(|it| (it, false)),
            );
        } else if word != "-Xpreprocessor" {
            bare.push((word, false));
        }
    }
    bare
}

/// The `-O` flag that counts.
pub(super) fn optimisation(flags: &[Flag]) -> Option<&str> {
    let words = flags.iter().map(|flag| flag.word.as_str());
    words.rev().find(|word| word.starts_with("-O") && !word.starts_with("-ObjC"))
}

pub(super) fn is_optimised(flags: &[Flag]) -> bool {
    optimisation(flags).is_some_and(|level| level != "-O0")
}
