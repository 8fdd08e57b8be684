// REQUIRES: specialize, x86
// What is known about a parameter does not stay on a copy that lacks it.
// RUN: passcc -O2 -mllvm -passlink-only=specialize -S -emit-llvm %s -o - | FileCheck %s

// Null is an address like any other in this segment, so the copy may write `cell`.
// CHECK-LABEL: define {{.*}}@segment(
// CHECK: call {{.*}}@put.specialized(
// CHECK: load
int cell;
__attribute__((noinline)) void put(int __seg_gs *base, long index, int mode) {
  base[index] = mode ? index * index / mode + index % mode : 42;
}
int segment(long index) {
  cell = 5;
  put(0, index, 0);
  return cell;
}

// CHECK-LABEL: define {{.*}}@untailed(
// CHECK: notail call {{.*}}@pick.specialized(
__attribute__((noinline, not_tail_called)) int pick(int mode, int x) { return mode ? x * x / mode + x % mode : x; }
int untailed(int x) { return pick(0, x); }
