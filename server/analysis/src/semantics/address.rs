//! What a GEP adds to its pointer. Only [`gep_steps`] knows how indices lead through a type.

use ir_grammar::{Cast, Function, Kind, Type, ValueId};
use smallvec::SmallVec;

/// What one index adds: `count` times `stride` bytes. A struct's field counts once.
pub(crate) struct GepStep {
    /// `None` if the index is no constant.
    pub(crate) count: Option<i128>,
    pub(crate) stride: u64,
}

/// One step for each of the `indices` of a GEP. `None` if a stride that counts is no fixed number.
pub(crate) fn gep_steps(
    function: &Function,
    gep: ValueId,
    indices: impl Iterator<Item = Option<i128>>,
) -> Option<SmallVec<[GepStep; 4]>> {
    let Kind::GetElementPtr { source } = &function[gep].kind else { return None };
    let (layout, mut ty, mut steps) = (&function.layout, source, SmallVec::new());
    for count in indices {
        let outer = Some(layout.resolve(ty)).filter(|_| !steps.is_empty());
        if let Some(Type::Struct(_)) = outer {
            let field = count?.try_into().ok()?;
            steps.push(GepStep { count: Some(1), stride: layout.field_offset(ty, field)? });
            ty = layout.element(ty, field)?;
            continue;
        }
        if outer.is_some() {
            ty = layout.element(ty, 0)?;
        }
        let stride = match outer {
            _ if count == Some(0) => 0,
            Some(Type::Vector(_)) => layout.store_size(ty)?.fixed()?,
            _ => layout.alloc_size(ty)?.fixed()?,
        };
        steps.push(GepStep { count, stride });
    }
    Some(steps)
}

/// Each index of a GEP, if it is a constant.
pub(crate) fn gep_indices(function: &Function, gep: ValueId) -> impl Iterator<Item = Option<i128>> {
    function.operands(gep).iter().skip(1).map(|&index| function.integer(index))
}

/// The bytes that a GEP adds with these indices, if all are known and none is negative.
pub(crate) fn forward_offset(
    function: &Function,
    gep: ValueId,
    indices: impl Iterator<Item = Option<i128>>,
) -> Option<i64> {
    gep_steps(function, gep, indices)?.iter().try_fold(0i64, |sum, step| {
        sum.checked_add_unsigned(step.stride.checked_mul(step.count?.try_into().ok()?)?)
    })
}

/// The constant bytes that a GEP adds, and each index that varies with its stride.
pub fn gep_offsets(function: &Function, gep: ValueId) -> Option<(i64, Vec<(ValueId, i64)>)> {
    let (mut offset, mut terms) = (0i64, Vec::new());
    let steps = gep_steps(function, gep, gep_indices(function, gep))?;
    for (step, &index) in steps.iter().zip(&function.operands(gep)[1..]) {
        let stride = i64::try_from(step.stride).ok()?;
        match step.count {
            Some(count) => offset = offset.checked_add(stride.checked_mul(count as i64)?)?,
            None => terms.push((index, stride)),
        }
    }
    Some((offset, terms))
}

/// A pointer as another plus a constant number of bytes. It steps only forwards and without
/// overflow, so a result inside an object means that no step gave poison.
pub fn base_and_offset(function: &Function, pointer: ValueId) -> (ValueId, i64) {
    const STEP_LIMIT: usize = 32;
    let step = |&(pointer, offset): &(ValueId, i64)| {
        let step = match function[pointer].kind {
            Kind::Cast(Cast::BitCast) => 0,
            Kind::Phi if function.operands(pointer).len() == 1 => 0,
            _ => forward_offset(function, pointer, gep_indices(function, pointer))?,
        };
        let base = *function.operands(pointer).first()?;
        Some((base, offset.checked_add(step)?))
    };
    let steps = std::iter::successors(Some((pointer, 0)), step).take(STEP_LIMIT);
    steps.last().unwrap_or((pointer, 0))
}

/// Whether both are GEPs, of one type and with equal indices.
pub(crate) fn adds_same_offset(function: &Function, first: ValueId, second: ValueId) -> bool {
    let indices =
        |gep| function.operands(gep)[1..].iter().map(|&it| function.integer(it).ok_or(it));
    matches!(function[first].kind, Kind::GetElementPtr { .. })
        && function[first].kind == function[second].kind
        && indices(first).eq(indices(second))
}
