; RUN: rm -rf %t && mkdir %t && cd %t && llvm-as -disable-verify %s -o broken.bc
; RUN: not %test-lto run broken.bc -o out 2>&1 | FileCheck %s
; RUN: not %test-lto run broken.bc -o out -disable-verify 2>&1 | FileCheck %s
; CHECK: Instruction does not dominate all uses
; CHECK: Broken module found
; RUN: not test -e out.0

; The flag takes away the check of the output alone.
; RUN: llvm-as %S/Inputs/fence.ll -o fence.bc
; DEFINE: %{passes} = %test-lto run fence.bc -o out -opt-pipeline lower-atomic -debug-pass-manager
; RUN: %{passes} 2>&1 | FileCheck %s --check-prefix=OUTPUT
; RUN: %{passes} -disable-verify 2>&1 | not FileCheck %s --check-prefix=OUTPUT
; OUTPUT: LowerAtomicPass
; OUTPUT: VerifierPass

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define i32 @backwards() {
  %early = add i32 %late, 1
  %late = add i32 1, 1
  ret i32 %early
}
