// A pass that fails in the compiler or the linker prints an opt command that fails in the same way.
// RUN: %{scratch} && mkdir "odd dir's" && export TMPDIR="%t/odd dir's"
// DEFINE: %{cc} = %test-passcc -O2 %s -mllvm -passlink-only=misbehaving -mllvm
// DEFINE: %{replay} = FileCheck %s --input-file=log --check-prefixes=CHECK,HINT \
// DEFINE:   --implicit-check-not="Stack dump" && not ls a.out \
// DEFINE:   && sed -n 's/^passlink: to replay the failure: //p' log > replay.sh \
// DEFINE:   && not sh replay.sh 2>&1 | FileCheck %s

// RUN: not %{cc} -passlink-place=gives-up@Late -c -o a.out 2> log && %{replay}
// RUN: not %{cc} -passlink-place=panics@OptimizerLast 2> log && %{replay}
// RUN: not %{cc} -passlink-place=breaks-module@Late -flto 2> log && %{replay}
// RUN: not %{cc} -passlink-place=breaks-function@Late -flto=thin 2> log && %{replay}

// CHECK: error: plugin 'misbehaving', pass '{{.*}}', function 'victim':
// HINT: passlink: to shrink it: {{.*}}reduce

// Nothing but the four reproducers is left behind, and a good run leaves none.
// RUN: %{cc} -passlink-place=gives-up@Late -Dvictim=bystander
// RUN: ls "odd dir's" | count 4

volatile int sink;

__attribute__((noinline)) void victim(void) { sink = 1; }

int main(void) { victim(); }
