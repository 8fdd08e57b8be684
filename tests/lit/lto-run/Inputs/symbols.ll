target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

module asm ".globl from_assembly"
module asm "from_assembly: ret"

$one = comdat any
$each = comdat nodeduplicate

@common = common global [3 x i32] zeroinitializer, align 16
@local = protected thread_local global i32 1
@placed = global i32 2, section "own", comdat($each)
@"tab\09and \FF" = hidden global i8 0
@maybe = extern_weak global i32
@alias = alias i32, ptr @placed

define linkonce_odr void @one() unnamed_addr comdat {
  ret void
}

!llvm.dependent-libraries = !{!0, !1}
!0 = !{!"m"}
!1 = !{!"z z"}
