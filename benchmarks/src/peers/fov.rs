//! Three crates that work out a field of view.

use coord_2d::{ICoord, UCoord};
use doryen_fov::{FovAlgorithm, FovRecursiveShadowCasting, MapData};
use shadowcast::vision_distance::Circle;
use tilepath::NavPos;

use crate::maps::{Map, rectangle};

type View = fn(&mut Viewers, NavPos) -> Vec<NavPos>;

pub struct Viewers {
    map: Map,
    radius: u32,
    doryen: MapData,
    context: shadowcast::Context<u8>,
}

impl Viewers {
    pub const ALL: [(&str, View); 3] = [
        ("doryen-fov", Self::doryen),
        ("shadowcast", Self::shadowcast),
        ("symmetric-shadowcasting", Self::symmetric),
    ];

    pub fn new(map: &Map, radius: u32) -> Self {
        let mut doryen = MapData::new(map.width as usize, map.height as usize);
        map.cells().for_each(|cell| {
            doryen.set_transparent(cell.x as usize, cell.y as usize, map.is_open(cell))
        });
        Self {
            map: map.clone(),
            radius,
            doryen,
            context: shadowcast::Context::default(),
        }
    }

    fn list(&self) -> Vec<NavPos> {
        Vec::with_capacity((4 * self.radius * self.radius) as usize)
    }

    /// Its own way to clear a view takes time in step with the map, so only the cells round the viewer are cleared.
    fn doryen(&mut self, from: NavPos) -> Vec<NavPos> {
        let (mut seen, radius) = (self.list(), self.radius as i32);
        FovRecursiveShadowCasting::new().compute_fov(
            &mut self.doryen,
            from.x as usize,
            from.y as usize,
            radius as usize,
            true,
        );
        for cell in rectangle(
            NavPos::new(from.x - radius, from.y - radius),
            2 * radius + 1,
            2 * radius + 1,
        ) {
            if self.map.contains(cell) && std::mem::take(&mut self.doryen.fov[self.map.index(cell)])
            {
                seen.push(cell);
            }
        }
        seen
    }

    fn shadowcast(&mut self, from: NavPos) -> Vec<NavPos> {
        let (mut seen, reach) = (self.list(), Circle::new_squared(self.radius * self.radius));
        let add = |cell: ICoord, _, _| seen.push(NavPos::new(cell.x, cell.y));
        self.context.for_each_visible(
            ICoord::new(from.x, from.y),
            &Opacity,
            &self.map,
            reach,
            1,
            add,
        );
        seen
    }

    /// It has no radius, so the cells beyond that count as walls.
    fn symmetric(&mut self, from: NavPos) -> Vec<NavPos> {
        let (mut seen, cell) = (self.list(), |(x, y): (isize, isize)| {
            NavPos::new(x as i32, y as i32)
        });
        let is_far = |cell: NavPos| {
            (cell.x - from.x).pow(2) + (cell.y - from.y).pow(2) > self.radius.pow(2) as i32
        };
        let mut hides = |at| is_far(cell(at)) || !self.map.is_open(cell(at));
        symmetric_shadowcasting::compute_fov(
            (from.x as isize, from.y as isize),
            &mut hides,
            &mut |at| seen.push(cell(at)),
        );
        seen
    }
}

struct Opacity;

impl shadowcast::InputGrid for Opacity {
    type Grid = Map;
    type Opacity = u8;

    fn size(&self, map: &Map) -> UCoord {
        UCoord::new(map.width as u32, map.height as u32)
    }

    fn get_opacity(&self, map: &Map, cell: ICoord) -> u8 {
        u8::from(!map.is_open(NavPos::new(cell.x, cell.y)))
    }
}
