//! Rows that belong together, such as one person's or one couple's.

/// Disjoint sets of rows, each known by its first row.
pub struct DisjointSets(Vec<usize>);

impl DisjointSets {
    /// Each row starts alone.
    pub fn new(rows: usize) -> Self {
        Self((0..rows).collect())
    }

    pub fn first(&mut self, mut row: usize) -> usize {
        while self.0[row] != row {
            self.0[row] = self.0[self.0[row]];
            row = self.0[row];
        }
        row
    }

    pub fn join(&mut self, row: usize, other: usize) {
        let (first, other) = (self.first(row), self.first(other));
        self.0[first.max(other)] = first.min(other);
    }
}
