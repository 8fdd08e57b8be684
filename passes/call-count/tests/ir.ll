; REQUIRES: call-count
; RUN: opt -passes=call-count -S %s | FileCheck %s
; RUN: opt -passes=call-count %s | clang -x ir - -Wno-override-module -o %t
; RUN: %t 2>&1 | FileCheck %s --check-prefix=NAMES --match-full-lines --strict-whitespace

; RUN: sed 's/^;TRIPLE //' %s | not opt -passes=call-count -disable-output 2>&1 | FileCheck %s --check-prefix=FOREIGN
; FOREIGN: plugin 'call-count': its runtime does not fit
;TRIPLE target triple = "wasm32-unknown-unknown"

; CHECK-LABEL: define i32 @main(
; CHECK-NEXT: alloca
; CHECK-NEXT: atomicrmw add ptr @call_counts, i64 1 monotonic
define i32 @main() {
  %slot = alloca i8
  call void @"tab\09and\0Anewline"()
  call void @"tab\5Cx09and\5Cx0anewline"()
  call void @"caf\C3\A9 caf\E9"()
  call void @"\01label"()
  call void @local.llvm.123456()
  call void @local.llvm.123456()
  call void @cold.1()
  call void @bare()
  ret i32 0
}

;      NAMES:2	local
; NAMES-NEXT:1	café caf\xe9
; NAMES-NEXT:1	cold.1
; NAMES-NEXT:1	label
; NAMES-NEXT:1	main
; NAMES-NEXT:1	tab\x09and\x0anewline
; NAMES-NEXT:1	tab\x5cx09and\x5cx0anewline
;  NAMES-NOT:{{.}}
define void @"tab\09and\0Anewline"() { ret void }
define void @"tab\5Cx09and\5Cx0anewline"() { ret void }
define void @"caf\C3\A9 caf\E9"() { ret void }
define void @"\01label"() { ret void }
define void @local.llvm.123456() memory(none) { ret void }
define void @cold.1() { ret void }
define void @never_called() { ret void }

; CHECK-LABEL: define void @bare(
; CHECK-NEXT: call void asm
define void @bare() naked {
  call void asm sideeffect "ret", ""()
  unreachable
}
