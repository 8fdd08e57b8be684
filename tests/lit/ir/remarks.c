// RUN: clang -O1 -g -S -emit-llvm %s -o %t.ll
// RUN: %test-opt -passes=edit-guard -disable-output %t.ll 2>&1 | count 0
// RUN: %test-opt -passes=edit-guard -disable-output %t.ll -pass-remarks=other 2>&1 | count 0
// DEFINE: %{show} = %test-opt -passes=edit-guard -disable-output %t.ll
// DEFINE: %{check} = FileCheck %s --implicit-check-not=remark: --check-prefix
// RUN: %{show} -pass-remarks=edit-guard 2>&1 | %{check}=PASSED
// RUN: %{show} -pass-remarks-missed=edit 2>&1 | %{check}=MISSED
// RUN: %{show} -pass-remarks-analysis=edit 2>&1 | %{check}=ANALYSIS
// RUN: %{show} -pass-remarks-with-hotness -pass-remarks-output=- | FileCheck %s --check-prefix=YAML
// YAML: --- !Passed
// YAML-NEXT: Pass: edit-guard
// YAML-NEXT: Name: Guarded

void g(void);

void f(int *p) {
  *p = 1; // PASSED: remark: {{.*}}remarks.c:[[@LINE]]:6: guarded a store
  g();    // MISSED: remark: {{.*}}remarks.c:[[@LINE]]:3: calls are not guarded
} // ANALYSIS: remark: {{.*}}remarks.c:[[@LINE]]:1: a block ends
