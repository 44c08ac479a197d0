//! Where data comes from.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use arrow_array::{RecordBatch, StringViewArray};
use arrow_schema::SchemaRef;

use crate::{Error, Result};

/// A file, standard input, or data in memory. Its format is recognized by content, never by name.
#[derive(Clone)]
pub struct Input {
    name: String,
    origin: Origin,
}

#[derive(Clone)]
enum Origin {
    Path(PathBuf),
    Stdin,
    Bytes(Arc<[u8]>),
    Recorded(Arc<Mutex<Recording>>),
    Frame(Arc<(SchemaRef, Vec<RecordBatch>)>),
}

pub type Bytes = Box<dyn Read + Send>;

impl Input {
    /// A file, or standard input for `-`.
    pub fn path(path: impl Into<PathBuf>) -> Self {
        let path = path.into();
        if path.as_os_str() == "-" {
            return Self { name: "standard input".to_owned(), origin: Origin::Stdin };
        }
        Self { name: path.display().to_string(), origin: Origin::Path(path) }
    }

    pub fn bytes(name: impl Into<String>, bytes: impl Into<Arc<[u8]>>) -> Self {
        Self { name: name.into(), origin: Origin::Bytes(bytes.into()) }
    }

    /// A data frame.
    pub fn frame(name: impl Into<String>, schema: SchemaRef, batches: Vec<RecordBatch>) -> Self {
        Self { name: name.into(), origin: Origin::Frame(Arc::new((schema, batches))) }
    }

    /// A table of one row, from each header and its text.
    pub fn row(name: impl Into<String>, cells: &[(&str, &str)]) -> Result<Self> {
        let column = |&(header, text): &(&str, &str)| {
            (header.to_owned(), Arc::new(StringViewArray::from(vec![text])) as _)
        };
        let batch = RecordBatch::try_from_iter(cells.iter().map(column))
            .map_err(|error| Error::invalid(error.to_string()))?;
        Ok(Self::frame(name, batch.schema(), vec![batch]))
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// What [`Self::path`] was given.
    pub fn as_path(&self) -> Option<&Path> {
        match &self.origin {
            Origin::Path(path) => Some(path),
            Origin::Stdin => Some(Path::new("-")),
            _ => None,
        }
    }

    pub(crate) fn as_frame(&self) -> Option<&(SchemaRef, Vec<RecordBatch>)> {
        let Origin::Frame(frame) = &self.origin else { return None };
        Some(frame)
    }

    pub fn open(&self) -> Result<Bytes> {
        Ok(match &self.origin {
            Origin::Path(path) => Box::new(File::open(path).map_err(|error| self.blame(error))?),
            Origin::Stdin => Box::new(io::stdin()),
            Origin::Bytes(bytes) => Box::new(Cursor::new(Arc::clone(bytes))),
            Origin::Recorded(recording) => {
                Box::new(Playback { recording: Arc::clone(recording), position: 0 })
            }
            Origin::Frame(_) => Box::new(io::empty()),
        })
    }

    /// Whether it gives the same bytes when opened again, as a pipe does not.
    pub fn can_reopen(&self) -> bool {
        match &self.origin {
            Origin::Path(path) => path.is_file(),
            Origin::Stdin => false,
            Origin::Bytes(_) | Origin::Recorded(_) | Origin::Frame(_) => true,
        }
    }

    /// This input, or, for a pipe, one that remembers what has been read from it.
    pub fn rereadable(&self) -> Result<Self> {
        Ok(if self.can_reopen() { self.clone() } else { Self::recorded(&self.name, self.open()?) })
    }

    pub fn recorded(name: &str, source: Bytes) -> Self {
        let recording = Mutex::new(Recording { source, so_far: Vec::new() });
        Self { name: name.to_owned(), origin: Origin::Recorded(recording.into()) }
    }

    pub fn blame(&self, error: impl Into<Error>) -> Error {
        error.into().in_file(&self.name)
    }
}

/// It takes no more from its source than is asked for, so that a fault is found before the memory is full.
struct Recording {
    source: Bytes,
    so_far: Vec<u8>,
}

struct Playback {
    recording: Arc<Mutex<Recording>>,
    position: usize,
}

impl Read for Playback {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Recording { source, so_far } =
            &mut *self.recording.lock().unwrap_or_else(PoisonError::into_inner);
        if self.position == so_far.len() {
            source.take(buffer.len() as u64).read_to_end(so_far)?;
        }
        let count = (&so_far[self.position..]).read(buffer)?;
        self.position += count;
        Ok(count)
    }
}
