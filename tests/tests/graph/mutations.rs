//! Mutated WGSL and layouts give errors, and never panics.

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind};

use fastrand::Rng;
use gexec::prelude::*;
use gexec::texel::R32Float;
use gexec::{Declarations, Result, Visitor, WgslType};

use crate::common::*;

const BODY: &str = "const N = 2u ; let a = input [ i ] + arrayLength ( & input ) ;
    @ unroll for ( var k = 0u ; k < max ( N , 1 << 1 ) ; k ++ ) { output_push ( a + k ) ; }
    @ if ( ! SUBGROUPS ) output [ i ] = input_load4 ( 0u ) [ 1 ] ; @ else { return ; } /* end */";

const KERNEL: &str = "diagnostic ( off , derivative_uniformity ) ; const N = 4u ;
    var < workgroup > tile : array < u32 , N > ; struct S { a : u32 } alias T = S ;
    @ compute @ workgroup_size ( N ) fn main ( @ if ( N > 1 ) @ builtin ( workgroup_id ) id : vec3u , ) {
    tile [ 0 ] = input [ workgroup_index ] ; workgroupBarrier ( ) ; output_set_len ( T ( tile [ 1 ] ) . a ) ; }";

const WHOLE: &str = "@ id ( 1 ) override N : u32 = 4u ; struct S { a : u32 , b : array < u32 > }
    @ group ( 0 ) @ binding ( 1 ) var < storage > input : S ; var < workgroup > tile : array < u32 , N > ;
    @ group ( 1 ) @ binding ( 0 ) var < storage , read_write > output : array < u32 > ;
    @ compute @ workgroup_size ( N , 1 ) fn main ( ) { output [ 0 ] = arrayLength ( & input . b ) + tile [ 0 ] ; }";

const EXPRESSION: &str = "select ( x , i * 2u , x > 1u && true ) + vec2 ( x , 1u ) . y";

const STRAYS: &str = "( ) { } [ ] @ & ; , . < - /* // \" \\ é \u{0} \u{2028} 0 4294967295 1e99 0x \
    if else unroll const var fn enable f16 arrayLength input output output_len gexec_params map_x";

fn mutated(source: &str, rng: &mut Rng) -> String {
    let mut words: Vec<&str> = source.split_whitespace().collect();
    for _ in 0..rng.u32(1..4) {
        let (at, other) = (rng.usize(..words.len()), rng.usize(..words.len()));
        let stray = rng.choice(Vec::from_iter(STRAYS.split(' '))).unwrap();
        match rng.u32(..7) {
            0 if words.len() > 1 => drop(words.remove(at)),
            1 => words.insert(at, stray),
            2 => words[at] = words[other],
            3 => words.swap(at, other),
            4 => words.truncate(at + 1),
            5 if at < other => drop(words.drain(at..other.min(at + 6))),
            _ => words[at] = stray,
        }
    }
    words.join(" ").replace("@ ", "@")
}

/// Calls `attempt` for each seed, and checks that some work and some fail.
fn survive(seeds: u64, mut attempt: impl FnMut(&mut Rng) -> Result<()>) {
    let seeds = seeds * std::env::var("GEXEC_MUTATIONS").map_or(1, |times| times.parse().unwrap());
    let works = (0..seeds).filter(|&seed| {
        let outcome = catch_unwind(AssertUnwindSafe(|| attempt(&mut Rng::with_seed(seed))));
        outcome.unwrap_or_else(|_| panic!("seed {seed} panicked")).is_ok()
    });
    assert!((1..seeds as usize).contains(&works.count()));
}

#[test]
fn mutated_wgsl() {
    let region = &mut GBufferRegion::new(&own_caches());
    let step = Step { input: region.buffer(4).unwrap(), output: region.counted(4).unwrap() };
    survive(3000, |rng| {
        let builder = GProgram::<(), Step>::builder("mutant").over(|_, l| l.input);
        let program = match rng.u32(..5) {
            0 => builder.each(&mutated(BODY, rng))?,
            1 => builder.helpers(&mutated(KERNEL, rng)).each("output[i] = N;")?,
            2 => builder.kernel(&mutated(KERNEL, rng))?,
            3 => builder.wgsl(&mutated(WHOLE, rng))?,
            _ => {
                let expression = mutated(EXPRESSION, rng);
                let fused = plan_of(region, move |graph| {
                    let input = graph.map(step.input, &*expression)?;
                    graph.add(push(), Step { input, ..step })
                });
                return fused.map(drop);
            }
        };
        program.compile(region, &(), step).map(drop)
    });
}

#[test]
fn wgsl_too_deep_for_any_stack_is_refused() -> Result<()> {
    let builder = || GProgram::<(), Step>::builder("deep").over(|_, l| l.input);
    let chains = [
        ("_ = ", "- ", "i32(i);"),
        ("_ = ", "i + ", "1u;"),
        ("_ = ", "(i) * ", "1u;"),
        ("_ = ", "!", "(i == 0u);"),
        ("", "if i == 1u { } else ", "{ }"),
        ("_ = ", "(", ""),
        ("var a: ", "array<", ""),
        ("_ = vec2(i)", ".yx", ";"),
        ("_ = i", " == i", ";"),
        ("_ = input", "[0]", ";"),
    ];
    for (index, (start, link, end)) in chains.into_iter().enumerate() {
        let body = |links| format!("{start}{}{end}", link.repeat(links));
        let whole = format!("@compute @workgroup_size(1) fn main() {{ {} }}", body(20_000));
        assert!(builder().wgsl(&whole).is_err() && builder().each(&body(20_000)).is_err());
        if index < 5 {
            builder().each(&body(if link.contains("else") { 250 } else { 500 }))?;
        }
    }
    Ok(())
}

thread_local! {
    /// The names and kinds that `Shifty` declares, and the twin that `Odd` claims.
    static DECLARED: RefCell<(Vec<(&'static str, u32)>, Option<WgslType>)> = RefCell::default();
}

#[repr(transparent)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Odd([u32; 4]);

impl GStruct for Odd {
    fn wgsl_type() -> WgslType {
        DECLARED.with_borrow(|(_, twin)| twin.clone().unwrap())
    }
}

type Handles = (Words, GBuffer<Odd>, GUniform<Odd>, GTexture<R32Float, 2>, GSampler);

/// A hand-written layout whose two methods need not agree.
#[derive(Clone)]
struct Shifty(Handles, Vec<u32>);

impl GLayout for Shifty {
    fn declare(declarations: &mut Declarations) {
        for (name, kind) in DECLARED.with_borrow(|(fields, _)| fields.clone()) {
            match kind {
                0 => declarations.field::<Words>(name),
                1 => declarations.field::<GBuffer<Odd>>(name),
                2 => declarations.field::<GUniform<Odd>>(name),
                3 => declarations.field::<GTexture<R32Float, 3>>(name),
                4 => declarations.field::<GSampler>(name),
                _ => declarations.field::<GLength>(name),
            }
        }
    }

    fn visit(&self, visitor: &mut Visitor) {
        let Self((words, odd, uniform, texture, sampler), kinds) = self;
        for kind in kinds {
            match kind {
                0 => visitor.field("", words),
                1 => visitor.field("", odd),
                2 => visitor.field("", uniform),
                3 => visitor.field("", texture),
                4 => visitor.field("", sampler),
                _ => visitor.field("", &words.length()),
            }
        }
    }
}

const NAMES: [&str; 12] =
    ["", "_", "i", "fn", "a b", "min", "u32", "Odd", "gexec_gate", "a_len", "é", "a"];

fn random_twin(rng: &mut Rng) -> WgslType {
    let mut name = |sound| if rng.u32(..8) == 0 { rng.choice(NAMES).unwrap() } else { sound };
    let (own, names) = (name("Odd"), [name("first"), name("second")]);
    let mut twin = WgslType::structure::<Odd>(own);
    for (name, sound) in names.into_iter().zip([0, 8]).take(rng.usize(..8)) {
        let offset = rng.choice([sound, sound, sound, sound, 1, 12, 64, usize::MAX]).unwrap();
        twin = match rng.u32(..8) {
            0 => twin.field::<[u32; 0]>(name, offset),
            1 => twin.field::<[f32; 3]>(name, offset),
            2 => twin.field::<Atomic<u32>>(name, offset),
            _ => twin.field::<u32>(name, offset),
        };
    }
    twin.finish()
}

#[test]
fn mutated_layouts() -> Result<()> {
    let region = &mut GBufferRegion::new(&own_caches());
    DECLARED.set((Vec::new(), Some(WgslType::of::<[u32; 4]>())));
    let sampler = region.sampler(&Default::default())?;
    let handles = (
        region.buffer(2)?,
        region.buffer(2)?,
        region.uniform(Odd([0; 4]))?,
        region.texture([1, 1])?,
        sampler,
    );
    survive(600, |rng| {
        let (mut fields, mut kinds, mut body) = (vec![("a", 0)], vec![0], "a[i] = 1u;".to_owned());
        for sound in ["b", "c"] {
            let name = if rng.u32(..4) == 0 { rng.choice(NAMES).unwrap() } else { sound };
            let kind = rng.u32(..6);
            fields.push((name, kind));
            kinds.extend(
                rng.choice([Some(kind), Some(kind), Some(rng.clone().u32(..6)), None]).unwrap(),
            );
            body += &match kind {
                0 | 1 => format!("_ = {name}[i];"),
                3 => format!("_ = textureDimensions({name});"),
                _ => format!("_ = {name};"),
            };
        }
        DECLARED.set((fields, Some(random_twin(rng))));
        let program = GProgram::<(), Shifty>::each("mutant", |_| 1, &body)?;
        program.compile(region, &(), Shifty(handles, kinds)).map(drop)
    });
    Ok(())
}
