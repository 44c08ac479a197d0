//! Text in columns of fixed width, which a row of dashes below the header marks out.

use std::io::{self, BufRead, BufReader, Cursor, Read};

use super::header::DEPTH;
use crate::parse::is_number;
use crate::{Bytes, Error};

/// The same lines, with tabs between their cells.
pub(super) struct Tabbed {
    text: BufReader<Bytes>,
    /// Where each column starts, in characters.
    starts: Vec<usize>,
    line: Cursor<String>,
    /// The lines above the header that are still to come.
    titles: usize,
}

/// The header's line, and where its columns start.
pub(super) fn columns(start: &[u8]) -> Option<(usize, Vec<usize>)> {
    let lines = || start.split(|byte| *byte == b'\n').take(DEPTH).map(<[u8]>::trim_ascii_end);
    lines().zip(lines().skip(1)).enumerate().find_map(|(at, (header, ruler))| {
        if !ruler.iter().all(|byte| b"-= ".contains(byte)) || header.iter().any(|byte| b"\t|;".contains(byte))
        {
            return None;
        }
        let is_start = |at: &usize| ruler[*at] != b' ' && (*at == 0 || ruler[at - 1] == b' ');
        let starts: Vec<_> = (0..ruler.len()).filter(is_start).collect();
        let header = String::from_utf8_lossy(header);
        let names = cut(&header, &starts).filter(|_| starts.len() > 1)?;
        (2 * names.iter().filter(|name| !name.is_empty()).count() > starts.len()).then_some((at, starts))
    })
}

/// None if a word runs across a column's start.
fn cut<'a>(line: &'a str, starts: &[usize]) -> Option<Vec<&'a str>> {
    let (mut cells, mut from, mut before) = (Vec::new(), 0, ' ');
    for (count, (at, character)) in line.char_indices().enumerate() {
        if starts.get(cells.len() + 1) == Some(&count) {
            if before != ' ' && character != ' ' {
                return None;
            }
            cells.push(line[from..at].trim());
            from = at;
        }
        before = character;
    }
    cells.push(line[from..].trim());
    Some(cells)
}

impl Tabbed {
    pub fn new(text: Bytes, (titles, starts): (usize, Vec<usize>)) -> Self {
        Self { text: BufReader::new(text), starts, line: Cursor::default(), titles }
    }

    fn tabbed(&mut self, whole: &str) -> io::Result<String> {
        let line = whole.trim_end_matches(['\r', '\n']);
        let (end, is_title) = (&whole[line.len()..], self.titles > 0);
        self.titles = self.titles.saturating_sub(1);
        let numbers = || line.split_whitespace().filter(|word| is_number(*word)).count();
        let is_count = line.starts_with('(') && numbers() == 0;
        let mut cells = match cut(line, &self.starts).filter(|_| !is_title && !is_count) {
            Some(cells) => cells,
            None if is_title || numbers() < 3 => vec![line.trim()],
            None => {
                let problem =
                    "this row does not keep to the columns that the dashes mark; save the table as CSV";
                return Err(io::Error::other(Error::invalid(problem)));
            }
        };
        // Only a line that has its end is known to have all its cells.
        if !end.is_empty() {
            cells.resize(self.starts.len(), "");
        }
        let quoted: Vec<_> = cells.iter().map(|cell| format!("\"{}\"", cell.replace('"', "\"\""))).collect();
        Ok(quoted.join("\t") + end)
    }
}

impl Read for Tabbed {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.line.fill_buf()?.is_empty() {
            let mut whole = String::new();
            if self.text.read_line(&mut whole)? > 0 {
                self.line = Cursor::new(self.tabbed(&whole)?);
            }
        }
        self.line.read(buffer)
    }
}
