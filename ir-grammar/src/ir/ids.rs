//! The indices by which the parts of a function refer to each other.

use crate::define_id;

define_id! {
    /// Parsed blocks have their ids in text order.
    pub struct BlockId;
}

define_id! {
    pub struct GlobalId;
}

define_id! {
    /// Constants are uniqued: within a function, equal ones have one id.
    pub struct ValueId;
}
