//! Reports on scraps of IR.
