//! Gives calls of old intrinsics the meaning that LLVM 22 gives them as it reads.

use super::{Draft, Linker};
use crate::{
    Access, Attachment, AttachmentKind, Cast, Kind, MetadataSyntax, Ordering, Span, Type, ValueId,
};

/// Retired intrinsics that store their second argument through their first.
const STORES: [&str; 8] = [
    "x86.sse.storeu.",
    "x86.sse2.storeu.",
    "x86.avx.storeu.",
    "x86.sse.movnt.",
    "x86.sse2.movnt.",
    "x86.avx.movnt.",
    "x86.avx512.storent.",
    "x86.sse4a.movnt.",
];

impl Linker<'_> {
    pub(super) fn upgrade_intrinsics(&mut self) {
        for call in self.function.values.ids() {
            let callee = self.function.callee(call).and_then(|callee| self.function.global(callee));
            let Some(name) = callee.and_then(|callee| callee.name.text()?.strip_prefix("llvm."))
            else {
                continue;
            };
            if self.function[call].kind.is_terminator() {
                continue;
            }
            let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with(prefix));
            let access =
                |ordering| Access { align: 1, ordering, failure_ordering: Ordering::NotAtomic };
            match (self.function.intrinsic(call), self.function.call_arguments(call)) {
                _ if starts(&["dbg.", "stackprotectorcheck"]) => {
                    self.replace(call, Kind::Dropped, &[])
                }
                (Some("lifetime.start" | "lifetime.end"), &[_, pointer]) => {
                    self.upgrade_lifetime(call, pointer)
                }
                (Some("memcpy" | "memmove" | "memset"), [_, _, _, _, _]) => {
                    self.remove_argument(call, 3)
                }
                (Some("masked.load" | "masked.gather"), [_, _, _, _]) => {
                    self.remove_argument(call, 1)
                }
                (Some("masked.store" | "masked.scatter"), [_, _, _, _]) => {
                    self.remove_argument(call, 2)
                }
                (None, &[pointer, value]) if starts(&STORES) => {
                    self.replace(call, Kind::Store(access(Ordering::NotAtomic)), &[value, pointer]);
                }
                (None, &[pointer, value]) if starts(&["nvvm.atomic.load."]) => {
                    let kind = Kind::AtomicRmw(access(Ordering::SequentiallyConsistent));
                    self.replace(call, kind, &[pointer, value]);
                }
                (None, &[pointer, _]) if starts(&["nvvm.ldg.global."]) => {
                    self.replace(call, Kind::Load(access(Ordering::NotAtomic)), &[pointer]);
                    self.mark_invariant(call);
                }
                _ => {}
            }
        }
    }

    /// The size goes. A marker on anything but an `alloca` goes altogether.
    fn upgrade_lifetime(&mut self, call: ValueId, mut pointer: ValueId) {
        let function = &self.function;
        // Only unreachable code can make casts into a cycle.
        for _ in 0..function.values.len() {
            let operands = function.operands(pointer);
            let is_zero = |&index: &ValueId| function.integer(index) == Some(0);
            match function[pointer].kind {
                Kind::Cast(Cast::BitCast | Cast::AddrSpaceCast) => {}
                Kind::GetElementPtr { .. } if operands[1..].iter().all(is_zero) => {}
                _ => break,
            }
            pointer = operands[0];
        }
        if !matches!(function[pointer].kind, Kind::Alloca { .. }) {
            return self.replace(call, Kind::Dropped, &[]);
        }
        self.remove_argument(call, 0);
        let first = self.function[call].operands.start as usize;
        self.function.operands[first] = pointer;
    }

    fn remove_argument(&mut self, call: ValueId, index: usize) {
        let value = &mut self.function.values[call];
        self.function.operands[value.operands.range()][index..].rotate_left(1);
        value.operands.end -= 1;
        if let Kind::Call(call) = &mut value.kind {
            call.parameters.remove(index);
            for bundle in &mut call.bundles {
                bundle.operands = bundle.operands.start - 1..bundle.operands.end - 1;
            }
        }
    }

    /// Of the attachments only the debug location stays.
    fn replace(&mut self, call: ValueId, kind: Kind, operands: &[ValueId]) {
        let draft = Draft::new(kind, Type::Unknown).with(operands.iter().copied());
        let first = self.function.attachments.len();
        let location = self.function.attachment(call, AttachmentKind::Debug).copied();
        self.function.attachments.extend(location);
        self.attach(call, first);
        let source = &self.function.source.values[call];
        self.fill(call, draft, source.span, source.opcode);
    }

    /// `load` must have been filled last, so that its attachments end the pool.
    fn mark_invariant(&mut self, load: ValueId) {
        let node =
            Some(self.node(&MetadataSyntax::Tuple { is_distinct: false, operands: Vec::new() }));
        let kind = AttachmentKind::InvariantLoad;
        self.function.attachments.push(Attachment {
            kind,
            number: None,
            node,
            disables_licm: false,
            span: Span::default(),
        });
        self.function.values[load].attachments.end += 1;
    }
}
