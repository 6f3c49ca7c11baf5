//! Functions without attributes, and calls of them. They call each other, directly or through a
//! pointer, keep what they are given, and throw.
//!
//! Each takes two pointers, the value that it writes, the bits on which it branches, and how many
//! more calls may nest. It may keep any pointer that it is given, and returns one.

use super::access::SLOT_ROOM;
use super::{Generator, PERSONALITY, Pointer, Scope};

const CALLEES: usize = 3;
/// Each nested call may step a pointer by one element.
const FUEL: usize = 2;
pub(super) const ARGUMENT_ROOM: usize = SLOT_ROOM + FUEL;

impl Generator {
    /// The definitions of a program's callees, and of the variables that point to them.
    pub(super) fn callees(&mut self) -> String {
        (0..CALLEES).map(|number| self.callee(number)).collect()
    }

    fn callee(&mut self, number: usize) -> String {
        let name = format!("@p{}.{number}", self.seed);
        let global = self.random.choice(["@a", "@b", "@c"]).unwrap();
        let pointers = ["%p", "%p", "%q", global].map(|it| Pointer::lasting(it, ARGUMENT_ROOM));
        self.scope =
            Scope { pointers: pointers.into(), integers: vec!["%bits".into()], counters: vec![] };
        self.lines.clear();
        self.label("entry");
        self.sum = "0".into();
        for _ in 0..self.random.usize(1..4) {
            self.deed();
        }
        let linkages = ["", "", "", "internal ", "internal ", "linkonce_odr ", "weak "];
        let (linkage, result) = (self.random.choice(linkages).unwrap(), self.pointer(SLOT_ROOM));
        format!(
            "{name}.pointer = global ptr {name}\n\
             define {linkage}ptr {name}(ptr %p, ptr %q, i32 %value, i32 %bits, i32 %fuel) {PERSONALITY} \
             {{\n{}\n  ret ptr {}\n}}\n\n",
            self.lines.join("\n"),
            result.name,
        )
    }

    /// One statement of a callee.
    fn deed(&mut self) {
        let pointer = self.pointer(SLOT_ROOM).name;
        match self.random.u8(..20) {
            0..6 => self.store_value(&pointer),
            6 => self.emit(format!("store ptr {pointer}, ptr @slot")),
            7 => self.keep_as_integer(&pointer),
            8 | 9 => {
                let found = self.kept_pointer();
                self.store_value(&found);
            }
            10 => {
                let call = self.lending_call(&pointer, "%value");
                self.emit(call);
            }
            11 => {
                let (other, condition) = (self.pointer(SLOT_ROOM).name, self.condition());
                let name = self.value(format!("select i1 {condition}, ptr {pointer}, ptr {other}"));
                self.store_value(&name);
                self.scope.pointers.push(Pointer::lasting(&name, SLOT_ROOM));
            }
            12 => {
                let own = self.value("alloca i32".into());
                self.emit(format!("store i32 %value, ptr {own}"));
            }
            13 | 14 => self.throw(),
            _ => self.nested_call(),
        }
    }

    /// A way out that does something first.
    fn throw(&mut self) {
        let (bits, [throw, rest]) = (self.two_bits(), ["throw", "rest"].map(|it| self.name(it)));
        let condition = self.value(format!("icmp eq i32 {bits}, 3"));
        self.emit(format!("br i1 {condition}, label %{throw}, label %{rest}"));
        let (scope, sum) = (self.scope.clone(), self.sum.clone());
        self.label(&throw);
        self.deed();
        self.emit("call void @throw()\n  unreachable".into());
        (self.scope, self.sum) = (scope, sum);
        self.label(&rest);
    }

    fn store_value(&mut self, pointer: &str) {
        let index = self.random.usize(..SLOT_ROOM);
        let at = self.value(format!("getelementptr inbounds i32, ptr {pointer}, i64 {index}"));
        self.emit(format!("store i32 %value, ptr {at}"));
    }

    fn nested_call(&mut self) {
        let has_fuel = self.value("icmp ne i32 %fuel, 0".into());
        self.guarded(&has_fuel, |this| {
            let pointers = [(); 2].map(|()| {
                let (base, step) = (this.pointer(ARGUMENT_ROOM).name, this.random.u8(..2));
                this.value(format!("getelementptr inbounds i32, ptr {base}, i64 {step}"))
            });
            let bits = this.value("lshr i32 %bits, 2".into());
            let fuel = this.value("sub i32 %fuel, 1".into());
            let call = this.call_of_callee(pointers, ["%value", &bits, &fuel]);
            this.run_call(&call, "", |this| {
                let pointer = this.pointer(SLOT_ROOM).name;
                if this.random.bool() {
                    this.store_value(&pointer);
                }
            });
        });
    }

    /// A statement of the program.
    pub(super) fn call_callee(&mut self, argument: Pointer) {
        let mut pointers = [argument, self.pointer(ARGUMENT_ROOM)];
        self.random.shuffle(&mut pointers);
        if pointers.iter().any(|it| it.is_short_lived) {
            return;
        }
        let numbers = [self.identity(4).to_string(), self.integer(), FUEL.to_string()];
        let call =
            self.call_of_callee(pointers.map(|it| it.name), numbers.each_ref().map(|it| &**it));
        let mark = self.announce_write();
        self.run_call(&call, &mark, |this| (0..this.random.u8(..4)).for_each(|_| this.simple()));
    }

    /// All of a call that follows its opcode.
    fn call_of_callee(&mut self, [p, q]: [String; 2], [value, bits, fuel]: [&str; 3]) -> String {
        let mut callee = format!("@p{}.{}", self.seed, self.random.usize(..CALLEES));
        if self.random.u8(..8) == 0 {
            callee = self.value(format!("load ptr, ptr {callee}.pointer"));
        }
        format!("ptr {callee}(ptr {p}, ptr {q}, i32 {value}, i32 {bits}, i32 {fuel})")
    }

    /// Makes the call, and may catch what it throws. `after` follows on either way.
    pub(super) fn run_call(&mut self, call: &str, mark: &str, after: impl Fn(&mut Self)) {
        let result = Pointer::lasting(&self.name("%result"), SLOT_ROOM);
        if self.random.bool() {
            self.emit(format!("{} = call {call}{mark}", result.name));
            self.scope.pointers.push(result);
            return after(self);
        }
        let [normal, pad, join] = ["normal", "pad", "join"].map(|stem| self.name(stem));
        let targets = format!("to label %{normal} unwind label %{pad}");
        self.emit(format!("{} = invoke {call} {targets}{mark}", result.name));
        let returned = self.arm(&normal, &join, |this| {
            this.scope.pointers.push(result);
            after(this);
        });
        let caught = self.arm(&pad, &join, |this| {
            let exception = this.value("landingpad { ptr, i32 } catch ptr null".into());
            let thrown = this.value(format!("extractvalue {{ ptr, i32 }} {exception}, 0"));
            this.emit(format!("call void @catch(ptr {thrown})"));
            after(this);
        });
        self.join(&join, &[returned, caught]);
    }

    /// A call that writes through a pointer by a detour, and keeps nothing of it.
    pub(super) fn lending_call(&mut self, pointer: &str, value: &str) -> String {
        match self.random.u8(..3) {
            0 => format!("call void @poke_spilled(ptr {pointer}, i32 {value})"),
            1 => format!("call void (i32, ...) @poke_next(i32 {value}, ptr {pointer})"),
            _ => format!(
                "call void (i32, ...) @poke_next(i32 {value}, ptr captures(none) {pointer})"
            ),
        }
    }

    pub(super) fn keep_as_integer(&mut self, pointer: &str) {
        let address = self.value(format!("ptrtoint ptr {pointer} to i64"));
        self.emit(format!("store i64 {address}, ptr @address"));
    }

    /// A pointer that the program or a callee has kept.
    pub(super) fn kept_pointer(&mut self) -> String {
        if self.random.u8(..3) > 0 {
            return self.value("load ptr, ptr @slot".into());
        }
        let address = self.value("load i64, ptr @address".into());
        self.value(format!("inttoptr i64 {address} to ptr"))
    }
}
