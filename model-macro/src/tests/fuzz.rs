//! No input makes the macro panic, hang or run out of stack.

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};

use crate::generate;

const MODEL: &str = "struct M { y : Vec < f64 > , #[column=\"X\"] x : Vec < Option < f64 > > , k : Vec < bool > , c : f64 = 1 }
    y ~ Normal ( mu , s ) ; let ln ( mu ) = a + b * powi ( x , 2 ) / c ; x ~ LogNormal ( 0 , 1 ) ;
    k ~ Bernoulli ( if y > 0 && x < 1 { inv_logit ( a ) } else { 0.5 } ) ; ( a , b ) ~ Normal ( 0 , 1 ) ; s ~ Exponential ( 1 ) ;";

const INDEXED: &str = "struct M { y : Vec < f64 > , #[levels(t)] g : Vec < String > , #[per(g)] u : Vec < Option < f64 > > , k : Vec < u32 > , h : Vec < u32 > , #[columns(\"p\",\"q\")] m : Matrix }
    for i in 1 .. { y [ i ] ~ StudentT ( 3 , a [ g ] [ k ] + e [ i - 1 ] + f [ row ] + dot ( m , c ) , 1 ) . truncated ( 0 .. ) ; }
    let e [ 0 ] = 0 ; for i in 1 .. { let e [ i ] = sum ( 0 .. 1 , | j | e [ i - 1 - j ] ) * u ; } c [ .. ] ~ Flat ;
    a [ t ] [ .. ] ~ MvNormal ( u , sd = s , corr = r ) ; r ~ Lkj ( 2 ) ; s [ k ] ~ HalfFlat ; u ~ Mixture ( [ ( 1 , Gamma ( 1 , 1 ) ) , ( 2 , Beta ( 1 , 1 ) ) ] ) ;
    f [ .. ] ~ MvNormal ( 0 , cov = exp_quad ( m , 1 , 1 , 0 ) ) ; k ~ OrderedLogistic ( monotonic ( h , d ) , o ) ; o ~ Normal ( 0 , 1 ) . ordered ( 3 ) ;
    d ~ Dirichlet ( 2 ) ; [ v [ g ] , w [ g ] ] ~ MvNormal ( 0 , sd = [ 1 , 2 ] , corr = 0.5 ) ; h ~ Categorical ( softmax ( [ 0 , v [ \"A\" ] ] ) ) ;";

const GRIDDED: &str = "struct M { p : Vec < u32 > , v : Vec < u32 > , #[per(p)] g : Vec < bool > , #[grid(p,v)] y : Vec < Option < f64 > > , x : Vec < f64 > , d : Vec < Option < f64 > > , b : Vec < bool > , c : Vec < bool > }
    y [ p ] [ .. ] ~ MvNormal ( m [ p ] [ .. ] , sd = 1 , corr = r [ g ] ) ; r [ g ] ~ Lkj ( 2 ) ; let m = lag ( x , first = g ) - mean ( x , by = v ) ;
    x ~ Normal ( a , 1 ) . left_censored ( c , at = 0 ) . weighted ( 2 ) ; a ~ Flat ; let t = sum ( y , where = v == 1 ) ; let u = x + lag ( u , first = 0 ) ;
    if ! is_missing ( d ) { let e = d * a ; b ~ Custom ( self :: f , e ) ; } else { b ~ Bernoulli ( 0.5 ) ; } w [ p ] [ v ] ~ MvNormal ( u , sd = 1 , corr = ar1 ( 0.5 * g ) ) ;";

const STRAYS: [&str; 20] = [
    "()",
    "[]",
    "{}",
    "#",
    "^",
    "'a",
    "\"text\"",
    "1e999",
    "2x",
    "self",
    "_",
    "::",
    "..",
    "r#fn",
    "[0]",
    "[..]",
    "[g]",
    "[row]",
    "bspline(y,4)",
    "4000000000",
];

#[test]
fn mangled_models_give_code_or_errors() {
    mangle(MODEL, 10_000);
    mangle(INDEXED, 4_000);
}

#[test]
fn mangled_trials_give_code_or_errors() {
    mangle(GRIDDED, 2_000);
}

fn mangle(model: &str, times: usize) {
    let unmangled = generate(model.parse().unwrap()).to_string();
    assert!(!unmangled.contains("compile_error"), "{unmangled}");
    let words: Vec<&str> = model.split_whitespace().collect();
    let (mut rng, mut accepted, mut refused) = (ChaCha8Rng::seed_from_u64(0), 0, 0);
    for _ in 0..times {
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
            let output = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
                generate(tokens).to_string()
            }));
            let failed = output
                .unwrap_or_else(|_| panic!("{}", mangled.join(" ")))
                .contains("compile_error");
            *if failed { &mut refused } else { &mut accepted } += 1;
        }
    }
    assert!(
        accepted > times / 1000 && refused > times / 4,
        "{accepted} accepted and {refused} refused"
    );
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
