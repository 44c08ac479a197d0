//! The files in gzip and zip archives. Each is unpacked once to check it, so that no row comes of a damaged archive,
//! and again when it is read, so that none is held unpacked.

use std::fmt::Display;
use std::io::{self, Cursor, Read};

use flate2::read::{DeflateDecoder, MultiGzDecoder};
use zip::{CompressionMethod, ZipArchive};

use super::size::{unpacks_past, whole};
use crate::{Error, Input, Result, quoted};

const DEEPEST: usize = 4;
const MOST_FILES: usize = 100_000;

/// The inputs, with each archive's files in its place. A workbook is no archive.
pub fn unpack(inputs: &[Input]) -> Result<Vec<Input>> {
    let mut unpacker = Unpacker::default();
    for input in inputs {
        if !input.shares_limit() {
            (unpacker.bytes, unpacker.members) = (0, 0);
        }
        unpacker.add(input, 0)?;
    }
    Ok(unpacker.files)
}

#[derive(Default)]
struct Unpacker {
    files: Vec<Input>,
    bytes: u64,
    members: usize,
}

impl Unpacker {
    fn add(&mut self, input: &Input, depth: usize) -> Result<()> {
        for file in self.open(input, depth).map_err(|error| input.blame(error))? {
            self.add(&file, depth + 1)?;
        }
        Ok(())
    }

    /// The files in an archive. Any other input is kept, and has none.
    fn open(&mut self, input: &Input, depth: usize) -> Result<Vec<Input>> {
        if depth > DEEPEST {
            return Err(Error::too_large(format!("archives are nested past the limit of {DEEPEST} deep")));
        }
        let (start, mut input) = input.peek()?;
        if let Some(kind) = other_archive(&start) {
            return Err(Error::invalid(format!(
                "{kind} archives are not read; unpack it, or use zip or gzip"
            )));
        }
        if start.starts_with(b"\x1f\x8b") {
            if !input.can_reopen() {
                input = input.holding(whole(input.open()?)?);
            }
            let packed = input.clone();
            let file = input.part(input.name(), move || Ok(Box::new(MultiGzDecoder::new(packed.open()?))));
            self.check(file.open()?, &input)?;
            return Ok(vec![file]);
        }
        if start.starts_with(b"PK\x03\x04") || start.starts_with(b"PK\x05\x06") {
            let packed = bytes::Bytes::from(whole(input.open()?)?);
            let archive = ZipArchive::new(Cursor::new(packed.clone())).map_err(|error| {
                Error::invalid(format!(
                    "cannot be opened as a workbook or a zip archive ({error}); it may be cut short, so copy it again"
                ))
            })?;
            if !is_workbook(&archive) {
                return self.members(&input, archive, &packed);
            }
            if !input.can_reopen() {
                input = input.holding(packed.to_vec());
            }
        }
        self.files.push(input);
        Ok(Vec::new())
    }

    fn members(&mut self, input: &Input, mut archive: Archive, packed: &bytes::Bytes) -> Result<Vec<Input>> {
        self.members += archive.len();
        if self.members > MOST_FILES {
            return Err(Error::too_large(format!("it holds more files than the limit of {MOST_FILES}")));
        }
        if archive.decompressed_size().is_some_and(|size| size > input.unpacked_limit().into()) {
            return Err(unpacks_past(input.unpacked_limit()));
        }
        // With the end cut off, the list that is found may be that of an archive within.
        if archive.offset() != 0 {
            return Err(damaged("its list of files is lost"));
        }
        let list = packed.get(archive.central_directory_start() as usize..).unwrap_or_default();
        if listed_files(list) != archive.len() {
            return Err(damaged("two of its files have one name, or its list of files is wrong"));
        }
        let mut files = Vec::new();
        for at in 0..archive.len() {
            let member = archive.by_index_raw(at).map_err(damaged)?;
            let name = member.name().map_err(damaged)?.into_owned();
            if (member.is_dir() && member.size() == 0) || is_clutter(&name) {
                continue;
            }
            let method = member.compression();
            if member.encrypted() || ![CompressionMethod::STORE, CompressionMethod::DEFLATE].contains(&method)
            {
                return Err(Error::invalid(format!(
                    "{} has a password, or is packed by another method than Deflate; unpack it first",
                    quoted(&name)
                )));
            }
            let (start, length) = (member.data_start().unwrap_or_default(), member.compressed_size());
            drop(member);
            self.check(archive.by_index(at).map_err(damaged)?, input)?;
            let mut data = Cursor::new(packed.clone());
            data.set_position(start);
            let name = format!("{}/{}", input.name(), name.replace(char::is_control, " "));
            files.push(input.part(&name, move || {
                let data = data.clone().take(length);
                Ok(if method == CompressionMethod::STORE {
                    Box::new(data)
                } else {
                    Box::new(DeflateDecoder::new(data))
                })
            }));
        }
        if files.is_empty() {
            return Err(Error::invalid("the archive has no file in it"));
        }
        Ok(files)
    }

    /// Goes by the true size, which an archive may misstate. The checksum is tested at the end.
    fn check(&mut self, unpacked: impl Read, archive: &Input) -> Result<()> {
        let limit = archive.unpacked_limit();
        let mut within = unpacked.take((limit + 1).saturating_sub(self.bytes));
        self.bytes += io::copy(&mut within, &mut io::sink())
            .map_err(|error| error.downcast::<Error>().unwrap_or_else(damaged))?;
        if self.bytes > limit { Err(unpacks_past(limit)) } else { Ok(()) }
    }
}

type Archive = ZipArchive<Cursor<bytes::Bytes>>;

fn is_workbook(archive: &Archive) -> bool {
    let marks = ["[Content_Types].xml", "xl/workbook.xml", "xl/workbook.bin", "mimetype"];
    marks.iter().any(|mark| archive.index_for_name(mark).is_some())
}

/// The library keeps one of several files of a name, and no more files than the list's end says.
fn listed_files(mut list: &[u8]) -> usize {
    let mut count = 0;
    while let Some(entry) = list.first_chunk::<46>().filter(|entry| entry.starts_with(b"PK\x01\x02")) {
        let lengths = [28, 30, 32].map(|at| usize::from(u16::from_le_bytes([entry[at], entry[at + 1]])));
        list = list.get(entry.len() + lengths.iter().sum::<usize>()..).unwrap_or_default();
        count += 1;
    }
    count
}

/// What file managers and office programs leave beside a user's files.
fn is_clutter(path: &str) -> bool {
    let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
    path.split(['/', '\\']).any(|folder| folder == "__MACOSX")
        || ["._", "~$", ".~lock."].iter().any(|start| name.starts_with(start))
        || [".DS_Store", "Thumbs.db", "desktop.ini"].iter().any(|known| name.eq_ignore_ascii_case(known))
}

/// A tar archive is nearly text, and would pass for a table.
fn other_archive(start: &[u8]) -> Option<&'static str> {
    let marks: [(_, _, &[u8]); 7] = [
        ("tar", 257, b"ustar\0"),
        ("tar", 257, b"ustar  \0"),
        ("bzip2", 4, b"1AY&SY"),
        ("xz", 0, b"\xfd7zXZ\0"),
        ("Zstandard", 0, b"\x28\xb5\x2f\xfd"),
        ("7-Zip", 0, b"7z\xbc\xaf\x27\x1c"),
        ("RAR", 0, b"Rar!\x1a\x07"),
    ];
    let found =
        marks.iter().find(|(_, at, mark)| start.get(*at..).is_some_and(|rest| rest.starts_with(mark)));
    found.map(|(kind, ..)| *kind)
}

fn damaged(error: impl Display) -> Error {
    Error::invalid(format!("the archive is cut short or damaged ({error}); copy or pack it again"))
}
