//! No input makes the macro panic, hang or run out of stack.

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};

use crate::generate;

const MODEL: &str = "struct M { y : Vec < f64 > , #[column=\"X\"] x : Vec < Option < f64 > > , k : Vec < bool > , c : f64 = 1 }
    y ~ Normal ( mu , s ) ; let ln ( mu ) = a + b * powi ( x , 2 ) / c ; x ~ LogNormal ( 0 , 1 ) ;
    k ~ Bernoulli ( if y > 0 && x < 1 { inv_logit ( a ) } else { 0.5 } ) ; ( a , b ) ~ Normal ( 0 , 1 ) ; s ~ Exponential ( 1 ) ;";

const STRAYS: [&str; 14] =
    ["()", "[]", "{}", "#", "^", "'a", "\"text\"", "1e999", "2x", "self", "_", "::", "..", "r#fn"];

#[test]
fn mangled_models_give_code_or_errors() {
    let words: Vec<&str> = MODEL.split_whitespace().collect();
    let (mut rng, mut accepted, mut refused) = (ChaCha8Rng::seed_from_u64(0), 0, 0);
    for _ in 0..20_000 {
        let mut mangled = words.clone();
        for _ in 0..rng.random_range(1..4) {
            let at = rng.random_range(0..mangled.len());
            let word =
                if rng.random_bool(0.7) { &words[..] } else { &STRAYS }.choose(&mut rng).unwrap();
            match rng.random_range(0..3) {
                0 => mangled.insert(at, word),
                1 => mangled[at] = word,
                _ => drop(mangled.remove(at)),
            }
        }
        if let Ok(tokens) = mangled.join(" ").parse() {
            let failed = generate(tokens).to_string().contains("compile_error");
            *if failed { &mut refused } else { &mut accepted } += 1;
        }
    }
    assert!(accepted > 20 && refused > 5000, "{accepted} accepted and {refused} refused");
}

fn with_mean(lets: &str, mean: &str) -> String {
    let text =
        format!("struct M {{ y: Vec<f64> }} a ~ Normal(0, 1); {lets} y ~ Normal({mean}, 1);");
    generate(text.parse().unwrap()).to_string()
}

#[test]
fn deep_nesting_is_refused() {
    for (open, close) in [("(", ")"), ("-", ""), ("exp(", ")"), ("if true { 1 } else ", "")] {
        let mean = format!("{}a{}", open.repeat(500), close.repeat(500));
        assert!(with_mean("", &mean).contains("nested more than 64 deep"), "{open}");
    }
}

#[test]
fn long_sums_and_long_chains_of_lets_compile() {
    let sum: Vec<String> = (2..3000).map(|i| format!("exp(a / {i})")).collect();
    assert!(!with_mean("", &sum.join(" + ")).contains("compile_error"));
    // Written out as a tree, this would have 2^1000 leaves.
    let lets: String = (1..1000).map(|i| format!("let m{i} = m{0} + a * m{0};", i - 1)).collect();
    assert!(!with_mean(&format!("let m0 = a; {lets}"), "m999").contains("compile_error"));
}
