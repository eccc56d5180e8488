//! Output that has nowhere to go.

use std::io;

use crate::Folder;

#[test]
fn a_closed_pipe_leaves_the_exit_status_as_it_would_be() {
    let folder = Folder::new();
    for (args, status) in [
        ("--help", 0),
        ("check house.nav.ron", 0),
        ("scen yard.map yard.map.scen", 0),
        ("route yard.map --from 0,0 --to 9,0", 1),
        ("route yard.map --from 0,0 --to 1,0 --json", 0),
        ("check gone.map", 2),
    ] {
        let (reader, writer) = io::pipe().unwrap();
        drop(reader);
        let mut command = folder.command(args);
        command.stdout(writer.try_clone().unwrap()).stderr(writer);
        assert_eq!(command.status().unwrap().code(), Some(status), "{args}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_an_error() {
    let folder = Folder::new();
    let full = std::fs::File::options()
        .write(true)
        .open("/dev/full")
        .unwrap();
    let run = crate::Run::of(folder.command("check yard.map").stdout(full));
    run.assert_refused("cannot write the output");
}
