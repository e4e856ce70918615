#!/bin/bash
# ssh.sh MODEL_TEST: through an sshd of this test's own, which listens on loopback and knows one key.
# shellcheck disable=SC2317 # The cases are called through `check`.
# shellcheck source=tests/support/cases.sh
source "$YOKE_SOURCE_DIR/tests/support/cases.sh"

yoke=$YOKE_BUILD_DIR/cli/yoke
model=$1
sshd=$(PATH=$PATH:/usr/sbin command -v sshd)
if [[ -z $sshd ]] || ! command -v ssh >/dev/null; then
    echo "1..0 # SKIP OpenSSH's server or client is not installed"
    exit
fi

# A port that is taken makes sshd end, so nothing connects until its log says that it listens.
start_sshd() {
    ((EUID != 0)) || mkdir -p /run/sshd
    ssh-keygen -q -t ed25519 -N '' -f "$scratch/host"
    ssh-keygen -q -t ed25519 -N '' -f "$scratch/user"
    for _ in {1..20}; do
        port=$((20000 + RANDOM % 10000))
        timeout 600 "$sshd" -D -e -f /dev/null -h "$scratch/host" -o "ListenAddress=127.0.0.1:$port" \
            -o "AuthorizedKeysFile=$scratch/user.pub" -o StrictModes=no -o PidFile=none \
            -o AuthenticationMethods=publickey 2>"$scratch/sshd.log" &
        daemon=$!
        while kill -0 "$daemon" 2>/dev/null; do
            ! grep -qs 'Server listening' "$scratch/sshd.log" || return 0
            sleep 0.05
        done
    done
    sed 's/^/# /' "$scratch/sshd.log"
    return 1
}

start_sshd || exit
trap 'kill "$daemon"; rm -rf "$scratch"' EXIT
echo "[127.0.0.1]:$port $(<"$scratch/host.pub")" >"$scratch/known"
ssh="ssh -F none -p $port -o UserKnownHostsFile=$scratch/known -o BatchMode=yes"
ssh+=" -o IdentitiesOnly=yes"
login="$ssh -i $scratch/user 127.0.0.1"
export YOKE_REMOTE="$login $yoke serve host"

yoke_check_passes() {
    "$yoke" check remote:0 --quick | grep -v ': ok$' | tee "$scratch/check"
    grep -q ' 0 failed' "$scratch/check"
}

programs_equal_the_model() {
    "$model" 'remote:0;host' | tee "$scratch/model"
    grep -qx '# remote:0' "$scratch/model"
}

the_words_of_ssh_and_of_the_far_shell_are_passed_on() {
    YOKE_REMOTE="$ssh -i $scratch/host 127.0.0.1 $yoke serve" \
        fails 1 'Permission denied (publickey)' "$yoke" check remote:0
    YOKE_REMOTE="$login $scratch/none serve" fails 1 'status 127' "$yoke" check remote:0
    YOKE_REMOTE="$login echo Welcome; $yoke serve" fails 1 'printed "Welcome"' "$yoke" check remote:0
    YOKE_REMOTE="${login/ssh/ssh -tt} $yoke serve" fails 1 'terminal' "$yoke" check remote:0
}

for name in yoke_check_passes programs_equal_the_model \
    the_words_of_ssh_and_of_the_far_shell_are_passed_on; do
    check "$name" "$name"
done
finish
