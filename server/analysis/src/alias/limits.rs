//! How hard the rules try. Running into a limit only ever gives "may alias".

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Limits {
    /// Steps from a pointer towards its underlying object.
    pub(super) search_depth: u32,
    /// Uses followed to see whether an object is captured.
    pub(super) uses: usize,
    /// Queries within one another.
    pub(super) nesting: u32,
    /// Queries on behalf of one. LLVM has no such limit, and can take exponential time.
    pub(super) steps: u32,
    /// Blocks searched before a block is taken to be in a loop. `None` gives the exact answer.
    pub(super) loop_search: Option<usize>,
    /// Values examined to see that a pointer leads only to constant memory.
    pub(super) constant_leaves: usize,
}

impl Limits {
    pub(super) const LLVM: Self = Self {
        search_depth: 10,
        uses: 100,
        nesting: 512,
        steps: 100_000,
        loop_search: Some(32),
        constant_leaves: 8,
    };

    pub(super) const GENEROUS: Self = Self {
        search_depth: 1_000,
        uses: 100_000,
        nesting: 2_000,
        steps: 10_000,
        loop_search: None,
        constant_leaves: 256,
    };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Limit {
    /// The walker's, on the writes that it looks past.
    Checks,
    SearchDepth,
    Uses,
    Nesting,
    NestedPhis,
    LoopSearch,
}

impl Limit {
    pub fn name(self) -> &'static str {
        match self {
            Self::Checks => "check-limit",
            Self::SearchDepth => "search-depth-limit",
            Self::Uses => "use-limit",
            Self::Nesting => "depth-limit",
            Self::NestedPhis => "nested-phi-limit",
            Self::LoopSearch => "loop-search-limit",
        }
    }
}
