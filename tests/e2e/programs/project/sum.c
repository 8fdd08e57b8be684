int square(int);

__attribute__((noinline)) int sum_of_squares(int count) {
  int sum = 0;
  for (int i = 1; i <= count; i++)
    sum += square(i);
  return sum;
}
