//! Events in words. Each is a clause whose subject is the access.

use ir_grammar::{Kind, ValueId};
use memssa_analysis::alias::Limit;
use memssa_analysis::explain::{HoistVerdict, Removal, Standing};
use memssa_analysis::mssa::AccessId;
use memssa_analysis::semantics::fixed_size;
use memssa_document::markup::{Inline, code, compose, plain, series, words};
use memssa_document::{count, short_name};
use memssa_explain::Prose;
use memssa_source::Nodes;
use rustc_hash::FxHashSet;

use super::access_change::{AccessChange, Obstacle};
use super::dependence::explainer;
use super::difference::{Difference, sparing_rules};
use super::matching::Matching;
use super::missed::{GVN_SCAN, LICM_QUERIES, MissedReason, Opportunity};
use super::version::Version;

type Words = Vec<Inline>;

/// Of more writers than these, only the first is named.
const MOST_WRITERS: usize = 2;

/// What an access depends on, such as "blocked by the call to `put` (a.c:12)".
pub(super) fn state(version: &Version<'_>, access: ValueId) -> Words {
    let (prose, dependence) = (Prose::new(version), version.dependence(access));
    let updaters = || writers(version, &dependence.updaters);
    let writers = || writers(version, &dependence.writers);
    match dependence.verdict {
        _ if version.is_one_of_many(access) => words("it is one of many accesses at its place"),
        _ if !dependence.is_complete => words("its writers are too many to find"),
        Some((_, HoistVerdict::Updated)) => compose("updated in its loop, by {}", [updaters()]),
        Some((_, HoistVerdict::Follows(feeder))) => {
            compose("its address comes from {}, which is blocked", [prose.cite(feeder)])
        }
        Some((_, HoistVerdict::Guarded(guard, _))) => {
            compose("its loop does not write it, but it stays behind {}", [prose.cite(guard)])
        }
        Some(_) if dependence.writers.is_empty() => words("its loop does not write it"),
        Some(_) => compose("blocked by {}", [writers()]),
        None if dependence.writers.is_empty() => words("it has no writer"),
        None => compose("may be written by {}", [writers()]),
    }
}

/// For an access that the version before lacks.
pub(super) fn arrival(version: &Version<'_>, access: ValueId, is_inlined: bool) -> Words {
    let nodes = Nodes::of(version);
    let frames = Vec::from_iter(nodes.inlining(nodes.location(version.ir(), access)));
    let callee = frames.iter().rev().nth(1).and_then(|it| nodes.subprogram(it));
    let name = callee.and_then(|it| it.linkage_name.as_ref().or(it.name.as_ref()));
    let state = state(version, access);
    match name.zip(frames.last()) {
        _ if !is_inlined => compose("appears; {}", [state]),
        Some((name, call)) => {
            let parts = [code(short_name(name)), words(call.line.to_string()), state];
            compose("inlined with the call to {} on line {}; {}", parts)
        }
        None => compose("inlined; {}", [state]),
    }
}

pub(super) fn fate(matching: &Matching<'_, '_>, old: ValueId, fate: &AccessChange) -> Words {
    let prose = Prose::new(matching.new);
    match fate {
        AccessChange::Replaced(value) => replacement(matching, old, *value),
        AccessChange::Merged(it) => {
            compose("merged with a load on another path ({})", [prose.place(*it)])
        }
        AccessChange::Absorbed(it) => compose("merged into {}", [prose.cite(*it)]),
        AccessChange::Rewritten(it) => rewriting(matching, old, *it),
        AccessChange::Removed => removal(matching, old),
        AccessChange::Copied => copies(matching, old),
        AccessChange::Hoisted(Obstacle::Loop(id)) => {
            compose("hoisted out of {}", [prose.the_loop(*id)])
        }
        AccessChange::Sunk(Obstacle::Loop(id)) => compose("sunk out of {}", [prose.the_loop(*id)]),
        AccessChange::Hoisted(Obstacle::Branch(it)) => {
            compose("hoisted above {}", [prose.cite(*it)])
        }
        AccessChange::Sunk(Obstacle::Branch(it)) => compose("sunk below {}", [prose.cite(*it)]),
        AccessChange::Answer(it) => {
            matching.kept(old).map_or(Vec::new(), |new| difference(matching, new, it))
        }
    }
}

fn replacement(matching: &Matching<'_, '_>, old: ValueId, value: ValueId) -> Words {
    let (before, after) = (matching.old, matching.new);
    let stores = |&store: &ValueId| {
        let is_store = matches!(after.ir()[store].kind, Kind::Store(_));
        is_store && after.ir().operands(store)[0] == value && matching.have_same_address(old, store)
    };
    let writers = before.dependence(old);
    let store = writers.writers.iter().filter_map(|&it| matching.kept(it)).find(stores);
    let prose = Prose::new(after);
    let source = match (&after.ir()[value].kind, store) {
        (Kind::Load(_), _) if matching.have_same_address(old, value) => {
            compose("an earlier load ({})", [prose.place(value)])
        }
        (_, Some(store)) => compose("the value of {}", [prose.cite(store)]),
        (Kind::Phi, _) => compose("the phi {}", [vec![after.value(value)]]),
        _ => vec![after.value(value)],
    };
    let heirs = Vec::from_iter(matching.heirs(old));
    let is_outside = |&it: &ValueId| after.loop_of(value).is_some_and(|id| !after.is_in(id, it));
    let rest = match heirs.iter().filter(|it| is_outside(it)).count() {
        _ if heirs.is_empty() => "",
        outside if outside == heirs.len() => "; it is now loaded only before the loop",
        _ => "; it is now loaded only on the paths that lack the value",
    };
    compose("replaced by {}{}", [source, words(rest)])
}

fn rewriting(matching: &Matching<'_, '_>, old: ValueId, new: ValueId) -> Words {
    let (before, after) = (matching.old, matching.new);
    let is_same_kind = before.marks[old].operation == after.marks[new].operation;
    match (fixed_size(before.ir(), old), fixed_size(after.ir(), new)) {
        (Some(was), Some(is)) if is_same_kind && was != is => {
            let verb = if is < was { "shortened" } else { "widened" };
            words(format!("{verb} from {was} to {}", count(is as usize, "byte")))
        }
        _ => compose("rewritten as {}", [code(after.quote(new))]),
    }
}

fn removal(matching: &Matching<'_, '_>, old: ValueId) -> Words {
    let ir = matching.old.ir();
    let mut block = ir.blocks[matching.old.block(old)].instructions.iter();
    let is_used = || ir.instructions().any(|it| ir.operands(it).contains(&old));
    words(if !matching.old.flow().dominators().is_reachable(matching.old.block(old)) {
        "removed, since it cannot be reached"
    } else if matches!(ir[old].kind, Kind::Load(_)) && !is_used() {
        "removed, since nothing uses it"
    } else if block.all(|&it| matching.kept(it).is_none()) {
        "removed with its block"
    } else if let Some(removal) = Removal::of(&mut explainer(matching.old), old)
        && let Some(cause) = Prose::new(matching.old).cause_of_removal(&removal)
    {
        return compose("removed: {}", [cause]);
    } else {
        "removed"
    })
}

fn copies(matching: &Matching<'_, '_>, old: ValueId) -> Words {
    let (before, after) = (matching.old, matching.new);
    let depth = |version: &Version<'_>, it| {
        version.loop_of(it).map_or(0, |id| version.flow().loops().depth(id))
    };
    let heirs = matching.heirs(old);
    let outside = heirs.clone().filter(|&it| depth(after, it) < depth(before, old)).count();
    let is_vector = |it| after.ir()[it].ty != before.ir()[old].ty;
    let mut text = format!("copied: there are {} now", heirs.clone().count());
    match outside {
        0 => {}
        _ if outside == heirs.clone().count() => text += ", none in its loop",
        _ => text += &format!(", {outside} outside its loop"),
    }
    match heirs.filter(|&it| is_vector(it)).count() {
        0 => {}
        retyped => text += &format!(", {retyped} of another type"),
    }
    words(text)
}

fn difference(matching: &Matching<'_, '_>, new: ValueId, difference: &Difference) -> Words {
    let after = matching.new;
    let dependence = after.dependence(new);
    let mut clauses = Vec::new();
    if difference.became_invariant {
        clauses.push(compose("its address no longer varies in its loop: {}", [state(after, new)]));
    }
    if !difference.lost.is_empty() {
        let mut clause = loss(matching, new, difference);
        if dependence.writers.is_empty() {
            let place = if dependence.verdict.is_some() { " in its loop" } else { "" };
            clause.push(format!(": no writer is left{place}").into());
        }
        clauses.push(clause);
    }
    if !difference.gained.is_empty() {
        let gained = [writers(after, &difference.gained)];
        clauses.push(match dependence.verdict {
            Some(_) => compose("now blocked by {}", gained),
            None => compose("may now be written by {}", gained),
        });
    }
    if let Some(clobber) = dependence.clobber.filter(|_| difference.has_new_clobber) {
        let named = match after.ssa()[clobber].instruction() {
            Some(def) if difference.gained == [def] => words("that"),
            Some(def) => Prose::new(after).cite(def),
            None if clobber == AccessId::LIVE_ON_ENTRY => code("liveOnEntry"),
            None => match dependence.is_clobbered_in_loop(after) {
                Some(true) => words("a MemoryPhi of its loop"),
                Some(false) => words("a MemoryPhi before its loop"),
                None => words("a MemoryPhi"),
            },
        };
        clauses.push(compose("LLVM's clobber is now {}", [named]));
    }
    clauses.join(&Inline::from("; "))
}

/// Why old writers are none any more. The first stands for all.
fn loss(matching: &Matching<'_, '_>, reader: ValueId, difference: &Difference) -> Words {
    let (before, after, lost) = (matching.old, matching.new, &difference.lost);
    let named = writers(before, lost);
    if difference.is_by_globals_aa {
        return compose("kept apart from {} by {}", [named, code("globals-aa")]);
    }
    if lost.iter().all(|&it| matching.heirs(it).next().is_none()) {
        let verb = if distinct(before, lost).len() == 1 { "is" } else { "are" };
        return compose("{} {} gone", [named, words(verb)]);
    }
    let sole = matching.kept(lost[0]).filter(|_| distinct(before, lost).len() == 1);
    if let Some(call) = sole.filter(|&it| has_new_attributes(matching, lost[0], it)) {
        let effects = after.ir().callee_prototype(call).and_then(|it| it.attributes.memory);
        let old = before.ir().callee_prototype(lost[0]).and_then(|it| it.attributes.memory);
        let gain = match effects.filter(|&it| Some(it) != old) {
            Some(effects) => code(effects.to_string()),
            None => words("attributes"),
        };
        return compose("{} gains {}", [Prose::new(after).callee_name(call), gain]);
    }
    match sole.and_then(sparing_rules(after, reader)) {
        Some(rule) => compose("kept apart from {} by {}", [named, code(rule.name())]),
        None => compose("no longer depends on {}", [named]),
    }
}

pub(super) fn has_new_attributes(matching: &Matching<'_, '_>, old: ValueId, new: ValueId) -> bool {
    let [old, new] = [(matching.old, old), (matching.new, new)].map(|(version, call)| {
        let prototype = version.ir().callee_prototype(call)?;
        Some((prototype.attributes.memory, &prototype.parameters))
    });
    old.is_some() && new.is_some() && old != new
}

/// One for each place in the source.
fn distinct(version: &Version<'_>, writers: &[ValueId]) -> Vec<ValueId> {
    let mut seen = FxHashSet::default();
    let is_new = |&it: &ValueId| version.marks[it].location.is_none_or(|it| seen.insert(it));
    writers.iter().copied().filter(is_new).collect()
}

fn writers(version: &Version<'_>, writers: &[ValueId]) -> Words {
    let (prose, writers) = (Prose::new(version), distinct(version, writers));
    if writers.len() > MOST_WRITERS {
        return compose(
            "{} and {}",
            [prose.cite(writers[0]), words(count(writers.len() - 1, "other"))],
        );
    }
    let mut named = Vec::from_iter(writers.iter().map(|&it| prose.cite(it)));
    named.dedup_by_key(|it| plain(it.clone()));
    series(named, "and")
}

pub(super) fn left(
    version: &Version<'_>,
    opportunity: Opportunity,
    hindrance: &MissedReason,
) -> Words {
    let prose = Prose::new(version);
    let opportunity = match opportunity {
        Opportunity::Hoist(id) => {
            compose("left in {}, which does not write it", [prose.the_loop(id)])
        }
        Opportunity::Forward(source) => {
            compose("left, though {} has its value", [prose.cite(source)])
        }
    };
    let cause = match hindrance {
        MissedReason::LicmQueries => compose(
            "LICM asks for at most {} clobbers in a loop (`-licm-mssa-optimization-cap`)",
            [words(LICM_QUERIES.to_string())],
        ),
        MissedReason::GvnScan => compose(
            "GVN looks through at most {} instructions of a block (`-memdep-block-scan-limit`)",
            [words(GVN_SCAN.to_string())],
        ),
        MissedReason::Answer(explanation) => {
            let Some(answer) = &explanation.llvm else { return opportunity };
            match answer.standing {
                Standing::GaveUp { limit, .. } => {
                    let flag = flag_of(limit).map(|it| compose(" ({})", [code(it)]));
                    let parts = [words(prose.limit(limit)), flag.unwrap_or_default()];
                    compose("LLVM gave up at its limit of {}{}", parts)
                }
                Standing::Imprecise { passed, rule } => {
                    let Some(passed) = version.ssa()[passed].instruction() else {
                        return opportunity;
                    };
                    let parts =
                        [prose.cite(passed), prose.lack(passed, rule, &answer.callee_writes)];
                    compose("LLVM stops at {}. {}", parts)
                }
                _ => return opportunity,
            }
        }
    };
    compose("{}: {}", [opportunity, cause])
}

/// LLVM's other limits are constants in its source.
fn flag_of(limit: Limit) -> Option<&'static str> {
    match limit {
        Limit::Checks => Some("-memssa-check-limit"),
        Limit::Uses => Some("-capture-tracking-max-uses-to-explore"),
        _ => None,
    }
}
