//! The bodies that have been read, and their summaries. Many functions may share one table.
//!
//! A summary depends on nothing but its body and all that this calls. So it is the same whatever
//! else the table holds, unless a budget cut the reading short.

use std::collections::VecDeque;
use std::sync::Arc;

use ir_grammar::{Identifier, Linkage};
use rustc_hash::{FxHashMap, FxHashSet};

use super::summary::{Source, Summary};
use super::types::Types;
use super::{Bodies, Callee, Opacity, Site, Sketch};

#[derive(Default)]
pub(super) struct Table {
    pub(super) known: FxHashMap<Identifier, Result<usize, Opacity>>,
    pub(super) bodies: Vec<Body>,
    pub(super) types: Types,
}

pub(super) struct Body {
    pub(super) name: Identifier,
    pub(super) sketch: Arc<Sketch>,
    pub(super) is_equivalent: bool,
    /// `None` until it is solved, and if that fails.
    pub(super) summary: Option<Arc<Summary>>,
}

pub(super) type Readings = Vec<(Callee, Result<Arc<Sketch>, Opacity>)>;

/// Reads at most `budget` bytes of bodies, the nearest first, and last what is called on no way to
/// a return.
pub(super) fn read_all(
    callees: &[Callee],
    module: &dyn Bodies,
    mut budget: usize,
    is_known: impl Fn(&Identifier) -> bool,
) -> Readings {
    let (mut pending, mut later) = (VecDeque::from(callees.to_vec()), VecDeque::new());
    let (mut readings, mut seen) = (Readings::new(), FxHashSet::default());
    while let Some(callee) = pending.pop_front().or_else(|| later.pop_front()) {
        if !seen.insert(callee.name.clone()) || is_known(&callee.name) {
            continue;
        }
        let sketch = read(&callee, module, &mut budget);
        for (next, may_return) in sketch.iter().flat_map(|it| it.callees()) {
            if may_return { &mut pending } else { &mut later }.push_back(next.clone());
        }
        readings.push((callee, sketch));
    }
    readings
}

fn read(callee: &Callee, module: &dyn Bodies, budget: &mut usize) -> Result<Arc<Sketch>, Opacity> {
    let size = module.size(&callee.name).ok_or(Opacity::Declared)?;
    let is_final = match callee.linkage {
        Linkage::Local | Linkage::Equivalent => true,
        Linkage::External => callee.is_dso_local || !module.allows_interposition(),
        _ => false,
    };
    if !is_final {
        return Err(Opacity::Replaceable);
    }
    *budget = budget.checked_sub(size).ok_or(Opacity::PastBudget)?;
    module.sketch(&callee.name).ok_or(Opacity::Unusable)
}

impl Table {
    pub(super) fn add(&mut self, readings: Readings) {
        let first = self.bodies.len();
        for (Callee { name, linkage, .. }, sketch) in readings {
            // Another thread may have added it meanwhile.
            self.known.entry(name.clone()).or_insert_with(|| {
                let is_equivalent = linkage == Linkage::Equivalent;
                self.bodies.push(Body { name, sketch: sketch?, is_equivalent, summary: None });
                Ok(self.bodies.len() - 1)
            });
        }
        self.solve_from(first);
    }

    pub(super) fn find(&self, callee: Option<&Callee>) -> Result<(usize, &Arc<Summary>), Opacity> {
        let name = &callee.ok_or(Opacity::Indirect)?.name;
        let index = self.known.get(name).copied().unwrap_or(Err(Opacity::Unusable))?;
        Ok((index, self.bodies[index].summary.as_ref().ok_or(Opacity::PastBudget)?))
    }

    /// See [`Summaries::sites`](super::Summaries::sites).
    pub(super) fn sites(
        &self,
        callee: usize,
        positions: impl IntoIterator<Item = usize>,
        limit: usize,
    ) -> Vec<Site> {
        let (mut sites, mut seen) = (Vec::new(), FxHashSet::default());
        for position in positions {
            let mut pending = VecDeque::from([(callee, position)]);
            while let Some((index, position)) = pending.pop_front().filter(|_| sites.len() < limit)
            {
                let Body { name, summary, .. } = &self.bodies[index];
                let sources = summary.as_ref().filter(|_| seen.insert((index, position)));
                for &source in sources.into_iter().flat_map(|it| &it.sources[position]) {
                    match source {
                        Source::Callee { index, position } => pending.push_back((index, position)),
                        Source::Own(instruction) => {
                            let site = Site { function: name.clone(), instruction };
                            let is_wanted = sites.len() < limit && !sites.contains(&site);
                            sites.extend(is_wanted.then_some(site));
                        }
                    }
                }
            }
        }
        sites
    }
}
