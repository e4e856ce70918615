#!/bin/bash
# What all subcommands share, and `yoke env`.
# shellcheck disable=SC2317 # The cases are called through `check`.
# shellcheck source=tests/support/cases.sh
source "$YOKE_SOURCE_DIR/tests/support/cases.sh"

yoke=$YOKE_BUILD_DIR/cli/yoke
mapfile -t commands < <("$yoke" --help | sed -n 's/^  \([a-z]*\)  .*/\1/p')

each_command_has_help_with_an_example() {
    ((${#commands[@]} >= 7))
    for command in "${commands[@]}"; do
        fails 0 "Usage: yoke $command" "$yoke" "$command" --help
        "$yoke" help "$command" | sed -n '/^Examples:/,$p' | grep "yoke $command"
    done
}

the_manual_has_each_command_option_and_variable() {
    local manual command word
    manual=$(sed -e 's/\\-/-/g' -e 's/\\f[BR]//g' "$YOKE_SOURCE_DIR/cli/yoke.1")
    for command in "${commands[@]}"; do
        for word in $("$yoke" "$command" --help | sed -n 's/^  \(-.,\|   \) \(--[a-z-]*\).*/\2/p'); do
            [[ $word == --help ]] ||
                sed -n "/^\.SS \"yoke $command/,/^\.S[SH]/p" <<<"$manual" | grep -q -e "$word" ||
                { echo "yoke.1 lacks $word of $command" && false; }
        done
    done
    for word in $("$yoke" env --json | jq -r '.variables[].name'); do
        grep -qw "$word" <<<"$manual" || { echo "yoke.1 lacks $word" && false; }
    done
}

wrong_usage_is_status_2_and_names_the_word() {
    fails 2 'Usage: yoke COMMAND' "$yoke"
    fails 2 'no command "inof"' "$yoke" inof
    fails 2 'no option --jsno' "$yoke" info --jsno
    fails 2 'no option -z' "$yoke" info -az
    fails 2 '--timeout needs a value' "$yoke" info --timeout
    fails 2 '--json takes no value' "$yoke" info --json=1
    fails 2 'from 1 to' "$yoke" info --timeout 1.5
    fails 2 'unexpected argument "gpu"' "$yoke" info cpu gpu
    [[ -z $("$yoke" info --jsno 2>/dev/null) ]]
}

to_a_full_disk() {
    "$@" >/dev/full
}

output_that_is_lost_is_a_failure() {
    fails 1 'cannot write the output' to_a_full_disk "$yoke" env
    fails 1 'cannot write the output' to_a_full_disk "$yoke" info host
}

env_shows_values_and_names_a_misspelt_variable() {
    export YOKE_DEVICES='gpu[fp64]' YOKE_DEVICE=gpu
    fails 0 'YOKE_DEVICES=gpu[fp64]' "$yoke" env
    fails 0 'YOKE_DEVICE is set, but' "$yoke" env
    prints 'gpu[fp64]' jq -r '.variables[] | select(.name == "YOKE_DEVICES").value' \
        <("$yoke" env --json)
}

check_is_not_misled_by_the_variable_of_that_name() {
    YOKE_CHECK=1 fails 0 ' 0 failed' "$yoke" check host --only 'keep their order'
}

for name in each_command_has_help_with_an_example the_manual_has_each_command_option_and_variable \
    wrong_usage_is_status_2_and_names_the_word output_that_is_lost_is_a_failure \
    env_shows_values_and_names_a_misspelt_variable check_is_not_misled_by_the_variable_of_that_name; do
    check "$name" "$name"
done
finish
