; RUN: %test-opt -passes=facts-memory -disable-output %s | FileCheck %s --match-full-lines
define void @f(ptr %p, ptr %q, ptr noalias %apart) {
; CHECK: store Some(Must) reads=false writes=true
  store i32 0, ptr %p, !tbaa !3
; CHECK-NEXT: load Some(May) reads=true writes=false
  load i32, ptr %q
; CHECK-NEXT: load Some(No) reads=false writes=false
  load i32, ptr %apart
; CHECK-NEXT: load Some(Partial) reads=true writes=false
  %inside = getelementptr i8, ptr %p, i64 2
  load i32, ptr %inside
; Only the types keep this one apart.
; CHECK-NEXT: store Some(No) reads=false writes=false
  store float 0.0, ptr %q, !tbaa !4
; CHECK-NEXT: call None reads=true writes=false
  call void @reader()
  ret void
}

declare void @reader() memory(read)

!0 = !{!"root"}
!1 = !{!"int", !0}
!2 = !{!"float", !0}
!3 = !{!1, !1, i64 0}
!4 = !{!2, !2, i64 0}
