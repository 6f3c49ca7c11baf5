//! The language server: a thin adapter from LSP to `memssa-ide`, on tower-lsp and tokio.
//!
//! `connection` carries messages to the `handlers`, which work on the documents that `server` holds.
//! To add a method, give it a file in `handlers` and a line in `handlers/methods.rs`.
//!
//! It may not know where it runs, since that may be a browser. Whoever calls [`serve`] carries the
//! messages, and its [`Host`] has the files, the threads and the clock. So nothing here names
//! `std::fs`, `std::thread`, `Instant`, `tokio::time` or `memssa-toolchain`.

mod connection;
mod handlers;
mod host;
mod server;

pub use tower_lsp::lsp_types::Url;

pub use self::connection::{Inbox, Message, serve};
pub use self::host::{Host, Task};
pub use self::server::MOST_JOBS;
