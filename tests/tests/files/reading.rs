//! Files give the same programs as strings, and errors name the file and the line.

use std::fs;

use gexec::Error;

use super::*;

#[test]
fn every_form_takes_its_text_from_a_file() -> Result<()> {
    let whole = "@group(0) @binding(0) var<storage, read_write> data: array<u32>;
        @compute @workgroup_size(1) fn main() { data[0] += 30u; }";
    let files = &files_of(&[
        ("body.wgsl", "data[i] = ten() + one() + hundred();"),
        ("lib/ten.wgsl", "fn ten() -> u32 { return 10u; }"),
        ("hundred.wgsl", "fn hundred() -> u32 { return 100u; }"),
        ("kernel.wgsl", "@compute @workgroup_size(1) fn main() { data[0] = 2u * ten(); }"),
        ("whole.wgsl", whole),
    ]);
    let with_ten = || builder().helpers_file(files, "./lib/ten.wgsl");
    let mixed = with_ten().helpers("fn one() -> u32 { return 1u; }");
    let mixed = mixed.helpers_file(files, "hundred.wgsl");
    assert_eq!(result_of(mixed.each_file(files, "body.wgsl"))?, 111);
    assert_eq!(result_of(with_ten().each("data[i] = ten();"))?, 10);
    assert_eq!(result_of(with_ten().kernel_file(files, "kernel.wgsl"))?, 20);
    assert_eq!(result_of(builder().wgsl_file(files, "whole.wgsl"))?, 31);
    assert_error(with_ten().wgsl_file(files, "whole.wgsl"), &["takes no `helpers`"]);
    Ok(())
}

#[test]
fn a_file_with_a_bom_and_crlf_reads_like_a_clean_one() -> Result<()> {
    let folder = new_folder("clean");
    let files = &ShaderFiles::in_folder(&folder);
    let outcome_of = |text: &str| {
        fs::write(folder.join("body.wgsl"), text).unwrap();
        files.refresh();
        result_of(builder().each_file(files, "body.wgsl"))
    };
    let as_on_windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    assert_eq!(outcome_of(&as_on_windows("// Größe\ndata[i] = 5u;\n"))?, 5);

    for (bad, place) in [("let a = nope;\n", (1, 9)), ("// One\n\n  data[i] = nope;\n", (3, 13))] {
        let path = folder.join("body.wgsl");
        let path = format!("{}, line {}, column {}", path.display(), place.0, place.1);
        let error = assert_error(outcome_of(bad), &[&path, "nope"]);
        assert!(matches!(error, Error::Wgsl { position, .. } if position == Some(place)));
        assert_eq!(outcome_of(&as_on_windows(bad)).unwrap_err().to_string(), error.to_string());
    }
    Ok(())
}

#[test]
fn an_error_in_helpers_or_a_whole_shader_names_that_file() {
    let files = &files_of(&[("body.wgsl", "f();"), ("f.wgsl", "fn f() {\n  let a: u32 = 1.5;\n}")]);
    let program = builder().helpers_file(files, "f.wgsl").each_file(files, "body.wgsl");
    assert_error(result_of(program), &["f.wgsl, line 2", "let a: u32 = 1.5;"]);
    assert_error(result_of(builder().wgsl_file(files, "f.wgsl")), &["f.wgsl, line 2"]);
}

#[test]
fn a_bad_file_is_refused_with_the_cause() {
    let folder = new_folder("bad");
    let utf16 = Vec::from_iter("\u{feff}data[i] = 1u;".encode_utf16().flat_map(u16::to_le_bytes));
    fs::write(folder.join("utf16.wgsl"), utf16).unwrap();
    fs::write(folder.join("latin1.wgsl"), b"data[i] = 1u;\n// Gr\xf6\xdfe").unwrap();
    fs::write(folder.join("empty.wgsl"), "").unwrap();
    fs::create_dir(folder.join("folder.wgsl")).unwrap();
    let files = &ShaderFiles::in_folder(&folder);
    for (name, cause) in [
        ("utf16.wgsl", "UTF-16"),
        ("latin1.wgsl", "line 2 is not valid UTF-8"),
        ("empty.wgsl", "it is empty"),
        ("folder.wgsl", "not a file"),
        ("missing.wgsl", "cannot be read"),
    ] {
        assert_error(result_of(builder().each_file(files, name)), &[name, "`program`", cause]);
    }
    let unset = builder().each_file(&ShaderFiles::new(), "a.wgsl");
    assert_error(result_of(unset), &["`a.wgsl`", "`ShaderFiles::set`"]);
}

#[test]
fn a_text_that_is_set_hides_the_file_in_the_folder() -> Result<()> {
    let folder = new_folder("hidden");
    fs::write(folder.join("body.wgsl"), "data[i] = 2u;").unwrap();
    let files = &ShaderFiles::in_folder(&folder);
    assert_eq!(result_of(builder().each_file(files, "body.wgsl"))?, 2);
    files.set("body.wgsl", "data[i] = 3u;");
    files.refresh();
    assert_eq!(result_of(builder().each_file(files, "body.wgsl"))?, 3);
    Ok(())
}
