//! A saved file's bytes as the manual gives them, to forge files with.

use std::path::Path;

const HEADER: usize = 32;

/// CRC-32 as zlib has it, a bit at a time.
fn checksum(bytes: &[u8]) -> u32 {
    let step = |sum: u32, _| (sum >> 1) ^ (0xedb8_8320 * (sum & 1));
    !bytes.iter().fold(u32::MAX, |sum, &byte| (0..8).fold(sum ^ u32::from(byte), step))
}

/// The file with its record changed, and its lengths and checksum put right.
pub fn forged(file: &[u8], change: impl FnOnce(&mut Vec<u8>)) -> Vec<u8> {
    let length = u64::from_le_bytes(file[16..24].try_into().unwrap()) as usize;
    let (record, numbers) = file[HEADER..file.len() - 4].split_at(length);
    let mut record = record.to_vec();
    change(&mut record);
    let length = (record.len() as u64).to_le_bytes();
    let bytes = [&file[..16], &length, &file[24..HEADER], &record, numbers].concat();
    [&bytes[..], &checksum(&bytes).to_le_bytes()].concat()
}

/// Replaces the first occurrence in a file's record by text of the same length.
pub fn rewrite(path: &Path, old: &str, new: &str) {
    let file = forged(&std::fs::read(path).unwrap(), |record| {
        let at = record.windows(old.len()).position(|found| found == old.as_bytes()).expect(old);
        record[at..][..old.len()].copy_from_slice(new.as_bytes());
    });
    std::fs::write(path, file).unwrap();
}
