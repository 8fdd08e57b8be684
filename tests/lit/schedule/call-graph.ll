; LLVM's call graph follows a CGSCC pass: with the cycle gone, both functions are found not to recurse.
; RUN: %test-opt -passes='cgscc(drop-calls,function-attrs)' -verify-analysis-invalidation -S %s | FileCheck %s
; RUN: %test-opt -passlink-only=rewriting -O2 -S %s | FileCheck %s

; CHECK: Function Attrs: {{.*}}norecurse
; CHECK-NEXT: define void @drop_me()
define void @drop_me() noinline {
  call void @back()
  store volatile i8 0, ptr @byte
  ret void
}

; CHECK: Function Attrs: {{.*}}norecurse
; CHECK-NEXT: define void @back()
; CHECK-NOT: call
define void @back() noinline {
  call void @drop_me()
  store volatile i8 0, ptr @byte
  ret void
}

@byte = global i8 0
