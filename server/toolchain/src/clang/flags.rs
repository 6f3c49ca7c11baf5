//! Which flags of a build go to clang.
//!
//! All do, but for those that write files, load programs, or ask for something other than optimised
//! IR. clang itself says which of another compiler's flags it does not know.

use std::path::Path;

use crate::language::Language;

/// Flags whose value may be the next word, and may look like a flag or a source file.
const WITH_VALUE: &str = "-I -D -U -F -x -isystem -iquote -idirafter -include -include-pch \
    -imacros -isysroot -ivfsoverlay --sysroot -target --include --param -mllvm";

/// Flags whose value, the next word, names an output or goes to another program.
const UNWANTED_WITH_VALUE: &str = "-o --output -MF -MT -MQ -MJ -dependency-file -dependency-dot \
    -serialize-diagnostics --serialize-diagnostics -serialize-diagnostic-file -index-store-path \
    -index-unit-output-path -gen-cdb-fragment-path -module-dependency-dir -dumpdir -dumpbase \
    -load -plugin -add-plugin -Xlinker -Xassembler -Xanalyzer -aux-info --config \
    -fdebug-compilation-dir -fmodules-user-build-path -working-directory";

/// The starts of the flags that write files, load programs, ask for something other than optimised
/// IR, or change the debug information and the messages that we read.
const UNWANTED: &str = "-o --output -M -g -emit- -save- --save- --coverage -coverage --config \
    --analyze --precompile --write- -ftest-coverage -fprofile-arcs -fcoverage- \
    -fprofile-note -ftime- -fstack-usage -fcallgraph-info -fdump- -fopt-info -fsave-optimization- \
    -foptimization-record- -fproc-stat- -fcrash-diagnostics -fmodules-cache-path -fmodule-output \
    -fmodule-mapper -fdeps- -fthin-link -fthinlto -flto -ffat-lto -fwhole-program -fembed-bitcode \
    -fvirtual-function-elimination -fplugin -fpass-plugin -fsyntax-only -fdriver-only -fixit \
    -fdebug- -ffile-prefix-map -ffile-compilation-dir -fdiagnostics- -fcolor-diagnostics \
    -fdiscard-value-names -fno-standalone-debug -flimit-debug-info -module- -fcas- -fdepscan \
    -dependency- -serialize- --serialize- -index- -working-directory -fmodule-header -foffload-lto";

/// The starts of the flags that only the user may give: they run other programs, stop the compiler
/// early, or have it talk.
const UNWANTED_IN_DATABASE: &str = "-B --prefix -X -ccc- --ptxas-path --offload-arch-tool \
    --amdgpu-arch-tool --nvptx-arch-tool -### -v --verbose --version -H -R -help --help -print- \
    --print- -dump -rewrite- -extract-api --emit- --compile --assemble --preprocess --dependencies \
    --user-dependencies --migrate -arcmt- -fpch- -Winvalid-pch";

/// The starts of the flags that add checks or counters, whose loads and stores would hide the user's.
const INSTRUMENTATION: &str = "-fsanitize -fno-sanitize -fprofile-generate -fprofile-instr-generate \
    -fcs-profile-generate -fprofile-update -fmemory-profile= -finstrument-function -fxray- -pg";

const UNWANTED_EXACTLY: [&str; 5] = ["-c", "-S", "-E", "-", "--"];

/// An option of `-mllvm` or `-Xclang` with one of these in its name writes something.
const OUTPUTS: &str = "file dir path output print dump dot view stats time remarks load plugin";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum FlagSource {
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

    pub(super) fn for_frontend(word: &str, value: &str) -> Flag {
        Flag { word: word.to_owned(), value: Some(value.to_owned()), is_for_frontend: true }
    }

    /// If this is the flag `name`, its value: the next word, or what is joined to it.
    pub(super) fn value_of(&self, name: &str) -> Option<&str> {
        let joined = self.word.strip_prefix(name)?;
        if joined.is_empty() {
            self.value.as_deref()
        } else {
            Some(joined).filter(|it| !it.starts_with('-'))
        }
    }

    pub(super) fn instruments(&self) -> bool {
        starts_with_one_of(&self.word, INSTRUMENTATION)
    }

    /// Whether it asks for a profile that is GCC's, or is not there.
    pub(super) fn lacks_profile(&self, directory: &Path) -> bool {
        let (name, path) = self.word.split_once('=').unwrap_or((&self.word, "."));
        let path = directory.join(path);
        let file = if path.is_dir() { path.join("default.profdata") } else { path };
        let is_gccs =
            file.extension().is_some_and(|it| it == "gcda" || it == "afdo" || it == "gcov");
        is_one_of(name, "-fprofile-use -fprofile-instr-use -fauto-profile")
            && (is_gccs || !file.is_file())
    }

    pub(super) fn allows_modules(&self) -> bool {
        starts_with_one_of(&self.word, "-std=c++2 -std=gnu++2")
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
            quotes(&self.word)
                || quotes(&spell(std::slice::from_ref(self)))
                || self.word.split_once('=').is_some_and(quotes_value)
        };
        let errors = complaint.lines().filter_map(|line| line.split_once("error: "));
        errors.filter(|(place, _)| place.matches(':').count() <= 1).any(|(_, cause)| blames(cause))
    }

    fn is_wanted(&self, origin: FlagSource) -> bool {
        let word = self.word.as_str();
        let names_output = |option: &str| {
            let name = option.split('=').next().unwrap_or(option);
            name.split('-').any(|part| is_one_of(part, OUTPUTS))
        };
        if word == "-mllvm" {
            return self
                .value
                .as_deref()
                .is_some_and(|it| it.starts_with('-') && !names_output(it));
        }
        let is_unwanted = starts_with_one_of(word, UNWANTED)
            || is_one_of(word, UNWANTED_WITH_VALUE)
            || UNWANTED_EXACTLY.contains(&word);
        let needs_user = starts_with_one_of(word, UNWANTED_IN_DATABASE)
            || self.is_for_frontend
                && !starts_with_one_of(word, "-I -D -fmodule-")
                && names_output(word);
        !is_unwanted && (origin == FlagSource::User || !needs_user)
    }
}

fn starts_with_one_of(word: &str, list: &str) -> bool {
    list.split(' ').any(|start| word.starts_with(start))
}

fn is_one_of(word: &str, list: &str) -> bool {
    list.split(' ').any(|member| member == word)
}

/// The flags among `words` that go to clang. The names of a database's inputs are not among them.
pub(super) fn select(words: &[String], origin: FlagSource) -> Vec<Flag> {
    let mut flags = Vec::new();
    let mut words = unwrap(words).into_iter().peekable();
    while let Some((word, is_for_frontend)) = words.next() {
        let takes_value = is_one_of(word, WITH_VALUE)
            || is_one_of(word, UNWANTED_WITH_VALUE)
            || word.starts_with("-X");
        // A word that is neither a flag nor a source belongs to the flag before it.
        let is_value =
            |next: &str| !next.starts_with('-') && Language::of(next.as_ref()) != Some(Language::C);
        let is_flag = word.starts_with('-');
        let value =
            words.next_if(|it| takes_value || is_flag && is_value(it.0)).map(|it| it.0.to_owned());
        // Without its value it would take our next word, and clang reads flags from an `@file`.
        let is_unsafe = value.as_ref().map_or(takes_value, |it| {
            it.starts_with('@') && (takes_value || origin == FlagSource::Database)
        });
        let flag = Flag { word: word.to_owned(), value, is_for_frontend };
        if !is_unsafe && (is_flag || origin == FlagSource::User) && flag.is_wanted(origin) {
            flags.push(flag);
        }
    }
    flags
}

pub(super) fn spell(flags: &[Flag]) -> String {
    Vec::from_iter(flags.iter().flat_map(Flag::words)).join(" ")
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
