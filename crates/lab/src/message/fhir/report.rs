//! A DiagnosticReport, or a group of Observations, as one order.

use hemalens_table::parse::{DateStyle, is_identifier};
use hemalens_wording::message;

use super::observation;
use super::resource::{Identifier, Reference, Resource};
use super::store::{Store, Stored};
use crate::dictionary::Dictionary;
use crate::field::Field;
use crate::filing::{self, Purpose};
use crate::message::draft::Draft;
use crate::message::kinds::{is_cord_blood, is_other_fluid};
use crate::message::own;
use crate::message::patient::Heading;
use crate::quoted;
use crate::report::Report;
use crate::revision::Progress;

impl Store {
    /// `head` is the DiagnosticReport, or else the first of the Observations.
    pub(super) fn draft(&self, head: &Stored, members: &[usize], dictionary: &mut Dictionary) -> Draft {
        let is_report = head.resource.resource_type == "DiagnosticReport";
        let every = || members.iter().map(|at| &self.resources[*at]);
        let is_head_of_blood = self.is_of_blood(head);
        let of_blood: Vec<_> =
            every().filter(|it| self.is_of_blood(it).or(is_head_of_blood) != Some(false)).collect();
        let all = || [head].into_iter().chain(of_blood.iter().copied());
        let about = [head]
            .into_iter()
            .chain(every())
            .find(|it| !it.resource.subject.key().is_empty())
            .unwrap_or(head);
        let mut draft = Draft::new(self.about(about, dictionary));

        let filler = head.resource.identifier_of(&["FILL", "ACSN"]);
        filler.iter().for_each(|filler| draft.report.offer_id(&filler.value));
        draft.filing().filler = filler.map(Identifier::filed);
        let mut drawn = all().flat_map(|from| from.resource.specimen.all().iter().map(move |it| (from, it)));
        let drawn = drawn.find(|(from, reference)| !self.is_other_fluid(from, reference));
        let specimen =
            drawn.and_then(|(from, reference)| self.specimen(&mut draft, from, reference, dictionary));
        if is_report {
            self.read_report(&mut draft, head, members, dictionary);
        }
        all().take(2).for_each(|stored| self.read_request(&mut draft, stored));

        let (report, resource) = (&mut draft.report, &head.resource);
        for extension in resource.extension.iter().chain(&resource.effective_extensions.extension) {
            report.sample.control |= extension.url == own::CONTROL_RUN && extension.value_boolean;
            let is_time = [own::LOCAL_TIME, own::ORIGINAL_TEXT].contains(&&*extension.url);
            if is_time && extension.value_string.starts_with(resource.effective()) {
                report.offer_date(&extension.value_string, dictionary);
            }
        }
        let resources = || specimen.into_iter().chain(all().map(|stored| &stored.resource));
        resources().for_each(|resource| report.offer_date(resource.effective(), dictionary));
        report.issued = DateStyle::default().moment(&resource.issued).ok();
        if let (true, Some(patient), Some(moment)) =
            (report.sample.id.is_empty(), &report.sample.patient_id, report.sample.collected_at)
        {
            report.sample.id = format!("{patient}@{moment}");
        }

        for Stored { resource, .. } in &of_blood {
            for part in [resource].into_iter().chain(&resource.component) {
                observation::read(&mut draft, part, resource, dictionary);
            }
        }
        every().flat_map(|stored| stored.resource.notes()).for_each(|note| draft.remarks.add(note));
        let patient = self.target(about, &about.resource.subject);
        for resource in resources().chain(patient).flat_map(|it| [it].into_iter().chain(&it.component)) {
            let modifiers = resource.modifiers().map(|name| message!(doubt.modifier, name = quoted(name)));
            draft.reservations.extend(modifiers);
            if resource.meta.security.iter().any(|label| [own::TEST_DATA, "TRAIN"].contains(&&*label.code)) {
                draft.filing().purpose = Some(Purpose::Training);
            }
        }
        draft
    }

    fn target(&self, from: &Stored, reference: &Reference) -> Option<&Resource> {
        self.resolve(from, reference).map(|at| &self.resources[at].resource)
    }

    fn is_other_fluid(&self, from: &Stored, specimen: &Reference) -> bool {
        is_other_fluid(
            &self.target(from, specimen).map_or_else(|| specimen.display.clone(), |it| it.kind.prose()),
        )
    }

    /// Whether any of its own specimens may be blood, if it has some.
    fn is_of_blood(&self, stored: &Stored) -> Option<bool> {
        let specimens = stored.resource.specimen.all();
        (!specimens.is_empty())
            .then(|| specimens.iter().any(|specimen| !self.is_other_fluid(stored, specimen)))
    }

    fn specimen(
        &self,
        draft: &mut Draft,
        from: &Stored,
        reference: &Reference,
        dictionary: &Dictionary,
    ) -> Option<&Resource> {
        let specimen = self.target(from, reference);
        let numbers =
            specimen.into_iter().flat_map(|it| [&it.accession_identifier].into_iter().chain(&it.identifier));
        let mut numbers = numbers.chain(reference.identifier.as_deref());
        numbers.clone().for_each(|number| draft.report.offer_id(&number.value));
        draft.filing().specimen = numbers.find(|number| is_identifier(&number.value)).map(Identifier::filed);
        if let Some(url) = reference.on_server() {
            draft.filing().references.get_or_insert_default().specimen = Some(url);
        }
        let specimen = specimen?;
        specimen.kind.texts().for_each(|text| draft.report.read(Field::Specimen, text, dictionary));
        draft.is_of_cord |= is_cord_blood(&specimen.kind.prose());
        let kind = specimen.kind.coding.first();
        draft.filing().specimen_type = kind.map(|it| [&it.code, &it.display, &it.system].map(String::clone));
        if matches!(&*specimen.status, "unsatisfactory" | "entered-in-error") {
            draft.reservations.push(message!(doubt.rejected_specimen, reason = quoted(&specimen.status)));
        }
        specimen.notes().for_each(|note| draft.remarks.add(note));
        specimen.condition.all().iter().for_each(|condition| draft.remarks.add(&condition.prose()));
        Some(specimen)
    }

    fn read_report(&self, draft: &mut Draft, head: &Stored, members: &[usize], dictionary: &Dictionary) {
        let (resource, report) = (&head.resource, &mut draft.report);
        let id = &resource.id;
        report.identity.id_is_local =
            !report.identity.has_sample_id && id.parse::<u64>().is_ok_and(|number| number.to_string() == *id);
        report.identity.specimen =
            resource.identifier.first().map(|it| it.value.clone()).filter(|it| is_identifier(it));
        if report.sample.id.is_empty() || !resource.code.has_code(&[own::SERVICE.0]) {
            report.offer_id(id);
        }
        resource.identifier.iter().for_each(|identifier| report.offer_id(&identifier.value));
        let code = resource.code.texts().last().unwrap_or("");
        draft.ordered(code, &resource.code.prose(), Progress::of_order(&resource.status), dictionary);
        if let Some(order) = &mut draft.report.order {
            order.description.extend([" ", &resource.conclusion]);
        }

        // Our own conclusion repeats our interpretations, which are no comments.
        let mut conclusion = resource.conclusion.clone();
        let own = members.iter().map(|at| &self.resources[*at].resource);
        for own in own.filter(|it| observation::interpretation(it).is_some()).take(100) {
            if let Some(text) = &own.value_string {
                conclusion = conclusion.replacen(&format!("{}: {text}", own.code.text), "", 1);
            }
        }
        draft.remarks.add(&conclusion);
        resource.notes().for_each(|note| draft.remarks.add(note));
        resource.conclusion_code.all().iter().for_each(|code| draft.remarks.add_coded(&code.coded()));
        if let Some(form) = resource.presented_form.first() {
            draft.attach(if form.title.is_empty() { "presentedForm" } else { &form.title }, None);
        }

        let panels = members.iter().map(|at| &self.resources[*at]);
        let mut found = [head].into_iter().chain(panels).flat_map(|from| {
            from.resource
                .result
                .iter()
                .chain(&from.resource.has_member)
                .map(|member| self.resolve(from, member))
        });
        if found.any(|at| at.is_none_or(|at| members.binary_search(&at).is_err())) {
            draft.report.sample.warnings.push(message!(source.missing_results));
            draft.reservations.push(message!(doubt.missing_results));
        }
    }

    /// The order's numbers, and the reasons for it.
    fn read_request(&self, draft: &mut Draft, stored: &Stored) {
        let mut placer = stored.resource.identifier_of(&["PLAC"]);
        for reference in stored.resource.based_on.iter().take(16) {
            let request = self.target(stored, reference);
            let number = request.and_then(|it| it.identifier_of(&["PLAC"]).or(it.identifier.first()));
            placer = placer.or(reference.identifier.as_deref()).or(number);
            let based_on = &mut draft.filing().references.get_or_insert_default().based_on;
            based_on.extend(reference.on_server().filter(|url| !based_on.contains(url)));
            let Some(request) = request else { continue };
            request
                .reason_code
                .all()
                .iter()
                .for_each(|reason| _ = draft.remarks.add_diagnosis(&reason.coded()));
            request.notes().for_each(|note| draft.remarks.add(note));
        }
        let filing = draft.filing();
        filing.placer = filing.placer.take().or(placer.map(Identifier::filed));
    }

    /// A report about the subject of this resource.
    pub(super) fn about(&self, stored: &Stored, dictionary: &Dictionary) -> Report {
        let subject = &stored.resource.subject;
        let patient = self.target(stored, subject);
        let numbers = patient.into_iter().flat_map(|it| &it.identifier).chain(subject.identifier.as_deref());
        let mut numbers: Vec<_> = numbers.take(32).map(Identifier::filed).collect();
        // A contained patient's own id means nothing outside its report.
        let last_part =
            subject.reference.split("/_history/").next().and_then(|url| url.rsplit(['/', ':']).next());
        let own = patient.map(|it| it.id.as_str()).filter(|id| !id.is_empty()).or(last_part);
        if let Some(own) = own.filter(|_| !subject.reference.starts_with('#')) {
            numbers.push(filing::Identifier {
                value: own.to_owned(),
                kind: filing::RESOURCE_ID.into(),
                ..Default::default()
            });
        }
        let mut heading = Heading::default();
        heading.filing.references = subject
            .on_server()
            .map(|url| filing::References { patient: Some(url), ..Default::default() }.into());
        let name = patient.and_then(|it| it.name.first()).map(|name| {
            format!("{} {}", name.family, name.given.first().and_then(Option::as_deref).unwrap_or(""))
        });
        let (birth, sex) = patient.map_or(("", ""), |it| (&it.birth_date, &it.gender));
        heading.about(numbers, [&name.unwrap_or_default(), birth, sex], dictionary)
    }
}
