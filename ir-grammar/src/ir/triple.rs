//! The target triple, as far as it changes answers.

use smol_str::SmolStr;

/// The default is the empty triple: the host is never assumed.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Triple(pub(crate) SmolStr);

impl Triple {
    pub(crate) fn architecture(&self) -> &str {
        self.0.split('-').next().unwrap_or_default()
    }

    /// Whether the vendor, system or environment starts with `word`.
    pub fn has(&self, word: &str) -> bool {
        self.0.split('-').skip(1).any(|part| part.starts_with(word))
    }

    pub fn is_darwin(&self) -> bool {
        ["darwin", "macos", "ios", "tvos", "watchos", "xros"].iter().any(|system| self.has(system))
    }

    pub fn is_amdgpu(&self) -> bool {
        matches!(self.architecture(), "amdgcn" | "r600")
    }

    pub fn is_nvptx(&self) -> bool {
        matches!(self.architecture(), "nvptx" | "nvptx64")
    }

    /// The size of C's `int`, in bytes.
    pub fn int_size(&self) -> u64 {
        if matches!(self.architecture(), "avr" | "msp430") { 2 } else { 4 }
    }

    /// The sizes and alignments that LLVM infers for a module without a data layout.
    pub(crate) fn data_layout(&self) -> &'static str {
        let is_windows = self.has("windows") || self.has("win32") || self.has("mingw");
        match self.architecture() {
            "x86_64" | "amd64" | "x86_64h" if self.has("gnux32") => {
                "p:32:32-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128"
            }
            "x86_64" | "amd64" | "x86_64h" => {
                "p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128"
            }
            "i386" | "i486" | "i586" | "i686" if is_windows && !self.has("gnu") => {
                "p:32:32-p270:32:32-p271:32:32-i64:64-i128:128-f80:128-a:0:32"
            }
            "i386" | "i486" | "i586" | "i686" if is_windows => {
                "p:32:32-p270:32:32-p271:32:32-i64:64-i128:128-f80:32-a:0:32"
            }
            "i386" | "i486" | "i586" | "i686" if self.is_darwin() => {
                "p:32:32-p270:32:32-p271:32:32-i128:128-f64:32:64-f80:128"
            }
            "i386" | "i486" | "i586" | "i686" => {
                "p:32:32-p270:32:32-p271:32:32-i128:128-f64:32:64-f80:32"
            }
            "arm64_32" | "aarch64_32" => "p:32:32-i64:64-i128:128",
            "aarch64" | "aarch64_be" | "arm64" | "arm64e" | "arm64ec" => {
                "p270:32:32-p271:32:32-i64:64-i128:128"
            }
            "riscv64" | "loongarch64" | "powerpc64" | "powerpc64le" | "ppc64" | "ppc64le"
            | "mips64" | "mips64el" | "sparcv9" | "sparc64" | "wasm64" | "bpf" | "bpfel"
            | "bpfeb" => "i64:64-i128:128",
            "riscv32" | "loongarch32" | "powerpc" | "ppc" | "mips" | "mipsel" | "hexagon" => {
                "p:32:32-i64:64"
            }
            "wasm32" => "p:32:32-p10:8:8-p20:8:8-i64:64-i128:128",
            "sparc" => "p:32:32-i64:64-i128:128-f128:64",
            "s390x" | "systemz" => "i64:64-f128:64-v128:64-a:8:16",
            "nvptx64" => "p6:32:32-i64:64-i128:128-i256:256-v16:16-v32:32",
            "nvptx" => "p:32:32-p6:32:32-p7:32:32-i64:64-i128:128-i256:256-v16:16-v32:32",
            "amdgcn" => {
                "p2:32:32-p3:32:32-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-\
                 p9:192:256:256:32-i64:64-v96:128-A5-G1"
            }
            "r600" => "p:32:32-i64:64-v96:128-A5-G1",
            "spirv" | "spirv64" | "spir64" => "i64:64-v96:128-G1",
            "spirv32" | "spir" => "p:32:32-i64:64-v96:128-G1",
            "avr" => "P1-p:16:8-i8:8-i16:8-i32:8-i64:8-f32:8-f64:8-a:8",
            "msp430" => "p:16:16-i32:16-i64:16-f32:16-f64:16-a:8",
            arm if arm.starts_with("arm") || arm.starts_with("thumb") => {
                if self.is_darwin() && !arm.ends_with("v7k") {
                    "p:32:32-f64:32:64-v64:32:64-v128:32:128-a:0:32"
                } else {
                    "p:32:32-i64:64-v128:64:128-a:0:32"
                }
            }
            _ => "",
        }
    }
}
