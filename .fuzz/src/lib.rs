//! What the fuzz targets share. `docs/messages.md` says how to run them.

use hemalens_lab::{Input, MessageFormat, MessageWriter, ReadOptions, Sample};
use libfuzzer_sys::Corpus;

/// With a low limit, so that little time goes on unpacking.
fn input(bytes: &[u8]) -> Input {
    Input::bytes("fuzz", bytes).sharing_limit(1_000_000)
}

fn samples(bytes: &[u8]) -> hemalens_lab::Result<Vec<Sample>> {
    hemalens_lab::read(&[input(bytes)], &ReadOptions::default())?.into_samples()
}

/// Reading may refuse, but not panic. What it gives must be possible, and must survive being written as HL7.
pub fn check(bytes: &[u8]) {
    let Ok(read) = samples(bytes) else { return };
    for sample in &read {
        assert!(!sample.id.is_empty());
        for analyte in sample.reported().iter() {
            assert!(sample.measured(analyte).is_none_or(|value| analyte.possible().contains(&value)));
        }
    }
    let Some(sample) = read.first() else { return };
    let mut message = Vec::new();
    MessageWriter::new(&mut message, MessageFormat::Hl7).write(sample, &Default::default()).unwrap();
    if let Ok(again) = samples(&message) {
        assert_eq!(again.len(), 1);
        assert_eq!(again[0].reported(), sample.reported());
    }
}

/// The same for one format, known by its first bytes. A table that is no blood count must still give its cells.
pub fn check_format(bytes: &[u8], starts: &[&[u8]]) -> Corpus {
    if !starts.iter().any(|start| bytes.starts_with(start)) {
        return Corpus::Reject;
    }
    if let Ok(table) = hemalens_lab::read_table(&input(bytes), &ReadOptions::default(), usize::MAX) {
        for column in 0..table.headers().len() {
            for (cell, text) in table.cells(column).zip(table.texts(column)) {
                assert!(cell.is_empty() || !text.is_empty());
            }
        }
    } else if !bytes.starts_with(b"PK") && !bytes.starts_with(b"\x1f") {
        // Only an archive can hold what `read` takes and `read_table` does not.
        return Corpus::Keep;
    }
    check(bytes);
    Corpus::Keep
}
