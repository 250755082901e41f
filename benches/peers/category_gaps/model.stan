data {
  int n; int n_gap; array[n_gap] int gap; array[n - n_gap] int seen;
  array[n] int ill; array[n] int diet; vector[n] age;
}
transformed data {
  array[n - n_gap] int ill_seen = ill[seen];
  array[n - n_gap] int diet_seen = diet[seen];
  matrix[n - n_gap, 1] age_seen = to_matrix(age[seen]);
}
parameters {
  vector[3] a; real b; simplex[3] share;
}
model {
  vector[3] log_share = log(share);
  ill_seen ~ bernoulli_logit_glm(age_seen, a[diet_seen], [b]');
  diet_seen ~ categorical(share);
  for (i in gap) {
    target += log_sum_exp(log_share + log_inv_logit((2 * ill[i] - 1) * (a + b * age[i])));
  }
  share ~ dirichlet(rep_vector(2, 3));
  a ~ normal(0, 1.5);
  b ~ normal(0, 1.5);
}
