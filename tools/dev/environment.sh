# shellcheck shell=bash
# Installs conda environments with whichever package manager the machine has.

micromamba_release=${FATHOM_MICROMAMBA_RELEASE:-https://github.com/mamba-org/micromamba-releases/releases/download/2.3.3-0}

# Prints the package manager to use, downloading micromamba into the folder $1 if there is none.
package_manager() {
  local name platform fetched=$1/micromamba
  for name in micromamba mamba conda; do
    type -P "$name" && return
  done
  if [[ ! -x $fetched ]]; then
    platform=$(uname -m)
    mkdir -p "$1"
    if ! curl --fail --location --progress-bar --output "$fetched.part" \
      "$micromamba_release/micromamba-linux-${platform/x86_64/64}"; then
      rm -f "$fetched.part"
      echo "Could not download micromamba. Install it, mamba or conda, and run this again." >&2
      return 1
    fi
    chmod +x "$fetched.part"
    mv "$fetched.part" "$fetched"
  fi
  echo "$fetched"
}

# Puts the environment of the file $1 on the PATH, first installing it at $2 if the file changed.
use_environment() {
  local file=$1 prefix=$2 manager
  if ! cmp --silent "$file" "$prefix/installed.yml"; then
    manager=$(package_manager "$(dirname "$prefix")") || return
    echo "Installing the packages of $file ..." >&2
    rm -rf "$prefix"
    if ! "$manager" env create --yes --quiet --prefix "$prefix" --file "$file" >&2; then
      echo "That failed. To see why, run: $manager env create --prefix $prefix --file $file" >&2
      return 1
    fi
    cp "$file" "$prefix/installed.yml"
  fi
  export PATH=$prefix/bin:$PATH
}

# conda-forge's Prometheus lacks promtool. Unless there is one, this unpacks Debian's into the prefix $1.
use_promtool() {
  type -P promtool >/dev/null && return
  local apt=(apt-get --quiet=2 -o "Dir::State::Lists=$1/apt" -o "Dir::Cache=$1/apt" -o APT::Sandbox::User=root)
  mkdir -p "$1/apt/partial"
  (
    cd "$1/apt" && "${apt[@]}" update || exit
    # It became a package of its own in Debian 13.
    "${apt[@]}" download promtool 2>/dev/null || "${apt[@]}" download prometheus
    dpkg --extract ./*.deb .
  )
  cp "$1/apt/usr/bin/promtool" "$1/bin"
}
