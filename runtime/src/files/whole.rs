//! Writes a file whole or not at all.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use crate::{Error, Result};

/// If `write` or the disk fails, any earlier file at `path` is left as it was.
pub fn write_whole(path: &Path, write: impl FnOnce(&mut File) -> io::Result<()>) -> Result<()> {
    replace(path, write).map_err(Error::io(path))
}

fn replace(path: &Path, write: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<()> {
    let earlier = fs::metadata(path).ok();
    if earlier.as_ref().is_some_and(|earlier| !earlier.is_file()) {
        // A pipe or a device must be written to, never replaced.
        return write(&mut File::create(path)?);
    }
    // Following a link replaces the file that it points to, and keeps the link.
    let path = if earlier.is_some() { fs::canonicalize(path)? } else { std::path::absolute(path)? };
    let folder = path.parent().ok_or(io::ErrorKind::InvalidFilename)?;
    let mut draft = (tempfile::Builder::new().prefix(&draft_prefix(&path)))
        .make_in(folder, |draft| File::create_new(draft))?;
    if let Some(earlier) = earlier {
        draft.as_file().set_permissions(earlier.permissions())?;
    }
    write(draft.as_file_mut())?;
    draft.as_file().sync_all()?;
    draft.persist(path)?;
    Ok(())
}

/// Of a fixed length, since the file's own name may be as long as a name can be.
fn draft_prefix(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().as_encoded_bytes();
    format!(".lacuna-draft-{:08x}-", crc32fast::hash(name))
}

/// Those of these files in a folder that killed processes left behind.
pub fn remove_drafts(folder: &Path, paths: impl Iterator<Item = PathBuf>) -> io::Result<()> {
    let prefixes = HashSet::<_>::from_iter(paths.map(|path| draft_prefix(&path)));
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        if name.rfind('-').is_some_and(|end| prefixes.contains(&name[..=end])) {
            fs::remove_file(entry.path())?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::io::Write;

    #[test]
    fn a_failed_write_leaves_the_earlier_file_and_nothing_else() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("draws.csv");
        fs::write(&path, "earlier").unwrap();
        let result = write_whole(&path, |file| {
            file.write_all(b"half").and(Err(io::ErrorKind::StorageFull.into()))
        });
        assert!(result.unwrap_err().to_string().contains("draws.csv"));
        assert_eq!(fs::read_to_string(&path).unwrap(), "earlier");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
