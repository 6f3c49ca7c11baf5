//! `print` as WebAssembly in Node, against the binary. WebAssembly has one thread, so the binary gets one.

use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Duration;

use crate::{RUNS, median, milliseconds, run};

pub(crate) fn measure(files: &[PathBuf]) {
    let wasm = node(Command::new("node").arg("server/web/build.mjs"));
    println!("\n| File | Native, one thread | WebAssembly | Times as long |");
    println!("|---|--:|--:|--:|");
    for file in files {
        let times = (0..RUNS).map(|_| {
            let mut native = Command::new(env!("CARGO_BIN_EXE_memssa"));
            let native = run(native.env("RAYON_NUM_THREADS", "1").arg("print").arg(file));
            let seconds =
                node(Command::new("node").args(["benches/ratios/web.mjs", &wasm]).arg(file));
            (native, Duration::from_secs_f64(seconds.parse().unwrap()))
        });
        let [native, web] = <[_; 2]>::from(times.unzip()).map(median);
        println!(
            "| `{}` | {} | {} | {:.1} |",
            file.file_name().unwrap().display(),
            milliseconds(native),
            milliseconds(web),
            web.div_duration_f64(native),
        );
    }
}

fn node(command: &mut Command) -> String {
    let output = command.stderr(Stdio::inherit()).output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", output.status);
    String::from_utf8(output.stdout).unwrap().trim().to_owned()
}
