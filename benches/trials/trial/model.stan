// Patients come sorted by the visits that they attended, and each pattern is one triangular solve.
data {
  int n;
  int n_pattern;
  array[n_pattern + 1] int first;
  array[n_pattern] int attended;
  // Those attended come first.
  array[n_pattern, 4] int visits;
  matrix[4, n] change;
  row_vector[n] drug;
  row_vector[n] baseline;
  array[n] int last_visit;
  int n_analysis;
  vector[n_analysis] jump;
  vector[n_analysis] delta;
}
transformed data {
  matrix[3, n] x = append_row(rep_row_vector(1, n), append_row(drug, baseline - 20));
  row_vector[n] contrast = drug / sum(drug) - (1 - drug) / sum(1 - drug);
}
parameters {
  vector[4] a;
  vector[4] b;
  vector[4] c;
  vector<lower=0>[4] s;
  cholesky_factor_corr[4] L;
}
model {
  matrix[4, 3] slopes = append_col(a, append_col(b, c));
  matrix[4, 4] cov = multiply_lower_tri_self_transpose(diag_pre_multiply(s, L));
  for (p in 1:n_pattern) {
    int from = first[p];
    int to = first[p + 1] - 1;
    array[attended[p]] int seen = visits[p, 1:attended[p]];
    matrix[attended[p], attended[p]] root = cholesky_decompose(cov[seen, seen]);
    target += -0.5 * dot_self(to_vector(
        mdivide_left_tri_low(root, change[seen, from:to] - slopes[seen] * x[:, from:to])));
    target += -(to - from + 1) * sum(log(diagonal(root)));
  }
  a ~ normal(0, 10);
  b ~ normal(0, 10);
  c ~ normal(0, 1);
  s ~ normal(0, 10);
  L ~ lkj_corr_cholesky(2);
}
generated quantities {
  matrix[4, 4] rho = multiply_lower_tri_self_transpose(L);
  vector[n_analysis] effect = rep_vector(0, n_analysis);
  {
    matrix[4, 4] cov = quad_form_diag(rho, s);
    matrix[4, n] mu = append_col(a, append_col(b, c)) * x;
    for (p in 1:n_pattern) {
      array[attended[p]] int seen = visits[p, 1:attended[p]];
      row_vector[attended[p]] pull = mdivide_right_spd(cov[4, seen], cov[seen, seen]);
      for (i in first[p]:(first[p + 1] - 1)) {
        if (last_visit[i] == 4) {
          effect += contrast[i] * change[4, i];
        } else {
          real at_random = normal_rng(mu[4, i] + pull * (change[seen, i] - mu[seen, i]),
                                      sqrt(cov[4, 4] - pull * cov[seen, 4]));
          effect += contrast[i] * (at_random + drug[i] * (delta - jump * b[4]));
        }
      }
    }
  }
}
