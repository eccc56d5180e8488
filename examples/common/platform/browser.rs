//! In a browser, files are downloaded and uploaded. `web/page.js` has the other side of each call.

use std::io::{ErrorKind, Result};
use std::path::PathBuf;

use wasm_bindgen::prelude::*;

#[wasm_bindgen(js_namespace = tilepathPage)]
extern "C" {
    fn parameter(name: &str) -> Option<String>;
    fn download(name: &str, text: &str);
    pub(crate) fn is_touch_screen() -> bool;
    pub(crate) fn set_unsaved(is_unsaved: bool);
    fn ask_for_upload();
    fn take_upload() -> Option<Upload>;
}

#[wasm_bindgen]
extern "C" {
    type Upload;
    #[wasm_bindgen(method, getter)]
    fn name(this: &Upload) -> String;
    #[wasm_bindgen(method, getter)]
    fn bytes(this: &Upload) -> Vec<u8>;
}

/// The folder beside the page.
pub fn asset_folder() -> PathBuf {
    "assets".into()
}

/// The page's parameter `demo`.
pub fn chosen_demo() -> Option<String> {
    parameter("demo")
}

pub(crate) fn is_traced() -> bool {
    parameter("trace").is_some()
}

/// The maps are built in, because a demo needs its map before its first frame.
pub(crate) fn shipped_file(name: &str) -> Result<Vec<u8>> {
    let bytes: &[u8] = match name {
        "battlefield.nav.ron" => include_bytes!("../../../assets/battlefield.nav.ron"),
        "building.nav.ron" => include_bytes!("../../../assets/building.nav.ron"),
        "colony.nav.ron" => include_bytes!("../../../assets/colony.nav.ron"),
        "tactics.nav.ron" => include_bytes!("../../../assets/tactics.nav.ron"),
        "village.nav.ron" => include_bytes!("../../../assets/village.nav.ron"),
        _ => return Err(ErrorKind::NotFound.into()),
    };
    Ok(bytes.to_vec())
}

/// Downloads a file.
pub fn save_file(name: &str, text: &str) -> Result<()> {
    download(name, text);
    Ok(())
}

/// A file that has been asked for. It comes some frames later, or never.
#[derive(Default)]
pub struct FileRequest(());

impl FileRequest {
    /// Opens the browser's file dialog, in which the user may pick any name.
    pub fn ask(&mut self, _name: &str) {
        ask_for_upload();
    }

    /// Returns the file's name and bytes, once.
    pub fn take(&mut self) -> Option<(String, Result<Vec<u8>>)> {
        take_upload().map(|upload| (upload.name(), Ok(upload.bytes())))
    }
}
