# From the entries of Meson's benchmark log: one table of the lines that bench/ratio.h prints.

def last_words:
  (.stdout // "") + (.stderr // "") | split("\n") | map(select(. != ""))
  | (map(capture("skipped: (?<why>.*)").why) | last) // last;

def table:
  (transpose | map(map(length) | max)) as $widths
  | .[] | [to_entries[] | .value + " " * ($widths[.key] - (.value | length) + 2)]
  | add | sub(" +$"; "");

[.[] | (.stdout // "") | split("\n")[] | split("\t") | select(.[0] == "ratio") | .[1:]] as $rows
| ([["What", "Yoke", "Baseline", "", "Ratio", "Target", ""]] + $rows | table),
  "",
  (.[] | select(.result == "SKIP") | "Skipped \(.name): \(last_words)"),
  (.[] | select(.result != "SKIP" and .result != "OK") | "FAILED \(.name): \(last_words)"),
  "\($rows | map(select(last == "met")) | length) targets met, "
  + "\($rows | map(select(last == "MISSED")) | length) missed"
