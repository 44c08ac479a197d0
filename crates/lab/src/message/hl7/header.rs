//! The segments that say who sent a message, and whom it is about.

use hemalens_table::parse::compact_moment;

use crate::dictionary::Dictionary;
use crate::filing::{Filing, Identifier, Issuer, Purpose, Route};
use crate::message::patient;
use crate::message::segment::{Delimiters, Segment, trim_line};
use crate::report::Report;

pub(in crate::message) const USUAL: Delimiters =
    Delimiters { field: '|', repeat: '~', component: '^', subcomponent: Some('&'), escape: '\\' };

pub(crate) fn is_header(line: &str) -> bool {
    ["MSH", "FHS", "BHS"].iter().any(|name| trim_line(line).strip_prefix(name).and_then(delimiters).is_some())
}

pub(super) fn delimiters(text: &str) -> Option<Delimiters> {
    let (field, others) = Delimiters::declared(text)?;
    let escape = others.get(2).copied().unwrap_or(USUAL.escape);
    Some(Delimiters {
        field,
        component: others[0],
        repeat: others[1],
        escape,
        subcomponent: others.get(3).copied(),
    })
}

/// MSH-1 is the separator itself, so these positions are one less than the standard's numbers.
pub(super) fn heading(header: &Segment<'_>) -> patient::Heading {
    let [from, to] = [[2, 3], [4, 5]].map(|end| end.map(|field| Issuer::of(header.components(field))));
    let purpose = header.text(10);
    patient::Heading {
        issued: compact_moment(&header.text(6)),
        is_control: purpose == "Q",
        filing: Filing {
            route: Some(Route { from, to }.into()),
            purpose: Purpose::parse(&purpose),
            ..Filing::default()
        },
    }
}

/// From PID.
pub(super) fn patient(segment: &Segment<'_>, heading: &patient::Heading, dictionary: &Dictionary) -> Report {
    let numbers = [3, 2, 4].into_iter().flat_map(|field| segment.repetitions(field)).take(32);
    let numbers = numbers.map(|number| Identifier {
        value: number.text(0).into(),
        issuer: Issuer::of(number.subcomponents(0, 4)),
        kind: number.component(0, 5).into(),
    });
    let facts = [&*segment.words(5, 2), &segment.text(7), &segment.text(8)];
    heading.about(numbers.collect(), facts, dictionary)
}
