//! One DiagnosticReport for each sample, with its Observations, as entries of one Bundle.

use std::io::{self, Write};

use serde_json::{Value, json};

use super::lines::{Content, Line, ORDER, System, flag_code};
use super::writer::MessageWriter;
use crate::message::fhir::resource::{CONTROL_RUN, INTERPRETATIONS, LOCAL_CODES, LOCAL_TIME};
use crate::{Bound, Sample, Sex};

impl<W: Write> MessageWriter<W> {
    pub(super) fn write_fhir<'a>(
        &mut self,
        sample: &Sample,
        lines: impl Iterator<Item = Line<'a>>,
    ) -> io::Result<()> {
        let identifier = |kind, value: &str| json!([{"type": {"coding": [{"system": "http://terminology.hl7.org/CodeSystem/v2-0203", "code": kind}]}, "value": value}]);
        let mut common = json!({"status": if sample.preliminary { "preliminary" } else { "final" }});
        if let Some(patient) = &sample.patient_id {
            let gender = sample.sex.map_or("unknown", Sex::key);
            common["subject"] = self.entry(
                json!({"resourceType": "Patient", "identifier": identifier("MR", patient), "gender": gender}),
            )?;
        }
        let mut extensions = Vec::new();
        if let Some(moment) = sample.collected_at {
            let has_no_zone = moment.time.is_some() && moment.offset_minutes.is_none();
            common["effectiveDateTime"] =
                if has_no_zone { moment.date.into() } else { moment }.to_string().into();
            extensions
                .extend(has_no_zone.then(|| json!({"url": LOCAL_TIME, "valueString": moment.to_string()})));
        }
        extensions.extend(sample.control.then(|| json!({"url": CONTROL_RUN, "valueBoolean": true})));
        let resource = |kind: &str, system: &str, code: &str, label: &str| {
            let mut resource = json!({"resourceType": kind, "code": {"coding": [{"system": system, "code": code}], "text": label}});
            common.as_object().into_iter().flatten().for_each(|(key, value)| resource[key] = value.clone());
            resource
        };

        let (mut results, mut conclusions) = (Vec::new(), Vec::new());
        for Line { system, code, label, content } in lines {
            if let (System::Interpretation, Content::Text(text)) = (system, &content) {
                conclusions.push(format!("{label}: {text}"));
            }
            let system = match system {
                System::Loinc => "http://loinc.org",
                System::Local => LOCAL_CODES,
                System::Interpretation => INTERPRETATIONS,
            };
            let mut observation = resource("Observation", system, code, label);
            set_value(&mut observation, content);
            results.push(self.entry(observation)?);
        }
        let mut report = resource("DiagnosticReport", LOCAL_CODES, ORDER.0, ORDER.1);
        report["identifier"] = identifier("FILL", &sample.id);
        report["issued"] = self.now.strftime("%Y-%m-%dT%H:%M:%SZ").to_string().into();
        for (key, list) in
            [("result", results), ("extension", extensions)].into_iter().filter(|(_, list)| !list.is_empty())
        {
            report[key] = list.into();
        }
        if !conclusions.is_empty() {
            report["conclusion"] = conclusions.join("\n").into();
        }
        self.entry(report).map(drop)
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

fn set_value(observation: &mut Value, content: Content<'_>) {
    match content {
        Content::Text(text) => observation["valueString"] = text.into(),
        Content::Answer(answer) => observation["valueBoolean"] = answer.into(),
        Content::Quantity(reading, ucum) => {
            let mut quantity = json!({"value": reading.value});
            if !ucum.is_empty() {
                quantity = json!({"value": reading.value, "unit": ucum, "system": "http://unitsofmeasure.org", "code": ucum});
            }
            if reading.bound != Bound::Exact {
                quantity["comparator"] = reading.bound.sign().into();
            }
            observation["valueQuantity"] = quantity;
            if let Some(flag) = reading.flag {
                let system = "http://terminology.hl7.org/CodeSystem/v3-ObservationInterpretation";
                observation["interpretation"] =
                    json!([{"coding": [{"system": system, "code": flag_code(flag)}]}]);
            }
        }
    }
}
