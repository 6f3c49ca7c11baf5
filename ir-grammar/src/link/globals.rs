//! Copies in globals and attribute groups, and ties calls to their callees.

use std::sync::Arc;

use super::intrinsics::{self, Intrinsic};
use super::{Draft, Linker};
use crate::ir::is_named_space;
use crate::parse::parse_aliasee;
use crate::{
    Call, Function, FunctionAttributes, Global, GlobalKind, Identifier, Item, Kind, Linkage,
    MetadataSyntax, Module, Name, Prototype, Span, Type, ValueId,
};

/// `@name` as a function of `module` sees it: with its attribute groups expanded, or with the
/// attributes that LLVM gives an intrinsic.
pub fn linked_global(name: &Identifier, module: &dyn Module) -> Option<Arc<Global>> {
    let mut linker = Linker::new(module);
    linker.read_target();
    linker.global(name.clone(), &Type::Unknown);
    linker.function.globals.values().next().cloned()
}

impl Function {
    /// The callee of a new call of an intrinsic, such as `llvm.memset.p0.i64`, and that call
    /// without its parameters. The module need not declare it yet.
    pub fn intrinsic_call(&mut self, name: &str) -> (ValueId, Call) {
        let intrinsic = intrinsics::find(name).expect("a known intrinsic");
        let (name, ty) = (Identifier::Text(name.into()), Type::Pointer(0));
        let known = self.values.ids().find(|&it| self.global(it).is_some_and(|it| it.name == name));
        let callee = known.unwrap_or_else(|| {
            let mut global = missing(name, &ty);
            Arc::make_mut(&mut global).kind = GlobalKind::Function(intrinsic.prototype().clone());
            let global = self.globals.push(global);
            self.add_instruction(Kind::Global(global), ty, None)
        });
        (callee, Call { matches_callee: true, intrinsic: Some(intrinsic.name), ..Call::default() })
    }
}

impl Linker<'_> {
    /// The value of `@name`. `ty` is the type that its user states, if any.
    pub(crate) fn global(&mut self, name: Identifier, ty: &Type) -> ValueId {
        if let Some(&known) = self.globals.get(&name) {
            return known;
        }
        let found = self.follow(Name::Global(name.clone()), |_, item| match item {
            Item::Global(global) => Some(global.clone()),
            _ => None,
        });
        let mut global = found.unwrap_or_else(|| missing(name.clone(), ty));
        let intrinsic = name.text().and_then(intrinsics::find);
        self.number_spaces(&mut global);
        self.complete(&mut global, intrinsic.as_ref());
        self.intrinsics.push(intrinsic.map(|found| found.name));
        let ty = match global.kind {
            // Without `addrspace`, the space of these follows from the data layout or the aliasee.
            GlobalKind::Variable(_) => Type::Pointer(global.address_space),
            _ if ty.is_pointer() => ty.clone(),
            _ => Type::Unknown,
        };
        let value = self.placeholder(ty);
        self.globals.insert(name, value);
        let mut draft =
            Draft::new(Kind::Global(self.function.globals.push(global.clone())), Type::Unknown);
        // An alias in a cycle meets itself here, still without an aliasee.
        self.function.values[value].kind = draft.kind.clone();
        if let GlobalKind::Alias(aliasee) = &global.kind {
            self.depth += 1;
            draft.operands.extend(parse_aliasee(aliasee, self));
            self.depth -= 1;
        }
        self.fill(value, draft, Span::default(), Span::default());
        value
    }

    /// Puts numbers for the address spaces that the global's text gives by name.
    fn number_spaces(&self, global: &mut Arc<Global>) {
        let number = |space| self.function.layout.data.space_number(space).unwrap_or(0);
        if is_named_space(global.address_space) {
            Arc::make_mut(global).address_space = number(global.address_space);
        }
        let GlobalKind::Function(Prototype { signature, .. }) = &global.kind else { return };
        let is_named = |ty: &Type| matches!(*ty, Type::Pointer(space) if is_named_space(space));
        if (is_named(&signature.result) || signature.parameters.iter().any(is_named))
            && let GlobalKind::Function(Prototype { signature, .. }) =
                &mut Arc::make_mut(global).kind
        {
            for ty in signature.parameters.iter_mut().chain([&mut signature.result]) {
                if let Type::Pointer(space) = ty {
                    *space = number(*space);
                }
            }
        }
    }

    /// Adds what the global's own text does not say.
    fn complete(&mut self, global: &mut Arc<Global>, intrinsic: Option<&Intrinsic>) {
        match (&global.kind, intrinsic) {
            (GlobalKind::Function(_) | GlobalKind::Missing, Some(intrinsic)) => {
                Arc::make_mut(global).kind = GlobalKind::Function(intrinsic.prototype().clone());
            }
            (GlobalKind::Function(_), None) => {
                if let GlobalKind::Function(prototype) = &mut Arc::make_mut(global).kind {
                    self.expand_groups(&mut prototype.attributes);
                    for parameter in &prototype.parameters {
                        parameter.pointee.iter().for_each(|ty| self.link_type(ty));
                    }
                }
            }
            (kind, _) => {
                if let GlobalKind::Variable(variable) = kind {
                    self.link_type(&variable.ty);
                }
                if !global.is_dso_local && has_module_flag(self.module, "SemanticInterposition") {
                    Arc::make_mut(global).is_interposable = true;
                }
            }
        }
    }

    fn expand_groups(&mut self, attributes: &mut FunctionAttributes) {
        for number in std::mem::take(&mut attributes.groups) {
            let group = self.groups.entry(number);
            match group
                .or_insert_with(|| self.module.item(&Name::AttributeGroup(number)))
                .as_deref()
            {
                Some(Item::AttributeGroup(group)) => attributes.merge(group),
                _ => attributes.groups.push(number),
            }
        }
    }

    pub(crate) fn set_prototype(&mut self, mut prototype: Prototype) {
        self.expand_groups(&mut prototype.attributes);
        self.function.prototype = prototype;
    }

    /// Ties a call to its callee's declaration. `draft` has the call's type and operands.
    pub(crate) fn link_call(&mut self, call: &mut Call, draft: &Draft) {
        self.expand_groups(&mut call.attributes);
        let function = &self.function;
        let Some(&Kind::Global(callee)) = draft.operands.last().map(|&it| &function[it].kind)
        else {
            return;
        };
        let GlobalKind::Function(prototype) = &function.globals[callee].kind else { return };
        call.intrinsic = self.intrinsics[callee];
        let declared = &prototype.signature;
        let arguments =
            draft.operands[..call.parameters.len()].iter().map(|&value| &function[value].ty);
        call.matches_callee = call.intrinsic.is_some()
            || match &call.signature {
                Some(written) => **written == *declared,
                None => {
                    !declared.is_variadic
                        && declared.result == draft.ty
                        && arguments.eq(&declared.parameters)
                }
            };
    }
}

/// Whether `!llvm.module.flags` sets a flag to anything but 0.
pub fn has_module_flag(module: &dyn Module, flag: &str) -> bool {
    let tuple = |name: &Name| match module.item(name).as_deref() {
        Some(Item::Metadata(MetadataSyntax::Tuple { operands, .. })) => operands.clone(),
        _ => Vec::new(),
    };
    tuple(&Name::NamedMetadata("llvm.module.flags".into())).iter().any(|entry| {
        let MetadataSyntax::Reference(number) = *entry else { return false };
        matches!(
            &tuple(&Name::Metadata(number))[..],
            [_, MetadataSyntax::String(key), MetadataSyntax::Integer { value, .. }]
                if key == flag && *value != 0
        )
    })
}

fn missing(name: Identifier, ty: &Type) -> Arc<Global> {
    Arc::new(Global {
        name,
        kind: GlobalKind::Missing,
        linkage: Linkage::External,
        is_dso_local: true,
        address_space: ty.address_space().unwrap_or(0),
        align: None,
        is_interposable: true,
    })
}
