//! Names that a part uses and does not define.
//!
//! In a whole module each is a mistake. In a function cut from a dump they are all one fact, and
//! get one message. Only the part as a whole shows which it is, so reports just collect the names.

use std::ops::Range;

use ir_grammar::{BannerKind, Name};
use rustc_hash::FxHashSet;

use super::{Diagnostic, Severity};
use crate::store::{ItemRef, NameClass, Part};

/// With more undefined names than this, a module has lost a piece: nobody mistypes so many.
const MOST_MISTAKES: usize = 20;
/// How many uses of each class a chunk keeps.
const MOST_USES: usize = 50;

const FROM_DUMP: &str = "Add `-print-module-scope` to dump whole modules";
const FROM_PRINTER: &str = "`memssa diff DUMP MODULE` takes them from the module that `opt` wrote";
const FROM_ELSEWHERE: &str = "Use the whole module: dump it with `-print-module-scope`, or turn \
    off Compiler Explorer's filters for metadata and attribute groups";

/// The uses of undefined names in one chunk, by class and then in text order.
#[derive(Default)]
pub(super) struct Missing(Option<Box<[Vec<Use>; NameClass::ALL.len()]>>);

type Use = (Range<usize>, Name);

impl Missing {
    pub(super) fn add(&mut self, range: Range<usize>, name: Name) {
        // LLVM declares an intrinsic by itself.
        if matches!(&name, Name::Global(it) if it.text().is_some_and(|it| it.starts_with("llvm.")))
        {
            return;
        }
        let Some(class) = NameClass::of(&name) else { return };
        let uses = &mut self.0.get_or_insert_default()[class as usize];
        if uses.len() < MOST_USES {
            uses.push((range, name));
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    fn uses(&self, class: NameClass) -> &[Use] {
        self.0.as_ref().map_or(&[], |uses| &uses[class as usize])
    }
}

/// The diagnostics for one part. Each of its chunks comes with its offset.
pub(super) fn judge(part: &Part<'_>, chunks: &[(usize, &Missing)]) -> Vec<Diagnostic> {
    let uses = |class| {
        chunks.iter().flat_map(move |&(start, missing)| {
            let uses = missing.uses(class).iter();
            uses.map(move |(range, name)| (start + range.start..start + range.end, name))
        })
    };
    let lacks = |class| uses(class).next().is_some() && !part.holds(class);
    let remedy = match part.heading().and_then(ItemRef::banner).map(|banner| banner.kind) {
        Some(BannerKind::Dump) => Some(FROM_DUMP),
        Some(BannerKind::MemorySsa) => Some(FROM_PRINTER),
        _ => None,
    };
    // A lone global or type without a definition is more likely forgotten than cut off.
    let is_excerpt = lacks(NameClass::Metadata) || lacks(NameClass::AttributeGroup);
    let (mut cut, mut mistaken): (Vec<_>, Vec<_>) = (NameClass::ALL.into_iter())
        .partition(|&class| remedy.is_some() || is_excerpt && lacks(class));

    let mut names = FxHashSet::default();
    let all_uses = mistaken.iter().flat_map(|&class| uses(class));
    let is_damaged = all_uses.filter(|(_, name)| names.insert(*name)).nth(MOST_MISTAKES).is_some();
    if is_damaged {
        cut.append(&mut mistaken);
    }

    let mistakes = mistaken.iter().flat_map(|&class| uses(class));
    let mut diagnostics: Vec<_> = mistakes.map(|(range, name)| mistake(range, name)).collect();
    let firsts: Vec<_> =
        cut.iter().filter_map(|&class| Some((class, uses(class).next()?))).collect();
    if let Some(range) = firsts.iter().map(|(_, (range, _))| range).min_by_key(|it| it.start) {
        let mut lacking: Vec<_> =
            firsts.iter().map(|(class, (_, name))| noun(*class, name)).collect();
        lacking
            .extend(part.lookup(&Name::DataLayout).is_none().then(|| "a data layout".to_owned()));
        let message = format!(
            "incomplete IR: it lacks {}, so answers are weaker. {}",
            enumerate(&lacking),
            remedy.unwrap_or(FROM_ELSEWHERE)
        );
        let severity = if is_damaged { Severity::Error } else { Severity::Warning };
        diagnostics.push(Diagnostic {
            range: range.clone(),
            severity,
            code: "incomplete",
            message,
            cause: None,
        });
    }
    diagnostics
}

fn mistake(range: Range<usize>, name: &Name) -> Diagnostic {
    // LLVM takes an undefined group for an empty one.
    let is_group = matches!(name, Name::AttributeGroup(_));
    let severity = if is_group { Severity::Warning } else { Severity::Error };
    Diagnostic {
        range,
        severity,
        code: "undefined-name",
        message: format!("`{name}` is not defined"),
        cause: None,
    }
}

fn noun(class: NameClass, example: &Name) -> String {
    let noun = match class {
        NameClass::Metadata => "metadata",
        NameClass::AttributeGroup => "attribute groups",
        NameClass::Type => "types",
        NameClass::Global => "globals",
    };
    format!("{noun} (such as `{example}`)")
}

fn enumerate(things: &[String]) -> String {
    match things {
        [most @ .., last] if !most.is_empty() => format!("{} and {last}", most.join(", ")),
        _ => things.concat(),
    }
}
