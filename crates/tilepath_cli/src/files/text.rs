//! Lines and words that know their place in the file.

use std::borrow::Cow;
use std::fmt::Display;
use std::str::FromStr;

const NOT_TEXT: &str =
    "this is neither UTF-8 nor UTF-16 with a byte-order mark: save the file as UTF-8";

/// A mistake in a file. It prints as the library's `ReadError` does.
#[derive(Debug, thiserror::Error)]
#[error("line {line}, column {column}: {cause}")]
pub struct Mistake {
    line: usize,
    column: usize,
    cause: String,
}

/// Decodes UTF-8, or UTF-16 that has a byte-order mark, and converts bare carriage returns.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, Mistake> {
    let (mut text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    if !text.contains('\n') {
        text = text.replace('\r', "\n").into();
    }
    // No format contains a NUL, but a file in another encoding can decode as well-formed text that is full of NULs.
    let is_bad = |c| c == '\0' || is_malformed && c == char::REPLACEMENT_CHARACTER;
    for (whole, line) in text.lines().zip(1..) {
        if let Some(at) = whole.find(is_bad) {
            let span = Span {
                text: &whole[at..],
                line,
                whole,
            };
            return Err(span.mistake(NOT_TEXT));
        }
    }
    Ok(text)
}

/// A line, or a part of one.
#[derive(Clone, Copy)]
pub struct Span<'a> {
    pub text: &'a str,
    pub line: usize,
    /// The whole line, which `text` is a slice of.
    whole: &'a str,
}

/// The lines that hold something, trimmed and without their `//` comments.
pub fn lines(text: &str) -> impl Iterator<Item = Span<'_>> {
    let spans = whole_lines(text).map(|line| Span {
        text: line.without_comment().text.trim(),
        ..line
    });
    spans.filter(|span| !span.text.is_empty())
}

/// Every line, as it is.
pub fn whole_lines(text: &str) -> impl Iterator<Item = Span<'_>> {
    text.lines().zip(1..).map(|(whole, line)| Span {
        text: whole,
        line,
        whole,
    })
}

/// Something is missing at the end of the file.
pub fn ends_early(text: &str, cause: impl Display) -> Mistake {
    match lines(text).last() {
        Some(last) => last.rest(last.text.len()).mistake(cause),
        None => Mistake {
            line: 1,
            column: 1,
            cause: "the file is empty".to_owned(),
        },
    }
}

impl Span<'_> {
    pub fn words(self) -> impl Iterator<Item = Self> {
        self.text
            .split_whitespace()
            .map(move |text| Self { text, ..self })
    }

    /// The part before any `//` comment, and before the white space that leads up to it.
    pub fn without_comment(self) -> Self {
        // A path may contain `//`, so a comment begins only at the start of a word.
        let before = self
            .text
            .match_indices("//")
            .map(|(at, _)| &self.text[..at]);
        let mut before =
            before.filter(|text| text.is_empty() || text.ends_with(char::is_whitespace));
        Self {
            text: before.next().map_or(self.text, str::trim_end),
            ..self
        }
    }

    /// The part from this byte on.
    pub fn rest(self, start: usize) -> Self {
        Self {
            text: &self.text[start..],
            ..self
        }
    }

    pub fn is(self, word: &str) -> bool {
        self.text.eq_ignore_ascii_case(word)
    }

    pub fn mistake(self, cause: impl Display) -> Mistake {
        let start = self.text.as_ptr().addr() - self.whole.as_ptr().addr();
        Mistake {
            line: self.line,
            column: self.whole[..start].chars().count() + 1,
            cause: cause.to_string(),
        }
    }

    pub fn expected(self, what: &str) -> Mistake {
        let found: String = self.text.chars().take(40).collect();
        self.mistake(format!("expected {what}, but found {found:?}"))
    }

    pub fn parse<T: FromStr>(self, what: &str) -> Result<T, Mistake> {
        self.text.parse().map_err(|_| self.expected(what))
    }
}
