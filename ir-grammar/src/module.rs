//! The one interface through which a function reads the rest of its module.

use std::sync::Arc;

use crate::{Item, Name};

/// A parsed function depends on nothing but its text and the answers that it got here, so an
/// implementation that records them knows when to parse again.
pub trait Module {
    fn item(&self, name: &Name) -> Option<Arc<Item>>;
}
