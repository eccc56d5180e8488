//! Lays a file out so that rows line up and an edit changes few lines.
//!
//! RON's own pretty printer has one style for all depths, so it writes each entry and this the frame.

use ron::ser::PrettyConfig;
use serde::Serialize;

use crate::GridShape;
use crate::format::schema::{FloorEntry, MapFile};

pub(super) fn file(file: &MapFile<'_>) -> String {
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

    fn floor(&mut self, floor: &FloorEntry<'_>) {
        match floor.name.as_str() {
            "" => self.line(2, "(layers: ["),
            name => self.line(2, &format!("(name: {}, layers: [", quoted(name))),
        }
        for layer in &floor.layers.0 {
            self.line(3, "[");
            for row in &layer.0 {
                self.line(4, &(quoted(&row.0) + ","));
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

fn inline(value: &impl Serialize) -> String {
    write(value, PrettyConfig::new().depth_limit(0))
}

/// RON would escape `'` and accents too, which pushes a row's later cells out of their columns.
fn quoted(text: &str) -> String {
    let escape = text.contains(|c: char| matches!(c, '"' | '\\') || c.is_control());
    write(&text, PrettyConfig::new().escape_strings(escape))
}

fn write(value: &impl Serialize, style: PrettyConfig) -> String {
    super::options()
        .to_string_pretty(value, style)
        .expect("the schema is shallow, and a string takes any text")
}
