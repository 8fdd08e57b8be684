# usage: replay.sh OPT FILE
line=$(head -n 1 "$2")
line=${line#'; RUN: opt '}
line=${line%' %s'}
eval "\"\$1\" ${line//%%/%} \"\$2\"" 2>&1
echo "status $?"
