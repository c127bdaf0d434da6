//! Checks every count in a binary USD file against the bytes that are there. The reader allocates whatever a count asks
//! for, and a failed allocation ends the process.

use std::io::Cursor;

use openusd::usdc::CrateFile;
use rustc_hash::FxHashSet;

use super::check_text::is_a_path;

const MAX_DEPTH: usize = 64;
/// LZ4 shrinks by 255 times at best, and an integer is coded in two bits before that.
const MAX_IN_A_BYTE: usize = 1024;

// A value is 64 bits: these flags, its type, and where it lies.
const IS_ARRAY: u64 = 1 << 63;
const IS_INLINED: u64 = 1 << 62;
const IS_COMPRESSED: u64 = 1 << 61;

struct Walk<'a> {
    bytes: &'a [u8],
    at: usize,
    minor_version: u8,
    tokens: Vec<String>,
    /// Values can be shared. One that is being walked is not here yet, so a ring runs into the limit on depth.
    checked: FxHashSet<u64>,
}

pub fn is_sound(bytes: &[u8]) -> bool {
    let Some(&[0, minor_version @ 4..=255, ..]) = bytes.get(8..) else { return false };
    let mut walk = Walk { bytes, at: 16, minor_version, tokens: Vec::new(), checked: FxHashSet::default() };
    let Some(file) = walk.sections().and_then(|()| CrateFile::open(Cursor::new(bytes)).ok()) else { return false };
    walk.tokens = file.tokens;
    file.paths.iter().all(|path| is_a_path(path.as_str().as_bytes()))
        && file.fields.iter().all(|field| walk.value(field.value_rep.0, 0).is_some())
}

impl<'a> Walk<'a> {
    fn take(&mut self, length: usize) -> Option<&'a [u8]> {
        let taken = self.bytes.get(self.at..)?.get(..length)?;
        self.at += length;
        Some(taken)
    }

    fn word(&mut self) -> Option<u64> {
        Some(u64::from_le_bytes(self.take(8)?.try_into().ok()?))
    }

    fn count(&mut self) -> Option<usize> {
        self.word()?.try_into().ok()
    }

    fn short_count(&mut self) -> Option<usize> {
        Some(u32::from_le_bytes(self.take(4)?.try_into().ok()?) as usize)
    }

    fn list(&mut self, item_bytes: usize) -> Option<&'a [u8]> {
        let count = self.count()?;
        self.take(count.checked_mul(item_bytes)?)
    }

    /// A block of one chunk that could hold `count` items.
    fn compressed(&mut self, count: usize) -> Option<()> {
        self.list(1)
            .filter(|block| block.first().is_none_or(|&chunks| chunks == 0) && count / MAX_IN_A_BYTE <= block.len())
            .map(drop)
    }

    fn sections(&mut self) -> Option<()> {
        self.at = self.count()?;
        for section in self.list(32)?.chunks(32) {
            self.at = u64::from_le_bytes(section[16..24].try_into().ok()?).try_into().ok()?;
            // How many counts lead the section, and how many blocks follow.
            let (counts, blocks) = match section[..16].split(|&byte| byte == 0).next()? {
                b"STRINGS" => (self.list(4).map(|_| 0)?, 0),
                b"TOKENS" => (2, 1),
                b"FIELDS" => (1, 2),
                b"FIELDSETS" => (1, 1),
                b"PATHS" => (2, 3),
                b"SPECS" => (1, 3),
                _ => (0, 0),
            };
            let count = (0..counts).try_fold(0, |most, _| Some(self.count()?.max(most)))?;
            (0..blocks).try_for_each(|_| self.compressed(count))?;
        }
        Some(())
    }

    fn value(&mut self, value: u64, depth: usize) -> Option<()> {
        let (ty, place) = ((value >> 48) as u8, (value & 0xFFFF_FFFF_FFFF) as usize);
        let resume = self.at;
        let is_inlined = value & IS_INLINED != 0 && value & IS_ARRAY == 0 && ty != 55;
        if is_inlined || value & IS_ARRAY != 0 && place == 0 || self.checked.contains(&value) {
            return Some(());
        }
        self.at = (depth < MAX_DEPTH).then_some(place)?;
        // The numbers are those of OpenUSD's crateDataTypes.h.
        match ty {
            31 => self.dictionary(depth)?,
            32..=39 | 54 | 55 => {
                let lists = (self.take(1)?[0] >> 1 & 63).count_ones();
                (0..lists).try_for_each(|_| self.edits(ty, depth))?;
            }
            40 | 50 => _ = self.list(4)?,
            // The names of a prim's children are such a list.
            41 => {
                let indices = self.list(4)?.as_chunks().0;
                let mut names = indices.iter().map(|index| self.tokens.get(u32::from_le_bytes(*index) as usize));
                names.all(|name| name.is_some_and(|name| is_a_path(name.as_bytes()))).then_some(())?;
            }
            45 | 48 | 58 => _ = self.list(8)?,
            49 => _ = self.list(16)?,
            46 => {
                self.nested(depth)?;
                self.jump()?;
                for sample in self.list(8)?.as_chunks().0 {
                    self.value(u64::from_le_bytes(*sample), depth + 1)?;
                }
            }
            _ if value & IS_ARRAY != 0 => self.array(ty, value & IS_COMPRESSED != 0)?,
            _ => {}
        }
        self.at = resume;
        self.checked.insert(value);
        Some(())
    }

    fn array(&mut self, ty: u8, is_compressed: bool) -> Option<()> {
        self.take(if self.minor_version < 5 { 4 } else { 0 })?;
        let count = if self.minor_version < 7 { self.short_count()? } else { self.count()? };
        let item_bytes = match ty {
            1 | 2 => 1,
            7 => 2,
            5 | 6 | 9 | 18 | 20 | 22 | 29 | 56 => 8,
            25 => 6,
            24 | 26 => 12,
            17 | 19 | 28 | 30 => 16,
            13..=16 | 23 | 27 => 24,
            _ => 4,
        };
        match ty {
            3..=6 if is_compressed && count >= 4 => self.compressed(count),
            7..=9 | 56 if is_compressed && count >= 4 => {
                let table = if self.take(1)? == b"t" { self.short_count()? } else { 0 };
                self.take(table * item_bytes)?;
                self.compressed(count)
            }
            _ => self.take(count.checked_mul(item_bytes)?).map(drop),
        }
    }

    /// One list of a list edit.
    fn edits(&mut self, ty: u8, depth: usize) -> Option<()> {
        match ty {
            35 => (0..self.count()?).try_for_each(|_| self.take(24).and_then(|_| self.dictionary(depth))),
            55 => self.list(if self.minor_version < 8 { 8 } else { 24 }).map(drop),
            37 | 39 => self.list(8).map(drop),
            _ => self.list(4).map(drop),
        }
    }

    /// Follows an offset, which leads forward in a sound file.
    fn jump(&mut self) -> Option<()> {
        let offset = self.count()?.checked_sub(8)?;
        self.take(offset).map(drop)
    }

    fn nested(&mut self, depth: usize) -> Option<()> {
        self.jump()?;
        let value = self.word()?;
        self.value(value, depth + 1)
    }

    fn dictionary(&mut self, depth: usize) -> Option<()> {
        (0..self.count()?).try_for_each(|_| self.take(4).and_then(|_| self.nested(depth)))
    }
}
