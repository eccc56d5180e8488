//! What the user asks for, and the route that answers it.

use bevy::prelude::*;
use bevy_tilepath::prelude::*;

#[derive(Resource, Clone, Debug, PartialEq)]
pub struct Trip {
    pub from: String,
    pub to: String,
    pub rules: Rules,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rules {
    pub accessible_only: bool,
    pub no_outside: bool,
    pub prefer_elevator: bool,
    pub max_floor_changes: Option<u32>,
    pub diagonals: bool,
}

/// The whole route of the [`Trip`] on the map as it is now, or why there is none.
#[derive(Resource)]
pub struct Answer(pub Result<Route, String>);

impl Rules {
    pub fn options(self) -> SearchOptions {
        SearchOptions::optimal()
            .with_accessible_only(self.accessible_only)
            .with_no_outside(self.no_outside)
            .with_prefer_elevator(self.prefer_elevator)
            .with_max_floor_changes(self.max_floor_changes)
            .with_diagonals(self.diagonals)
    }

    /// Each option that can forbid a route, with the rules that remain when it is off.
    fn each_lifted(self) -> [(&'static str, Self); 3] {
        [
            (
                "Accessible only",
                Self {
                    accessible_only: false,
                    ..self
                },
            ),
            (
                "Stay indoors",
                Self {
                    no_outside: false,
                    ..self
                },
            ),
            (
                "Limit floor changes",
                Self {
                    max_floor_changes: None,
                    ..self
                },
            ),
        ]
    }
}

pub fn plugin(app: &mut App) {
    app.insert_resource(Trip {
        from: "Main entrance".to_owned(),
        to: "Physics lab".to_owned(),
        rules: Rules::default(),
    })
    .insert_resource(Answer(Err(String::new())))
    .add_systems(Update, answer);
}

fn answer(
    trip: Res<Trip>,
    map: Single<&NavMap>,
    mut answer: ResMut<Answer>,
    mut seen: Local<Option<Revision>>,
) {
    let revision = Some(map.grid().revision());
    if std::mem::replace(&mut *seen, revision) == revision && !trip.is_changed() {
        return;
    }
    answer.0 = find(map.grid(), &trip);
    let Trip { from, to, .. } = &*trip;
    match &answer.0 {
        Ok(route) => info!(
            "route from {from} to {to}: weight {}, {} floor changes",
            route.total_weight(),
            route.floor_changes()
        ),
        Err(why) => info!("no route from {from} to {to}: {why}"),
    }
}

fn find(grid: &NavGrid, trip: &Trip) -> Result<Route, String> {
    let place = |name| {
        grid.destination(name)
            .map(Destination::pos)
            .map_err(|why| sentence(&why))
    };
    let (from, to) = (place(&trip.from)?, place(&trip.to)?);
    let search = |rules: Rules| grid.find_route(from, to, &rules.options());
    let route = search(trip.rules);
    if route.found() {
        return Ok(route);
    }
    Err(format!(
        "{} {}",
        sentence(&route.outcome()),
        advice(grid, trip.rules, |rules| search(rules).found())
    ))
}

/// Finds the option that forbids the route, by searching with each option off.
fn advice(grid: &NavGrid, rules: Rules, has_route: impl Fn(Rules) -> bool) -> String {
    let lifted = rules.each_lifted().into_iter();
    let culprits: Vec<_> = lifted
        .filter(|&(_, rest)| has_route(rest))
        .map(|(name, _)| format!("\"{name}\""))
        .collect();
    let mut advice = if !culprits.is_empty() {
        format!("There is one without {}.", culprits.join(" or "))
    } else if has_route(Rules::default()) {
        "More than one of the options rules it out.".to_owned()
    } else {
        "There is no route, whatever the options.".to_owned()
    };
    for link in grid.links().iter().filter(|link| !link.is_enabled()) {
        advice += &format!(" Out of service: {}.", link.name());
    }
    advice
}

fn sentence(clause: &impl ToString) -> String {
    let mut text = clause.to_string();
    if let Some(first) = text.get_mut(..1) {
        first.make_ascii_uppercase();
    }
    if text.ends_with('?') {
        text
    } else {
        text + "."
    }
}
