# shellcheck shell=bash
# What every area's `run` script shares: statistics, and the form of a row.

# median: of the numbers on standard input, one a line.
median() {
    sort -g | awk '{ v[NR] = $1 } END { print (v[int((NR + 1) / 2)] + v[int(NR / 2) + 1]) / 2 }'
}

# ratio A B
ratio() {
    awk -v a="$1" -v b="$2" 'BEGIN { printf "%.4f\n", a / b }'
}

# row WORKLOAD OURS PEER FIGURE '>='|'<=' TARGET UNIT
# OURS and PEER are text, such as "41 M/s" and "libuv 3.4 M/s". FIGURE is held against TARGET.
row() {
    awk -v workload="$1" -v ours="$2" -v peer="$3" -v figure="$4" -v test="$5" -v target="$6" \
        -v unit="$7" 'BEGIN {
            met = test == ">=" ? figure + 0 >= target + 0 : figure + 0 <= target + 0
            printf "%-44s %-14s %-30s %9.2f%-3s (%s %s%s) %s\n", workload, ours, peer, figure,
                unit, test, target, unit, met ? "MET" : "MISS"
        }'
}
