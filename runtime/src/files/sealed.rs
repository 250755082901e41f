//! The envelope of every file that Lacuna reads back: a header, a record, plain numbers and a
//! checksum. `docs/keeping.md` gives the bytes.

use serde::Serialize;
use serde::de::DeserializeOwned;
use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::Path;

use super::write_whole;
use crate::{Error, Result};

/// The line ending shows a copy that was made as text.
const MAGIC: &[u8; 8] = b"LACUNA\r\n";
const VERSION: u32 = 1;
const HEADER: u64 = 32;
const CHECKSUM: u64 = 4;
const BUFFER: usize = 1 << 16;

#[derive(Clone, Copy, PartialEq)]
pub enum Contents {
    Fit,
    Part,
    Checkpoint,
}

impl Contents {
    const ALL: [Self; 3] = [Self::Fit, Self::Part, Self::Checkpoint];

    fn tag(self) -> &'static [u8; 4] {
        [b"FIT ", b"PART", b"CHKP"][self as usize]
    }

    fn in_words(self) -> &'static str {
        ["a fit", "a part of a calibration or of K-fold", "a checkpoint"][self as usize]
    }
}

/// Passes bytes on, and keeps their checksum.
struct Summing<W>(W, crc32fast::Hasher);

impl<W: Write> Write for Summing<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.0.write(bytes)?;
        self.1.update(&bytes[..written]);
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

pub fn encode(record: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(record).expect("Lacuna's bug: a record has a list of unknown length")
}

/// A length that the bytes claim is never trusted for more than a megabyte at a time.
pub fn decode<R: DeserializeOwned>(bytes: &[u8]) -> Option<R> {
    let (record, rest) = postcard::take_from_bytes(bytes).ok()?;
    rest.is_empty().then_some(record)
}

/// There must be `count` numbers. They go to the disk as they come, since they may fill memory.
pub fn write(
    path: &Path,
    contents: Contents,
    record: &impl Serialize,
    (count, mut numbers): (usize, impl Iterator<Item = f64>),
) -> Result<()> {
    write_whole(path, |file| {
        let record = encode(record);
        let [length, count] = [record.len(), count].map(|size| (size as u64).to_le_bytes());
        let mut out = BufWriter::with_capacity(BUFFER, Summing(file, crc32fast::Hasher::new()));
        for part in [&MAGIC[..], &VERSION.to_le_bytes(), contents.tag(), &length, &count, &record] {
            out.write_all(part)?;
        }
        numbers.try_for_each(|number| out.write_all(&number.to_le_bytes()))?;
        let Summing(file, sum) = out.into_inner()?;
        file.write_all(&sum.finalize().to_le_bytes())
    })
}

/// The numbers that follow a record.
pub struct Numbers<'a> {
    path: &'a Path,
    file: BufReader<File>,
    pub count: usize,
}

impl Numbers<'_> {
    #[inline]
    pub fn read(&mut self) -> Result<f64> {
        take(&mut self.file).map(f64::from_le_bytes).map_err(Error::io(self.path))
    }
}

#[inline]
fn take<const N: usize>(file: &mut impl Read) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    file.read_exact(&mut bytes).map(|()| bytes)
}

/// Nothing is decoded or allocated before the file's length and checksum are found right.
pub fn open<R: DeserializeOwned>(path: &Path, wanted: Contents) -> Result<(R, Numbers<'_>)> {
    let (failed, refuse) = (Error::io(path), |problem: String| Err(Error::saved(path, problem)));
    let file = File::open(path).map_err(&failed)?;
    let size = file.metadata().map_err(&failed)?.len();
    let (mut file, mut header) = (BufReader::with_capacity(BUFFER, file), Vec::new());
    file.by_ref().take(HEADER).read_to_end(&mut header).map_err(&failed)?;
    if header.iter().zip(MAGIC).any(|(byte, magic)| byte != magic) {
        return refuse(format!("it is not {} that Lacuna saved", wanted.in_words()));
    }
    let Ok((version, tag, length, count)) = fields(&header) else {
        return refuse(format!("it was cut short, and has only {size} byte(s)"));
    };
    if version > VERSION {
        return refuse(format!(
            "it is in format {version}, which is newer than this release of Lacuna can read \
             (format {VERSION}); upgrade Lacuna"
        ));
    }
    let promised = u128::from(HEADER + CHECKSUM) + u128::from(length) + 8 * u128::from(count);
    if promised != size.into() {
        return refuse(format!(
            "it was cut short or altered: it has {size} bytes, and should have {promised}"
        ));
    }
    if !has_right_checksum(&mut file, size).map_err(&failed)? {
        return refuse("it was altered or damaged: its checksum is wrong".into());
    }
    match Contents::ALL.into_iter().find(|contents| *contents.tag() == tag) {
        Some(found) if found != wanted => {
            return refuse(format!("it is {}, and not {}", found.in_words(), wanted.in_words()));
        }
        Some(_) if version == VERSION => {}
        _ => return Err(Error::malformed(path, "its header")),
    }
    let mut record = Vec::new();
    file.seek(SeekFrom::Start(HEADER)).map_err(&failed)?;
    file.by_ref().take(length).read_to_end(&mut record).map_err(&failed)?;
    match (decode(&record), usize::try_from(count)) {
        (Some(record), Ok(count)) => Ok((record, Numbers { path, file, count })),
        _ => Err(Error::malformed(path, "its record")),
    }
}

/// The version, the tag, the record's length and the count of numbers.
fn fields(mut header: &[u8]) -> io::Result<(u32, [u8; 4], u64, u64)> {
    let header = &mut header;
    take::<{ MAGIC.len() }>(header)?;
    Ok((
        u32::from_le_bytes(take(header)?),
        take(header)?,
        u64::from_le_bytes(take(header)?),
        u64::from_le_bytes(take(header)?),
    ))
}

fn has_right_checksum(file: &mut BufReader<File>, size: u64) -> io::Result<bool> {
    let mut sink = Summing(io::sink(), crc32fast::Hasher::new());
    file.rewind()?;
    io::copy(&mut file.take(size - CHECKSUM), &mut sink)?;
    Ok(u32::from_le_bytes(take(file)?) == sink.1.finalize())
}
