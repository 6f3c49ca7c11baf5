use std::path::Path;

use super::Database;
use super::flags::{Flag, FlagSource, select};

fn from_database(command: &str) -> Result<String, String> {
    let json = serde_json::json!([{"directory": ".", "file": "a.c", "command": command}]);
    let database = Database::parse(json.to_string().as_bytes(), Path::new("/nowhere")).unwrap();
    database.flags().next().unwrap().map(|words| words.join(" "))
}

#[track_caller]
fn check(command: &str, expected: &str) {
    assert_eq!(from_database(command).as_deref(), Ok(expected));
}

#[test]
fn what_gives_the_code_its_meaning_is_kept() {
    let meaning = "-O3 -DA=1 -D B -Iinc -isystem sys -include c.h -std=gnu11 -march=native \
                   -fno-strict-aliasing --sysroot /s -x c -mllvm -inline-threshold=9 -Wno-register \
                   --new-flag value -Xclang -new-flag";
    check(&format!("cc {meaning} -c a.c b.c && strip -g a.o"), meaning);
    check(r#"cc "-DS=\"a b\"" '-DT=$(x)' a.c"#, r#"-DS="a b" -DT=$(x)"#);
    check("cc -Wp,-D_FORTIFY_SOURCE=2 -Xpreprocessor -fopenmp a.c", "-D_FORTIFY_SOURCE=2 -fopenmp");
}

#[test]
fn no_flag_that_writes_or_loads_is_kept() {
    for flags in [
        "-o a.o -oa.o --output=a.o",
        "-MD -MMD -MP -MF a.d -MFa.d -MT -Da -MQ b -MJ a.json",
        "-Wp,-MD,a.d -Wp,-MMD,-Da -Xclang -dependency-file -Xclang -Da",
        "-save-temps -save-temps=obj --save-temps -save-stats",
        "-ftime-trace=t -fstack-usage --coverage -ftest-coverage -gsplit-dwarf",
        "-fsave-optimization-record -foptimization-record-file=r -fproc-stat-report=r",
        "-fmodules-cache-path=m -fmodule-output=m --serialize-diagnostics d",
        "-fplugin=p.so -fpass-plugin=p.so -Xclang -load -Xclang p.so -B tools --config c",
        "-mllvm -info-output-file=f -mllvm=-print-after-all -mllvm -dot-cfg",
        "-flto=thin -ffile-prefix-map=/a=/b -g0 -E -fsyntax-only",
        "-Xclang -include -Xclang=@more -I",
    ] {
        check(&format!("cc a.c {flags}"), "");
    }
}

#[test]
fn the_compilers_name_implies_flags() {
    check("ccache /usr/bin/g++-13 a.c -O2", "--driver-mode=g++ -O2");
    check("arm-none-eabi-gcc-12.2 -O2 a.c", "--target=arm-none-eabi -O2");
    check("musl-gcc -O2 a.c", "-O2");
}

#[test]
fn a_command_that_is_of_no_use_says_why() {
    for (command, cause) in [
        ("cl.exe /O2 a.c", "flags for MSVC"),
        ("cc 'unclosed", "no command for it that can be read"),
        ("cc @gone.rsp a.c", "gone.rsp, which cannot be read"),
    ] {
        assert!(from_database(command).unwrap_err().contains(cause), "{command}");
    }
}

#[test]
fn response_files_are_read_but_not_in_a_circle() {
    let folder = tempfile::tempdir().unwrap();
    let [outer, inner] = ["outer", "inner"].map(|name| folder.path().join(name));
    std::fs::write(&outer, format!("-DA\r\n'@{}' -DC", inner.display())).unwrap();
    std::fs::write(&inner, "-DB -MF a.d").unwrap();
    let command = format!("cc '@{}' a.c", outer.display());
    check(&command, "-DA -DB -DC");
    std::fs::write(&inner, format!("'@{}'", outer.display())).unwrap();
    assert!(from_database(&command).is_err());
}

#[test]
fn the_user_keeps_unknown_flags_but_no_outputs() {
    let words = ["-o", "a.o", "--param", "a=1", "-MD", "-Wall", "-c"].map(String::from);
    let flags = select(&words, FlagSource::User);
    assert_eq!(Vec::from_iter(flags.iter().flat_map(Flag::words)), ["--param", "a=1", "-Wall"]);
}

#[test]
fn only_an_error_of_the_command_line_blames_a_flag() {
    let blames = |flag, complaint| Flag::new(flag).is_blamed_in(complaint);
    let misspelt = "clang: error: unknown argument '-fa'; did you mean '-fb'?";
    assert!(blames("-fa", misspelt) && !blames("-fb", misspelt));
    assert!(blames("-mx=y", "clang-22: error: unsupported argument 'y' to option '-mx='"));
    assert!(blames("-march=z", "error: unknown target CPU 'z'"));
    assert!(!blames("-fa", "a.c:1:2: error: this needs '-fa'"));
}
