; A result lasts through passes that leave its unit alone.
; RUN: %test-opt -passes='custom-total,function(simplifycfg),custom-total,function(dce),custom-total' \
; RUN:   -disable-output %s | FileCheck %s --match-full-lines
; CHECK: summing
; CHECK-NEXT: measuring f
; CHECK-NEXT: measuring g
; CHECK-NEXT: total 5
; CHECK-NEXT: total 5
; CHECK-NEXT: summing
; CHECK-NEXT: measuring f
; CHECK-NEXT: total 4

; RUN: %test-opt -passes=custom-grow -disable-output %s | FileCheck %s --check-prefix=GROW
; GROW: total 5
; GROW-NEXT: summing
; GROW-NEXT: measuring f
; GROW-NEXT: measuring g
; GROW-NEXT: total 6
; GROW-NEXT: total 6

; RUN: %test-opt -passes='loop(custom-in-loop)' -disable-output %s | FileCheck %s --check-prefix=LOOP
; LOOP: measuring g
; LOOP-NEXT: size 3 3
; LOOP-NEXT: measuring g
; LOOP-NEXT: size 4

; A result that rests on other functions is not kept, however it has reached them.
; RUN: %test-opt -passes='function(custom-beyond),function(custom-silence),function(custom-beyond)' -disable-output %s \
; RUN:   | FileCheck %s --check-prefix=BEYOND
; BEYOND: f: 1 callers, 1 of them again, the next function has 3 instructions
; BEYOND: f: 0 callers, 0 of them again, the next function has 2 instructions

; RUN: not %test-opt -passes=custom-cycle -disable-output %s 2>&1 | FileCheck %s --check-prefix=CYCLE
; CYCLE: analyses ask for each other in a cycle: hen -> egg -> hen
; RUN: not %test-opt -passes=custom-nosy -disable-output %s 2>&1 | FileCheck %s --check-prefix=NOSY
; NOSY: the function analysis nosy asks for size beyond its own function
; RUN: not %test-opt -passes=custom-editing -disable-output %s 2>&1 | FileCheck %s --check-prefix=EDITING
; EDITING: the analysis editing may not edit IR
; RUN: not %test-opt -passes=custom-wide -disable-output %s 2>&1 | FileCheck %s --check-prefix=WIDE
; WIDE: only a module pass can ask for the module analysis total

define void @f(i32 %x) {
  %unused = add i32 %x, 1
  ret void
}

define void @g() {
entry:
  br label %again
again:
  call void @f(i32 0)
  br label %again
}
