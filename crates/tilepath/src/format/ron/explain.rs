//! Rewords the parser's errors for someone who edits a map.

use ron::error::{Error, Position, SpannedError};

use super::ReadError;

pub(super) fn syntax(text: &str, SpannedError { code, span }: SpannedError) -> ReadError {
    if text.trim().is_empty() {
        return ReadError::after("", "the file is empty");
    }
    let (before, rest) = text.split_at(offset(text, span.end));
    // The parser stops after a word or a number that it refuses, and before anything else.
    let word = |found: &str| before.strip_suffix(found).unwrap_or(before);
    let before_number = before.trim_end_matches(|c: char| c.is_ascii_digit() || c == '-');
    let (before, cause) = match &code {
        Error::NoSuchStructField {
            expected, found, ..
        } => (word(found), unknown("field", found, expected)),
        Error::NoSuchEnumVariant {
            expected, found, ..
        } => (word(found), unknown("value", found, expected)),
        Error::DuplicateStructField { field, .. } => {
            (word(field), format!("the field `{field}` is given twice"))
        }
        Error::MissingStructField { field, .. } => {
            (before, format!("the field `{field}` is missing"))
        }
        Error::IntegerOutOfBounds => (before_number, "this number is out of range".to_owned()),
        Error::ExpectedComma if rest.starts_with('.') && before_number != before => {
            (before_number, "expected a whole number".to_owned())
        }
        // Most often the second half of a number with a decimal comma.
        Error::SuggestRawIdentifier(_) if rest.starts_with(|c: char| c.is_ascii_digit()) => {
            let cause = "expected a name, but found a number: write decimals with a point";
            (before, cause.to_owned())
        }
        Error::Message(message) => (before, message.clone()),
        Error::ExpectedDifferentLength { expected, .. } if expected.ends_with('2') => {
            (before, "an origin is `(x, y)`".to_owned())
        }
        Error::ExpectedDifferentLength { .. } => {
            (before, "a position is `(x, y, floor)`".to_owned())
        }
        Error::ExpectedStringEnd => (before, "this string has no closing `\"`".to_owned()),
        Error::TrailingCharacters => (before, "there is text after the map's last `)`".to_owned()),
        Error::UnclosedBlockComment => (before, "a `/*` comment is never closed".to_owned()),
        _ if rest.is_empty() => (before, "the file ends before the map does".to_owned()),
        _ => (before, unexpected(&code, rest)),
    };
    ReadError::after(before, cause)
}

fn offset(text: &str, Position { line, col }: Position) -> usize {
    let lines = text.split_inclusive('\n').take(line.saturating_sub(1));
    let start: usize = lines.map(str::len).sum();
    let columns = text[start..].chars().take(col.saturating_sub(1));
    start + columns.map(char::len_utf8).sum::<usize>()
}

fn unknown(what: &str, found: &str, known: &[&str]) -> String {
    let found: String = found.chars().take(40).collect();
    let similarity = |name: &str| strsim::jaro_winkler(&found.to_lowercase(), &name.to_lowercase());
    let best = known
        .iter()
        .max_by(|a, b| similarity(a).total_cmp(&similarity(b)));
    match best.filter(|name| similarity(name) > 0.8) {
        Some(name) => format!("unknown {what} `{found}`; did you mean `{name}`?"),
        None => format!("unknown {what} `{found}`; use `{}`", known.join("`, `")),
    }
}

fn unexpected(code: &Error, rest: &str) -> String {
    let wanted = match code {
        Error::ExpectedArray => "a list in `[ ]`",
        Error::ExpectedBoolean => "`true` or `false`",
        Error::ExpectedChar => "one character in single quotes",
        Error::ExpectedComma => "a comma or a closing bracket",
        Error::ExpectedFloat => "a number",
        Error::ExpectedIdentifier | Error::SuggestRawIdentifier(_) => "a name without quotes",
        Error::ExpectedInteger => "a whole number",
        Error::ExpectedMap => "`{`",
        Error::ExpectedMapColon => "`:`",
        Error::ExpectedString => "text in double quotes",
        Error::ExpectedStructLike | Error::ExpectedNamedStructLike(_) => "`(`",
        Error::ExpectedStructLikeEnd => "`)`",
        Error::ExpectedDifferentStructName { .. } => return "expected `(`".to_owned(),
        _ => return code.to_string(),
    };
    let found = rest.chars().next().unwrap_or_default();
    format!("expected {wanted}, but found {found:?}")
}
