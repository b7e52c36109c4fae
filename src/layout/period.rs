//! Finding a list that repeats an irregular motif.

const LONGEST_MOTIF: usize = 128;

/// Entries `start..start + len` of a list, which occur `count` times in a row.
pub struct Motif {
    pub start: usize,
    pub len: usize,
    pub count: usize,
}

impl Motif {
    /// The shortest motif that covers a list of `entries`, where `offset` and `width` describe each.
    ///
    /// The first entry and a last, partial copy may stay outside: copies that touch each other merge
    /// their end runs, which leaves the two ends of the list different from the rest.
    pub fn find(entries: usize, offset: impl Fn(usize) -> isize, width: impl Fn(usize) -> usize) -> Option<Self> {
        let matches =
            |i: usize, len: usize, stride: isize| width(i) == width(i - len) && offset(i) - offset(i - len) == stride;
        // Entries 1 and 2 recur whatever the start. Asking that first makes a short irregular list cheap.
        let may_repeat = |&len: &usize| len + 3 >= entries || matches(len + 2, len, offset(len + 1) - offset(1));
        (1..LONGEST_MOTIF.min(entries / 2) + 1).filter(may_repeat).find_map(|len| {
            (0..2).find_map(|start| {
                if start + 2 * len > entries {
                    return None;
                }
                let stride = offset(start + len) - offset(start);
                let end = (start + len..entries).find(|&i| !matches(i, len, stride));
                let count = (end.unwrap_or(entries) - start) / len;
                let exact = count * len == entries;
                // A short list with loose ends runs faster as it is than in three parts.
                let worthwhile = exact || count >= 4;
                (end.is_none_or(|end| end + 1 == entries) && count >= 2 && worthwhile).then_some(Self {
                    start,
                    len,
                    count,
                })
            })
        })
    }

    pub fn end(&self) -> usize {
        self.start + self.len * self.count
    }
}
