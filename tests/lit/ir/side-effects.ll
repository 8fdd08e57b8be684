; A new side effect reaches every attribute and cached analysis that denied it.
; RUN: %test-opt -passes='edit-ends<only=leaf>' -S %s | FileCheck %s
; RUN: %test-opt -S %s -passes='require<globals-aa>,function(require<memoryssa>),function(edit-ends<only=leaf>),function(early-cse<memssa>,gvn)' \
; RUN:   | FileCheck %s

; Without the new call these passes do merge the two, and stack traffic is no side effect.
; RUN: %test-opt -S %s -passes='edit-local,early-cse<memssa>' | FileCheck %s --check-prefix=MERGED
; MERGED-LABEL: define i32 @top(
; MERGED-NOT: %second

@other_name = internal alias i32 (ptr), ptr @leaf

; CHECK: define internal i32 @leaf(ptr %p) #[[PLAIN:[0-9]+]]
define internal i32 @leaf(ptr readnone captures(none) %p) memory(none) nounwind willreturn nosync speculatable {
  ret i32 1
}

; CHECK: define i32 @aliased() #[[PLAIN]]
; CHECK-NEXT: call i32 @other_name(ptr null){{$}}
define i32 @aliased() memory(none) nounwind {
  %r = call i32 @other_name(ptr readnone null) memory(none)
  ret i32 %r
}

; It has nothing to lose, yet its caller has.
define internal i32 @middle() nounwind {
  %r = call i32 @leaf(ptr null)
  ret i32 %r
}

; CHECK: define i32 @top() #[[PLAIN]]
; CHECK-NEXT: %first = call i32 @middle(){{$}}
; CHECK-NEXT: %second = call i32 @middle(){{$}}
define i32 @top() memory(read) nounwind {
  %first = call i32 @middle() memory(none)
  %second = call i32 @middle() memory(none)
  %sum = add i32 %first, %second
  ret i32 %sum
}

; CHECK: define void @apart() #[[PURE:[0-9]+]]
define void @apart() memory(none) {
  ret void
}

; CHECK: attributes #[[PLAIN]] = { nounwind }
; CHECK: attributes #[[PURE]] = { memory(none) }
