//! Random modules for `globals-aa`: internal variables that escape in every way or in none, and
//! functions of every linkage that call each other. They are valid IR, but not meant to be run.

use std::fmt::Write;

use fastrand::Rng;

const FUNCTIONS: usize = 5;

const ITEMS: &str = r#"
@a = internal global [4 x i32] zeroinitializer
@b = private global [4 x i32] zeroinitializer
@local = internal thread_local global i32 0
@left = internal global ptr null
@right = internal global ptr null
@empty = global {} zeroinitializer
@public = global [4 x i32] zeroinitializer
@foreign = external global [4 x i32]
declare void @anything(ptr)
declare void @reads(ptr) memory(read)
declare void @stays_out(ptr) nocallback nosync
declare void @borrows(ptr captures(none)) nocallback nosync memory(argmem: readwrite)
declare void @peeks(ptr captures(none)) nocallback memory(argmem: read)
declare void @free(ptr allocptr captures(none)) allockind("free") memory(argmem: readwrite)
declare noalias ptr @malloc(i64) nocallback nosync memory(inaccessiblemem: readwrite)
"#;

/// At most one of these is in a module.
const EXTRAS: [&str; 5] = [
    "@table = global [1 x ptr] [ptr getelementptr (i8, ptr @a, i64 4)]",
    "@alias = alias i32, ptr @b",
    "@handler = global ptr @f1",
    "@llvm.used = appending global [1 x ptr] [ptr @left], section \"llvm.metadata\"",
    "!llvm.module.flags = !{!0}\n!0 = !{i32 1, !\"SemanticInterposition\", i32 1}",
];

const NAMED: [&str; 6] =
    ["@a", "@a", "@b", "getelementptr (i8, ptr @b, i64 4)", "@public", "@foreign"];

/// `$` is a new value, `P` any pointer, and `Q` one that is no global's address.
const COMMON: [&str; 12] = [
    "load i32, ptr P",
    "load i32, ptr P",
    "load i32, ptr @a",
    "store i32 0, ptr P",
    "store i32 0, ptr Q",
    "$ = load ptr, ptr P",
    "$ = load ptr, ptr @left",
    "$ = load ptr, ptr @right",
    "$ = getelementptr i8, ptr Q, i64 %n",
    "$ = select i1 %c, ptr Q, ptr Q",
    "call void @F(ptr Q, i1 %c, i64 7)",
    "call void @F(ptr Q, i1 %c, i64 %n)",
];

const RARE: [&str; 27] = [
    "call void @F(ptr P, i1 %c, i64 %n)",
    "call void @F(ptr Q)",
    "call void @F(ptr Q, i1 %c, i64 %n) [ \"deopt\"() ]",
    "call void @F(ptr Q, i1 %c, i64 %n) memory(read)",
    "call void %p()",
    "call void @anything(ptr Q)",
    "call void @reads(ptr Q)",
    "call void @stays_out(ptr P)",
    "call void @borrows(ptr P)",
    "call void @peeks(ptr P)",
    "call void @free(ptr P)",
    "call void @llvm.memset(ptr P, i8 0, i64 %n, i1 false)",
    "$ = call ptr @llvm.threadlocal.address(ptr @local)",
    "$ = call ptr @malloc(i64 16)\n  store ptr $, ptr @left",
    "$ = call ptr @malloc(i64 16)\n  store ptr $, ptr @right",
    "$ = select i1 %c, ptr P, ptr null",
    "$ = select i1 %c, ptr Q, ptr @empty",
    "$ = inttoptr i64 %n to ptr",
    "$ = getelementptr i8, ptr @a, i64 %n",
    "store ptr P, ptr P",
    "store [1 x ptr] [ptr @b], ptr Q",
    "store i64 ptrtoint (ptr @a to i64), ptr Q",
    "icmp eq ptr P, null",
    "icmp eq ptr P, P",
    "load volatile i32, ptr P",
    "atomicrmw add ptr P, i32 1 monotonic",
    "fence acquire",
];

pub(crate) fn module(seed: u64) -> String {
    let random = &mut Rng::with_seed(seed);
    let extra = EXTRAS.get(random.usize(..3 * EXTRAS.len())).unwrap_or(&"");
    let functions = String::from_iter((0..FUNCTIONS).map(|number| function(random, number)));
    format!("{functions}{ITEMS}{extra}\n")
}

fn function(random: &mut Rng, number: usize) -> String {
    let mut choose =
        |options: &[&'static str], out_of| *options.get(random.usize(..out_of)).unwrap_or(&"");
    let linkage =
        choose(&["internal", "internal", "internal", "dso_local", "linkonce_odr", "weak"], 12);
    let attributes =
        choose(&["noinline optnone", "noinline optnone memory(read)", "nobuiltin"], 30);
    let mut text = format!(
        "define {linkage} void @f{number}(ptr %p, i1 %c, i64 %n) {attributes} {{\n\
         entry:\n  %own = alloca [4 x i32]\n"
    );
    let mut pointers = vec!["%p".to_owned(), "%p".to_owned(), "%own".to_owned()];
    // The later functions are short, and are called by the earlier ones, so that much is known.
    let length = 2 * (FUNCTIONS - number);
    statements(random, number, length, &mut pointers, &mut text);
    let start = random.choice(&pointers).unwrap();
    write!(
        text,
        "  br label %loop\nloop:\n  %phi = phi ptr [ {start}, %entry ], [ %last, %loop ]\n"
    )
    .unwrap();
    pointers.push("%phi".to_owned());
    statements(random, number, length, &mut pointers, &mut text);
    let last = random.choice(&pointers).unwrap();
    text + &format!(
        "  %last = getelementptr i8, ptr {last}, i64 4\n  br i1 %c, label %loop, label %exit\n\
         exit:\n  ret void\n}}\n"
    )
}

fn statements(
    random: &mut Rng,
    function: usize,
    most: usize,
    pointers: &mut Vec<String>,
    text: &mut String,
) {
    for _ in 0..random.usize(..=most) {
        let is_rare = random.u8(..7) == 0;
        let pattern = *random.choice(if is_rare { &RARE[..] } else { &COMMON }).unwrap();
        let first = if random.u8(..6) == 0 { 0 } else { (function + 1).min(FUNCTIONS - 1) };
        let name = format!("%v{}", pointers.len());
        *text += "  ";
        for letter in pattern.chars() {
            match letter {
                '$' => *text += &name,
                'F' => write!(text, "f{}", random.usize(first..FUNCTIONS)).unwrap(),
                'P' if random.bool() => *text += random.choice(NAMED).unwrap(),
                'P' | 'Q' => *text += random.choice(&*pointers).unwrap(),
                _ => text.push(letter),
            }
        }
        *text += "\n";
        pointers.extend(pattern.starts_with('$').then_some(name));
    }
}
