use lacuna::prelude::*;

model! {
    struct M { x: Vec<f64> }
    let a = if x { 1 } else { 0 };
    let b = if x > 0 { 1 };
    let c = 0 < x < 1;
    let d = if x > 0 & x < 1 { 1 } else { 0 };
    let e = if x = 0 { 1 } else { 0 };
}

fn main() {}
