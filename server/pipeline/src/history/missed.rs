//! What held LLVM back, where LICM or GVN ran and left a load that can go.

use ir_grammar::{Kind, ValueId};
use memssa_analysis::cfg::LoopId;
use memssa_analysis::explain::{HoistVerdict, LoopRead, Standing};
use memssa_explain::{Depth, Explanation};

use super::log::{DumpPoint, Run};
use super::version::Version;

/// LICM's `-licm-mssa-optimization-cap`: how often it asks the walker in one loop.
pub(super) const LICM_QUERIES: usize = 100;
/// GVN's `-memdep-block-scan-limit`: how many instructions of a block it looks through.
pub(super) const GVN_SCAN: usize = 100;

/// What could be done to the load.
#[derive(Clone, Copy)]
pub(super) enum Opportunity {
    Hoist(LoopId),
    /// It could take the value of this load or store.
    Forward(ValueId),
}

pub(super) enum MissedReason {
    /// LLVM's answer is imprecise, or it gave up.
    Answer(Box<Explanation>),
    LicmQueries,
    GvnScan,
}

impl Opportunity {
    /// `version` is the function after the run.
    pub(super) fn left_by(
        run: &Run<'_>,
        version: &Version<'_>,
        load: ValueId,
    ) -> Option<Opportunity> {
        let has_run = matches!(run.moment, DumpPoint::After | DumpPoint::Unchanged);
        if !has_run
            || !matches!(version.ir()[load].kind, Kind::Load(_))
            || version.is_one_of_many(load)
        {
            return None;
        }
        // That a load could go must not rest on a mistake of `globals-aa`.
        if version.ir().globals_facts.is_doubtful {
            return None;
        }
        if run.is_gvn() {
            return version.forwarding_source(load).map(Opportunity::Forward);
        }
        let id = version.loop_of(load).filter(|_| run.pass == "LICMPass")?;
        let header = &version.ir().blocks[version.flow().loops().header(id)].name;
        if run.loop_header()? != header.to_string() {
            return None;
        }
        let in_loop = LoopRead::of(&mut version.explainer(), version.ssa().access(load)?)?;
        (in_loop.verdict == HoistVerdict::Free).then_some(Opportunity::Hoist(id))
    }

    /// `None` if no cause is established.
    pub(super) fn hindrance(self, version: &Version<'_>, load: ValueId) -> Option<MissedReason> {
        match self {
            Opportunity::Hoist(id)
                if version.dependence(load).is_clobbered_in_loop(version) == Some(false) =>
            {
                (queries(version, id, load)? > LICM_QUERIES).then_some(MissedReason::LicmQueries)
            }
            Opportunity::Hoist(_) => faulty_answer(version, load, true),
            Opportunity::Forward(source) if is_out_of_scan(version, source, load) => {
                Some(MissedReason::GvnScan)
            }
            // GVN does not use MemorySSA's walker, but it does use the same alias rules.
            Opportunity::Forward(_) => faulty_answer(version, load, false),
        }
    }
}

fn faulty_answer(version: &Version<'_>, load: ValueId, walks: bool) -> Option<MissedReason> {
    let access = version.ssa().access(load)?;
    let explanation = Explanation::of(version, &mut version.explainer(), access, Depth::Writers)?;
    let standing = explanation.llvm.as_ref()?.standing;
    let is_cause = matches!(standing, Standing::Imprecise { .. })
        || walks && matches!(standing, Standing::GaveUp { .. });
    is_cause.then(|| MissedReason::Answer(Box::new(explanation)))
}

/// The accesses that LICM may have asked about: those whose address is made outside the loop, in it
/// and before it. `None` if the load's own address is made inside.
fn queries(version: &Version<'_>, id: LoopId, load: ValueId) -> Option<usize> {
    let (ir, flow) = (version.ir(), version.flow());
    let is_invariant = |it| {
        ir.pointer_operand(it).is_some_and(|it| ir[it].block.is_none() || !version.is_in(id, it))
    };
    let entries = flow.cfg().predecessors(flow.loops().header(id));
    let is_near = |it| version.is_in(id, it) || entries.contains(&version.block(it));
    is_invariant(load)
        .then(|| version.accesses().filter(|&it| is_near(it) && is_invariant(it)).count())
}

fn is_out_of_scan(version: &Version<'_>, source: ValueId, load: ValueId) -> bool {
    let instructions = |it| &version.ir().blocks[version.block(it)].instructions;
    let above = instructions(load).iter().rev().skip_while(|&&it| it != load).skip(1);
    let below = instructions(source).iter().rev().take_while(|&&it| it != source);
    let is_same_block = version.block(source) == version.block(load);
    above.take_while(|&&it| it != source).count() + 1 >= GVN_SCAN
        || !is_same_block && below.count() + 1 >= GVN_SCAN
}
