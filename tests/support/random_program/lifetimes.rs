//! Memory that starts, escapes or ends in the middle of a program.

use super::{Generator, OBJECT_ROOM, Pointer};

impl Generator {
    pub(super) fn short_lived_object(&mut self) {
        let (scope, name) = (self.scope.clone(), self.name("%object"));
        let is_on_stack = self.random.bool();
        if is_on_stack {
            // Only an alloca of the entry block is static.
            self.lines[0] += &format!("\n  {name} = alloca [8 x i32], align 8");
            self.emit(format!("call void @llvm.lifetime.start.p0(ptr {name})"));
            self.fill(&name, 32);
        } else if self.random.bool() {
            self.emit(format!("{name} = call ptr @malloc(i64 32)"));
            self.fill(&name, 32);
        } else {
            self.write(format!("{name} = call ptr @make(i8 {})", self.identity(1)));
        }
        let pointer = Pointer { name: name.clone(), room: 8, is_short_lived: true };
        self.scope.pointers.extend([pointer.clone(), pointer]);
        self.statements(2..6);
        let end = if is_on_stack { "llvm.lifetime.end.p0" } else { "free" };
        self.emit(format!("call void @{end}(ptr {name})"));
        self.scope = scope;
    }

    /// An object that others may write only from some point on, or from the next iteration.
    pub(super) fn late_escape(&mut self) {
        let name = self.name("%object");
        self.lines[0] += &format!("\n  {name} = alloca [16 x i32], align 8");
        self.fill(&name, 64);
        let object = Pointer::lasting(&name, OBJECT_ROOM);
        for _ in 0..3 {
            match self.random.u8(..4) {
                0 => self.emit(format!("store ptr {name}, ptr @slot")),
                1 => self.statements(1..2),
                _ => self.call_callee(object.clone()),
            }
            if self.random.bool() {
                self.write(format!("call void @poke_slot(i32 {})", self.identity(4)));
            } else {
                let found = self.kept_pointer();
                self.store(&found, "");
            }
            self.load(&name, "");
        }
    }

    /// `%page` is dereferenceable at first. Once it is unmapped, a speculated load of it traps.
    pub(super) fn use_page(&mut self) {
        let is_mapped = |this: &mut Self| this.value("load i1, ptr @is_mapped".into());
        let condition = is_mapped(self);
        self.guarded(&condition, |this| match this.random.bool() {
            true => this.store("%page", ""),
            false => this.emit("call void @unmap(ptr %page)".into()),
        });
        let condition = is_mapped(self);
        self.counted(|this| {
            this.guarded(&condition, |this| this.load("%page", ""));
            Vec::new()
        });
    }
}
