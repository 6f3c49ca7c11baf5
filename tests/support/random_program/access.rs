//! Statements without control flow.

use super::callees::ARGUMENT_ROOM;
use super::{Generator, Pointer, Style};

/// What a pointer that is loaded from `@slot` has at least.
pub(super) const SLOT_ROOM: usize = 4;

impl Generator {
    pub(super) fn simple(&mut self) {
        let pointer = self.pointer(2).name;
        let is_free = self.style == Style::Free;
        match self.random.u8(..60) {
            0..12 => self.load(&pointer, ""),
            12..24 => self.store(&pointer, ""),
            24..33 => self.derive_pointer(),
            33 => self.escape(),
            34 => {
                let value = self.identity(4);
                self.write(format!("call void @poke(ptr {pointer}, i32 {value})"));
            }
            35 => {
                let value = self.identity(4);
                self.write(format!("call void @poke_slot(i32 {value})"));
            }
            36 => self.fill(&pointer, 8),
            37 | 38 => self.read(format!("call i32 @peek(ptr {pointer})"), 4),
            39 => self.read("call i32 @peek_slot()".into(), 4),
            40 => {
                let bits = self.two_bits();
                let condition = self.value(format!("icmp eq i32 {bits}, 3"));
                self.emit(format!("call void @leave_if(i1 {condition})"));
            }
            41 if is_free => {
                let source = self.pointer(2).name;
                let arguments =
                    format!("ptr {pointer}, ptr {source}, i64 8, i1 {}", self.is_volatile());
                self.emit(format!("call void @llvm.memmove.p0.p0.i64({arguments})"));
            }
            // Only a later statement may use it, perhaps after the loop.
            42 | 43 if is_free => {
                let value = self.value(format!("load i32, ptr {pointer}"));
                self.scope.integers.push(value);
            }
            48..53 => {
                let argument = self.pointer(ARGUMENT_ROOM);
                self.call_callee(argument);
            }
            53 => {
                let call = self.lending_call(&pointer, &self.identity(4).to_string());
                self.write(call);
            }
            54 => self.scatter(&pointer),
            55 => self.read(format!("call i32 @glance(ptr {pointer})"), 4),
            56 => self.read("call i32 @glance_slot()".into(), 4),
            57 => {
                let found = self.kept_pointer();
                self.store(&found, "");
            }
            58 => self.escape(),
            _ => {
                let (left, right) = (self.integer(), self.integer());
                let operation = self.random.choice(["add", "xor", "sub", "mul"]).unwrap();
                let value = self.value(format!("{operation} i32 {left}, {right}"));
                self.observe("i32", &value);
                self.scope.integers.push(value);
            }
        }
    }

    fn width(&mut self) -> u32 {
        self.random.choice([4, 4, 4, 4, 4, 4, 1, 8]).unwrap()
    }

    pub(super) fn load(&mut self, pointer: &str, metadata: &str) {
        let bytes = self.width();
        self.read(
            format!("load i{}, ptr {pointer}, align {}{metadata}", 8 * bytes, bytes.min(4)),
            bytes,
        );
    }

    fn read(&mut self, instruction: String, bytes: u32) {
        self.reads += 1;
        let cycles: String = self.cycles.iter().map(|cycle| format!(" {cycle}")).collect();
        let value = self.value(format!("{instruction} ; read {}{cycles}", self.reads));
        let wide = self.observe(&format!("i{}", 8 * bytes), &value);
        if self.style == Style::Traced {
            let reads = self.reads;
            self.emit(format!("call void @report_read(i32 {reads}, i32 {bytes}, i64 {wide})"));
        }
        self.scope.integers.extend((bytes == 4).then_some(value));
    }

    pub(super) fn store(&mut self, pointer: &str, metadata: &str) {
        let bytes = self.width();
        let value = match self.style == Style::Free && bytes == 4 && self.random.bool() {
            true => self.integer(),
            false => self.identity(bytes).to_string(),
        };
        let (bits, align) = (8 * bytes, bytes.min(4));
        self.write(format!("store i{bits} {value}, ptr {pointer}, align {align}{metadata}"));
    }

    pub(super) fn fill(&mut self, pointer: &str, bytes: u32) {
        let (byte, is_volatile) = (self.identity(1), self.is_volatile());
        let arguments = format!("ptr {pointer}, i8 {byte}, i64 {bytes}, i1 {is_volatile}");
        self.write(format!("call void @llvm.memset.p0.i64({arguments})"));
    }

    fn is_volatile(&mut self) -> bool {
        self.random.u8(..10) == 0
    }

    /// Writes through a vector of two pointers.
    fn scatter(&mut self, pointer: &str) {
        let lanes = if self.random.bool() {
            self.value(format!("getelementptr i32, ptr {pointer}, <2 x i64> <i64 1, i64 0>"))
        } else {
            let other = self.pointer(2).name;
            let half = self.value(format!("insertelement <2 x ptr> poison, ptr {pointer}, i64 0"));
            self.value(format!("insertelement <2 x ptr> {half}, ptr {other}, i64 1"))
        };
        let value = self.identity(4);
        let call = match self.random.bool() {
            true => format!("@poke_lanes(<2 x ptr> {lanes}, i32 {value})"),
            false => format!(
                "@llvm.masked.scatter(<2 x i32> splat (i32 {value}), <2 x ptr> align 4 {lanes}, \
                 <2 x i1> splat (i1 true))"
            ),
        };
        self.write(format!("call void {call}"));
    }

    /// The id of the next write in each of so many bytes.
    pub(super) fn identity(&self, bytes: u32) -> i64 {
        i64::from_ne_bytes([self.writes + 1; 8]) >> (64 - 8 * bytes)
    }

    pub(super) fn write(&mut self, instruction: String) {
        let mark = self.announce_write();
        self.emit(instruction + &mark);
    }

    /// Returns the comment that the next write's line must end in.
    pub(super) fn announce_write(&mut self) -> String {
        self.writes += 1;
        if self.style == Style::Traced {
            self.emit(format!("call void @report_write(i32 {})", self.writes));
        }
        format!(" ; write {}", self.writes)
    }

    fn derive_pointer(&mut self) {
        let base = self.pointer(5);
        let offset =
            |index: &str| format!("getelementptr inbounds i32, ptr {}, i64 {index}", base.name);
        let (instruction, room, is_short_lived) = match self.random.u8(..8) {
            0 => {
                let found = self.kept_pointer();
                return self.scope.pointers.push(Pointer::lasting(&found, SLOT_ROOM));
            }
            1 | 2 => {
                let (other, condition) = (self.pointer(2), self.condition());
                let select = |first: &Pointer, second: &Pointer| {
                    format!("select i1 {condition}, ptr {}, ptr {}", first.name, second.name)
                };
                let room = base.room.min(other.room);
                let is_short_lived = base.is_short_lived || other.is_short_lived;
                // Its mirror image differs from it in each iteration, but not across them.
                let name = self.value(select(&other, &base));
                self.scope.pointers.push(Pointer { name, room, is_short_lived });
                (select(&base, &other), room, is_short_lived)
            }
            3..6 if !self.scope.counters.is_empty() => {
                let counter = self.random.choice(&self.scope.counters).unwrap();
                (offset(counter), base.room - 3, base.is_short_lived)
            }
            3 => {
                let bits = self.two_bits();
                let index = self.value(format!("zext i32 {bits} to i64"));
                (offset(&index), base.room - 3, base.is_short_lived)
            }
            _ => {
                let index = self.random.usize(..3);
                (offset(&index.to_string()), base.room - index, base.is_short_lived)
            }
        };
        let name = self.value(instruction);
        self.scope.pointers.push(Pointer { name, room, is_short_lived });
    }

    fn escape(&mut self) {
        let Pointer { name, is_short_lived: false, .. } = self.pointer(SLOT_ROOM) else { return };
        match self.random.u8(..5) {
            0 | 1 => self.emit(format!("store ptr {name}, ptr @slot")),
            2 | 3 => self.emit(format!("call void @publish(ptr {name})")),
            _ => self.keep_as_integer(&name),
        }
    }
}
