//! From bytes as an editor saved them to the text that the readers take.

use std::borrow::Cow;

use super::ReadError;

const BYTE_ORDER_MARK: char = '\u{feff}';

/// Decodes UTF-8, or UTF-16 of either byte order.
pub(super) fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, ReadError> {
    // A map starts with an ASCII character, so a zero byte there tells the order as well as a mark does.
    match bytes {
        [0xff, 0xfe, 0, 0, ..] | [_, 0, 0, 0, ..] | [0, 0, ..] => Err(not_text("")),
        [0xff, 0xfe, ..] | [_, 0, ..] => utf16(bytes, u16::from_le_bytes).map(Cow::Owned),
        [0xfe, 0xff, ..] | [0, _, ..] => utf16(bytes, u16::from_be_bytes).map(Cow::Owned),
        _ => str::from_utf8(bytes)
            .map(Cow::Borrowed)
            .map_err(|error| not_text(&String::from_utf8_lossy(&bytes[..error.valid_up_to()]))),
    }
}

/// Drops the byte-order mark, and converts line ends that are a bare carriage return.
pub(super) fn normalize(text: &str) -> Cow<'_, str> {
    let text = text.trim_start_matches(BYTE_ORDER_MARK);
    if !text.contains('\n') && text.contains('\r') {
        return text.replace('\r', "\n").into();
    }
    text.into()
}

fn utf16(bytes: &[u8], unit: impl Fn([u8; 2]) -> u16) -> Result<String, ReadError> {
    let (pairs, odd_byte) = bytes.as_chunks();
    let mut text = String::with_capacity(pairs.len());
    for decoded in char::decode_utf16(pairs.iter().copied().map(unit)) {
        text.push(decoded.map_err(|_| not_text(&text))?);
    }
    if !odd_byte.is_empty() {
        return Err(not_text(&text));
    }
    Ok(text)
}

fn not_text(before: &str) -> ReadError {
    ReadError::after(
        before.trim_start_matches(BYTE_ORDER_MARK),
        "this is neither UTF-8 nor UTF-16 text: save the file as UTF-8",
    )
}
