//! A persistent B-tree that is ordered by key and sums the sizes of its elements.
//!
//! A clone shares every node, and a change copies only the path to it. Removal drops empty nodes
//! and merges none: the height then depends on the most elements that the tree ever held.

use std::ops::Add;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::NameClass;

const WIDTH: usize = if cfg!(test) { 3 } else { 32 };

/// What a run of chunks holds. The tree sums it, and so finds an offset, a line or a banner.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Size {
    pub(super) bytes: usize,
    pub(super) newlines: usize,
    pub(super) chunks: usize,
    pub(super) banners: usize,
    /// How many chunks hold one of [`TIE_WORDS`](super::TIE_WORDS).
    pub(super) ties: usize,
    /// How many chunks hold each class of item.
    pub(super) classes: [u32; NameClass::ALL.len()],
}

impl Add for Size {
    type Output = Size;

    fn add(self, other: Size) -> Size {
        Size {
            bytes: self.bytes + other.bytes,
            newlines: self.newlines + other.newlines,
            chunks: self.chunks + other.chunks,
            banners: self.banners + other.banners,
            ties: self.ties + other.ties,
            classes: std::array::from_fn(|class| self.classes[class] + other.classes[class]),
        }
    }
}

pub(super) trait Element: Clone {
    type Key: Copy + Ord;

    fn key(&self) -> Self::Key;

    fn size(&self) -> Size {
        Size::default()
    }
}

#[derive(Clone)]
pub(super) struct Tree<T: Element> {
    root: Arc<Node<T>>,
}

#[derive(Clone)]
enum Node<T: Element> {
    Leaf(Vec<T>),
    Inner(Vec<Child<T>>),
}

/// A node that is not empty, with its summary.
#[derive(Clone)]
struct Child<T: Element> {
    last: T::Key,
    size: Size,
    node: Arc<Node<T>>,
}

impl<T: Element> Tree<T> {
    /// The keys of `elements` must ascend.
    pub(super) fn from_sorted(elements: &[T]) -> Tree<T> {
        let mut level: Vec<_> =
            elements.chunks(WIDTH).map(|run| Node::Leaf(run.to_vec())).collect();
        while level.len() > 1 {
            let children: Vec<_> = level.into_iter().map(Arc::new).filter_map(Child::new).collect();
            level = children.chunks(WIDTH).map(|run| Node::Inner(run.to_vec())).collect();
        }
        Tree { root: Arc::new(level.pop().unwrap_or(Node::Leaf(Vec::new()))) }
    }

    pub(super) fn size(&self) -> Size {
        self.root.size()
    }

    /// The first element whose key is `key` or greater.
    pub(super) fn at_or_after(&self, key: T::Key) -> Option<&T> {
        let mut node = &*self.root;
        loop {
            match node {
                Node::Inner(children) => {
                    node = &children.get(children.partition_point(|child| child.last < key))?.node;
                }
                Node::Leaf(elements) => {
                    return elements.get(elements.partition_point(|element| element.key() < key));
                }
            }
        }
    }

    /// The first element that satisfies `reached`, and the size of all before it.
    ///
    /// `reached` is given a key and the size up to that element's end. Once true, it must stay so.
    pub(super) fn seek(&self, reached: impl Fn(T::Key, Size) -> bool) -> Option<(Size, &T)> {
        let mut before = Size::default();
        let mut stops_at = |key, size| {
            let stops = reached(key, before + size);
            if !stops {
                before = before + size;
            }
            stops
        };
        let mut node = &*self.root;
        loop {
            match node {
                Node::Inner(children) => {
                    node = &children.iter().find(|child| stops_at(child.last, child.size))?.node;
                }
                Node::Leaf(elements) => {
                    let found = elements.iter().find(|it| stops_at(it.key(), it.size()))?;
                    return Some((before, found));
                }
            }
        }
    }

    /// Adds an element whose key is not in the tree.
    pub(super) fn insert(&mut self, element: T) {
        if let Some(sibling) = Arc::make_mut(&mut self.root).insert(element) {
            let halves = [self.root.clone(), Arc::new(sibling)];
            self.root = Arc::new(Node::Inner(halves.into_iter().filter_map(Child::new).collect()));
        }
    }

    pub(super) fn remove(&mut self, key: T::Key) {
        Arc::make_mut(&mut self.root).remove(key);
        while let Node::Inner(children) = &*self.root {
            self.root = match children.as_slice() {
                [] => Arc::new(Node::Leaf(Vec::new())),
                [only] => only.node.clone(),
                _ => break,
            };
        }
    }

    /// The elements of each tree, in order, without the subtrees that the two share.
    pub(super) fn unshared<'a>(&'a self, other: &'a Tree<T>) -> [Vec<&'a T>; 2] {
        let mut sides = [vec![&*self.root], vec![&*other.root]];
        loop {
            let addresses = sides.each_ref().map(|nodes| {
                nodes.iter().map(|&node| std::ptr::from_ref(node)).collect::<FxHashSet<_>>()
            });
            for (nodes, theirs) in sides.iter_mut().zip(addresses.iter().rev()) {
                nodes.retain(|&node| !theirs.contains(&std::ptr::from_ref(node)));
            }
            let heights = sides.each_ref().map(|nodes| nodes.first().map_or(0, |it| it.height()));
            let tallest = heights[0].max(heights[1]);
            if tallest == 0 {
                return sides.map(|nodes| nodes.into_iter().flat_map(Node::elements).collect());
            }
            for (nodes, height) in sides.iter_mut().zip(heights) {
                if height == tallest {
                    *nodes =
                        nodes.iter().flat_map(|it| it.children()).map(|it| &*it.node).collect();
                }
            }
        }
    }
}

impl<T: Element> Child<T> {
    fn new(node: Arc<Node<T>>) -> Option<Child<T>> {
        let last = match &*node {
            Node::Leaf(elements) => elements.last()?.key(),
            Node::Inner(children) => children.last()?.last,
        };
        Some(Child { last, size: node.size(), node })
    }
}

impl<T: Element> Node<T> {
    fn elements(&self) -> &[T] {
        if let Node::Leaf(elements) = self { elements } else { &[] }
    }

    fn children(&self) -> &[Child<T>] {
        if let Node::Inner(children) = self { children } else { &[] }
    }

    fn height(&self) -> usize {
        self.children().first().map_or(0, |child| child.node.height() + 1)
    }

    fn size(&self) -> Size {
        let of_elements = self.elements().iter().map(T::size);
        let of_children = self.children().iter().map(|child| child.size);
        of_elements.chain(of_children).fold(Size::default(), Add::add)
    }

    /// Returns the upper half of this node, if it had to split.
    fn insert(&mut self, element: T) -> Option<Node<T>> {
        let key = element.key();
        match self {
            Node::Leaf(elements) => {
                elements.insert(elements.partition_point(|it| it.key() < key), element);
                split(elements).map(Node::Leaf)
            }
            Node::Inner(children) => {
                let index = children.partition_point(|it| it.last < key).min(children.len() - 1);
                let mut node = children.remove(index).node;
                let sibling = Arc::make_mut(&mut node).insert(element).map(Arc::new);
                let replacements = [node].into_iter().chain(sibling).filter_map(Child::new);
                children.splice(index..index, replacements);
                split(children).map(Node::Inner)
            }
        }
    }

    fn remove(&mut self, key: T::Key) {
        match self {
            Node::Leaf(elements) => elements.retain(|element| element.key() != key),
            Node::Inner(children) => {
                let index = children.partition_point(|child| child.last < key);
                if index < children.len() {
                    let mut node = children.remove(index).node;
                    Arc::make_mut(&mut node).remove(key);
                    children.splice(index..index, Child::new(node));
                }
            }
        }
    }
}

fn split<T>(entries: &mut Vec<T>) -> Option<Vec<T>> {
    (entries.len() > WIDTH).then(|| entries.split_off(entries.len() / 2))
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    impl Element for usize {
        type Key = usize;

        fn key(&self) -> usize {
            *self
        }

        fn size(&self) -> Size {
            Size { bytes: *self, ..Size::default() }
        }
    }

    #[test]
    fn behaves_like_an_ordered_set() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut model: BTreeSet<usize> = (0..60).step_by(2).collect();
        let mut tree = Tree::from_sorted(&Vec::from_iter(model.clone()));
        for step in 0..5000 {
            let key = random.usize(0..60);
            let is_draining = step / 500 % 2 == 1;
            if is_draining || model.contains(&key) {
                model.remove(&key);
                tree.remove(key);
            } else {
                model.insert(key);
                tree.insert(key);
            }
            let probe = random.usize(0..61);
            let expected = model.range(probe..).next();
            let before: usize = model.range(..probe).sum();
            assert_eq!(tree.at_or_after(probe), expected);
            assert_eq!(
                tree.seek(|key, _| key >= probe).map(|(size, found)| (size.bytes, found)),
                expected.map(|found| (before, found)),
            );
        }
    }

    #[test]
    fn a_change_leaves_a_clone_alone_and_shares_the_rest() {
        let old = Tree::from_sorted(&Vec::from_iter(0..10_000));
        let mut new = old.clone();
        new.remove(5000);
        assert_eq!(old.at_or_after(5000), Some(&5000));
        assert_eq!(old.unshared(&new), [vec![&4998, &4999, &5000], vec![&4998, &4999]]);
    }
}
