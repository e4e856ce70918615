#!/bin/bash
# The burn-in, on simulated devices with stand-ins for the vendors' management libraries.
# shellcheck disable=SC2317 # The cases are called through `check`.
# shellcheck source=tests/support/cases.sh
source "$YOKE_SOURCE_DIR/tests/support/cases.sh"

here=$YOKE_BUILD_DIR/tests/cli/bench
yoke=$here/faulty_yoke
burn=(--only burn_in --burn-in 1 --size 64KiB --sample-time 1)
cd "$scratch" || exit
export YOKE_SIM=$scratch/node.json LD_LIBRARY_PATH=$here/sensors:${LD_LIBRARY_PATH-}

cat >node.json <<JSON
{"format": 1, "devices": [
  {"vendor_id": 4318, "pci_address": "0001:c1:00.0"},
  {"vendor_id": 4098, "pci_address": "0001:c2:00.0"},
  {"vendor_id": 32902, "pci_address": "0001:c3:00.0"},
  {"vendor_id": 4318, "pci_address": "0001:c4:00.0"},
  {"faults": {"lost_at_launch": 11}}]}
JSON

# last_reading FILE INDEX
last_reading() {
    jq -c --argjson index "$2" \
        '.results[$index].burn_in | [.sensors, (.timeline[-1] | .clock_mhz, .celsius, .watts, .throttle)]' "$1"
}

has_sysman() {
    [[ -e $here/sensors/libze_loader.so.1 ]]
}

each_vendors_sensors_are_read() {
    fails 0 '1755 to 1755 MHz, up to 66 C, up to 650 W' "$yoke" bench sim:0-3 "${burn[@]}" -o run.json --html run.html
    prints '["NVML",1755,66,650,"power"]' last_reading run.json 0
    prints '["ROCm SMI",1700,66,650,null]' last_reading run.json 1
    ! has_sysman || prints '["Sysman",1600,66,650,"power"]' last_reading run.json 2
    prints '[null,null,null,null,null]' last_reading run.json 3
    prints 'NVML, for 00000001:c4:00.0: Not Found' jq -r '.results[3].burn_in.no_sensors' run.json
    prints 5 grep -c '<h2>Burn-in: ' run.html
}

heat_fails_the_device() {
    SENSORS_HOT=1 SENSORS_ROCM_5=1 fails 1 'FAILED: throttled by heat' \
        "$yoke" bench sim:0-2 "${burn[@]}" -o hot.json
    prints '["NVML",1755,105,650,"heat"]' last_reading hot.json 0
    prints '["ROCm SMI",1700,105,650,"heat"]' last_reading hot.json 1
    ! has_sysman || prints '["Sysman",1600,105,650,"heat"]' last_reading hot.json 2
}

a_device_that_slows_down_fails_without_sensors() {
    FAULT=fading fails 1 'throttled: the speed of arithmetic fell by 50%' \
        "$yoke" bench sim:3 "${burn[@]}" --burn-in 2
}

one_wrong_bit_fails_the_device() {
    FAULT=wrong fails 1 'in arithmetic and 1 in memory' "$yoke" bench sim:3 "${burn[@]}" -o wrong.json
    holds "$(jq '.results[0].burn_in.arithmetic_errors' wrong.json) > 0"
}

half_of_the_memory_is_tested() {
    jq '.devices[3].memory = "8MiB"' node.json >small.json
    YOKE_SIM=small.json fails 0 'Verdict: passed' \
        "$yoke" bench sim:3 --only burn_in --burn-in 1 --sample-time 1 -o half.json
    prints 4194304 jq '.results[0].burn_in.memory_size' half.json
}

a_device_that_computes_nothing_fails() {
    jq '.compute = false' node.json >idle.json
    YOKE_SIM=idle.json fails 1 'wrong result' "$yoke" bench sim:3 "${burn[@]}"
}

a_lost_device_does_not_stop_the_others() {
    fails 1 'burn_in on sim:4' "$yoke" bench sim:3,4 "${burn[@]}" -o lost.json
    prints '["ok","failed"]' jq -c '[.results[].status]' lost.json
    holds "$(jq '.results[0].burn_in.timeline[-1].seconds' lost.json) > 0.99"
}

for name in each_vendors_sensors_are_read heat_fails_the_device \
    a_device_that_slows_down_fails_without_sensors one_wrong_bit_fails_the_device \
    half_of_the_memory_is_tested a_device_that_computes_nothing_fails \
    a_lost_device_does_not_stop_the_others; do
    check "$name" "$name"
done
finish
