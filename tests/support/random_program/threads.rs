//! Handing memory to a second thread, which writes it and hands it back.
//!
//! `@turn` is 1 while the other thread owns the memory, and 2 once it is done. That thread runs only
//! during `@take_turns`, so each run prints the same. The atomics alone keep the program free of races.

use super::{Generator, Pointer, Style};

impl Generator {
    pub(super) fn hand_over(&mut self) {
        let Pointer { name: pointer, is_short_lived: false, .. } = self.pointer(2) else { return };
        self.emit(format!("store ptr {pointer}, ptr @job.pointer"));
        self.emit(format!("store i32 {}, ptr @job.value", self.identity(4)));
        match self.style == Style::Free && self.random.bool() {
            true => self.read_then_release(&pointer),
            false => self.acquire_then_read(&pointer),
        }
    }

    /// The load must not rise above what acquires.
    fn acquire_then_read(&mut self, pointer: &str) {
        self.release();
        self.cycle(|this| {
            this.emit("call void @take_turns()".into());
            let is_done = this.acquire();
            this.guarded(&is_done, |this| this.load(pointer, ""));
            (this.value(format!("xor i1 {is_done}, true")), Vec::new())
        });
    }

    /// The read must not sink past what releases, though only the code after its loop uses it.
    fn read_then_release(&mut self, pointer: &str) {
        let value = self.name("%v");
        self.cycle(|this| {
            let read = this.random.choice(["call i32 @peek(ptr POINTER)", "load i32, ptr POINTER"]);
            this.emit(format!("{value} = {}", read.unwrap().replace("POINTER", pointer)));
            this.release();
            this.emit("call void @take_turns()".into());
            // No input is negative.
            (this.value("icmp slt i32 %in, 0".into()), Vec::new())
        });
        self.cycle(|this| {
            let is_done = this.acquire();
            (this.value(format!("xor i1 {is_done}, true")), Vec::new())
        });
        self.observe("i32", &value);
    }

    fn release(&mut self) {
        let instruction = match self.random.u8(..4) {
            0 => "store atomic i32 1, ptr @turn release, align 4".into(),
            1 => format!("{} = atomicrmw xchg ptr @turn, i32 1 release", self.name("%v")),
            2 => "fence release\n  store atomic i32 1, ptr @turn monotonic, align 4".into(),
            _ => "call void @give(ptr @turn)".into(),
        };
        self.emit(instruction);
    }

    /// Returns whether the other thread is done. Its write counts as this instruction's.
    fn acquire(&mut self) -> String {
        let mark = self.announce_write();
        let turn = match self.random.u8(..5) {
            0 => self.value(format!("load atomic i32, ptr @turn acquire, align 4{mark}")),
            1 => self.value(format!("atomicrmw or ptr @turn, i32 0 acquire{mark}")),
            2 => {
                let failing = format!("cmpxchg ptr @turn, i32 3, i32 3 monotonic acquire{mark}");
                let pair = self.value(failing);
                self.value(format!("extractvalue {{ i32, i1 }} {pair}, 0"))
            }
            3 => {
                let turn = self.value("load atomic i32, ptr @turn monotonic, align 4".into());
                self.emit(format!("fence acquire{mark}"));
                turn
            }
            _ => self.value(format!("call i32 @inquire(ptr @turn){mark}")),
        };
        self.value(format!("icmp eq i32 {turn}, 2"))
    }
}
