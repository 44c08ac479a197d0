//! SAS's transport files, xpt, of versions 5 and 8.

use sas_xport::sas::SasVariableType;
use sas_xport::sas::xport::{XportDataset, XportReader, XportValue, XportVariable};

use super::dataset::{ANY_BYTES, Dataset, Variable, check_rows, damaged, stored};
use super::sas;
use crate::read::lookup::listed;
use crate::read::size::Room;
use crate::{Error, Parameter, Result, quoted};

/// The file is made of lines of this length, and its last is filled with spaces.
const LINE: usize = 80;

/// Of several data sets, `wanted` names one.
pub(super) fn read(file: &[u8], wanted: Option<&str>) -> Result<Dataset> {
    check_lines(file)?;
    let reader = XportReader::options().encoding(ANY_BYTES).from_reader(file).map_err(damaged)?;
    let (mut next, mut names, mut found) = (reader.next_dataset().map_err(damaged)?, Vec::new(), None);
    while let Some(mut member) = next {
        let name = member.schema().dataset_name().to_owned();
        let is_wanted = wanted.is_some_and(|wanted| wanted.eq_ignore_ascii_case(&name));
        if names.is_empty() || is_wanted {
            found = Some((rows(&mut member, file.len())?, is_wanted));
        }
        member.skip_to_end().map_err(damaged)?;
        names.push(name);
        next = member.next_dataset().map_err(damaged)?;
    }
    match (found, wanted) {
        (None, _) => Err(damaged("it has no data set")),
        (Some((dataset, is_wanted)), _) if is_wanted || names.len() == 1 => Ok(dataset),
        (_, Some(wanted)) => {
            Err(Error::invalid(format!("there is no data set {}; it has {}", quoted(wanted), listed(&names))))
        }
        _ => Err(Error::invalid(format!("it holds the data sets {}", listed(&names)))
            .or_else(Parameter::Sheet.to("choose one"))),
    }
}

fn rows(member: &mut XportDataset<&[u8]>, file_length: usize) -> Result<Dataset> {
    let described = member.schema().variables();
    let variable = |variable: &XportVariable| Variable {
        name: stored(variable.full_name()).into(),
        label: stored(variable.full_label()).into(),
        written: sas::written(variable.full_format())
            .filter(|_| variable.value_type() == SasVariableType::Numeric),
        ..Variable::default()
    };
    let mut dataset =
        Dataset::new(described.iter().map(variable).collect(), None, Room::for_file(file_length))?;
    let lengths: Vec<usize> = described.iter().map(|variable| variable.value_length().into()).collect();
    while let Some(record) = member.next_record().map_err(damaged)? {
        for (column, value) in record.iter().enumerate() {
            match value {
                XportValue::Number(number) => {
                    dataset.push_number(column, sas::restored(*number, lengths[column]))
                }
                XportValue::Character(text) => dataset.push_text(column, &stored(text)),
            }?;
        }
    }
    if let Some(stated) = member.schema().record_count().filter(|stated| *stated > 0) {
        check_rows(member.record_number() as u64, stated)?;
    }
    Ok(dataset)
}

/// The library believes the lengths of variables, panics at some dates, and passes over a last row that is cut.
fn check_lines(file: &[u8]) -> Result<()> {
    let (lines, []) = file.as_chunks::<LINE>() else { return Err(damaged("it ends within a line")) };
    let number = |digits: &[u8]| str::from_utf8(digits).ok()?.trim().parse::<usize>().ok();
    let wrong = || damaged("its variables are described wrongly");
    let (mut description, mut row, mut data) = (0, 1, None);
    for (at, line) in lines.iter().enumerate() {
        let Some(kind) = line.strip_prefix(b"HEADER RECORD*******") else { continue };
        let rest = &file[(at + 1) * LINE..];
        let has_dates = kind.starts_with(b"LIB") || kind.starts_with(b"DSC");
        if has_dates && !rest.get(64..96).is_some_and(<[u8]>::is_ascii) {
            return Err(damaged("the date of its making is no date"));
        } else if kind.starts_with(b"MEMB") {
            description =
                number(&line[74..78]).filter(|length| matches!(length, 136 | 140)).ok_or_else(wrong)?;
            data = None;
        } else if kind.starts_with(b"NAM") {
            let count =
                number(&line[54..58]).filter(|count| *count > 0 && description > 0).ok_or_else(wrong)?;
            let each =
                rest.get(..count * description).ok_or_else(wrong)?.chunks(description).map(|variable| {
                    let length = usize::from(u16::from_be_bytes([variable[4], variable[5]]));
                    matches!((variable[0], variable[1], length), (0, 1, 2..=8) | (0, 2, 1..=32_767))
                        .then_some(length)
                });
            row = each
                .sum::<Option<usize>>()
                .filter(|row| *row <= file.len().max(1 << 20))
                .ok_or_else(wrong)?;
        } else if kind.starts_with(b"OBS") {
            data = Some(rest);
        }
    }
    let data = data.ok_or_else(|| damaged("it ends before its rows"))?;
    let left = &data[data.len() / row * row..];
    if left.len() >= LINE || left.iter().any(|byte| *byte != b' ') {
        return Err(damaged("it ends within a row"));
    }
    Ok(())
}
