//! `*.scen`: a version, then a query on each line.

use tilepath::NavPos;

use super::text::{self, Mistake, Span};

const FIELDS: &str = "the 9 fields `bucket map width height x y x y length`";

/// One row, with its cells counted from the bottom left.
pub struct Query {
    pub line: usize,
    pub from: NavPos,
    pub to: NavPos,
    pub length: f64,
}

/// Reads the rows, of which there is at least one, and checks that they are for a map of this size.
pub fn scenario(bytes: &[u8], size: (u32, u32)) -> Result<Vec<Query>, Mistake> {
    let text = &*text::decode(bytes)?;
    let mut lines = text::lines(text);
    let no_rows = || text::ends_early(text, "the scenario has no rows");
    check_version(lines.next().ok_or_else(no_rows)?)?;
    let queries: Vec<_> = lines
        .map(|line| query(line, size))
        .collect::<Result<_, _>>()?;
    if queries.is_empty() {
        return Err(no_rows());
    }
    Ok(queries)
}

fn check_version(line: Span<'_>) -> Result<(), Mistake> {
    match line.words().take(3).collect::<Vec<_>>()[..] {
        [key, number] if key.is("version") => {
            let version: f64 = number.parse("a version number")?;
            if version == 1.0 {
                return Ok(());
            }
            Err(number.mistake(format!(
                "this scenario is version {version}, and only version 1 can be run"
            )))
        }
        _ => Err(line.expected("`version 1`")),
    }
}

fn query(line: Span<'_>, size: (u32, u32)) -> Result<Query, Mistake> {
    let words: Vec<_> = line.words().collect();
    // The map's name may hold spaces.
    let [
        bucket,
        _,
        ..,
        width,
        height,
        from_x,
        from_y,
        to_x,
        to_y,
        length,
    ] = words[..]
    else {
        return Err(line.mistake(format!("expected {FIELDS}, but found {}", words.len())));
    };
    bucket.parse::<u32>("a bucket number")?;
    let stated: (u32, u32) = (width.parse("a width")?, height.parse("a height")?);
    if stated != size {
        return Err(width.mistake(format!(
            "this row is for a map of {}×{}, but the map is {}×{}",
            stated.0, stated.1, size.0, size.1
        )));
    }
    Ok(Query {
        line: line.line,
        from: cell(from_x, from_y, size)?,
        to: cell(to_x, to_y, size)?,
        length: match length.text.parse() {
            Ok(number @ 0.0..f64::INFINITY) => number,
            _ => return Err(length.expected("a length such as 2.41")),
        },
    })
}

fn cell(x: Span<'_>, y: Span<'_>, (width, height): (u32, u32)) -> Result<NavPos, Mistake> {
    let within = |word: Span<'_>, axis, side: u32| match word.text.parse::<u32>() {
        Ok(number) if number < side => Ok(number),
        _ => Err(word.expected(&format!("{axis} from 0 to {}", side - 1))),
    };
    let (x, y) = (within(x, "an x", width)?, within(y, "a y", height)?);
    Ok(NavPos::new(x as i32, (height - 1 - y) as i32))
}
