; LLVM forgets what it knew of a loop that a pass has changed: it is unrolled four times, not eight.
; RUN: %test-opt -passes='loop(indvars,double-steps,loop-unroll-full)' -verify-scev -S %s | FileCheck %s
; CHECK-COUNT-4: call void @work
; CHECK-NOT: call void @work

declare void @work(i32)

define void @count() {
entry:
  br label %loop
loop:
  %index = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @work(i32 %index)
  %next = add i32 %index, 1
  %again = icmp ne i32 %next, 8
  br i1 %again, label %loop, label %done
done:
  ret void
}
