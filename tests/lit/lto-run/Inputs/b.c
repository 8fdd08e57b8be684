int table[64];

int sum(int count) {
  int total = 0;
  for (int i = 0; i < count; i++)
    total += table[i];
  return total;
}
