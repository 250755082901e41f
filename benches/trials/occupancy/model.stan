// Surveys come sorted by site, and occupancy is summed out by hand.
data {
  int n;
  int n_site;
  array[n_site + 1] int first;
  vector[n_site] forest;
  array[n] int seen;
  vector[n] date;
}
parameters {
  real a;
  real b;
  real c;
  real d;
}
model {
  [a, b, c, d] ~ normal(0, 1.5);
  for (i in 1:n_site) {
    int to = first[i + 1] - 1;
    real eta = a + b * forest[i];
    real present = log_inv_logit(eta) + bernoulli_logit_lpmf(seen[first[i]:to] | c + d * date[first[i]:to]);
    target += sum(seen[first[i]:to]) > 0 ? present : log_sum_exp(present, log1m_inv_logit(eta));
  }
}
generated quantities {
  real sites = 0;
  for (i in 1:n_site) {
    int to = first[i + 1] - 1;
    real missed = bernoulli_logit_lpmf(0 | c + d * date[first[i]:to]);
    sites += sum(seen[first[i]:to]) > 0 ? 1 : bernoulli_logit_rng(a + b * forest[i] + missed);
  }
}
