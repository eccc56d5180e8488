//! Lays a file out so that rows line up and an edit changes few lines.
//!
//! RON's pretty printer uses one style at all depths. So RON writes each entry, and this module writes the structure
//! round the entries.

use ron::ser::PrettyConfig;
use serde::Serialize;

use crate::GridShape;
use crate::format::schema::{FloorEntry, LATEST, MapFile};

pub(super) fn file(file: &MapFile<'_, LATEST>) -> String {
    let mut out = Writer::default();
    out.line(0, "(");
    out.line(1, &format!("version: {},", inline(&file.version)));
    if file.shape != GridShape::default() {
        out.line(1, &format!("shape: {},", inline(&file.shape)));
    }
    out.line(1, "tiles: {");
    for (symbol, tile) in &file.tiles.0 {
        out.line(2, &format!("{}: {},", inline(symbol), inline(tile)));
    }
    out.line(1, "},");
    out.line(1, "floors: [");
    file.floors.0.iter().for_each(|floor| out.floor(floor));
    out.line(1, "],");
    out.list("overrides", &file.overrides);
    out.list("edges", &file.edges);
    out.list("rooms", &file.rooms);
    out.list("exits", &file.exits);
    out.list("links", &file.links);
    out.line(0, ")");
    out.0
}

#[derive(Default)]
struct Writer(String);

impl Writer {
    fn line(&mut self, depth: usize, text: &str) {
        self.0.extend(std::iter::repeat_n("    ", depth));
        self.0.extend([text, "\n"]);
    }

    fn floor(&mut self, floor: &FloorEntry<'_, LATEST>) {
        let mut head = "(".to_owned();
        if !floor.name.is_empty() {
            head += &format!("name: {}, ", inline(&floor.name));
        }
        if floor.origin != (0, 0) {
            head += &format!("origin: {}, ", inline(&floor.origin));
        }
        self.line(2, &(head + "layers: ["));
        for layer in &floor.layers.0 {
            self.line(3, "[");
            for row in &layer.0 {
                self.line(4, &(inline(row) + ","));
            }
            self.line(3, "],");
        }
        self.line(2, "]),");
    }

    fn list(&mut self, field: &str, entries: &[impl Serialize]) {
        if entries.is_empty() {
            return;
        }
        self.line(1, &format!("{field}: ["));
        for entry in entries {
            self.line(2, &(inline(entry) + ","));
        }
        self.line(1, "],");
    }
}

/// Escapes only where it must. RON would escape `'` and accents too, which makes names hard to read
/// and pushes a row's later cells out of their columns.
fn inline(value: &impl Serialize) -> String {
    let plain = write(value, false);
    let has_raw_string = plain.starts_with("r#") || plain.contains(": r#");
    if has_raw_string || plain.contains(char::is_control) {
        return write(value, true);
    }
    plain
}

fn write(value: &impl Serialize, escape: bool) -> String {
    let style = PrettyConfig::new().depth_limit(0).escape_strings(escape);
    super::options()
        .to_string_pretty(value, style)
        .expect("the schema is shallow, and a string takes any text")
}
