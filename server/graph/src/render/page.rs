//! The interactive page, put together from the sources in `../page`.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use base64::prelude::{BASE64_STANDARD, Engine};
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::{Escaped, LIGHT_THEME, legend, svg};
use crate::diagram::Diagram;
use crate::index::Index;
use crate::layout::{Layout, LayoutEffort};
use crate::selection::Selection;
use crate::{GraphError, GraphView};

const TEMPLATE: &str = include_str!("../page/index.html");
const STYLES: [&str; 3] =
    [LIGHT_THEME, include_str!("../page/themes.css"), include_str!("../page/page.css")];
/// Each module after those that it imports.
const MODULES: [&str; 14] = [
    include_str!("../page/dom.js"),
    include_str!("../page/text.js"),
    include_str!("../page/viewport.js"),
    include_str!("../page/links.js"),
    include_str!("../page/scene.js"),
    include_str!("../page/subject.js"),
    include_str!("../page/slice.js"),
    include_str!("../page/side.js"),
    include_str!("../page/export.js"),
    include_str!("../page/viewer.js"),
    include_str!("../page/picker.js"),
    include_str!("../page/search.js"),
    include_str!("../page/chain.js"),
    include_str!("../page/controls.js"),
];
const FILE_HOST: [&str; 3] = [
    include_str!("../page/functions.js"),
    include_str!("../page/address.js"),
    include_str!("../page/file.js"),
];

/// A diagram that has been laid out.
#[derive(Debug, Serialize)]
pub(crate) struct Drawing {
    svg: String,
    notices: Vec<String>,
}

/// All that a page without a server can show of one function.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Contents {
    pub(crate) title: String,
    pub(crate) line: usize,
    pub(crate) view: GraphView,
    pub(crate) keeps_view: bool,
    pub(crate) selected: Option<usize>,
    /// The line of a focus that selects nothing.
    pub(crate) cursor: Option<usize>,
    pub(crate) index: Index,
    pub(crate) drawings: FxHashMap<GraphView, Drawing>,
    /// By the index of the access.
    pub(crate) selections: Vec<Selection>,
}

impl Drawing {
    pub(crate) fn new(diagram: &Diagram, care: LayoutEffort) -> Result<Drawing, GraphError> {
        let svg = svg::element(diagram, &Layout::new(diagram, care)?);
        Ok(Drawing { svg, notices: diagram.notices.clone() })
    }
}

impl Contents {
    /// An entry of the page's list of functions, which is unpacked when it is chosen. Drawings and
    /// explanations repeat themselves so much that deflating them saves nine tenths.
    pub(crate) fn pack(&self, symbol: &str, stuck_loads: usize) -> String {
        let json = serde_json::to_vec(self).expect("strings and numbers always serialize");
        let data = BASE64_STANDARD.encode(miniz_oxide::deflate::compress_to_vec_zlib(&json, 1));
        let (title, symbol, line) = (Escaped(&self.title), Escaped(symbol), self.line + 1);
        format!(
            "<option data-contents=\"{data}\" data-title=\"{title}\" data-symbol=\"{symbol}\" \
             data-line=\"{line}\" data-stuck=\"{stuck_loads}\">{title} (line {line})</option>\n"
        )
    }
}

/// A page that holds its functions, each [packed](Contents::pack).
pub(crate) fn file(functions: &[String]) -> String {
    // The contents cannot hold their own hash, so it serves as a nonce that is the same in each run.
    let nonce = BuildHasherDefault::<DefaultHasher>::new().hash_one(functions);
    assemble(&format!("{nonce:x}"), &FILE_HOST, &functions.concat())
}

/// The page for a VS Code webview, which is sent each [`Graph`](crate::Graph) as a message.
/// Its content security policy admits only the script and styles that carry `nonce`.
pub fn graph_panel(nonce: &str) -> String {
    assemble(nonce, &[include_str!("../page/panel.js")], "")
}

fn assemble(nonce: &str, host: &[&str], functions: &str) -> String {
    let nonce = Escaped(nonce);
    let policy =
        format!("default-src 'none'; script-src 'nonce-{nonce}'; style-src 'nonce-{nonce}'");
    let styles = STYLES.concat();
    let head = format!(
        "<meta http-equiv=\"Content-Security-Policy\" content=\"{policy}\">\n\
         <style nonce=\"{nonce}\">{styles}</style>\n\
         <style nonce=\"{nonce}\" id=\"diagram-style\">{}</style>",
        svg::STYLE
    );
    let script: String = MODULES.iter().chain(host).map(|it| without_imports(it)).collect();
    TEMPLATE
        .replace("<!-- head -->", &head)
        .replace("<!-- legend -->", &legend::html())
        .replace(
            "<!-- script -->",
            &format!("<script type=\"module\" nonce=\"{nonce}\">{script}</script>"),
        )
        .replace("<!-- functions -->", functions)
}

/// Joined into one module, the modules see each other's names, so building needs no bundler.
fn without_imports(module: &str) -> String {
    module
        .lines()
        .filter(|line| !line.starts_with("import "))
        .flat_map(|line| [line, "\n"])
        .collect()
}
