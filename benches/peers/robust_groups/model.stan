data {
  int n; vector[n] y; vector[n] x; array[n] int lab;
}
parameters {
  vector[max(lab)] a; real m; real b;
  real<lower=0> sigma; real<lower=0> tau; real<lower=0> df;
}
model {
  y ~ student_t(df, a[lab] + b * x, sigma);
  a ~ normal(m, tau);
  [m, b] ~ normal(0, 2);
  [sigma, tau] ~ exponential(1);
  df ~ gamma(2, 0.1);
}
