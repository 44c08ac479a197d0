//! The resources of a store as records.

use hemalens_table::parse::{self, DateStyle, NumberStyle, WORDS};
use hemalens_wording::message;
use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::resource::{CONTROL_RUN, Concept, INTERPRETATIONS, LOCAL_TIME, Resource};
use super::store::{Store, Stored};
use crate::dictionary::{Dictionary, Meaning};
use crate::field::Field;
use crate::record::Record;
use crate::report::Report;
use crate::revision::Status;
use crate::unit::Unit;

impl Store {
    /// Each record with the number of its file, in the order of the resources.
    pub fn records(&self, dictionary: &mut Dictionary) -> Vec<(usize, Record)> {
        let of_type = |name: &'static str| {
            self.resources.iter().enumerate().filter(move |(_, stored)| stored.resource.resource_type == name)
        };
        // An observation that is sent again, corrected, still belongs to its report.
        let mut versions = FxHashMap::<_, Vec<usize>>::default();
        of_type("Observation").for_each(|(at, _)| versions.entry(self.version_key(at)).or_default().push(at));

        let mut claimed = FxHashSet::default();
        let mut groups: Vec<(usize, Vec<usize>)> = Vec::new();
        for (at, _) in of_type("DiagnosticReport") {
            let mut members: Vec<_> = self
                .members(at)
                .into_iter()
                .flat_map(|member| versions[&self.version_key(member)].iter().rev().take(100).copied())
                .collect();
            members.sort_unstable();
            members.dedup();
            claimed.extend(members.iter().copied());
            groups.push((at, members));
        }
        let mut loose = IndexMap::<_, Vec<usize>>::new();
        for (at, stored) in of_type("Observation").filter(|(at, _)| !claimed.contains(at)) {
            let specimen = stored.resource.specimen.all().first().map_or("", |specimen| specimen.key());
            let patient = self.patient_key(stored);
            // Without a patient, only results from one bundle or file can belong together.
            let scope = if patient.1.is_empty() { stored.scope } else { 0 };
            loose
                .entry((
                    patient,
                    scope,
                    specimen,
                    if specimen.is_empty() { stored.resource.effective() } else { "" },
                ))
                .or_default()
                .push(at);
        }
        groups.extend(loose.into_values().map(|members| (members[0], members)));
        groups.sort_by_key(|(first, _)| *first);

        let records = groups.iter().enumerate().filter_map(|(number, (head, members))| {
            let report = self.report(&self.resources[*head], members, dictionary)?;
            Some((self.resources[*head].file, report.finish(number + 1, NumberStyle::POINT, dictionary)))
        });
        records.collect()
    }

    /// The patient's id and birth date: two bundles may both have a `Patient/1`.
    fn patient_key<'a>(&'a self, stored: &'a Stored) -> (&'a str, &'a str) {
        let subject = &stored.resource.subject;
        let Some(patient) = self.resolve(stored, subject).map(|at| &self.resources[at].resource) else {
            let named = subject.identifier.as_ref().map(|identifier| identifier.value.as_str());
            return (
                "",
                named
                    .or_else(|| subject.reference.split("/_history/").next()?.rsplit(['/', ':']).next())
                    .unwrap_or(""),
            );
        };
        let identifier = patient
            .identifier_of(&["MR"])
            .or(patient.identifier.first())
            .map(|identifier| identifier.value.as_str());
        // A contained patient's own id means nothing outside its report.
        let own =
            [patient.id.as_str(), subject.key()].into_iter().filter(|_| !subject.reference.starts_with('#'));
        let mut ids = identifier.into_iter().chain(own);
        (&patient.birth_date, ids.find(|id| !id.is_empty()).unwrap_or(""))
    }

    fn version_key(&self, at: usize) -> (usize, &str, (&str, &str), &str) {
        let stored = &self.resources[at];
        let (resource, patient) = (&stored.resource, self.patient_key(stored));
        let is_unique = resource.id.is_empty() || patient.1.is_empty() || resource.effective().is_empty();
        (if is_unique { at + 1 } else { 0 }, &resource.id, patient, resource.effective())
    }

    /// A report's observations, those of its panels too, but none of another patient.
    fn members(&self, report: usize) -> Vec<usize> {
        let patient = self.patient_key(&self.resources[report]);
        let (mut found, mut waiting) = (FxHashSet::default(), vec![report]);
        while let Some(at) = waiting.pop() {
            let stored = &self.resources[at];
            let references = stored.resource.result.iter().chain(&stored.resource.has_member);
            for member in references.filter_map(|reference| self.resolve(stored, reference)) {
                let theirs = self.patient_key(&self.resources[member]);
                let is_ours = theirs.1.is_empty() || patient.1.is_empty() || theirs == patient;
                if is_ours
                    && self.resources[member].resource.resource_type == "Observation"
                    && found.insert(member)
                {
                    waiting.push(member);
                }
            }
        }
        found.into_iter().collect()
    }

    /// `None` for a specimen that is not blood.
    fn report(&self, head: &Stored, members: &[usize], dictionary: &mut Dictionary) -> Option<Report> {
        let observations = || members.iter().map(|at| &self.resources[*at]);
        let all = || [head].into_iter().chain(observations());
        let is_report = head.resource.resource_type == "DiagnosticReport";
        let about = all().find(|stored| !stored.resource.subject.key().is_empty()).unwrap_or(head);
        let mut report = self.about(about, dictionary);

        let specimen_of = |stored: &Stored| self.resolve(stored, stored.resource.specimen.all().first()?);
        let specimen = all().find_map(specimen_of).map(|at| &self.resources[at].resource);
        if let Some(specimen) = specimen {
            if specimen.kind.texts().any(|text| WORDS.not_blood.has_a_word_of(text)) {
                return None;
            }
            specimen.kind.texts().for_each(|text| report.read(Field::Specimen, text, dictionary));
        }
        let referenced =
            all().find_map(|stored| stored.resource.specimen.all().first()?.identifier.as_deref());
        let numbers = specimen
            .into_iter()
            .flat_map(|specimen| [&specimen.accession_identifier].into_iter().chain(&specimen.identifier));
        let ordered = head.resource.identifier_of(&["FILL", "ACSN"]);
        ordered
            .into_iter()
            .chain(numbers)
            .chain(referenced)
            .for_each(|identifier| report.offer_id(&identifier.value));
        if is_report {
            let id = &head.resource.id;
            report.identity.id_is_local = !report.identity.has_sample_id
                && id.parse::<u64>().is_ok_and(|number| number.to_string() == *id);
            report.identity.specimen = head
                .resource
                .identifier
                .first()
                .map(|identifier| identifier.value.clone())
                .filter(|value| parse::is_identifier(value));
            report.offer_id(id);
            let (code, status) = (&head.resource.code, dictionary.status(&head.resource.status));
            let description = Vec::from_iter(code.texts().chain([&*head.resource.conclusion])).join(" ");
            report.offer_service(
                code.texts().last().unwrap_or(""),
                &description,
                status < Status::Final,
                dictionary,
            );
            head.resource.identifier.iter().for_each(|identifier| report.offer_id(&identifier.value));
            report.cancelled = status == Status::Withdrawn;
            if head.resource.result.iter().any(|reference| self.resolve(head, reference).is_none()) {
                report.sample.warnings.push(message!(source.missing_results));
            }
        }

        for extension in &head.resource.extension {
            report.sample.control |= extension.url == CONTROL_RUN && extension.value_boolean;
            if extension.url == LOCAL_TIME {
                report.offer_date(&extension.value_string, dictionary);
            }
        }
        specimen
            .into_iter()
            .chain(all().map(|stored| &stored.resource))
            .for_each(|resource| report.offer_date(resource.effective(), dictionary));
        report.issued = DateStyle::default().moment(&head.resource.issued).ok();
        if let (true, Some(patient), Some(moment)) =
            (report.sample.id.is_empty(), &report.sample.patient_id, report.sample.collected_at)
        {
            report.sample.id = format!("{patient}@{moment}");
        }
        for Stored { resource, .. } in observations() {
            for part in [resource].into_iter().chain(&resource.component) {
                observe(&mut report, part, resource, dictionary);
            }
        }
        Some(report)
    }

    fn about(&self, stored: &Stored, dictionary: &Dictionary) -> Report {
        let id = self.patient_key(stored).1;

        let Some(patient) =
            self.resolve(stored, &stored.resource.subject).map(|at| &self.resources[at].resource)
        else {
            return Report::about(id, "", "", "", dictionary);
        };
        let name = patient.name.first().map(|name| {
            format!("{} {}", name.family, name.given.first().and_then(Option::as_deref).unwrap_or(""))
        });

        let mut report =
            Report::about(id, &name.unwrap_or_default(), &patient.birth_date, &patient.gender, dictionary);
        if dictionary.reads_workups() {
            let number =
                patient.identifier.iter().find(|number| number.value == id && !number.system.is_empty());
            report.identity.authority = number.map(|number| number.system.clone());
        }
        report
    }
}

/// `whole` is the observation itself, or the one that it is a component of.
fn observe(report: &mut Report, observation: &Resource, whole: &Resource, dictionary: &mut Dictionary) {
    if observation.code.coding.iter().any(|coding| coding.system == INTERPRETATIONS) {
        return;
    }
    let texts: Vec<_> = observation.code.texts().take(16).collect();
    let units = observation
        .value_quantity
        .as_ref()
        .map_or(["", ""], |quantity| [&quantity.code, &quantity.unit].map(String::as_str));
    let is_known = |meaning: &Meaning| match meaning {
        Meaning::Result(named) => Unit::parse(named.analyte, &named.unit).is_some(),
        Meaning::Fact(heading) => heading.span.is_some(),
        Meaning::Workup(test) => test.topic.and_then(|topic| topic.question().factor(&test.unit)).is_some(),
        Meaning::Unread(_) => false,
    };
    // The UCUM code is meant for machines, but the unit as printed is sometimes the only one that is right.
    let by_code =
        dictionary.meaning(&texts, units[0]).filter(|meaning| is_known(meaning) || units[1].is_empty());
    let Some(meaning) = by_code.or_else(|| dictionary.meaning(&texts, units[1])) else { return };
    let flags = observation.interpretation.all().iter().flat_map(|concept| {
        let codes = concept.coding.iter().map(|coding| &coding.code);
        codes.chain(concept.coding.is_empty().then_some(&concept.text))
    });
    let (flag, status) =
        (flags.filter_map(|flag| dictionary.flag(flag)).max(), dictionary.status(&whole.status));
    if let Some(statement) = report.observe(meaning, observation.value(), flag, status, dictionary) {
        let texts = observation.value_codeable_concept.iter().flat_map(Concept::texts);
        statement.qualify(
            &whole.id,
            DateStyle::default().moment(whole.effective()).ok(),
            &observation.range(),
            texts,
        );
    }
}
