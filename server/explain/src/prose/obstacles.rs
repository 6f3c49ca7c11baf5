//! What stops a move, in words.

use memssa_analysis::alias::{Missing, Rule};
use memssa_analysis::motion::{Hazard, Obstacle};
use memssa_document::markup::{Inline, code, compose};

/// What the blocker does, such as "may write its memory (`captured`)".
pub fn obstacle_words(obstacle: Obstacle) -> Vec<Inline> {
    let mut words = vec![predicate(obstacle).into()];
    match obstacle {
        Obstacle::EarlyWrite { is_writable, dies } => {
            words.extend(unfit_destination(is_writable, dies))
        }
        Obstacle::WritesSource(rule)
        | Obstacle::WritesOriginal(rule)
        | Obstacle::TouchesDestination(rule)
        | Obstacle::Writes(rule)
        | Obstacle::Reads(rule) => {
            words.extend([" (".into(), ground(rule), ")".into()]);
        }
        Obstacle::Guards(hazard) => words.extend([", and ".into(), hazard_words(hazard).into()]),
        _ => {}
    }
    words
}

fn predicate(obstacle: Obstacle) -> &'static str {
    match obstacle {
        Obstacle::Writes(_) => "may write its memory",
        Obstacle::Reads(_) => "may read the stored value",
        Obstacle::Orders => "is atomic, and may pass memory between threads",
        Obstacle::Varies => {
            "is needed for an operand, and may change from one iteration to the next"
        }
        Obstacle::Unavailable => "computes an operand, and cannot move with it",
        Obstacle::Guards(_) => "may keep it from running",
        Obstacle::MayNotContinue => "may unwind or never finish, and the memory could then be seen",
        Obstacle::Returns => "leaves the function with the stored value in place",
        Obstacle::UsedInLoop => "uses it inside the loop",
        Obstacle::NoPreheader => "enters the loop by an edge that cannot be split",
        Obstacle::NoExit => "has no exit to go to that only the loop leads to",
        Obstacle::NoTwin => "is in an arm that is not sure to do the same",
        Obstacle::NoSource => "follows no store or load that has its value",
        Obstacle::SomePaths => "stores there, but not on every path to it",
        Obstacle::OtherType => "stores another type there",
        Obstacle::VolatileOrAtomic => "is volatile or atomic",
        Obstacle::Convergent => "is convergent",
        Obstacle::SideEffects => "may write, unwind or never return",
        Obstacle::Pinned => "has a flag, attribute, bundle or type that may tie it to its place",
        Obstacle::SourceUnwritten => "copies memory as the function found it",
        Obstacle::NoCopy => "may write its source, and is neither a copy nor a memset",
        Obstacle::PartOfSource => "is not sure to have written all of its source",
        Obstacle::WritesSource(_) => "may write its source too",
        Obstacle::WritesOriginal(_) => "may write or free the original first",
        Obstacle::MayOverlap => "may copy between overlapping bytes",
        Obstacle::PartOfLocal => "copies only part of its source",
        Obstacle::UsesSource => "uses its source too",
        Obstacle::OtherBlock => "fills its source in another block",
        Obstacle::RunsAgain => "may run again, and find what it left in the source",
        Obstacle::LateDestination => "computes its destination too late",
        Obstacle::TouchesDestination(_) => "may read or write its destination first",
        Obstacle::EarlyWrite { .. } => "may unwind or never finish",
        Obstacle::Alignment => "counts on more alignment than the other pointer is known to have",
        Obstacle::KeepsAddress => "may keep or compare the address of a local",
        Obstacle::NeedsBoth => "may use one local while the other holds something else",
        Obstacle::TypedPointers => "has typed pointers, which would need casts",
        Obstacle::Malformed => "is not valid IR, or not IR that memssa knows",
        Obstacle::Coroutine => "begins a coroutine that is not split yet",
        Obstacle::Limit => "is where the search reached its limit",
        Obstacle::Frees => "may free its memory first",
        Obstacle::Replaceable => "spares its memory only by a body that the linker may replace",
        Obstacle::Disabled => "closes a loop that is marked `llvm.licm.disable`",
        Obstacle::Funclet => {
            "opens the funclet that it would sink into, where a call needs a bundle"
        }
    }
}

fn unfit_destination(is_writable: bool, dies: bool) -> Vec<Inline> {
    let [writable, dead] = ["writable", "dead_on_unwind"].map(code);
    match (is_writable, dies) {
        (true, _) => compose(", and the destination is not {} and {}", [code("noalias"), dead]),
        (false, true) => compose(", and the destination is not known to be {} in full", [writable]),
        (false, false) => compose(", and the destination is neither {} nor {}", [writable, dead]),
    }
}

/// A rule's name, unless no rule applied: then what could not be proved.
pub(super) fn ground(rule: Rule) -> Inline {
    match rule {
        Rule::Unknown(Missing::Identity(..)) => "not proved to be another object".into(),
        Rule::Unknown(Missing::Offset(_)) => "same base, not proved to be another offset".into(),
        Rule::Unknown(Missing::Invariance(_)) => {
            "same base, which changes between iterations".into()
        }
        _ => Inline::Code(rule.name().to_owned()),
    }
}

pub fn hazard_words(hazard: Hazard) -> &'static str {
    match hazard {
        Hazard::NotDereferenceable => "the address is not known to be dereferenceable",
        Hazard::Misaligned => "the address is not known to be aligned",
        Hazard::ShortLived => "the address is not known to stay dereferenceable",
        Hazard::Freed(_) => "the memory is not known to be still allocated",
        Hazard::Sanitized => "a sanitizer could report a needless load",
        Hazard::Division => "a division could trap",
        Hazard::Call => "the call is not known to be safe to speculate",
        Hazard::InventsWrite => "the move would invent a write",
    }
}
