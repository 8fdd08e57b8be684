; RUN: %test-opt -passes=facts-blocks -disable-output %s | FileCheck %s --match-full-lines
; CHECK: entry: idom= ipdom=outer loop= frequency=1.0 count=Some(100)
; CHECK-NEXT: outer: idom=entry ipdom=inner loop=outer frequency=4.0 count=Some(400)
; CHECK-NEXT: inner: idom=outer ipdom=latch loop=inner frequency=40.0 count=Some(4000)
; CHECK-NEXT: latch: idom=inner ipdom=done loop=outer frequency=4.0 count=Some(400)
; CHECK-NEXT: done: idom=latch ipdom= loop= frequency=1.0 count=Some(100)
; CHECK-NEXT: dead: idom= ipdom=done loop= frequency=0.0 count=Some(0)
; CHECK-NEXT: loop outer: depth=1 preheader=entry blocks=outer,inner,latch latches=latch exits=done trips=None max=Some(255)
; CHECK-NEXT: loop inner: depth=2 preheader=outer blocks=inner latches=inner exits=latch trips=Some(10) max=Some(10)

; The same pass asks again after its own edit.
; RUN: %test-opt -passes=facts-after-split -disable-output %s | FileCheck %s --check-prefix=SPLIT
; SPLIT: split
; SPLIT: tail: idom=inner ipdom=latch loop=inner frequency=40.0
; SPLIT: latch: idom=tail
; SPLIT: loop inner: {{.*}} blocks=inner,tail latches=tail exits=latch trips=Some(10)

; RUN: %test-opt -passes='loop(facts-loop),verify<scalar-evolution>,verify<loops>' -disable-output %s \
; RUN:   | FileCheck %s --check-prefix=LOOP
; LOOP: loop inner: {{.*}} trips=Some(10)
; LOOP-NEXT: frequency=40.0
; LOOP-NEXT: loop inner: {{.*}} trips=Some(5)
; LOOP-NEXT: loop outer:

; LLVM's loop passes change blocks between two runs.
; RUN: %test-opt -passes='loop(facts-loop,loop-unroll-full,facts-loop)' -disable-output %s \
; RUN:   | FileCheck %s --check-prefix=UNROLLED
; UNROLLED: loop outer:
; UNROLLED-NEXT: frequency=4.0

define void @f(i8 %n) !prof !{!"function_entry_count", i64 100} {
entry:
  br label %outer
outer:
  %i = phi i8 [0, %entry], [%i.next, %latch]
  br label %inner
inner:
  %j = phi i32 [0, %outer], [%j.next, %inner]
  %j.next = add i32 %j, 1
  %half = icmp ult i32 %j.next, 10
  br i1 %half, label %inner, label %latch, !prof !{!"branch_weights", i32 9, i32 1}
latch:
  %i.next = add nuw i8 %i, 1
  %more = icmp ult i8 %i.next, %n
  br i1 %more, label %outer, label %done, !prof !{!"branch_weights", i32 3, i32 1}
done:
  ret void
dead:
  br label %done
}
