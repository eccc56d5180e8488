//! Prints the public items in a file of rustdoc's JSON, one to a line.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let json = std::env::args()
        .nth(1)
        .ok_or("name a file of rustdoc's JSON")?;
    // Derived traits, `Send` and `Sync` are kept: losing one breaks users too.
    let api = public_api::Builder::from_rustdoc_json(json)
        .omit_blanket_impls(true)
        .build()?;
    print!("{api}");
    Ok(())
}
