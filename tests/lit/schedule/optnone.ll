; A pass runs on optnone functions unless it is optional, and the report counts what that skipped.
; RUN: %test-opt -passlink-only=optional,say -passlink-place=say-function@PipelineStart -O2 \
; RUN:   -passlink-report -disable-output %s 2>&1 | FileCheck %s

; CHECK: optional: plain
; CHECK-NEXT: function: plain
; CHECK-NEXT: function: untouchable
; CHECK: passlink: optional/optional at PipelineStart: 1 runs, 1 functions, 0 changed, 1 skipped as optnone, {{[0-9.]+}} ms
; CHECK: passlink: say/say-function at PipelineStart: 2 runs, 2 functions, 0 changed, {{[0-9.]+}} ms
define void @plain() {
  ret void
}

define void @untouchable() noinline optnone {
  ret void
}
