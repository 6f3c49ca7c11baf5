//! Random functions with awkward control flow: irreducible cycles, unreachable blocks and duplicate
//! edges. They are valid IR, but not meant to be run.

use std::fmt::Write;

use fastrand::Rng;

pub(crate) const DECLARATIONS: &str = "
@a = global [4 x i32] zeroinitializer
@b = global [4 x i32] zeroinitializer
@c = global [4 x i32] zeroinitializer
@fixed = constant [4 x i32] zeroinitializer
declare void @anything()
declare void @reads() memory(read)
declare void @fills(ptr) memory(argmem: write)
";

const EVERYWHERE: [&str; 8] = ["@a", "@b", "@c", "@b", "@c", "@fixed", "%local", "%field"];

/// With `pointer_phis`, some blocks compute addresses that the walker must translate.
pub(crate) fn function(seed: u64, pointer_phis: bool) -> String {
    let random = &mut Rng::with_seed(seed);
    let count = if random.u8(..4) == 0 { random.usize(12..50) } else { random.usize(2..12) };
    let successors: Vec<_> = (0..count).map(|block| successors(random, block, count)).collect();
    let has_phi: Vec<_> = (0..count)
        .map(|block| successors.iter().any(|targets| targets.contains(&block)))
        .map(|is_target| is_target && pointer_phis && random.u8(..3) == 0)
        .collect();
    let pointer = |random: &mut Rng, block: usize| match random.u8(..4) {
        0 if has_phi[block] => format!("%phi{block}"),
        1 if has_phi[block] => format!("%next{block}"),
        _ => random.choice(EVERYWHERE).unwrap().to_owned(),
    };

    let mut text = format!("define void @f{seed}(i1 %flag, i32 %case, ptr %jump) {{\n");
    for block in 0..count {
        writeln!(text, "b{block}:").unwrap();
        if block == 0 {
            text += "  %local = alloca [4 x i32]\n  %field = getelementptr i8, ptr %local, i64 4\n";
        }
        if has_phi[block] {
            let mut incoming = Vec::new();
            for (from, targets) in successors.iter().enumerate() {
                let value = if random.bool() { "%local".into() } else { pointer(random, from) };
                let edges = targets.iter().filter(|&&target| target == block);
                incoming.extend(edges.map(|_| format!("[ {value}, %b{from} ]")));
            }
            writeln!(text, "  %phi{block} = phi ptr {}", incoming.join(", ")).unwrap();
            writeln!(text, "  %next{block} = getelementptr i8, ptr %phi{block}, i64 4").unwrap();
        }
        let length = if random.u8(..40) == 0 { random.usize(40..130) } else { random.usize(..4) };
        for index in 0..length {
            let pointer = pointer(random, block);
            let instruction = match random.u8(..60) {
                _ if length > 4 && random.u8(..20) > 0 => "store i32 0, ptr @b".to_owned(),
                0 => "call void @anything()".to_owned(),
                1 => "fence seq_cst".to_owned(),
                2 | 3 => "call void @reads()".to_owned(),
                4 | 5 => format!("call void @fills(ptr {pointer})"),
                6 => format!("%v{block}.{index} = load volatile i32, ptr {pointer}"),
                7..34 => format!("%v{block}.{index} = load i32, ptr {pointer}"),
                _ => format!("store i32 {index}, ptr {pointer}"),
            };
            writeln!(text, "  {instruction}").unwrap();
        }
        writeln!(text, "  {}", terminator(random, &successors[block])).unwrap();
    }
    text + "}\n"
}

fn successors(random: &mut Rng, block: usize, count: usize) -> Vec<usize> {
    let edges = random.choice([0, 1, 1, 1, 2, 2, 2, 2, 3, 5]).unwrap().max(usize::from(block == 0));
    let mut target = || match random.u8(..4) {
        0 => random.usize(1..count),
        _ => (block + random.usize(1..4)).min(count - 1),
    };
    (0..edges).map(|_| target()).collect()
}

fn terminator(random: &mut Rng, targets: &[usize]) -> String {
    let labels: Vec<_> = targets.iter().map(|target| format!("label %b{target}")).collect();
    match &labels[..] {
        [] => "ret void".to_owned(),
        _ if random.u8(..12) == 0 => format!("indirectbr ptr %jump, [{}]", labels.join(", ")),
        [only] => format!("br {only}"),
        [first, second] => format!("br i1 %flag, {first}, {second}"),
        [default, cases @ ..] => {
            let cases =
                cases.iter().enumerate().map(|(case, label)| format!(" i32 {case}, {label}"));
            format!("switch i32 %case, {default} [{} ]", cases.collect::<String>())
        }
    }
}
