# From the entries of Meson's testlog.json: what was skipped, what failed, and the count of cases.
# A case is a line of cmocka's TAP output; a program that prints none is one case.

def lines: (.stdout // "") | split("\n");

# A skipped case's reason is the "# skipped: " line before it.
def reported_cases:
  .name as $program
  | foreach lines[] as $line ({};
      del(.case)
      | if $line | test("# skipped: ") then .reason = ($line | sub("^.*# skipped: "; ""))
        elif $line | test("^(not )?ok [0-9]+") then
          {case: {
            name: ($program + ": " + ($line | sub("^(not )?ok [0-9]+ *(- |# SKIP )?"; ""))),
            outcome: (if $line | test("# SKIP") then "skipped"
                      elif $line | startswith("ok") then "passed" else "failed" end),
            reason}}
        else . end;
      .case // empty);

def planned: [lines[] | capture("^1\\.\\.(?<count>[0-9]+)$").count | tonumber] | add // 0;

def cases:
  [reported_cases] as $cases
  | $cases[],
    if any($cases[]; .outcome == "failed") and .result == "FAIL" then empty
    elif .result == "SKIP" then
      {name, outcome: "skipped",
       reason: ([lines[] | select(test("skipped: ")) | sub("^.*skipped: "; "")] | last)}
    elif .result == "TIMEOUT" then {name, outcome: "failed", reason: "timed out"}
    elif .result != "OK" and .result != "EXPECTEDFAIL" then
      {name, outcome: "failed", reason: "ended with status \(.returncode)"}
    elif planned > ($cases | length) then
      {name, outcome: "failed", reason: "ended before its last case"}
    elif $cases == [] then {name, outcome: "passed"}
    else empty end;

def with_outcome($outcome): map(select(.outcome == $outcome));

[.[] | cases]
| (with_outcome("skipped") | group_by(.reason)[]
   | "Skipped, \(.[0].reason // "no reason given"): \(.[0].name)"
     + if length > 1 then " and \(length - 1) more" else "" end),
  (with_outcome("failed")[] | "FAILED \(.name)" + if .reason then " (\(.reason))" else "" end),
  ([("passed", "failed", "skipped") as $outcome | "\(with_outcome($outcome) | length) \($outcome)"]
   | join(", "))
