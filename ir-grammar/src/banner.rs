//! The lines with which tools head a module or a function, in a file that holds several.

use crate::lexer::BYTE_ORDER_MARK;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Banner<'text> {
    pub kind: BannerKind,
    /// Such as `After SROAPass on f`, or a file's name.
    pub title: &'text str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BannerKind {
    /// `; *** IR Dump After ... ***`, in a pass log.
    Dump,
    /// `;--- name`, for `split-file`.
    File,
    /// `; ModuleID = '...'`
    Module,
    /// `MemorySSA for function: f`
    MemorySsa,
}

const OPENINGS: [(&str, BannerKind); 9] = [
    ("; *** IR ", BannerKind::Dump),
    ("*** IR ", BannerKind::Dump),
    ("# *** IR ", BannerKind::Dump),
    ("; ModuleID =", BannerKind::Module),
    (";--- ", BannerKind::File),
    ("//--- ", BannerKind::File),
    ("#--- ", BannerKind::File),
    ("MemorySSA for function:", BannerKind::MemorySsa),
    ("MemorySSA (walker) for function:", BannerKind::MemorySsa),
];

impl<'text> Banner<'text> {
    /// The banner with which `text` starts, if any.
    pub fn parse(text: &'text str) -> Option<Self> {
        let bare = text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text).trim_ascii_start();
        if !matches!(bare.as_bytes().first(), Some(b';' | b'*' | b'#' | b'/' | b'M')) {
            return None;
        }
        let (rest, kind) = OPENINGS
            .iter()
            .find_map(|&(opening, kind)| Some((bare.strip_prefix(opening)?, kind)))?;
        let rest = rest.lines().next().unwrap_or_default().trim();
        let title = match kind {
            BannerKind::Dump => {
                let inside = rest.split(" ***").next().unwrap_or(rest);
                inside.strip_prefix("Dump ").unwrap_or(inside)
            }
            BannerKind::Module => rest.trim_matches('\''),
            // `;--- some helpers ---` is a comment, and `opt` reads on.
            BannerKind::File if rest.is_empty() || rest.contains(' ') => return None,
            BannerKind::File | BannerKind::MemorySsa => rest,
        };
        Some(Self { kind, title })
    }
}
