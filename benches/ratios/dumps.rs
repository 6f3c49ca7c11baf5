//! `memssa diff` on the dump of a file, against `memssa print` on that file.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::{RUNS, command_time, median, milliseconds, run};

pub(crate) fn measure(files: &[PathBuf]) {
    println!(
        "\n| File | `memssa print` | `diff DUMP` | Times as long | `diff DUMP MODULE` | Times as long |"
    );
    println!("|---|--:|--:|--:|--:|--:|");
    let [dump, module] =
        ["dump.ll", "module.ll"].map(|it| Path::new(env!("CARGO_TARGET_TMPDIR")).join(it));
    let diff = |files: &[&PathBuf]| {
        run(Command::new(env!("CARGO_BIN_EXE_memssa")).arg("diff").args(files))
    };
    for file in files {
        let mut opt = Command::new("opt-22");
        opt.args(["-S", "-passes=print<memoryssa>", "-o"]).args([&module, file]);
        assert!(opt.stderr(File::create(&dump).unwrap()).status().unwrap().success());

        let times = (0..RUNS)
            .map(|_| (command_time(&["print"], file), diff(&[&dump]), diff(&[&dump, &module])));
        let [print, alone, both] =
            <[_; 3]>::from(times.collect::<(Vec<_>, Vec<_>, Vec<_>)>()).map(median);
        println!(
            "| `{}` | {} | {} | {:.1} | {} | {:.1} |",
            file.file_name().unwrap().display(),
            milliseconds(print),
            milliseconds(alone),
            alone.div_duration_f64(print),
            milliseconds(both),
            both.div_duration_f64(print),
        );
    }
}
