#include <cstdio>

extern "C" int sum_of_squares(int);

int main() { std::printf("%d\n", sum_of_squares(10)); }
