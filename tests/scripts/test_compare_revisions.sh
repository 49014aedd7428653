#!/usr/bin/env bash
# Runs scripts/compare-revisions in a temporary repository, whose mock gclab prints its arguments.
set -euo pipefail
# shellcheck source=tests/scripts/timeouts.sh
source "$(dirname "$0")/timeouts.sh"
enforce_timeout 4m
scripts=$(cd "$(dirname "$0")/../../scripts" && pwd)
temp_dir=$(mktemp -d)
trap 'rm -rf "$temp_dir"' EXIT
export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1 TMPDIR=$temp_dir/tmp
export GIT_AUTHOR_NAME=test GIT_AUTHOR_EMAIL=test@localhost
export GIT_COMMITTER_NAME=test GIT_COMMITTER_EMAIL=test@localhost
mkdir -p "$temp_dir/a project/scripts" "$TMPDIR"
cd "$temp_dir/a project"

# commit_mock_gclab NAME STATUS
commit_mock_gclab() {
    cat >gclab <<END
#!/usr/bin/env bash
[[ \$1 != name ]] || exec echo $1
[[ \$2 != --help ]] || exit 0
echo "$1 compares \$("\$2" name) against \$("\$3" name) with \${*:4}"
exit $2
END
    chmod +x gclab
    git add --all
    git commit --quiet --message "$1"
    git tag "$1"
}

# assert_comparison STATUS TEXT ARGUMENT...
assert_comparison() {
    local status=0 output
    echo "compare-revisions ${*:3}"
    output=$(scripts/compare-revisions "${@:3}" 2>&1) || status=$?
    [[ $status == "$1" && $output == *"$2"* ]] && return
    fail_test "${*:3}: expected $1 and '$2', but found $status and: $output"
}

git init --quiet .
cp "$scripts/compare-revisions" scripts
{ cat "$scripts/setup.sh" && echo 'install_missing_packages() { :; }'; } >scripts/setup.sh
printf '%s\n' 'cmake_minimum_required(VERSION 3.21)' 'project(fake NONE)' \
    'file(COPY gclab DESTINATION .)' >CMakeLists.txt
commit_mock_gclab one 0
commit_mock_gclab two 1
echo 'message(FATAL_ERROR broken)' >>CMakeLists.txt
commit_mock_gclab broken 0
git checkout --quiet two
echo 'not committed' >>gclab
original_state=$(git status --porcelain && git worktree list)

assert_comparison 0 'one compares one against two with --accept a b' one --accept 'a b'
assert_comparison 0 'without the changes that are not committed' one
assert_comparison 1 'two compares two against one' two one
assert_comparison 1 'the candidate does not build' one broken
assert_comparison 2 'the base does not build' broken one
assert_comparison 2 'absent is no commit' absent
assert_comparison 2 'no base revision' --strict
[[ $original_state == "$(git status --porcelain && git worktree list)" && -z $(ls -A "$TMPDIR") ]]
