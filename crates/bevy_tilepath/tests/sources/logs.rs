//! Keeps what is logged. All tests share the log, so each looks for a name that only it uses.

use std::io::{self, Write};
use std::sync::{Mutex, Once};

use bevy::log::{Level, tracing_subscriber};

static LOG: Mutex<String> = Mutex::new(String::new());

struct Sink;

impl Write for Sink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut log = LOG.lock().unwrap();
        log.push_str(&String::from_utf8_lossy(bytes));
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub fn start() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        let format = tracing_subscriber::fmt().with_max_level(Level::WARN);
        format.with_ansi(false).with_writer(|| Sink).init();
    });
}

pub fn lines_with(name: &str) -> Vec<String> {
    let log = LOG.lock().unwrap();
    let lines = log.lines().filter(|line| line.contains(name));
    lines.map(str::to_owned).collect()
}

#[track_caller]
pub fn assert_once(name: &str, cause: &str) {
    let lines = lines_with(name);
    assert!(
        matches!(&lines[..], [line] if line.contains(cause)),
        "one line should say {cause:?} of {name:?}: {lines:#?}"
    );
}
