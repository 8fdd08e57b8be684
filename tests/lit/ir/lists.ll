; RUN: %test-opt -passes=edit-lists,globaldce -S %s | FileCheck %s
; CHECK-DAG: @late = internal global
; CHECK-DAG: @llvm.used = {{.*}} [ptr @early, ptr @late]
; CHECK-DAG: @llvm.global_ctors = {{.*}} { i32 101, ptr @start, ptr null }
; CHECK-DAG: @llvm.global_dtors = {{.*}} { i32 102, ptr @stop, ptr null }
@early = internal global i8 0
@llvm.used = appending global [1 x ptr] [ptr @early], section "llvm.metadata"
@late = internal global i8 0

; RUN: echo '@start = global i8 0' | not %test-opt -passes=edit-lists -S 2>&1 | FileCheck %s --check-prefix=TAKEN
; TAKEN: cannot declare the function start: a variable, alias or ifunc has that name
; RUN: echo 'declare i8 @start()' | not %test-opt -passes=edit-lists -S 2>&1 | FileCheck %s --check-prefix=TYPE
; TYPE: cannot declare start as {{.*}}void (){{.*}}: the module has it as {{.*}}i8 ()
