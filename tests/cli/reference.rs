//! The manual's page of commands and settings, made from their definitions. `UPDATE_EXPECT=1`
//! rewrites it.

use serde_json::Value;

use crate::help::subcommands;
use crate::memssa;

const INTRODUCTION: &str =
    "<!-- Generated. Rewrite it with `UPDATE_EXPECT=1 cargo test --test cli reference`. -->

# Commands and settings

`memssa COMMAND --help` adds examples. The [reference](reference.md) has the exit statuses and the environment.
";

#[derive(PartialEq)]
struct Argument {
    spelling: String,
    meaning: String,
}

impl Argument {
    /// From a line such as `  -o, --output <OUT>  Write to this file`.
    fn parse(line: &str) -> Option<Argument> {
        let (spelling, meaning) = line.trim().split_once("  ")?;
        Some(Argument { spelling: spelling.to_owned(), meaning: meaning.trim().to_owned() })
    }

    fn name(&self) -> &str {
        self.spelling.split([' ', ',']).next().unwrap()
    }

    fn item(&self) -> String {
        format!("- `{}`: {}\n", self.spelling, self.meaning)
    }
}

struct Command {
    name: String,
    purpose: String,
    usage: String,
    arguments: Vec<Argument>,
}

impl Command {
    fn read(name: String) -> Command {
        let help = memssa(&[&name, "-h"], "").stdout;
        let mut lines = help.lines().take_while(|line| !line.starts_with("Examples"));
        let purpose = lines.next().unwrap().to_owned();
        // The program's own name differs between platforms.
        let usage = lines.find_map(|line| line.strip_prefix("Usage: ")?.split_once(' ')).unwrap().1;
        let arguments = lines
            .filter(|line| line.starts_with(' '))
            .map(|line| Argument::parse(line).unwrap_or_else(|| panic!("{name}: no help: {line}")))
            .filter(|argument| argument.name() != "-h")
            .collect();
        Command { name, purpose, usage: usage.to_owned(), arguments }
    }
}

/// An argument that several commands define alike is described once, after them all.
fn commands() -> String {
    let commands: Vec<_> = subcommands().into_iter().map(Command::read).collect();
    let is_shared = |argument: &&Argument| {
        commands.iter().filter(|it| it.arguments.contains(argument)).count() > 1
    };
    let (mut page, mut all_shared) = (String::new(), Vec::new());
    for Command { name, purpose, usage, arguments } in &commands {
        page += &format!("\n## {name}\n\n{purpose}.\n\n    memssa {usage}\n\n");
        let (shared, own): (Vec<_>, Vec<_>) = arguments.iter().partition(is_shared);
        page.extend(own.into_iter().map(Argument::item));
        let flags = shared.iter().map(|it| it.name()).filter(|name| name.starts_with('-'));
        let flags: Vec<_> = flags.map(|name| format!("`{name}`")).collect();
        if !flags.is_empty() {
            page += &format!("- [Shared](#shared-arguments): {}\n", flags.join(", "));
        }
        for argument in shared {
            if !all_shared.contains(&argument) {
                all_shared.push(argument);
            }
        }
    }
    page += "\n## Shared arguments\n\n";
    page.extend(all_shared.into_iter().map(Argument::item));
    page
}

fn settings() -> String {
    let manifest: Value =
        serde_json::from_str(include_str!("../../editor-extension/package.json")).unwrap();
    let properties = manifest["contributes"]["configuration"]["properties"].as_object().unwrap();
    // The server reads the settings that have no scope of their own. The extension reads the others.
    let items = |has_scope: bool| {
        let chosen = properties.iter().filter(|(_, it)| it["scope"].is_string() == has_scope);
        let mut items: Vec<_> = chosen
            .map(|(name, it)| {
                let meaning = it["markdownDescription"].as_str().unwrap();
                format!("- `{name}` (`{}`): {meaning}\n", it["default"])
            })
            .collect();
        items.sort();
        items.concat()
    };
    format!(
        "\n## Settings\n\nDefaults are in parentheses. These apply in every editor:\n\n{}\n\
         These apply only in VS Code:\n\n{}",
        items(false),
        items(true)
    )
}

#[test]
fn the_manual_has_every_flag_and_setting() {
    let page = INTRODUCTION.to_owned() + &commands() + &settings();
    expect_test::expect_file![concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/commands.md")]
        .assert_eq(&page);
}
