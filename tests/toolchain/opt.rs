//! Running `opt`.

use std::path::Path;

use memssa_toolchain::{ErrorKind, Opt};

const STORES: &str = "define void @f(ptr %p) {
  store i32 1, ptr %p
  store i32 2, ptr %p
  ret void
}";

#[test]
fn opt_gives_the_module_and_what_printers_wrote() {
    let run = |pipeline| Opt::find(None, 22).run(Path::new("a.ll"), STORES, pipeline, &[]).unwrap();
    let output = run("dse,print<memoryssa>");
    assert!(output.module.contains("store i32 2") && !output.module.contains("store i32 1"));
    assert!(output.log.starts_with("MemorySSA for function: f"), "{}", output.log);
    assert_eq!(run("dse").log, "");
}

#[test]
fn a_failure_of_opt_names_its_cause() {
    let run =
        |opt: Opt, text, pipeline| opt.run(Path::new("a.ll"), text, pipeline, &[]).unwrap_err();
    let error = run(Opt::find(None, 22), STORES, "nonsense");
    assert!(error.message.contains("unknown pass name 'nonsense'"), "{error}");
    let error = run(Opt::find(None, 22), "\nnonsense", "dse");
    assert!(error.message.contains("a.ll:2:1: error"), "{error}");
    let error = run(Opt::find(Some("./no-such-opt".into()), 22), STORES, "dse");
    assert_eq!(error.kind, ErrorKind::MissingProgram);
}
