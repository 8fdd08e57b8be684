int divide(int unused) {
  int zero = 0, *missing;
  return 1 / zero + *missing;
}
