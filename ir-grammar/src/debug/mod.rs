//! Debug metadata beyond a source line: variables, their types, and where their values are.

mod fields;
mod record;

pub use self::fields::{DebugFields, DebugFlags, DebugTag};
pub use self::record::{DebugLocation, DebugOperand, DebugRecord};
