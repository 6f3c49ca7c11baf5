//! What the user can choose.

use memssa_analysis::mssa::CHECK_LIMIT;

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Settings {
    /// LLVM's `-memssa-check-limit`: how many writes its walker looks past.
    pub check_limit: u32,
}

impl Default for Settings {
    fn default() -> Settings {
        Settings { check_limit: CHECK_LIMIT }
    }
}
