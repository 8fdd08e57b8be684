; RUN: split-file %s %t
; RUN: %test-opt -passes=edit-erase -S %t/good.ll | FileCheck %s
; RUN: not %test-opt -passes=edit-erase -S %t/used.ll 2>&1 | FileCheck %s --check-prefix=USED
; RUN: not %test-opt -passes=edit-erase -S %t/typed.ll 2>&1 | FileCheck %s --check-prefix=TYPED
; RUN: not %test-opt -passes=edit-erase -S %t/last.ll 2>&1 | FileCheck %s --check-prefix=LAST
; RUN: not %test-opt -passes=edit-revive -S %t/last.ll 2>&1 | FileCheck %s --check-prefix=REVIVED
; RUN: not %test-opt -passes=edit-nested -S %t/last.ll 2>&1 | FileCheck %s --check-prefix=NESTED
; USED: cannot erase {{.*}}%erase = add{{.*}}: it is in use
; TYPED: cannot replace {{.*}}%zero = add i8{{.*}} with i32 0, which has another type
; LAST: cannot erase {{.*}}ret void{{.*}}: its block needs it
; REVIVED: an erased instruction, block or global was made an operand again
; NESTED: cannot erase or split inside `insert`

;--- good.ll
; CHECK-LABEL: define i32 @walk(
; CHECK-NEXT: %next = add
; CHECK-NEXT: ret i32 0
define i32 @walk(i32 %x) {
  %erase = add i32 %x, 1
  %next = add i32 %x, 2
  %unseen = add i32 %x, 3
  %zero = add i32 %x, 4
  ret i32 %zero
}

; CHECK-LABEL: define i32 @invokes(
; CHECK-NEXT: entry:
; CHECK-NEXT: br label %again
; CHECK: phi i32 [ 2, %again ]{{$}}
define i32 @invokes() personality ptr @walk {
entry:
  %zero = invoke i32 @walk(i32 1) to label %again unwind label %pad
again:
  %r = invoke i32 @walk(i32 %zero) to label %done unwind label %pad
done:
  ret i32 %r
pad:
  %from = phi i32 [1, %entry], [2, %again]
  %e = landingpad { ptr, i32 } cleanup
  ret i32 %from
}

;--- used.ll
define i32 @f(i32 %x) {
  %erase = add i32 %x, 1
  ret i32 %erase
}

;--- typed.ll
define i8 @f(i8 %x) {
  %zero = add i8 %x, 1
  ret i8 %zero
}

;--- last.ll
define void @f(i8 %x) {
  %next = add i8 %x, 1
  ret void
}
