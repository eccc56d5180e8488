//! Reading and writing maps.
#![cfg(feature = "ron")]

use tilepath::NavGrid;

#[test]
fn assets() {
    for name in ["tactics", "village", "building"] {
        let path = format!("{}/../../assets/{name}.nav.ron", env!("CARGO_MANIFEST_DIR"));
        let grid = NavGrid::from_ron_bytes(&std::fs::read(path).unwrap()).unwrap();
        assert_eq!(NavGrid::from_ron(&grid.to_ron()).unwrap(), grid);
        assert_eq!(
            ron::from_str::<NavGrid>(&ron::to_string(&grid).unwrap()).unwrap(),
            grid
        );
    }
}
