if not bss_mpi_dep.found()
  subdir_done()
endif

mpi_launch = find_program('launch')
# Open MPI keeps what it allocates at start-up, from libraries that it has unloaded by the exit.
mpi_env = {'ASAN_OPTIONS': 'detect_leaks=0'}

foreach name, rank_counts : {'agreement': [1, 2, 4], 'failures': [3], 'communicators': [4]}
  program = executable('test_' + name, name + '.cpp', 'ranks.cpp',
    dependencies: [bss_mpi_dep, support, json],
    override_options: 'optimization=1',
  )
  foreach ranks : rank_counts
    test('@0@ on @1@'.format(name, ranks), mpi_launch,
      args: [ranks.to_string(), program], env: mpi_env, suite: 'mpi', timeout: 300,
    )
  endforeach
endforeach

executable('measure', 'measure.c', dependencies: bss_mpi_dep)
