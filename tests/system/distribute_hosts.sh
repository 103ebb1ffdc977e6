#!/bin/sh
# Runs `mpirun ARGUMENTS...` with a rank on each of three hosts, which are network namespaces on a
# bridge of their own. The caller provides fresh user, network, mount and process namespaces, so
# nothing here can reach or outlive the test. Ends with the bytes that the second host sent: it is
# a server, and so has a part to play however little of the cores it gets.
set -eu

# mpirun calls this script again in place of ssh.
if [ "$1" = enter ]; then
    host=$2
    shift 2
    exec ip netns exec "$host" unshare --uts sh -c "hostname host${host##*.}; $*"
fi

mount -t tmpfs none /run
export TMPDIR=/run # mpirun names its folder by its process id, which other tests' namespaces repeat
ip link set lo up
ip link add bridge0 up type bridge
ip address add 192.0.2.254/24 dev bridge0
for number in 1 2 3; do
    host=192.0.2.$number
    ip netns add "$host"
    ip link add "port$number" up master bridge0 type veth peer name eth0 netns "$host"
    ip -n "$host" address add "$host/24" dev eth0
    ip -n "$host" link set eth0 up
    ip -n "$host" link set lo up
done

mpirun --host 192.0.2.1,192.0.2.2,192.0.2.3 --mca plm_rsh_agent "$0 enter" \
    --mca plm_rsh_no_tree_spawn 1 --mca btl self,tcp "$@"
ip netns exec 192.0.2.2 cat /sys/class/net/eth0/statistics/tx_bytes
