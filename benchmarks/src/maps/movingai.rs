//! Moving AI's `*.map` and `*.scen` files.

use std::fs;
use std::path::Path;
use std::str::FromStr;

use tilepath::NavPos;

use super::{Map, Query, Scenario};
use crate::Result;

/// The words of a file. Every field and every row of a map is one.
pub struct Words<'a> {
    rest: &'a str,
}

impl<'a> Words<'a> {
    pub fn is_empty(&self) -> bool {
        self.rest.trim_start().is_empty()
    }

    pub fn word(&mut self) -> Result<&'a str> {
        let text = self.rest.trim_start();
        let word = text
            .split_whitespace()
            .next()
            .ok_or("the file ends too soon")?;
        self.rest = &text[word.len()..];
        Ok(word)
    }

    pub fn number<T: FromStr>(&mut self) -> Result<T> {
        let word = self.word()?;
        Ok(word
            .parse()
            .map_err(|_| format!("`{word}` is not a number in range"))?)
    }

    /// Skips to just after a word.
    pub fn pass(&mut self, wanted: &str) -> Result<&mut Self> {
        while self.word().map_err(|_| format!("`{wanted}` is missing"))? != wanted {}
        Ok(self)
    }

    pub fn pos(&mut self) -> Result<NavPos> {
        Ok(NavPos::new(
            self.number::<u16>()?.into(),
            self.number::<u16>()?.into(),
        ))
    }

    /// The `width` and the `height`, which files give in the other order.
    pub fn size(&mut self) -> Result<(i32, i32)> {
        let height: u16 = self.pass("height")?.number()?;
        let width: u16 = self.pass("width")?.number()?;
        if ![width, height].iter().all(|side| (1..=8192).contains(side)) {
            return Err(
                format!("a map of {width}×{height} has a side that is not 1 to 8192").into(),
            );
        }
        Ok((width.into(), height.into()))
    }

    pub fn map(&mut self) -> Result<Map> {
        let (width, height) = self.size()?;
        self.pass("map")?;
        let mut weights = Vec::new();
        for _ in 0..height {
            let row = self.word()?;
            if row.len() != width as usize {
                return Err(format!("a row has {} cells, not {width}", row.len()).into());
            }
            weights.extend(row.bytes().map(|cell| u8::from(b".GS".contains(&cell))));
        }
        Ok(Map {
            width,
            height,
            weights,
        })
    }

    /// Start, target and length.
    pub fn query(&mut self) -> Result<Query> {
        Ok(Query {
            from: self.pos()?,
            to: self.pos()?,
            length: Some(self.number()?),
        })
    }
}

/// Reads a file, and puts its name and the line into any error.
pub fn parse<T>(path: &Path, read: impl FnOnce(&mut Words<'_>) -> Result<T>) -> Result<T> {
    let text = fs::read_to_string(path).map_err(|error| format!("{}: {error}", path.display()))?;
    let mut words = Words { rest: &text };
    read(&mut words).map_err(|error| {
        let line = text[..text.len() - words.rest.len()].lines().count().max(1);
        format!("{}:{line}: {error}", path.display()).into()
    })
}

/// A scenario file, and the map of that name beside it.
pub fn scenario(name: &str, path: &Path) -> Result<Scenario> {
    let map = parse(&path.with_file_name(format!("{name}.map")), |words| {
        words.map()
    })?;
    let mut queries = parse(path, rows)?;
    let all = queries.len();
    queries.retain(|query| query.is_open_on(&map));
    if queries.is_empty() {
        return Err(format!("{}: no row is between walkable cells", path.display()).into());
    }
    Ok(Scenario {
        name: name.to_owned(),
        map,
        skipped: all - queries.len(),
        queries,
    })
}

pub fn rows(words: &mut Words<'_>) -> Result<Vec<Query>> {
    words.pass("version")?.word()?;
    let mut queries = Vec::new();
    while !words.is_empty() {
        let (_bucket, _map, _size) = (words.word()?, words.word()?, words.pos()?);
        queries.push(words.query()?);
    }
    Ok(queries)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tilepath_sees_each_cell_at_the_position_that_the_file_gives() {
        let rest = "type octile\r\nheight 2\r\nwidth 3\r\nmap\r\n.T@\r\nGS.\r\n";
        let grid = Words { rest }.map().unwrap().grid().unwrap();
        let open: Vec<_> = Map::filled(3, 2, 1)
            .cells()
            .map(|pos| grid.is_walkable(pos))
            .collect();
        assert_eq!(open, [true, false, false, true, true, true]);
    }

    #[test]
    fn a_ragged_row_is_refused() {
        let error = Words {
            rest: "height 2 width 3 map ... ..",
        }
        .map()
        .err()
        .unwrap();
        assert_eq!(error.to_string(), "a row has 2 cells, not 3");
    }
}
