//! Statements that hold others. Every cycle counts to at most four.

use fastrand::Rng;

use super::{Edge, Generator, Phi, Pointer, Style};

impl Generator {
    pub(super) fn compound(&mut self) {
        match self.random.u8(..38) {
            0..8 => self.repeat(),
            8..12 => self.twins(),
            12..15 => {
                let condition = self.condition();
                self.guarded(&condition, |this| this.statements(1..4));
            }
            15 | 16 => {
                let is_present = self.value("icmp ne ptr %maybe, null".into());
                self.guarded(&is_present, |this| {
                    this.load("%maybe", "");
                    this.statements(0..2);
                });
            }
            17 => self.divide(),
            18 | 19 => self.leave_loop(),
            20 => self.scoped_accesses(),
            21 => self.short_lived_object(),
            22 => self.irreducible(),
            23 => self.switch(),
            24..27 | 30..33 => self.triangle(),
            33..36 => self.late_escape(),
            27 | 28 => self.nested_cursor(),
            29 => self.use_page(),
            _ => self.hand_over(),
        }
    }

    fn edge(&mut self) -> Edge {
        Edge { from: self.block.clone(), sum: self.sum.clone(), pointer: self.pointer(2) }
    }

    /// Writes a block that jumps to `join`. What it defines is forgotten after it.
    pub(super) fn arm(&mut self, label: &str, join: &str, body: impl FnOnce(&mut Self)) -> Edge {
        let (scope, sum) = (self.scope.clone(), self.sum.clone());
        self.label(label);
        body(self);
        let edge = self.edge();
        self.emit(format!("br label %{join}"));
        (self.scope, self.sum) = (scope, sum);
        edge
    }

    pub(super) fn join(&mut self, label: &str, edges: &[Edge]) {
        let phi = |ty: &str, value: fn(&Edge) -> &String| {
            let incoming: Vec<_> =
                edges.iter().map(|it| format!("[ {}, %{} ]", value(it), it.from)).collect();
            format!("phi {ty} {}", incoming.join(", "))
        };
        self.label(label);
        self.sum = self.value(phi("i64", |edge| &edge.sum));
        // An early exit may have passed the end of an object's life.
        if self.random.bool() && !edges.iter().any(|edge| edge.pointer.is_short_lived) {
            let name = self.value(phi("ptr", |edge| &edge.pointer.name));
            let room = edges.iter().map(|edge| edge.pointer.room).min().unwrap();
            self.scope.pointers.push(Pointer::lasting(&name, room));
        }
    }

    pub(super) fn guarded(&mut self, condition: &str, body: impl FnOnce(&mut Self)) {
        let [then, join] = ["then", "join"].map(|stem| self.name(stem));
        self.emit(format!("br i1 {condition}, label %{then}, label %{join}"));
        let edges = [self.edge(), self.arm(&then, &join, body)];
        self.join(&join, &edges);
    }

    fn diamond(&mut self, body: impl Fn(&mut Self, bool)) {
        let condition = self.condition();
        let [then, other, join] = ["then", "else", "join"].map(|stem| self.name(stem));
        self.emit(format!("br i1 {condition}, label %{then}, label %{other}"));
        let edges = [(then, true), (other, false)]
            .map(|(label, is_then)| self.arm(&label, &join, |this| body(this, is_then)));
        self.join(&join, &edges);
    }

    /// Statements that `seed` alone decides, between others.
    fn shared(&mut self, seed: u64) {
        let scope = self.scope.clone();
        self.statements(0..2);
        self.scope = scope;
        let own = std::mem::replace(&mut self.random, Rng::with_seed(seed));
        self.statements(1..4);
        self.random = own;
        self.statements(0..2);
    }

    fn twins(&mut self) {
        let seed = self.random.u64(..);
        self.diamond(|this, _| this.shared(seed));
    }

    fn switch(&mut self) {
        let (seed, bits) = (self.random.u64(..), self.two_bits());
        let [first, second, third, join] = ["case", "case", "case", "join"].map(|it| self.name(it));
        let last = self.random.choice([&first, &join]).unwrap();
        let cases = format!("i32 0, label %{second}  i32 1, label %{third}  i32 2, label %{last}");
        self.emit(format!("switch i32 {bits}, label %{first} [ {cases} ]"));
        let mut edges = Vec::from_iter((*last == join).then(|| self.edge()));
        edges.extend(
            [first, second, third].map(|case| self.arm(&case, &join, |it| it.shared(seed))),
        );
        self.join(&join, &edges);
    }

    fn divide(&mut self) {
        let divisor = self.two_bits();
        let is_safe = self.value(format!("icmp ne i32 {divisor}, 0"));
        self.guarded(&is_safe, |this| {
            let index = this.value(format!("udiv i32 3, {divisor}"));
            let base = this.pointer(5).name;
            let pointer = this.value(format!("getelementptr i32, ptr {base}, i32 {index}"));
            this.load(&pointer, "");
        });
    }

    /// The promise is kept because only one of the accesses runs after each declaration.
    fn scoped_accesses(&mut self) {
        let scopes = format!("!{{!{{!\"{}.{}\", !{{!\"domain\"}}}}}}", self.seed, self.lines.len());
        self.emit(format!("call void @llvm.experimental.noalias.scope.decl(metadata {scopes})"));
        self.diamond(|this, is_then| {
            let pointer = this.pointer(2).name;
            match is_then {
                true => this.store(&pointer, &format!(", !alias.scope {scopes}")),
                false => this.load(&pointer, &format!(", !noalias {scopes}")),
            }
        });
    }

    fn leave_loop(&mut self) {
        let Some((exit, _)) = self.breaks.last() else { return self.repeat() };
        let (exit, condition, rest) = (exit.clone(), self.condition(), self.name("rest"));
        self.emit(format!("br i1 {condition}, label %{exit}, label %{rest}"));
        let edge = self.edge();
        self.breaks.last_mut().unwrap().1.push(edge);
        self.label(&rest);
    }

    /// A loop that tests at its bottom. `body` returns the condition to go on, and the phis.
    pub(super) fn cycle(&mut self, body: impl FnOnce(&mut Self) -> (String, Vec<Phi>)) {
        let [header, exit, sum] = ["loop", "exit", "%sum"].map(|stem| self.name(stem));
        self.emit(format!("br label %{header}"));
        let (entry, first) = (self.block.clone(), std::mem::replace(&mut self.sum, sum.clone()));
        self.label(&header);
        let top = self.lines.len() - 1;
        let (more, mut phis) = body(self);
        self.emit(format!("br i1 {more}, label %{header}, label %{exit}"));
        phis.push(Phi { name: sum, ty: "i64", first, later: self.sum.clone() });
        self.add_phis(top, &entry, phis);
        self.label(&exit);
    }

    /// Runs `body` one to three times.
    pub(super) fn counted(&mut self, body: impl FnOnce(&mut Self) -> Vec<Phi>) {
        let (bits, counter) = (self.two_bits(), self.name("%i"));
        let bound = self.value(format!("zext i32 {bits} to i64"));
        self.cycle(|this| {
            this.enter_cycle(this.names, true, &counter);
            let mut phis = body(this);
            this.cycles.pop();
            let later = this.value(format!("add nuw nsw i64 {counter}, 1"));
            let more = this.value(format!("icmp ult i64 {later}, {bound}"));
            phis.push(Phi { name: counter, ty: "i64", first: "0".into(), later });
            (more, phis)
        });
    }

    /// The current block is the latch, and the header's label is on the line `top`.
    fn add_phis(&mut self, top: usize, entry: &str, phis: impl IntoIterator<Item = Phi>) {
        for Phi { name, ty, first, later } in phis {
            let latch = &self.block;
            self.lines[top] +=
                &format!("\n  {name} = phi {ty} [ {first}, %{entry} ], [ {later}, %{latch} ]");
        }
    }

    /// The caller pops `cycles` where the cycle ends.
    fn enter_cycle(&mut self, cycle: usize, is_natural: bool, counter: &str) {
        self.cycles.push(cycle);
        if self.style == Style::Traced {
            self.emit(format!(
                "call void @report_turn(i32 {cycle}, i1 {is_natural}, i64 {counter})"
            ));
        }
    }

    /// A loop that tests at its top or its bottom, with or without a preheader.
    fn repeat(&mut self) {
        let [header, body, exit] = ["loop", "body", "exit"].map(|stem| self.name(stem));
        let [counter, sum, cursor] = ["%i", "%sum", "%cursor"].map(|stem| self.name(stem));
        let (bits, start, outer) = (self.two_bits(), self.pointer(5), self.scope.clone());
        let bound = self.value(format!("zext i32 {bits} to i64"));
        let mut exits = Vec::new();
        if self.random.u8(..3) == 0 {
            let condition = self.condition();
            self.emit(format!("br i1 {condition}, label %{header}, label %{exit}"));
            exits.push(self.edge());
        } else {
            self.emit(format!("br label %{header}"));
        }
        let (entry, first_sum) =
            (self.block.clone(), std::mem::replace(&mut self.sum, sum.clone()));
        self.label(&header);
        let top = self.lines.len() - 1;
        self.enter_cycle(self.names, true, &counter);
        self.scope.counters.push(counter.clone());
        self.scope.pointers.push(Pointer { name: cursor.clone(), room: start.room - 3, ..start });
        let tests_first = self.random.u8(..3) == 0;
        if tests_first {
            self.statements(0..2);
            let more = self.value(format!("icmp ult i64 {counter}, {bound}"));
            self.emit(format!("br i1 {more}, label %{body}, label %{exit}"));
            exits.push(self.edge());
            self.label(&body);
        }

        self.breaks.push((exit.clone(), exits));
        self.statements(1..6);
        let swapping = self.carry(&counter, &outer.pointers);
        self.cycles.pop();
        let mut exits = self.breaks.pop().unwrap().1;
        let parting = (self.style == Style::Free && self.random.bool()).then(|| self.parting());
        let next = self.value(format!("add nuw nsw i64 {counter}, 1"));
        let other = self.pointer(2);
        let advanced = match other.room >= start.room && !other.is_short_lived {
            true => other.name,
            false => self.value(format!("getelementptr inbounds i32, ptr {cursor}, i64 1")),
        };
        if tests_first {
            self.emit(format!("br label %{header}"));
        } else {
            let more = self.value(format!("icmp ult i64 {counter}, {bound}"));
            self.emit(format!("br i1 {more}, label %{header}, label %{exit}"));
            exits.push(self.edge());
        }
        let own = [
            Phi { name: counter, ty: "i64", first: "0".into(), later: next },
            Phi { name: sum, ty: "i64", first: first_sum, later: self.sum.clone() },
            Phi { name: cursor, ty: "ptr", first: start.name, later: advanced },
        ];
        self.add_phis(top, &entry, own.into_iter().chain(swapping));
        // With one way out, all that the loop computed can be used after it.
        if tests_first || exits.len() > 1 {
            self.scope = outer;
        }
        self.join(&exit, &exits);
        if let Some(value) = parting.filter(|value| self.scope.integers.contains(value)) {
            self.observe("i32", &value);
        }
    }

    /// A load and a store that are apart within an iteration, and meet across. Returns the phis
    /// that this needs.
    fn carry(&mut self, counter: &str, outer: &[Pointer]) -> Vec<Phi> {
        let mut phis = Vec::new();
        let [left, right] = [(); 2].map(|()| {
            let roomy = outer.iter().filter(|it| it.room >= 6);
            self.random.choice(Vec::from_iter(roomy)).unwrap().name.clone()
        });
        let [read, written] = match self.random.u8(..8) {
            0 => {
                let here = self.value(format!("getelementptr i32, ptr {left}, i64 {counter}"));
                let after = self.value(format!("getelementptr i8, ptr {here}, i64 4"));
                [here, after]
            }
            1 => {
                let odd = self.value(format!("trunc i64 {counter} to i1"));
                [(&left, &right), (&right, &left)].map(|(one, other)| {
                    self.value(format!("select i1 {odd}, ptr {one}, ptr {other}"))
                })
            }
            2 => {
                let [front, back] = ["%front", "%back"].map(|stem| self.name(stem));
                phis.extend([(&front, left, &back), (&back, right, &front)].map(
                    |(name, first, later)| Phi {
                        name: name.clone(),
                        ty: "ptr",
                        first,
                        later: later.clone(),
                    },
                ));
                [front, back]
            }
            3 => {
                self.scoped_accesses();
                return phis;
            }
            _ => return phis,
        };
        self.load(&read, "");
        self.store(&written, "");
        phis
    }

    /// Ends a loop's body with accesses that may be able to sink. Returns the loaded value.
    fn parting(&mut self) -> String {
        let [read, written] = [(); 2].map(|()| self.pointer(2).name);
        let value = self.value(format!("load i32, ptr {read}"));
        self.store(&written, "");
        self.scope.integers.push(value.clone());
        value
    }

    /// Two blocks that lead to each other, and can both be entered.
    fn irreducible(&mut self) {
        let (condition, exit) = (self.condition(), self.name("exit"));
        let sides = [(); 2].map(|()| ["side", "%i", "%sum"].map(|stem| self.name(stem)));
        self.emit(format!("br i1 {condition}, label %{}, label %{}", sides[0][0], sides[1][0]));
        let (entry, first_sum, scope) = (self.block.clone(), self.sum.clone(), self.scope.clone());
        let (mut ends, mut exits) = (Vec::new(), Vec::new());
        let cycle = self.names;
        for (side, [label, counter, sum]) in sides.iter().enumerate() {
            self.label(label);
            let phis = self.lines.len() - 1;
            self.sum.clone_from(sum);
            self.scope.counters.push(counter.clone());
            self.enter_cycle(cycle, false, counter);
            self.statements(1..4);
            self.cycles.pop();
            let next = self.value(format!("add i64 {counter}, 1"));
            let more = self.value(format!("icmp ult i64 {counter}, 3"));
            self.emit(format!("br i1 {more}, label %{}, label %{exit}", sides[1 - side][0]));
            ends.push((phis, next));
            exits.push(self.edge());
            self.scope = scope.clone();
        }
        for (side, [_, counter, sum]) in sides.iter().enumerate() {
            let (Edge { from, sum: later, .. }, next) = (&exits[1 - side], &ends[1 - side].1);
            self.lines[ends[side].0] += &format!(
                "\n  {counter} = phi i64 [ 0, %{entry} ], [ {next}, %{from} ]\
                 \n  {sum} = phi i64 [ {first_sum}, %{entry} ], [ {later}, %{from} ]"
            );
        }
        self.join(&exit, &exits);
    }
}
