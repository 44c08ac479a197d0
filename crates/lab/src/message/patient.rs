//! A patient as a message names them, and the orders and comments that stand under them.

use hemalens_table::parse::is_identifier;
use hemalens_wording::message;

use super::draft::{Draft, Loss};
use super::remarks::Remarks;
use crate::Moment;
use crate::dictionary::Dictionary;
use crate::filing::{Filing, Identifier, RESOURCE_ID};
use crate::record::Event;
use crate::report::Report;

/// Each order gets all of its patient's comments, which must not grow quadratic.
const MOST_COPIES: usize = 100_000;

/// What a message gives each of its reports.
#[derive(Default)]
pub(super) struct Heading {
    pub issued: Option<Moment>,
    pub is_control: bool,
    pub filing: Filing,
}

impl Heading {
    /// The start of each of a patient's reports. `numbers` are in the sender's order.
    pub fn about(
        &self,
        mut numbers: Vec<Identifier>,
        [name, birth, sex]: [&str; 3],
        dictionary: &Dictionary,
    ) -> Report {
        let mut filing = self.filing.clone();
        numbers.retain(|number| !number.value.trim().is_empty());
        let public = numbers.iter().enumerate().filter(|(_, number)| !is_social_security(number));
        let rank =
            |number: &Identifier| (!is_identifier(&number.value), number.kind != "MR", may_be_shared(number));
        filing.patient =
            public.min_by_key(|(_, number)| rank(number)).map(|(at, _)| at).map(|at| numbers.remove(at));
        let id = filing.patient.as_ref().map_or("", |number| &number.value);
        let mut report = Report::about(id, name, birth, sex, dictionary);
        filing.patient = filing.patient.filter(|_| report.sample.patient_id.is_some());
        report.identity.authority = filing.patient.as_ref().and_then(|number| number.issuer.key());
        for number in numbers.iter().filter(|number| is_identifier(&number.value) && !may_be_shared(number)) {
            if is_social_security(number) {
                report.identity.add_alias(&number.value.replace(['-', ' '], ""), Some("SS"));
            }
            let issuer =
                number.issuer.key().or_else(|| Some(number.kind.clone()).filter(|kind| !kind.is_empty()));
            report.identity.add_alias(&number.value, issuer.as_deref());
        }
        report.sample.filing = Some(filing.into());
        (report.issued, report.sample.control) = (self.issued, self.is_control);
        report
    }
}

fn is_social_security(Identifier { value, issuer, kind }: &Identifier) -> bool {
    let is_shaped_so = value.len() == 11
        && value
            .bytes()
            .enumerate()
            .all(|(at, byte)| if at == 3 || at == 6 { byte == b'-' } else { byte.is_ascii_digit() });
    ["SS", "SSN"].iter().any(|known| kind.eq_ignore_ascii_case(known))
        || ["SSA", "USSSA", "SSN"].iter().any(|known| issuer.name.eq_ignore_ascii_case(known))
        || matches!(&*issuer.universal, "2.16.840.1.113883.4.1" | "http://hl7.org/fhir/sid/us-ssn")
        || (is_shaped_so && kind != "MR")
}

/// A mother and her child may share the number of a visit or an account, and two servers the id of a resource.
fn may_be_shared(number: &Identifier) -> bool {
    matches!(&*number.kind, "VN" | "AN" | RESOURCE_ID)
}

/// One patient's part of an HL7 or ASTM message. Its orders wait for its end, since a comment or damage anywhere
/// in it bears on all of them.
#[derive(Default)]
pub(super) struct Section {
    /// What each of its reports starts from.
    pub patient: Report,
    /// Whether a segment or record named the patient.
    pub is_named: bool,
    /// Whether there is an observation of the patient that is in no order.
    pub has_facts: bool,
    pub is_among_newborns: bool,
    pub remarks: Remarks,
    pub orders: Vec<Draft>,
}

impl Section {
    pub fn of(patient: Report, is_named: bool) -> Self {
        Self { patient, is_named, ..Self::default() }
    }

    /// The order that is being read, or one that stands in where results come without any.
    pub fn order(&mut self) -> &mut Draft {
        if self.orders.is_empty() {
            self.orders.push(Draft::new(self.patient.clone()));
        }
        let last = self.orders.len() - 1;
        &mut self.orders[last]
    }

    /// Where a comment goes that stands here.
    pub fn remarks(&mut self) -> &mut Remarks {
        self.orders.last_mut().map_or(&mut self.remarks, |order| &mut order.remarks)
    }

    /// Whether it stops after naming its patient.
    pub fn is_bare(&self) -> bool {
        self.is_named && self.orders.is_empty() && !self.has_facts && self.remarks.is_empty()
    }

    /// Sets aside the values of the order that is being read.
    pub fn spoil(&mut self, number: usize, Loss(damage): &Loss) {
        if let Some(order) = self.orders.last_mut().filter(|order| order.report.damage.is_none()) {
            order.report.damage = Some(message!(source.damaged, number, damage = damage.clone()));
        }
    }

    /// `number` is the message's, and `loss` what has gone wrong with it.
    pub fn finish(
        mut self,
        number: usize,
        loss: Option<&Loss>,
        dictionary: &Dictionary,
        events: &mut impl Extend<Event>,
    ) {
        for other_fluid in self.orders.extract_if(.., |order| !order.is_of_blood()) {
            self.remarks.append(other_fluid.remarks);
        }
        if self.has_facts || !self.remarks.is_empty() || (self.is_named && loss.is_some()) {
            self.order();
        }
        let is_too_much = self.orders.len() * self.remarks.size() > MOST_COPIES;
        for (at, mut order) in self.orders.into_iter().enumerate() {
            order.is_among_newborns = self.is_among_newborns;
            match is_too_much && at > 0 {
                true => order.remarks.doubt(message!(doubt.many_comments)),
                false => order.remarks.append(self.remarks.clone()),
            }
            events.extend([Event::Record(order.finish(number, None, loss, dictionary).into())]);
        }
    }
}
