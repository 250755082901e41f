// The logarithm of each value under the limit is a bounded parameter.
data {
  int n;
  int n_below;
  array[n_below] int below;
  vector[n] score;
  vector[n] lead;
  vector[n] age;
  real limit;
}
transformed data {
  vector[n] reported = log(lead);
}
parameters {
  real a;
  real b;
  real c;
  real m;
  real d;
  real<lower=0> sigma;
  real<lower=0> s;
  vector<upper=log(limit)>[n_below] hidden;
}
model {
  vector[n] ln_lead = reported;
  ln_lead[below] = hidden;
  score ~ normal(a + b * ln_lead + c * age, sigma);
  ln_lead ~ normal(m + d * age, s);
  [a, b, c, m, d, sigma, s] ~ normal(0, 5);
}
