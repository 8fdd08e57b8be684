; REQUIRES: split-gep
; RUN: opt -passlink-only=split-gep -O3 -S %s | FileCheck %s
; RUN: opt -passes=split-gep -S %s | FileCheck %s
; RUN: opt -passlink-only=split-gep -O3 -print-pipeline-passes -disable-output %s | FileCheck %s --check-prefix=PIPELINE
; PIPELINE: function(separate-const-offset-from-gep<lower-gep>)

; At -O2 it declines.
; RUN: opt -passlink-only=split-gep -O2 -S %s -o %t.ours
; RUN: %stock-opt -O2 -S %s -o %t.stock
; RUN: diff %t.stock %t.ours

target triple = "x86_64-unknown-linux-gnu"

; CHECK-LABEL: @cell(
; CHECK: getelementptr {{.*}}i8, ptr %{{.*}}, i64 512
define i32 @cell(ptr %table, i64 %row, i64 %column) {
  %later = add nsw i64 %row, 4
  %address = getelementptr inbounds [32 x i32], ptr %table, i64 %later, i64 %column
  %value = load i32, ptr %address
  ret i32 %value
}
