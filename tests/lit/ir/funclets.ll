; A call in a funclet names its pad, or the code generator would drop it as unreachable.
; RUN: %test-opt -passes=edit-around,edit-ends -S %s | FileCheck %s
; RUN: %test-opt -passes=torture,transform -disable-output %s
target triple = "x86_64-pc-windows-msvc"

define void @f() personality ptr @__CxxFrameHandler3 {
entry:
  invoke void @work() to label %done unwind label %dispatch
dispatch:
  %switch = catchswitch within none [label %handler] unwind label %cleanup
handler:
  %catch = catchpad within %switch [ptr null, i32 64, ptr null]
  br label %inside
; CHECK-LABEL: {{^}}inside:
; CHECK-NEXT: call void @before() [ "funclet"(token %catch) ]
inside:
  invoke void @work() ["funclet"(token %catch)] to label %leave unwind label %dispatch2
dispatch2:
  %switch2 = catchswitch within %catch [label %handler2] unwind label %cleanup
handler2:
  %catch2 = catchpad within %switch2 [ptr null, i32 64, ptr null]
  catchret from %catch2 to label %back
; CHECK-LABEL: {{^}}back:
; CHECK-NEXT: call void @before() [ "funclet"(token %catch) ]
back:
  call void @work() ["funclet"(token %catch)]
  br label %leave
leave:
  catchret from %catch to label %done
; CHECK-LABEL: {{^}}cleanup:
; CHECK-NEXT: cleanuppad
; CHECK-NEXT: call void @leave() [ "funclet"(token %pad) ]
cleanup:
  %pad = cleanuppad within none []
  cleanupret from %pad unwind to caller
; CHECK-LABEL: {{^}}done:
; CHECK-NEXT: call void @leave(){{$}}
done:
  ret void
}

declare void @work()
declare i32 @__CxxFrameHandler3(...)
