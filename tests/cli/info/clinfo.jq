# Input: the lines of `clinfo --raw --all-props`. $info: `yoke info 'opencl:*' --all --json`.
# Output: for each device, how many of the queries agree, and those that do not.

def constants: {
  CL_FALSE: false, CL_TRUE: true, CL_NONE: 0, CL_LOCAL: 1, CL_GLOBAL: 2,
  CL_READ_ONLY_CACHE: 1, CL_READ_WRITE_CACHE: 2, CL_EXEC_KERNEL: 1, CL_EXEC_NATIVE_KERNEL: 2,
  CL_DEVICE_TYPE_DEFAULT: 1, CL_DEVICE_TYPE_CPU: 2, CL_DEVICE_TYPE_GPU: 4,
  CL_DEVICE_TYPE_ACCELERATOR: 8, CL_DEVICE_TYPE_CUSTOM: 16,
  CL_FP_DENORM: 1, CL_FP_INF_NAN: 2, CL_FP_ROUND_TO_NEAREST: 4, CL_FP_ROUND_TO_ZERO: 8,
  CL_FP_ROUND_TO_INF: 16, CL_FP_FMA: 32, CL_FP_SOFT_FLOAT: 64,
  CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT: 128,
  CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE: 1, CL_QUEUE_PROFILING_ENABLE: 2,
  CL_DEVICE_PARTITION_EQUALLY: 4230, CL_DEVICE_PARTITION_BY_COUNTS: 4231,
  CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN: 4232, CL_DEVICE_PARTITION_BY_NAMES_INTEL: 16466,
  CL_DEVICE_AFFINITY_DOMAIN_NUMA: 1, CL_DEVICE_AFFINITY_DOMAIN_L4_CACHE: 2,
  CL_DEVICE_AFFINITY_DOMAIN_L3_CACHE: 4, CL_DEVICE_AFFINITY_DOMAIN_L2_CACHE: 8,
  CL_DEVICE_AFFINITY_DOMAIN_L1_CACHE: 16, CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE: 32
};

def trim: sub("^\\s+"; "") | sub("\\s+$"; "");

def word:
  . as $word
  | if constants | has($word) then constants[$word]
    elif test("^0x") then .[2:] | ascii_downcase | explode
      | reduce .[] as $digit (0; 16 * . + $digit - (if $digit > 57 then 87 else 48 end))
    else tonumber end;

def words: [splits("[ |]+") | select(. != "") | word];

def clinfo_devices:
  reduce (inputs | capture("^\\[.*/(?<place>[0-9*]+)\\] +(?<key>CL_\\w+) *(?<value>.*)$")) as $line
    ({devices: []};
     if $line.key == "CL_PLATFORM_NAME" then .platform = $line.value
     elif $line.place == "*" then .
     elif $line.key == "CL_DEVICE_NAME"
     then .devices += [{CL_DEVICE_PLATFORM: .platform, CL_DEVICE_NAME: $line.value}]
     else .devices[-1][$line.key] = $line.value end)
  | .devices;

def constant_of:
  {device_type: "CL_DEVICE_TYPE", driver_version: "CL_DRIVER_VERSION"}[.]
  // "CL_DEVICE_" + ascii_upcase;

# clinfo does not print three queries, whose answers the standard fixes for a whole device. It
# prints the bit for correctly rounded division only for single precision, where it is defined. A
# query that the driver refuses has no line, or an error, and must be absent in Yoke too.
def agrees($name; $ours; $theirs):
  if $name == "parent_device" then $ours == null
  elif $name == "partition_type" then $ours == [] or $ours == [0]
  elif $name == "reference_count" then $ours == 1
  elif $theirs == null or ($theirs | test("^<.*error -[0-9]+>")) then $ours == null
  elif $ours == null then false
  elif $ours | type == "string" then ($ours | trim) == ($theirs | trim)
  elif $ours | type == "array" then $ours - [0] == ($theirs | words) - [0]
  elif $name | test("^(double|half)_fp") then $ours % 128 == ($theirs | words | add // 0)
  else $ours == ($theirs | words | if length == 0 then 0 else add end) end;

clinfo_devices as $theirs
| if ($theirs | length) != ($info[0].devices | length) then "the numbers of devices differ"
  else $info[0].devices[] | $theirs[.index] as $device
    | [.opencl | to_entries[] | .theirs = $device[.key | constant_of]
       | select(agrees(.key; .value; .theirs) | not)] as $wrong
    | "\(.id) (\(.name)): \((.opencl | length) - ($wrong | length)) agree",
      ($wrong[] | "  \(.key) is \(.value | tojson), and clinfo says \(.theirs | tojson)")
  end
