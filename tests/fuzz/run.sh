#!/usr/bin/env bash
# run.sh FUZZER --runs N       a repeatable pass from the committed seeds alone
# run.sh FUZZER --seconds N    a campaign, which keeps its corpus beside the fuzzer
# A failing input is saved beside the fuzzer. Once it is mended, add it to the seeds.
set -euo pipefail
fuzzer=$1
here=$(dirname "$(readlink -f "$0")")
name=${fuzzer##*/fuzz-}
log=$(mktemp)
trap 'rm -rf "$log" "$log.corpus"' EXIT

case $2 in
--runs) corpus=$log.corpus options=(-seed=1 -runs="$3") ;;
--seconds) corpus=$fuzzer.corpus options=(-max_total_time="$3") ;;
*) exit 2 ;;
esac
mkdir -p "$corpus"
[[ ! -f $here/$name.dict ]] || options+=(-dict="$here/$name.dict")
options+=("$corpus")
[[ ! -d $here/seeds/$name ]] || options+=("$here/seeds/$name")

if ! "$fuzzer" -timeout=60 -print_final_stats=1 -artifact_prefix="$fuzzer-" "${options[@]}" >"$log" 2>&1; then
    tail -n 80 "$log"
    exit 1
fi
echo "$name: $(sed -n 's/^stat::number_of_executed_units: *//p' "$log") inputs, no fault"
