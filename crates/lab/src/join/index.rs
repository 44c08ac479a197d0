//! Which records share an id, from 16 bytes for each id.

use std::hash::BuildHasher;

use hemalens_table::DisjointSets;
use rustc_hash::FxBuildHasher;

use super::strays::{Kind, rough_keys};
use crate::record::Record;

#[derive(Default)]
pub(crate) struct Index {
    keys: Vec<Key>,
    count: u32,
    /// The rows that tell an infant's age, in tables without counts.
    infants: Vec<u32>,
    has_results: Vec<bool>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Key {
    /// A collision only costs a closer look.
    hash: u64,
    position: u32,
    /// Two counts of one patient are unrelated, unless something else wants one of them.
    binds: bool,
}

impl Index {
    pub fn add(&mut self, record: &Record) {
        let is_supplement = record.is_supplement() || record.is_only_facts();
        let is_infant = record.is_only_facts() && !record.is_among_counts && record.may_be_infant();
        self.infants.extend(is_infant.then_some(self.count));
        self.has_results.push(!record.is_only_facts() && !record.entries.is_empty());
        let keys = rough_keys(record).into_iter().map(|(hash, kind)| {
            let binds = match kind {
                Kind::Sample => is_supplement || (record.table.is_none() && record.identity.has_sample_id),
                Kind::Patient => is_supplement,
                Kind::Long => false,
                Kind::Rounded => true,
            };
            Key { hash, position: self.count, binds }
        });
        // A server's counter means nothing to others, but its report may be sent again.
        let local = record.identity.id_is_local.then(|| FxBuildHasher.hash_one(&record.sample.id));
        self.keys.extend(local.map(|hash| Key { hash, position: self.count, binds: true }));
        self.keys.extend(keys);
        self.count += 1;
    }

    /// The position of each record that is related to another, after that of the first of its group; in order.
    /// With them, whether an infant's age belongs to no results.
    pub fn groups(mut self) -> (Vec<(usize, usize)>, bool) {
        self.keys.sort_unstable();
        let mut sets = DisjointSets::new(self.count as usize);
        let mut related = Vec::new();
        let runs = self.keys.chunk_by(|a, b| a.hash == b.hash);
        for run in runs.filter(|run| run.len() > 1 && run.iter().any(|key| key.binds)) {
            for key in run {
                sets.join(run[0].position as usize, key.position as usize);
                related.push(key.position);
            }
        }
        let mut groups: Vec<_> =
            related.into_iter().map(|position| (sets.first(position as usize), position as usize)).collect();
        groups.sort_unstable();
        groups.dedup();
        for &(first, member) in &groups {
            self.has_results[first] |= self.has_results[member];
        }
        let has_stray_infant = self.infants.iter().any(|&at| !self.has_results[sets.first(at as usize)]);
        (groups, has_stray_infant)
    }
}
