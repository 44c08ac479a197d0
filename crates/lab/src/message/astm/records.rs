//! Where each record keeps what is read.

use hemalens_table::parse::{Span, compact_moment};

use crate::Flag;
use crate::dictionary::Dictionary;
use crate::field::Field;
use crate::filing::{Filing, Identifier, Issuer, Purpose, Route};
use crate::message::draft::{Draft, Sent};
use crate::message::kinds::is_odd;
use crate::message::patient::{Heading, Section};
use crate::message::segment::Segment;
use crate::report::Report;
use crate::revision::{Progress, Status};

pub(super) fn heading(header: &Segment<'_>) -> Heading {
    let [from, to] = [4, 9].map(|field| [Issuer::of(header.components(field).take(1)), Issuer::default()]);
    let (route, purpose) = (Some(Route { from, to }.into()), Purpose::parse(header.raw(11)));
    Heading {
        issued: header.last_moment(11..=13).and_then(compact_moment),
        is_control: header.raw(11) == "Q",
        filing: Filing { route, purpose, ..Filing::default() },
    }
}

pub(super) fn patient(record: &Segment<'_>, heading: &Heading, dictionary: &Dictionary) -> Section {
    // P-5 is only the last resort, since some analyzers put the name there.
    let fields = if record.text(2).is_empty() && record.text(3).is_empty() { 4..=4 } else { 2..=3 };
    let numbers =
        fields.map(|field| Identifier { value: record.text(field).into(), ..Identifier::default() });
    // Some analyzers swap the birth date and sex, or send them one field early.
    let birth =
        [7, 8, 6].into_iter().find(|field| compact_moment(&record.text(*field)).is_some()).unwrap_or(7);
    let sex = [8, 7, 6]
        .map(|field| record.raw(field))
        .into_iter()
        .find(|sex| matches!(*sex, "M" | "F"))
        .unwrap_or("");
    let date = Some(record.text(birth)).filter(|date| date != sex).unwrap_or_default();
    let mut patient = heading.about(numbers.collect(), [&record.words(5, 3), &date, sex], dictionary);
    let span = Span::named(&record.component(birth, 3));
    let age = record.component(birth, 2);
    patient.person.read(Field::AgeYears, &age, span, &dictionary.conventions, &mut patient.sample);
    let mut section = Section::of(patient, true);
    // The known or suspected diagnoses.
    record.repetitions(18).for_each(|code| _ = section.remarks.add_diagnosis(&code.coded(0)));
    section
}

pub(super) fn order(record: &Segment<'_>, patient: &Report, dictionary: &Dictionary) -> Draft {
    let mut order = Draft::new(patient.clone());
    let progress = match record.raw(25) {
        // The answer to a query.
        "Q" => Progress::Final,
        letter => Progress::of_order(letter),
    };
    order.ordered(record.raw(4), &record.prose(4), progress, dictionary);
    order.remarks.add(&record.prose(13));
    record.repetitions(15).for_each(|kind| _ = order.drawn_from(kind.raw(0)));
    let report = &mut order.report;
    for field in [2, 3] {
        let parts: Vec<_> = record.components(field).collect();
        match &parts[..] {
            // Sysmex: rack, position, sample id, and a letter for how the id was entered.
            [_, _, id, how] if how.len() == 1 && !id.is_empty() => report.offer_id(id),
            _ => report.offer_id(parts.iter().find(|part| !part.is_empty()).map_or("", |id| id)),
        }
    }
    report.read(Field::CollectedAt, record.raw(7), dictionary);
    report.read(Field::Specimen, record.raw(15), dictionary);
    report.sample.control |= record.raw(11) == "Q";
    report.issued = compact_moment(record.raw(22)).or(report.issued);
    order
}

pub(super) fn result(record: &Segment<'_>, order: &mut Draft, dictionary: &mut Dictionary) {
    let code: Vec<_> = record.components(2).filter(|part| !part.is_empty()).collect();
    let texts: Vec<&str> = code.iter().map(|part| &**part).collect();
    let Some(meaning) = dictionary.meaning(&texts, &record.whole(4)) else { return };
    // Beckman Coulter adds a field after the unit, which puts the status where a date belongs.
    let shift = usize::from(record.raw(9).len() == 1 && record.raw(8).is_empty());
    let mut flag = record.repeats(6 + shift).filter_map(|flag| dictionary.flag(flag)).max();
    let values = record.values(3, &mut flag);
    let stated = record.repeats(8 + shift).filter(|letter| !letter.is_empty()).map(|letter| match letter {
        "W" => {
            flag = Some(Flag::Suspect);
            Status::Final
        }
        // Sent before, sent in answer to a query, and verified by the operator.
        "R" | "Q" | "V" => Status::Final,
        // The standard's N orders a new test, and Horiba's rejects a result. Neither is a result.
        "N" => Status::Withdrawn,
        "U" | "D" => Status::Preliminary,
        letter => dictionary.status(letter),
    });
    let status =
        order.progress.status_of(stated.min_by_key(|status| (*status != Status::Withdrawn, *status)));
    if let Some(analyzed) = record.last_moment(11..=13) {
        order.report.offer_date(analyzed, dictionary);
        order.report.issued = order.report.issued.or(compact_moment(analyzed));
    }
    let name = texts.iter().find(|text| text.contains(char::is_alphabetic)).or(texts.first()).unwrap_or(&"");
    let is_oddly_flagged = is_odd(flag, record.repeats(6 + shift), dictionary);
    let sent = Sent { meaning, name, values, is_prose: false, flag, is_oddly_flagged, status };
    if let Some(statement) = order.observe(sent, dictionary) {
        statement.flagged(record.repeats(6 + shift)).qualify(
            "",
            None,
            &record.whole(5 + shift),
            record.components(3),
        );
    }
}
