# Matrices, LAPACK wrappers and SIMD products: compiled once, linked into the core and each module.
highway = dependency('libhwy')
algebra = [dependency('openblas'), dependency('lapacke')]

internal_includes = include_directories('..', '../include')
# Kernels keep vectors in arrays, which scalable vector types do not allow.
highway_args = ['-DHWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_AVX3_DL|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV)']
internal_args = highway_args + ['-fno-math-errno']
if cpp.get_id() == 'gcc' and cpp.version().version_compare('<13')
  # False alarms inside std::string (GCC bug 105329).
  internal_args += '-Wno-restrict'
endif

numerics_sources = files('aligned.cpp', 'dispatch.cpp', 'error.cpp', 'linalg.cpp', 'products.cpp')
numerics_library = static_library('numerics', numerics_sources,
  include_directories: internal_includes,
  cpp_args: internal_args,
  dependencies: [highway, algebra],
  gnu_symbol_visibility: 'inlineshidden',
  pic: true,
)
numerics = declare_dependency(
  include_directories: internal_includes,
  compile_args: internal_args,
  link_with: numerics_library,
  dependencies: [highway, algebra],
)
