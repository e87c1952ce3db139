//! The analysis must predict the variants. None of this needs a device.

use std::sync::Arc;

use super::*;
use crate::base::element::WgslType;
use crate::base::{Field, FieldKind};
use crate::wgsl::Piece;

const ON_GPU: Count = Count::Gpu { times: 1, per: 1 };

fn buffer(name: &str) -> Field {
    Field { name: name.to_owned(), kind: FieldKind::Buffer(WgslType::of::<u32>()) }
}

fn uniform(name: &str) -> Field {
    Field { name: name.to_owned(), kind: FieldKind::Uniform(WgslType::of::<u32>()) }
}

fn shader(form: Form, fields: Vec<Field>, main: &str, helpers: &str) -> Arc<Shader> {
    let pieces = vec![Piece::new("main", main), Piece::new("helpers", helpers)];
    Shader::new("test", Spec::new(form, fields, pieces)).unwrap_or_else(|error| panic!("{error}"))
}

/// An `each` program with the buffers `a` and `b`, and the uniform `k`.
fn each(body: &str, helpers: &str) -> Arc<Shader> {
    shader(Form::Each, vec![buffer("a"), buffer("b"), uniform("k")], body, helpers)
}

/// A map of two inputs, with the uniforms `k` and `unused`.
fn map(expression: &str, helpers: &str) -> Arc<Shader> {
    let fields = MAP_FIELDS.map(buffer).into_iter().chain(["k", "unused"].map(uniform));
    shader(Form::Map { inputs: 2 }, fields.collect(), expression, helpers)
}

/// Two maps, one inside the other. The outer one also takes a value, which is a third map.
fn two_maps() -> Arc<Fused> {
    let leaf = || Arc::new(Fused::Buffer(WgslType::of::<u32>()));
    let inner = Arc::new(Fused::Map { shader: map("x + y", ""), inputs: vec![leaf(), leaf()] });
    let [x, y, result] = MAP_FIELDS;
    let fields = [x, y, "v", result].map(buffer).into_iter().chain(["k", "unused"].map(uniform));
    let pieces = vec![Piece::new("main", "x * k / v")];
    let spec = Spec::new(Form::Map { inputs: 3 }, fields.collect(), pieces);
    let shader = Shader::new("test", Spec { named_inputs: vec![ReadAt::FirstItem], ..spec });
    Arc::new(Fused::Map { shader: shader.unwrap(), inputs: vec![inner.clone(), leaf(), inner] })
}

fn facts_of_a(body: &str, helpers: &str) -> FieldFacts {
    each(body, helpers).analysis(false).fields[0].clone()
}

/// Keys with every combination of the options, and of `a` being fused if it can be.
fn all_keys(shader: &Shader) -> impl Iterator<Item = VariantKey> {
    let fused = Some(two_maps()).filter(|fused| shader.can_fuse(false, 0, fused));
    let plain = VariantKey::plain(&shader.spec, false);
    (0..1 << 6).map(move |bits| {
        let [wide, browser, gated, checked, is_counted, is_fused] =
            std::array::from_fn(|bit| bits >> bit & 1 == 1);
        let count = if is_counted { ON_GPU } else { Count::Host };
        let mut key = VariantKey { wide, browser, gated, checked, domain: count, ..plain.clone() };
        key.fields[..2].fill(FieldKey { length: count, bound: count, fused: None });
        key.fields[0].fused = fused.clone().filter(|_| is_fused);
        key
    })
}

#[test]
fn bindings_and_check_slots_are_predicted_exactly() {
    for body in [
        "",
        "b[i] = a[i] * k;",
        "b_store4(i, a_load4(i));",
        "b_store4(i, a_load4(a[b[0]]));",
        "b_push(a_len() + arrayLength(&b));",
        "let p = &a; b_set_len((*p)[i] + a_capacity());",
    ] {
        let shader = each(body, "fn unused() { a_push(a[b_len()] + k); }");
        let facts = &shader.analysis(false).fields;
        for key in all_keys(&shader) {
            let variant = shader.variant("test", &key).unwrap_or_else(|error| panic!("{error}"));
            let BindingCounts { storage, uniform } = shader.binding_counts(&key);
            let bound = (variant.storage_buffers(), variant.uniform_buffers());
            assert_eq!((storage.into(), uniform.into()), bound, "{body}: {key:?}");
            for (field, facts) in facts.iter().enumerate() {
                let has = |word| variant.words.contains(&word);
                assert_eq!(has(Word::CheckSlot(field)), key.checked && facts.has_index_checks);
                assert_eq!(has(Word::Bound(field)), key.checked && facts.has_plain_indices);
            }
        }
    }
}

#[test]
fn a_fields_binding_is_the_one_that_the_variant_declares() {
    let shader = each("b[i] = a[i];", "fn unused() { a[0] = k; }");
    let variant = shader.variant("test", &VariantKey::plain(&shader.spec, false)).unwrap();
    for (field, facts) in shader.analysis(false).fields.iter().enumerate() {
        let declared = variant.bindings.iter().find(|each| each.source == Source::Field(field));
        assert_eq!(format!("{:?}", facts.binding.as_ref()), format!("{declared:?}"));
    }
}

#[test]
fn only_calls_that_can_be_reached_count() {
    let helpers = "fn grow() { a_push(a_len() + a_capacity()); }";
    for (body, is_called) in [("grow();", true), ("let grow = 1u;", false)] {
        let facts = facts_of_a(body, helpers);
        let found = [facts.pushes, facts.writes_length, facts.reads_length, facts.reads_capacity];
        assert_eq!(found, [is_called; 4], "{body}");
    }
    assert!(!facts_of_a("b[i] = a_len();", "fn a_len() -> u32 { return 1u; }").reads_length);
}

#[test]
fn a_field_is_fused_only_if_its_items_are_just_loaded() {
    for (body, can_fuse) in [
        ("b[i] = a[i] & a[0] + arrayLength(&a);", true),
        ("let a = a_load4(i); b[i] = a[1];", true),
        ("a[i] += 1u;", false),
        ("a_set_len(a[i]);", false),
        ("let p = &(a[i]); b[i] = *p;", false),
        ("b[i] = (a)[i];", false),
    ] {
        assert_eq!(each(body, "").can_fuse(false, 0, &two_maps()), can_fuse, "{body}");
    }
    assert!(!each("b[i] = k;", "").can_fuse(false, 2, &two_maps()));
}

#[test]
fn a_map_is_movable_unless_it_depends_on_its_own_dispatch() {
    let counter = "var<private> n: u32; fn next() -> u32 { n++; return n; }";
    for (expression, helpers, is_movable) in [
        ("meet(x)", "fn meet(x: u32) -> u32 { storageBarrier(); return x; }", false),
        ("f(k)", "fn f(k: u32) -> u32 { return k; }", true),
        ("item_count()", "fn item_count() -> u32 { return k; }", true),
        ("vec2u(x, i).y", counter, true),
        ("next()", counter, false),
        ("item_count()", "", false),
        ("map_x[0]", "", false),
        ("arrayLength(&map_y)", "", false),
        ("subgroupAdd(x)", "", false),
        ("u32(SUBGROUPS)", "", false),
    ] {
        assert_eq!(map(expression, helpers).is_movable(), is_movable, "{expression}");
    }
}

#[test]
fn a_variant_keeps_its_maps_only_while_it_is_held() {
    let (consumer, leaf) =
        (each("b[i] = a[i];", ""), Arc::new(Fused::Buffer(WgslType::of::<u32>())));
    let shader = map("x + 12345u", "");
    let weak_map = Arc::downgrade(&shader);
    let mut key = VariantKey::plain(&consumer.spec, false);
    key.fields[0].fused = Some(Arc::new(Fused::Map { shader, inputs: vec![leaf; 2] }));
    let variant = consumer.variant("test", &key).unwrap();
    assert_eq!(consumer.variant("test", &key).unwrap().serial, variant.serial);
    drop(key);
    assert_eq!(weak_map.strong_count(), 1);
    drop(variant);
    assert_eq!(weak_map.strong_count(), 0);
}
