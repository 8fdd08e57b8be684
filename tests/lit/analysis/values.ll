; RUN: %test-opt -passes=describe-facts -disable-output %s | FileCheck %s --match-full-lines
; A pass's own C++ gets the dominator tree that the pipeline has cached.
; RUN: %test-opt -passes='function(require<domtree>,describe-in-cpp)' -debug-pass-manager -disable-output %s 2>&1 \
; RUN:   | grep -E 'depth|analysis: DominatorTreeAnalysis' | FileCheck %s --check-prefix=CPP
; CPP: DominatorTreeAnalysis on numbers
; CPP-NEXT: numbers depth 1
; CPP-NEXT: DominatorTreeAnalysis on memory
target triple = "x86_64-unknown-linux-gnu"

; CHECK: even zeros 241
; CHECK-NEXT: even range 0..=14
; CHECK: same equals i8 %x
; CHECK: unsafe speculatable false
; CHECK: safe speculatable true
; CHECK: guarded range 1..=10
define i8 @numbers(i8 %x, i8 %y) {
  %even = and i8 %x, 14
  %same = or i8 %x, 0
  %unsafe = udiv i8 %x, %y
  %safe = udiv i8 %x, 3
  %small = icmp ult i8 %y, 10
  br i1 %small, label %then, label %else
then:
  %guarded = add i8 %y, 1
  ret i8 %guarded
else:
  ret i8 0
}

; CHECK: new library "malloc"
; CHECK: first sees "store i8 1, ptr %p, align 1"
; CHECK: later sees "a phi in join"
; CHECK: untouched sees "the entry"
define void @memory(ptr noalias %p, ptr noalias %q, ptr noalias %r, i1 %c) {
  %new = call ptr @malloc(i64 1)
  store i8 1, ptr %p
  store i8 2, ptr %q
  %first = load i8, ptr %p
  br i1 %c, label %then, label %join
then:
  store i8 3, ptr %p
  br label %join
join:
  %later = load i8, ptr %p
  %untouched = load i8, ptr %r
  ret void
}
declare ptr @malloc(i64)

; CHECK: i range 0..=9
; CHECK: at evolves AddRec<%again>(ptr %p, 4)
; CHECK-NEXT: at ends Add(36, ptr %p)
define void @loop(ptr %p) {
entry:
  br label %again
again:
  %i = phi i64 [0, %entry], [%next, %again]
  %at = getelementptr i32, ptr %p, i64 %i
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, 10
  br i1 %more, label %again, label %done
done:
  ret void
}
