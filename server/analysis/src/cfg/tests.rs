use std::collections::BTreeSet;

use ir_grammar::{BlockId, Id};

use super::*;
use crate::fixture;

fn id(index: usize) -> BlockId {
    BlockId::from_index(index)
}

fn graph(blocks: usize, edges: impl IntoIterator<Item = (usize, usize)>) -> Cfg {
    let edges: Vec<_> = edges.into_iter().map(|(from, to)| (id(from), id(to))).collect();
    Cfg::from_edges(blocks, edges.into_iter())
}

/// Irreducible flow, unreachable blocks and duplicate edges are all common.
fn random_graphs() -> impl Iterator<Item = (Cfg, DominatorTree, fastrand::Rng)> {
    (0..600).map(|seed| {
        let mut random = fastrand::Rng::with_seed(seed);
        let blocks = random.usize(2..24);
        let mut edges = Vec::new();
        for from in 0..blocks {
            edges.extend((from + 1 < blocks && random.u8(..8) > 0).then_some((from, from + 1)));
            edges.extend((0..random.usize(..3)).map(|_| (from, random.usize(1..blocks))));
        }
        let cfg = graph(blocks, edges);
        let dominators = DominatorTree::new(&cfg);
        (cfg, dominators, random)
    })
}

/// The blocks at the end of a non-empty path from `start` that never enters `avoided`.
fn reached(cfg: &Cfg, start: BlockId, avoided: Option<BlockId>) -> BTreeSet<BlockId> {
    let (mut seen, mut stack) = (BTreeSet::new(), vec![start]);
    while let Some(block) = stack.pop() {
        let next = cfg.successors(block).iter().copied();
        stack.extend(next.filter(|&next| Some(next) != avoided && seen.insert(next)));
    }
    seen
}

#[test]
fn dominators_equal_petgraphs() {
    for (cfg, tree, _) in random_graphs() {
        let expected = petgraph::algo::dominators::simple_fast(&cfg, cfg.entry());
        for lower in cfg.blocks() {
            assert_eq!(tree.immediate_dominator(lower), expected.immediate_dominator(lower));
            let above: Option<Vec<_>> = expected.dominators(lower).map(Iterator::collect);
            for upper in cfg.blocks() {
                let dominates = above.as_ref().is_none_or(|above| above.contains(&upper));
                assert_eq!(tree.dominates(upper, lower), dominates);
            }
        }
    }
}

#[test]
fn frontier_meets_its_definition() {
    for (cfg, tree, mut random) in random_graphs() {
        let defining: Vec<_> = cfg.blocks().filter(|_| random.u8(..4) == 0).collect();
        let (mut expected, mut pending) = (BTreeSet::new(), defining.clone());
        while let Some(root) = pending.pop() {
            for &from in tree.preorder().iter().filter(|&&from| tree.dominates(root, from)) {
                let joins = cfg.successors(from).iter().copied();
                let joins = joins.filter(|&to| to == root || !tree.dominates(root, to));
                pending.extend(joins.filter(|&to| expected.insert(to)));
            }
        }
        let mut found = iterated_frontier(&cfg, &tree, defining, None);
        found.sort();
        assert_eq!(found, Vec::from_iter(expected));
    }
}

#[test]
fn frontier_is_pruned_where_the_variable_is_dead() {
    let cfg = graph(6, [(0, 1), (0, 5), (1, 2), (1, 3), (2, 3), (3, 4), (4, 5)]);
    let tree = DominatorTree::new(&cfg);
    assert_eq!(iterated_frontier(&cfg, &tree, [id(2)], None), [id(3), id(5)]);
    assert_eq!(iterated_frontier(&cfg, &tree, [id(2)], Some(&|block| block != id(5))), [id(3)]);
}

#[test]
fn loops_meet_their_definition() {
    for (cfg, tree, _) in random_graphs() {
        let loops = Loops::new(&cfg, &tree);
        for &header in tree.preorder() {
            let is_latch = |&block: &BlockId| {
                tree.dominates(header, block) && cfg.successors(block).contains(&header)
            };
            let reaches_latch = |block| reached(&cfg, block, Some(header)).iter().any(is_latch);
            let expected: BTreeSet<_> = (tree.preorder().iter().copied())
                .filter(|&block| tree.dominates(header, block))
                .filter(|&block| is_latch(&block) || reaches_latch(block))
                .collect();
            let Some(found) = loops.ids().find(|&id| loops.header(id) == header) else {
                assert!(expected.is_empty());
                continue;
            };
            assert_eq!(BTreeSet::from_iter(loops.blocks(found).iter().copied()), expected);
            assert!(cfg.blocks().filter(|&block| loops.contains(found, block)).eq(expected));
            let around: Vec<_> = loops.ids().filter(|&id| loops.contains(id, header)).collect();
            assert_eq!(loops.depth(found) as usize, around.len());
            assert_eq!(loops.parent(found), around.into_iter().nth_back(1));
        }
    }
}

#[test]
fn every_cycle_is_found_and_has_a_retreating_edge() {
    for (cfg, tree, _) in random_graphs() {
        let cycles = Cycles::new(&cfg, &tree);
        for block in cfg.blocks() {
            assert_eq!(cycles.contains(block), reached(&cfg, block, None).contains(&block));
        }
        let edges = tree.preorder().iter();
        let edges = edges.flat_map(|&from| cfg.successors(from).iter().map(move |&to| (from, to)));
        let is_retreating = |&(from, to): &(BlockId, BlockId)| cycles.is_retreating(from, to);
        assert!(edges.clone().filter(is_retreating).all(|(from, to)| cycles.share_cycle(from, to)));
        let forward = Cfg::from_edges(cfg.block_count(), edges.filter(|edge| !is_retreating(edge)));
        assert!(cfg.blocks().all(|block| !reached(&forward, block, None).contains(&block)));
    }
}

#[test]
fn huge_graphs_need_no_stack() {
    const HALF: usize = 50_000;
    let chain = || (0..2 * HALF).map(|block| (block, block + 1));
    let nest = graph(2 * HALF + 1, chain().chain((1..=HALF).map(|up| (2 * HALF + 1 - up, up))));
    let tree = DominatorTree::new(&nest);
    let loops = Loops::new(&nest, &tree);
    assert_eq!(loops.depth(loops.innermost(id(HALF)).unwrap()) as usize, HALF);
    assert_eq!(iterated_frontier(&nest, &tree, [id(HALF)], None).len(), HALF);
    assert!(Cycles::new(&nest, &tree).share_cycle(id(1), id(2 * HALF)));

    // Plain Semi-NCA climbs the whole chain once for each case.
    let cases = (HALF + 1..2 * HALF).flat_map(|case| [(HALF, case), (0, case)]);
    let tree = DominatorTree::new(&graph(2 * HALF, chain().take(HALF).chain(cases)));
    assert_eq!(tree.children(id(0)).len(), HALF);
}

#[test]
fn instructions_dominate_strictly() {
    let function = fixture::parse(
        "define void @f(i1 %c) {
         entry: fence acquire  br i1 %c, label %then, label %join
         then: br label %join
         join: ret void
         }",
    );
    let flow = Flow::new(&function);
    let instructions = |name| &function.blocks[fixture::block(&function, name)].instructions;
    let (fence, branch) = (instructions("entry")[0], instructions("entry")[1]);
    let dominates = |upper, lower| flow.dominates(&function, upper, lower);
    assert!(dominates(fence, branch) && !dominates(branch, fence) && !dominates(fence, fence));
    assert!(dominates(function.arguments[0], fence));
    assert!(dominates(fence, instructions("join")[0]));
    assert!(!dominates(instructions("then")[0], instructions("join")[0]));
    assert_eq!(flow.position(&function, branch), Some(1));
}
