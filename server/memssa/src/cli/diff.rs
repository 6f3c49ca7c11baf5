//! `memssa diff`.

use std::io::Write;
use std::path::{Path, PathBuf};

use memssa_document::Document;
use memssa_pipeline::{Diff, DiffInput, DumpOrigin, diff_dump, diff_modules, is_dump, stages};
use memssa_toolchain::Opt;

use super::input::{Analyses, Input};
use super::{Failure, Format, Status, output, terminal};

#[derive(clap::Args)]
#[command(after_help = "The status is 0 if nothing differs, 1 if something does, and 2 on trouble.

Examples:
  opt -S -passes=gvn brighten.ll | memssa diff brighten.ll -

With what `print<memoryssa>` wrote:
  memssa diff dump.ll
  memssa diff dump.ll out.ll

With `opt`:
  memssa diff brighten.ll --passes 'loop-mssa(licm),dse'")]
pub(super) struct Arguments {
    /// What one of LLVM's MemorySSA printers wrote, or a module; `-` for standard input
    file: PathBuf,
    /// After a dump, the module that the same run of `opt` wrote. After a module, another to compare it with
    #[arg(conflicts_with = "passes")]
    other: Option<PathBuf>,
    /// Run these passes on the module, and check the MemorySSA that each leaves
    #[arg(long, value_name = "PIPELINE")]
    passes: Option<String>,
    /// The `opt` to run, such as your own build
    #[arg(long, value_name = "PATH", requires = "passes")]
    opt: Option<PathBuf>,
    /// Save the dump that the differences are in
    #[arg(long, value_name = "FILE", requires = "passes")]
    keep_dump: Option<PathBuf>,
    #[command(flatten)]
    analyses: Analyses,
    /// The form of the output
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

/// As for diff(1), status 1 means only that something differs.
pub(super) fn run(arguments: &Arguments) -> Result<Status, Failure> {
    let diff = compare(arguments).map_err(|failure| match failure {
        Failure::Message(_, message) => Failure::Message(Status::WrongCall, message),
        output => output,
    })?;
    let text = match arguments.format {
        Format::Text => diff.to_text(),
        Format::Json => diff.to_json(),
    };
    let written = terminal::results().write_all(text.as_bytes());
    let output_status =
        written.map_or_else(|error| Failure::from(error).report(), |()| Status::Success);
    let caveat = diff.caveat().map(|it| format!("memssa: note: {it}"));
    for message in diff.troubles.iter().chain(&caveat) {
        _ = writeln!(terminal::messages(), "{message}");
    }
    Ok(output_status.max(match (diff.troubles.is_empty(), diff.is_empty()) {
        (false, _) => Status::WrongCall,
        (true, false) => Status::ErrorsInInput,
        (true, true) => Status::Success,
    }))
}

fn named(input: &Input) -> DiffInput<'_> {
    DiffInput { name: &input.name, document: &input.document }
}

fn compare(arguments: &Arguments) -> Result<Diff, Failure> {
    let read = |path: &Path| Ok::<_, Failure>(Input::read(path)?.with(arguments.analyses));
    let (first, second) =
        rayon::join(|| read(&arguments.file), || arguments.other.as_deref().map(read).transpose());
    let (first, second) = (first?, second?);
    if let Some(passes) = &arguments.passes {
        return after_each_pass(&first, passes, arguments);
    }
    let refuse = |cause: &str| {
        Err(Failure::Message(Status::WrongCall, format!("{}: error: {cause}", first.name)))
    };
    let diff = match (is_dump(&first.document), &second) {
        (true, Some(second)) if is_printed(&second.document) => {
            return refuse(
                "both files are dumps. Check each against the module that its run of `opt` wrote, or \
                 compare those modules",
            );
        }
        (true, module) => diff_dump(named(&first), module.as_ref().map(named), DumpOrigin::Unknown),
        (false, Some(dump)) if is_printed(&dump.document) => {
            diff_dump(named(dump), Some(named(&first)), DumpOrigin::Unknown)
        }
        (false, Some(second)) => diff_modules(named(&first), named(second)),
        (false, None) => diff_dump(named(&first), None, DumpOrigin::Unknown),
    };
    if second.is_none() && diff.compared == 0 && diff.troubles.is_empty() {
        return refuse(
            "this has no annotations of `print<memoryssa>`. Name a dump, a second module, or \
             `--passes`",
        );
    }
    // The process ends next, which frees them faster.
    std::mem::forget((first, second));
    Ok(diff)
}

/// Whether it holds dumps and no module.
fn is_printed(document: &Document) -> bool {
    is_dump(document) && document.definitions_in(0..document.len()).all(|it| it.is_printed())
}

/// Goes on past a pass that leaves only notes, since an error may follow.
fn after_each_pass(input: &Input, passes: &str, arguments: &Arguments) -> Result<Diff, Failure> {
    if let Some(path) = &arguments.keep_dump {
        output::protect(&[&arguments.file], path, "the dump would replace it")?;
    }
    let opt =
        Opt::find(arguments.opt.clone(), input.document.settings().llvm.unwrap_or_default() as u32);
    let (text, subject) = (input.document.text(0..input.document.len()), Path::new(&input.name));
    let spelled = opt.run(subject, "", passes, &["-disable-output", "-print-pipeline-passes"])?;
    let name = arguments.keep_dump.as_deref().map_or("<dump>".to_owned(), terminal::shown);
    let mut shown = (Diff::default(), String::new());
    for stage in stages(&spelled.module) {
        let run = opt.run(subject, &text, &stage.pipeline, &[])?;
        let dump = Document::new(run.log.clone());
        let mut module = Document::new(run.module);
        module.set_settings(input.document.settings().clone());
        let mut diff = diff_dump(
            DiffInput { name: &name, document: &dump },
            Some(DiffInput { name: "<opt's output>", document: &module }),
            DumpOrigin::Stage { has_globals_aa: stage.has_globals_aa },
        );
        let is_last = diff.has_errors() || !diff.troubles.is_empty();
        if is_last || shown.0.is_empty() {
            let own = Some(stage.pass.clone()).filter(|_| !diff.is_empty());
            (diff.first_pass, diff.pass) = (shown.0.first_pass.or(own), Some(stage.pass));
            shown = (diff, run.log);
        }
        if is_last {
            break;
        }
    }
    if let Some(path) = &arguments.keep_dump {
        output::write(path, shown.1.as_bytes())?;
    }
    Ok(shown.0)
}
