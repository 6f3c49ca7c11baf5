//! Any text is parsed, analysed and asked about without a panic, a hang or an overflow.

#![no_main]

#[path = "../../tests/support/exercise.rs"]
mod exercise;

use libfuzzer_sys::fuzz_target;
use memssa_document::Document;
use memssa_graph::GraphQuery;

const CURSORS: usize = 2;

fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    // Any change of length moves every cursor, so all places get their turn.
    let mut random = fastrand::Rng::with_seed(bytes.len() as u64);
    let cursors = [(); CURSORS].map(|()| text.floor_char_boundary(random.usize(..=text.len())));
    let document = Document::new(text.into_owned());
    exercise::exercise(&document, cursors);
    // Layout takes longer than all the rest.
    if random.u8(..16) == 0 {
        let mut query = GraphQuery::default();
        (query.offset, query.select) = (cursors[0], cursors.to_vec());
        _ = memssa_graph::graph(&document, &query);
    }
});
