#!/usr/bin/env bash
# Usage: local-cluster.sh [COMMAND]...
# Starts a private Slurm cluster of two nodes with four CPUs each, runs the command (or a shell)
# in it, and stops it again. It lives in a temporary directory and a network namespace that has
# only loopback, so it cannot reach or disturb another cluster.
# The exit status is the command's, or 77 if this machine cannot run the cluster.
set -euo pipefail
PATH=$PATH:/usr/sbin:/sbin

unavailable() {
    echo "local-cluster.sh: $1" >&2
    exit 77
}

enter_namespace() {
    local program unshare=(unshare --net)
    for program in slurmctld slurmd sbatch munged unshare ip; do
        command -v "$program" >/dev/null ||
            unavailable "$program is missing; scripts/packages/slurm.txt lists Debian's packages"
    done
    ((EUID == 0)) || unshare+=(--map-current-user --keep-caps)
    "${unshare[@]}" ip link set lo up 2>/dev/null ||
        unavailable "this user may not make a network namespace"
    exec "${unshare[@]}" "$BASH" "$0" --in-namespace "$@"
}

write_configuration() {
    cat >"$SLURM_CONF" <<END
ClusterName=local
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=$(id -un)
SlurmdUser=$(id -un)
MailProg=/bin/true
# A requeued job is held until its credential expires, which is two minutes by default.
AuthInfo=socket=$home/munge.socket,cred_expire=5
StateSaveLocation=$home/state
SlurmdSpoolDir=$home/%n
TmpFS=$home/tmp-%n
SlurmctldPidFile=$home/slurmctld.pid
SlurmdPidFile=$home/%n.pid
ProctrackType=proctrack/linuxproc
SlurmdParameters=config_overrides
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1
KillWait=2
NodeName=n[1-2] NodeHostname=localhost NodeAddr=127.0.0.1 Port=[17001-17002] CPUs=4 RealMemory=16000
PartitionName=local Nodes=ALL Default=YES
END
}

# Repeats a command until it succeeds, for a minute at most.
await() {
    local deadline=$((SECONDS + 60))
    until "$@"; do
        ((SECONDS < deadline)) || return 1
        sleep 0.1
    done
}

controller_answers() { [[ $(timeout 2 scontrol ping 2>/dev/null) == *UP* ]]; }
nodes_are_idle() { [[ $(timeout 2 sinfo --noheader --format='%D %t' 2>/dev/null) == '2 idle' ]]; }
queue_is_empty() { [[ -z $(timeout 2 squeue --noheader 2>/dev/null) ]]; }

start_daemons() {
    mkdir "$home"/{state,n1,n2,tmp-n1,tmp-n2}
    (umask 077 && head -c 128 /dev/urandom >"$home/munge.key")
    # In sessions of their own, so that Ctrl-C leaves them to cancel the jobs.
    setsid munged --foreground --socket="$home/munge.socket" --key-file="$home/munge.key" \
        --pid-file="$home/munge.pid" --seed-file="$home/munge.seed" &>"$home/munge.log" &
    daemons=($!)
    await test -S "$home/munge.socket" || return
    setsid slurmctld -D -c &>"$home/slurmctld.log" &
    daemons=($! "${daemons[@]}")
    await controller_answers || return
    for node in n1 n2; do
        setsid slurmd -D -N $node &>"$home/$node.log" &
        daemons=($! "${daemons[@]}")
    done
    await nodes_are_idle
}

stop_daemons() {
    set +e
    timeout 10 scancel --user="$(id -un)" 2>/dev/null && await queue_is_empty
    for daemon in "${daemons[@]}"; do
        kill "$daemon" 2>/dev/null
        wait "$daemon"
    done
    rm -rf "$home"
}

[[ ${1-} == --in-namespace ]] || enter_namespace "$@"
shift

# Without a second address, Slurm's name lookups find none.
ip link set lo up
ip address add 127.0.0.2/8 dev lo

# Not in TMPDIR: a socket's path must be short.
home=$(mktemp -d /tmp/rankfold-slurm.XXXXXX)
daemons=()
trap stop_daemons EXIT
chmod 755 "$home"

# Nothing of a real cluster or allocation may leak in.
unset "${!SLURM_@}" "${!SBATCH_@}" "${!SRUN_@}" "${!SCANCEL_@}" "${!SQUEUE_@}" "${!SINFO_@}"
set -o allexport
# shellcheck source=scripts/local-mpi.env
source "$(dirname "$0")/../scripts/local-mpi.env"
set +o allexport
export SLURM_CONF=$home/slurm.conf
# Both nodes have one host name, which Open MPI's shared memory cannot bear.
export OMPI_MCA_btl=self,tcp OMPI_MCA_btl_tcp_if_include=lo

write_configuration
if ! start_daemons; then
    tail -n 5 "$home"/*.log >&2
    echo "local-cluster.sh: the cluster did not start" >&2
    exit 1
fi
"${@:-$BASH}"
