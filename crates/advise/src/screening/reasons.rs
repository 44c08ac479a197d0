//! Reasons in words. They hold each person's own values, so they are much of the work of screening, and their
//! phrases are looked up once.

use hemalens_clinic::screening::{Comparison, Quantity, Reason, Rule};
use hemalens_lab::Analyte;
use hemalens_table::Decimal;
use hemalens_wording::{Phrase, Wording, message};

pub(super) struct ReasonWords {
    /// By rule: its words alone, and those before and after its grounds.
    rules: Vec<[String; 3]>,
    /// By relation.
    comparisons: [Phrase; 3],
    /// By analyte: as measured, and as calculated.
    analytes: Vec<[String; 2]>,
    total: String,
}

impl ReasonWords {
    pub fn new(wording: &Wording) -> Self {
        // TOML's text cannot hold a NUL by accident.
        const GAP: &str = "\0";
        let around = |rule: Rule| {
            let whole = wording.say(&message!(grounds.reason, reason = rule, grounds = GAP));
            let (before, after) = whole.split_once(GAP).unwrap_or((&whole, ""));
            [wording.say(&rule.message()), before.to_owned(), after.replace(GAP, "")]
        };
        let names = |&analyte: &Analyte| {
            [analyte.message(), message!(grounds.calculated, analyte)].map(|name| wording.say(&name))
        };
        let phrase = |key| wording.phrase("grounds", key).cloned().unwrap_or_default();
        Self {
            rules: Rule::ALL.map(around).into(),
            comparisons: ["below", "above", "at_least"].map(phrase),
            analytes: Analyte::ALL.iter().map(names).collect(),
            total: wording.say(&message!(grounds.total)),
        }
    }

    /// As in `Low indices (calculated MCH 19.6 is below 27); Iron deficiency (Ferritin <5 is below 15)`.
    pub fn append<'a>(&self, reasons: impl IntoIterator<Item = &'a Reason>, text: &mut String) {
        for (at, Reason { rule, grounds }) in reasons.into_iter().enumerate() {
            let [alone, before, after] = &self.rules[*rule as usize];
            if at > 0 {
                text.push_str("; ");
            }
            let mut grounds = grounds.iter().flatten();
            let Some(first) = grounds.next() else {
                text.push_str(alone);
                continue;
            };
            text.push_str(before);
            self.append_comparison(first, text);
            for more in grounds {
                text.push_str(", ");
                self.append_comparison(more, text);
            }
            text.push_str(after);
        }
    }

    fn append_comparison(&self, Comparison { level, relation, limit }: &Comparison, text: &mut String) {
        self.comparisons[*relation as usize].append(text, |placeholder, text| {
            match (placeholder, level.name) {
                ("value", _) => {
                    text.push_str(level.bound.sign());
                    Decimal(level.value).append_to(text);
                }
                ("limit", _) => Decimal(*limit).append_to(text),
                (_, Quantity::Measured(analyte)) => text.push_str(&self.analytes[analyte as usize][0]),
                (_, Quantity::Calculated(analyte)) => text.push_str(&self.analytes[analyte as usize][1]),
                (_, Quantity::Total) => text.push_str(&self.total),
            }
        });
    }
}
