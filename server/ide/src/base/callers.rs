//! What the calls of a function, in its own module, show about its arguments.

use ir_grammar::Kind;
use memchr::memmem;

use crate::base::function::FunctionView;

/// The bytes of callers that are read for one function.
const BUDGET: usize = 256 << 10;

impl FunctionView<'_> {
    /// Each pair of positions, the lower first, at which some call passes one pointer twice.
    pub(crate) fn equal_arguments(&self) -> &[(usize, usize)] {
        self.equal_arguments.get_or_init(|| {
            let spelling = self.text(self.ir().source.name);
            let (finder, document) = (memmem::Finder::new(spelling), self.item.document);
            let mut budget = BUDGET;
            let callers = document.definitions_in(self.item.part().range()).filter(|it| {
                let is_own = it.slot.key == self.item.slot.key;
                let rest = budget.checked_sub(it.text().len());
                let is_read = rest.is_some()
                    && finder.find_iter(it.text().as_bytes()).nth(is_own.into()).is_some();
                budget = rest.filter(|_| is_read).unwrap_or(budget);
                is_read
            });
            let mut pairs =
                Vec::from_iter(callers.flat_map(|it| self.equal_in(&FunctionView::transient(it))));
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
