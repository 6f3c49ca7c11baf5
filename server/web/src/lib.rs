//! The language server as WebAssembly: `memssa-lsp` on one thread, with no files.
//!
//! JavaScript calls it with one message at a time, and it works until every task waits. A panic
//! ends the instance, and nothing can interrupt a call, so `js/supervisor.mjs` keeps it in a worker
//! that can be replaced.
//!
//! It may not know any method of the protocol. This file is all that JavaScript sees.

#![expect(unsafe_code, reason = "naming an import or an export is unsafe; no block is")]

mod host;
mod imports;

use std::cell::{LazyCell, RefCell};
use std::panic;

use memssa_document::Document;
use memssa_lsp::Inbox;
use memssa_pipeline::PrintOptions;
use tokio::runtime::{Builder, Runtime};
use tokio::sync::Notify;

use self::host::HOST;

/// Signals that every task waits.
static IDLE: Notify = Notify::const_new();

thread_local! {
    static INPUT: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
    static SERVER: LazyCell<(Runtime, Inbox)> = const { LazyCell::new(start) };
}

fn start() -> (Runtime, Inbox) {
    // The only thread cannot sleep, so the runtime hands it back instead.
    let runtime = Builder::new_current_thread().on_thread_park(|| IDLE.notify_one()).build();
    let runtime = runtime.expect("a runtime without drivers needs nothing of the system");
    let (inbox, serving) = memssa_lsp::serve(&HOST, |message| {
        imports::emit(&serde_json::to_vec(&message).expect("a message is JSON"));
    });
    runtime.spawn(serving);
    (runtime, inbox)
}

/// Returns the milliseconds until [`wake`] has work, which may be infinite.
fn run_until_idle() -> f64 {
    SERVER.with(|server| server.0.block_on(IDLE.notified()));
    HOST.until_next_alarm().map_or(f64::INFINITY, |wait| wait.as_secs_f64() * 1e3)
}

/// Where to write the input of the next call.
#[unsafe(no_mangle)]
pub extern "C" fn reserve(length: usize) -> *mut u8 {
    // This is the first call of any use.
    panic::set_hook(Box::new(|panic| imports::fail(&panic.to_string())));
    INPUT.set(vec![0; length]);
    INPUT.with_borrow_mut(|input| input.as_mut_ptr())
}

/// Handles the message in the input. No background work runs, so a failure is that message's.
#[unsafe(no_mangle)]
pub extern "C" fn receive() -> f64 {
    let json = serde_json::from_slice(&INPUT.take());
    _ = SERVER.with(|server| server.1.receive(json));
    run_until_idle()
}

/// Does a slice of the background work.
#[unsafe(no_mangle)]
pub extern "C" fn wake() -> f64 {
    HOST.ring_alarms();
    run_until_idle()
}

/// Emits what `memssa print` writes for the input, to be compared with it.
#[unsafe(no_mangle)]
pub extern "C" fn print() {
    let document = Document::new(String::from_utf8(INPUT.take()).expect("JavaScript writes UTF-8"));
    let mut output = Vec::new();
    memssa_pipeline::print(&document, &PrintOptions::default(), &mut output)
        .expect("a vector takes every write");
    imports::emit(&output);
}
