//! The updater answers to the builder. The passes are tested as text, in `memssa-ide`.

use std::sync::Arc;

use expect_test::expect;
use fastrand::Rng;
use ir_grammar::{BlockId, Kind, ValueId};

use super::{Editor, Obstacle, Pass, Point, Surroundings};
use crate::Cancellation;
use crate::cfg::Flow;
use crate::mssa::{Access, AccessId, CHECK_LIMIT, Clobbers, MemorySsa, Mode, Printer};
use crate::{fixture, random_flow};

/// An access, apart from its number.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Identity {
    LiveOnEntry,
    Instruction(ValueId),
    Phi(BlockId),
}

fn assert_equals_rebuild(editor: &Editor, context: &str) {
    let (function, updated) = (editor.function(), editor.ssa());
    assert_eq!(updated.verify(function, editor.flow()), Ok(()), "{context}");
    let flow = Flow::new(function);
    let built = MemorySsa::new(function, &flow);
    let clobbers = Clobbers::new(function, &flow, &built, Mode::Walker, CHECK_LIMIT);

    let identity = |ssa: &MemorySsa, mut access: AccessId| loop {
        let block = ssa.block(access);
        match ssa[access] {
            Access::LiveOnEntry => break Identity::LiveOnEntry,
            Access::Phi { .. } if built.phi(block).is_some() => break Identity::Phi(block),
            // A phi that the builder does without stands for the state above it.
            Access::Phi { .. } => access = ssa.inherited(&flow, block),
            ref other => break Identity::Instruction(other.instruction().unwrap()),
        }
    };
    let describe = |ssa: &MemorySsa, clobbers: &Clobbers, access: AccessId| {
        let mut edges = ssa[access].incoming().to_vec();
        edges.sort_unstable();
        let operands = edges.into_iter().map(|edge| edge.1).chain(ssa[access].defining());
        let operands: Vec<_> = operands.map(|operand| identity(ssa, operand)).collect();
        (operands, clobbers.get(access).map(|clobber| identity(ssa, clobber.access)))
    };
    for expected in built.accesses() {
        let found = match built[expected].instruction() {
            Some(instruction) => updated.access(instruction),
            None => updated.phi(built.block(expected)),
        };
        let found = found.map(|found| describe(updated, editor.clobbers(), found));
        assert_eq!(found, Some(describe(&built, &clobbers, expected)), "{context}");
    }
}

fn update_at_random(editor: &mut Editor, random: &mut Rng) -> Option<String> {
    let (function, ssa, loops) = (editor.function(), editor.ssa(), editor.flow().loops());
    let accesses: Vec<_> = ssa.accesses().filter_map(|it| ssa[it].instruction()).collect();
    let [subject, other] = [*random.choice(&accesses)?, *random.choice(&accesses)?];
    let block = random.choice(function.blocks.ids())?;
    let points =
        [Point::Start(block), Point::End(block), Point::Before(other), Point::After(other)];
    let point = points[random.usize(..if subject == other { 2 } else { 4 })];
    let are_loads = [subject, other].iter().all(|&it| matches!(function[it].kind, Kind::Load(_)));
    let header = random.choice(loops.ids()).map(|id| loops.header(id));
    let choice = random.u8(..10);
    match choice {
        0 | 1 => editor.remove(subject),
        2 | 3 => _ = editor.copy_to(subject, point),
        4 if are_loads && subject != other => editor.replace(&[(subject, other)]),
        5 => editor.add_preheaders(header.as_slice()),
        _ => editor.move_to(subject, point),
    }
    Some(format!("update {choice} of {subject:?}, at {point:?}"))
}

#[test]
fn random_updates_equal_a_rebuild() {
    let mut updates = 0;
    for seed in 0..250 {
        let text = random_flow::function(seed, false);
        let mut editor = Editor::new(fixture::parse(&(text.clone() + random_flow::DECLARATIONS)));
        let random = &mut Rng::with_seed(seed);
        for step in 0..20 {
            let Some(update) = update_at_random(&mut editor, random) else { break };
            assert_equals_rebuild(&editor, &format!("step {step}, {update}, in\n{text}"));
            updates += 1;
        }
    }
    assert!(updates > 4000, "{updates}");
}

fn edit(body: &str) -> Editor {
    Editor::new(fixture::parse(&format!("define void @f(i1 %c, i8 %n, ptr %p) {{ {body} }}")))
}

fn annotations(editor: &Editor) -> String {
    let printer = Printer::new(editor.function(), editor.ssa(), editor.clobbers());
    editor.ssa().accesses().map(|access| format!("{}\n", printer.access(access))).collect()
}

/// With one store out of its block, the phi of `%join` sees `liveOnEntry` on both edges.
#[test]
fn a_phi_that_looks_trivial_in_mid_move_stays() {
    let mut editor = edit(
        "entry: switch i8 %n, label %join [ i8 0, label %branch ]
         branch: br i1 %c, label %left, label %right
         left: store i8 1, ptr %p  br label %join
         right: store i8 1, ptr %p  ret void
         join: load i8, ptr %p  ret void",
    );
    let join = fixture::block(editor.function(), "join");
    let phi = editor.ssa().phi(join);
    editor.run(Pass::GvnHoist).unwrap();
    assert_eq!(editor.ssa().phi(join), phi);
    expect![[r#"
        1 = MemoryDef(liveOnEntry)
        3 = MemoryPhi({entry,liveOnEntry},{left,1})
        MemoryUse(3)
    "#]]
    .assert_eq(&annotations(&editor));
    assert_equals_rebuild(&editor, "");
}

#[test]
fn a_new_def_brings_its_phis_and_takes_them_away() {
    let mut editor = edit(
        "entry: store i8 0, ptr %p  br label %loop
         loop: br i1 %c, label %then, label %join
         then: br label %join
         join: load i8, ptr %p  br label %loop",
    );
    let (before, function) = (annotations(&editor), editor.function());
    let (store, then) = (function.instructions().next().unwrap(), fixture::block(function, "then"));
    let copy = editor.copy_to(store, Point::End(then));
    expect![[r#"
        1 = MemoryDef(liveOnEntry)
        4 = MemoryPhi({entry,1},{join,3})
        2 = MemoryDef(4)
        3 = MemoryPhi({loop,4},{then,2})
        MemoryUse(3)
    "#]]
    .assert_eq(&annotations(&editor));
    editor.remove(copy);
    assert_equals_rebuild(&editor, "");
    assert_eq!(annotations(&editor), before);
}

#[test]
fn order_survives_many_insertions_at_one_place() {
    let mut editor = edit("store i8 0, ptr %p  ret void");
    let store = editor.function().instructions().next().unwrap();
    let copies: Vec<_> = (0..100).map(|_| editor.copy_to(store, Point::After(store))).collect();
    assert!(copies.is_sorted_by(|&older, &newer| editor.flow().comes_before(newer, older)));
    assert_equals_rebuild(&editor, "");
}

#[test]
fn a_call_gets_the_access_of_a_callee_that_was_forwarded() {
    for (effects, expected) in [("none", None), ("read", Some(true)), ("write", Some(false))] {
        let mut editor = Editor::new(fixture::parse(&format!(
            "declare void @g() memory({effects})
            define void @f(ptr %p) {{
              store ptr @g, ptr %p
              %callee = load ptr, ptr %p
              call void %callee()
              fence seq_cst
              ret void
            }}"
        )));
        let call = editor.function().instructions().nth(2).unwrap();
        editor.run(Pass::Forward).unwrap();
        assert_eq!(editor.ssa().access(call).map(|it| editor.ssa()[it].is_use()), expected);
        assert_equals_rebuild(&editor, effects);
    }
}

#[test]
fn a_cancelled_pass_moves_nothing() {
    let text = "define i8 @f(ptr %p) {\n store i8 1, ptr %p\n %v = load i8, ptr %p\n ret i8 %v\n}";
    let obstacles = [false, true].map(|is_cancelled| {
        let cancellation = Cancellation::on(Arc::new(is_cancelled.into()));
        let surroundings = Surroundings { cancellation, ..Surroundings::default() };
        let attempts = Editor::new(fixture::parse(text)).run_in(&surroundings, Pass::Forward);
        attempts.unwrap()[0].outcome.as_ref().err().map(|it| it.obstacle)
    });
    assert_eq!(obstacles, [None, Some(Obstacle::Limit)]);
}
