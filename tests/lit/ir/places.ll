; Code goes only where it is valid.
; RUN: %test-opt -passes=edit-ends -S %s | FileCheck %s --check-prefixes=CHECK,ENDS
; RUN: %test-opt -passes=edit-around -S %s | FileCheck %s --check-prefixes=CHECK,AROUND
; RUN: %test-opt -passes='torture,verify,cgscc(torture-cgscc),transform' -disable-output %s

; CHECK-LABEL: define void @allocas(
; CHECK-NEXT: alloca i8
; CHECK-NEXT: alloca i16
; ENDS-NEXT: call void @enter()
; CHECK-NEXT: alloca i32, i32 %n
; ENDS-NEXT: call void @leave()
; CHECK-NEXT: ret void
define void @allocas(i32 %n) {
  %a = alloca i8
  %b = alloca i16
  %c = alloca i32, i32 %n
  ret void
}

; CHECK-LABEL: define i32 @tail(
; ENDS-NEXT: call void @enter()
; ENDS-NEXT: call void @leave()
; AROUND-NEXT: call void @before()
; CHECK-NEXT: musttail call
; CHECK-NEXT: ret i32
define i32 @tail() {
  %r = musttail call i32 @get()
  ret i32 %r
}

; CHECK-LABEL: define i32 @deoptimizes(
; ENDS: call void @leave()
; CHECK: @llvm.experimental.deoptimize
; CHECK-NEXT: ret i32
define i32 @deoptimizes() {
  %r = call i32 (...) @llvm.experimental.deoptimize.i32() ["deopt"()]
  ret i32 %r
}

; CHECK-LABEL: define void @bare(
; CHECK-NEXT: call void asm
; CHECK-NEXT: unreachable
define void @bare() naked {
  call void asm sideeffect "ret", ""()
  unreachable
}

; The other way into %join must not run what follows the invoke.
; CHECK-LABEL: define i32 @throws(
; AROUND: call void @before()
; AROUND-NEXT: invoke i32 @get()
; AROUND-NEXT: to label %[[EDGE:.*]] unwind
; AROUND: [[EDGE]]:
; AROUND-NEXT: call void @after()
; AROUND-NEXT: call void @later()
; AROUND-NEXT: br label %join
; CHECK: landingpad
; CHECK-NEXT: cleanup
; ENDS-NEXT: call void @leave()
; CHECK-NEXT: resume
define i32 @throws(i1 %c) personality ptr @__gxx_personality_v0 {
entry:
  br i1 %c, label %try, label %join
try:
  %r = invoke i32 @get() to label %join unwind label %pad
join:
  %v = phi i32 [0, %entry], [%r, %try]
  ret i32 %v
pad:
  %e = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %e
}

; CHECK-LABEL: define i32 @jumps(
; AROUND: to label %[[EDGE:.*]] [label %both]
; AROUND: [[EDGE]]:
; AROUND-NEXT: call void @after()
define i32 @jumps() {
entry:
  %r = callbr i32 asm "", "=r,!i"() to label %both [label %both]
both:
  %v = phi i32 [1, %entry], [1, %entry]
  ret i32 %v
}

; CHECK-LABEL: define void @strict(
; ENDS-NEXT: call void @enter() #[[STRICT:[0-9]+]]
define void @strict() strictfp {
  ret void
}

; CHECK-LABEL: define void @converges(
; CHECK-NEXT: @llvm.experimental.convergence.entry
define void @converges() convergent {
  %t = call token @llvm.experimental.convergence.entry()
  ret void
}

; CHECK-LABEL: define void @located(
; ENDS-NEXT: call void @enter(), !dbg ![[NOWHERE:[0-9]+]]
; ENDS: call void @leave(), !dbg ![[LINE:[0-9]+]]
; ENDS-NEXT: ret void, !dbg ![[LINE]]
define void @located(ptr %p) !dbg !3 {
  store i8 0, ptr %p
  ret void, !dbg !4
}

; inkwell has no name for these operands.
define void @exotic(target("spirv.Event") %event, ptr %p, i16 %n, [2 x target("spirv.Event")] %two) {
  %slot = alloca i32
  store target("spirv.Event") %event, ptr %p
  %first = extractvalue [2 x target("spirv.Event")] %two, 0
  call void (...) @llvm.localescape(ptr %slot)
  %tile = call x86_amx @llvm.x86.tilezero.internal(i16 %n, i16 %n)
  call void @llvm.x86.tilestored64.internal(i16 %n, i16 %n, ptr %p, i64 64, x86_amx %tile)
  %sp = call i64 @llvm.read_register.i64(metadata !5)
  %wide = load <vscale x 2 x i64>, ptr %p
  indirectbr ptr blockaddress(@exotic, %next), [label %next]
next:
  ret void
}

declare i32 @get()
declare i32 @__gxx_personality_v0(...)

; ENDS: attributes #[[STRICT]] = { strictfp }
; ENDS: ![[NOWHERE]] = !DILocation(line: 0,
; ENDS: ![[LINE]] = !DILocation(line: 7,
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "located", file: !1, line: 5, type: !6, unit: !0, spFlags: DISPFlagDefinition)
!4 = !DILocation(line: 7, scope: !3)
!5 = !{!"rsp"}
!6 = !DISubroutineType(types: !{})
