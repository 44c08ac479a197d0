//! One DiagnosticReport for each sample, with its Observations, as entries of one Bundle.

use std::io::{self, Write};

use serde_json::{Value, json};

use super::lines::{Answer, Content, Line, System, lines};
use super::numbers::Numbers;
use super::writer::MessageWriter;
use crate::filing::{Filing, Identifier, Purpose, References};
use crate::message::own;
use crate::revision::Status;
use crate::{Bound, Sample, Sex};

impl<W: Write> MessageWriter<W> {
    pub(super) fn write_fhir(&mut self, sample: &Sample, answer: &Answer<'_>) -> io::Result<()> {
        let numbers = Numbers::of(sample);
        let mut common = self.common(sample, &numbers)?;
        let specimen = self.specimen(sample, numbers.filing, &common)?;
        let resource = |common: &Value, kind: &str, system: &str, (code, label): (&str, &str), status| {
            let mut resource =
                json!({"resourceType": kind, "status": word(status), "code": concept(system, code)});
            resource["code"]["text"] = label.into();
            common.as_object().into_iter().flatten().for_each(|(key, value)| resource[key] = value.clone());
            resource
        };

        let (mut results, mut conclusions) = (Vec::new(), Vec::new());
        for Line { system, code, label, content, mark, status } in lines(sample, answer) {
            if let (System::Interpretation, Content::Text(text)) = (system, &content) {
                conclusions.push(format!("{label}: {text}"));
            }
            let system = match system {
                System::Loinc => "http://loinc.org",
                System::Local => own::FHIR_CODES,
                System::Interpretation => own::FHIR_INTERPRETATIONS,
            };
            let mut observation = resource(&common, "Observation", system, (code, label), status);
            let (key, value) = value(content, status);
            observation[key] = value;
            let system = "http://terminology.hl7.org/CodeSystem/v3-ObservationInterpretation";
            set_list(&mut observation, "interpretation", mark.map(|mark| concept(system, mark.code())));
            specimen.iter().for_each(|specimen| observation["specimen"] = specimen.clone());
            results.push(self.entry(observation)?);
        }
        if let Some(moment) =
            sample.collected_at.filter(|it| it.time.is_some() && it.offset_minutes.is_none())
        {
            common["_effectiveDateTime"] =
                json!({"extension": [{"url": own::ORIGINAL_TEXT, "valueString": moment.to_string()}]});
        }
        let mut report = resource(
            &common,
            "DiagnosticReport",
            own::FHIR_CODES,
            own::SERVICE,
            answer.report_status(sample),
        );
        let placer = numbers.filing.placer.as_ref().map(|placer| identifier(placer, "PLAC"));
        set_list(&mut report, "identifier", [identifier(&numbers.filler, "FILL")].into_iter().chain(placer));
        set_list(&mut report, "specimen", specimen);
        set_list(&mut report, "result", results);
        report["issued"] = self.now.strftime("%Y-%m-%dT%H:%M:%SZ").to_string().into();
        if !conclusions.is_empty() {
            report["conclusion"] = conclusions.join("\n").into();
        }
        self.entry(report).map(drop)
    }

    /// Writes the patient, and gives what the report and its observations all have.
    fn common(
        &mut self,
        sample: &Sample,
        Numbers { filing, patient, .. }: &Numbers<'_>,
    ) -> io::Result<Value> {
        let (mut common, references) = (json!({}), filing.references.as_deref());
        if let Some(number) = patient {
            let gender = sample.sex.map_or("unknown", Sex::key);
            let mut patient = json!({"resourceType": "Patient", "identifier": [identifier(number, &number.kind)], "gender": gender});
            let link = |url| json!({"other": {"reference": url}, "type": "refer"});
            set_list(&mut patient, "link", references.and_then(|it| it.patient.as_ref()).map(link));
            common["subject"] = self.entry(patient)?;
        }
        if let Some(moment) = sample.collected_at {
            let has_no_zone = moment.time.is_some() && moment.offset_minutes.is_none();
            common["effectiveDateTime"] =
                if has_no_zone { moment.date.into() } else { moment }.to_string().into();
        }
        let requests = references.iter().flat_map(|it| &it.based_on).map(|url| json!({"reference": url}));
        let by_number = filing.placer.as_ref().filter(|_| references.is_none_or(|it| it.based_on.is_empty()));
        let by_number = by_number
            .map(|placer| json!({"type": "ServiceRequest", "identifier": identifier(placer, "PLAC")}));
        set_list(&mut common, "basedOn", requests.chain(by_number));
        if filing.purpose > Some(Purpose::Production) {
            let system = "http://terminology.hl7.org/CodeSystem/v3-ActReason";
            common["meta"] = json!({"security": [{"system": system, "code": own::TEST_DATA}]});
        }
        Ok(common)
    }

    /// A reference to the sender's own Specimen, or else to one that is written here.
    fn specimen(&mut self, sample: &Sample, filing: &Filing, common: &Value) -> io::Result<Option<Value>> {
        let number = filing.specimen.as_ref().map(|number| identifier(number, &number.kind));
        if let Some(References { specimen: Some(url), .. }) =
            filing.references.as_deref().filter(|_| !sample.control)
        {
            let mut reference = json!({"reference": url});
            number.into_iter().for_each(|number| reference["identifier"] = number);
            return Ok(Some(reference));
        }
        let mut specimen = json!({"resourceType": "Specimen"});
        set_list(&mut specimen, "identifier", number);
        if let Some([code, text, system]) =
            filing.specimen_type.as_ref().filter(|[code, ..]| !code.is_empty())
        {
            let known = own::SYSTEMS.iter().find(|(name, _)| name == system).map(|(_, url)| *url);
            let system = known.or(system.contains(':').then_some(system)).unwrap_or("");
            specimen["type"]["coding"] =
                json!([filled([("system", system), ("code", code), ("display", text)])]);
        }
        if sample.control {
            specimen["type"]["text"] = "Control material".into();
        }
        if specimen.as_object().is_some_and(|fields| fields.len() == 1) {
            return Ok(None);
        }
        common.get("subject").into_iter().for_each(|subject| specimen["subject"] = subject.clone());
        self.entry(specimen).map(Some)
    }

    /// Writes a bundle's entry, and gives a reference to it.
    fn entry(&mut self, mut resource: Value) -> io::Result<Value> {
        let opening = concat!(r#"{"resourceType":"Bundle","type":"collection","entry":["#, "\n");
        self.out.write_all(if self.ids == 0 { opening } else { ",\n" }.as_bytes())?;
        self.ids += 1;
        // A version 8 UUID, from the time of the run and a counter.
        let time = self.now.as_nanosecond() as u64;
        let (high, middle, low) = (time >> 32, time >> 16 & 0xffff, time & 0xffff);
        let id = format!("{high:08x}-{middle:04x}-8{:03x}-800{:x}-{:012x}", low >> 4, low & 0xf, self.ids);
        let url = format!("urn:uuid:{id}");
        resource["id"] = id.into();
        write!(self.out, r#"{{"fullUrl":"{url}","resource":{resource}}}"#)?;
        Ok(json!({"reference": url}))
    }
}

/// FHIR allows no empty array.
fn set_list(resource: &mut Value, key: &str, items: impl IntoIterator<Item = Value>) {
    let items = Vec::from_iter(items);
    if !items.is_empty() {
        resource[key] = items.into();
    }
}

/// FHIR allows no empty string.
fn filled<const N: usize>(fields: [(&str, &str); N]) -> Value {
    fields.into_iter().filter(|(_, text)| !text.is_empty()).collect()
}

fn concept(system: &str, code: &str) -> Value {
    json!({"coding": [{"system": system, "code": code}]})
}

fn identifier(Identifier { value, issuer, .. }: &Identifier, kind: &str) -> Value {
    let mut identifier = filled([("system", &issuer.system().unwrap_or_default()), ("value", value)]);
    if !kind.is_empty() {
        identifier["type"] = concept("http://terminology.hl7.org/CodeSystem/v2-0203", kind);
    }
    if !issuer.name.is_empty() {
        identifier["assigner"] = json!({"display": issuer.name});
    }
    identifier
}

fn word(status: Status) -> &'static str {
    match status {
        Status::Pending => "registered",
        Status::Preliminary => "preliminary",
        Status::Confirmed | Status::Final => "final",
        Status::Corrected => "corrected",
        Status::Withdrawn => "cancelled",
    }
}

fn value(content: Content<'_>, status: Status) -> (&'static str, Value) {
    match content {
        Content::Text(text) => ("valueString", text.into()),
        Content::Answer(answer) => ("valueBoolean", answer.into()),
        Content::Coded((code, word)) => (
            "valueCodeableConcept",
            json!({"coding": [{"system": own::SNOMED, "code": code, "display": word}]}),
        ),
        Content::NoResult => {
            let reason = if status == Status::Pending { "temp-unknown" } else { "unknown" };
            ("dataAbsentReason", concept("http://terminology.hl7.org/CodeSystem/data-absent-reason", reason))
        }
        Content::Quantity(reading, ucum) => {
            let system = if ucum.is_empty() { "" } else { "http://unitsofmeasure.org" };
            let comparator = if reading.bound == Bound::Exact { "" } else { reading.bound.sign() };
            let mut quantity =
                filled([("unit", ucum), ("system", system), ("code", ucum), ("comparator", comparator)]);
            quantity["value"] = reading.value.into();
            ("valueQuantity", quantity)
        }
    }
}
