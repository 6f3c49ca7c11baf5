//! The names that the source language gave to symbols.

use std::fmt;

use cpp_demangle::DemangleOptions;

/// Substitutions let a short symbol stand for a name of any length.
const LONGEST_NAME: usize = 16 << 10;

/// The Rust or Itanium C++ name behind a symbol, if it is mangled.
pub fn demangle(symbol: &str) -> Option<String> {
    demangle_with(symbol, &DemangleOptions::new())
}

/// The same without the types of a C++ function's parameters and result.
pub(crate) fn demangle_path(symbol: &str) -> Option<String> {
    demangle_with(symbol, &DemangleOptions::new().no_params().no_return_type())
}

fn demangle_with(symbol: &str, options: &DemangleOptions) -> Option<String> {
    // LLVM marks with this byte a name that the target must not decorate.
    let symbol = symbol.trim_start_matches('\u{1}');
    if let Ok(name) = rustc_demangle::try_demangle(symbol) {
        return Some(format!("{name:#}"));
    }
    // The grammar would also take `f` for the type `float`.
    if !symbol.trim_start_matches('_').starts_with('Z') {
        return None;
    }
    let mut name = Bounded::default();
    let symbol = cpp_demangle::Symbol::new(symbol).ok()?;
    symbol.structured_demangle(&mut name, options).ok().map(|()| name.0)
}

#[derive(Default)]
struct Bounded(String);

impl fmt::Write for Bounded {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0 += text;
        if self.0.len() > LONGEST_NAME { Err(fmt::Error) } else { Ok(()) }
    }
}

#[cfg(test)]
mod tests {
    use super::demangle;

    #[test]
    fn only_mangled_names_change() {
        assert_eq!(demangle("_ZN3Foo3barEPKi").unwrap(), "Foo::bar(int const*)");
        assert_eq!(demangle("_ZN4core3ptr4read17h0123456789abcdefE").unwrap(), "core::ptr::read");
        assert_eq!(demangle("f"), None);
        assert_eq!(demangle("Zebra"), None);
    }

    #[test]
    fn a_name_that_doubles_with_each_parameter_is_left_alone() {
        let symbol = |digits: &str| {
            let pairs = digits.chars().map(|digit| format!("S_IS{digit}_S{digit}_E"));
            format!("_Z1f1AIiE{}", String::from_iter(pairs))
        };
        assert_eq!(demangle(&symbol("0")).unwrap(), "f(A<int>, A<A<int>, A<int> >)");
        assert_eq!(demangle(&symbol("0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ")), None);
    }
}
