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
use std::pin::pin;
use std::sync::mpsc;
use std::time::Duration;
use std::{io, thread};

use futures::future::{self, Either};
use futures::{FutureExt, SinkExt, StreamExt};
use serde::Serialize;
use serde_json::{Value, json};
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};
use tokio::sync::oneshot;
use tokio::task::JoinSet;
use tokio::time::timeout;
use tower::Service;
use tower_lsp::jsonrpc::{Error, Id, Request, Response};
use tower_lsp::{ClientSocket, LanguageServer, LspService};

/// How many requests may be unanswered before later messages wait. Each holds a version of its
/// document, and versions of a long function share little.
const MOST_PENDING: usize = 64;

/// How long the last messages may take to leave. A client that has stopped reading never takes them.
const LAST_WRITE: Duration = Duration::from_secs(1);

#[derive(Serialize)]
#[serde(untagged)]
enum Message {
    Request(Request),
    Response(Response),
}

/// A request or notification, or the error response to something that is no message.
type Incoming = Result<Request, Response>;

/// The writer stops at `None`.
type Outbox = mpsc::Sender<Option<Message>>;

/// Serves until `exit` or the end of the input. Returns whether `shutdown` came first.
pub(super) async fn serve(
    mut service: LspService<impl LanguageServer>,
    socket: ClientSocket,
) -> bool {
    let (requests, mut inbox) = unbounded_channel();
    let (responses, mut client_responses) = unbounded_channel();
    let input_end = spawn_thread(move || read_messages(&requests, &responses)).shared();
    let (outbox, outgoing) = mpsc::channel();
    let output_end = spawn_thread(move || _ = write_messages(&outgoing));

    let (mut to_client, mut from_client) = socket.split();
    let forward_to = outbox.clone();
    tokio::spawn(async move {
        while let Some(request) = to_client.next().await {
            _ = forward_to.send(Some(Message::Request(request)));
        }
    });
    // Responses have a queue of their own, since the pending requests may be waiting for them.
    tokio::spawn(async move {
        while let Some(response) = client_responses.recv().await {
            // This panics inside tower-lsp if the future that awaited the response was dropped.
            _ = AssertUnwindSafe(from_client.send(response)).catch_unwind().await;
        }
    });

    let mut is_shut_down = false;
    let mut pending = JoinSet::new();
    while let Some(incoming) = inbox.recv().await {
        let request = match incoming {
            Ok(request) => normalize(request),
            Err(refusal) => {
                reply(&outbox, Some(refusal));
                continue;
            }
        };
        let is_shutdown = request.method() == "shutdown";
        if is_shutdown || request.method() == "initialize" || request.id().is_none() {
            let response = answer(&mut service, request).await;
            is_shut_down |= is_shutdown && response.as_ref().is_some_and(Response::is_ok);
            reply(&outbox, response);
            continue;
        }
        make_room(&mut pending, input_end.clone()).await;
        let mut response = Box::pin(answer(&mut service, request));
        if let Some(response) = response.as_mut().now_or_never() {
            reply(&outbox, response);
        } else {
            let outbox = outbox.clone();
            pending.spawn(async move { reply(&outbox, response.await) });
        }
    }
    _ = outbox.send(None);
    _ = timeout(LAST_WRITE, output_end).await;
    is_shut_down
}

/// The future is ready when `work` has ended.
fn spawn_thread(work: impl FnOnce() + Send + 'static) -> impl Future<Output = ()> {
    let (sender, end) = oneshot::channel();
    thread::spawn(move || {
        work();
        _ = sender.send(());
    });
    end.map(drop)
}

/// Waits until one more request may be pending. Once the input has ended, nobody wants the answers.
async fn make_room(pending: &mut JoinSet<()>, input_end: impl Future<Output = ()>) {
    while pending.try_join_next().is_some() {}
    if pending.len() < MOST_PENDING {
        return;
    }
    if matches!(future::select(pin!(pending.join_next()), pin!(input_end)).await, Either::Right(_))
    {
        pending.shutdown().await;
    }
}

/// Rewrites the requests that tower-lsp would refuse for parameters that do not matter.
fn normalize(request: Request) -> Request {
    let Some(id) = request.id().cloned() else { return request };
    match request.method() {
        // Some clients send `null` or `{}` as parameters.
        "shutdown" => Request::build("shutdown").id(id).finish(),
        // The capabilities travel as `experimental`, the one field that stays plain JSON.
        "initialize" => {
            let given = request.params().unwrap_or(&Value::Null);
            let params = json!({
                "capabilities": {"experimental": given["capabilities"]},
                "initializationOptions": given["initializationOptions"],
            });
            Request::build("initialize").id(id).params(params).finish()
        }
        _ => request,
    }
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

/// Ends at `exit`, or with the input.
fn read_messages(requests: &UnboundedSender<Incoming>, responses: &UnboundedSender<Response>) {
    let mut input = io::stdin().lock();
    while let Ok(Some(body)) = framing::read_body(&mut input) {
        match decode(body) {
            Ok(Message::Request(request)) if request.method() == "exit" => break,
            Ok(Message::Request(request)) => _ = requests.send(Ok(request)),
            Ok(Message::Response(response)) => _ = responses.send(response),
            Err(refusal) => _ = requests.send(Err(refusal)),
        }
    }
}

/// Takes `body` by value to free it early: it may hold a whole document.
fn decode(body: Vec<u8>) -> Result<Message, Response> {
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
