//! `memssa reduce`. The access wears a mark while `llvm-reduce` works, and this command is its test too.

use std::io::Write;
use std::path::{Path, PathBuf};

use memssa_document::Document;
use memssa_explain::{answer_signature, subject_on};
use memssa_toolchain::{clean_up_on_signals, reduce};

use super::input::{Analyses, Input};
use super::place::{IrPlace, refusal};
use super::{Failure, Status, compile, output, terminal};

/// An attachment of a kind that means nothing to LLVM.
const MARK: &str = ", !memssa.reduce ";

#[derive(clap::Args)]
#[command(after_help = "Examples, with llvm-reduce:
  memssa reduce deflate.ll:1200 -o small.ll")]
pub(super) struct Arguments {
    /// The line of an access in IR. `@f:%v` may stand for the line
    #[arg(value_name = "FILE:LINE", allow_hyphen_values = true)]
    place: String,
    /// Write the module to this file. The access is marked with `; HERE`
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    #[command(flatten)]
    analyses: Analyses,
    /// Only say by the status whether the marked access of FILE has this answer
    #[arg(long, hide = true)]
    test: Option<String>,
}

pub(super) fn run(arguments: &Arguments) -> Result<Status, Failure> {
    if let Some(wanted) = &arguments.test {
        let input = Input::read(Path::new(&arguments.place))?.with(arguments.analyses);
        let found = marked_line(&input.document).and_then(|it| signature(&input.document, it));
        return Ok(if found.as_ref() == Some(wanted) {
            Status::Success
        } else {
            Status::ErrorsInInput
        });
    }
    let place = IrPlace::parse(&arguments.place)?;
    let input = Input::read(place.path())?.with(arguments.analyses);
    let (document, line) = (&input.document, place.line(&input)?);
    let out = output::file(&arguments.output);
    if let Some(out) = out {
        output::protect(&[place.path()], out, "the reduced module would replace it")?;
    }
    if input.report(&document.function_diagnostics(line)) != Status::Success {
        return Ok(Status::ErrorsInInput);
    }
    let asked = format!("{}:{}", input.name, line + 1);
    let (function, access) = subject_on(document, line).map_err(|it| refusal(&asked, it))?;
    let subject = function.ssa()[access].instruction().zip(signature(document, line));
    let (instruction, wanted) = subject
        .ok_or_else(|| refusal(&asked, "name a load, a store or a call that can be reached"))?;
    let mut text = document.text(0..document.len()).into_owned();
    let end = function.locate(function.ir().source.values[instruction].span).end;
    text.insert_str(end, &format!("{MARK}!{{}}"));

    let (llvm, options) = (function.ir().llvm, arguments.analyses.as_flags(function.ir().llvm));
    let test = [&["reduce".to_owned(), format!("--test={wanted}")], &options[..]].concat();
    compile::note(&asked, &format!("reducing, while {llvm} answers `{wanted}`"));
    clean_up_on_signals();
    let reduced =
        reduce(Path::new(&input.name), &text, llvm as u32, std::env::current_exe()?, &test)?;
    let report = format!(
        "; With {}, the access marked HERE is: {wanted}\n{}",
        options.join(" "),
        unmarked(&reduced)
    );
    match out {
        Some(out) => output::write(out, report.as_bytes())?,
        None => terminal::results().write_all(report.as_bytes())?,
    }
    Ok(Status::Success)
}

fn marked_line(document: &Document) -> Option<usize> {
    document.text(0..document.len()).find(MARK).map(|it| document.line_number(it))
}

fn signature(document: &Document, line: usize) -> Option<String> {
    let (function, access) = subject_on(document, line).ok()?;
    answer_signature(&function.thorough(), access)
}

/// With a comment in place of the mark, and without the node that only the mark had.
fn unmarked(module: &str) -> String {
    let Some((above, rest)) = module.split_once(MARK) else { return module.to_owned() };
    let (node, rest) = rest.split_at(rest.find([',', '\n']).unwrap_or(rest.len()));
    let text = format!("{above}{}", rest.replacen('\n', " ; HERE\n", 1));
    let without = text.replace(&format!("\n{node} = !{{}}\n"), "\n");
    let is_used = without.split([' ', ',', '\n', '{', '}']).any(|word| word == node);
    format!("{}\n", if is_used { text.trim() } else { without.trim() })
}
