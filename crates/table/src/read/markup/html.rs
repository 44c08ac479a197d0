//! The tables of a page, with each cell's text as a browser shows it.

use html5gum::{DefaultEmitter, StartTag, Token, Tokenizer};

use super::grid::{Grid, cut_short};
use crate::read::rows::Rows;
use crate::read::size::Room;
use crate::read::values::UNREADABLE;
use crate::{Error, Result};

const DEEPEST: usize = 64;

pub(super) fn tables(page: &str) -> Result<Vec<(String, Rows)>> {
    let mut emitter = DefaultEmitter::default();
    emitter.naively_switch_states(true);
    let mut reader = Reader { open: Vec::new(), tables: Vec::new(), room: Room::for_file(page.len()) };
    let mut is_code = false;
    for Ok(token) in Tokenizer::new_with_emitter(page, emitter) {
        match token {
            Token::StartTag(tag) => {
                is_code = matches!(&tag.name[..], b"script" | b"style");
                reader.start(&tag)?;
            }
            Token::EndTag(tag) => {
                is_code = false;
                reader.end(&tag.name)?;
            }
            Token::String(text) if !is_code => reader.write(&String::from_utf8_lossy(&text)),
            _ => {}
        }
    }
    // A page that was written to its end may leave a table open, as browsers allow.
    let mut end = page.trim_end().rsplit('<').next().unwrap_or_default().to_owned();
    end.make_ascii_lowercase();
    if !reader.open.is_empty() && end != "/html>" && end != "/body>" {
        return Err(cut_short());
    }
    while !reader.open.is_empty() {
        reader.end_table()?;
    }
    Ok(reader.tables.into_iter().zip(1..).map(|(rows, number)| (format!("table {number}"), rows)).collect())
}

struct Reader {
    /// The innermost is last.
    open: Vec<OpenTable>,
    tables: Vec<Rows>,
    room: Room,
}

#[derive(Default)]
struct OpenTable {
    grid: Grid,
    is_in_row: bool,
    /// Its text so far, and the columns and rows that it spans.
    cell: Option<(String, usize, usize)>,
}

impl Reader {
    fn start(&mut self, tag: &StartTag<()>) -> Result<()> {
        let attribute =
            |name: &str| tag.attributes.get(name.as_bytes()).map(|value| String::from_utf8_lossy(value));
        match &tag.name[..] {
            b"table" => {
                // Only a cell can hold a table.
                if self.open.last().is_some_and(|table| table.cell.is_none()) {
                    self.end_table()?;
                }
                if self.open.len() == DEEPEST {
                    return Err(Error::too_large(format!(
                        "tables are nested past the limit of {DEEPEST} deep"
                    )));
                }
                self.open.push(OpenTable::default());
            }
            b"tr" => {
                self.end(b"tr")?;
                self.start_row()?;
            }
            b"td" | b"th" => {
                self.end(b"td")?;
                self.start_row()?;
                let span = |name| {
                    let value = attribute(name)?;
                    value.trim().split(|c: char| !c.is_ascii_digit()).next()?.parse::<usize>().ok()
                };
                // As in browsers, a span of no rows reaches to the end of their group.
                let down = span("rowspan").map_or(1, |rows| if rows == 0 { usize::MAX } else { rows });
                if let Some(table) = self.open.last_mut() {
                    table.cell = Some((String::new(), span("colspan").unwrap_or(1).clamp(1, 1000), down));
                }
            }
            // Neither a power of ten nor a footnote's mark is a further digit.
            b"sup" => self.write("^"),
            b"img" => self.write(&format!(" {} ", attribute("alt").unwrap_or_default())),
            b"input" => match attribute("type").unwrap_or_default().to_ascii_lowercase().as_str() {
                "checkbox" => self.write(if attribute("checked").is_some() { " yes " } else { " no " }),
                "" | "text" | "number" | "date" => self.write(&attribute("value").unwrap_or_default()),
                _ => {}
            },
            other => self.end(other)?,
        }
        Ok(())
    }

    fn end(&mut self, name: &[u8]) -> Result<()> {
        match name {
            b"table" => self.end_table()?,
            b"td" | b"th" | b"tr" | b"thead" | b"tbody" | b"tfoot" => {
                let Some(table) = self.open.last_mut() else { return Ok(()) };
                if let Some((text, across, down)) = table.cell.take() {
                    let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
                    table.grid.place(text.into(), across, down, &mut self.room)?;
                }
                table.is_in_row &= matches!(name, b"td" | b"th");
                if name.len() > 2 {
                    table.grid.end_group(&mut self.room)?;
                }
            }
            b"br" | b"p" | b"div" | b"li" | b"hr" | b"s" | b"del" | b"strike" | b"option" => self.write(" "),
            _ => {}
        }
        Ok(())
    }

    fn start_row(&mut self) -> Result<()> {
        let Some(table) = self.open.last_mut().filter(|table| !table.is_in_row) else { return Ok(()) };
        table.is_in_row = true;
        table.grid.start_row(0, &mut self.room)
    }

    /// Within a cell, a table of one row only lays out that cell's text.
    fn end_table(&mut self) -> Result<()> {
        self.end(b"td")?;
        let Some(table) = self.open.pop() else { return Ok(()) };
        let rows = table.grid.finish(&mut self.room)?;
        if rows.len() == 1 && !self.open.is_empty() {
            rows.row(0).filled().for_each(|text| self.write(&format!(" {text} ")));
        } else if !rows.is_empty() {
            self.write(&format!(" {UNREADABLE} "));
            self.tables.push(rows);
        }
        Ok(())
    }

    fn write(&mut self, text: &str) {
        if let Some((cell, ..)) = self.open.last_mut().and_then(|table| table.cell.as_mut()) {
            cell.push_str(text);
        }
    }
}
