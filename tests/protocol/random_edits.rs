//! After any edits, the server says what it says of the same text freshly opened.

use std::time::Duration;

use fastrand::Rng;
use serde_json::{Value, json};

use crate::client::{Client, DIAMOND, range};

const REST: &str = r#"%pair = type { i32, i32 }
define i32 @"é😀"(ptr %p, ptr %"😀") {
  %second = getelementptr %pair, ptr %p, i64 0, i32 1
  store i32 0, ptr %second
  store float 0.0, ptr %"😀", !tbaa !3 ; 😀
  call void @callee(ptr @a)
  %v = load i32, ptr %p, !tbaa !4
  ret i32 %v
}
declare void @callee(ptr) #0
attributes #0 = { memory(argmem: write) }
!0 = !{!"root"}
!1 = !{!"float", !0}
!2 = !{!"int", !0}
!3 = !{!1, !1, i64 0}
!4 = !{!2, !2, i64 0}
"#;

const SCRAPS: [&str; 12] = ["", "\"", "{", "}", "\n", "\r\n", ";", "😀", "é", "1", "%", "define "];

const WAIT: Duration = Duration::from_millis(50);

/// The editor's side: a text, and the unit in which it counts columns.
struct Buffer {
    text: String,
    encoding: &'static str,
}

impl Buffer {
    fn open(&self) -> Client {
        let capabilities = json!({"general": {"positionEncodings": [self.encoding]}});
        let mut client = Client::start_with(json!({"capabilities": capabilities}));
        client.open(&self.text);
        client
    }

    /// The nearest place at or before `offset` where a cursor can stand.
    fn cursor(&self, offset: usize) -> usize {
        self.text[..self.text.floor_char_boundary(offset)].trim_end_matches('\r').len()
    }

    fn position(&self, offset: usize) -> (u32, u32) {
        let before = &self.text[..offset];
        let line = before.rsplit('\n').next().unwrap();
        let column =
            if self.encoding == "utf-8" { line.len() } else { line.encode_utf16().count() };
        (before.matches('\n').count() as u32, column as u32)
    }

    /// Makes one change, and returns it as LSP spells it.
    fn change(&mut self, random: &mut Rng, original: &str) -> Value {
        let mut start = self.cursor(random.usize(..=self.text.len()));
        let mut end = self.cursor(start + random.usize(..4).pow(3)).max(start);
        let mut new = random.choice(SCRAPS).unwrap();
        // Whole lines keep more of the module meaningful.
        if random.bool() {
            [start, end] =
                [start, end].map(|at| self.text[..at].rfind('\n').map_or(0, |it| it + 1));
            new = random.choice(Vec::from_iter(original.split_inclusive('\n'))).unwrap();
        }
        let change = json!({"range": range(self.position(start), self.position(end)), "text": new});
        self.text.replace_range(start..end, new);
        change
    }
}

fn session(seed: u64) {
    let mut random = Rng::with_seed(seed);
    let original = [DIAMOND, REST].concat().replace('\n', ["\n", "\r\n"][seed as usize % 2]);
    let encoding = ["utf-16", "utf-8"][seed as usize / 2 % 2];
    let mut buffer = Buffer { text: original.clone(), encoding };
    let mut edited = buffer.open();
    for _ in 0..10 {
        let changes = (0..random.usize(1..=3)).map(|_| buffer.change(&mut random, &original));
        edited.change(changes.collect());
        let mut fresh = buffer.open();
        assert_eq!(edited.raw_hints(), fresh.raw_hints(), "seed {seed}:\n{}", buffer.text);
        // On a slow machine the first diagnostics of a version are not yet all of them.
        let (mut ours, mut theirs) = (edited.diagnostics(), fresh.diagnostics());
        for _ in 0..100 {
            if ours != theirs {
                ours = edited.diagnostics_within(WAIT).unwrap_or(ours);
                theirs = fresh.diagnostics_within(WAIT).unwrap_or(theirs);
            }
        }
        assert_eq!(ours, theirs, "seed {seed}:\n{}", buffer.text);
    }
}

/// Side by side, since most of the time goes to the pause before diagnostics.
#[test]
fn random_edits_leave_the_hints_and_diagnostics_of_a_fresh_open() {
    std::thread::scope(|scope| (0..16).for_each(|seed| _ = scope.spawn(move || session(seed))));
}
