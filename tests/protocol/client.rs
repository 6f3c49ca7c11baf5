//! A small LSP client. Every wait has a deadline, so a hang fails the test.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::thread;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

pub(crate) const URI: &str = "file:///test.ll";

/// A store and a load that sees it.
pub(crate) const SMALL: &str = "\
define i32 @f(ptr %p) {
  store i32 1, ptr %p
  %v = load i32, ptr %p
  ret i32 %v
}
";

/// The second store's clobber lies above its defining access.
pub(crate) const DIAMOND: &str = "\
@a = global i32 0
@b = global i32 0
define i32 @_Z1fb(i1 %c) {
entry:
  store i32 1, ptr @a
  br i1 %c, label %then, label %join
then:
  store i32 2, ptr @b ; a comment
  br label %join
join:
  %x = load i32, ptr @b
  ret i32 %x
}
";

const PATIENCE: Duration = Duration::from_secs(60);

pub(crate) struct Client {
    pub(crate) child: Child,
    input: Option<ChildStdin>,
    messages: Receiver<Value>,
    /// Messages that arrived while another was awaited.
    backlog: VecDeque<Value>,
    /// The lines of the server's standard error.
    log: Receiver<String>,
    next_id: i64,
    pub(crate) version: i64,
}

impl Client {
    /// Starts the server, without the handshake.
    pub(crate) fn spawn() -> Client {
        let mut child = Command::new(env!("CARGO_BIN_EXE_memssa"))
            .args(["lsp", "--stdio"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let mut output = BufReader::new(child.stdout.take().unwrap());
        let (sender, messages) = channel();
        thread::spawn(move || {
            while let Some(message) = read_message(&mut output) {
                _ = sender.send(message);
            }
        });
        let errors = BufReader::new(child.stderr.take().unwrap());
        let (sender, log) = channel();
        thread::spawn(move || {
            for line in errors.lines().map_while(Result::ok) {
                eprintln!("server: {line}");
                _ = sender.send(line);
            }
        });
        let input = child.stdin.take();
        Client { child, input, messages, backlog: VecDeque::new(), log, next_id: 0, version: 0 }
    }

    /// Starts the server and initializes it with these parameters.
    pub(crate) fn start_with(params: Value) -> Client {
        let mut client = Client::spawn();
        client.request("initialize", params);
        client.notify("initialized", json!({}));
        client
    }

    /// For a client that takes Markdown and literal code actions, and is never asked anything.
    pub(crate) fn start() -> Client {
        Client::start_with(json!({"capabilities": common_capabilities()}))
    }

    /// A server in which `text` is open as [`URI`].
    pub(crate) fn with_text(text: &str) -> Client {
        let mut client = Client::start();
        client.open(text);
        client
    }

    pub(crate) fn send_bytes(&mut self, bytes: &[u8]) {
        self.input.as_mut().unwrap().write_all(bytes).unwrap();
    }

    pub(crate) fn send_body(&mut self, body: &[u8]) {
        self.send_bytes(format!("Content-Length: {}\r\n\r\n", body.len()).as_bytes());
        self.send_bytes(body);
    }

    pub(crate) fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = json!("2.0");
        self.send_body(message.to_string().as_bytes());
    }

    pub(crate) fn notify(&mut self, method: &str, params: Value) {
        self.send(json!({"method": method, "params": params}));
    }

    /// Sends a request and returns its id, without waiting.
    pub(crate) fn ask(&mut self, method: &str, params: Value) -> Value {
        self.next_id += 1;
        self.send(json!({"id": self.next_id, "method": method, "params": params}));
        json!(self.next_id)
    }

    /// The result of a request that must succeed.
    pub(crate) fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.ask(method, params);
        let mut response = self.response(&id);
        assert!(response.get("error").is_none(), "{method}: {response}");
        response["result"].take()
    }

    /// The result of a request about a position in [`URI`].
    pub(crate) fn request_at(&mut self, method: &str, line: u32, character: u32) -> Value {
        self.request(method, at(line, character))
    }

    /// The error code of a request that must fail.
    pub(crate) fn refusal(&mut self, method: &str, params: Value) -> Value {
        let id = self.ask(method, params);
        self.response(&id)["error"]["code"].take()
    }

    pub(crate) fn response(&mut self, id: &Value) -> Value {
        self.receive(|message| message.get("method").is_none() && message["id"] == *id)
    }

    /// The next request or notification of the server with this method.
    pub(crate) fn incoming(&mut self, method: &str) -> Value {
        self.receive(|message| message["method"] == method)
    }

    /// The first message, not yet taken, that `is_wanted`.
    pub(crate) fn receive(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        self.receive_within(PATIENCE, is_wanted).expect("the server must answer")
    }

    fn receive_within(
        &mut self,
        wait: Duration,
        is_wanted: impl Fn(&Value) -> bool,
    ) -> Option<Value> {
        if let Some(index) = self.backlog.iter().position(&is_wanted) {
            return self.backlog.remove(index);
        }
        loop {
            let message = self.messages.recv_timeout(wait).ok()?;
            if is_wanted(&message) {
                return Some(message);
            }
            self.backlog.push_back(message);
        }
    }

    /// How many messages with this method have arrived and were not taken.
    pub(crate) fn count_received(&self, method: &str) -> usize {
        self.backlog.iter().filter(|message| message["method"] == method).count()
    }

    #[cfg_attr(not(debug_assertions), expect(dead_code))]
    pub(crate) fn await_log(&mut self, line: &str) {
        while self.log.recv_timeout(PATIENCE).expect("the server must log the line") != line {}
    }

    /// Grants each request to show progress, until one with this title begins. Returns its token.
    pub(crate) fn await_progress(&mut self, title: &str) -> Value {
        loop {
            let create = self.incoming("window/workDoneProgress/create");
            self.send(json!({"id": create["id"], "result": null}));
            let token = &create["params"]["token"];
            let begin =
                self.receive(|it| it["method"] == "$/progress" && it["params"]["token"] == *token);
            assert_eq!(begin["params"]["value"]["kind"], "begin");
            if begin["params"]["value"]["title"] == title {
                return token.clone();
            }
        }
    }

    pub(crate) fn open(&mut self, text: &str) {
        self.send(open_message(text, self.version));
    }

    pub(crate) fn change(&mut self, changes: Value) {
        self.version += 1;
        let document = json!({"uri": URI, "version": self.version});
        self.notify(
            "textDocument/didChange",
            json!({"textDocument": document, "contentChanges": changes}),
        );
    }

    pub(crate) fn edit(&mut self, start: (u32, u32), end: (u32, u32), text: &str) {
        self.change(json!([{"range": range(start, end), "text": text}]));
    }

    pub(crate) fn raw_hints(&mut self) -> Value {
        let params = json!({"textDocument": {"uri": URI}, "range": range((0, 0), (1 << 30, 0))});
        self.request("textDocument/inlayHint", params)
    }

    /// Every hint, as `line:character label`.
    pub(crate) fn hints(&mut self) -> Vec<String> {
        self.raw_hints().as_array().unwrap().iter().map(describe_hint).collect()
    }

    /// The next diagnostics published for the current version.
    pub(crate) fn diagnostics(&mut self) -> Value {
        self.diagnostics_within(PATIENCE).expect("the server must publish diagnostics")
    }

    pub(crate) fn diagnostics_within(&mut self, wait: Duration) -> Option<Value> {
        let version = self.version;
        let mut message = self.receive_within(wait, |message| {
            message["method"] == "textDocument/publishDiagnostics"
                && message["params"]["version"] == version
        })?;
        Some(message["params"]["diagnostics"].take())
    }

    /// Shows that the server still works.
    pub(crate) fn assert_alive(&mut self) {
        self.open(SMALL);
        assert_eq!(self.hints(), ["1:21 1 = MemoryDef(liveOnEntry)", "2:23 MemoryUse(1)"]);
    }

    pub(crate) fn close_input(&mut self) {
        self.input = None;
    }

    pub(crate) fn exit_code(&mut self) -> Option<i32> {
        exit_code(&mut self.child)
    }
}

pub(crate) fn exit_code(server: &mut Child) -> Option<i32> {
    let deadline = Instant::now() + PATIENCE;
    while server.try_wait().unwrap().is_none() && Instant::now() < deadline {
        thread::sleep(Duration::from_millis(5));
    }
    _ = server.kill();
    Some(server.wait().unwrap().code().expect("the server must end by itself"))
}

impl Drop for Client {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

pub(crate) fn common_capabilities() -> Value {
    json!({"textDocument": {
        "hover": {"contentFormat": ["markdown"]},
        "codeAction": {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": []}}},
    }})
}

pub(crate) fn open_message(text: &str, version: i64) -> Value {
    let document = json!({"uri": URI, "languageId": "llvm", "version": version, "text": text});
    json!({"jsonrpc": "2.0", "method": "textDocument/didOpen", "params": {"textDocument": document}})
}

/// The parameters of a request about a position in [`URI`].
pub(crate) fn at(line: u32, character: u32) -> Value {
    json!({"textDocument": {"uri": URI}, "position": {"line": line, "character": character}})
}

pub(crate) fn range(start: (u32, u32), end: (u32, u32)) -> Value {
    json!({"start": {"line": start.0, "character": start.1}, "end": {"line": end.0, "character": end.1}})
}

/// Each of a list of things with a `range`, as `line:start-end`.
pub(crate) fn places(list: &Value) -> Vec<String> {
    let place = |it: &Value| {
        let (start, end) = (&it["range"]["start"], &it["range"]["end"]);
        format!("{}:{}-{}", start["line"], start["character"], end["character"])
    };
    list.as_array().unwrap().iter().map(place).collect()
}

pub(crate) fn describe_hint(hint: &Value) -> String {
    let parts = hint["label"].as_array().unwrap().iter();
    let label: String = parts.map(|part| part["value"].as_str().unwrap()).collect();
    format!("{}:{} {label}", hint["position"]["line"], hint["position"]["character"])
}

fn read_message(output: &mut impl BufRead) -> Option<Value> {
    let mut header = String::new();
    while !header.ends_with("\r\n\r\n") {
        output.read_line(&mut header).ok().filter(|&length| length > 0)?;
    }
    let length = header.trim().strip_prefix("Content-Length: ").unwrap().parse().unwrap();
    let mut body = vec![0; length];
    output.read_exact(&mut body).ok()?;
    Some(serde_json::from_slice(&body).unwrap())
}
