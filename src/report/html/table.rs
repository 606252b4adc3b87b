//! Tables whose cells carry their exact values, for sorting and for CSV.

use maud::{Markup, html};

use super::chart::{Basis, Unit};
use super::{LONGEST_TEXT, shortened};
use crate::stats::median;
use crate::units::Interval;

/// A longer table scrolls on a screen, and is cut there on paper. `page.css` has the same number.
const PRINTED_ROWS: usize = 40;

enum Content {
    Text(Vec<String>),
    Numbers(Unit, Vec<Option<f64>>),
}

struct Column {
    title: String,
    basis: Option<Basis>,
    content: Content,
}

/// Built a column at a time, each from the same rows. A column that is all unknown is left out.
pub struct Table<'a, Row> {
    title: String,
    rows: &'a [Row],
    columns: Vec<Column>,
}

impl<'a, Row> Table<'a, Row> {
    pub fn new(title: impl Into<String>, rows: &'a [Row]) -> Self {
        Self { title: title.into(), rows, columns: Vec::new() }
    }

    pub fn text<T: ToString>(mut self, title: &str, cell: impl Fn(&'a Row) -> T) -> Self {
        let cells = self.rows.iter().map(|row| shortened(&cell(row).to_string(), LONGEST_TEXT));
        let cells: Vec<String> = cells.collect();
        if cells.iter().any(|text| !text.is_empty()) {
            let (title, content) = (title.to_owned(), Content::Text(cells));
            self.columns.push(Column { title, basis: None, content });
        }
        self
    }

    pub fn number<T: Into<Option<f64>>>(
        mut self,
        title: &str,
        unit: Unit,
        basis: impl Into<Option<Basis>>,
        cell: impl Fn(&'a Row) -> T,
    ) -> Self {
        let cells = self.rows.iter().map(|row| cell(row).into().filter(|it| it.is_finite()));
        let cells: Vec<Option<f64>> = cells.collect();
        if cells.iter().any(Option::is_some) {
            let (title, content) = (title.to_owned(), Content::Numbers(unit, cells));
            self.columns.push(Column { title, basis: basis.into(), content });
        }
        self
    }

    pub fn count(self, title: &str, cell: impl Fn(&'a Row) -> usize) -> Self {
        self.number(title, Unit::Count, None, |row| cell(row) as f64)
    }

    /// Two columns, so that each end can be sorted and exported as a number.
    pub fn interval(
        self,
        unit: Unit,
        basis: Basis,
        ends: impl Fn(&'a Row) -> Option<Interval>,
    ) -> Self {
        self.number("90% low", unit, basis, |row| Some(ends(row)?.low)).number(
            "90% high",
            unit,
            basis,
            |row| Some(ends(row)?.high),
        )
    }

    pub fn figure(self) -> Markup {
        let count = self.rows.len();
        // All the times of a row are in one unit, which is that of the column with the shortest.
        let times = self.columns.iter().filter_map(|column| match &column.content {
            Content::Numbers(Unit::Seconds, cells) => usual_size(cells.iter().flatten().copied()),
            _ => None,
        });
        let usual_time = times.reduce(f64::min);
        let cells = Vec::from_iter(self.columns.iter().map(|column| column.cells(usual_time)));
        html! {
            @if count > 0 {
                figure.table {
                    figcaption { span.title { (self.title) } }
                    div.scroll tabindex="0" { table {
                        thead { tr { @for column in &self.columns { (column.heading()) } } }
                        tbody { @for row in 0..count {
                            tr { @for column in &cells { (column[row]) } }
                        } }
                    } }
                    @if count > PRINTED_ROWS {
                        p.on-paper { "These are the first " (PRINTED_ROWS) " of " (count) " rows." }
                    }
                }
            }
        }
    }
}

impl Column {
    fn heading(&self) -> Markup {
        let unit = match self.content {
            Content::Numbers(Unit::Seconds, _) => Some("seconds"),
            Content::Numbers(Unit::Bytes, _) => Some("bytes"),
            Content::Numbers(Unit::Usd, _) => Some("USD"),
            Content::Numbers(Unit::Share | Unit::Change, _) => Some("fraction"),
            _ => None,
        };
        let notes: Vec<&str> = self.basis.map(Basis::name).into_iter().chain(unit).collect();
        let exported = match notes[..] {
            [] => self.title.clone(),
            _ => format!("{} ({})", self.title, notes.join(", ")),
        };
        html! {
            th.number[matches!(self.content, Content::Numbers(..))] scope="col" data-name=(exported) {
                button type="button" { (self.title) }
                @if let Some(basis) = self.basis { (basis.badge()) }
            }
        }
    }

    fn cells(&self, usual_time: Option<f64>) -> Vec<Markup> {
        let unmeasured = self.basis.is_some_and(|basis| basis != Basis::Measured);
        match &self.content {
            Content::Text(cells) => {
                cells.iter().map(|text| html! { td.long[text.len() > 28] { (text) } }).collect()
            }
            Content::Numbers(unit, cells) => {
                let values = cells.iter().flatten().copied();
                let usual =
                    usual_time.filter(|_| *unit == Unit::Seconds).or(usual_size(values.clone()));
                let show = unit.show_among(values, usual.unwrap_or(1.0));
                let cell = |cell: &Option<f64>| match *cell {
                    Some(value) => {
                        html! { td.unmeasured[unmeasured] data-value=((value * 1e6).round() / 1e6) { (show(value)) } }
                    }
                    None => html! { td data-value="" { "–" } },
                };
                cells.iter().map(cell).collect()
            }
        }
    }
}

fn usual_size(values: impl Iterator<Item = f64>) -> Option<f64> {
    let sizes = Vec::from_iter(values.map(f64::abs).filter(|size| *size > 0.0));
    (!sizes.is_empty()).then(|| median(&sizes))
}
