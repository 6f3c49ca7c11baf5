//! Following references between debug nodes.

use std::iter::successors;

use ir_grammar::{
    AttachmentKind, DebugNode, Function, Identifier, Item, MetadataSyntax, Name, ValueId,
    parse_item,
};
use memssa_document::{FunctionView, ItemRef, Part};

/// Also ends a cycle of scopes, of inlined frames or of types.
pub(super) const LONGEST_CHAIN: usize = 256;

/// The debug nodes of one module.
pub struct Nodes<'a>(pub(super) Part<'a>);

impl<'a> Nodes<'a> {
    pub fn of(function: &FunctionView<'a>) -> Nodes<'a> {
        Nodes(function.item.part())
    }

    pub fn get(&self, number: Option<u32>) -> Option<&'a DebugNode> {
        if let MetadataSyntax::Debug(node) = self.syntax(number)? { Some(node) } else { None }
    }

    /// As [`get`](Self::get), but the node is not kept. A log has millions, each read once.
    pub fn read_once(&self, number: u32) -> Option<Box<DebugNode>> {
        let item = parse_item(self.0.lookup(&Name::Metadata(number))?.text()).value;
        if let Item::Metadata(MetadataSyntax::Debug(node)) = item { Some(node) } else { None }
    }

    /// The operands of a tuple. One that is no debug node, such as `null`, is `None`.
    pub(super) fn list(&self, number: Option<u32>) -> impl Iterator<Item = Option<&'a DebugNode>> {
        self.operands(number).iter().map(|operand| match operand {
            MetadataSyntax::Reference(number) => self.get(Some(*number)),
            MetadataSyntax::Debug(node) => Some(&**node),
            _ => None,
        })
    }

    /// Empty for a node that is no tuple.
    pub fn operands(&self, number: Option<u32>) -> &'a [MetadataSyntax] {
        match self.syntax(number) {
            Some(MetadataSyntax::Tuple { operands, .. }) => operands,
            _ => &[],
        }
    }

    fn syntax(&self, number: Option<u32>) -> Option<&'a MetadataSyntax> {
        let item = self.0.lookup(&Name::Metadata(number?))?.parsed();
        if let Item::Metadata(syntax) = &**item { Some(syntax) } else { None }
    }

    pub fn location(&self, ir: &Function, instruction: ValueId) -> Option<&'a DebugNode> {
        self.get(ir.attachment(instruction, AttachmentKind::Debug)?.number)
    }

    /// A location, then each call into which it was inlined.
    pub fn inlining(&self, location: Option<&'a DebugNode>) -> impl Iterator<Item = &'a DebugNode> {
        successors(location, |it| self.get(it.inlined_at)).take(LONGEST_CHAIN)
    }

    /// The scopes around a node, from the innermost.
    pub fn scopes(&self, node: &DebugNode) -> impl Iterator<Item = &'a DebugNode> {
        successors(self.get(node.scope), |it| self.get(it.scope)).take(LONGEST_CHAIN)
    }

    /// The function in which a location or a variable stands.
    pub fn subprogram(&self, node: &DebugNode) -> Option<&'a DebugNode> {
        self.scopes(node).find(|scope| scope.kind == "DISubprogram")
    }

    /// The outermost namespace around a node. In Rust that is its crate.
    pub(crate) fn root_namespace(&self, node: &DebugNode) -> Option<&'a str> {
        self.scopes(node).filter(|it| it.kind == "DINamespace").last()?.name.as_deref()
    }

    /// A node's own file, or else that of the nearest scope that has one.
    pub(super) fn file(&self, node: &DebugNode) -> Option<&'a DebugNode> {
        self.get(node.file).or_else(|| self.scopes(node).find_map(|scope| self.get(scope.file)))
    }

    /// The `DIGlobalVariable` of a global.
    pub(crate) fn global_variable(&self, name: &Identifier) -> Option<&'a DebugNode> {
        let global = self.0.lookup(&Name::Global(name.clone()))?;
        self.attached_to(global).find_map(|node| self.get(node.fields.variable))
    }

    /// The `DISubprogram` of a definition or a declaration.
    pub(super) fn subprogram_of(&self, function: ItemRef<'_>) -> Option<&'a DebugNode> {
        self.attached_to(function).find(|node| node.kind == "DISubprogram")
    }

    /// Of a definition only the header is read.
    fn attached_to(&self, item: ItemRef<'_>) -> impl Iterator<Item = &'a DebugNode> {
        let mentions = parse_item(item.text()).mentions.into_iter();
        mentions.filter_map(move |mention| match mention.name(item.text())? {
            Name::Metadata(number) => self.get(Some(number)),
            _ => None,
        })
    }
}

/// A node's name, if it is one that can stand in an expression and in a sentence.
pub(crate) fn identifier(node: &DebugNode) -> Option<&str> {
    let is_plain = |it: char| it.is_alphanumeric() || matches!(it, '_' | '$');
    node.name.as_deref().filter(|name| !name.is_empty() && name.chars().all(is_plain))
}
