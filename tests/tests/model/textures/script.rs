//! An execution over textures as plain data, and its generator.

use fastrand::Rng;

/// The shape that all textures of a scenario have. Each is one row of `R32Uint`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Shape {
    pub width: u32,
    pub levels: u32,
    pub layers: u32,
}

/// How many textures the region has. They are the first variables.
pub(super) const INPUTS: usize = 2;

/// One layer of one level of a variable. Variables are numbered in the order in which they come into
/// scope.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Place {
    pub variable: usize,
    pub level: u32,
    pub layer: u32,
}

/// What makes the texels of one place from those of another.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Painter {
    /// A program that stores every texel.
    Full,
    /// A program that stores every other texel.
    Sparse,
    /// A recorded render pass that clears its attachment first, and draws directly.
    Draw,
    /// A recorded render pass that loads its attachment, and draws from gated arguments.
    GatedDraw,
}

#[derive(Clone, Debug)]
pub(super) enum Op {
    /// A transient becomes the next variable.
    Make,
    /// `node` is the name of its group.
    Paint {
        node: usize,
        painter: Painter,
        from: Place,
        to: Place,
    },
    /// Copies all levels of these layers from the first variable to the second.
    Copy {
        variables: [usize; 2],
        first_layers: [u32; 2],
        layers: u32,
    },
    /// Adds the texels of a place to the total, through a map, and sets the flag if that is odd.
    Total(Place),
    Block(Control, Body),
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Control {
    WhenSwitch,
    WhenFlag,
    Repeat(u32),
    /// At most this often, until the flag is set.
    Until(u32),
}

#[derive(Clone, Debug)]
pub(super) struct Body {
    /// The name of the group round the block.
    pub name: usize,
    /// Within the body, each of these variables stands for the texture that is carried in its place.
    pub state: Vec<usize>,
    pub ops: Vec<Op>,
    /// Distinct variables, which are in the state or were made in the body.
    pub returned: Vec<usize>,
}

#[derive(Clone, Debug)]
pub(super) struct Script {
    pub ops: Vec<Op>,
    /// The transients among the variables that the plan returns.
    pub results: Vec<usize>,
    /// The path of the group of each `Paint`, by its `node`.
    pub painters: Vec<String>,
}

/// Where an operation is being generated.
#[derive(Clone, Default)]
struct Surroundings {
    depth: u32,
    is_gated: bool,
    /// The groups of the loops round it.
    path: String,
}

struct Generator<'a> {
    rng: &'a mut Rng,
    shape: Shape,
    painters: Vec<String>,
    blocks: usize,
    /// A loop that holds a recorded node is not rolled, so half of the scripts have none.
    records: bool,
}

impl Script {
    pub(super) fn random(rng: &mut Rng, shape: Shape) -> Self {
        let (records, mut variables) = (rng.bool(), INPUTS);
        let mut generator = Generator { rng, shape, painters: Vec::new(), blocks: 0, records };
        let ops = generator.ops(14, &mut variables, &Surroundings::default());
        let results = (INPUTS..variables).filter(|_| generator.rng.bool()).collect();
        Self { ops, results, painters: generator.painters }
    }
}

impl Generator<'_> {
    fn ops(&mut self, most: usize, variables: &mut usize, around: &Surroundings) -> Vec<Op> {
        (0..self.rng.usize(most / 2..=most)).filter_map(|_| self.op(variables, around)).collect()
    }

    /// `None` where the random operands would overlap.
    fn op(&mut self, variables: &mut usize, around: &Surroundings) -> Option<Op> {
        let [from, to] = [(); 2].map(|()| self.place(*variables));
        match self.rng.u32(..if around.depth < 2 { 12 } else { 10 }) {
            0..2 => {
                *variables += 1;
                Some(Op::Make)
            }
            2..7 => (from != to).then(|| self.paint(from, to, around)),
            7 => {
                let layers = self.rng.u32(1..=self.shape.layers - from.layer.max(to.layer));
                let is_apart =
                    from.variable != to.variable || from.layer.abs_diff(to.layer) >= layers;
                let (variables, first_layers) =
                    ([from.variable, to.variable], [from.layer, to.layer]);
                is_apart.then_some(Op::Copy { variables, first_layers, layers })
            }
            8..10 => Some(Op::Total(from)),
            _ => Some(self.block(*variables, around)),
        }
    }

    /// Favours the latest variables, which makes chains.
    fn place(&mut self, variables: usize) -> Place {
        let first = if self.rng.bool() { variables - 2 } else { 0 };
        Place {
            variable: self.rng.usize(first..variables),
            level: self.rng.u32(..self.shape.levels),
            layer: self.rng.u32(..self.shape.layers),
        }
    }

    fn paint(&mut self, from: Place, to: Place, around: &Surroundings) -> Op {
        let painter = match self.rng.u32(..if self.records { 6 } else { 3 }) {
            0..2 => Painter::Full,
            2 => Painter::Sparse,
            3..5 if !around.is_gated => Painter::Draw,
            _ => Painter::GatedDraw,
        };
        let node = self.painters.len();
        self.painters.push(format!("{}p{node}", around.path));
        Op::Paint { node, painter, from, to }
    }

    fn block(&mut self, outer_variables: usize, around: &Surroundings) -> Op {
        let is_long = around.depth == 0 && !self.records;
        let count = if is_long { self.rng.u32(6..30) } else { self.rng.u32(1..4) };
        let (control, group) = match self.rng.u32(..6) {
            0 => (Control::WhenSwitch, ""),
            1 => (Control::WhenFlag, ""),
            2..4 => (Control::Repeat(count), "repeat/"),
            _ => (Control::Until(count), "loop/"),
        };
        self.blocks += 1;
        let name = self.blocks;
        let inside = Surroundings {
            depth: around.depth + 1,
            is_gated: around.is_gated || matches!(control, Control::WhenFlag | Control::Until(_)),
            path: format!("{}b{name}/{group}", around.path),
        };
        let mut variables = outer_variables;
        let ops = self.ops(5, &mut variables, &inside);

        let state = Vec::from_iter((0..outer_variables).filter(|_| self.rng.bool()));
        let mut returned = state.clone();
        self.rng.shuffle(&mut returned);
        if variables > outer_variables && !state.is_empty() {
            returned[0] = self.rng.usize(outer_variables..variables);
        }
        Op::Block(control, Body { name, state, ops, returned })
    }
}
