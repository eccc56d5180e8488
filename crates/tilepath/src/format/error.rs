use std::fmt::Display;

/// An error in the text of a map, with its line, its column and its cause.
///
/// It prints as `line 2, column 3: no tile is defined for 'x'`. It does not include the file's name, so print that
/// first.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}, column {column}: {cause}")]
pub struct ReadError {
    line: usize,
    column: usize,
    cause: String,
}

impl ReadError {
    /// A mistake at the character that follows the text `before`.
    pub(super) fn after(before: &str, cause: impl Display) -> Self {
        let start = before.rfind('\n').map_or(0, |newline| newline + 1);
        Self {
            line: before.bytes().filter(|&byte| byte == b'\n').count() + 1,
            column: before[start..].chars().count() + 1,
            cause: cause.to_string(),
        }
    }

    /// The line of the mistake, counted from 1.
    pub fn line(&self) -> usize {
        self.line
    }

    /// The column of the mistake, in characters, counted from 1.
    pub fn column(&self) -> usize {
        self.column
    }

    /// A description of the mistake, written for the person who edits the file.
    pub fn cause(&self) -> &str {
        &self.cause
    }
}
