// One program, in C and in C++, whose calls are the same at every optimization level: each
// function has a side effect and stays a function, `bridge` aside.
#pragma once

#define KEPT __attribute__((noinline))

#ifdef __cplusplus
extern "C" {
#endif
int printf(const char *, ...);
extern volatile int total;
void leaf(void);
void bridge(void);
void descend(int depth);
void archived(void (*callback)(void));
#ifdef __cplusplus
}

// Every file that uses these has a copy, and the linker keeps one.
KEPT inline void shared() { total = total + 1; }
template <int Step> KEPT void advance() { total = total + Step; }

struct Shape {
  KEPT virtual void draw() { total = total + 1; }
};
void fail();
#endif
