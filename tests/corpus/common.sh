#!/usr/bin/env bash
# What the scripts that build a corpus share. MEMSSA_CORPUS chooses the folder of the results.
# shellcheck disable=SC2034 # Those scripts read the variables.

root=${MEMSSA_CORPUS:-${XDG_CACHE_HOME:-$HOME/.cache}/memssa-corpus}
programs=$(cd "$(dirname "${BASH_SOURCE[0]}")/programs" && pwd)
# The Debian packages that those programs include.
headers=(libstb-dev libxxhash-dev nlohmann-json3-dev libeigen3-dev)

install_packages() {
  dpkg -s "$@" >/dev/null 2>&1 && return
  apt-get update -qq >&2
  DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=300 install -y -qq \
    --no-install-recommends "$@" >&2
}

# emit NAME COMMAND...: has the command write $out/NAME.ll, unless that is there already.
emit() {
  local target=${out:?}/$1.ll
  shift
  [[ -s $target ]] && return
  echo "compiling ${target#"$root"/}" >&2
  mkdir -p "$out"
  "$@" -o "$target.part"
  mv "$target.part" "$target"
}

# edition CRATE: the edition of a crate in ./vendor.
edition() { sed -n 's/^edition = "\(.*\)"/\1/p' "vendor/$1/Cargo.toml"; }

unoptimized=(-O2 -Xclang -disable-llvm-passes -S -emit-llvm -w)

# inlined COMMAND... -o FILE: the command's IR in SSA form and inlined, before any pass that uses MemorySSA.
inlined() {
  local file=${*: -1} tidy='sroa,early-cse,simplifycfg,instcombine<no-verify-fixpoint>'
  "$@"
  opt-22 -S "$file" -o "$file" \
    -passes="function($tidy),cgscc(inline,function-attrs,function($tidy,loop(loop-rotate))),globaldce"
}
