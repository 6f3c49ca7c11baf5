//! The packages and targets of a Cargo workspace, as `cargo metadata` gives them.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::IF_MISSING;
use super::cargo::CargoTarget;
use super::flags::Flags;
use crate::Options;
use crate::error::Result;
use crate::process::{Errand, Invocation};
use crate::unit::rejection;

#[derive(Deserialize)]
pub(crate) struct Workspace {
    workspace_root: PathBuf,
    packages: Vec<Package>,
    #[serde(skip)]
    flags: Flags,
}

#[derive(Deserialize)]
struct Package {
    manifest_path: PathBuf,
    targets: Vec<Target>,
}

#[derive(Deserialize)]
struct Target {
    name: String,
    kind: Vec<String>,
    src_path: PathBuf,
    #[serde(default, rename = "required-features")]
    required_features: Vec<String>,
}

impl Workspace {
    /// The workspace of the nearest manifest at or above `path`, which is canonical.
    pub(crate) fn around(
        path: &Path,
        subject: &Path,
        options: &Options,
    ) -> Result<Option<Workspace>> {
        let Some(folder) = path.ancestors().find(|it| it.join("Cargo.toml").is_file()) else {
            return Ok(None);
        };
        // Without dependencies it resolves nothing, and so writes no `Cargo.lock`.
        let arguments = ["metadata", "--no-deps", "--format-version=1", "--color=never"];
        let command = Invocation::new("cargo", folder).with(arguments);
        let cancelled = options.cancelled.as_deref();
        let run = command.run(Errand { subject, if_missing: IF_MISSING, cancelled })?;
        let refuse = |said: &str| rejection(subject, &command, said, "Mend the package's manifest");
        if !run.is_success {
            return Err(refuse(&run.complaint));
        }
        let workspace = serde_json::from_str(&run.stdout).map_err(|it| refuse(&it.to_string()))?;
        Ok(Some(Workspace { flags: Flags::sort(&options.flags, true, subject)?, ..workspace }))
    }

    /// The target that starts from `file`, or else the one whose modules lie nearest around it.
    pub(crate) fn target_of(&self, file: &Path) -> Option<CargoTarget> {
        let nearness = |target: &Target| {
            let folder = target.src_path.parent()?;
            let is_root = target.src_path == file;
            // The files beside an example or a test are others of their kind.
            let has_modules = target.is_shipped() || target.src_path.ends_with("main.rs");
            (is_root || has_modules && file.starts_with(folder))
                .then(|| (is_root, folder.components().count(), target.is_library()))
        };
        let candidates = self.targets().filter_map(|it| Some((nearness(it.1)?, it)));
        let (_, (package, target)) = candidates.max_by_key(|(nearness, _)| *nearness)?;
        self.cargo_target(package, target)
    }

    /// The libraries and programs whose code lies in `folder`, or else the one target that holds it.
    pub(crate) fn targets_in(&self, folder: &Path) -> Vec<CargoTarget> {
        let inside = self.targets().filter(|(_, target)| {
            target.src_path.starts_with(folder)
                && target.is_shipped()
                && target.required_features.is_empty()
        });
        let found = Vec::from_iter(inside.filter_map(|it| self.cargo_target(it.0, it.1)));
        if found.is_empty() { Vec::from_iter(self.target_of(folder)) } else { found }
    }

    fn targets(&self) -> impl Iterator<Item = (&Package, &Target)> {
        self.packages.iter().flat_map(|package| package.targets.iter().map(move |it| (package, it)))
    }

    fn cargo_target(&self, package: &Package, target: &Target) -> Option<CargoTarget> {
        let selection = match target.kind.first()?.as_str() {
            _ if target.is_library() => "--lib".to_owned(),
            kind @ ("bin" | "example" | "bench" | "test") => format!("--{kind}={}", target.name),
            // A build script or a macro runs in the compiler, not in the product.
            _ => return None,
        };
        let mut flags = self.flags.clone();
        flags.cargo.push(selection);
        flags.cargo.extend(target.required_features.iter().map(|it| format!("--features={it}")));
        Some(CargoTarget {
            workspace: self.workspace_root.clone(),
            package: package.manifest_path.parent()?.to_owned(),
            root_file: target.src_path.clone(),
            crate_name: target.name.replace('-', "_"),
            flags,
        })
    }
}

impl Target {
    fn is_library(&self) -> bool {
        self.kind.iter().any(|kind| kind.ends_with("lib"))
    }

    fn is_shipped(&self) -> bool {
        self.is_library() || self.kind == ["bin"]
    }
}
