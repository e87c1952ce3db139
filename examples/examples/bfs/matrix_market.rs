//! Reads a sparse matrix in Matrix Market's coordinate format as a graph.

use anyhow::{Context, Result, bail, ensure};

use crate::edges::Edges;

const BANNER: &str = "%%MatrixMarket matrix coordinate FIELD SYMMETRY";

/// What the first line says about the entries.
struct Banner {
    /// The numbers after an entry's row and column.
    values: usize,
    is_mirrored: bool,
}

/// Nothing is allocated by the sizes that the file claims.
pub(crate) fn parse(bytes: &[u8], most_vertices: u32) -> Result<Edges> {
    ensure!(!bytes.starts_with(&[0x1f, 0x8b]), "line 1: the file is compressed; unpack it first");
    // A byte order mark decides, as in the UTF-16 that Windows tools write.
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    let all_lines = text.lines().flat_map(split_at_returns);
    let last_line = all_lines.clone().count().max(1);
    let at = |number: usize| move || format!("line {number}");

    let mut lines = (1..).zip(all_lines).filter(|(_, line)| !line.trim().is_empty());
    let (number, line) = lines.next().unwrap_or((1, ""));
    let banner = banner(line).with_context(at(number))?;

    let mut lines = lines.filter(|(_, line)| !words(line).is_empty());
    let (size_line, line) = lines.next().unwrap_or((last_line, ""));
    let (vertices, promised) = size(line, most_vertices).with_context(at(size_line))?;

    let (mut pairs, mut entries) = (Vec::new(), 0);
    for (number, line) in lines {
        let (from, to) = entry(line, &banner, vertices).with_context(at(number))?;
        entries += 1;
        ensure!(
            entries <= promised,
            "line {number}: line {size_line} promises only {promised} entries"
        );
        pairs.push((from, to));
        pairs.extend((banner.is_mirrored && from != to).then_some((to, from)));
    }
    ensure!(
        entries == promised,
        "line {last_line}: the file ends after {entries} entries, but line {size_line} promises {promised}"
    );
    Ok(Edges { vertices, pairs })
}

fn split_at_returns(line: &str) -> impl Iterator<Item = &str> + Clone {
    line.trim_end_matches('\r').split('\r')
}

/// The words before any comment.
fn words(line: &str) -> Vec<&str> {
    line.split('%').next().unwrap_or_default().split_whitespace().collect()
}

/// `text` as an error shows it.
fn quoted(text: &str) -> String {
    format!("{:?}", text.trim().chars().take(60).collect::<String>())
}

fn banner(line: &str) -> Result<Banner> {
    let lowered = line.to_lowercase();
    let words = words(lowered.trim_start().trim_start_matches('%'));
    let ["matrixmarket", "matrix", format, field, symmetry] = words[..] else {
        bail!("expected `{BANNER}`, but found {}", quoted(line));
    };
    ensure!(
        format == "coordinate",
        "the format is {}, but a graph needs `coordinate`",
        quoted(format)
    );
    let values = match field {
        "pattern" => 0,
        "real" | "double" | "integer" => 1,
        "complex" => 2,
        _ => bail!("the field is {}, not pattern, real, integer or complex", quoted(field)),
    };
    let is_mirrored = match symmetry {
        "general" => false,
        "symmetric" | "skew-symmetric" | "hermitian" => true,
        _ => bail!(
            "the symmetry is {}, not general, symmetric, skew-symmetric or hermitian",
            quoted(symmetry)
        ),
    };
    Ok(Banner { values, is_mirrored })
}

/// The vertices and the entries.
fn size(line: &str, most_vertices: u32) -> Result<(u32, u64)> {
    let [rows, columns, entries] = words(line)[..] else {
        bail!("expected `ROWS COLUMNS ENTRIES`, but found {}", quoted(line));
    };
    let (rows, columns, entries) = (whole(rows)?, whole(columns)?, whole(entries)?);
    ensure!(rows == columns, "the matrix is {rows} by {columns}, but a graph's is square");
    ensure!(
        rows <= most_vertices.into(),
        "{rows} vertices are too many: this GPU takes {most_vertices}"
    );
    // Mirrored, they must still count in a `u32`.
    ensure!(entries <= i32::MAX as u64, "{entries} entries are too many: at most {} fit", i32::MAX);
    Ok((rows as u32, entries))
}

fn entry(line: &str, banner: &Banner, vertices: u32) -> Result<(u32, u32)> {
    let (words, expected) = (words(line), 2 + banner.values);
    ensure!(words.len() == expected, "expected {expected} numbers, but found {}", quoted(line));
    for value in &words[2..] {
        // Fortran writes `1.5D3`, and some locales `1,5`.
        let plain = value.replace(['d', 'D'], "e").replace(',', ".");
        ensure!(plain.parse::<f64>().is_ok(), "{} is not a number", quoted(value));
    }
    let vertex = |word| {
        let index = whole(word)?;
        ensure!(
            (1..=vertices.into()).contains(&index),
            "index {index} is not from 1 to {vertices}"
        );
        Ok(index as u32 - 1)
    };
    Ok((vertex(words[0])?, vertex(words[1])?))
}

fn whole(word: &str) -> Result<u64> {
    word.parse()
        .ok()
        .with_context(|| format!("{} is not a whole number from 0 to 2⁶⁴", quoted(word)))
}

#[cfg(test)]
mod tests {
    use super::*;

    const PLAIN: &str =
        "%%MatrixMarket matrix coordinate real symmetric\n% é\n3 3 2\n2 1 0\n3 3 -1.5e3\n";

    #[test]
    fn every_stored_entry_is_an_edge() {
        let pairs = |text: &str| parse(text.as_bytes(), 9).unwrap().pairs;
        assert_eq!(pairs(PLAIN), [(1, 0), (0, 1), (2, 2)]);
        assert_eq!(pairs(&PLAIN.replace("symmetric", "general")), [(1, 0), (2, 2)]);
        assert_eq!(
            pairs("%%MatrixMarket matrix coordinate complex hermitian\n2 2 1\n2 1 0 1D0"),
            [(1, 0), (0, 1)]
        );
    }

    #[test]
    fn line_ends_case_spacing_and_encoding_do_not_matter() {
        let marked = format!("\u{feff}{PLAIN}");
        let variants = [
            PLAIN.replace('\n', "\r\n").into_bytes(),
            PLAIN.replace('\n', "\r").into_bytes(),
            PLAIN.to_uppercase().into_bytes(),
            format!("\n {}", PLAIN.replace('\n', " \n\n\t").replace(' ', " \t")).into_bytes(),
            PLAIN.chars().map(|latin1| latin1 as u8).collect(),
            marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            marked.into_bytes(),
        ];
        for variant in variants {
            assert_eq!(parse(&variant, 9).unwrap(), parse(PLAIN.as_bytes(), 9).unwrap());
        }
    }

    #[test]
    fn a_broken_file_gets_its_line_number() {
        let faults = [
            (PLAIN, "", "line 1: expected `%%MatrixMarket"),
            ("coordinate", "array", "line 1: the format"),
            ("3 3 2", "3 4 2", "line 3: the matrix is 3 by 4"),
            ("3 3 2", "4000000000 4000000000 2", "line 3: 4000000000 vertices"),
            ("3 3 2", "3 3 99999999999999999999", "line 3: \"99999999999999999999\" is not"),
            ("3 3 2", "3 3 2000000000", "line 5: the file ends after 2 entries"),
            ("3 3 2", "3 3 1", "line 5: line 3 promises only 1"),
            ("2 1 0", "2 0 0", "line 4: index 0"),
            ("2 1 0", "\n4 1 0", "line 5: index 4"),
            ("2 1 0", "2 1", "line 4: expected 3 numbers"),
            ("2 1 0", "2 1 x", "line 4: \"x\" is not a number"),
        ];
        for (good, bad, expected) in faults {
            for line_end in ["\n", "\r\n", "\r"] {
                let text = PLAIN.replace(good, bad).replace('\n', line_end);
                let message = format!("{:#}", parse(text.as_bytes(), 9).unwrap_err());
                assert!(message.starts_with(expected), "{message}");
            }
        }
    }
}
