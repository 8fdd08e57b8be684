; An edit drops the claims about memory that it may have made untrue, and no others.
; RUN: %test-opt -passes=edit-pointers -S %s | FileCheck %s

@state = global i8 0
@table = constant i8 0
declare void @use(ptr)

; CHECK-LABEL: define void @to_stack(
; CHECK-NOT: tail
; CHECK: ret void
define void @to_stack(ptr %slot) {
  tail call void @use(ptr %slot)
  ret void
}

; CHECK: define void @to_variable(ptr %state) {
define void @to_variable(ptr %state) memory(argmem: write) {
  store i8 1, ptr %state
  ret void
}

; CHECK: define i8 @to_constant(ptr %table) #
; CHECK: tail call
define i8 @to_constant(ptr %table) memory(argmem: read) {
  tail call void @use(ptr %table)
  %x = load i8, ptr %table
  ret i8 %x
}
