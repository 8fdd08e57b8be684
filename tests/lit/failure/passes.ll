; A broken pass names itself, and leaves no output.
; DEFINE: %{opt} = env RUST_BACKTRACE=1 not %test-opt -disable-verify %s -o %t.bc
; RUN: rm -f %t.bc

; RUN: %{opt} -passes=gives-up 2>&1 | FileCheck %s --check-prefix=ERROR
; ERROR: opt: error: plugin 'misbehaving', pass 'gives-up', function 'victim': trying: no luck
; ERROR-NOT: {{.}}

; RUN: %{opt} -passes=panics 2>&1 | FileCheck %s --check-prefix=PANIC --implicit-check-not=thread
; PANIC: pass 'panics', function 'victim': panicked at {{.*}}misbehaving.rs:{{[0-9:]+}}: oh dear
; PANIC-NOT: {{.}}

; RUN: %{opt} -passes=module-gives-up 2>&1 | FileCheck %s --check-prefix=MODULE
; MODULE: pass 'module-gives-up', module '{{.*}}passes.ll': no luck

; RUN: %{opt} -passes=breaks-function 2>&1 | FileCheck %s --check-prefix=INVALID
; RUN: %{opt} -passes=breaks-module 2>&1 | FileCheck %s --check-prefix=INVALID
; INVALID: pass 'breaks-{{.*}}', function 'victim': left invalid IR: Basic Block in function 'victim' does not have terminator

; RUN: %{opt} -passes=forgets-location 2>&1 | FileCheck %s --check-prefix=LOCATION
; LOCATION: function 'victim': left invalid IR: inlinable function call in a function with debug info must have a !dbg location

; RUN: %{opt} -passes=hides-change 2>&1 | FileCheck %s --check-prefix=HIDDEN
; HIDDEN: function 'victim': changed it, but returned Changed::Nothing

; RUN: %{opt} -passes=loop-adds-block 2>&1 | FileCheck %s --check-prefix=LOOP
; LOOP: function 'victim': changed blocks or edges, which a loop pass may not

; RUN: %{opt} -passes=cgscc-adds-function 2>&1 | FileCheck %s --check-prefix=ADDED
; RUN: %{opt} -passes=adds-function 2>&1 | FileCheck %s --check-prefix=ADDED
; ADDED: function 'victim': edits the function 'added'; only a module pass may

; RUN: %{opt} -passes=inserts-elsewhere 2>&1 | FileCheck %s --check-prefix=ELSEWHERE
; RUN: %{opt} -passes=builds-elsewhere 2>&1 | FileCheck %s --check-prefix=ELSEWHERE
; ELSEWHERE: function 'victim': edits the function 'other'; only a module pass may
; RUN: %{opt} -passes=adds-body 2>&1 | grep "edits the function 'more'; only a module pass may"
; RUN: %{opt} -passes=function-clones 2>&1 | grep "only a module pass may add a function"
; RUN: %{opt} -passes=keeps-stranger 2>&1 | grep "@stranger is not part of this module"
; RUN: %{opt} -passes=asks-stranger 2>&1 | grep "'stranger' is erased, or in another module"
; RUN: %{opt} -passes=forgets-phi 2>&1 | grep "has no value for %entry: call .set_incoming."

; RUN: %{opt} -strip-debug -passes=cgscc-calls-caller 2>&1 | FileCheck %s --check-prefix=UPWARD
; UPWARD: function 'victim': added a reference to 'caller', which it did not reach before

; RUN: not ls %t.bc

; In a link, the failure comes with a command that replays it.
; RUN: rm -rf %t.so "%t tmp" && mkdir "%t tmp" && %stock-opt -module-summary %s -o %t.thin.bc
; RUN: env TMPDIR="%t tmp" not %test-lto -shared %t.thin.bc -o %t.so \
; RUN:   -mllvm -passlink-only=misbehaving -mllvm -passlink-place=breaks-function@Late 2> %t.log
; RUN: FileCheck %s --check-prefix=INVALID < %t.log
; RUN: not ls %t.so
; RUN: sed -n 's/^passlink: to replay the failure: //p' %t.log > %t.sh
; RUN: not sh %t.sh 2>&1 | FileCheck %s --check-prefix=INVALID

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

declare i1 @more()

define void @other() !dbg !4 {
  ret void
}

define void @victim() noinline !dbg !5 {
entry:
  br label %loop
loop:
  %again = call i1 @more()
  br i1 %again, label %loop, label %done
done:
  ret void
}

define void @caller() {
  call void @victim()
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "victim.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !DISubroutineType(types: !{})
!4 = distinct !DISubprogram(name: "other", file: !1, type: !3, spFlags: DISPFlagDefinition, unit: !0)
!5 = distinct !DISubprogram(name: "victim", file: !1, type: !3, spFlags: DISPFlagDefinition, unit: !0)
