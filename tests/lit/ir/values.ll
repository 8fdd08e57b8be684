; RUN: %test-opt -passes=describe-values -disable-output %s | FileCheck %s --match-full-lines

; CHECK: text is Aggregate
; CHECK-NEXT: text bytes [104, 105, 0]
; CHECK: empty bytes [0]
; CHECK: table elements [Function, Null, Expression]
; CHECK: inside is Expression
; CHECK-NEXT: inside string Ok("i")
; CHECK-NEXT: inside offset ("text", 1)
; CHECK: label is BlockAddress
; CHECK: label label "two"
@text = constant [3 x i8] c"hi\00"
@empty = constant [1 x i8] zeroinitializer
@table = constant { ptr, ptr, i64 } { ptr @f, ptr null, i64 ptrtoint (ptr @f to i64) }
@inside = constant ptr getelementptr (i8, ptr @text, i64 1)
@label = constant ptr blockaddress(@f, %two)

; CHECK: mixed mask [Some(3), None]
; CHECK-NEXT: mixed from ["inner.h:7 in inner", "outer.c:20 in f"]
; CHECK-NEXT: swapped orderings (AcquireRelease, Some(Monotonic))
; CHECK-NEXT: cases [(Some(-1), "two"), (Some(5), "one")]
define void @f(<2 x i8> %v, ptr %p, i8 %x) !dbg !3 {
  %mixed = shufflevector <2 x i8> %v, <2 x i8> %v, <2 x i32> <i32 3, i32 poison>, !dbg !5
  %swapped = cmpxchg ptr %p, i8 0, i8 1 acq_rel monotonic
  switch i8 %x, label %one [ i8 -1, label %two  i8 5, label %one ]
one:
  ret void
two:
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: LineTablesOnly)
!1 = !DIFile(filename: "outer.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", file: !1, spFlags: DISPFlagDefinition, unit: !0)
!4 = distinct !DISubprogram(name: "inner", file: !6, spFlags: DISPFlagDefinition, unit: !0)
!5 = !DILocation(line: 7, scope: !4, inlinedAt: !DILocation(line: 20, scope: !3))
!6 = !DIFile(filename: "inner.h", directory: "/")
