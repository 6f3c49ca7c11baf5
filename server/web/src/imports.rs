//! What `js/instance.mjs` gives to the module.

use std::time::Duration;

#[link(wasm_import_module = "host")]
unsafe extern "C" {
    safe fn milliseconds() -> f64;
    safe fn output(start: *const u8, length: usize);
    safe fn panicked(start: *const u8, length: usize);
}

pub(crate) fn now() -> Duration {
    Duration::from_secs_f64(milliseconds() / 1e3)
}

pub(crate) fn emit(text: &[u8]) {
    output(text.as_ptr(), text.len());
}

/// Throws, so that the error has the panic's message.
pub(crate) fn fail(message: &str) {
    panicked(message.as_ptr(), message.len());
}
