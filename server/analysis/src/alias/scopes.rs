//! `!alias.scope` against `!noalias`.
//!
//! The front end promises that an access does not meet those of the scopes in its `!noalias` list.
//! The promise is made afresh each time the scope's `llvm.experimental.noalias.scope.decl` runs, so
//! it says nothing about two accesses with such a declaration between them.

use std::cell::OnceCell;

use ir_grammar::{BlockId, Function, Kind, MetadataId, ValueId};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::location::Tags;
use super::{AliasAnalysis, Iterations, Rule};

#[derive(Default)]
pub(super) struct Scopes {
    exclusions: FxHashMap<(MetadataId, MetadataId, Iterations), bool>,
    declarations: OnceCell<FxHashMap<MetadataId, SmallVec<[BlockId; 1]>>>,
}

impl AliasAnalysis<'_> {
    /// By their metadata alone, wherever they point.
    pub(crate) fn are_parted_by_scopes(
        &mut self,
        first: ValueId,
        second: ValueId,
        at: Iterations,
    ) -> bool {
        let [first, second] = [first, second].map(|it| Tags::of(self.function, it));
        self.separate_by_scopes(first, second, at).is_some()
    }

    pub(super) fn separate_by_scopes(
        &mut self,
        first: Tags,
        second: Tags,
        at: Iterations,
    ) -> Option<Rule> {
        let mut excludes = |inside: Tags, outside: Tags| {
            inside
                .scopes
                .zip(outside.noalias)
                .is_some_and(|(scopes, noalias)| self.excludes(scopes, noalias, at))
        };
        (excludes(first, second) || excludes(second, first)).then_some(Rule::NoaliasScope)
    }

    /// Whether, in some domain, `noalias` has all the scopes that `scopes` has.
    fn excludes(&mut self, scopes: MetadataId, noalias: MetadataId, at: Iterations) -> bool {
        let (function, flow) = (self.function, self.flow);
        let Scopes { exclusions, declarations } = &mut self.scopes;
        *exclusions.entry((scopes, noalias, at)).or_insert_with(|| {
            let [scopes, noalias] = [scopes, noalias].map(|list| &function.metadata[list]);
            let is_renewed = |scope| {
                let blocks = declarations.get_or_init(|| find_declarations(function)).get(&scope);
                blocks.is_some_and(|blocks| blocks.iter().any(|&block| at.may_repeat(block, flow)))
            };
            let holds = |scope| {
                noalias.nodes().any(|it| it == scope)
                    && (at == Iterations::Same || !is_renewed(scope))
            };
            let mut domains: SmallVec<[(MetadataId, bool); 8]> = (scopes.nodes())
                .filter_map(|scope| Some((function.metadata[scope].node(1)?, holds(scope))))
                .collect();
            domains.sort_unstable();
            let mut domains = domains.chunk_by(|left, right| left.0 == right.0);
            !scopes.is_incomplete && domains.any(|domain| domain.iter().all(|&(_, holds)| holds))
        })
    }
}

fn find_declarations(function: &Function) -> FxHashMap<MetadataId, SmallVec<[BlockId; 1]>> {
    let mut declarations: FxHashMap<_, SmallVec<_>> = FxHashMap::default();
    for call in function.instructions() {
        if function.intrinsic(call) == Some("experimental.noalias.scope.decl")
            && let &[list] = function.call_arguments(call)
            && let Kind::Metadata(Some(list)) = function[list].kind
        {
            for scope in function.metadata[list].nodes() {
                declarations.entry(scope).or_default().extend(function[call].block);
            }
        }
    }
    declarations
}
