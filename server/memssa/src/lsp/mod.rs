//! The language server as a process, on standard input and output.

mod framing;
mod host;

use std::sync::mpsc;
use std::time::{Duration, Instant};
use std::{io, process, thread};

use memssa_lsp::{Inbox, Message};

use self::host::NativeHost;

/// How long the last messages may take to leave. A client that has stopped reading never takes them.
const LAST_WRITE: Duration = Duration::from_secs(1);

/// Serves standard input and output, then ends the process.
pub(crate) fn run() -> io::Result<std::convert::Infallible> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_time()
        // The allocator keeps pages for each thread, and hands them on only when that ends.
        .thread_keep_alive(Duration::ZERO)
        .max_blocking_threads(memssa_lsp::MOST_JOBS)
        .thread_stack_size(crate::STACK_SIZE)
        .build()?;
    let (outbox, outgoing) = mpsc::channel();
    let last_word = outbox.clone();
    let host = Box::leak(Box::new(NativeHost { start: Instant::now() }));
    // If the output is closed, the input ends next.
    let (inbox, serving) = memssa_lsp::serve(host, move |message| _ = outbox.send(Some(message)));
    let (written, output_end) = mpsc::channel();
    thread::spawn(move || read_messages(&inbox));
    thread::spawn(move || written.send(write_messages(&outgoing)));

    let is_shut_down = runtime.block_on(serving);
    _ = last_word.send(None);
    _ = output_end.recv_timeout(LAST_WRITE);
    // Dropping the runtime would wait for every analysis that is still running.
    process::exit(i32::from(!is_shut_down))
}

/// Ends at `exit`, or with the input.
fn read_messages(inbox: &Inbox) {
    let mut input = io::stdin().lock();
    while let Ok(Some(body)) = framing::read_body(&mut input) {
        let json = framing::parse_body(&body);
        // It may hold a whole document.
        drop(body);
        if inbox.receive(json).is_break() {
            break;
        }
    }
}

/// Ends at `None`.
fn write_messages(outgoing: &mpsc::Receiver<Option<Message>>) -> io::Result<()> {
    let mut output = io::BufWriter::new(io::stdout().lock());
    let mut messages = outgoing.iter().map_while(|message| message);
    messages.try_for_each(|message| framing::write_message(&mut output, &message))
}
