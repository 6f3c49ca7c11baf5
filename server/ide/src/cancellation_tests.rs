//! Cancelling a request stops the analysis under way, and leaves nothing half-done in the cache.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use memssa_document::{Document, Settings};

use crate::definition::clobber;

/// The walker takes each of the stores past all those above it.
fn stores(count: usize) -> (Document, usize) {
    let store = |index| format!("  store i8 0, ptr getelementptr (i8, ptr @a, i64 {index})\n");
    let stores: String = (0..count).map(store).collect();
    let text = format!(
        "@a = external global i8\ndefine i8 @f() {{\n{stores}  %v = load i8, ptr @a\n  ret i8 %v\n}}"
    );
    let load = text.find("load").unwrap();
    let mut document = Document::new(text);
    document.set_settings(Settings { check_limit: u32::MAX, ..Settings::default() });
    (document, load)
}

#[test]
fn a_walk_of_hundreds_of_millions_of_queries_is_cut_short() {
    let (mut document, load) = stores(20_000);
    document.function_at(load).unwrap().ssa();
    let flag = Arc::new(AtomicBool::new(false));
    document.cancel_on(Arc::clone(&flag));
    let request = thread::spawn(move || clobber(&document, load));
    thread::sleep(Duration::from_millis(100));
    flag.store(true, Ordering::Relaxed);
    assert_eq!(request.join().unwrap(), None);
}

#[test]
fn the_next_request_gets_the_whole_answer() {
    let (document, load) = stores(3);
    let (mut cancelled, flag) = (document.clone(), Arc::new(AtomicBool::new(false)));
    cancelled.cancel_on(Arc::clone(&flag));
    let function = cancelled.function_at(load).unwrap();
    flag.store(true, Ordering::Relaxed);
    let access = function.access_at(load).unwrap();
    let operand = function.defining_access(access).unwrap();
    assert_eq!(function.ssa().number(operand), Some(3));

    let function = document.function_at(load).unwrap();
    assert_eq!(function.ssa().number(function.defining_access(access).unwrap()), Some(1));
}
