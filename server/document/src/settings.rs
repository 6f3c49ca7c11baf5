//! What the user can choose.

use ir_grammar::Llvm;
use memssa_analysis::mssa::CHECK_LIMIT;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Settings {
    /// LLVM's `-memssa-check-limit`: how many writes its walker looks past.
    pub check_limit: u32,
    /// Whether LLVM's answers are those with `globals-aa`, as in its `-O2` pipeline.
    pub globals_aa: bool,
    /// Whose rules apply. With `None`, each module's producer decides.
    pub llvm: Option<Llvm>,
    pub hints: HintSettings,
    /// The codes of the diagnostics that an editor should not show.
    pub hidden_diagnostics: Vec<String>,
}

/// Which accesses have a hint.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HintSettings {
    pub uses: bool,
    pub defs: bool,
    pub phis: bool,
    /// Whether a Def is followed by its clobber, as in `2 = MemoryDef(1)->liveOnEntry`.
    pub def_clobbers: bool,
}

impl Default for Settings {
    fn default() -> Settings {
        let hints = HintSettings { uses: true, defs: true, phis: true, def_clobbers: false };
        Settings {
            check_limit: CHECK_LIMIT,
            globals_aa: false,
            llvm: None,
            hints,
            hidden_diagnostics: Vec::new(),
        }
    }
}
