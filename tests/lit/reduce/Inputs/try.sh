# usage: try.sh INPUT OUTPUT REDUCTION GOES STAYS
set -ex
grep -e "$4" "$1"
reduce --delta-passes="$3" "$1" -o "$2" --test=true
test "$(grep -c -e "$4" "$2")" = 0
grep -e "$5" "$2"
reduce --delta-passes="$3" "$1" -o "$2" --test=grep --test-arg=-e --test-arg="$4"
grep -e "$4" "$2"
