//! What a script means. Each variable is a value of its own, with no sharing and no order but the
//! one written.

use super::script::{Body, Control, INPUTS, Op, Painter, Place, Script, Shape};

/// The texels of each layer of each level.
pub(super) type Texels = Vec<Vec<Vec<u32>>>;

pub(super) fn texels_of(shape: Shape, mut texel: impl FnMut() -> u32) -> Texels {
    let mut row = |level: u32| (0..(shape.width >> level).max(1)).map(|_| texel()).collect();
    (0..shape.levels).map(|level| (0..shape.layers).map(|_| row(level)).collect()).collect()
}

pub(super) struct Oracle {
    pub shape: Shape,
    /// After a run, the inputs and then the transients of the outermost scope.
    pub variables: Vec<Texels>,
    pub total: u32,
    pub switch: bool,
    /// What each painter left when it last ran in the last run.
    pub painted: Vec<Option<Vec<u32>>>,
}

impl Oracle {
    pub(super) fn run(&mut self, script: &Script) {
        self.variables.truncate(INPUTS);
        self.painted = vec![None; script.painters.len()];
        script.ops.iter().for_each(|op| self.apply(op));
    }

    fn at(&mut self, Place { variable, level, layer }: Place) -> &mut Vec<u32> {
        &mut self.variables[variable][level as usize][layer as usize]
    }

    fn apply(&mut self, op: &Op) {
        let flag = |this: &Self| this.total % 2 == 1;
        match *op {
            Op::Make => self.variables.push(texels_of(self.shape, || 0)),
            Op::Paint { node, painter, from, to } => {
                let source = self.at(from).clone();
                for (x, texel) in self.at(to).iter_mut().enumerate() {
                    *texel = painted(painter, x, source[x % source.len()], *texel);
                }
                self.painted[node] = Some(self.at(to).clone());
            }
            Op::Copy { variables, first_layers, layers } => {
                for (level, offset) in (0..self.shape.levels)
                    .flat_map(|level| (0..layers).map(move |offset| (level, offset)))
                {
                    let [from, to] = [0, 1].map(|end| Place {
                        variable: variables[end],
                        level,
                        layer: first_layers[end] + offset,
                    });
                    *self.at(to) = self.at(from).clone();
                }
            }
            Op::Total(place) => {
                let total = self.total;
                self.total = self
                    .at(place)
                    .iter()
                    .fold(total, |total, &texel| total.wrapping_mul(31).wrapping_add(texel / 2));
            }
            Op::Block(Control::WhenSwitch, ref body) if self.switch => self.iterate(body),
            Op::Block(Control::WhenFlag, ref body) if flag(self) => self.iterate(body),
            Op::Block(Control::WhenSwitch | Control::WhenFlag, _) => {}
            Op::Block(Control::Repeat(count), ref body) => {
                (0..count).for_each(|_| self.iterate(body))
            }
            Op::Block(Control::Until(max), ref body) => {
                for _ in 0..max {
                    if flag(self) {
                        break;
                    }
                    self.iterate(body);
                }
            }
        }
    }

    fn iterate(&mut self, Body { state, ops, returned, .. }: &Body) {
        let outer_variables = self.variables.len();
        ops.iter().for_each(|op| self.apply(op));
        let returned = Vec::from_iter(returned.iter().map(|&from| self.variables[from].clone()));
        state.iter().zip(returned).for_each(|(&to, texels)| self.variables[to] = texels);
        self.variables.truncate(outer_variables);
    }
}

/// What `painter` makes of the texel at `x`, which `was` something else.
fn painted(painter: Painter, x: usize, source: u32, was: u32) -> u32 {
    match painter {
        Painter::Full => source.wrapping_mul(3).wrapping_add(x as u32 + 1),
        Painter::Sparse if x.is_multiple_of(2) => source.wrapping_add(7),
        // A draw leaves out every third texel.
        Painter::Draw | Painter::GatedDraw if x % 3 != 2 => source.wrapping_add(11),
        Painter::Draw => 5,
        Painter::Sparse | Painter::GatedDraw => was,
    }
}
