//! Files as people save them, and files that are no IR.

use expect_test::expect;

use crate::{memssa, temporary_file};

const SAMPLES: [&str; 3] = [
    include_str!("../../docs/examples/brighten.ll"),
    include_str!("../fixtures/cases/awkward-syntax.ll"),
    include_str!("../fixtures/cases/scope-per-iteration.ll"),
];

fn utf16(text: &str, order: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(order).collect()
}

#[test]
fn a_file_gives_the_same_result_however_it_was_saved() {
    let result = |contents: &[u8]| {
        let run =
            memssa(&["print", &temporary_file("déjà vu (1).ll", contents), "--format=json"], "");
        (run.status, run.stdout, run.stderr)
    };
    for sample in SAMPLES {
        let clean = result(sample.as_bytes());
        assert!(clean.0 == 0 && clean.1.contains("Memory"), "{clean:?}");
        for (way, contents) in [
            ("CRLF", sample.replace('\n', "\r\n").into_bytes()),
            ("byte-order mark", format!("\u{feff}{sample}").into_bytes()),
            ("tabs", sample.replace("  ", "\t").into_bytes()),
            ("trailing spaces", sample.replace('\n', " \n").into_bytes()),
            ("no final newline", sample.trim_end().into()),
            ("Latin-1", [sample.trim_end().as_bytes(), b" ; caf\xE9\n"].concat()),
        ] {
            assert_eq!(result(&contents), clean, "{way}");
        }
    }
}

#[test]
fn what_is_no_ir_is_refused_with_its_cause() {
    let marked = format!("\u{feff}{}", SAMPLES[0]);
    let inputs = [
        utf16(&marked, u16::to_le_bytes),
        utf16(&marked, u16::to_be_bytes),
        utf16(SAMPLES[0], u16::to_le_bytes),
        SAMPLES[0].replace('\n', "\r").into_bytes(),
        Vec::new(),
        "\u{feff}\r\n".into(),
        include_str!("../../docs/examples/brighten.c").into(),
        "\t.file\t\"a.c\"\n\t.text\nf:\n\tretq\n".into(),
        b"\x7FELF\x02\x01\x01\0\0\0\0\0\0\0\0\0\x01\0".into(),
    ];
    let messages = inputs.map(|input| {
        let (printed, checked) = (memssa(&["print", "-"], &input), memssa(&["check", "-"], &input));
        assert_eq!((printed.status, checked.status, printed.stdout.as_str()), (1, 1, ""));
        assert_eq!(printed.stderr, checked.stderr);
        printed.stderr
    });
    expect![[r#"
        <stdin>: error: the file is UTF-16. Save it as UTF-8
        <stdin>: error: the file is UTF-16. Save it as UTF-8
        <stdin>: error: the file is UTF-16. Save it as UTF-8
        <stdin>: error: the lines end in CR alone. Save them with LF or CRLF
        <stdin>: error: the file is empty
        <stdin>: error: the file is empty
        <stdin>: error: no LLVM IR found. To get it from source code, run `clang -S -emit-llvm` or `rustc --emit=llvm-ir`
        <stdin>: error: this is assembly, not LLVM IR. Add `-emit-llvm` for clang, or use `--emit=llvm-ir` for rustc
        <stdin>: error: this is a binary file, and neither LLVM IR nor bitcode
    "#]].assert_eq(&messages.concat());
}

#[test]
fn a_folder_is_a_wrong_call() {
    let run = memssa(&["print", "."], "");
    let message = ".: error: this is a folder. Name a file of LLVM IR in it\n";
    assert_eq!((run.status, run.stderr.as_str()), (2, message));
}

#[test]
fn bitcode_without_llvm_dis_says_what_to_install() {
    let file = temporary_file("bitcode-named-as-text.ll", b"BC\xC0\xDE");
    let message = |chosen| {
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_memssa"));
        command.args(["print", &file]).env("PATH", "").env("MEMSSA_LLVM_DIS", chosen);
        let output = command.output().unwrap();
        assert_eq!(output.status.code(), Some(1));
        String::from_utf8(output.stderr).unwrap()
    };
    assert!(message("").contains("needs `llvm-dis`, which is not on PATH. Install LLVM"));
    assert!(message("./absent").contains("cannot run `./absent` to read bitcode"));
}

#[test]
fn parts_are_printed_in_order_under_their_banners() {
    let function = "define void @f() {\n  call void @g()\n  ret void\n}\n";
    let text = format!(
        "; RUN: split-file %s %t\n;--- a.ll\ndeclare void @g() memory(read)\n{function}\
         ;--- notes.txt\nNo IR.\n;--- b.ll\ndeclare void @g()\n{function}"
    );
    let run = memssa(&["print", "-", "--function", "f"], &text);
    assert_eq!((run.status, run.stderr.as_str()), (0, ""));
    let headings = run.stdout.lines().filter(|line| line.starts_with(';'));
    assert_eq!(
        Vec::from_iter(headings),
        [";--- a.ll", "; MemoryUse(liveOnEntry)", ";--- b.ll", "; 1 = MemoryDef(liveOnEntry)"]
    );
    assert!(memssa(&["print", "-", "--format=json"], &text).stdout.contains(r#""part":"b.ll""#));
}

#[test]
fn an_unknown_instruction_is_a_warning_and_may_write_anything() {
    let text = "define i8 @f(ptr %p) {\n  teleport ptr %p\n  %v = load i8, ptr %p\n  ret i8 %v\n}";
    let run = memssa(&["print", "-"], text);
    assert_eq!(run.status, 0);
    assert!(run.stderr.starts_with("<stdin>:2:3: warning: unknown instruction `teleport`"));
    assert!(run.stdout.contains("; 1 = MemoryDef(liveOnEntry)\n  teleport ptr %p\n; MemoryUse(1)"));
}
