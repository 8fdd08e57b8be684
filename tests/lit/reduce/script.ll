; llvm-reduce's flags and protocol. FileCheck serves as the script, as in LLVM's own tests.
; RUN: rm -rf %t && mkdir %t && cd %t
; DEFINE: %{test} = --test FileCheck --test-arg --check-prefix=INTERESTING --test-arg %s --test-arg --input-file
; INTERESTING: define {{.*}} @second(i32 %x)
; INTERESTING: udiv i32 {{.*}}, 7

; RUN: reduce %{test} %s && FileCheck %s --implicit-check-not=first <reduced.ll
; CHECK:      define void @second(i32 %x) {
; CHECK-NEXT:   udiv i32 0, 7
; CHECK-NEXT:   ret void

; One dash, values for flags, and flags that have nothing to do here.
; RUN: reduce -test=FileCheck -test-arg=--check-prefix=INTERESTING -test-arg %s -test-arg=--input-file -j=2 -x=ir \
; RUN:   -abort-on-invalid-reduction -in-place=0 -starting-granularity-level=1 %s -output=- | cmp - reduced.ll

; The script gets a file in the input's format, and by default the result has it too.
; RUN: printf '#!/bin/sh\necho "got $1"\nllvm-dis <"$1" | grep -q udiv\n' >bitcode.sh && chmod +x bitcode.sh
; RUN: llvm-as %s -o input.bc && cp input.bc before.bc
; RUN: reduce --test=bitcode.sh --verbose input.bc 2>&1 | FileCheck %s --check-prefix=VERBOSE
; VERBOSE: got {{.*}}.bc
; RUN: cmp input.bc before.bc && llvm-dis <reduced.bc | grep 'udiv i32 0, 0'
; RUN: reduce --test=bitcode.sh --write-tmp-files-as-bitcode %s -o text.ll && grep 'udiv i32 0, 0' text.ll
; RUN: reduce --test=bitcode.sh --in-place input.bc && cmp input.bc reduced.bc

; RUN: reduce %{test} %s -o - --skip-delta-passes=operands-zero,operands-one,operands-poison,instructions \
; RUN:   --max-pass-iterations=1 | grep 'udiv i32 %%'

define i32 @first(i32 %x) {
  ret i32 %x
}

define i32 @second(i32 %x) {
  %y = call i32 @first(i32 %x)
  %z = udiv i32 %x, 7
  %sum = add i32 %y, %z
  ret i32 %sum
}
