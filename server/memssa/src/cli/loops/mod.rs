//! `memssa loops`.

mod page;
mod progress;
mod snippet;
mod tuning;

use std::collections::BTreeSet;
use std::io::Write;
use std::path::{Path, PathBuf};

use memssa_document::Severity;
use memssa_explain::{Compiler, InputFile, LoopsOptions, Report, Trial};
use memssa_toolchain::{is_source, on_all_cores};

use self::progress::Progress;
use self::tuning::{Run, RunArguments};
use super::compile::{self, Compilation, Source, note};
use super::coverage::Coverage;
use super::input::Input;
use super::{Failure, Format, Status, output, terminal};

const LOSS: &str = "the IR would replace it";

#[derive(clap::Args)]
#[command(after_help = "Examples:
  memssa loops brighten.ll
  memssa loops brighten.ll --all --format json

With a compiler:
  memssa loops brighten.c
  memssa loops brighten.c -- -O3 -DNDEBUG
  memssa loops . --function brighten

With a run:
  memssa loops . --profile callgrind.out
  memssa loops . --build make --run './filters 3' --patch gain.diff")]
pub(super) struct Arguments {
    /// C, C++ or Rust files, folders of a project, files of LLVM IR, or `-` for standard input
    #[arg(required = true, value_name = "SOURCE|FOLDER|IR")]
    paths: Vec<PathBuf>,
    /// List every loop and load, also what the loop really updates and what is library code
    #[arg(long)]
    all: bool,
    /// Take only the functions with this symbol, demangled name, or end of a path such as `brighten`
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// How many remedies to try by recompiling
    #[arg(long, value_name = "N", default_value_t = 16)]
    trials: usize,
    /// Write the IR of the one source, to which the JSON's lines refer
    #[arg(long, value_name = "FILE")]
    save_ir: Option<PathBuf>,
    /// The form of the output
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// The compiler's flags, instead of those of a compile_commands.json
    #[arg(last = true)]
    flags: Vec<String>,
    #[command(flatten)]
    run: RunArguments,
}

enum Subject<'a> {
    Ir(&'a Path),
    Source(Source),
}

/// What one subject gave.
struct Survey {
    report: Report,
    compilation: Option<Compilation>,
    /// Of the errors in its IR.
    status: Status,
    /// Why `--function` selects nothing here.
    miss: Option<Failure>,
}

pub(super) fn run(arguments: &Arguments) -> Result<Status, Failure> {
    let run = Run::start(&arguments.run, &arguments.paths)?;
    let (subjects, unplanned) = plan(arguments, &run)?;
    let mut status = unplanned.iter().copied().max().unwrap_or(Status::Success);
    let progress = Progress::new(subjects.len() > 1);
    let mut told = Vec::new();
    let surveys = on_all_cores(
        &subjects,
        |subject| survey(subject, arguments, &run, subjects.len() == 1),
        |done, subject, survey| {
            if let Subject::Source(source) = subject {
                progress.clear();
                tell(source, survey, &mut told);
                progress.show(done, subjects.len(), &source.name());
            }
        },
    );
    progress.clear();
    let (mut surveyed, mut reports, mut misses) = (Vec::new(), Vec::new(), Vec::new());
    let (mut dependencies, mut coverage) = (BTreeSet::new(), Coverage::default());
    let mut failures = unplanned.len();
    for (subject, survey) in subjects.iter().zip(surveys) {
        match survey {
            Ok(survey) => {
                status = status.max(survey.status);
                surveyed.push(subject);
                reports.push(survey.report);
                misses.extend(survey.miss);
                if let Some(compilation) = survey.compilation {
                    failures += usize::from(survey.status != Status::Success);
                    dependencies.extend(compilation.dependencies);
                    coverage.add(compilation.coverage);
                } else {
                    coverage.has_code = true;
                }
            }
            Err(failure) => {
                failures += 1;
                status = status.max(failure.report());
            }
        }
    }
    if misses.len() == reports.len() {
        if let Some(gap) = arguments.function.as_ref().and_then(|it| coverage.gap_named(it)) {
            return Err(Failure::Message(Status::WrongCall, format!("memssa: error: {gap}")));
        }
        return misses.into_iter().next().map_or(Ok(status), Err);
    }
    let mut report = Report::join(reports);
    report.dependencies = dependencies.iter().map(|it| it.display().to_string()).collect();
    if arguments.function.is_none() {
        report.unanalysed = coverage.gaps();
    }
    match failures {
        0 => {}
        1 => report.unanalysed.push("1 input has an error, and was not analysed".to_owned()),
        _ => {
            report.unanalysed.push(format!("{failures} inputs have errors, and were not analysed"))
        }
    }
    run.require_lines(&report.dependencies)?;
    let trials = report.trials(arguments.trials, most_explained(arguments, &run));
    try_remedies(&mut report, &trials, &surveyed, progress);
    run.finish(&arguments.run, &mut report)?;
    match arguments.format {
        Format::Text => {
            page::print(&report, arguments.all, coverage.has_code || arguments.function.is_some())?
        }
        Format::Json => writeln!(terminal::results(), "{}", report.to_json())?,
    }
    if report.has_unoptimised_code() {
        note("memssa", "no load leaves a loop in a function that is `optnone`. Compile with -O2");
    }
    if report.lacks_debug_info() {
        let advice = "the places are lines of IR. For the source's lines and names, compile with \
                      -g, or name the source instead";
        note("memssa", advice);
    }
    Ok(status)
}

/// With a status for each path that has nothing to compile, which is reported.
fn plan<'a>(
    arguments: &'a Arguments,
    run: &Run,
) -> Result<(Vec<Subject<'a>>, Vec<Status>), Failure> {
    if let Some(output) = &arguments.save_ir {
        output::protect(&arguments.paths, output, LOSS)?;
    }
    let (sources, files): (Vec<_>, Vec<_>) =
        arguments.paths.iter().partition(|path| path.is_dir() || is_source(path));
    if sources.is_empty() {
        compile::refuse_flags(&arguments.flags)?;
    }
    let mut subjects = Vec::from_iter(files.into_iter().map(|path| Subject::Ir(path)));
    let mut unplanned = Vec::new();
    for source in Source::plan(&Vec::from_iter(sources.into_iter().cloned()), &arguments.flags) {
        match source {
            Ok(Source(unit, _)) => {
                let flags = run.flags(unit.is_rust());
                subjects.push(Subject::Source(Source(unit, flags)));
            }
            Err(failure) => unplanned.push(failure.report()),
        }
    }
    if arguments.save_ir.is_some() && !matches!(subjects[..], [] | [Subject::Source(_)]) {
        let message = "memssa: error: --save-ir needs exactly one source to compile";
        return Err(Failure::Message(Status::WrongCall, message.to_owned()));
    }
    Ok((subjects, unplanned))
}

fn survey(
    subject: &Subject<'_>,
    arguments: &Arguments,
    run: &Run,
    is_only: bool,
) -> Result<Survey, Failure> {
    let (input, compilation) = match subject {
        Subject::Ir(path) => (Input::read(path)?, None),
        Subject::Source(source) => source.compile().map(|(input, it)| (input, Some(it)))?,
    };
    let document = &input.document;
    if let Some(path) = &arguments.save_ir {
        output::protect(compilation.as_ref().map_or(&[][..], |it| &it.dependencies), path, LOSS)?;
        output::write(path, document.text(0..document.len()).as_bytes())?;
    }
    let function = arguments.function.as_deref();
    let compiler = match subject {
        Subject::Ir(_) => None,
        Subject::Source(source) => Some(source as &dyn Compiler),
    };
    let origin = InputFile {
        file: input.name.clone(),
        command: compilation.as_ref().map(|it| it.command.clone()),
    };
    let (remarks, profile) = (compilation.as_ref().map(|it| &it.remarks), run.profile.as_ref());
    let (has_run, most_explained) = (run.bench.is_some(), most_explained(arguments, run));
    let (report, mut problems) = Report::of(
        document,
        origin,
        LoopsOptions {
            function,
            all: arguments.all,
            compiler,
            remarks,
            profile,
            has_run,
            most_explained,
        },
    );
    // Their places are in IR that the user has not seen, so only errors are worth telling.
    problems.retain(|it| compilation.is_none() || it.severity == Severity::Error);
    let input = Input {
        name: if compilation.is_some() { format!("IR of {}", input.name) } else { input.name },
        ..input
    };
    let status = input.report(&problems);
    let miss = input.require_function(function).err().filter(|_| !report.has_function());
    if is_only {
        // The process ends soon, which frees it faster.
        std::mem::forget(input);
    }
    Ok(Survey { report, compilation, status, miss })
}

/// Says which command ran. Among many files, that is only the first one's.
fn tell(source: &Source, survey: &Result<Survey, Failure>, told: &mut Vec<String>) {
    let Ok(Survey { compilation: Some(compilation), .. }) = survey else { return };
    let command = told.is_empty().then(|| compilation.introduction());
    for text in command.iter().chain(&compilation.notes) {
        if !told.contains(text) {
            note(&source.name(), text);
            told.push(text.clone());
        }
    }
}

/// A page has room for few loops, so the others need no causes and no trials.
fn most_explained(arguments: &Arguments, run: &Run) -> Option<usize> {
    let is_page = matches!(arguments.format, Format::Text) && !arguments.all && run.bench.is_none();
    is_page.then_some(page::MOST_ENTRIES)
}

fn try_remedies(
    report: &mut Report,
    trials: &[Trial],
    subjects: &[&Subject<'_>],
    progress: Progress,
) {
    let show = |done| progress.show(done, trials.len(), "remedies recompiled");
    show(0);
    let verdicts = on_all_cores(
        trials,
        |trial| match subjects[trial.origin()] {
            Subject::Source(source) => Some(report.judge(trial, source)),
            Subject::Ir(_) => None,
        },
        |done, _, _| show(done),
    );
    progress.clear();
    report.accept(verdicts.into_iter().flatten());
}
