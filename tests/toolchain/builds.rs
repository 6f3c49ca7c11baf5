//! C and C++ projects as people set them up. If their own command compiles, ours does.

use serde_json::json;

use crate::project::Project;

const LOOP: &str =
    "void add(int *v, const int *k, int n) { for (int i = 0; i < n; i++) v[i] += *k; }\n";
const CMAKE: &str = "cmake_minimum_required(VERSION 3.16)\nset(CMAKE_EXPORT_COMPILE_COMMANDS ON)\n";

/// Each command ends in its file.
fn with_database(files: &[(&str, &str)], commands: &[&str]) -> Project {
    let entry =
        |it: &&str| json!({"directory": "$ROOT", "command": it, "file": it.rsplit(' ').next()});
    let database = json!(Vec::from_iter(commands.iter().map(entry))).to_string();
    Project::new(&[files, &[("compile_commands.json", &database)]].concat())
}

#[test]
fn cmakes_precompiled_header_need_not_be_built() {
    let lists = format!(
        "{CMAKE}project(p C)\nadd_library(a a.c)\ntarget_precompile_headers(a PRIVATE <stdint.h>)\n"
    );
    for compiler in ["gcc", "clang-22"] {
        let source = format!("int32_t z; {LOOP}");
        Project::plain(&[("CMakeLists.txt", &lists), ("a.c", &source)])
            .after(&format!("CC={compiler} cmake -G Ninja -S . -B build"))
            .finds("loops .", "a.c:1:");
    }
}

#[test]
fn mesons_precompiled_header_is_read_as_text() {
    let build = "project('p', 'c')\nlibrary('a', 'a.c', c_pch: 'pch/p.h')\n";
    for compiler in ["gcc", "clang-22"] {
        let source = format!("int32_t z; {LOOP}");
        let project = Project::plain(&[
            ("meson.build", build),
            ("pch/p.h", "#include <stdint.h>\n"),
            ("a.c", &source),
        ])
        .after(&format!("CC={compiler} meson setup build && ninja -C build"));
        project.finds("loops a.c", "a.c:1:");
        project.finds("loops .", "a.c:1:");
    }
}

#[test]
fn a_precompiled_header_beside_its_source_is_passed_over() {
    with_database(&[("pre.h", ""), ("a.c", LOOP)], &["clang-22 -include pre.h -c a.c"])
        .after("clang-22 -x c-header pre.h -o pre.h.pch")
        .finds("loops a.c", "a.c:1:");
}

#[test]
fn a_file_of_a_unity_build_gets_the_flags_of_that() {
    let lists = format!(
        "{CMAKE}project(strip CXX)\nset(CMAKE_UNITY_BUILD ON)\n\
         add_library(strip src/soften.cpp src/version.cpp)\ntarget_include_directories(strip PRIVATE inc)\n"
    );
    let soften = "#include \"strip.h\"\nvoid soften(Strip *s) {\n  for (int k = 0; k < s->count; k++)\n    \
                  s->bytes[k] = s->bytes[k] / 2 + s->floor;\n}\n";
    let project = Project::plain(&[
        ("CMakeLists.txt", &lists),
        ("src/soften.cpp", soften),
        ("src/version.cpp", "int version() { return 3; }\n"),
        (
            "inc/strip.h",
            "#pragma once\nstruct Strip { unsigned char *bytes; int count, floor; };\n",
        ),
    ])
    .after("cmake -G Ninja -S . -B build");
    for named in ["src/soften.cpp", "src", "."] {
        project.finds(&format!("loops {named}"), "src/soften.cpp:3:3: soften: 3 stuck loads\n");
    }
    assert!(project.succeeds("why src/soften.cpp:4:40").stdout.starts_with("`s->floor`"));
}

#[test]
fn module_units_compile_and_their_importers_too() {
    let interface = format!("export module m;\nexport import :part;\nexport {LOOP}");
    let files = [
        ("m.cppm", &*interface),
        ("part.cpp", "export module m:part;\nexport struct S { char *to; int n; };\n"),
        ("a.cpp", "import m;\nvoid f(S *s) { for (int i = 0; i < s->n; i++) s->to[i] = 0; }\n"),
    ];
    for compiler in ["clang++-22 -std=c++20 -fmodule-file=m=stale.pcm", "g++ -fmodules-ts -x c++"] {
        let commands = files.map(|(name, _)| format!("{compiler} -O2 -c {name}"));
        let project = with_database(&files, &commands.each_ref().map(String::as_str));
        assert!(project.succeeds("loops .").stdout.contains(" in 2 loops.\n"));
        project.finds("loops m.cppm", "m.cppm:3:");
        assert_eq!(project.dependencies("a.cpp"), ["a.cpp", "m.cppm", "part.cpp"]);
    }
}

#[test]
fn what_the_projects_compiler_lets_pass_passes() {
    let narrowing = format!("char f(int x) {{ char c[] = {{x}}; return c[0]; }} {LOOP}");
    for command in ["clang++-22 -O2 -Wno-c++11-narrowing -c a.cpp", "g++ -O2 -c a.cpp"] {
        with_database(&[("a.cpp", &narrowing)], &[command]).finds("loops a.cpp", "a.cpp:1:");
    }
}

#[test]
fn sanitizers_and_gccs_profiles_are_left_out_and_named() {
    for flag in [
        "-fsanitize=address,undefined",
        "-fprofile-generate",
        "-fprofile-use",
        "-fprofile-use=a.gcda",
    ] {
        let project = with_database(
            &[("a.c", LOOP), ("a.gcda", "adcg")],
            &[&format!("gcc -g {flag} -c a.c")],
        );
        let run = project.finds("loops a.c", "a.c:1:41: add: 1 stuck load");
        assert!(run.stdout.contains("`*k`") && run.stdout.contains("`v[i]`"), "{}", run.stdout);
        assert!(run.stderr.contains(&format!(": {flag}\n")), "{}", run.stderr);
    }
}

#[test]
fn a_header_stands_for_a_file_that_uses_its_code() {
    let header = format!("static inline {}", LOOP.replace("+=", "OPERATOR"));
    let project = with_database(
        &[
            ("inc/add.h", &header),
            ("inc/all.h", "#include \"add.h\"\n"),
            ("inc/orphan.h", LOOP),
            ("add.c", "#include \"add.h\"\n"),
            (
                "user.c",
                "#include <stdio.h>\n#include \"all.h\"\nvoid f(int *v, int *k, int n) { add(v, k, n); }\n",
            ),
        ],
        &["cc -O2 -Iinc -DOPERATOR=+= -c add.c", "cc -O2 -Iinc -DOPERATOR=+= -c user.c"],
    );
    project.finds("loops inc/add.h", "inc/add.h:1:");
    assert_eq!(project.dependencies("inc/add.h"), ["inc/add.h", "inc/all.h", "user.c"]);
    project.refuses("loops inc/orphan.h", 2, "no source file includes this header");
    assert!(project.succeeds("loops inc/all.h").stdout.contains("inc/all.h has no code here"));
}

#[test]
fn what_lies_in_the_project_is_the_users_whatever_its_path() {
    let header = format!("static {LOOP}");
    let user = "#include <add.h>\nvoid f(int *v, int *k, int n) { add(v, k, n); }\n";
    let project = with_database(
        &[("my.sdk/a.c", LOOP), ("include/c++/add.h", &header), ("b.c", user)],
        &["cc -O2 -c my.sdk/a.c", "cc -O2 -I my.sdk/../include/c++ -c b.c"],
    );
    project.finds("loops my.sdk/a.c", "my.sdk/a.c:1:");
    project.finds("loops b.c", "include/c++/add.h:1:");
}

#[test]
fn a_line_directive_moves_no_place() {
    let source = "struct buf { unsigned char *data; long len; int bias; };\n#line 1\n\
                  void brighten(struct buf *b) {\n  \
                  for (long i = 0; i < b->len; i++) b->data[i] += b->bias;\n}\n";
    let project = Project::new(&[("a.c", source)]);
    let run = project.finds("loops a.c", "a.c:4:3: brighten: 3 stuck loads");
    assert!(
        run.stderr.contains("`#line`") && run.stdout.contains("(recompiled)"),
        "{}",
        run.stdout
    );
    assert!(project.succeeds("why a.c:4:54").stdout.starts_with("`b->bias`"));
}

#[test]
fn a_log_of_diffs_is_refused_and_a_whole_one_gets_no_advice() {
    let source = "void scale(float *v, const int *k, int n) {\n  for (int i = 0; i < n; i++)\n    v[i] *= *k;\n}\n";
    let project = Project::new(&[("a.c", source)]).after(
        "clang-22 -O2 -g -c a.c -mllvm -print-changed=diff 2>diffs.ll &&
         clang-22 -O2 -g -c a.c -mllvm -print-after-all -mllvm -print-module-scope 2>whole.ll",
    );
    project.refuses("history diffs.ll --at a.c:3:13", 2, "-print-changed=diff");
    let run = project.succeeds("history whole.ll --at a.c:3:13");
    assert!(
        run.stdout.contains("hoisted") && run.stderr.is_empty(),
        "{}{}",
        run.stdout,
        run.stderr
    );
}
