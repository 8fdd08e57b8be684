; RUN: %test-opt -passes=edit-guard -S %s | FileCheck %s --check-prefix=GUARD
; RUN: %test-opt -passes=edit-edges -S %s | FileCheck %s --check-prefix=EDGES
; RUN: not %test-opt -passes=edit-split-loop -S %s 2>&1 | FileCheck %s --check-prefix=LOOP
; LOOP: a loop pass may not change blocks or edges

; An alloca behind the split stays in the entry block, where it is static.
; GUARD-LABEL: define void @guarded(
; GUARD-NEXT: %null = icmp eq ptr %p, null
; GUARD-NEXT: %late = alloca i8
; GUARD-NEXT: br i1 %null, label %[[THEN:.*]], label %[[REST:.*]]
; GUARD: [[THEN]]:
; GUARD-NEXT: call void @report()
; GUARD-NEXT: br label %[[REST]]
; GUARD: [[REST]]:
; GUARD-NEXT: store i8 0, ptr %p
define void @guarded(ptr %p) {
  store i8 0, ptr %p
  %late = alloca i8
  ret void
}

; EDGES-LABEL: define i32 @edges(
; EDGES: switch i32 %x, label %entry.again [
; EDGES-NEXT: i32 1, label %entry.done
; EDGES-NEXT: i32 2, label %entry.done
; EDGES: to label %again.again unwind label %pad
; EDGES: phi i32 [ 5, %entry.done ]{{$}}
define i32 @edges(i32 %x) personality ptr @guarded {
entry:
  switch i32 %x, label %again [i32 1, label %done
                               i32 2, label %done]
again:
  invoke void @guarded(ptr null) to label %again unwind label %pad
done:
  %v = phi i32 [5, %entry], [5, %entry]
  ret i32 %v
pad:
  %e = landingpad { ptr, i32 } cleanup
  ret i32 0
}
