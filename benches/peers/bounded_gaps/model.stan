data {
  int n; int n_gap; array[n_gap] int gap;
  vector[n] crop; vector[n] cover; vector[n] rain;
}
parameters {
  real a; real b; real c; real g0; real g1;
  real<lower=0> shape; real<lower=0> phi;
  vector<lower=0, upper=1>[n_gap] cover_gap;
}
model {
  vector[n] filled = cover;
  filled[gap] = cover_gap;
  crop ~ gamma(shape, shape * exp(-(a + b * filled + c * rain)));
  filled ~ beta_proportion(inv_logit(g0 + g1 * rain), phi);
  [a, b, c, g0, g1] ~ std_normal();
  [shape, phi] ~ gamma(2, 0.2);
}
