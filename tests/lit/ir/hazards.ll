; Code on which one of LLVM's utilities goes wrong if it is called as it is.
; RUN: %test-opt -passes='transform<only=outline>,dse' -S %s | FileCheck %s
; RUN: %test-opt -passes=transform -disable-output %s
; RUN: %test-opt -passes='transform<only=demote>,transform<only=version>' -disable-output %s

declare void @use(ptr)
declare i32 @next()
declare i32 @personality(...)

; CHECK-LABEL: define void @restarts(
; CHECK: store i8 7
define void @restarts() {
  %x = alloca i8
  call void @llvm.lifetime.start(ptr %x)
  store i8 7, ptr %x
  br label %last
last:
  call void @use(ptr %x)
  call void @llvm.lifetime.end(ptr %x)
  call void @llvm.lifetime.start(ptr %x)
  store i8 8, ptr %x
  ret void
}

; CHECK-LABEL: define ptr @own_frame(
; CHECK: call ptr @llvm.localaddress()
; CHECK-NEXT: ret
define ptr @own_frame() {
  br label %last
last:
  %frame = call ptr @llvm.localaddress()
  ret ptr %frame
}

define void @dead_loop() {
  ret void
again:
  %i = phi i8 [%more, %again]
  %more = add i8 %i, 1
  br label %again
}

define i32 @throws() personality ptr @personality {
entry:
  br label %again
again:
  %got = invoke i32 @next() to label %test unwind label %pad
test:
  %done = icmp eq i32 %got, 7
  br i1 %done, label %out, label %again
pad:
  %caught = landingpad { ptr, i32 } cleanup
  ret i32 0
out:
  ret i32 %got
}
