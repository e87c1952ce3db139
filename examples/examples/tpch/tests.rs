use anyhow::Result;
use gexec::prelude::*;
use gexec::wgpu::{DeviceDescriptor, Limits};
use indicatif::ProgressBar;
use tpchgen::q_and_a::answers_sf1::{Q1_ANSWER, Q3_ANSWER, Q6_ANSWER};

use crate::answers::Answers;
use crate::tables::Rows;
use crate::{MIN_SCALE, answer, check_scale, streamed, twin};

/// A device with eight storage buffers of at most 128 MiB, and no optional feature.
fn default_device() -> Result<Gpu> {
    Ok(Gpu::request_with(|descriptor| *descriptor = DeviceDescriptor::default()).block_on()?)
}

#[test]
fn the_answers_are_those_of_the_cpu() -> Result<()> {
    let gpu = default_device()?;
    for scale in [MIN_SCALE, 0.01] {
        let rows = Rows::generate(scale)?;
        assert_eq!(answer(&gpu, &rows)?.0, twin::answers(&rows), "at scale {scale}");
    }
    Ok(())
}

#[test]
fn a_stream_gives_the_same_answers_but_for_q3() -> Result<()> {
    let expected = Answers { q3: None, ..twin::answers(&Rows::generate(0.001)?) };
    assert_eq!(streamed::answer(&default_device()?, 0.001, 700, &ProgressBar::hidden())?, expected);
    Ok(())
}

#[test]
#[ignore = "generates six million lines"]
fn the_answers_at_scale_1_are_those_published() -> Result<()> {
    let printed = answer(&default_device()?, &Rows::generate(1.0)?)?.0.to_string();
    let tables = Vec::from_iter(printed.split_terminator("\n\n"));
    assert_eq!(tables.len(), 3);
    for (table, published) in tables.into_iter().zip([Q1_ANSWER, Q3_ANSWER, Q6_ANSWER]) {
        // Both have two lines before their rows.
        let found = table.lines().skip(2).flat_map(str::split_whitespace);
        let expected = published.lines().skip(2).flat_map(|row| row.split('|').map(str::trim));
        assert_eq!(Vec::from_iter(found), Vec::from_iter(expected));
    }
    Ok(())
}

#[test]
fn a_bad_scale_is_refused() {
    let message = |scale| check_scale(scale, Some(&Limits::default())).unwrap_err().to_string();
    for scale in [0.0, -1.0, 1e-9, 1e9, f64::NAN, f64::INFINITY] {
        assert!(message(scale).contains("from 0.0001 to 100"), "{}", message(scale));
    }
    assert!(message(3.0).ends_with("128 MiB: use at most 2.7, or --stream"), "{}", message(3.0));
}
