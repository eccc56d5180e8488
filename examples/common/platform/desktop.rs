//! On a desktop, files are in the working directory.

use std::io::{Error, Result, Write};
use std::path::PathBuf;
use std::{env, fs};

/// The `assets` folder, from any working directory. `BEVY_ASSET_ROOT` names another folder that has one.
pub fn asset_folder() -> PathBuf {
    let root = env::var_os("BEVY_ASSET_ROOT");
    PathBuf::from(root.unwrap_or(env!("CARGO_MANIFEST_DIR").into())).join("assets")
}

/// The program's first argument.
pub fn chosen_demo() -> Option<String> {
    env::args_os()
        .nth(1)
        .map(|name| name.to_string_lossy().into_owned())
}

pub(crate) fn is_traced() -> bool {
    env::var_os("TILEPATH_TRACE").is_some()
}

pub(crate) fn is_touch_screen() -> bool {
    false
}

/// Only a web page needs to know. On a desktop, `unsaved.rs` shows the warning.
pub(crate) fn set_unsaved(_: bool) {}

pub(crate) fn shipped_file(name: &str) -> Result<Vec<u8>> {
    fs::read(asset_folder().join(name))
}

/// Replaces a file in one step, so that it always contains either the old text or the new text.
pub fn save_file(name: &str, text: &str) -> Result<()> {
    // Writes through a symbolic link, instead of replacing the link.
    let path = fs::canonicalize(name).or_else(|_| std::path::absolute(name))?;
    let folder = path
        .parent()
        .ok_or(Error::other("that is not a file's name"))?;
    // Unlike `tempfile_in`, this gives the permissions of any other new file.
    let mut file = tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
    if let Ok(old) = fs::metadata(&path) {
        if old.permissions().readonly() {
            return Err(Error::other("the file is read-only"));
        }
        file.as_file().set_permissions(old.permissions())?;
    }
    file.write_all(text.as_bytes())?;
    file.as_file().sync_all()?;
    file.persist(&path)?;
    Ok(())
}

/// A file that has been asked for. In a browser it comes some frames later, or never.
#[derive(Default)]
pub struct FileRequest(Option<String>);

impl FileRequest {
    /// Asks for the file of this name.
    pub fn ask(&mut self, name: &str) {
        self.0 = Some(name.to_owned());
    }

    /// Returns the file's name and bytes, once.
    pub fn take(&mut self) -> Option<(String, Result<Vec<u8>>)> {
        self.0.take().map(|name| (name.clone(), fs::read(name)))
    }
}
