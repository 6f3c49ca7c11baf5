//! How an access's dependence differs from that in the version before.

use std::cell::LazyCell;

use ir_grammar::ValueId;
use memssa_analysis::alias::Rule;
use memssa_analysis::mssa::AccessId;
use rustc_hash::FxHashSet;

use super::dependence::{Dependence, explainer};
use super::matching::Matching;
use super::timeline::Dump;
use super::version::Version;

/// How the dependence of an access has changed. Something has.
pub(super) struct Difference {
    /// Its address varied in its loop before, so the two sets of writers do not compare.
    pub(super) became_invariant: bool,
    /// In the new version.
    pub(super) gained: Vec<ValueId>,
    /// In the old version.
    pub(super) lost: Vec<ValueId>,
    pub(super) has_new_clobber: bool,
    /// A new result of `globals-aa` accounts for it, whatever a pass did meanwhile.
    pub(super) is_by_globals_aa: bool,
}

impl Difference {
    pub(super) fn of(matching: &Matching<'_, '_>, old: ValueId, new: ValueId) -> Option<Self> {
        let (before, after) = (matching.old.dependence(old), matching.new.dependence(new));
        let became_invariant = before.verdict.is_none()
            && before.is_complete
            && after.verdict.is_some()
            && matching.old.loop_of(old).is_some();
        let (mut gained, mut lost) = (Vec::new(), Vec::new());
        if before.verdict.is_some() == after.verdict.is_some()
            && before.is_complete
            && after.is_complete
            && !before
                .writers
                .iter()
                .map(|&it| matching.kept(it))
                .eq(after.writers.iter().map(|&it| Some(it)))
        {
            // A copy of a writer is no news, and neither is the loss of one copy among several.
            let places = |version: &Version<'_>, writers: &[ValueId]| {
                FxHashSet::from_iter(writers.iter().filter_map(|&it| version.marks[it].location))
            };
            let (old_places, new_places) =
                (places(matching.old, &before.writers), places(matching.new, &after.writers));
            let new_writers = FxHashSet::from_iter(after.writers.iter().copied());
            let heirs =
                FxHashSet::from_iter(before.writers.iter().flat_map(|&it| matching.heirs(it)));
            gained.extend(after.writers.iter().filter(|&&it| {
                !heirs.contains(&it)
                    && !matching.new.marks[it].location.is_some_and(|it| old_places.contains(&it))
            }));
            lost.extend(before.writers.iter().filter(|&&it| {
                !matching.heirs(it).any(|it| new_writers.contains(&it))
                    && !matching.old.marks[it].location.is_some_and(|it| new_places.contains(&it))
            }));
        }
        let (spared_before, spared_after) =
            (sparing_rules(matching.old, old), sparing_rules(matching.new, new));
        gained
            .retain(|&it| !matching.origin(it).and_then(&spared_before).is_some_and(is_only_ours));
        lost.retain(|&it| !matching.kept(it).and_then(&spared_after).is_some_and(is_only_ours));
        let has_new_clobber = has_new_clobber(matching, &before, &after);
        (became_invariant || has_new_clobber || !gained.is_empty() || !lost.is_empty()).then(|| {
            let is_by_globals_aa = is_by_globals_aa(matching, old, &lost);
            Difference { became_invariant, gained, lost, has_new_clobber, is_by_globals_aa }
        })
    }
}

/// For each write that the search for `reader`'s writers passes, the rule by which it does.
pub(super) fn sparing_rules(
    version: &Version<'_>,
    reader: ValueId,
) -> impl Fn(ValueId) -> Option<Rule> {
    let found =
        LazyCell::new(move || Some(explainer(version).writers(version.ssa().access(reader)?)));
    move |write| {
        let found = found.as_ref()?;
        let passed = found.passed.iter().find(|it| Some(it.0) == version.ssa().access(write));
        passed.map(|it| it.1).or(found.constant)
    }
}

/// No pass knows these rules. They come and go with the form of a loop, which is no news.
pub(super) fn is_only_ours(rule: Rule) -> bool {
    matches!(
        rule,
        Rule::DistinctOrigins | Rule::CapturedLater | Rule::Induction | Rule::FixedAddresses
    )
}

/// A rule's name would not tell, since one such as `distinct-bases` asks `globals-aa` in turn. So
/// the old text is analysed with the new result.
pub(super) fn is_by_globals_aa(
    matching: &Matching<'_, '_>,
    old: ValueId,
    lost: &[ValueId],
) -> bool {
    let (before, after) = (matching.old.dump, matching.new.dump);
    let loses_them = || {
        let version = Version::new(Dump { survey: after.survey, ..before });
        let writers = &version.dependence(old).writers;
        !lost.is_empty() && lost.iter().all(|it| !writers.contains(it))
    };
    before.survey != after.survey && (before.fingerprint == after.fingerprint || loses_them())
}

/// MemoryPhis come and go with every change of the control flow, so that alone does not count.
pub(super) fn has_new_clobber(
    matching: &Matching<'_, '_>,
    before: &Dependence,
    after: &Dependence,
) -> bool {
    let Some((old, new)) = before.clobber.zip(after.clobber) else { return false };
    let in_loop =
        before.is_clobbered_in_loop(matching.old).zip(after.is_clobbered_in_loop(matching.new));
    let defs = matching.old.ssa()[old].instruction().zip(matching.new.ssa()[new].instruction());
    let is_other = |(old, new): (ValueId, ValueId)| {
        let place = matching.old.marks[old].location;
        !matching.heirs(old).any(|it| it == new)
            && (place.is_none() || place != matching.new.marks[new].location)
    };
    (old == AccessId::LIVE_ON_ENTRY) != (new == AccessId::LIVE_ON_ENTRY)
        || in_loop.is_some_and(|(old, new)| old != new)
        || defs.is_some_and(is_other)
}
