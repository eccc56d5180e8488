//! Replays the shrunk scripts that have once failed. Unlike a seed, a script outlasts changes to the generator.

use super::play::play;
use super::script::Script;

#[test]
fn pinned_games_keep_the_rules_of_movement() {
    let scripts: Vec<Script> = ron::from_str(include_str!("pinned.ron")).unwrap();
    assert!(!scripts.is_empty());
    let mut failures = 0;
    for script in scripts {
        if let Err(fault) = play(&script) {
            println!("// {fault}\n{},\n", ron::to_string(&script).unwrap());
            failures += 1;
        }
    }
    assert_eq!(failures, 0, "the scripts that failed are printed above");
}
