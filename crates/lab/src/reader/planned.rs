//! A wide table's batches, each with the plan that reads it.
//!
//! The plan changes when later rows show what the first did not. While a value hangs on that, the reader keeps some
//! batches ahead of what it gives out. A contradiction that comes too late even so is an error.

use std::sync::Arc;

use hemalens_table::Parameter;
use hemalens_table::parse::DateStyle;
use hemalens_table::read::{RowStream, Rows};

use crate::field::Field;
use crate::table::late::Late;
use crate::table::mapping::Mapping;
use crate::table::watch;
use crate::table::wide::Plan;
use crate::{Error, ReadOptions, Result};

const BATCHES_AHEAD: usize = 32;
const BYTES_AHEAD: usize = 32 << 20;

/// The later rows of a table, as far as they have been seen.
#[derive(Clone)]
pub(super) struct Lookout {
    pub late: Late,
    /// The number of rows that `late` has seen, and that the stream has read.
    seen: usize,
    read: usize,
}

impl Lookout {
    /// `first` is the batch that the stream gave last. With `is_whole`, it looks to the table's end.
    pub fn new(
        mapping: &Mapping,
        first: &Rows,
        stream: &mut RowStream,
        options: &ReadOptions,
        is_whole: bool,
    ) -> Result<Option<Self>> {
        let Some(late) = RowStream::may_go_on(first).then(|| Late::new(mapping, first, options)).flatten()
        else {
            return Ok(None);
        };
        let mut lookout = Self { late, seen: first.len(), read: first.len() };
        lookout.look(stream, is_whole)?;
        Ok(Some(lookout))
    }

    /// Looks at least at the next batch, and says whether it saw something new.
    fn look(&mut self, stream: &mut RowStream, is_whole: bool) -> Result<bool> {
        let mut is_news = false;
        while !self.late.is_settled() {
            let has_room = || {
                stream.ahead().len() < BATCHES_AHEAD
                    && stream.ahead().map(Rows::bytes).sum::<usize>() < BYTES_AHEAD
            };
            if !(is_whole || stream.ahead().len() == 0 || (self.late.is_at_risk && has_room())) {
                break;
            }
            let Some(rows) = stream.look_ahead()? else { break };
            is_news |= self.late.scan(rows, self.seen.saturating_sub(self.read));
            self.read += rows.len();
            self.seen = self.seen.max(self.read);
        }
        Ok(is_news)
    }
}

#[derive(Clone)]
pub(super) struct Planner {
    pub plan: Arc<Plan>,
    watch: Option<(Lookout, Arc<(Mapping, ReadOptions)>)>,
    /// What the plan was made with.
    dates: DateStyle,
    last_line: usize,
}

impl Planner {
    pub fn new(plan: Plan, lookout: Option<Lookout>, mapping: Mapping, options: &ReadOptions) -> Self {
        let dates = lookout.as_ref().map(|lookout| lookout.late.dates).unwrap_or_default();
        let watch = lookout.map(|lookout| (lookout, Arc::new((mapping, options.clone()))));
        Self { plan: plan.into(), watch, dates, last_line: 0 }
    }

    /// For the same table, read again from its start.
    pub fn again(&self) -> Self {
        let mut again = self.clone();
        again.watch.iter_mut().for_each(|(lookout, _)| lookout.read = 0);
        again
    }

    /// The next rows, which [`Self::plan`] then reads; none at the end. Notes go into the stream's layout.
    pub fn batch(&mut self, stream: &mut RowStream) -> Result<Rows> {
        if let Some((lookout, _)) = &mut self.watch
            && lookout.look(stream, false)?
        {
            self.plan_again(stream)?;
        }
        let rows = stream.batch()?;
        self.last_line = rows.len().checked_sub(1).map_or(self.last_line, |last| rows.row(last).line);
        Ok(rows)
    }

    fn plan_again(&mut self, stream: &mut RowStream) -> Result<()> {
        let Some((Lookout { late, .. }, settings)) = &self.watch else { return Ok(()) };
        let ((mapping, options), mut notes) = (&**settings, Vec::new());
        let dates_decide = mapping.column(Field::BirthDate).or(mapping.column(Field::TransfusedOn)).is_some();
        let dates = late.dates.stating(options.dates.map(DateStyle::from).unwrap_or_default());
        if self.last_line > 0 && dates_decide && dates.contradicts(self.dates) {
            let problem = format!(
                "the dates after row {} are written in another order or calendar than those before",
                self.last_line
            );
            return Err(Error::invalid(problem + "; split the file where they change")
                .or_else(Parameter::Dates.to("state the order of dates")));
        }
        let plan = Plan::new(mapping, &stream.layout, &late.evidence, options, &mut notes)?
            .watching(watch::others(mapping, &stream.layout, &late.evidence, options));
        let changed = plan.results.iter().zip(&self.plan.results).find(|(new, old)| {
            new.verdict.unit() != old.verdict.unit() && late.has_value(new.column, self.last_line)
        });
        if let Some((result, _)) = changed {
            let problem =
                format!("the values after row {} show another unit than those before", self.last_line);
            return Err(Error::invalid(problem + "; split the file where it changes")
                .or_else(Parameter::Unit.to("state the unit").of(result.analyte.key()))
                .in_column(&stream.layout.headers[result.column]));
        }
        stream.layout.notes.append(&mut notes);
        (self.plan, self.dates) = (plan.into(), late.dates);
        Ok(())
    }
}
