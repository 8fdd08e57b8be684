extern int table[64];
int sum(int count);

int main(int count, char **words) {
  table[count] = 7;
  return sum(count + 8) - 7;
}
