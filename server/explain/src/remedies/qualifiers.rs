//! Where a qualifier goes in a declaration.
//!
//! Debug information gives only the line of a function's name, so the text from there is read, as
//! words and punctuation. A wrong guess costs nothing: it does not compile, or gains nothing.

use std::ops::Range;

use super::change::Qualifier;

/// The tokens of one declaration that are looked at.
const MOST_TOKENS: usize = 1000;

/// Some bytes of a source, and the text to put in their place.
pub(super) type Replacement = (Range<usize>, String);

#[derive(Clone, Copy)]
struct Token<'a> {
    text: &'a [u8],
    start: usize,
}

impl Token<'_> {
    fn is(&self, text: &str) -> bool {
        self.text == text.as_bytes()
    }

    fn is_word(&self) -> bool {
        is_in_word(self.text[0])
    }

    fn end(&self) -> usize {
        self.start + self.text.len()
    }
}

impl Qualifier {
    /// `function` is declared on `line`.
    pub(super) fn replacement(
        &self,
        source: &[u8],
        line: u32,
        function: &str,
    ) -> Option<Replacement> {
        let lines = source.split_inclusive(|&byte| byte == b'\n');
        let start = lines.take(line.checked_sub(1)? as usize).map(<[u8]>::len).sum();
        let tokens = Vec::from_iter(tokens(source, start).take(MOST_TOKENS));
        let line_end =
            memchr::memchr(b'\n', &source[start..]).map_or(source.len(), |it| start + it);
        let on_line = &tokens[..tokens.partition_point(|it| it.start < line_end)];
        let name = function.rsplit("::").next()?;
        // A macro may have renamed the function, and an operator's name is no single word.
        let named = on_line.iter().position(|it| it.is(name) || it.is("operator"));
        let is_list = |&at: &usize| tokens[at].is("(") && !is_call_operator(&tokens, at);
        let open = (named.unwrap_or(0)..tokens.len()).find(is_list)?;
        match self {
            Self::Restrict { parameter, keyword } => restrict(&tokens[open..], parameter, keyword),
            Self::RestrictThis => {
                let close = closing(&tokens, open)?;
                let others =
                    tokens[close + 1..].iter().take_while(|it| it.is("const") || it.is("volatile"));
                let end = others.last().unwrap_or(&tokens[close]).end();
                Some((end..end, " __restrict".to_owned()))
            }
            Self::Reference { parameter, is_mutable } => {
                let pointer =
                    [parameter.as_str(), ":", "*", if *is_mutable { "mut" } else { "const" }];
                let mut windows = tokens[open..closing(&tokens, open)?].windows(pointer.len() + 1);
                let found =
                    windows.find(|it| it.iter().zip(pointer).all(|(it, text)| it.is(text)))?;
                let reference = if *is_mutable { "&mut " } else { "&" };
                Some((found[2].start..found[4].start, reference.to_owned()))
            }
        }
    }
}

/// The parameter's declaration is in the list, or in old C after it.
fn restrict(tokens: &[Token<'_>], parameter: &str, keyword: &str) -> Option<Replacement> {
    let mut depth = 0;
    tokens.windows(3).take_while(|it| !it[0].is("{")).find_map(|window| {
        let &[before, name, after] = window else { return None };
        // A callback's own parameters lie deeper.
        depth += i32::from(before.is("(")) - i32::from(before.is(")"));
        let follows_type = before.is_word() || ["*", "&", ">"].iter().any(|it| before.is(it));
        let ends = [",", ")", "=", ";", "[", "__attribute__"].iter().any(|it| after.is(it));
        let offset = if after.is("[") { after.end() } else { name.start };
        (name.is(parameter) && follows_type && ends && depth <= 1)
            .then(|| (offset..offset, format!("{keyword} ")))
    })
}

/// The first pair of brackets in `operator()(int)`.
fn is_call_operator(tokens: &[Token<'_>], open: usize) -> bool {
    tokens[..open].last().is_some_and(|it| it.is("operator"))
}

fn closing(tokens: &[Token<'_>], open: usize) -> Option<usize> {
    let mut depth = 0;
    (open..tokens.len()).find(|&at| {
        depth += i32::from(tokens[at].is("(")) - i32::from(tokens[at].is(")"));
        depth == 0
    })
}

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..)
}

/// Words, strings and single signs, without comments.
fn tokens(source: &[u8], mut at: usize) -> impl Iterator<Item = Token<'_>> {
    std::iter::from_fn(move || {
        loop {
            let (start, rest) = (at, &source[at..]);
            let through = |skipped: usize, end: &[u8]| {
                let found = memchr::memmem::find(&rest[skipped..], end);
                found.map_or(rest.len(), |it| skipped + it + end.len())
            };
            let (length, is_token) = match *rest {
                [] => return None,
                [b'/', b'/', ..] => (through(2, b"\n"), false),
                [b'/', b'*', ..] => (through(2, b"*/"), false),
                [0xEF, 0xBB, 0xBF, ..] => (3, false),
                [b'"', ..] => (through(1, b"\""), true),
                [first, ..] if is_in_word(first) => {
                    (rest.iter().take_while(|&&it| is_in_word(it)).count(), true)
                }
                [first, ..] => (1, !first.is_ascii_whitespace()),
            };
            at += length;
            if is_token {
                return Some(Token { text: &rest[..length], start });
            }
        }
    })
}

#[cfg(test)]
mod tests {
    use super::Qualifier;

    /// What `«` and `»` enclose is to be inserted. The function is declared on the second line.
    #[track_caller]
    fn check(qualifier: &Qualifier, function: &str, marked: &str) {
        let marked = format!("void f(int *p);\r\n{marked}");
        let parts = Vec::from_iter(marked.split(['«', '»']));
        let source = [parts[0], parts.get(2).unwrap_or(&"")].concat();
        let expected = parts.get(1).map(|text| (parts[0].len()..parts[0].len(), text.to_string()));
        assert_eq!(qualifier.replacement(source.as_bytes(), 2, function), expected, "{marked}");
    }

    #[test]
    fn restrict_goes_before_the_parameters_name() {
        let restrict = Qualifier::Restrict { parameter: "p".to_owned(), keyword: "restrict" };
        for marked in [
            "void f(int *«restrict »p) {}",
            "void g(int *p); void f(struct p *q, /* int *p, */\n  handle «restrict »p) {}",
            "void f(int n, float p[«restrict »n]) {}",
            "int f(n, p) int n; char *«restrict »p; {}",
            "int EXPORT renamed(const Image &«restrict »p = Image()) {}",
            "void f(void (*g)(int *p), int *«restrict »p) {}",
            "void f(PARAMETERS) { int *p; }",
            "",
        ] {
            check(&restrict, "f", marked);
        }
    }

    #[test]
    fn restrict_for_this_follows_the_other_qualifiers() {
        for (function, marked) in [
            ("A::f", "void A::f(int (*g)(int))« __restrict» {}"),
            ("A::f", "API(1) int f() const« __restrict» noexcept {}"),
            ("A::operator()", "int operator()(int i)« __restrict» {}"),
            ("A::f", "void A::f(char *out)« __restrict» & {}"),
            ("A::f", "void A::f(int"),
        ] {
            check(&Qualifier::RestrictThis, function, marked);
        }
    }

    #[test]
    fn a_raw_pointer_becomes_a_reference_of_its_own_kind() {
        let source = "fn f(v: *mut u8, k: *const u8) {}";
        let edited = |parameter: &str, is_mutable| {
            let qualifier = Qualifier::Reference { parameter: parameter.to_owned(), is_mutable };
            let (range, text) = qualifier.replacement(source.as_bytes(), 1, "f")?;
            Some([&source[..range.start], &text, &source[range.end..]].concat())
        };
        assert_eq!(edited("v", true).unwrap(), "fn f(v: &mut u8, k: *const u8) {}");
        assert_eq!(edited("k", false).unwrap(), "fn f(v: *mut u8, k: &u8) {}");
        assert_eq!(edited("k", true), None);
    }
}
