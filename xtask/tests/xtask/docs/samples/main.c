int work(int);

int main(void) { return work(0); }
