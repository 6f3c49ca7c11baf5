//! The message loop over standard input and output.
//!
//! It replaces tower-lsp's `Server::serve`, which interleaves edits, ends on one bad message,
//! outlives `exit`, and deadlocks when a reply of the client waits behind a full queue.
//!
//! Notifications run to their end in order, and a request runs in order up to its first `.await`.
//! So a request takes its snapshot before it awaits anything, and a notification's handler neither
//! analyses nor awaits a reply of the client: it spawns both.

mod framing;

use std::panic::AssertUnwindSafe;
use std::sync::mpsc;
use std::{io, thread};

use futures::{FutureExt, SinkExt, StreamExt};
use serde::Serialize;
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};
use tower::Service;
use tower_lsp::jsonrpc::{Error, Id, Request, Response};
use tower_lsp::{ClientSocket, LanguageServer, LspService};

#[derive(Serialize)]
#[serde(untagged)]
enum Message {
    Request(Request),
    Response(Response),
}

/// A message, or the reply to something that is not one.
type Incoming = Result<Message, Response>;

/// The writer stops at `None`.
type Outbox = mpsc::Sender<Option<Message>>;

/// Serves until `exit` or the end of the input. Returns whether `shutdown` came first.
pub(super) async fn serve(
    mut service: LspService<impl LanguageServer>,
    socket: ClientSocket,
) -> bool {
    let (sender, mut inbox) = unbounded_channel();
    thread::spawn(move || read_messages(&sender));
    let (outbox, outgoing) = mpsc::channel();
    let writer = thread::spawn(move || write_messages(&outgoing));

    let (mut to_client, mut from_client) = socket.split();
    let forward_to = outbox.clone();
    tokio::spawn(async move {
        while let Some(request) = to_client.next().await {
            _ = forward_to.send(Some(Message::Request(request)));
        }
    });

    let mut is_shut_down = false;
    while let Some(incoming) = inbox.recv().await {
        match incoming {
            Err(refusal) => reply(&outbox, Some(refusal)),
            // This panics inside tower-lsp if the future that awaited the reply was dropped.
            Ok(Message::Response(response)) => {
                _ = AssertUnwindSafe(from_client.send(response)).catch_unwind().await;
            }
            Ok(Message::Request(request)) => match (request.method(), request.id()) {
                ("exit", _) => break,
                // Some clients send `null` or `{}` as parameters, which tower-lsp refuses.
                ("shutdown", Some(id)) => {
                    let bare = Request::build("shutdown").id(id.clone()).finish();
                    let response = answer(&mut service, bare).await;
                    is_shut_down |= response.as_ref().is_some_and(Response::is_ok);
                    reply(&outbox, response);
                }
                ("initialize", _) | (_, None) => {
                    reply(&outbox, answer(&mut service, request).await)
                }
                (_, Some(_)) => {
                    let mut response = Box::pin(answer(&mut service, request));
                    if let Some(response) = response.as_mut().now_or_never() {
                        reply(&outbox, response);
                    } else {
                        let outbox = outbox.clone();
                        tokio::spawn(async move { reply(&outbox, response.await) });
                    }
                }
            },
        }
    }
    _ = outbox.send(None);
    _ = writer.join();
    is_shut_down
}

/// Calls the handler. Every request gets a response, even if its handler panics.
fn answer<S: LanguageServer>(
    service: &mut LspService<S>,
    request: Request,
) -> impl Future<Output = Option<Response>> + use<S> {
    let id = request.id().cloned();
    AssertUnwindSafe(service.call(request)).catch_unwind().map(|outcome| {
        let error = match outcome {
            Ok(Ok(Some(response))) => return Some(response),
            // tower-lsp swallows its own reply to an unknown `$/` request.
            Ok(Ok(None)) => Error::method_not_found(),
            Ok(Err(_)) | Err(_) => Error::internal_error(),
        };
        Some(Response::from_error(id?, error))
    })
}

fn reply(outbox: &Outbox, response: Option<Response>) {
    if let Some(response) = response {
        // If the output is closed, the input ends next.
        _ = outbox.send(Some(Message::Response(response)));
    }
}

fn read_messages(inbox: &UnboundedSender<Incoming>) {
    let mut input = io::stdin().lock();
    while let Ok(Some(body)) = framing::read_body(&mut input) {
        if inbox.send(decode(body)).is_err() {
            break;
        }
    }
}

/// Takes `body` by value to free it early: it may hold a whole document.
fn decode(body: Vec<u8>) -> Incoming {
    let value = framing::parse_body(&body)
        .map_err(|_| Response::from_error(Id::Null, Error::parse_error()))?;
    let id = value.get("id").and_then(|id| serde_json::from_value(id.clone()).ok());
    let message = if value.get("method").is_some() {
        serde_json::from_value(value).map(Message::Request)
    } else {
        serde_json::from_value(value).map(Message::Response)
    };
    message.map_err(|_| Response::from_error(id.unwrap_or(Id::Null), Error::invalid_request()))
}

fn write_messages(outgoing: &mpsc::Receiver<Option<Message>>) -> io::Result<()> {
    let mut output = io::BufWriter::new(io::stdout().lock());
    let mut messages = outgoing.iter().map_while(|message| message);
    messages.try_for_each(|message| framing::write_message(&mut output, &message))
}
