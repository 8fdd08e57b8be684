// A small whole program with a loop nest that Polly tiles.
enum { N = 1024 };
double a[N][N], b[N][N], c[N][N];

__attribute__((noinline)) void multiply(void) {
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++)
      for (int k = 0; k < N; k++)
        c[i][j] += a[i][k] * b[k][j];
}

int main(int argc, char **argv) {
  a[0][argc] = b[argc][0] = 3;
  multiply();
  return c[0][0] != 9;
}
