//! Formatted text as data, so that one explanation serves a hover, a terminal and a web page.
//!
//! Features put in names and lines from the user's file as they are. The renderer escapes them.

use std::fmt::{self, Write};

/// Its `Display` is plain text.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Markup {
    pub blocks: Vec<Block>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Block {
    Paragraph(Vec<Inline>),
    Bullet(Vec<Inline>),
    /// Lines of LLVM IR.
    Listing(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Inline {
    Text(String),
    Strong(String),
    Code(String),
    /// Leads to an offset of the document.
    Link {
        text: String,
        offset: usize,
    },
    /// A line of source, such as `a.c:3`. The link to its IR stands beside it, under its own name.
    Source {
        text: String,
        offset: usize,
    },
    /// Leads to the list of all writers of the access at an offset, where an editor has one.
    Writers {
        text: String,
        offset: usize,
    },
    /// A new line within a bullet.
    Break,
    /// A new line within a paragraph.
    Line,
}

/// The label of the link beside an [`Inline::Source`].
pub const IR_LINK: &str = "[IR]";

/// Fills each `{}` of our own words with the next argument. Backticks in `template` mark code.
pub fn phrase<const N: usize>(template: &'static str, arguments: [Inline; N]) -> Vec<Inline> {
    let mut arguments = arguments.into_iter();
    let mut inlines = Vec::new();
    for words in template.split("{}") {
        let runs = words.split('`').enumerate().filter(|(_, run)| !run.is_empty());
        inlines.extend(runs.map(|(index, run)| match index % 2 {
            0 => run.into(),
            _ => Inline::Code(run.to_owned()),
        }));
        inlines.extend(arguments.next());
    }
    inlines
}

/// For a message or a title.
pub fn plain(inlines: Vec<Inline>) -> String {
    Markup { blocks: vec![Block::Paragraph(inlines)] }.to_string()
}

/// As [`phrase`], where each `{}` takes any number of inlines.
pub fn compose<const N: usize>(template: &'static str, arguments: [Vec<Inline>; N]) -> Vec<Inline> {
    let mut arguments = arguments.into_iter();
    let filled = template
        .split("{}")
        .map(|words| [phrase(words, []), arguments.next().unwrap_or_default()].concat());
    filled.flatten().collect()
}

pub fn code(text: impl Into<String>) -> Vec<Inline> {
    vec![Inline::Code(text.into())]
}

pub fn words(text: impl Into<String>) -> Vec<Inline> {
    vec![Inline::Text(text.into())]
}

/// Such as "a, b and c", with `last` for "and".
pub fn series(mut items: Vec<Vec<Inline>>, last: &str) -> Vec<Inline> {
    let end = items.pop().unwrap_or_default();
    let joint = Vec::from_iter((!items.is_empty()).then(|| format!(" {last} ").into()));
    [items.join(&Inline::from(", ")), joint, end].concat()
}

/// For the start of a sentence. Code stays as it is.
pub fn capitalized(mut inlines: Vec<Inline>) -> Vec<Inline> {
    if let Some(Inline::Text(text) | Inline::Strong(text)) = inlines.first_mut() {
        text.get_mut(..1).into_iter().for_each(str::make_ascii_uppercase);
    }
    inlines
}

impl From<String> for Inline {
    fn from(text: String) -> Inline {
        Inline::Text(text)
    }
}

impl From<&str> for Inline {
    fn from(text: &str) -> Inline {
        Inline::Text(text.to_owned())
    }
}

impl Markup {
    pub fn paragraph(&mut self, inlines: impl IntoIterator<Item = Inline>) {
        self.blocks.push(Block::Paragraph(inlines.into_iter().collect()));
    }

    pub fn bullet(&mut self, inlines: impl IntoIterator<Item = Inline>) {
        self.blocks.push(Block::Bullet(inlines.into_iter().collect()));
    }

    /// Adds to the last paragraph or bullet.
    pub fn append(&mut self, inlines: Vec<Inline>) {
        match self.blocks.last_mut() {
            Some(Block::Paragraph(last) | Block::Bullet(last)) => last.extend(inlines),
            Some(Block::Listing(_)) | None => self.paragraph(inlines),
        }
    }

    pub fn listing(&mut self, text: impl Into<String>) {
        self.blocks.push(Block::Listing(text.into()));
    }

    /// `link` gives the URL of an offset.
    pub fn to_markdown(&self, link: impl Fn(usize) -> String) -> String {
        self.markdown(&|offset| Some(link(offset)), &|_| None)
    }

    pub fn words(&self) -> usize {
        self.to_string().split_whitespace().count()
    }

    fn markdown(&self, place: Linker<'_>, writers: Linker<'_>) -> String {
        let link = |text: &str, url: Option<String>| match url {
            Some(url) => {
                let url = url.replace('(', "%28").replace(')', "%29").replace(' ', "%20");
                format!("[{}]({url})", escape(text))
            }
            None => escape(text),
        };
        let inline = |inline: &Inline| match inline {
            Inline::Text(text) => escape(text),
            Inline::Strong(text) => format!("**{}**", escape(text)),
            Inline::Code(text) => {
                let fence = fence_for(text, 1);
                let padding = if fence.len() > 1 { " " } else { "" };
                format!("{fence}{padding}{}{padding}{fence}", text.replace(char::is_control, " "))
            }
            Inline::Link { text, offset } => link(text, place(*offset)),
            Inline::Source { text, offset } => match place(*offset) {
                None => escape(text),
                url => format!("{} {}", escape(text), link(IR_LINK, url)),
            },
            Inline::Writers { text, offset } => link(text, writers(*offset)),
            Inline::Break => "  \n  ".to_owned(),
            Inline::Line => "  \n".to_owned(),
        };
        self.render(inline, |text| format!("{0}llvm\n{text}\n{0}", fence_for(text, 3)))
    }

    fn render(
        &self,
        inline: impl Fn(&Inline) -> String,
        listing: impl Fn(&str) -> String,
    ) -> String {
        let mut out = String::new();
        for (index, block) in self.blocks.iter().enumerate() {
            out += match (self.blocks[..index].last(), block) {
                (None, _) => "",
                (Some(Block::Bullet(_)), Block::Bullet(_)) => "\n",
                _ => "\n\n",
            };
            match block {
                Block::Paragraph(inlines) => out.extend(inlines.iter().map(&inline)),
                Block::Bullet(inlines) => {
                    out += "- ";
                    out.extend(inlines.iter().map(&inline));
                }
                Block::Listing(text) => out += &listing(text),
            }
        }
        out
    }
}

/// Gives the URL for an offset, or `None` where there is to be no link.
type Linker<'a> = &'a dyn Fn(usize) -> Option<String>;

/// As [`Markup::to_markdown`]. `writers` gives the URL that lists the writers of an access.
pub fn to_markdown_with(markup: &Markup, place: Linker<'_>, writers: Linker<'_>) -> String {
    markup.markdown(place, writers)
}

impl fmt::Display for Markup {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let inline = |inline: &Inline| match inline {
            Inline::Code(text) => format!("`{}`", printable(text)),
            Inline::Text(text)
            | Inline::Strong(text)
            | Inline::Link { text, .. }
            | Inline::Source { text, .. }
            | Inline::Writers { text, .. } => printable(text),
            Inline::Break => "\n  ".to_owned(),
            Inline::Line => "\n".to_owned(),
        };
        let listing = |text: &str| {
            Vec::from_iter(text.lines().map(|it| format!("    {}", printable(it)))).join("\n")
        };
        out.write_str(&self.render(inline, listing))
    }
}

/// Text from a file, with nothing left in it that a terminal would obey.
pub fn printable(text: &str) -> String {
    text.replace(|it: char| it.is_control() || is_bidirectional_control(it), " ")
}

/// These reorder the text around them, so that it may read as something else.
pub fn is_bidirectional_control(character: char) -> bool {
    matches!(character, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for character in text.chars() {
        _ = match character {
            '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '#' | '&' | '~' | '|' | '$' => {
                write!(escaped, "\\{character}")
            }
            _ if character.is_control() => escaped.write_char(' '),
            _ => escaped.write_char(character),
        };
    }
    escaped
}

/// More backticks than `text` has in a row.
fn fence_for(text: &str, at_least: usize) -> String {
    let longest = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(at_least.max(longest + 1))
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::*;

    #[test]
    fn text_from_the_file_stays_text() {
        let hostile = "`[x](y)<img>\n# ```";
        let mut markup = Markup::default();
        markup.paragraph([hostile.into()]);
        markup.bullet([Inline::Code(hostile.to_owned())]);
        markup.bullet([Inline::Link { text: hostile.to_owned(), offset: 0 }]);
        markup.listing(hostile);
        expect![[r#"
            \`\[x\](y)\<img\> \# \`\`\`

            - ```` `[x](y)<img> # ``` ````
            - [\`\[x\](y)\<img\> \# \`\`\`](file:///a%28b%29.ll)

            ````llvm
            `[x](y)<img>
            # ```
            ````"#]]
        .assert_eq(&markup.to_markdown(|_| "file:///a(b).ll".to_owned()));
    }
}
