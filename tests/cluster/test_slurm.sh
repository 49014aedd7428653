#!/usr/bin/env bash
# Runs sweeps on a real Slurm.
# usage: tests/cluster/test_slurm.sh BUILD-DIRECTORY
set -euo pipefail
# shellcheck source=tests/scripts/timeouts.sh
source "$(dirname "$0")/../scripts/timeouts.sh"
enforce_timeout 30m "$@"
# shellcheck source=tests/cluster/private_slurm.sh
source "$(dirname "$0")/private_slurm.sh"

[[ $# == 1 && -x $1/gclab ]] || fail_test "usage: $0 BUILD-DIRECTORY, which holds gclab"
enter_namespaces "$@"
build=$(readlink -f "$1")

# Two comparisons, and so two tasks, of two collectors and two forks.
study=(-c 'serial,parallel' -w cache -p entries=2000 -t 1 -f 2 --time 0.05s --min-heaps 0)
fixed_heaps=(--heap '32m,48m')

# A copy of gclab whose tasks block while the file `block` exists, once task 1 has three
# records. That keeps a task in the middle of its work for as long as a test needs.
install_gclab() {
    mkdir -p "$temp_dir/bin/runners"
    cp "$build/gclab" "$temp_dir/bin"
    local runner
    for runner in gclab-serial gclab-parallel; do
        cat >"$temp_dir/bin/runners/$runner" <<END
#!/usr/bin/env bash
while [[ -v SLURM_JOB_ID && -e block && \$(grep -sc '' study.jsonl.parts/1.jsonl) -ge 3 ]]; do
    ((SECONDS < 240)) || { echo "timed out waiting for the file block to be removed" >&2; exit 1; }
    touch waiting
    sleep 0.1
done
exec ${build@Q}/runners/$runner "\$@"
END
        chmod +x "$temp_dir/bin/runners/$runner"
    done
}

start_sweep() {
    : >driver.log
    "$temp_dir/bin/gclab" sweep "${study[@]}" --out study.jsonl --slurm "$@" \
        >/dev/null 2>driver.log &
    driver=$!
}

has_driver_exited() {
    ! kill -0 "$driver" 2>/dev/null
}

# finish_sweep STATUS
finish_sweep() {
    local status=0
    wait_until "gclab to exit" has_driver_exited
    wait "$driver" 2>/dev/null || status=$?
    assert_equal "gclab's exit status" "$1" "$status"
}

start_blocked_sweep() {
    touch block
    start_sweep "${fixed_heaps[@]}"
    wait_until "the submission" has_logged "submitted Slurm job"
    wait_until "task 1 to block" test -e waiting
    job=$(<study.jsonl.parts/job.id)
}

# assert_equal DESCRIPTION EXPECTED ACTUAL
assert_equal() {
    [[ $3 == "$2" ]] || fail_test "$1: expected '$2', but found '$3'"
}

has_logged() {
    grep -Eq "$1" driver.log
}

assert_logged() {
    has_logged "$1" || fail_test "gclab did not log /$1/"
}

query_records() {
    jq --slurp --compact-output "$1" study.jsonl
}

assert_each_trial_once() {
    assert_equal "records" "$1" "$(query_records length)"
    assert_equal "distinct trials" "$1" \
        "$(query_records 'unique_by([.collector, .heap_bytes, .basis.rate_share, .fork]) | length')"
    assert_equal "outcomes" '["ok"]' "$(query_records 'map(.status) | unique')"
    [[ ! -e study.jsonl.parts ]] || fail_test "study.jsonl.parts was not removed"
}

# list_tasks JOB FORMAT
list_tasks() {
    squeue --noheader --array --states=all --jobs="$1" --format="$2" | sort | paste -sd ,
}

is_queue_empty() {
    [[ -z $(squeue --noheader) ]]
}

test_a_sweep_runs_each_trial_once_on_exclusive_nodes() {
    start_sweep --heap 3x,4x --rate max,50% --sbatch '--partition=other --time=7' -- --comment='a b'
    finish_sweep 0
    assert_each_trial_once 16
    assert_equal "nodes" '["node1"]' "$(query_records 'map(.machine.node) | unique')"
    assert_equal "bases" '["number"]' \
        "$(query_records 'map(.basis.min_heap_bytes) | unique | map(type)')"
    assert_equal "capacities by heap" '[1,1]' "$(query_records 'map(.basis | select(.rate_share))
        | group_by(.heap_multiple) | map(map(.capacity_ops_per_s | numbers) | unique | length)')"
    job=$(sed -n 's/.*submitted Slurm job \([0-9]*\).*/\1/p' driver.log)
    assert_equal "tasks" '1 4 other 7:00 a b,2 4 other 7:00 a b' \
        "$(list_tasks "$job" '%K %C %P %l %k')"
}

test_a_cancelled_task_is_reported_and_resumed() {
    start_blocked_sweep
    scancel "${job}_1"
    wait_until "the cancellation" test -e study.jsonl.parts/1.status
    rm block
    finish_sweep 1
    assert_logged "task 1 of Slurm job $job .*CANCELLED; see .*/1.log"
    assert_equal "records of whole passes" 6 "$(query_records length)"
    cp study.jsonl before

    start_sweep "${fixed_heaps[@]}"
    finish_sweep 0
    assert_logged "with 1 task$"
    assert_each_trial_once 8
    assert_equal "earlier records" "$(<before)" "$(head -n 6 study.jsonl)"
}

test_a_killed_driver_duplicates_no_trial() {
    start_blocked_sweep
    kill -KILL "$driver"
    finish_sweep 137

    start_sweep "${fixed_heaps[@]}"
    wait_until "gclab to find the job" has_logged "waiting for Slurm job $job,"
    rm block
    finish_sweep 0
    if has_logged "submitted Slurm job"; then fail_test "gclab submitted the study again"; fi
    assert_each_trial_once 8
}

test_an_interrupt_cancels_the_job() {
    start_blocked_sweep
    kill -INT "$driver"
    finish_sweep 130
    assert_logged "cancelled Slurm job $job$"
    wait_until "the queue to empty" is_queue_empty
}

test_an_sbatch_error_is_reported() {
    start_sweep "${fixed_heaps[@]}" --sbatch --partition=absent
    finish_sweep 1
    assert_logged "invalid partition specified: absent"
}

show_logs() {
    find "$temp_dir" -name '*.log' -exec tail --verbose --lines=15 {} + >&2
}

trap '(($? == 0)) || show_logs' EXIT
install_gclab
start_slurm
for test in $(compgen -A function test_); do
    echo "$test"
    # Neither a shell nor sbatch's file name patterns may interpret the characters in this name.
    mkdir "$temp_dir/$test's 100%a"
    cd "$temp_dir/$test's 100%a"
    "$test"
done
