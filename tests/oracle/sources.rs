//! The situations that people report, compiled as each file's comment says. The line marked `HERE`
//! gets the cause that the comment names. `advice.rs` has the remedies that need a compiler.

use memssa_document::Document;
use memssa_explain::{Question, WhyFormat, WhyOptions, why};
use serde_json::Value;

use crate::{fixtures, tools};

struct Answer {
    text: String,
    json: Value,
}

/// One for each marked line.
fn answers(name: &str, flags: &[&str]) -> Vec<Answer> {
    let source = fixtures::read(&format!("source/{name}"));
    let path = format!("{}/../../tests/fixtures/source/{name}", env!("CARGO_MANIFEST_DIR"));
    let mut comments = source.lines().map(|it| it.trim_start_matches(['/', '!', ' ']));
    let is_command =
        |it: &&str| ["clang-", "clang++", "rustc ", "flang-"].iter().any(|c| it.starts_with(c));
    let command = Vec::from_iter(comments.find(is_command).unwrap().split(' '));
    let arguments = [&command[1..], flags, &[&path, "-o", "-"]].concat();
    let document = Document::new(tools::run(command[0], &arguments, "").stdout);
    let marked = source.lines().zip(1..).filter(|(text, _)| text.ends_with(" HERE"));
    let ask = |line, format| {
        let question = Question::Source { file: name, line, column: None };
        why(&document, question, WhyOptions { format, all: false, compiler: None }).unwrap().1
    };
    let answer = |(_, line)| Answer {
        text: ask(line, WhyFormat::Text),
        json: serde_json::from_str(&ask(line, WhyFormat::Json)).unwrap(),
    };
    marked.map(answer).collect()
}

fn answer(name: &str) -> Answer {
    answers(name, &[]).remove(0)
}

impl Answer {
    #[track_caller]
    fn says(&self, phrases: &[&str]) -> &Self {
        for phrase in phrases {
            assert!(self.text.contains(phrase), "no \"{phrase}\" in:\n{}", self.text);
        }
        self
    }

    /// Each remedy's kind, and how many loads it removes.
    #[track_caller]
    fn offers(&self, expected: &[(&str, usize)]) -> &Self {
        let remedies = self.json["remedies"].as_array().unwrap().iter();
        let found = remedies
            .map(|it| (it["kind"].as_str().unwrap(), it["removes"].as_array().unwrap().len()));
        assert_eq!(Vec::from_iter(found), expected, "{}", self.text);
        self
    }

    #[track_caller]
    fn has_no_fix(&self, attribute: &str) {
        assert!(!self.json["fixes"].to_string().contains(attribute), "{}", self.json["fixes"]);
    }
}

#[test]
fn an_array_member_has_no_struct_path() {
    let answer = answer("array-member.c");
    answer.says(&["`r->fill`", "without a struct path"]);
    assert!(!answer.text.contains("restrict"));
}

#[test]
fn restrict_does_not_lift_a_load_over_its_branch() {
    answers("behind-a-branch.c", &["-fno-unroll-loops", "-fno-vectorize"])[0]
        .says(&["it would still stay behind the branch"])
        .offers(&[]);
}

#[test]
fn a_byte_store_holds_a_member_that_the_loop_also_updates() {
    answer("byte-member.cpp").says(&["a byte (`char`) store may alias any type"]);
}

#[test]
fn a_const_local_may_be_written_by_the_call_that_is_given_it() {
    answer("const-local.c").says(&["The call to `announce`"]).offers(&[]);
}

#[test]
fn mathematics_may_set_errno() {
    answer("errno-sqrt.c").says(&[
        "`sqrtf`",
        "may set `errno`",
        "Remedy: compile with `-fno-math-errno`",
    ]);
}

#[test]
fn nothing_is_promised_of_a_callee_that_writes() {
    let grow = answer("grow-must-write.c");
    grow.has_no_fix("readonly");
    grow.has_no_fix("memory(");
    let push = answer("local-vec-push.rs");
    push.says(&["`RawVec::grow_one`"]).has_no_fix("readonly");
}

#[test]
fn a_guard_holds_a_descriptor() {
    answer("guarded-allocatable.f90").says(&["Nothing in the loop", "stays behind the branch"]);
}

#[test]
fn a_weak_callee_proves_nothing() {
    answers("inferred-callee.c", &["-DWEAK"])[0].says(&[
        "`*n`",
        "`put`",
        "another definition may replace",
    ]);
}

#[test]
fn references_from_raw_pointers_promise_nothing() {
    answer("reborrowed-raw.rs").says(&["The store to `*right`"]);
}

#[test]
fn no_promise_reaches_across_a_barrier() {
    answer("restrict-barrier.cu")
        .says(&["barrier", "other threads' writes become visible"])
        .offers(&[])
        .has_no_fix("noalias");
}

#[test]
fn restrict_on_a_member_has_no_effect() {
    for answer in answers("restrict-member.cpp", &[]) {
        answer.says(&["both have TBAA type `float`"]).offers(&[]);
    }
}

#[test]
fn induction_keeps_two_indices_apart() {
    let answer = answer("triangular.c");
    answer.says(&["Nothing in the loop", "only grows"]);
    assert_eq!(
        (&answer.json["standing"], &answer.json["lacks"]),
        (&"imprecise".into(), &"induction".into())
    );
}

#[test]
fn a_sum_is_stored_in_every_iteration_for_the_load_that_may_read_it() {
    let answer = answer("accumulate-through-pointer.c");
    answer.says(&["The store to `*total`", "stays in the loop", "the load of `sample[k]`"]);
}

#[test]
fn a_store_to_a_fixed_address_is_dead_though_llvm_keeps_it() {
    let answer = answer("fixed-address-dead-store.c");
    answer.says(&["is dead", "fixed-address-dead-store.c:9", "different constants"]);
    assert_eq!(answer.json["removal"]["possible"], true);
}

#[test]
fn a_result_is_copied_since_its_call_may_unwind() {
    let answer = answer("result-copied-into-field.rs");
    answer.says(&["is kept", "cannot be built in place", "`make`", "may unwind", "`writable`"]);
    assert_eq!(answer.json["removal"]["possible"], false);
}

#[test]
fn a_vector_by_value_takes_no_restrict() {
    for flags in [&[][..], &["-g"]] {
        answers("vector-by-value.cpp", flags)[0]
            .says(&["`samples.size()`", "The call to `publish`"])
            .offers(&[]);
    }
}

#[test]
fn three_loads_have_one_cause() {
    answer("vector-member.cpp")
        .says(&[
            "`this->gain`",
            "the buffer of `this->pixels` may overlap `*this`",
            "`Image::brighten(…) __restrict`",
        ])
        .offers(&[("restrict", 3)]);
}

#[test]
fn a_virtual_call_may_write_its_vtable_pointer() {
    answer("virtual-in-loop.cpp").says(&["vtable pointer of `sink`", "The virtual call"]);
}

#[test]
fn a_cause_speaks_in_the_names_of_the_source() {
    let [inlined, inner, assigned, either] = answers("causes.cpp", &[]).try_into().ok().unwrap();
    inlined.says(&["`this->shift`", "the parameters `out` and `table`"]);
    inner.says(&["`value`", "lives for one iteration"]).offers(&[]);
    assigned.says(&["really updates"]);
    either.says(&["this access is tagged `char`"]);
}

#[test]
fn a_loop_stands_in_the_function_that_holds_all_of_it() {
    let [called, own] = answers("inlined-branch.rs", &[]).try_into().ok().unwrap();
    called.says(&["the loop at inlined-branch.rs:15"]);
    own.says(&["the library's loop at inlined-branch.rs:21"]);
}
