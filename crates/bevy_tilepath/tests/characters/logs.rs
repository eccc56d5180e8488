//! Keeps each test's log lines apart. A game's systems run on its test's thread.

use std::cell::RefCell;

thread_local! {
    static LINES: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
}

struct Keeper;

impl log::Log for Keeper {
    fn enabled(&self, _: &log::Metadata) -> bool {
        true
    }

    fn log(&self, record: &log::Record) {
        if record.target().starts_with("bevy_tilepath") {
            LINES.with_borrow_mut(|lines| lines.push(record.args().to_string()));
        }
    }

    fn flush(&self) {}
}

pub fn start() {
    // Only the first test's call succeeds, which is enough.
    log::set_logger(&Keeper).ok();
    log::set_max_level(log::LevelFilter::Warn);
    LINES.take();
}

/// The lines since the last call.
pub fn take() -> Vec<String> {
    LINES.take()
}

/// Checks that there is exactly one line for each of these, which holds it.
#[track_caller]
pub fn expect(parts: &[&str]) {
    let lines = take();
    let agree = lines
        .iter()
        .zip(parts)
        .all(|(line, part)| line.contains(part));
    assert!(
        agree && lines.len() == parts.len(),
        "expected {parts:?} in {lines:#?}"
    );
}
