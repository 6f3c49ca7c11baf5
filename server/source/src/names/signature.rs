//! The types of a C++ function's parameters by its mangled name, for when no metadata has them.

use ir_grammar::{Function, Kind, ParameterFlags, ValueId};
use memssa_document::{demangle, find_outside_brackets};

use super::spelling::value_name;

/// `None` unless the IR has one argument for each parameter. The ABI may split or drop some.
pub(super) fn parameter_type(ir: &Function, argument: ValueId) -> Option<String> {
    if !matches!(ir[argument].kind, Kind::Argument(_)) {
        return None;
    }
    let signature = demangle(ir.name.as_ref()?.text()?)?;
    let types = parameter_types(&signature)?;
    let is_written = |&&it: &&ValueId| {
        let Kind::Argument(index) = ir[it].kind else { return false };
        let flags = ir.prototype.parameters.get(index as usize).map(|it| it.flags);
        value_name(ir, it) != Some("this")
            && !flags.is_some_and(|it| it.contains(ParameterFlags::SRET))
    };
    let written = Vec::from_iter(ir.arguments.iter().filter(is_written));
    let position = written.iter().position(|&&it| it == argument)?;
    (written.len() == types.len()).then(|| types[position].to_owned())
}

/// For the type of an argument that the IR passes as a pointer.
pub(super) fn is_class(ty: &str) -> bool {
    ["*", "&", "("].iter().all(|sign| find_outside_brackets(ty, sign).is_none())
}

pub(super) fn is_vector(ty: &str) -> bool {
    ty.starts_with("std::vector<") && !ty.starts_with("std::vector<bool") && !ty.ends_with('*')
}

fn parameter_types(signature: &str) -> Option<Vec<&str>> {
    let mut rest = &signature[find_outside_brackets(signature, "(")? + 1..];
    let end = find_outside_brackets(rest, ")")?;
    // These are the brackets of a lambda's function, an operator or an anonymous namespace.
    if rest[end..].contains(['(', ':']) {
        return None;
    }
    rest = &rest[..end];
    let mut types = Vec::new();
    while let Some(comma) = find_outside_brackets(rest, ", ") {
        types.push(&rest[..comma]);
        rest = &rest[comma + 2..];
    }
    types.extend((!rest.is_empty()).then_some(rest));
    Some(types)
}

#[cfg(test)]
mod tests {
    use super::parameter_types;

    #[test]
    fn only_the_functions_own_list_is_split() {
        assert_eq!(
            parameter_types("A<int>::f(B<int, C>, char*) const").unwrap(),
            ["B<int, C>", "char*"]
        );
        assert_eq!(parameter_types("f()").unwrap(), [""; 0]);
        assert_eq!(parameter_types("A::operator()(int*)"), None);
    }
}
