//! Indices and pointers that step through an array, and only sometimes stay clear of another access.

use super::{Generator, OBJECT_ROOM, Phi, Pointer};

impl Generator {
    /// Two indices that start near each other, as in the rows of a triangular matrix.
    pub(super) fn triangle(&mut self) {
        let ty = self.random.choice(["i64", "i64", "i32"]).unwrap();
        let object = self.pointer(OBJECT_ROOM).name;
        // Neither index falls below -4 or rises above 7.
        let base = self.value(format!("getelementptr inbounds i32, ptr {object}, i64 4"));
        let row = match self.random.choice(self.scope.counters.clone()) {
            Some(counter) if ty == "i64" => counter,
            _ => {
                let bits = self.two_bits();
                if ty == "i32" { bits } else { self.value(format!("zext i32 {bits} to i64")) }
            }
        };
        let gap: i8 = self.random.choice([-2, -1, 0, 1, 1, 2]).unwrap();
        let first = self.add(ty, &row, gap);
        self.counted(|this| {
            let [moving, twin] = ["%j", "%k"].map(|stem| this.name(stem));
            let has_twin = this.random.u8(..3) == 0;
            let mut indices = [&moving, if has_twin { &twin } else { &row }];
            this.random.shuffle(&mut indices);
            let [read, written] = indices.map(|index| {
                this.value(format!("getelementptr inbounds i32, ptr {base}, {ty} {index}"))
            });
            this.load_and_store(&read, &written);
            let mut phis = vec![this.stepping(ty, moving, first, gap < 0)];
            phis.extend(has_twin.then(|| this.stepping(ty, twin, row, gap > 0)));
            phis
        });
    }

    /// It mostly goes the way that `falls` says, which is away from the other index.
    fn stepping(&mut self, ty: &'static str, name: String, first: String, falls: bool) -> Phi {
        let step = if falls == (self.random.u8(..5) > 0) { -1 } else { 1 };
        let mut later = self.add(ty, &name, step);
        if self.random.u8(..4) == 0 {
            let (condition, step) = (self.condition(), self.random.i8(-1..2));
            let other = self.add(ty, &name, step);
            later = self.value(format!("select i1 {condition}, {ty} {later}, {ty} {other}"));
        }
        Phi { name, ty, first, later }
    }

    fn add(&mut self, ty: &str, value: &str, constant: i8) -> String {
        let sum = match self.random.u8(..12) {
            0 => format!("add {ty} {value}, {constant}"),
            1 => format!("sub nsw {ty} {value}, {}", -constant),
            _ => format!("add nsw {ty} {value}, {constant}"),
        };
        self.value(sum)
    }

    /// A pointer that goes on where an inner loop left it, against a fixed place near its start.
    pub(super) fn nested_cursor(&mut self) {
        let object = self.pointer(OBJECT_ROOM).name;
        // The cursor takes at most nine steps.
        let (start, step) = self.random.choice([(3, 1), (3, 1), (10, -1)]).unwrap();
        let element = |this: &mut Self, base: &str, index: i32| {
            let flags = this.random.choice(["inbounds ", "inbounds ", "inbounds ", ""]).unwrap();
            this.value(format!("getelementptr {flags}i32, ptr {base}, i64 {index}"))
        };
        let first = element(self, &object, start);
        let near = start + self.random.i32(-3..4);
        let fixed = element(self, &object, near);
        let [outer, inner, mut next] = ["%outer", "%inner", "%next"].map(|stem| self.name(stem));
        self.counted(|this| {
            this.counted(|this| {
                let mut places = [&inner, &fixed];
                this.random.shuffle(&mut places);
                this.load_and_store(places[0], places[1]);
                next = element(this, &inner, step);
                vec![Phi { name: inner, ty: "ptr", first: outer.clone(), later: next.clone() }]
            });
            vec![Phi { name: outer, ty: "ptr", first, later: next.clone() }]
        });
        self.scope.pointers.push(Pointer::lasting(&next, 2));
    }

    fn load_and_store(&mut self, read: &str, written: &str) {
        let loads_first = self.random.bool();
        for is_load in [loads_first, !loads_first] {
            if is_load {
                self.load(read, "")
            } else {
                self.store(written, "")
            }
            self.statements(0..2);
        }
    }
}
