//! Statements for the passes on writes: temporaries, structs by value, overlapping copies, and
//! stores that may be needless. A copied byte names no write, so a traced program has none of them.

use super::Generator;

impl Generator {
    pub(super) fn bulk(&mut self) {
        match self.random.u8(..20) {
            0..9 => self.through_temporary(),
            9..12 => self.overlapping_copy(),
            12 => self.copy_of_undefined(),
            13..16 => self.covered_writes(),
            16 => self.restore(),
            17 => self.zeroed_object(),
            _ => self.accumulate(),
        }
    }

    fn offset(&mut self, pointer: &str, bytes: usize) -> String {
        if bytes == 0 {
            return pointer.into();
        }
        self.value(format!("getelementptr inbounds i8, ptr {pointer}, i64 {bytes}"))
    }

    fn copy(&mut self, name: &str, destination: &str, source: &str, length: impl ToString) {
        let length = length.to_string();
        let arguments = format!("ptr align 4 {destination}, ptr align 4 {source}, i64 {length}");
        self.emit(format!("call void @llvm.{name}.p0.p0.i64({arguments}, i1 false)"));
    }

    fn memset(&mut self, pointer: &str, length: usize) {
        let byte = match self.random.bool() {
            true => self.random.u8(..3).to_string(),
            false => {
                let integer = self.integer();
                self.value(format!("trunc i32 {integer} to i8"))
            }
        };
        let arguments = format!("ptr align 4 {pointer}, i8 {byte}, i64 {length}, i1 false");
        self.emit(format!("call void @llvm.memset.p0.i64({arguments})"));
    }

    /// Makes the result depend on 16 bytes.
    fn inspect(&mut self, pointer: &str) {
        let hash = self.value(format!("call i32 @digest(ptr {pointer})"));
        self.observe("i32", &hash);
    }

    /// What may come between two steps: most often nothing, or an access to one of `pointers`.
    fn disturb(&mut self, pointers: &[&str]) {
        while self.random.u8(..5) < 2 {
            let pointer = self.random.choice(pointers).unwrap();
            match self.random.u8(..9) {
                0..3 => self.store(pointer, ""),
                3..6 => self.load(pointer, ""),
                6 => self.simple(),
                7 => self.maybe_unwind(pointer),
                _ => {
                    let condition = self.condition();
                    self.guarded(&condition, |this| this.store(pointer, ""));
                }
            }
        }
    }

    fn rarely(&mut self) -> String {
        let bits = self.two_bits();
        self.value(format!("icmp eq i32 {bits}, 3"))
    }

    /// The exception may be caught, and then `pointer` is read.
    fn maybe_unwind(&mut self, pointer: &str) {
        let call = format!("ptr @throw_if(i1 {})", self.rarely());
        self.run_call(&call, "", |this| {
            if this.random.bool() {
                this.load(pointer, "");
            }
        });
    }

    /// Runs `body` with a new local of 16 bytes.
    fn with_temporary(&mut self, body: impl FnOnce(&mut Self, &str)) {
        let (name, align) = (self.name("%temporary"), self.random.choice([4, 4, 16]).unwrap());
        self.lines[0] += &format!("\n  {name} = alloca [4 x i32], align {align}");
        let is_marked = self.random.bool();
        if is_marked {
            self.emit(format!("call void @llvm.lifetime.start.p0(ptr {name})"));
        }
        body(self, &name);
        if is_marked {
            self.emit(format!("call void @llvm.lifetime.end.p0(ptr {name})"));
        }
    }

    fn through_temporary(&mut self) {
        let [origin, destination] = [(); 2].map(|()| self.pointer(4).name);
        self.with_temporary(|this, temporary| {
            this.produce(temporary, &origin);
            this.consume(temporary, &origin, &destination);
        });
        self.load(&destination, "");
    }

    /// Defines every byte of a temporary.
    fn produce(&mut self, temporary: &str, origin: &str) {
        let value = self.integer();
        match self.random.u8(..10) {
            0 | 1 => self.memset(temporary, 16),
            2..6 => self.copy("memcpy", temporary, origin, 16),
            6 | 7 => self.emit(format!("call void @produce(ptr {temporary}, ptr {origin})")),
            8 => {
                let throws = self.rarely();
                self.emit(format!(
                    "call void @produce_or_throw(ptr {temporary}, i32 {value}, i1 {throws})"
                ));
            }
            _ => {
                self.copy("memcpy", temporary, origin, 16);
                self.memset(temporary, 8);
            }
        }
    }

    fn consume(&mut self, temporary: &str, origin: &str, destination: &str) {
        self.disturb(&[temporary, origin, destination]);
        match self.random.u8(..12) {
            0..3 => self.copy("memcpy", destination, temporary, 16),
            3 => self.copy("memcpy", origin, temporary, 16),
            4 => {
                let start = 4 * self.random.usize(..3);
                let part = self.offset(temporary, start);
                self.copy("memcpy", destination, &part, 8);
            }
            5..8 => {
                let argument = format!("ptr byval([4 x i32]) align 4 {temporary}");
                let hash = self.value(format!("call i32 @consume({argument})"));
                self.observe("i32", &hash);
            }
            _ => self.with_temporary(|this, second| {
                this.copy("memcpy", second, temporary, 16);
                this.disturb(&[temporary, second]);
                match this.random.bool() {
                    true => this.inspect(second),
                    false => this.consume(second, origin, destination),
                }
            }),
        }
        if self.random.u8(..4) == 0 {
            self.inspect(temporary);
        }
    }

    fn overlapping_copy(&mut self) {
        let base = self.pointer(6).name;
        let other = if self.random.bool() { base.clone() } else { self.pointer(6).name };
        let [destination, source] = [base, other].map(|pointer| {
            let start = 4 * self.random.usize(..4);
            self.offset(&pointer, start)
        });
        let length = match self.random.u8(..4) {
            0 => {
                let bits = self.two_bits();
                let words = self.value(format!("zext i32 {bits} to i64"));
                self.value(format!("shl i64 {words}, 2"))
            }
            words => (4 * words).to_string(),
        };
        self.copy("memmove", &destination, &source, &length);
        if self.random.bool() {
            let third = self.pointer(3).name;
            self.disturb(&[&source, &destination]);
            self.copy("memmove", &third, &destination, &length);
        }
    }

    /// Only the bytes that were defined are looked at.
    fn copy_of_undefined(&mut self) {
        self.with_temporary(|this, source| {
            let is_begun = this.random.bool();
            if is_begun {
                this.memset(source, 8);
            }
            this.with_temporary(|this, destination| {
                this.copy("memcpy", destination, source, 16);
                if !is_begun {
                    this.memset(destination, 8);
                }
                this.load(destination, "");
            });
        });
    }

    /// A wide write, and others over some or all of it.
    fn covered_writes(&mut self) {
        let pointer = self.pointer(6).name;
        match self.random.u8(..3) {
            0 => self.memset(&pointer, 16),
            1 => self.emit(format!("store i64 {}, ptr {pointer}, align 4", self.sum)),
            _ => self.with_temporary(|this, source| {
                this.produce(source, &pointer);
                this.store(source, "");
                this.copy("memcpy", &pointer, source, 16);
            }),
        }
        let first = self.random.choice([0, 0, 1, 2]).unwrap();
        for word in first..self.random.usize(first + 1..=4) {
            self.disturb(&[&pointer]);
            let part = self.offset(&pointer, 4 * word);
            match self.random.u8(..4) {
                0 => self.memset(&part, 8),
                _ => self.store(&part, ""),
            }
        }
    }

    /// Stores the value that was there.
    fn restore(&mut self) {
        let [pointer, other] = [(); 2].map(|()| self.pointer(2).name);
        let value = self.value(format!("load i32, ptr {pointer}"));
        self.disturb(&[&pointer, &other]);
        self.emit(format!("store i32 {value}, ptr {pointer}"));
    }

    fn zeroed_object(&mut self) {
        let object = self.value("call ptr @calloc(i64 4, i64 4)".into());
        self.disturb(&[&object]);
        self.emit(format!("store i32 0, ptr {object}"));
        self.inspect(&object);
        self.store(&object, "");
        self.disturb(&[&object]);
        self.emit(format!("call void @free(ptr {object})"));
    }

    /// A loop that updates one location, in every iteration or in some.
    fn accumulate(&mut self) {
        let [total, other] = [(); 2].map(|()| self.pointer(2).name);
        let update = |this: &mut Self| {
            let (old, step) = (this.value(format!("load i32, ptr {total}")), this.integer());
            let new = this.value(format!("add i32 {old}, {step}"));
            this.emit(format!("store i32 {new}, ptr {total}"));
        };
        self.counted(|this| {
            this.disturb(&[&other]);
            match this.random.u8(..3) {
                0 => {
                    let condition = this.condition();
                    this.guarded(&condition, update);
                }
                _ => update(this),
            }
            this.disturb(&[&other]);
            Vec::new()
        });
    }
}
