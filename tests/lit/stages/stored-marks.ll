; Bitcode that was compiled with version 1 of the marks, as docs/formats.md spells them, links whole.
; RUN: %{stock} -O2 -flto
; RUN: llvm-as %s -o work.o
; RUN: clang -fuse-ld=lld --ld-path=%test-lto -o program main.o work.o stamp.o && ./program | FileCheck %s
; CHECK: {{^}}XEXE.

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@"passlink: link with passcc or lto to run the pass stamp-late" = external hidden constant i8
@passlink.due = internal constant ptr @"passlink: link with passcc or lto to run the pass stamp-late"
@llvm.used = appending global [1 x ptr] [ptr @passlink.due], section "llvm.metadata"

declare void @stamp(i32)
declare i32 @putchar(i32)

define void @work() noinline "passlink.ran.stamp-early" {
  call void @stamp(i32 69)
  call i32 @putchar(i32 46)
  ret void
}

!passlink.ran = !{!0}
!passlink.ran.stamp-early = !{!0}
!passlink.option = !{!1, !2}
!0 = !{!"passlink.ran"}
!1 = !{!"passlink.option", !"passlink-only", !"stamp-early,stamp-late"}
!2 = !{!"passlink.option", !"stamp-letter", !"X"}
