; REQUIRES: bye
; RUN: opt -passlink-only=bye -O2 -wave-goodbye -disable-output %s 2>&1 | FileCheck %s
; RUN: opt -passlink-only=bye -O0 -wave-goodbye -disable-output %s 2>&1 | FileCheck %s
; RUN: opt -passes='goodbye<wave-goodbye>' -disable-output %s 2>&1 | FileCheck %s

; It is in the pipeline, and silent, with no flag.
; RUN: opt -O2 -print-pipeline-passes -disable-output %s | FileCheck %s --check-prefix=PIPELINE
; RUN: opt -passlink-only=bye -O2 -disable-output %s 2>&1 | count 0
; PIPELINE: ,goodbye,

; CHECK: Bye: first
; CHECK-NEXT: Bye: unoptimized
; CHECK-NOT: Bye
define void @first() {
  call void @declared()
  ret void
}

define void @unoptimized() noinline optnone {
  ret void
}

declare void @declared()
