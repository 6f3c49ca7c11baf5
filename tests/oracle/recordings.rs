//! The answers against which `cargo test` holds ours. `UPDATE_EXPECT=1` records them again.

use crate::{fixtures, tools};

#[test]
fn the_recordings_are_current() {
    let transcript = fixtures::transcript(|module, is_walker| {
        let pass =
            if is_walker { "-passes=print<memoryssa-walker>" } else { "-passes=print<memoryssa>" };
        let output = tools::output("opt-22", &["-disable-output", pass], module);
        let printed = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.success(), "{printed}\n{module}");
        printed
    });
    expect_test::expect_file![fixtures::path("recorded.txt")].assert_eq(&transcript);
}
