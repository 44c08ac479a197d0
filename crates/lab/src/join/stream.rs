//! Records in their order, with each group settled when its first member comes.

use std::collections::VecDeque;

use hemalens_wording::message;
use rustc_hash::FxHashMap;

use super::index::Index;
use super::rules;
use crate::record::Record;
use crate::{Result, Sample};

/// Related records this close are found by reading ahead; those further off are read beforehand.
const LOOK_AHEAD: usize = 500;

pub(crate) type Records = Box<dyn Iterator<Item = Result<Record>> + Send>;

pub(crate) struct Joined {
    records: Records,
    ahead: VecDeque<Option<Record>>,
    position: usize,
    /// Each related record's position, after that of the first of its group; in order.
    groups: VecDeque<(usize, usize)>,
    far: FxHashMap<usize, Record>,
    /// What takes the place of a later member of a group that is settled.
    settled: FxHashMap<usize, Option<Box<Record>>>,
    /// Whether an infant's age was joined to nothing, so that any sample without an age may be theirs.
    has_stray_infant: bool,
}

impl Joined {
    /// `records` gives the records that were indexed, each time that it is called.
    pub fn new(index: Index, records: impl Fn() -> Records) -> Result<Self> {
        let (groups, has_stray_infant) = index.groups();
        let mut wanted: Vec<_> = groups
            .iter()
            .filter(|(first, member)| member - first >= LOOK_AHEAD)
            .map(|(_, member)| *member)
            .collect();
        wanted.sort_unstable();
        let mut far = FxHashMap::default();
        for (position, record) in records().take(wanted.last().map_or(0, |last| last + 1)).enumerate() {
            if wanted.binary_search(&position).is_ok() {
                far.insert(position, record?);
            }
        }
        Ok(Self {
            records: records(),
            ahead: VecDeque::new(),
            position: 0,
            groups: groups.into(),
            far,
            settled: FxHashMap::default(),
            has_stray_infant,
        })
    }

    pub fn next_sample(&mut self) -> Result<Option<Sample>> {
        loop {
            self.settle_group()?;
            self.read_ahead(1)?;
            let Some(record) = self.ahead.pop_front() else { return Ok(None) };
            let record =
                self.settled.remove(&self.position).map_or(record, |settled| settled.map(|record| *record));
            self.position += 1;
            if let Some(mut record) = record.filter(Record::is_sample) {
                if self.has_stray_infant && record.sample.age_years.is_none() && !record.is_only_facts() {
                    record.sample.doubts.raise(message!(doubt.stray_infant));
                }
                return Ok(Some(record.into_sample()));
            }
        }
    }

    fn read_ahead(&mut self, count: usize) -> Result<()> {
        for record in self.records.by_ref().take(count.saturating_sub(self.ahead.len())) {
            self.ahead.push_back(Some(record?));
        }
        Ok(())
    }

    /// Settles the group that starts here, if one does.
    fn settle_group(&mut self) -> Result<()> {
        let (mut positions, mut members) = (Vec::new(), Vec::new());
        while let Some((first, position)) = self.groups.pop_front_if(|(first, _)| *first == self.position) {
            let record = if position - first >= LOOK_AHEAD {
                self.far.remove(&position)
            } else {
                self.read_ahead(position - first + 1)?;
                self.ahead.get_mut(position - first).and_then(Option::take)
            };
            positions.push(position);
            members.push(record.map(Box::new));
        }
        if !members.is_empty() {
            rules::join(&mut members);
            self.settled.extend(positions.into_iter().zip(members));
        }
        Ok(())
    }
}
