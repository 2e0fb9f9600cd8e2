name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        toolchain: [debian, conda]
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 120
    env:
      PCL_LEARNED_TOOLCHAIN: ${{ matrix.toolchain }}
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends bzip2 ca-certificates git
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2 # Debian 12 has no GCC 16, CMake 4.4 or laz-perf
        with:
          init-shell: none
      - name: Install GCC 16 and CMake 4.4 for Debian's libraries
        if: matrix.toolchain == 'debian'
        run: |
          apt-get install -y --no-install-recommends g++
          micromamba create --yes --prefix /opt/gcc --override-channels --channel conda-forge gcc=16 gxx=16 cmake=4.4
          for tool in cc c++ gcc g++; do
            printf '#!/bin/sh\nexec /opt/gcc/bin/%s --sysroot=/ "$@"\n' "$tool" >"/usr/local/bin/$tool"
            chmod +x "/usr/local/bin/$tool"
          done
          ln -s /opt/gcc/bin/cmake /opt/gcc/bin/ctest /opt/gcc/bin/cpack /usr/local/bin/
          mkdir /opt/gcc-runtime
          cp -a /opt/gcc/lib/libstdc++.so.6* /opt/gcc/lib/libgcc_s.so.1 /opt/gcc/lib/libgomp.so.1* /opt/gcc-runtime/
          echo /opt/gcc-runtime >/etc/ld.so.conf.d/00-gcc-16.conf
          ldconfig
      - run: .ci/run
