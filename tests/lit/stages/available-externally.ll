; A body that is only there to be inlined needs the Early stage, and not the Late one.
; RUN: %test-opt -passlink-only=stamp-early,stamp-late -stamp-loud -O0 -disable-output %s 2>&1 | FileCheck %s
; CHECK: stamping copy
; CHECK-NEXT: stamping own
; CHECK-NEXT: stamping own
; CHECK-NOT: stamping

define available_externally void @copy() {
  ret void
}

define void @own() {
  call void @copy()
  ret void
}
