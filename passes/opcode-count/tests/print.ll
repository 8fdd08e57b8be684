; REQUIRES: opcode-count
; RUN: opt -passes='print<opcode-count>' -disable-output %s 2>&1 | FileCheck %s --match-full-lines
;      CHECK: Opcode counts for 'f':
; CHECK-NEXT:   add 2
; CHECK-NEXT:   ret 1
;  CHECK-NOT: {{.+}}

; It runs by name only.
; RUN: opt -passlink-only=opcode-count -O2 -disable-output %s 2>&1 | count 0

; The result is computed once, and again only after a change.
; RUN: opt -debug-pass-manager -disable-output %s \
; RUN:   -passes='print<opcode-count>,dce,print<opcode-count>,instsimplify,print<opcode-count>' 2>&1 \
; RUN:   | FileCheck %s --check-prefix=CACHE --implicit-check-not='analysis: opcode-count'
; CACHE: Running analysis: opcode-count on f
; CACHE: add 2
; CACHE: add 2
; CACHE: Invalidating analysis: opcode-count on f
; CACHE: Running analysis: opcode-count on f
; CACHE: add 1

define i32 @f(i32 %x) {
  %same = add i32 %x, 0
  %twice = add i32 %same, %x
  ret i32 %twice
}

declare void @no_body()
