; REQUIRES: polly
; RUN: opt -passlink-only=polly -O3 -polly -print-pipeline-passes -disable-output -disable-pipeline-verification %s | FileCheck %s
; CHECK: {{[Pp]olly}}

; It is inert until -polly, and when it is disabled.
; RUN: opt -passlink-only=polly -O3 -print-pipeline-passes -disable-output %s | FileCheck %s --check-prefix=INERT
; RUN: opt -passlink-only= -O3 -polly -print-pipeline-passes -disable-output %s | FileCheck %s --check-prefix=INERT
; INERT-NOT: {{[Pp]olly}}

define void @f() {
  ret void
}
