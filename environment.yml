name: pcl_learned
channels:
  - conda-forge
  - nodefaults
dependencies:
  - c-compiler
  - cxx-compiler
  - cmake
  - ninja
  - pcl>=1.13
  - libtorch=*=cpu_generic*
  - libopenblas=*=openmp*
  - eigen
  - flann
  - libboost-devel
  - libhwy
  - embree
  - assimp
  - cli11
  - nlohmann_json
  - libpng
  - laz-perf>=3
  - openmpi
  - pkg-config
  - git
  - time
  - procps-ng

  - zlib
  - gtest
  - libgl-devel
