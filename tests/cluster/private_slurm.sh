# shellcheck shell=bash
# Sourced by a test, after timeouts.sh: a Slurm cluster of one node, isolated in namespaces.

PATH=$PATH:/usr/sbin:/sbin
address=192.0.2.1 # reserved for documentation

# enter_namespaces ARGUMENT...: runs this script again in namespaces of its own, and sets $temp_dir.
# There it is process 1, so the kernel kills every daemon and task when it exits.
enter_namespaces() {
    ((BASHPID != 1)) || [[ ! -v temp_dir ]] || return 0
    local program namespaces=(--net --uts --pid --mount-proc --kill-child)
    for program in munged mungekey slurmctld slurmd sbatch ip jq unshare setpriv; do
        command -v "$program" >/dev/null ||
            fail_test "there is no $program; run scripts/test --full"
    done
    # The daemons set their groups, which a user namespace allows only with subordinate IDs.
    ((EUID == 0)) || namespaces+=(--map-root-user --map-auto)
    unshare "${namespaces[@]}" setpriv --clear-groups true ||
        fail_test "cannot create the namespaces for Slurm; run this as root, or as a user who \
may create user namespaces and has ranges in /etc/subuid and /etc/subgid"
    temp_dir=$(mktemp -d)
    trap 'jobs -p | xargs -r kill -KILL; wait 2>/dev/null; rm -rf "$temp_dir"' EXIT
    temp_dir=$temp_dir setpriv --pdeathsig KILL unshare "${namespaces[@]}" "$0" "$@" &
    wait $!
    exit
}

# Slurm's address look-ups fail on a host that has only a loopback interface.
start_network() {
    hostname localhost
    ip link set lo up
    ip link add veth0 type veth peer name veth1
    ip address add "$address/24" dev veth0
    ip link set veth0 up
    ip link set veth1 up
}

start_munge() {
    mungekey --create --keyfile="$temp_dir/munge.key"
    munged --foreground --force --socket="$temp_dir/munge.socket" \
        --key-file="$temp_dir/munge.key" --pid-file="$temp_dir/munged.pid" \
        --seed-file="$temp_dir/munged.seed" &>"$temp_dir/munged.log" &
    wait_until "munged's socket" test -S "$temp_dir/munge.socket"
}

# With cons_tres, jobs share the node unless they ask not to.
write_configuration() {
    cat <<END
ClusterName=test
SlurmctldHost=localhost($address)
SlurmUser=root
AuthType=auth/munge
AuthInfo=socket=$temp_dir/munge.socket
StateSaveLocation=$temp_dir/state
SlurmdSpoolDir=$temp_dir/spool
SlurmctldPidFile=$temp_dir/slurmctld.pid
SlurmdPidFile=$temp_dir/slurmd.pid
MailProg=/bin/true
MpiDefault=none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1
SlurmdParameters=config_overrides
NodeName=node1 NodeHostname=localhost NodeAddr=$address CPUs=4
PartitionName=main Nodes=node1 Default=YES State=UP
PartitionName=other Nodes=node1 State=UP
END
}

is_node_idle() {
    [[ $(sinfo --noheader --partition=main --format=%T 2>/dev/null) == idle ]]
}

start_slurm() {
    unset "${!SLURM_@}" "${!SBATCH_@}" "${!SQUEUE_@}" "${!SCANCEL_@}" "${!SINFO_@}"
    export SLURM_CONF=$temp_dir/slurm.conf
    write_configuration >"$SLURM_CONF"
    mkdir "$temp_dir/state" "$temp_dir/spool"
    start_network
    start_munge
    slurmctld -D &>"$temp_dir/slurmctld.log" &
    slurmd -D -N node1 &>"$temp_dir/slurmd.log" &
    wait_until "the node to be idle" is_node_idle
}
