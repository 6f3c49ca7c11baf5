//! Builds a [`Function`]: stores what the parser reads, and copies in what it names.

mod constants;
mod globals;
mod intrinsics;
mod metadata;
mod types;
mod upgrade;

use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use self::constants::Constants;
pub use self::globals::{has_module_flag, linked_global};
use self::metadata::Nodes;
use crate::ir::Slice;
use crate::{
    Arena, BlockId, DataLayout, Diagnostic, DiagnosticKind, Flags, Function, GlobalId, Identifier,
    Item, Kind, Module, NESTING_LIMIT, Name, Span, Type, Value, ValueId, ValueSource,
};

/// A value whose parts are not yet in the function's pools.
pub(crate) struct Draft {
    pub(crate) kind: Kind,
    pub(crate) ty: Type,
    pub(crate) flags: Flags,
    pub(crate) operands: SmallVec<[ValueId; 4]>,
    pub(crate) targets: SmallVec<[BlockId; 4]>,
}

impl Draft {
    #[inline]
    pub(crate) fn new(kind: Kind, ty: Type) -> Self {
        let (operands, targets) = Default::default();
        Self { kind, ty, flags: Flags::empty(), operands, targets }
    }

    #[inline]
    pub(crate) fn with(mut self, operands: impl IntoIterator<Item = ValueId>) -> Self {
        operands.into_iter().for_each(|operand| self.operands.push(operand));
        self
    }
}

pub(crate) struct Linker<'module> {
    pub(crate) function: Function,
    /// The depth of recursion, in the text and through names together.
    pub(crate) depth: u32,
    /// Whether the module's triple and data layout were read. An item's parser goes without them.
    pub(crate) knows_target: bool,
    module: &'module dyn Module,
    globals: FxHashMap<Identifier, ValueId>,
    /// The name of each global that is a known intrinsic.
    intrinsics: Arena<GlobalId, Option<&'static str>>,
    groups: FxHashMap<u32, Option<Arc<Item>>>,
    constants: Constants,
    nodes: Nodes,
    /// The first name that lay too deep to be followed.
    too_deep: Option<Name>,
}

impl<'module> Linker<'module> {
    pub(crate) fn new(module: &'module dyn Module) -> Self {
        let (function, globals, intrinsics, groups, constants, nodes) = Default::default();
        Self {
            function,
            depth: 0,
            knows_target: false,
            module,
            globals,
            intrinsics,
            groups,
            constants,
            nodes,
            too_deep: None,
        }
    }

    /// An empty linker at the same depth.
    pub(crate) fn scratch(&self) -> Self {
        Self { depth: self.depth, ..Self::new(self.module) }
    }

    pub(crate) fn read_target(&mut self) {
        self.knows_target = true;
        if let Some(Item::Triple(triple)) = self.module.item(&Name::Triple).as_deref() {
            self.function.triple = triple.clone();
        }
        self.function.layout.data = match self.module.item(&Name::DataLayout).as_deref() {
            Some(Item::DataLayout(Some(layout))) => layout.clone(),
            _ => Arc::new(DataLayout::parse(self.function.triple.data_layout()).0),
        };
    }

    /// Sizes the arenas for a body of `length` bytes, as compilers print them.
    pub(crate) fn reserve_for(&mut self, length: usize) {
        const BYTES_PER_VALUE: usize = 40;
        self.function.values = Arena::with_capacity(length / BYTES_PER_VALUE);
        self.function.source.values = Arena::with_capacity(length / BYTES_PER_VALUE);
        self.function.operands.reserve(2 * length / BYTES_PER_VALUE);
        self.function.targets.reserve(length / BYTES_PER_VALUE / 2);
        self.function.attachments.reserve(length / BYTES_PER_VALUE / 2);
    }

    /// An id for a value that [`Self::fill`] may define later.
    #[inline]
    pub(crate) fn placeholder(&mut self, ty: Type) -> ValueId {
        self.function.source.values.push(ValueSource::default());
        self.function.values.push(Value::new(Kind::Undefined, ty))
    }

    #[inline]
    pub(crate) fn fill(&mut self, id: ValueId, draft: Draft, span: Span, opcode: Span) {
        let function = &mut self.function;
        let value = &mut function.values[id];
        (value.kind, value.flags) = (draft.kind, draft.flags);
        if !matches!(draft.ty, Type::Unknown) {
            value.ty = draft.ty;
        }
        value.operands = Slice::append(&mut function.operands, draft.operands.iter().copied());
        value.targets = Slice::append(&mut function.targets, draft.targets.iter().copied());
        let source = &mut function.source.values[id];
        (source.span, source.opcode) = (span, opcode);
    }

    /// Gives `id` the attachments from `first` to the end of their pool.
    pub(crate) fn attach(&mut self, id: ValueId, first: usize) {
        let end = self.function.attachments.len() as u32;
        self.function.values[id].attachments = Slice { start: first as u32, end };
    }

    /// Reads the item that `name` names, unless that would nest past the limit.
    fn follow<T>(
        &mut self,
        name: Name,
        read: impl FnOnce(&mut Self, &Item) -> Option<T>,
    ) -> Option<T> {
        if self.depth >= NESTING_LIMIT {
            self.too_deep.get_or_insert(name);
            return None;
        }
        let item = self.module.item(&name)?;
        self.depth += 1;
        let result = read(self, &item);
        self.depth -= 1;
        result
    }

    pub(crate) fn finish(mut self, diagnostics: &mut Vec<Diagnostic>) -> Function {
        self.upgrade_intrinsics();
        self.read_errno_tags();
        self.function.llvm = self.module.llvm();
        diagnostics.extend(self.too_deep.map(|name| Diagnostic {
            span: self.function.source.name,
            kind: DiagnosticKind::Limit,
            message: format!("`{name}` is nested more than {NESTING_LIMIT} levels deep"),
        }));
        self.function
    }
}
