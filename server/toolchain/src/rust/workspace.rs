//! The packages and targets of a Cargo workspace, as `cargo metadata` gives them.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use cargo_metadata::{Metadata, MetadataCommand, Package, Target};

use super::IF_MISSING;
use super::cargo::CargoTarget;
use super::flags::Flags;
use crate::Options;
use crate::error::Result;
use crate::job::failure;
use crate::paths::{mentions, repository_of};
use crate::process::{Invocation, LARGEST_RESULT, LONGEST_COMPLAINT, RunPurpose};

pub(crate) struct Workspace {
    metadata: Metadata,
    flags: Flags,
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
        let run = command.run(RunPurpose {
            subject,
            if_missing: IF_MISSING,
            stdout_limit: LARGEST_RESULT,
            stderr_limit: LONGEST_COMPLAINT,
        })?;
        let metadata = MetadataCommand::parse(&run.stdout)
            .map_err(|_| failure(subject, &command, &run, "Mend the package's manifest"))?;
        Ok(Some(Workspace { metadata, flags: Flags::sort(&options.flags, true, subject)? }))
    }

    /// The targets that may hold `file`, the likeliest first: the one that starts from it, those
    /// whose modules lie nearest around it, and those that name it.
    pub(crate) fn targets_near(&self, file: &Path) -> Vec<CargoTarget> {
        let nearness = |target: &Target| {
            let root = root_file(target);
            let folder = root.parent()?;
            let depth = if file.starts_with(folder) { folder.iter().count() } else { 0 };
            (depth > 0 || mentions(&root, file))
                .then(|| (root == file, depth, is_library(target), is_shipped(target)))
        };
        let mut near = Vec::from_iter(self.targets().filter_map(|it| Some((nearness(it.1)?, it))));
        near.sort_by_key(|(nearness, _)| Reverse(*nearness));
        near.iter().filter_map(|(_, it)| self.cargo_target(it.0, it.1)).collect()
    }

    /// The libraries and programs whose code lies in `folder`, or else those around it.
    pub(crate) fn targets_in(&self, folder: &Path) -> Vec<CargoTarget> {
        let shipped = |is_wanted: &dyn Fn(&Path) -> bool| {
            let found = self.targets().filter(|(package, target)| {
                let defaults = package.features.get("default").map_or(&[][..], Vec::as_slice);
                let is_default = target.required_features.iter().all(|it| defaults.contains(it));
                is_shipped(target) && is_default && is_wanted(target.src_path.as_std_path())
            });
            Vec::from_iter(found.filter_map(|it| self.cargo_target(it.0, it.1)))
        };
        let inside = shipped(&|root| root.starts_with(folder));
        if !inside.is_empty() {
            return inside;
        }
        shipped(&|root| root.parent().is_some_and(|it| folder.starts_with(it)))
    }

    fn targets(&self) -> impl Iterator<Item = (&Package, &Target)> {
        let packages = self.metadata.packages.iter();
        packages.flat_map(|package| package.targets.iter().map(move |it| (package, it)))
    }

    fn cargo_target(&self, package: &Package, target: &Target) -> Option<CargoTarget> {
        let selection = match &*target.kind.first()?.to_string() {
            _ if is_library(target) || target.is_proc_macro() => "--lib".to_owned(),
            kind @ ("bin" | "example" | "bench" | "test") => format!("--{kind}={}", target.name),
            // Cargo cannot be asked for a build script alone.
            _ => return None,
        };
        let mut flags = self.flags.clone();
        flags.cargo.push(selection);
        flags.cargo.extend(target.required_features.iter().map(|it| format!("--features={it}")));
        let workspace = self.metadata.workspace_root.as_std_path();
        let has_script = self.targets().any(|(_, target)| target.is_custom_build());
        Some(CargoTarget {
            workspace: workspace.to_owned(),
            repository: repository_of(workspace).filter(|_| has_script).map(Path::to_owned),
            package: package.manifest_path.parent()?.into(),
            root_file: root_file(target),
            crate_name: target.name.replace('-', "_"),
            flags,
        })
    }
}

fn root_file(target: &Target) -> PathBuf {
    dunce::canonicalize(&target.src_path).unwrap_or_else(|_| target.src_path.clone().into())
}

fn is_library(target: &Target) -> bool {
    target.kind.iter().any(|kind| kind.to_string().ends_with("lib"))
}

fn is_shipped(target: &Target) -> bool {
    is_library(target) || target.is_bin()
}
