# shellcheck shell=bash
# Installing and building, for the other scripts. Messages go to the error stream.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

build_packages=(g++ cmake ninja-build glslc libvulkan-dev libvulkan-volk-dev nlohmann-json3-dev
  libcli11-dev libstb-dev libfmt-dev libglm-dev libboost-dev libpng-dev zlib1g-dev libxxhash-dev
  libbenchmark-dev libjs-chart.js libutfcpp-dev libspirv-cross-c-shared-dev
  glslang-dev libminizip-dev libmuparser-dev libtinyexr-dev libtinygltf-dev libtinyobjloader-dev libwebp-dev
  libeigen3-dev libglu1-mesa-dev libimath-dev libutf8proc-dev spirv-headers spirv-tools)

say() {
  echo "$*" >&2
}

is_installed() {
  [ "$(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null)" = installed ]
}

# Installs those of the named packages that are missing, and says so first.
need_packages() {
  if ! command -v apt-get >/dev/null; then
    say "This is not Debian or Ubuntu. If the next step fails, install the equivalents of: $*"
    return
  fi
  local missing=() as_root=() package
  for package in "$@"; do
    is_installed "$package" || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  say "Installing missing packages: ${missing[*]}"
  [ "$(id -u)" -eq 0 ] || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

# configure [CMAKE_OPTION...]
configure() {
  local generator=()
  [ -f "$root/build/CMakeCache.txt" ] || generator=(-G Ninja)
  cmake -S "$root" -B "$root/build" "${generator[@]}" --log-level=WARNING "$@" >&2
}

# build [TARGET...]
build() {
  cmake --build "$root/build" --parallel "$(nproc)" --target "${@:-all}" >&2
}

build_program() {
  need_packages "${build_packages[@]}" mesa-vulkan-drivers
  [ -f "$root/build/build.ninja" ] || [ -f "$root/build/Makefile" ] || configure
  build pyrobench
}

configure_tests() {
  need_packages "${build_packages[@]}" mesa-vulkan-drivers vulkan-validationlayers libgtest-dev \
    libgmock-dev librapidcheck-dev libbenchmark-tools libdrm-dev python3-numpy python3-scipy python3-pil \
    git python3-jsonschema python3-pytest libopenvdb-dev python3-openvdb "$@"
  configure -DPYROBENCH_TESTS=ON
}
