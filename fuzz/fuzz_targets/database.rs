//! Any bytes as a `compile_commands.json`, and as the command of one: no panic, and no flag that
//! names an output gets through.

#![no_main]

use std::path::Path;

use libfuzzer_sys::fuzz_target;
use memssa_toolchain::Database;

const OUTPUTS: [&str; 5] = ["-o", "-M", "-save-temps", "-ftime-trace", "@"];

fuzz_target!(|data: &[u8]| {
    let command = String::from_utf8_lossy(data);
    let wrapped = serde_json::json!([{"directory": ".", "file": "a.c", "command": command}]);
    for text in [data, wrapped.to_string().as_bytes()] {
        let Ok(database) = Database::parse(text, Path::new("/no/such/folder")) else { continue };
        for flag in database.flags().flatten().flatten() {
            assert!(!OUTPUTS.iter().any(|start| flag.starts_with(start)), "{flag}");
        }
    }
});
