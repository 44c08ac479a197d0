//! What a sample means as features.

use std::ops::Range;

use hemalens_lab::{Analyte, Sample, Sex, quoted};
use hemalens_wording::Message;
use ndarray::Array2;

use super::cell::{CellReader, Flaw};
use crate::feature::{spans, width};
use crate::{Feature, Kind};

/// Made once for many samples, which were read with the [`needs`](super::needs) of the same features.
pub(crate) struct Encoder<'a> {
    features: &'a [Feature],
    sources: Vec<(Source<'a>, Range<usize>)>,
    /// Whether a missing red-cell index follows from the others.
    derives: bool,
}

enum Source<'a> {
    Analyte(Analyte),
    Age,
    Sex,
    /// Its place among the sample's extra cells.
    Extra(usize, CellReader<'a>),
}

impl<'a> Encoder<'a> {
    pub fn new(features: &'a [Feature]) -> Self {
        let mut extras = 0;
        let source = |feature: &'a Feature| match feature.kind {
            Kind::Analyte { analyte, .. } => Source::Analyte(analyte),
            Kind::Age => Source::Age,
            Kind::Sex => Source::Sex,
            _ => {
                extras += 1;
                Source::Extra(extras - 1, CellReader::new(feature))
            }
        };
        Self { features, sources: features.iter().map(source).zip(spans(features)).collect(), derives: true }
    }

    pub fn deriving(self, derives: bool) -> Self {
        Self { derives, ..self }
    }

    /// Fills `out`, which starts as missing. `found` learns of each feature, by position, that has a flaw, or that
    /// the sample does not state (`None`): only the reader of its row knows whether that cell was empty.
    #[inline(always)]
    pub fn encode(&self, sample: &Sample, out: &mut [f64], mut found: impl FnMut(usize, Option<Flaw>)) {
        for (position, (source, span)) in self.sources.iter().enumerate() {
            // The usual feature, at once.
            if let Source::Analyte(analyte) = source
                && let Some(value) = sample.measured(*analyte)
            {
                out[span.start] = value;
                continue;
            }
            let stated = match source {
                Source::Analyte(analyte) => sample.reading(*analyte).map(|bound| {
                    found(position, Some(Flaw::Bound));
                    bound.value
                }),
                Source::Age => sample.age_years,
                Source::Sex => sample.sex.map(|sex| f64::from(sex == Sex::Male)),
                Source::Extra(at, reader) => {
                    let flaw =
                        sample.extras.get(*at).and_then(|cell| reader.read(cell, &mut out[span.clone()]));
                    if flaw.is_some() {
                        found(position, flaw);
                    }
                    continue;
                }
            };
            out[span.start] = stated.unwrap_or_else(|| {
                found(position, None);
                match source {
                    Source::Analyte(analyte) if self.derives => sample.derived(*analyte).unwrap_or(f64::NAN),
                    _ => f64::NAN,
                }
            });
        }
    }

    /// One row for each sample. `flawed` gets the positions of the row and the feature.
    #[inline]
    pub fn rows(&self, samples: &[Sample], mut flawed: impl FnMut(usize, usize, Flaw)) -> Array2<f64> {
        let width = width(self.features);
        let mut x = vec![f64::NAN; samples.len() * width];
        for (row, (sample, out)) in samples.iter().zip(x.chunks_exact_mut(width.max(1))).enumerate() {
            self.encode(sample, out, |feature, flaw| {
                flaw.into_iter().for_each(|flaw| flawed(row, feature, flaw))
            });
        }
        Array2::from_shape_vec((samples.len(), width), x).expect("rows are `width` long")
    }

    /// A flaw in words. The sample's own warnings tell of analytes, ages and sexes that could not be read.
    pub fn warning(&self, sample: &Sample, feature: usize, flaw: Flaw) -> Option<Message> {
        match self.sources[feature].0 {
            Source::Analyte(analyte) => {
                Some(flaw.warning(analyte, sample.reading(analyte)?.value.to_string()))
            }
            Source::Extra(at, _) => {
                Some(flaw.warning(
                    self.features[feature].name.clone(),
                    quoted(&sample.extras.get(at)?.cell().text()),
                ))
            }
            Source::Age | Source::Sex => None,
        }
    }
}
