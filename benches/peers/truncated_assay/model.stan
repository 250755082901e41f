data {
  int n; int n_gap; array[n_gap] int gap;
  vector[n] level; vector[n] dose;
}
parameters {
  real a; real b; real m; real<lower=0> sigma; real<lower=0> s;
  vector[n_gap] dose_gap;
}
model {
  vector[n] filled = dose;
  filled[gap] = dose_gap;
  vector[n] mu = a + b * filled;
  level ~ normal(mu, sigma);
  target += -std_normal_lcdf(mu / sigma);
  filled ~ normal(m, s);
  [a, b, m] ~ normal(0, 2);
  [sigma, s] ~ exponential(1);
}
