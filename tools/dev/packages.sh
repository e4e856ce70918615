# shellcheck shell=bash disable=SC2034
# The Debian packages that each job needs, and their installation.

library_packages=(meson ninja-build pkg-config g++ libhwloc-dev libjansson-dev libxxhash-dev
    clang-16 llvm-16-dev libdlpack-dev opencl-c-headers libstb-dev)

demo_packages=(ocl-icd-libopencl1)
# HIP's headers bring a compiler with them, which only a machine with an AMD GPU should pay for.
[[ ! -e /dev/kfd ]] || demo_packages+=(libamdhip64-dev)

test_packages=(libboost-context-dev libcmocka-dev gdb jq git cmake gfortran ocl-icd-opencl-dev pocl-opencl-icd clinfo
    libopenmpi-dev openmpi-bin libvulkan-dev mesa-vulkan-drivers vulkan-validationlayers
    libshaderc-dev glslang-dev spirv-headers spirv-tools
    libze-dev libamdhip64-dev
    python3-dev python3-venv python3-numpy python3-pytest python3-mpi4py
    rocm-device-libs intel-opencl-icd)

bench_packages=(clpeak libstarpu-dev)
lint_packages=(clang-format clang-tidy shellcheck python3-venv)
docs_packages=(doxygen python3-venv)
fuzz_packages=(libcmocka-dev clang libclang-rt-dev spirv-headers spirv-tools)
ci_packages=(libmpich-dev mpich hwloc-nox locales slurmctld slurmd slurm-client munge ccache xz-utils
    clpeak piglit python3-pyopencl clblast-tests libclblast-dev
    clang-22 llvm-22-dev python3-pip openssh-client openssh-server)

# Set once anything was installed, so that build folders look for their dependencies again.
installed_packages=false

is_installed() {
    dpkg-query -W -f '${db:Status-Status}\n' "$1" 2>/dev/null | grep -qx installed
}

is_installable() {
    [[ $(LC_ALL=C apt-cache policy "$1" 2>/dev/null) =~ Candidate:\ [0-9] ]]
}

as_root() {
    if ((EUID == 0)); then
        env "$@"
    else
        sudo env "$@"
    fi
}

install_packages() {
    local package available=()
    as_root apt-get update -qq || return
    for package in "$@"; do
        if is_installable "$package"; then
            available+=("$package")
        else
            echo "This release has no $package; what needs it is left out."
            echo "$package" >>build-unavailable.txt
        fi
    done
    ((${#available[@]} > 0)) || return 0
    installed_packages=true
    as_root DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
        -o Dpkg::Use-Pty=0 -o DPkg::Lock::Timeout=300 "${available[@]}" >/dev/null
}

# Goes on without what cannot be installed: Meson then says whether it was required.
need_packages() {
    local package missing=()
    if ! command -v apt-get >/dev/null; then
        say "This is not Debian or Ubuntu. Install your system's equivalents of:"
        echo "$*"
        return
    fi
    for package in "$@"; do
        is_installed "$package" || grep -qsxF "$package" build-unavailable.txt ||
            missing+=("$package")
    done
    ((${#missing[@]} > 0)) || return 0
    if [[ ${DEV_INSTALL:-1} == 0 ]] || { ((EUID != 0)) && ! command -v sudo >/dev/null; }; then
        say "Going on without these packages: ${missing[*]}"
        return
    fi
    say "Installing with apt-get: ${missing[*]}"
    install_packages "${missing[@]}" || say "They could not be installed; going on without them"
}

# Puts the tools that come from PyPI on the path: need_python_tools REQUIREMENTS_FILE.
need_python_tools() {
    local folder=$PWD/build-tools copy
    copy=$folder/$(basename "$1")
    PATH=$folder/bin:$PATH
    if [[ ${DEV_INSTALL:-1} != 0 ]] && ! cmp -s "$1" "$copy"; then
        say "Installing with pip in build-tools: $(xargs <"$1")"
        python3 -m venv "$folder" && pip install -q --disable-pip-version-check -r "$1" &&
            cp "$1" "$copy"
    fi
}
