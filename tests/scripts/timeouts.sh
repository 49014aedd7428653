# shellcheck shell=bash
# Sourced by the shell tests, so that a hang becomes a failure with a message.

fail_test() {
    printf '%s: %s\n' "${0##*/}" "$*" >&2
    exit 1
}

# wait_until DESCRIPTION COMMAND...: polls the command until it succeeds, for up to two minutes.
wait_until() {
    local deadline_s=$((SECONDS + 120))
    until "${@:2}"; do
        ((SECONDS < deadline_s)) || fail_test "timed out waiting for $1"
        sleep 0.1
    done
}

# enforce_timeout DURATION ARGUMENT...: runs the calling script again with these arguments, and
# exits with its status. After DURATION, it terminates the script and its descendants.
enforce_timeout() {
    [[ ! -v GCLAB_TEST_TIMEOUT ]] || return 0
    local status=0
    GCLAB_TEST_TIMEOUT=$1 timeout --kill-after=10s "$1" "$BASH" "$0" "${@:2}" &
    # timeout has its own process group, which the terminal's signals do not reach.
    trap 'kill $!' HUP INT TERM
    wait $! || status=$?
    ((status != 124)) || fail_test "timed out after $1 waiting for the last step named above"
    exit "$status"
}
