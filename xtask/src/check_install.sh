# The main job of each tool in ./bin, with the plugin call-count.
set -eux
echo 'int main(void) { return 0; }' > main.c
counts_main() { ./program 2>&1 | grep -x $'1\tmain' && rm program; }

bin/passcc -O2 -flto=thin main.c -o program && counts_main || exit
bin/passcxx -O2 -flto -x c++ main.c -o program && counts_main || exit

"$STOCK/clang" -O2 -Xclang -disable-llvm-passes -c -emit-llvm main.c
bin/opt -O2 main.bc -o counted.bc
"$STOCK/clang" counted.bc -o program && counts_main || exit

bin/reduce main.bc -o reduced.ll -- -passes=instcombine,trigger-crash-function
grep 'RUN: .*-passes=trigger-crash-function ' reduced.ll

# cargo install brings no shared libraries.
if [ "$LIBRARIES" ]; then
    bin/passcc -O2 -flto -fuse-ld=bfd main.c -o program && counts_main || exit
    "$STOCK/clang" -O2 -fpass-plugin="$PWD/$LIBRARIES/libpasslink_plugin.so" main.c -o program
    counts_main
fi
