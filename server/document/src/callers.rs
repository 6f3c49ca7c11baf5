//! What the calls of a function, in its own module, show about its arguments.

use std::sync::Arc;

use ir_grammar::{ItemKind, Kind, Name, parse_function};
use memchr::memmem;
use memssa_analysis::points_to::PointsTo;
use rustc_hash::FxHashSet;

use crate::function::{CalleeBudget, FunctionView, contain};
use crate::globals_aa::{globals_in, whole};
use crate::results::Callers;
use crate::store::Part;

/// The bytes of definitions up to which an editor waits for a whole module to be read.
const LARGEST_AT_A_GLANCE: usize = 4 << 20;

impl Callers {
    fn of(part: &Part<'_>) -> Callers {
        let (mut initializers, mut inlined_scopes) = (Vec::new(), FxHashSet::default());
        for item in part.document.items_in(part.range()) {
            let text = item.text();
            match (item.kind(), item.name()) {
                (ItemKind::Global, Some(Name::Global(name)))
                    if text.matches('@').nth(1).is_some() =>
                {
                    let named = globals_in(text, whole(text)).skip(1);
                    initializers.extend(named.map(|it| (name.clone(), it)));
                }
                (_, Some(Name::Metadata(_))) => inlined_scopes.extend(inlined_scope(text)),
                _ => {}
            }
        }
        let definitions = part.document.definitions_in(part.range());
        let functions = definitions.map(|it| Box::new(parse_function(it.text(), part).value));
        Callers { points_to: PointsTo::new(functions, initializers), inlined_scopes }
    }
}

/// Locations are most of a module's nodes, and LLVM writes all alike, so they are not parsed.
fn inlined_scope(location: &str) -> Option<u32> {
    location.split_once(", inlinedAt:")?.0.rsplit_once("scope: !")?.1.parse().ok()
}

/// The bytes of callers that are read for one function.
const BUDGET: usize = 256 << 10;

impl FunctionView<'_> {
    fn callers(&self) -> Option<Arc<Callers>> {
        let part = self.item.part();
        if self.callee_budget == CalleeBudget::Interactive {
            let mut definitions = part.document.definitions_in(part.range());
            definitions
                .try_fold(LARGEST_AT_A_GLANCE, |rest, it| rest.checked_sub(it.text().len()))?;
        }
        let read =
            || contain(|| Arc::new(Callers::of(&part))).filter(|_| !part.document.is_cancelled());
        part.document.results.callers.get_or_make(part.keys.start, read)
    }

    /// `None` if the module is too large to tell.
    pub fn with_points_to<T>(&self, ask: impl FnOnce(&PointsTo) -> T) -> Option<T> {
        self.callers()?.points_to.as_ref().map(ask)
    }

    /// See [`PointsTo::has_other_access`]. `None` if the module is too large to tell.
    pub fn has_other_access(&self, argument: usize) -> Option<bool> {
        let name = self.ir().name.as_ref()?;
        self.with_points_to(|it| it.has_other_access(name, argument))
    }

    /// Whether a debug location of the module was inlined from this `DISubprogram`. True if the
    /// module is too large to tell.
    pub fn has_inlined_copies(&self, subprogram: u32) -> bool {
        self.callers().is_none_or(|it| it.inlined_scopes.contains(&subprogram))
    }

    /// The definitions that name this function, as many as the budget reads.
    pub fn direct_callers(&self) -> impl Iterator<Item = FunctionView<'_>> {
        let spelling = self.text(self.ir().source.name);
        let (finder, document) = (memmem::Finder::new(spelling), self.item.document);
        let mut budget = BUDGET;
        let callers = document.definitions_in(self.item.part().range()).filter(move |it| {
            let is_own = it.slot.key == self.item.slot.key;
            let rest = budget.checked_sub(it.text().len());
            let is_read = rest.is_some()
                && finder.find_iter(it.text().as_bytes()).nth(is_own.into()).is_some();
            budget = rest.filter(|_| is_read).unwrap_or(budget);
            is_read
        });
        callers.map(FunctionView::transient)
    }

    /// Each pair of positions, the lower first, at which some call passes one pointer twice.
    pub fn equal_arguments(&self) -> &[(usize, usize)] {
        self.equal_arguments.get_or_init(|| {
            let mut pairs = Vec::from_iter(self.direct_callers().flat_map(|it| self.equal_in(&it)));
            pairs.sort_unstable();
            pairs.dedup();
            pairs
        })
    }

    fn equal_in(&self, caller: &FunctionView<'_>) -> Vec<(usize, usize)> {
        let ir = caller.ir();
        let callee = |call| Some(&ir.global(ir.callee(call)?)?.name);
        let mut pairs = Vec::new();
        for call in ir
            .instructions()
            .filter(|&it| callee(it).is_some() && callee(it) == self.ir().name.as_ref())
        {
            let arguments = ir.call_arguments(call);
            for (second, &pointer) in arguments.iter().enumerate() {
                let is_address = ir[pointer].ty.is_pointer()
                    && !matches!(ir[pointer].kind, Kind::Null | Kind::Undef | Kind::Poison);
                let twins = (0..second).filter(|&first| is_address && arguments[first] == pointer);
                pairs.extend(twins.map(|first| (first, second)));
            }
        }
        pairs
    }
}
