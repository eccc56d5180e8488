use super::super::job::Request;
use super::*;

const UNBOUNDED: u32 = u32::MAX;

fn entity(index: u32) -> Entity {
    Entity::from_raw_u32(index).unwrap()
}

fn with_requests(ceilings: impl IntoIterator<Item = u32>) -> Scheduler {
    let mut scheduler = Scheduler::default();
    for (index, ceiling) in (0..).zip(ceilings) {
        scheduler.request(entity(index), ceiling);
    }
    scheduler
}

/// Runs a tick in which no search ends, and returns the steps that each character got.
fn tick(scheduler: &mut Scheduler, budget: u32) -> Vec<u32> {
    let (mut steps, mut left) = (vec![0; scheduler.len()], budget);
    let mut take = |grant: Grant, left: &mut u32| {
        steps[grant.ticket.entity.index_u32() as usize] += grant.steps;
        *left = left.saturating_sub(grant.steps + OVERHEAD);
    };
    scheduler.begin_tick(budget);
    while left > 0
        && let Some(ticket) = scheduler.next_new()
    {
        take(scheduler.grant_first(ticket, left).unwrap(), &mut left);
        scheduler.admit(ticket);
    }
    while let grants @ [_, ..] = &scheduler.grant_round(left)[..] {
        for &grant in grants {
            take(grant, &mut left);
            scheduler.keep_running(grant.ticket);
        }
    }
    scheduler.end_tick();
    steps
}

#[test]
fn no_tick_grants_more_than_the_budget_or_a_ceiling() {
    for budget in [1, 100, 10_000] {
        let ceilings = [1, 10, 500, UNBOUNDED].repeat(10);
        let mut scheduler = with_requests(ceilings.clone());
        for _ in 0..50 {
            let steps = tick(&mut scheduler, budget);
            assert!((1..=budget).contains(&steps.iter().sum()), "{steps:?}");
            assert!(steps.iter().zip(&ceilings).all(|(got, most)| got <= most));
        }
    }
}

#[test]
fn every_request_gets_a_first_slice_but_only_a_few_unbounded_ones_run() {
    let mut scheduler = with_requests([UNBOUNDED; 20]);
    let first = tick(&mut scheduler, 10_000);
    assert!(first.iter().all(|&steps| steps >= MIN_SLICE));
    let second = tick(&mut scheduler, 10_000);
    assert!(second[..8].iter().all(|&steps| steps > 0));
    assert_eq!(second[8..], [0; 12]);
    assert!(second[0] >= 5000, "the oldest gets half");
}

#[test]
fn the_job_that_has_waited_longest_takes_the_room_of_one_that_ends() {
    let mut scheduler = with_requests([UNBOUNDED; 10]);
    tick(&mut scheduler, 10_000);
    scheduler.begin_tick(10_000);
    let grants = scheduler.grant_round(10_000);
    scheduler.stop_running(grants[0].ticket);
    scheduler.finish(grants[0].ticket).unwrap();
    (grants[1..].iter()).for_each(|grant| scheduler.keep_running(grant.ticket));
    let next = scheduler.grant_round(10_000);
    let runs = |index| {
        next.iter()
            .any(|grant| grant.ticket.entity == entity(index))
    };
    assert_eq!([0, 8, 9].map(runs), [false, true, false]);
}

#[test]
fn running_jobs_that_a_small_budget_cannot_all_serve_take_turns() {
    let mut scheduler = with_requests([10; 8]);
    tick(&mut scheduler, 200);
    let ticks = [(); 2].map(|()| tick(&mut scheduler, 80));
    assert!(ticks[0].contains(&0));
    assert!((0..8).all(|index| ticks[0][index] + ticks[1][index] > 0));
}

#[test]
fn the_youngest_jobs_wait_when_memory_is_short_and_the_oldest_never() {
    let mut scheduler = with_requests([UNBOUNDED; 3]);
    tick(&mut scheduler, 10_000);
    (scheduler.jobs.values_mut()).for_each(|job| job.memory = 2 * MAX_MEMORY);
    let steps = tick(&mut scheduler, 10_000);
    assert!(steps[0] > 0 && steps[1..] == [0, 0], "{steps:?}");
    assert_eq!(scheduler.jobs[&entity(2)].memory, 0);
}

#[test]
fn a_second_request_joins_the_first_and_a_cancelled_one_gets_nothing() {
    let mut scheduler = with_requests([10, 10]);
    scheduler.request(entity(0), 5);
    scheduler.cancel(entity(1));
    assert_eq!(tick(&mut scheduler, 100), [5]);
}

#[test]
fn a_goal_that_creeps_restarts_a_search_once_and_one_that_jumps_a_few_times() {
    for (stride, restarts) in [(1, 1), (1000, MAX_RESTARTS)] {
        let mut scheduler = with_requests([10]);
        let goal = |step: i32| [NavPos::new(100 + step % 2 * stride, step % 2 * stride)];
        for step in 0..20 {
            tick(&mut scheduler, 100);
            scheduler.jobs.get_mut(&entity(0)).unwrap().request = Some(Request {
                shape: None,
                from: NavPos::new(0, 0),
                goal: Vec::new(),
                edited: default(),
            });
            scheduler.retarget(entity(0), &goal(step), &goal(step + 1));
        }
        assert_eq!(scheduler.jobs[&entity(0)].restarts, restarts);
    }
}
