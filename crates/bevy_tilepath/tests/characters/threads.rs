//! Compares runs on different numbers of threads.

use bevy::tasks::{ComputeTaskPool, TaskPoolBuilder};

const THREADS: &str = "TILEPATH_TEST_THREADS";

/// Checks that `run` spreads searches over the threads, and gives the same digest on one as on four.
///
/// The task pool is set once for a process, so the test of this name runs itself in others.
pub fn expect_same_on_any_threads(test: &str, run: impl FnOnce() -> String) {
    if let Ok(threads) = std::env::var(THREADS) {
        let pool = TaskPoolBuilder::new().num_threads(threads.parse().unwrap());
        ComputeTaskPool::get_or_init(|| pool.build());
        let digest = run();
        let on_threads = format!("searches on {threads} threads");
        let lines = crate::logs::take();
        assert!(lines.iter().any(|line| line.ends_with(&on_threads)));
        return println!("digest {digest}");
    }
    let digest = |threads| {
        let mut command = std::process::Command::new(std::env::current_exe().unwrap());
        let output = command
            .args([test, "--exact", "--nocapture"])
            .env(THREADS, threads)
            .output()
            .unwrap();
        let text = String::from_utf8(output.stdout).unwrap();
        let Some((_, rest)) = text.split_once("digest ") else {
            panic!("no digest: {}", String::from_utf8_lossy(&output.stderr));
        };
        rest.lines().next().unwrap().to_owned()
    };
    assert_eq!(digest("1"), digest("4"));
}
