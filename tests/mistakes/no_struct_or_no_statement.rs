use lacuna::prelude::*;

model! {
    y ~ Normal(0, 1);
}

model! {
    struct Empty {}
}

fn main() {}
