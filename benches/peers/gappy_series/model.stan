data {
  int n; int n_gap; array[n_gap] int gap;
  vector[n] y;
}
parameters {
  real c; real p1; real p2; real<lower=0> sigma;
  vector[n_gap] y_gap;
}
model {
  vector[n] filled = y;
  filled[gap] = y_gap;
  filled[3:n] ~ student_t(5, c + p1 * filled[2:(n - 1)] + p2 * filled[1:(n - 2)], sigma);
  [c, p1, p2] ~ std_normal();
  sigma ~ exponential(1);
}
