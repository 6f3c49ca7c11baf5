//! One target of a Cargo package, in its release profile.
//!
//! Each workspace has a folder in the user's cache, so that its dependencies are built once. That
//! holds Cargo's own output, and the [`ProjectCopy`] in which Cargo finds the workspace. Cargo still
//! starts in the user's folder, for the configuration and the toolchain that apply there.

use std::fs::{self, File};
use std::hash::BuildHasher;
use std::path::{Path, PathBuf};
use std::{env, io};

use cargo_config2::Config;
use cargo_metadata::diagnostic::DiagnosticLevel;
use cargo_metadata::{Artifact, Message};
use rustc_hash::FxBuildHasher;

use super::IF_MISSING;
use super::copy::ProjectCopy;
use super::flags::{self, Flags};
use super::inventory::Inventory;
use super::remarks;
use crate::depfile;
use crate::error::{Error, Result};
use crate::job::{Compiled, Job};
use crate::process::{Invocation, LARGEST_RESULT, RunPurpose};

/// Above a `package` in `target`, Cargo looks for no workspace.
const COPY: &str = "target/package";
const ADVICE: &str = "Make `cargo build --release` pass. Features may follow `--`";

#[derive(Debug)]
pub(crate) struct CargoTarget {
    pub(super) workspace: PathBuf,
    /// The repository around the workspace, if a build script may look at it.
    pub(super) repository: Option<PathBuf>,
    pub(super) package: PathBuf,
    pub(super) root_file: PathBuf,
    pub(super) crate_name: String,
    pub(super) flags: Flags,
}

impl CargoTarget {
    pub(crate) fn root_file(&self) -> &Path {
        &self.root_file
    }

    pub(crate) fn compile(&self, job: &Job<'_>) -> Result<Compiled> {
        let io = Error::io(job.subject);
        let cache = self.cache().map_err(&io)?;
        let turn = File::create(cache.join("lock")).map_err(&io)?;
        turn.lock().map_err(&io)?;
        let target = cache.join("target");
        let copy = self.copy(&cache.join(COPY), job).map_err(&io)?;
        // Cargo keeps the files of each set of arguments apart, so these must not vary.
        let output = cache.join("module.ll");
        let remarks = cache.join("remarks");
        _ = fs::remove_file(&output);
        _ = fs::remove_dir_all(&remarks);

        // Cargo itself says what is wrong with its configuration.
        let config = Config::load_with_cwd(&self.package).ok();
        let rustflags = config.as_ref().map_or(Vec::new(), |it| self.rustflags(it));
        let tried = Flags::sort(job.flags, true, job.subject)?;
        let cargo = self.cargo(&rustflags).with(&tried.cargo);
        let with_rustc_flags = |cargo: Invocation| {
            let cargo = cargo.with(["--"]).with(&self.flags.rustc).with(&tried.rustc);
            flags::for_ir(cargo, &self.bootstrap(config.as_ref()))
        };
        let shown = with_rustc_flags(cargo.clone()).with(["--emit=llvm-ir"]);
        let manifest = copy.image(&self.package).join("Cargo.toml");
        let mut cargo = cargo
            .with(["--color=never", "--quiet", "--message-format=json-diagnostic-short"])
            .with([Path::new("--manifest-path"), &manifest, Path::new("--target-dir"), &target]);
        let workspace = copy.image(&self.workspace);
        // The user's configuration may name other folders for these.
        for (name, folder) in
            [("CARGO_BUILD_BUILD_DIR", &target), ("CARGO_BUILD_DEP_INFO_BASEDIR", &workspace)]
        {
            cargo.environment.push((name, folder.to_string_lossy().into_owned()));
        }
        let cargo = with_rustc_flags(cargo)
            .with([format!("--emit=llvm-ir={}", output.display())])
            .with(flags::for_messages(job, &remarks));

        let mut run =
            cargo.run(RunPurpose { stdout_limit: LARGEST_RESULT, ..job.purpose(IF_MISSING) })?;
        let (artifact, errors) = read_messages(&run.stdout);
        if !run.status.success() {
            run.complaint = copy.restore_message(&(errors + &run.complaint));
            return Err(job.failure(&shown, &run, ADVICE));
        }
        // Cargo's rule has the files of all packages that are not downloaded.
        let product = artifact.as_ref().and_then(|it| it.filenames.first());
        let rule = product.map(|it| it.with_extension("d")).unwrap_or_default();
        let files = depfile::read(rule.as_std_path(), &workspace);
        let files = files.iter().filter_map(|file| copy.original(file)).filter(|it| it.is_file());
        let mut compiled = job.finish(&shown, &output, run, files.collect())?;
        compiled.ir = copy.restore_ir(&compiled.ir);
        compiled.remarks += &remarks::read(&remarks);

        let words = [&self.flags.rustc[..], &tried.rustc, &rustflags].concat();
        let level =
            flags::optimisation(&words).or(artifact.as_ref().map(|it| &*it.profile.opt_level));
        if level == Some("0") {
            let note = "its profile or RUSTFLAGS builds it unoptimised, so no load leaves a loop. \
                        Set `opt-level = 3` there";
            compiled.notes.push(note.to_owned());
        }
        Ok(compiled)
    }

    /// With the user's paths in place of the copy's.
    pub(crate) fn restore(&self, ir: &str) -> io::Result<String> {
        Ok(ProjectCopy::at(&self.cache()?.join(COPY), &self.workspace)?.restore_ir(ir))
    }

    /// With link-time optimisation, a crate's IR is not yet optimised or holds all its dependencies.
    fn cargo(&self, rustflags: &[String]) -> Invocation {
        let profile = flags::value(&self.flags.cargo, "--profile");
        let mut cargo = Invocation::new("cargo", &self.package)
            .with(["rustc"])
            .with(profile.is_none().then_some("--release"))
            .with(&self.flags.cargo)
            .with([format!("--config=profile.{}.lto=false", profile.unwrap_or("release"))]);
        // These come after our own flags, and would win.
        let kept = Vec::from_iter(rustflags.iter().filter(|it| !flags::spoils_ir(it)).cloned());
        if kept != rustflags {
            cargo.environment.push(("CARGO_ENCODED_RUSTFLAGS", kept.join("\x1f")));
        }
        cargo
    }

    /// From the environment or the configuration, as Cargo finds them.
    fn rustflags(&self, config: &Config) -> Vec<String> {
        let targets = config.build_target_for_config(flags::value(&self.flags.cargo, "--target"));
        let found = targets.ok().and_then(|targets| config.rustflags(targets.first()?).ok()?);
        flags::join_values(&found.unwrap_or_default().flags)
    }

    /// The crates that may use unstable flags: this one, and those that the user allows.
    fn bootstrap(&self, config: Option<&Config>) -> String {
        let configured =
            config.and_then(|it| it.env.get(flags::BOOTSTRAP)).map(|it| it.value.clone());
        let allowed = env::var_os(flags::BOOTSTRAP).or(configured).unwrap_or_default();
        match &*allowed.to_string_lossy() {
            "1" => "1".to_owned(),
            "" | "0" | "-1" => self.crate_name.clone(),
            crates => format!("{crates},{}", self.crate_name),
        }
    }

    fn cache(&self) -> io::Result<PathBuf> {
        let caches =
            dirs::cache_dir().ok_or_else(|| io::Error::other("there is no home folder"))?;
        let name = format!("{:016x}", FxBuildHasher.hash_one(&self.workspace));
        let folder = caches.join("memssa").join("cargo").join(name);
        fs::create_dir_all(&folder)?;
        // The tag keeps it out of backups, and out of its own copy if it lies in the project.
        fs::write(
            folder.with_file_name("CACHEDIR.TAG"),
            "Signature: 8a477f597d28d172789f06886806bc55\n",
        )?;
        dunce::canonicalize(&folder)
    }

    fn copy(&self, root: &Path, job: &Job<'_>) -> io::Result<ProjectCopy> {
        let inventory_of = |project: &Path| {
            Inventory::of(project, &[self.root_file.clone(), self.package.clone(), project.into()])
        };
        // Most build scripts can do without a repository that is too large.
        let whole = self.repository.as_deref().and_then(|it| inventory_of(it).ok());
        let inventory = whole.map_or_else(|| inventory_of(&self.workspace), Ok)?;
        // Cargo builds only what has changed, and we need the IR each time.
        let contents = fs::read(&self.root_file)?;
        let edits = [&[(self.root_file.clone(), &contents[..])], &job.files[..]].concat();
        ProjectCopy::update(root, &inventory, &edits)
    }
}

/// What was built last, and the compiler's errors.
fn read_messages(json: &str) -> (Option<Artifact>, String) {
    let (mut last, mut errors) = (None, String::new());
    for message in Message::parse_stream(json.as_bytes()).flatten() {
        match message {
            Message::CompilerArtifact(artifact) => last = Some(artifact),
            Message::CompilerMessage(it)
                if matches!(it.message.level, DiagnosticLevel::Error | DiagnosticLevel::Ice) =>
            {
                errors.extend(it.message.rendered);
            }
            _ => {}
        }
    }
    (last, errors)
}
