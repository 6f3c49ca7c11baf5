//! Seeded random programs that `lli` can run: loops, irreducible cycles, pointer phis and selects,
//! escapes, callees, exceptions, early exits, alias scopes, copies, frees and a second thread,
//! without undefined behaviour.
//!
//! Program `SEED` is the function `@pSEED`. After each of its runs, `main` prints
//! `run SEED RUN RESULT MEMORY`, where the last two are hashes of all that it loaded and left behind.

mod access;
mod callees;
mod control;
mod copies;
mod lifetimes;
mod strides;
mod threads;

use std::ops::Range;

use fastrand::Rng;

const HARNESS: &str = include_str!("harness.ll");
const PERSONALITY: &str = "personality ptr @__gxx_personality_v0";
/// The room of the objects with which a program starts.
const OBJECT_ROOM: usize = 15;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Style {
    /// A line that ends in `; write N` prints `write N`, and writes the byte `N` all over its target.
    /// Memory starts as zeros. A line that ends in `; read N CYCLE...` lies in those cycles, and
    /// prints `read N BYTES VALUE`. So each byte of `VALUE` names the write that the load saw, with
    /// 0 for `liveOnEntry`. A cycle that goes round again prints `turn CYCLE IS_NATURAL`.
    Traced,
    /// No tracing calls stand in the way of code motion, and stores write computed values too.
    Free,
}

/// One module with a program for each seed, and a `main` that runs them all.
pub(crate) fn module(seeds: Range<u64>, style: Style) -> String {
    let programs: String = seeds.clone().map(|seed| program(seed, style)).collect();
    let calls: String =
        seeds.map(|seed| format!("  call void @drive(ptr @p{seed}, i32 {seed})\n")).collect();
    format!(
        "{programs}\ndefine i32 @main() {{\n  call void @start_thread()\n{calls}  ret i32 0\n}}\n\n{HARNESS}"
    )
}

#[derive(Clone)]
struct Pointer {
    name: String,
    /// How many `i32` lie at and after it.
    room: usize,
    /// It may point into an object whose lifetime ends early, so it must not escape.
    is_short_lived: bool,
}

impl Pointer {
    fn lasting(name: &str, room: usize) -> Self {
        Self { name: name.into(), room, is_short_lived: false }
    }
}

/// Of a loop's header.
struct Phi {
    name: String,
    ty: &'static str,
    first: String,
    later: String,
}

/// The values that dominate the current point.
#[derive(Clone)]
struct Scope {
    pointers: Vec<Pointer>,
    /// Of type `i32`.
    integers: Vec<String>,
    /// Of type `i64`, from 0 to 3.
    counters: Vec<String>,
}

/// An edge into a block that is still to be written.
struct Edge {
    from: String,
    sum: String,
    pointer: Pointer,
}

struct Generator {
    seed: u64,
    style: Style,
    random: Rng,
    lines: Vec<String>,
    block: String,
    scope: Scope,
    /// An `i64` hash of what was loaded so far.
    sum: String,
    /// For each open loop: its exit, and the edges that lead there early.
    breaks: Vec<(String, Vec<Edge>)>,
    /// The open loops and irreducible cycles, by number.
    cycles: Vec<usize>,
    depth: usize,
    names: usize,
    reads: usize,
    writes: u8,
}

fn program(seed: u64, style: Style) -> String {
    let mut random = Rng::with_seed(seed);
    let mut objects = ["@a", "@b", "@c", "%own", "%x", "%y", "%local", "%other"];
    random.shuffle(&mut objects);
    // With few objects, accesses collide often.
    let objects = objects[..random.usize(2..7)].iter();
    let pointers = objects.map(|name| Pointer::lasting(name, OBJECT_ROOM));
    let mut generator = Generator {
        seed,
        style,
        random,
        lines: Vec::new(),
        block: "entry".into(),
        scope: Scope {
            pointers: pointers.collect(),
            integers: vec!["%in".into()],
            counters: vec![],
        },
        sum: "0".into(),
        breaks: Vec::new(),
        cycles: Vec::new(),
        depth: 0,
        names: 0,
        reads: 0,
        writes: 0,
    };
    for local in ["%local", "%other"] {
        generator.emit(format!("{local} = alloca [16 x i32], align 8"));
        generator.fill(local, 64);
    }
    generator.statements(5..14);
    let attributes = if seed.is_multiple_of(2) { " mustprogress" } else { "" };
    let program = format!(
        "define i64 @p{seed}(ptr noalias %own, ptr dereferenceable(60) align 4 %x, ptr %y, \
         ptr %maybe, ptr noalias dereferenceable(64) align 8 %page, i32 %in){attributes} \
         {PERSONALITY} {{\nentry:\n{}\n  ret i64 {}\n}}\n\n",
        generator.lines.join("\n"),
        generator.sum
    );
    program + &generator.callees()
}

impl Generator {
    fn statements(&mut self, count: Range<usize>) {
        // The ids of writes must fit a byte.
        const LINE_LIMIT: usize = 280;
        for _ in 0..self.random.usize(count) {
            if self.lines.len() > LINE_LIMIT {
                return;
            }
            if self.random.usize(..3 + 2 * self.depth) == 0 && self.depth < 4 {
                self.depth += 1;
                self.compound();
                self.depth -= 1;
            } else if self.style == Style::Free && self.random.u8(..6) == 0 {
                self.bulk();
            } else {
                self.simple();
            }
        }
    }

    fn name(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    fn emit(&mut self, instruction: String) {
        self.lines.push(format!("  {instruction}"));
    }

    fn value(&mut self, instruction: String) -> String {
        let name = self.name("%v");
        self.emit(format!("{name} = {instruction}"));
        name
    }

    fn label(&mut self, block: &str) {
        self.lines.push(format!("{block}:"));
        self.block = block.into();
    }

    /// A pointer with at least this much room. The first objects have the most that is asked for.
    fn pointer(&mut self, room: usize) -> Pointer {
        let roomy: Vec<_> = self.scope.pointers.iter().filter(|it| it.room >= room).collect();
        self.random.choice(roomy).unwrap().clone()
    }

    fn integer(&mut self) -> String {
        self.random.choice(&self.scope.integers).unwrap().clone()
    }

    /// An `i32` from 0 to 3.
    fn two_bits(&mut self) -> String {
        let (integer, shift) = (self.integer(), self.random.u32(..6));
        let shifted = self.value(format!("lshr i32 {integer}, {shift}"));
        self.value(format!("and i32 {shifted}, 3"))
    }

    fn condition(&mut self) -> String {
        match self.random.choice(self.scope.counters.clone()).filter(|_| self.random.bool()) {
            Some(counter) => self.value(format!("trunc i64 {counter} to i1")),
            None => {
                let (bits, bound) = (self.two_bits(), self.random.u32(1..4));
                self.value(format!("icmp ult i32 {bits}, {bound}"))
            }
        }
    }

    /// Makes the program's result depend on a value.
    fn observe(&mut self, ty: &str, value: &str) -> String {
        let wide = match ty {
            "i64" => value.into(),
            _ => self.value(format!("zext {ty} {value} to i64")),
        };
        let scaled = self.value(format!("mul i64 {}, 31", self.sum));
        self.sum = self.value(format!("add i64 {scaled}, {wide}"));
        wide
    }
}
