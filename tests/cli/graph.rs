use crate::{memssa, temporary_file};

const MODULE: &str = "\
@a = global i32 0
define i32 @first() {
  store i32 1, ptr @a
  %x = load i32, ptr @a
  ret i32 %x
}
define void @second() {
  ret void
}
";

#[track_caller]
fn draw(flags: &[&str]) -> String {
    let run = memssa(&[&["graph", "-"], flags].concat(), MODULE);
    assert_eq!((run.status, run.stderr.as_str()), (0, ""));
    run.stdout
}

#[test]
fn the_name_of_the_output_gives_its_format() {
    for (name, start) in [("g.html", "<!doctype html>"), ("g.SVG", "<svg "), ("g.dot", "digraph ")]
    {
        let path = temporary_file(name, "");
        assert_eq!(draw(&["--function", "first", "-o", &path]), "");
        assert!(std::fs::read_to_string(path).unwrap().starts_with(start), "{name}");
    }
}

#[test]
fn a_page_offers_the_functions_that_were_asked_for() {
    let offered = |flags| draw(flags).matches("<option data-contents").count();
    assert_eq!(
        [offered(&[]), offered(&["--function", "@second"]), offered(&["--focus", "3"])],
        [2, 1, 1]
    );
    assert_eq!(draw(&[]), draw(&[]));
}

#[test]
fn the_focus_selects_the_access_of_its_line() {
    let svg = draw(&["--focus", "4", "--format", "svg"]);
    assert!(svg.contains("row use selected") && svg.contains("row def linked"));
    assert!(!svg.contains("var("), "drawing programs know no variables");
    assert!(draw(&["--focus", "4", "--format", "dot"]).contains("n0:r1:w -> n0:r2:w"));
}

#[test]
fn a_focus_on_a_line_without_an_access_says_so() {
    let run = memssa(&["graph", "-", "--focus", "5", "--format", "svg"], MODULE);
    let note = "<stdin>:5: note: this line has no memory access, so nothing is selected\n";
    assert_eq!((run.status, run.stderr.as_str()), (0, note));
    assert!(run.stdout.contains("MemoryUse(1)") && !run.stdout.contains("row use selected"));
}

#[test]
fn a_slice_leaves_out_what_is_not_related() {
    let module = MODULE.replace("  ret i32", "  store i32 2, ptr @a\n  ret i32");
    for format in ["svg", "dot"] {
        let run = memssa(&["graph", "-", "--focus=4", "--view=slice", "--format", format], &module);
        let has = |text| run.stdout.contains(text);
        assert!(has("3\u{a0}\u{a0}store i32 1") && has("1 other access") && !has("store i32 2"));
    }
}

#[test]
fn a_wrong_call_names_its_cause_and_writes_nothing() {
    let kept = temporary_file("kept.svg", "kept");
    for (flags, cause) in [
        (&["--function", "third"][..], "no function named `third` is defined"),
        (&["--focus", "1"], "line 1 is in no function"),
        (&["--focus", "99"], "there is no line 99"),
        (&["--focus", "3", "--function", "second"], "line 3 is not in `second`"),
        (&["-o", &kept], "not 2: @first, @second; choose one with --function or --focus"),
        (&["-o", "graph.png"], "graph.png: error: the name must end in .html, .svg or .dot"),
        (&["-o", "no-such-folder/graph.html"], "no-such-folder/graph.html: error: "),
    ] {
        let run = memssa(&[&["graph", "-"], flags].concat(), MODULE);
        assert_eq!((run.status, run.stdout.as_str()), (2, ""), "{flags:?}");
        assert!(run.stderr.contains(cause), "{}", run.stderr);
    }
    assert_eq!(std::fs::read_to_string(kept).unwrap(), "kept");
}

#[test]
fn a_function_with_errors_is_drawn_all_the_same() {
    let broken = MODULE.replace("ret i32 %x", "br label %nowhere");
    let run = memssa(&["graph", "-", "--function", "first", "--format", "svg"], broken);
    assert_eq!(run.status, 1);
    assert!(run.stderr.starts_with("<stdin>:5:12: error: ") && run.stdout.contains("MemoryUse(1)"));
}
