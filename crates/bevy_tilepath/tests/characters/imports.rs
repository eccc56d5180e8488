//! The plugin's modules import one way only.

use std::path::Path;

const SOURCE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../bevy_tilepath/src");

/// The code of a module and all under it, without comments or files of tests.
fn code(path: &Path) -> String {
    if path.is_dir() {
        let entries = path.read_dir().unwrap().map(|entry| entry.unwrap().path());
        let parts = entries.filter(|path| !path.ends_with("tests.rs"));
        return parts.map(|path| code(&path)).collect();
    }
    let text = std::fs::read_to_string(path.with_extension("rs")).unwrap();
    let lines = text.lines().filter(|line| !line.trim().starts_with("//"));
    lines.collect()
}

#[test]
fn each_module_uses_only_those_that_are_declared_before_it() {
    let root = std::fs::read_to_string(format!("{SOURCE}/lib.rs")).unwrap();
    let declared = root.lines().filter_map(|line| line.strip_prefix("mod "));
    let modules: Vec<_> = declared.map(|rest| rest.trim_end_matches(';')).collect();
    assert_eq!(modules.last(), Some(&"plugin"));
    for (index, module) in modules.iter().enumerate() {
        for rest in code(&Path::new(SOURCE).join(module))
            .split("crate::")
            .skip(1)
        {
            let is_name = |c: char| c.is_alphanumeric() || c == '_';
            let names = match rest.strip_prefix('{') {
                Some(list) => list.split('}').next().unwrap(),
                None => rest.split(|c| !is_name(c)).next().unwrap(),
            };
            for name in names
                .split(',')
                .map(str::trim)
                .filter(|name| !name.is_empty())
            {
                assert!(modules[..=index].contains(&name), "{module} uses {name}");
            }
        }
    }
}
