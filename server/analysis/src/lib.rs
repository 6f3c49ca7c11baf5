//! MemorySSA and alias analysis: IR in, facts out.
