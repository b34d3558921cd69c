#!/bin/sh
# The krew side of `make krew-install`: `check` before the build, then `install DIST`.
set -eu

fail() {
	echo "error: $1" >&2
	exit 1
}

receipt=${KREW_ROOT:-$HOME/.krew}/receipts/eks.yaml

kubectl krew version >/dev/null 2>&1 ||
	fail "'kubectl krew' does not run: install kubectl and krew (https://krew.sigs.k8s.io), or use 'make install'"

# Without an index krew installs from a file, but can then neither replace nor remove what it installed.
kubectl krew list >/dev/null 2>&1 ||
	fail "'kubectl krew list' fails, as it does until krew has an index: run 'kubectl krew update', or use 'make install'"

# krew holds one plugin of each name, and records one that came from a file as detached.
if [ -e "$receipt" ] && ! grep -q '^ *name: detached$' "$receipt"; then
	fail "krew already has a plugin named eks, from an index: remove it first with 'kubectl krew uninstall eks'"
fi
[ "$1" = install ] || exit 0

# krew would keep an earlier build, and report success.
if [ -e "$receipt" ]; then
	kubectl krew uninstall eks
fi
read -r _ archive <"$2/checksums.txt"
kubectl krew install --manifest "$2/eks.yaml" --archive "$2/$archive"
