# What `yoke-mpi audit --json` saves of a healthy job of $nodes nodes with 8 ranks each.
def gpu($i): "0000:\(10 + $i):00.0" | {key: ., name: ., pci_address: ., local: true};
def name($node): "node" + ("0000\($node)" | .[-4:]);
[range(8) | gpu(.)] as $gpus
| {
    format: 1,
    ranks: [
      range($nodes) as $node | range(8) as $i | "\(8 * $i)-\(8 * $i + 7)" as $cpus
      | {
          rank: (8 * $node + $i), node: name($node), node_id: (8 * $node), launcher: "SLURM_LOCALID",
          cpus: $cpus, cores: $cpus, pinned: true, memory: "\($i / 2 | floor)",
          memory_bytes: (550000000000 + $node * 4096), network: "hsn\($i / 2 | floor)",
          gpus: [$gpus[$i]], visible_gpus: $gpus,
          traits: [["number of cores", "64"], ["GPU model", "Big"], ["driver", "6.2"]]
        }
    ]
  }
