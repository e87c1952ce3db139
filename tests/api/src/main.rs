//! Compares the public API with the two listings beside this crate. `scripts/test-api` runs it.
//!
//! Every line of `released.txt` must still be true, and this program never writes that file.
//! All other lines must be in `unreleased.txt`, which `--update` rewrites.

mod features;
mod listing;
mod shapes;

use std::collections::BTreeSet;
use std::path::Path;
use std::{env, fs, io};

use anyhow::{Context, Result, ensure};

/// `gexec-shaders` is left out, because only the other crates use it.
const CRATES: [&str; 5] =
    ["gexec", "gexec-core", "gexec-derive", "gexec-fluid", "gexec-primitives"];
const RELEASED: &str = "tests/api/released.txt";
const UNRELEASED: &str = "tests/api/unreleased.txt";

type Lines = BTreeSet<String>;

/// Takes the output of `cargo metadata` on its standard input, and runs in the workspace's root.
fn main() -> Result<()> {
    let metadata: serde_json::Value = serde_json::from_reader(io::stdin())?;
    let target = metadata["target_directory"].as_str().context("no target directory")?;
    let mut current = Lines::new();
    for name in CRATES {
        let json = Path::new(target).join(format!("doc/{}.json", name.replace('-', "_")));
        current.extend(listing::of_crate(&json).with_context(|| format!("listing {name}"))?);
        current.extend(features::of_package(&metadata, name)?);
    }

    let released = read(RELEASED)?;
    ensure!(!released.is_empty(), "{RELEASED} is empty");
    let (broken, added) = (&released - &current, &current - &released);
    let recorded = read(UNRELEASED)?;
    let changes = marked('-', &(&recorded - &added)) + &marked('+', &(&added - &recorded));
    ensure!(
        broken.is_empty(),
        "the released API is broken. These lines of {RELEASED} no longer hold:\n{}{changes}\
         Keep what was released, and add the new form beside it.",
        marked('-', &broken),
    );
    if env::args().any(|argument| argument == "--update") {
        fs::write(UNRELEASED, added.iter().map(|line| format!("{line}\n")).collect::<String>())?;
        print!("{changes}");
    } else {
        ensure!(
            changes.is_empty(),
            "the public API differs from {UNRELEASED}:\n{changes}\
             If you mean this, run `scripts/test-api --update` and add it to CHANGELOG.md."
        );
    }
    println!("The API has its {} released lines, and {} new ones.", released.len(), added.len());
    Ok(())
}

fn read(path: &str) -> Result<Lines> {
    let text = fs::read_to_string(path).with_context(|| format!("reading {path}"))?;
    Ok(text.lines().map(str::to_owned).collect())
}

/// `lines` as they stand in a diff.
fn marked(mark: char, lines: &Lines) -> String {
    lines.iter().map(|line| format!("{mark} {line}\n")).collect()
}
