//! Decodes a file's bytes to the text that the readers take.

use std::borrow::Cow;

use super::ReadError;

const NOT_TEXT: &str =
    "this is neither UTF-8 nor UTF-16 with a byte-order mark: save the file as UTF-8";

/// Decodes UTF-8, or UTF-16 that has a byte-order mark.
pub(super) fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, ReadError> {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    // No map contains a NUL, but a file in another encoding can decode as well-formed text that is full of NULs.
    let is_bad = |c| c == '\0' || is_malformed && c == char::REPLACEMENT_CHARACTER;
    match text.find(is_bad) {
        Some(at) => Err(ReadError::after(&text[..at], NOT_TEXT)),
        None => Ok(text),
    }
}

/// Drops the byte-order mark, and converts line ends that are a bare carriage return.
pub(super) fn normalize(text: &str) -> Cow<'_, str> {
    let text = text.trim_start_matches('\u{feff}');
    if !text.contains('\n') && text.contains('\r') {
        return text.replace('\r', "\n").into();
    }
    text.into()
}
