# shellcheck shell=bash
# A private Slurm cluster on the loopback interface: two nodes of four CPUs and four GPUs each.

cluster_daemons=()

# Prints a port on which nothing listens, and nothing on the two after it.
free_ports() {
    local port
    for ((port = 20000 + RANDOM % 10000; ; port += 3)); do
        grep -qsE ":($(printf '%04X|%04X|%04X' $port $((port + 1)) $((port + 2)))) " /proc/net/tcp ||
            break
    done
    echo $port
}

write_configuration() {
    local folder=$1 port device number=0
    port=$(free_ports)
    cat >"$folder/slurm.conf" <<END
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort=$port
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthInfo=socket=$folder/munge.socket
SlurmUser=$(id -un)
SlurmdUser=$(id -un)
StateSaveLocation=$folder/state
SlurmdSpoolDir=$folder/spool-%n
TmpFS=$folder/tmp-%n
SlurmctldPidFile=$folder/slurmctld.pid
SlurmdPidFile=$folder/slurmd-%n.pid
SlurmdParameters=config_overrides
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
MailProg=/bin/true
GresTypes=gpu
NodeName=DEFAULT CPUs=4 Gres=gpu:4
NodeName=a NodeHostname=localhost NodeAddr=127.0.0.1 Port=$((port + 1))
NodeName=b NodeHostname=localhost NodeAddr=127.0.0.1 Port=$((port + 2))
PartitionName=all Nodes=ALL Default=YES
END
    # Slurm wants a device file for each GPU, and only passes on its number.
    for device in null zero full random; do
        ln -s /dev/$device "$folder/gpu$((number++))"
    done
    echo "Name=gpu File=$folder/gpu[0-3] Flags=nvidia_gpu_env" >"$folder/gres.conf"
}

start_daemon() {
    "${@:2}" >>"$1/daemons.log" 2>&1 &
    cluster_daemons+=($!)
}

# cluster_start FOLDER: fails if the nodes are not up within 20 s.
cluster_start() {
    local folder=$1 node try
    export SLURM_CONF=$folder/slurm.conf SLURM_PMIX_DIRECT_CONN=false
    write_configuration "$folder"
    mungekey --create --keyfile "$folder/munge.key"
    start_daemon "$folder" munged --foreground --force --socket "$folder/munge.socket" \
        --key-file "$folder/munge.key" --pid-file "$folder/munge.pid" --seed-file "$folder/munge.seed"
    for ((try = 0; try < 100; try++)); do
        [[ -S $folder/munge.socket ]] || sleep 0.1
    done
    start_daemon "$folder" slurmctld -D
    for node in a b; do
        mkdir "$folder/tmp-$node"
        start_daemon "$folder" slurmd -D -N $node
    done
    for ((try = 0; try < 40; try++)); do
        [[ $(timeout 5 sinfo -h -t idle -o %D 2>&1) == 2 ]] && return
        sleep 0.5
    done
    return 1
}

cluster_stop() {
    ((${#cluster_daemons[@]} > 0)) || return 0
    kill "${cluster_daemons[@]}"
    wait "${cluster_daemons[@]}"
}
