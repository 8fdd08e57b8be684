source_filename = "everything.c"
target triple = "x86_64-unknown-linux-gnu"

module asm "nop"

$group = comdat any

@data = internal thread_local unnamed_addr global i32 5, section "own", comdat($group), align 64
@idle = external global i32
@llvm.used = appending global [1 x ptr] [ptr @small], section "llvm.metadata"
@other_name = alias void (), ptr @loops
@chosen = ifunc void (), ptr @resolver

define ptr @resolver() {
  ret ptr @other_name
}

define fastcc i32 @small(i32 noundef %x, i32 %unused) #0 prefix i8 1 {
  %quotient = sdiv exact i32 %x, 9
  ret i32 %quotient
}

define void @memory(ptr %p) {
  store atomic volatile i32 4, ptr %p syncscope("singlethread") seq_cst, align 4, !custom !10
  %old = cmpxchg ptr @data, i32 2, i32 3 acq_rel acquire
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 4, i1 true)
  call void @chosen() [ "bundle"(i32 1) ]
  ret void
}

define float @values(float %f, i32 %i, ptr %p) {
  %slot = alloca i32
  store i32 %i, ptr %slot
  %same = add i32 %i, 0
  %twice = shl nsw i32 %same, 1
  %result = call fastcc i32 @small(i32 %twice, i32 %i)
  store i32 %result, ptr %p
  %sum = fadd nnan float %f, %f
  ret float %sum
}

define i32 @flow(i1 %which, i32 %x) personality ptr @resolver {
entry:
  %early = mul i32 %x, 3
  br i1 %which, label %yes, label %no
yes:
  invoke void @memory(ptr null) to label %onward unwind label %pad
onward:
  br label %end
no:
  ret i32 %early
pad:
  %caught = landingpad i32 cleanup
  resume i32 %caught
island:
  br label %end
end:
  %merged = phi i32 [ 1, %onward ], [ 2, %island ]
  ret i32 %merged
}

define void @loops() !dbg !3 {
entry:
    #dbg_value(i32 1, !6, !DIExpression(), !7)
  br label %again, !dbg !7
again:
  br label %again, !llvm.loop !8
}

attributes #0 = { nounwind "target-features"="+sse2,+avx" }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!named = !{!10}

!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug, retainedTypes: !{!5})
!1 = !DIFile(filename: "everything.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "loops", file: !1, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DISubroutineType(types: !{null})
!5 = !DIBasicType(name: "retained", size: 32, encoding: DW_ATE_signed)
!6 = !DILocalVariable(name: "local", scope: !3)
!7 = !DILocation(line: 1, scope: !3)
!8 = distinct !{!8, !9}
!9 = !{!"llvm.loop.mustprogress"}
!10 = !{!"note"}
