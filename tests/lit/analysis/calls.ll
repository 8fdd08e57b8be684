; RUN: %test-opt -passes=facts-calls -disable-output %s | FileCheck %s --match-full-lines
; CHECK: component leaf
; CHECK-NEXT: component even,odd
; CHECK-NEXT: component dead
; CHECK-NEXT: dead: callers= callees=even
; CHECK-NEXT: even: callers=dead,odd callees=odd
; CHECK-NEXT: odd: callers=even callees=even,leaf,outside
; CHECK-NEXT: leaf: callers=odd callees=
; CHECK-NEXT: outside: callers=odd callees=
@other_name = alias void (), ptr @even

define internal void @dead() {
  call void @even()
  ret void
}

define void @even() {
  call void @odd()
  call void @odd()
  ret void
}

define void @odd() {
  call void @other_name()
  call void @leaf(ptr @dead)
  call void @outside()
  ret void
}

define void @leaf(ptr %unknown) {
  call void %unknown()
  ret void
}

declare void @outside()
