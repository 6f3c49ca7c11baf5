//! The message loop.
//!
//! It replaces tower-lsp's `Server::serve`, which interleaves edits, ends on one bad message,
//! outlives `exit`, and deadlocks when a reply of the client waits behind a full queue.
//!
//! Notifications run to their end in order, and a request runs in order up to its first `.await`.
//! So a request takes its snapshot before it awaits anything, and a notification's handler neither
//! analyses nor awaits a reply of the client: it spawns both.

use std::ops::ControlFlow;
use std::panic::AssertUnwindSafe;
use std::pin::pin;

use futures::future::{self, Either};
use futures::{FutureExt, SinkExt, StreamExt};
use serde::Serialize;
use serde_json::{Value, json};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio::sync::oneshot;
use tokio::task::JoinSet;
use tower::Service;
use tower_lsp::jsonrpc::{Error, Id, Request, Response};
use tower_lsp::{LanguageServer, LspService};

use crate::handlers;
use crate::host::{HOST, Host};

/// How many requests may be unanswered before later messages wait. Each holds a version of its
/// document, and versions of a long function share little.
const MOST_PENDING: usize = 64;

#[derive(Serialize)]
#[serde(untagged)]
pub enum Message {
    Request(Request),
    Response(Response),
}

/// A request or notification, or the error response to something that is no message.
type Incoming = Result<Request, Response>;

/// Takes the client's messages. Dropping it ends the server.
pub struct Inbox {
    requests: UnboundedSender<Incoming>,
    responses: UnboundedSender<Response>,
    _open: oneshot::Sender<()>,
}

impl Inbox {
    /// Breaks at `exit`.
    pub fn receive(&self, json: serde_json::Result<Value>) -> ControlFlow<()> {
        match decode(json) {
            Ok(Message::Request(request)) if request.method() == "exit" => {
                return ControlFlow::Break(());
            }
            Ok(Message::Request(request)) => _ = self.requests.send(Ok(request)),
            Ok(Message::Response(response)) => _ = self.responses.send(response),
            Err(refusal) => _ = self.requests.send(Err(refusal)),
        }
        ControlFlow::Continue(())
    }
}

/// A server that hands its messages to `send`.
///
/// The future needs a tokio runtime. It ends with the inbox, and says whether `shutdown` came first.
pub fn serve(
    host: &'static dyn Host,
    send: impl Fn(Message) + Clone + Send + Sync + 'static,
) -> (Inbox, impl Future<Output = bool>) {
    HOST.get_or_init(|| host);
    let (requests, incoming) = unbounded_channel();
    let (responses, client_responses) = unbounded_channel();
    let (_open, input_end) = oneshot::channel();
    let serving = dispatch(incoming, client_responses, input_end.map(drop).shared(), send);
    (Inbox { requests, responses, _open }, serving)
}

async fn dispatch(
    mut inbox: UnboundedReceiver<Incoming>,
    mut client_responses: UnboundedReceiver<Response>,
    input_end: impl Future<Output = ()> + Clone,
    outbox: impl Fn(Message) + Clone + Send + Sync + 'static,
) -> bool {
    let (mut service, socket) = handlers::service();
    let (mut to_client, mut from_client) = socket.split();
    let forward = outbox.clone();
    tokio::spawn(async move {
        while let Some(request) = to_client.next().await {
            forward(Message::Request(request));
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
    is_shut_down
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

fn reply(outbox: &impl Fn(Message), response: Option<Response>) {
    if let Some(response) = response {
        outbox(Message::Response(response));
    }
}

fn decode(json: serde_json::Result<Value>) -> Result<Message, Response> {
    let value = json.map_err(|_| Response::from_error(Id::Null, Error::parse_error()))?;
    let id = value.get("id").and_then(|id| serde_json::from_value(id.clone()).ok());
    let message = if value.get("method").is_some() {
        serde_json::from_value(value).map(Message::Request)
    } else {
        serde_json::from_value(value).map(Message::Response)
    };
    message.map_err(|_| Response::from_error(id.unwrap_or(Id::Null), Error::invalid_request()))
}
