//! Tables of figures, as Markdown.

use std::fmt;

/// How many wrong answers a table lists in full.
const FAULTS_SHOWN: usize = 10;

/// What the geometric mean of a row should be.
#[derive(Clone, Copy)]
pub enum Target {
    AtLeast(f64),
    AtMost(f64),
}

impl Target {
    fn cells(self, mean: f64) -> [String; 2] {
        let (goal, met) = match self {
            Self::AtLeast(goal) => (format!("≥ {goal}"), mean >= goal),
            Self::AtMost(goal) => (format!("≤ {goal}"), mean <= goal),
        };
        [goal, if met { "met" } else { "**missed**" }.to_owned()]
    }
}

#[derive(Clone, Copy)]
enum Kind {
    Figure,
    Judged(Target),
    /// A route's weight over the optimum.
    Length,
    /// Whole numbers, which have no mean.
    Count,
}

struct Row {
    label: String,
    kind: Kind,
    /// Each with its column.
    values: Vec<(usize, f64)>,
}

impl Row {
    fn number(&self, value: f64) -> String {
        let decimals = match self.kind {
            Kind::Count => 0,
            Kind::Length => 3,
            _ if value == 0.0 => 0,
            _ => (2.0 - value.log10().floor()).clamp(0.0, 6.0) as usize,
        };
        format!("{value:.decimals$}")
    }

    fn cells(&self, columns: usize) -> Vec<String> {
        let mut cells = vec![String::new(); columns + 4];
        cells[0].clone_from(&self.label);
        for &(column, value) in &self.values {
            cells[column + 1] = self.number(value);
        }
        let logs: f64 = self.values.iter().map(|(_, value)| value.ln()).sum();
        let mean = (logs / self.values.len() as f64).exp();
        // One zero would hide all the other values.
        if !matches!(self.kind, Kind::Count) && mean != 0.0 {
            cells[columns + 1] = self.number(mean);
        }
        if let Kind::Judged(target) = self.kind {
            cells[columns + 2..].clone_from_slice(&target.cells(mean));
        }
        cells
    }
}

/// A table that is filled one column at a time. Values with the same label share a row.
#[derive(Default)]
pub struct Table {
    columns: Vec<String>,
    rows: Vec<Row>,
    notes: Vec<String>,
    faults: Vec<String>,
}

impl Table {
    /// Starts the column that the next values go in.
    pub fn column(&mut self, name: &str) {
        self.columns.push(name.to_owned());
    }

    pub fn figure(&mut self, label: &str, value: f64) {
        self.put(label, Kind::Figure, value);
    }

    pub fn judged(&mut self, label: &str, value: f64, target: Target) {
        self.put(label, Kind::Judged(target), value);
    }

    pub fn count(&mut self, label: &str, count: usize) {
        self.put(label, Kind::Count, count as f64);
    }

    /// Shows the total weight of some routes over that of the cheapest, where both exist.
    pub fn length(&mut self, who: &str, weights: &[Option<f64>], optima: &[Option<f64>]) {
        let pairs = weights
            .iter()
            .zip(optima)
            .filter_map(|(weight, optimum)| weight.zip(*optimum));
        let (total, least) =
            pairs.fold((0.0, 0.0), |sums, pair| (sums.0 + pair.0, sums.1 + pair.1));
        if least > 0.0 {
            self.put(
                &format!("{who}: length / optimum"),
                Kind::Length,
                total / least,
            );
        }
    }

    /// Adds a paragraph below the table.
    pub fn note(&mut self, note: impl Into<String>) {
        self.notes.push(note.into());
    }

    /// Records a wrong answer in the current column, which fails the run.
    pub fn fault(&mut self, fault: impl fmt::Display) {
        let column = self.columns.last().map_or("", String::as_str);
        self.faults.push(format!("{column}: {fault}"));
    }

    pub fn is_right(&self) -> bool {
        self.faults.is_empty()
    }

    fn put(&mut self, label: &str, kind: Kind, value: f64) {
        let column = self
            .columns
            .len()
            .checked_sub(1)
            .expect("a column is started before its values");
        match self.rows.iter_mut().find(|row| row.label == label) {
            Some(row) => row.values.push((column, value)),
            None => self.rows.push(Row {
                label: label.to_owned(),
                kind,
                values: vec![(column, value)],
            }),
        }
    }

    /// The heading and the rows, padded so that they also read well in a terminal.
    fn write_grid(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut heading = vec![String::new()];
        heading.extend(self.columns.iter().cloned());
        heading.extend(["geometric mean", "target", "verdict"].map(String::from));
        let mut lines = vec![heading];
        lines.extend(self.rows.iter().map(|row| row.cells(self.columns.len())));
        let width = |column: usize| {
            lines
                .iter()
                .map(|line| line[column].chars().count())
                .max()
                .unwrap_or(0)
        };
        let mut shown: Vec<_> = (0..lines[0].len())
            .map(|column| (column, width(column).max(3)))
            .collect();
        shown.retain(|&(column, _)| lines[1..].iter().any(|line| !line[column].is_empty()));
        for (index, line) in lines.iter().enumerate() {
            for &(column, width) in &shown {
                match column {
                    0 => write!(f, "| {:<width$} ", line[column])?,
                    _ => write!(f, "| {:>width$} ", line[column])?,
                }
            }
            writeln!(f, "|")?;
            if index == 0 {
                for &(column, width) in &shown {
                    write!(
                        f,
                        "|-{}{}",
                        "-".repeat(width),
                        if column == 0 { '-' } else { ':' }
                    )?;
                }
                writeln!(f, "|")?;
            }
        }
        Ok(())
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.rows.is_empty() {
            writeln!(f, "Nothing was measured.")?;
        } else {
            self.write_grid(f)?;
        }
        for note in &self.notes {
            writeln!(f, "\n{note}")?;
        }
        if !self.is_right() {
            writeln!(f, "\n**Wrong answers: {}**\n", self.faults.len())?;
        }
        self.faults
            .iter()
            .take(FAULTS_SHOWN)
            .try_for_each(|fault| writeln!(f, "- {fault}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_target_is_judged_by_the_geometric_mean() {
        let mut table = Table::default();
        for (name, value) in [("a", 1.0), ("b", 100.0)] {
            table.column(name);
            table.judged("speed", value, Target::AtLeast(11.0));
            table.judged("cost", value, Target::AtMost(11.0));
        }
        let text = table.to_string().replace(' ', "");
        assert!(
            text.contains("|speed|1.00|100|10.0|≥11|**missed**|"),
            "{text}"
        );
        assert!(text.contains("|cost|1.00|100|10.0|≤11|met|"), "{text}");
    }
}
