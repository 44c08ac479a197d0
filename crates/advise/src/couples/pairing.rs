//! The rows of a file as couples.

use std::collections::HashMap;

use hemalens_clinic::couple::Partner;
use hemalens_lab::{Error, FileSummary, Input, ReadOptions, Sample, parse, quoted};
use hemalens_table::{DisjointSets, Parameter};
use hemalens_wording::message;
use indexmap::IndexMap;

use super::couple::{Basis, Couple, Member};
use super::rows::{Couples, Unpaired};
use crate::screening::{Result, Screener, Screening, has_column};

type Person = (Sample, Screening);

/// The columns that make couples of a file's rows. Each has usual names, which serve if none is given.
#[derive(Clone, Debug, Default)]
pub struct Pairing {
    /// Partners share its value or, where its name speaks of a partner, it holds the other's identifier.
    pub pair_by: Option<String>,
    /// DNA results, written as states.
    pub genotype: Option<String>,
}

const USUAL_PAIRS: &[&str] = &["couple", "couple_id", "partner_id"];
const USUAL_GENOTYPES: &[&str] = &["genotype", "dna"];

/// The headers that pair rows or give genotypes, unless others are named.
pub fn usual_columns() -> impl Iterator<Item = String> {
    USUAL_PAIRS.iter().chain(USUAL_GENOTYPES).map(ToString::to_string)
}

/// Screens the inputs and pairs their rows.
pub fn from_file(
    screener: &Screener,
    inputs: &[Input],
    options: &ReadOptions,
    pairing: &Pairing,
) -> Result<(Couples, Vec<FileSummary>)> {
    let candidates = |given: &Option<String>, usual: &[&str]| match given {
        Some(name) => vec![name.clone()],
        None => usual.iter().map(ToString::to_string).collect(),
    };
    let (pairs, genotypes) =
        (candidates(&pairing.pair_by, USUAL_PAIRS), candidates(&pairing.genotype, USUAL_GENOTYPES));
    let keep_if_present = [&pairs[..], &genotypes].concat();
    let mut reader =
        screener.read(inputs, &ReadOptions { keep: Vec::new(), keep_if_present, ..options.clone() })?;
    let find = |names: &[String], parameter: Parameter| {
        let missing = || {
            Error::invalid(format!("there is no column {}", quoted(&names[0])))
                .or_else(parameter.to("name the right one"))
        };
        names.iter().position(|name| has_column(&reader, name)).ok_or_else(missing)
    };
    // Messages have no columns, but may still give a patient's identifier or the like.
    let has_messages = reader.files().iter().any(|file| file.columns.is_empty());
    let pair_at =
        if has_messages && pairing.pair_by.is_some() { 0 } else { find(&pairs, Parameter::PairBy)? };
    let genotype_at = match find(&genotypes, Parameter::Genotype) {
        Err(_) if pairing.genotype.is_none() => None,
        found => Some(pairs.len() + found?),
    };
    let mut people = screener.screen_all(&mut reader)?.people;
    people.retain(|(sample, _)| !sample.control);
    let member = |person| member(person, genotype_at);

    let (mut couples, mut unpaired) = (Vec::new(), placeholders(&people, pair_at));
    for (key, rows) in groups(&people, &pairs[pair_at], pair_at) {
        let ids = || rows.iter().map(|(sample, _)| quoted(&sample.id)).take(6).collect::<Vec<_>>().join(", ");
        let members = match rows[..] {
            [only] => Ok([member(only)?, Member::without_sample(Basis::Absent, Partner::untested())]),
            [(a, _), (b, _)] if are_of_one_person(a, b) => {
                Err(message!(couple_step.same_person, ids = ids()))
            }
            [first, second] => Ok([member(first)?, member(second)?]),
            _ => Err(message!(couple_step.too_many_rows, count = rows.len(), ids = ids())),
        };
        let weeks = rows.iter().filter_map(|(sample, _)| sample.gestation_weeks).reduce(f64::max);
        match members {
            Ok(members) if key.is_empty() => couples.push(Couple::new(rows[0].0.id.clone(), members, weeks)),
            Ok(members) => couples.push(Couple::new(key, members, weeks)),
            Err(problem) => unpaired.push(Unpaired { key, problem }),
        }
    }
    couples.sort_by(Couple::priority);
    Ok((
        Couples { couples, unpaired, from_file: true, wording: screener.wording().clone() },
        reader.files().to_vec(),
    ))
}

fn are_of_one_person(a: &Sample, b: &Sample) -> bool {
    let are_same =
        |a: &str, b: &str| parse::id_key(a) == parse::id_key(b) && (a == "0" || parse::is_identifier(a));
    are_same(&a.id, &b.id)
        || a.patient_id.as_ref().zip(b.patient_id.as_ref()).is_some_and(|(a, b)| are_same(a, b))
}

/// A line for each value that looks like a couple's and pairs nobody. Plain words for "no partner" need none.
fn placeholders(people: &[Person], kept_at: usize) -> Vec<Unpaired> {
    let says_none = |text: &str| text == "0" || parse::is_unknown(text) || parse::WORDS.never.has(text);
    let mut counts = IndexMap::<&str, usize>::new();
    let values = people.iter().filter_map(|(sample, _)| Some(sample.kept.get(kept_at)?.trim()));
    values
        .filter(|text| !parse::is_identifier(text) && !says_none(text))
        .for_each(|text| *counts.entry(text).or_default() += 1);
    let unpaired = |(key, count): (&str, usize)| Unpaired {
        key: key.to_owned(),
        problem: message!(couple_step.placeholder, count),
    };
    counts.into_iter().map(unpaired).collect()
}

/// Rows by couple, in order of first appearance. A row with no value stands alone.
fn groups<'a>(people: &'a [Person], column: &str, kept_at: usize) -> Vec<(String, Vec<&'a Person>)> {
    let names_partner =
        ["partner", "spouse", "husband", "wife"].iter().any(|word| column.to_lowercase().contains(word));
    // Two people whose partner is "unknown" or 0 are no couple, but couples may be numbered from 0.
    let is_key = |text: &&str| parse::is_identifier(text) || (!names_partner && *text == "0");
    let value = |row: usize| people[row].0.kept.get(kept_at).map(|text| text.trim()).filter(is_key);
    let mut rows_by_id: HashMap<&str, Vec<usize>> = HashMap::new();
    for (row, (sample, _)) in people.iter().enumerate().filter(|_| names_partner) {
        let ids = [Some(&sample.id), sample.patient_id.as_ref().filter(|id| **id != sample.id)];
        ids.into_iter().flatten().for_each(|id| rows_by_id.entry(parse::id_key(id)).or_default().push(row));
    }
    let mut links = DisjointSets::new(people.len());
    let mut first_with_value: HashMap<String, usize> = HashMap::new();
    for (row, value) in (0..people.len()).filter_map(|row| Some((row, parse::id_key(value(row)?)))) {
        links.join(row, *first_with_value.entry(value.to_lowercase()).or_insert(row));
        rows_by_id.remove(value).into_iter().flatten().for_each(|named| links.join(row, named));
    }
    let mut groups: IndexMap<usize, (String, Vec<&Person>)> = IndexMap::new();
    for (row, person) in people.iter().enumerate() {
        let (key, rows) = groups.entry(links.first(row)).or_default();
        if key.is_empty() {
            value(row).unwrap_or_default().clone_into(key);
        }
        rows.push(person);
    }
    groups.into_values().collect()
}

fn member((sample, screening): &Person, genotype_at: Option<usize>) -> Result<Member> {
    let assessment = &screening.assessment;
    let mut partner = Partner::screened(assessment);
    let dna = genotype_at
        .and_then(|at| sample.kept.get(at))
        .map(|text| text.trim())
        .filter(|text| !parse::is_missing(text));
    if let Some(dna) = dna {
        let stated: Partner =
            dna.parse().map_err(|error| Error::invalid(format!("sample {}: {error}", quoted(&sample.id))))?;
        // A result that finds nothing does not say what was looked for, so it settles no doubt.
        if assessment.doubts().none().is_some() || stated.is_known_carrier() {
            partner = partner.with_dna(stated);
        }
    }
    let basis = Basis::Screened { finding: assessment.finding(), dna: dna.map(str::to_owned) };
    let needs_partner_tested = partner.is_known_carrier() || assessment.test_partner() == Some(true);
    Ok(Member {
        id: Some(sample.id.clone()),
        basis,
        partner,
        doubts: assessment.doubts().clone(),
        needs_partner_tested,
    })
}
