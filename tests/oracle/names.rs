//! The names of accesses in what real compilers emit. The compiler also judges each name that is
//! said to be typeable.

use std::collections::BTreeSet;

use memssa_document::Document;
use memssa_source::name_at;

use crate::{fixtures, tools};

struct Compiler {
    program: &'static str,
    /// With these it reads standard input.
    flags: &'static [&'static str],
    /// How its debug metadata names that.
    file: &'static str,
    emit: &'static [&'static str],
    check: &'static [&'static str],
    /// What stands before and after an expression that is copied to a local.
    copy: [&'static str; 2],
}

const CLANG: Compiler = Compiler {
    program: "clang-22",
    flags: &["-xc", "-", "-w"],
    file: "<stdin>",
    emit: &["-g", "-S", "-emit-llvm", "-o", "-"],
    check: &["-fsyntax-only"],
    copy: ["{ __auto_type copy = (0, ", "); }"],
};

const CLANG_CXX: Compiler = Compiler {
    flags: &["-xc++", "-std=c++20", "-", "-w"],
    copy: ["{ auto copy = ", "; }"],
    ..CLANG
};

const RUSTC: Compiler = Compiler {
    program: "rustc",
    flags: &["-", "--edition=2024", "--crate-type=lib", "-Awarnings", "-o", "-"],
    file: "<anon>",
    emit: &["-g", "--emit=llvm-ir"],
    check: &["--emit=mir"],
    copy: ["unsafe { let _copy = ", "; }"],
};

fn check(compiler: &Compiler, options: &[&str], fixture: &str) {
    let source = fixtures::read(&format!("names/{fixture}"));
    let arguments = [compiler.flags, compiler.emit, options].concat();
    let document = Document::new(tools::run(compiler.program, &arguments, &source).stdout);
    let (mut named, mut copying, mut copies) = (String::new(), String::new(), 0);
    for (line, number) in source.lines().zip(1..) {
        let Some((code, _)) = line.split_once(" //: ") else {
            named += &format!("{line}\n");
            copying += &format!("{line}\n");
            continue;
        };
        let accesses =
            memssa_source::accesses_at_source(&document, compiler.file, number, None).into_iter();
        let names = BTreeSet::from_iter(accesses.filter_map(|it| name_at(&document, it)));
        let mut descriptions = Vec::from_iter(names.iter().map(|it| &*it.0));
        descriptions.dedup();
        named += &format!("{code} //: {}\n", descriptions.join("; "));
        for expression in names.iter().filter_map(|it| it.1.as_ref()) {
            // A pragma must stand right before its loop.
            if !code.contains("for (") {
                copying += &compiler.copy.join(expression);
                copies += 1;
            }
        }
        copying += &format!("{code}\n");
    }
    let differing = named.lines().zip(source.lines()).filter(|(found, stated)| found != stated);
    let differing = Vec::from_iter(differing.map(|it| it.0));
    assert!(differing.is_empty(), "{fixture} {options:?}:\n{}", differing.join("\n"));
    assert!(copies >= 10, "only {copies} names are typeable");
    tools::run(compiler.program, &[compiler.flags, compiler.check].concat(), &copying);
}

#[test]
fn c_is_named_in_its_own_words() {
    check(&CLANG, &["-O2"], "names.c");
}

#[test]
fn so_it_is_from_debug_intrinsics_and_typed_pointers() {
    check(&Compiler { program: "clang-14", ..CLANG }, &["-O2"], "names.c");
}

#[test]
fn cxx_is_named_whether_or_not_its_classes_are_described() {
    check(&CLANG_CXX, &["-O2"], "names.cpp");
    check(&CLANG_CXX, &["-O2", "-fstandalone-debug"], "names.cpp");
}

#[test]
fn rust_is_named_in_its_own_words() {
    check(&RUSTC, &["-O"], "names.rs");
}
